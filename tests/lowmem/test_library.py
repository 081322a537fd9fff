"""The C library as an embedded engineer takes it: the files and the example of docs/firmware.md."""

import re
import subprocess
from pathlib import Path

import pytest

import dilithium_lab as dl
from dilithium_lab import microcontroller
from dilithium_lab.core.binding.native import ffi
from dilithium_lab.core.sets.parameters import c_params
from dilithium_lab.microcontroller.toolchain import GCC

SETS = ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87", "Dilithium2", "Dilithium3", "Dilithium5"]
FROM_SEED = ("_from_seed", "hash_seeded_key", "dl_wipe_deeper_stack")


@pytest.fixture(scope="module")
def page(repository):
    return (repository / "docs" / "firmware.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def sources(page, repository):
    """The include flags and the files of the page's build command."""
    command = re.search(r"```sh\n(arm-none-eabi-gcc .*?)```", page, re.DOTALL)[1]
    words = command.split()
    files = [path for word in words if word.endswith(".c") for path in repository.glob(word)]
    return [f"-I{repository / word[2:]}" for word in words if word.startswith("-I")] + files


def run(*words, **settings):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_for_host(program, sources, folder):
    drop_unused = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
    run("cc", "-O1", *drop_unused, program, *sources, "-o", folder / "program")
    return folder / "program"


def test_the_example_signs_and_verifies(page, sources, tmp_path):
    example = re.search(r"```c\n(.*?)```", page, re.DOTALL)[1]
    main = "int main(void) { static uint8_t zeros[32]; return example(zeros, zeros); }\n"
    (tmp_path / "example.c").write_text(example + main, encoding="utf-8")
    assert run(build_for_host(tmp_path / "example.c", sources, tmp_path)) == ""


@pytest.mark.slow
@pytest.mark.usefixtures("arm_tools")
def test_the_page_names_every_file_of_a_tuned_build(page, sources, repository, tmp_path):
    (tmp_path / "example.c").write_text(re.search(r"```c\n(.*?)```", page, re.DOTALL)[1], "utf-8")
    folder = repository / "csrc" / "kernels" / "armv7em"
    tuned = [*folder.glob("*.S"), folder / "pack.c", folder / "rounding.c", "-DDL_ARMV7EM"]
    flags = ["-mcpu=cortex-m7", "-mthumb", "-mfloat-abi=hard", "-Os", "-ffreestanding", "-nostdlib"]
    rest = [repository / "csrc" / "cortexm" / "string.c", "-lgcc", "-e", "example"]
    run(GCC, *flags, "example.c", *sources, *tuned, *rest, cwd=tmp_path)


def test_wipes_untouched_outputs_and_the_constant_sets(sources, tmp_path):
    printed = run(build_for_host(Path(__file__).with_name("library.c"), sources, tmp_path))
    assert printed.split() == [ffi.buffer(c_params(dl.scheme(name)))[:].hex() for name in SETS]


def deepest(graph, function):
    """The most stack that gcc's call graph allows, written to or not, given a private key."""
    frames = dict(re.findall(r'title: "([^"]+)" label: "[^"]*?(\d+) bytes \(static', graph))
    assert "(dynamic" not in graph
    edges = re.findall(r'sourcename: "([^"]+)" targetname: "([^"]+)"', graph)

    def depth(name):
        callees = {callee for caller, callee in edges if caller == name}
        callees = {callee for callee in callees if not callee.endswith(FROM_SEED)}
        return int(frames.get(name, 0)) + max(map(depth, callees), default=0)

    return depth(function)


@pytest.mark.usefixtures("arm_tools")
def test_the_painted_stack_is_no_less_than_the_compiler_s_worst_case(sources, tmp_path):
    flags = ["-mcpu=cortex-m4", "-mthumb", "-Os", "-ffreestanding", "-fcallgraph-info=su"]
    run(GCC, *flags, "-Wall", "-Wextra", "-Wshadow", "-Werror", "-c", *sources, cwd=tmp_path)
    graph = "".join(path.read_text(encoding="utf-8") for path in tmp_path.glob("*.ci"))
    measured = microcontroller.footprint("ML-DSA-44", "low-memory", kernels="portable")
    for operation in ("keygen", "sign", "verify"):
        caller = getattr(measured, operation).stack_bytes - deepest(graph, f"dl_lowmem_{operation}")
        assert 0 <= caller <= 80  # the harness's frame, which holds the request
