"""examples/firmware against the CMake target, as a subdirectory and as an installed package."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

# With no C library, so memcpy and memset are the harness's.
TOOLCHAIN = """
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_C_FLAGS_INIT "-mcpu={core} -mthumb -Os -ffreestanding")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-nostdlib -e main -Wl,--gc-sections")
set(CMAKE_C_STANDARD_LIBRARIES "-I{csrc} -I{csrc}/include {csrc}/cortexm/string.c -lgcc")
"""


def run(*words):
    if not shutil.which(words[0], path=PATH):
        pytest.skip(f"needs {words[0]}")
    environment = os.environ | {"PATH": PATH}
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def configure(source, folder, *options):
    """The commands that will compile it, as one text."""
    run("cmake", "-S", source, "-B", folder, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options)
    commands = json.loads((folder / "compile_commands.json").read_text(encoding="utf-8"))
    return " ".join(each["command"] for each in commands)


def build(source, folder, *options):
    commands = configure(source, folder, *options)
    run("cmake", "--build", folder)
    return commands


def cross(core, repository, folder):
    file = folder / "toolchain.cmake"
    file.write_text(TOOLCHAIN.format(core=core, csrc=repository / "csrc"), encoding="utf-8")
    return f"-DCMAKE_TOOLCHAIN_FILE={file}"


def test_as_a_subdirectory_it_runs_and_imposes_nothing(repository, tmp_path):
    example = repository / "examples/firmware"
    commands = build(example, tmp_path, f"-DDILITHIUM_LAB_DIR={repository}")
    run(str(tmp_path / "firmware"))
    assert "-fPIC" not in commands
    assert "-O3" not in commands


@pytest.mark.usefixtures("arm_tools")
def test_an_installed_library_for_an_m4_is_found_and_tuned(repository, tmp_path):
    toolchain, prefix = cross("cortex-m4", repository, tmp_path), tmp_path / "installed"
    options = ("-DCMAKE_BUILD_TYPE=MinSizeRel", "-DDL_WERROR=ON")
    library, folder = tmp_path / "library", tmp_path / "example"
    assert "-DDL_ARMV7EM" in build(repository, library, toolchain, *options)
    run("cmake", "--install", library, "--prefix", prefix)
    build(repository / "examples/firmware", folder, toolchain, f"-DCMAKE_PREFIX_PATH={prefix}")
    symbols = run("arm-none-eabi-nm", folder / "firmware")
    assert "dl_armv7em_keccak_permute" in symbols
    assert "dl_lowmem_keccak" not in symbols
    assert "_GLOBAL_OFFSET_TABLE_" not in symbols


@pytest.mark.usefixtures("arm_tools")
def test_an_m3_gets_the_portable_kernels(repository, tmp_path):
    options = (cross("cortex-m3", repository, tmp_path), f"-DDILITHIUM_LAB_DIR={repository}")
    commands = configure(repository / "examples/firmware", tmp_path / "example", *options)
    assert "lowmem/keccak.c" in commands
    assert "-DDL_ARMV7EM" not in commands
    assert "kernels/armv7em" not in commands
