"""Test programs on the emulated cores: the tuned kernels, the stack's wipe and the Keccak hook."""

import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

import dilithium_lab as dl
from dilithium_lab.microcontroller import emulation, toolchain
from dilithium_lab.microcontroller.boards import missing_tools
from dilithium_lab.microcontroller.emulation import EmulationError
from dilithium_lab.microcontroller.toolchain import Build

pytestmark = pytest.mark.usefixtures("arm_tools")
CLANG = "clang-14"
# Bytes: the frames above the wipe.
IN_USE = {"keygen": 96, "public key": 104, "sign": 184, "from seed": 184}
KERNELS = ("kernels/*.c", "kernels/ref/*.c", "scheme/wipe.c")


def run(name, build, patterns, before="", **settings):
    if remedy := missing_tools(build.target):
        pytest.skip(remedy)
    if build.clang and not shutil.which(build.clang):
        pytest.skip(f"needs {build.clang}")
    program = (Path(__file__).parent / "firmware" / name).read_text(encoding="utf-8")
    return emulation.run_program(before + program, build, patterns, **settings)


def slow(*settings):
    return pytest.param(Build(*settings), marks=pytest.mark.slow)


def label(build):
    return f"{build.target}-{build.optimization}-{build.kernels}-{build.clang or 'gcc'}"


@pytest.fixture(
    scope="module", params=[Build(), slow("cortex-m4", "O2", "tuned", CLANG)], ids=label
)
def kernels(request):
    files = (
        *KERNELS,
        "lowmem/kernels.c",
        "lowmem/sets.c",
        "scheme/params.c",
        "product/small_ntt.c",
    )
    return run("kernels.c", request.param, files, addresses=True)


def test_the_tuned_kernels_agree_with_portable_c_at_their_bounds(kernels):
    wrong = {event["group"]: event["wrong"] for event in kernels.all("compared")}
    assert len(wrong) >= 8
    assert not any(wrong.values()), wrong


def test_no_branch_or_address_of_theirs_follows_the_input(kernels):
    digests = defaultdict(list)
    for call in kernels.all("call"):
        digests[call["kernel"], call["variant"]].append(call["digest"])
    assert min(map(len, digests.values())) >= 14
    varying = {kernel for (kernel, _), seen in digests.items() if len(set(seen)) > 1}
    assert varying == {"leaky branch", "leaky address"}


def test_the_generated_files_are_current(repository, tmp_path):
    (tmp_path / "kernels" / "armv7em").mkdir(parents=True)
    script = repository / "tools" / "generate_armv7em.py"
    subprocess.run([sys.executable, script, tmp_path], check=True)
    for name in ("kernels/armv7em/keccak.S", "kernels/armv7em/twiddles.S"):
        assert (tmp_path / name).read_bytes() == (repository / "csrc" / name).read_bytes()


def left_behind(report):
    """The calls that left anything below the frames that were still in use at the wipe."""
    assert {call["status"] for call in report.all("sign")} == {0, 8}  # done, and unfinished
    assert report.first("verify")["status"] == 0
    calls = report.all(*IN_USE)
    return {call["event"] for call in calls if call["unwiped_depth_bytes"] > IN_USE[call["event"]]}


@pytest.mark.parametrize(
    "build",
    [
        Build(),
        slow("cortex-m4", "Os", "tuned", CLANG),
        slow("cortex-m4", "Os", "portable"),
        slow("cortex-m4", "Os", "portable", CLANG),
        slow("cortex-m4", "O2", "tuned", CLANG),
        slow("cortex-m4", "O3", "tuned"),
        slow("cortex-m4", "O3", "portable"),
        slow("cortex-m3", "Os", "portable"),
        slow("cortex-m33", "Os", "tuned"),
        slow("cortex-m0", "Os", "portable"),
        slow("cortex-m0", "Os", "portable", CLANG),
        slow("cortex-m0", "O3", "portable"),
        slow("rv32imac", "Os", "portable"),
        slow("rv32imac", "O3", "portable"),
    ],
    ids=label,
)
def test_the_wipe_reaches_as_deep_as_the_calls(build):
    assert not left_behind(run("wiping.c", build, toolchain.STREAMING))


def test_no_call_takes_more_stack_than_is_reported():
    calls = run("wiping.c", Build(), toolchain.STREAMING)
    plain, seeded = (
        dl.footprint("ML-DSA-44", "low-memory,order=r0", from_seed=from_seed)
        for from_seed in (False, True)
    )
    reported = {"keygen": plain.keygen, "sign": plain.sign, "verify": plain.verify}
    for call in calls.events:
        assert call["stack_bytes"] <= reported.get(call["event"], seeded.sign).stack_bytes, call


@pytest.mark.slow
def test_painting_shows_a_wipe_that_is_too_shallow():
    """The program has its own copy of the one file that differs, so the others are reused."""
    shallow = '#define DL_LOWMEM_STACK_WIPE_BYTES 320\n#include "lowmem/stack.c"\n'
    others = tuple(name for name in toolchain._files(toolchain.STREAMING) if "stack" not in name)
    assert "sign" in left_behind(run("wiping.c", Build(clang=CLANG), others, shallow))


@pytest.mark.slow
def test_the_hook_takes_every_permutation_and_changes_no_signature():
    plain, hooked = (
        run("wiping.c", Build(defines=defines), toolchain.STREAMING)
        for defines in ((), ("DL_KECCAK_HOOK",))
    )
    assert [e["challenge"] for e in hooked.events] == [e["challenge"] for e in plain.events]
    assert hooked.first("keygen")["hooked"] >= 2 * 2 * 5
    assert b"dl_armv7em_keccak_permute" in plain.firmware.elf
    assert b"dl_armv7em_keccak_permute" not in hooked.firmware.elf
    assert not left_behind(hooked)


@pytest.mark.slow
def test_the_hook_serves_the_kernel_tables_too():
    program = """#include "kernels/kernels.h"
    static uint64_t state[25];
    void dl_keccak_hook(uint64_t *lanes) { lanes[0]++; }
    int main(void) {
        dl_kernels_ref.keccak(state), dl_kernels_armv7em.keccak(state);
        return state[0] != 2;
    }"""
    build = Build(defines=("DL_KECCAK_HOOK",))
    assert not emulation.run_program(program, build, KERNELS).events
    with pytest.raises(EmulationError):  # main returns 1 without the hook
        emulation.run_program(program, Build(), KERNELS)
