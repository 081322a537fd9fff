"""`check --out NAME.h`, against our own firmware library."""

import json
import subprocess
from pathlib import Path

import pytest

import dilithium_lab as dl

pytestmark = pytest.mark.slow
STRICT = ["-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]


@pytest.fixture(scope="module")
def library(repository, tmp_path_factory):
    """The flags and the objects, from the build command of the firmware's page."""
    page, folder = (
        (repository / "docs/firmware.md").read_text("utf-8"),
        tmp_path_factory.mktemp("c"),
    )
    words = page.partition("```sh\narm-none-eabi-gcc")[2].partition("```")[0].split()
    sources = [path for word in words if word.endswith(".c") for path in repository.glob(word)]
    includes = [f"-I{repository / word[2:]}" for word in words if word.startswith("-I")]
    flags = ["-O1", "-ffunction-sections", "-fdata-sections", *includes]
    subprocess.run(["cc", *flags, "-r", *sources, "-o", folder / "library.o"], check=True)
    return [*includes, folder / "library.o", "-Wl,--gc-sections"]


def built(library, *flags):
    source = Path(__file__).with_name("firmware.c")
    subprocess.run(["cc", "-std=c99", "-I.", *flags, source, *library, "-o", "device"], check=True)

    def run(*arguments):
        done = subprocess.run(["./device", *arguments], capture_output=True, text=True)
        *failures, totals = done.stdout.splitlines()
        return done.returncode, failures, list(map(int, totals.split()))

    return run


def test_the_firmware_passes_every_case_and_planted_faults_do_not(cli, library):
    cli("check", "ML-DSA-44", "--out", "cases.h")
    cli("check", "ML-DSA-44", "--only", "verify", "--out", "files")
    Path("alone.c").write_text('#include "cases.h"\n')
    subprocess.run(
        ["cc", "-std=c99", "-ffreestanding", *STRICT, "-fsyntax-only", "alone.c"], check=True
    )
    run, nothing = built(library, "-DSET=dl_ml_dsa_44"), lambda *_: None
    cases = dl.check("ML-DSA-44", nothing, nothing, nothing).to_frame().cases.sum()
    assert run() == (0, [], [cases, 0, 0, 0])

    status, failures, _ = run("sign")
    assert (status, failures[0].partition(":")[0]) == (1, "a long run")
    status, failures, _ = run("verify")
    groups = json.loads(Path("files/sigVer.internalProjection.json").read_text())["testGroups"]
    tests = {test["tcId"]: test for group in groups for test in group["tests"]}
    kind, number = failures[0].split(": ")
    assert (status, kind) == (1, "a wrong length")
    assert len(tests[int(number)]["signature"]) == 2 * (2420 + 2**16)
    status, failures, (_, _, skipped, _) = run("small")
    assert (status, failures, skipped > 0) == (1, [], True)


@pytest.mark.parametrize(("level", "flags"), [(65, ["-DFROM_SEED"]), (87, [])])
def test_the_larger_sets_pass(cli, library, level, flags):
    cli("check", f"ML-DSA-{level}", "--out", "cases.h", *["--lacks", "expanded-key"] * len(flags))
    assert built(library, f"-DSET=dl_ml_dsa_{level}", *flags)()[:2] == (0, [])
