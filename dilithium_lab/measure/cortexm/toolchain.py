"""Cross-compiling the C sources, and the emulator's command line."""

import functools
import hashlib
import os
import shlex
import shutil
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from dilithium_lab.core.batches import available_cores
from dilithium_lab.core.native import C_SOURCES

GCC, QEMU = "arm-none-eabi-gcc", "qemu-system-arm"
_PACKAGES = {GCC: "gcc-arm-none-eabi", QEMU: "qemu-system-arm"}
OPTIMIZATIONS = ("Os", "O2", "O3")


@dataclass(frozen=True)
class Board:
    """A qemu machine, and the RAM on it that the harness keeps for itself."""

    machine: str
    outside_start: int
    outside_bytes: int
    has_mpu: bool


BOARDS = {
    "cortex-m4": Board("mps2-an386", 0x21000000, 2**24, True),
    "cortex-m3": Board("mps2-an385", 0x21000000, 2**24, True),
    "cortex-m0": Board("microbit", 0x20000000, 2**14, False),
}

_FOLDERS = ("scheme", "sign", "hash", "product", "kernels", "kernels/ref", "lowmem", "cortexm")
_FLAGS = ("-std=c11", "-mthumb", "-ffreestanding", "-ffunction-sections", "-fdata-sections")
_FILE_FLAGS = {
    "kernels/ref/plain.c": ("-fno-inline", "-fno-unroll-loops", "-fno-tree-vectorize"),
    "cortexm/string.c": ("-fno-tree-loop-distribute-patterns",),
}
_compiling = threading.Lock()


def missing_tools() -> str | None:
    """What to install before anything can be emulated, or None if both tools are there."""
    missing = [tool for tool in _PACKAGES if shutil.which(tool) is None]
    if not missing:
        return None
    packages = " ".join(_PACKAGES[tool] for tool in missing)
    return (
        f"emulating a Cortex-M needs {' and '.join(missing)}; "
        f"on Debian or Ubuntu, run: sudo apt-get install {packages}"
    )


def _gcc(*arguments: object) -> str:
    done = subprocess.run([GCC, *map(str, arguments)], capture_output=True, text=True, check=False)
    if done.returncode:
        raise OSError(f"{GCC} failed: {done.stderr.strip()[-2000:]}")
    return done.stdout


@functools.cache
def compiler() -> str:
    """The cross-compiler's name and version."""
    return _gcc("--version").partition("\n")[0]


def _flags(target: str, optimization: str) -> list[str]:
    includes = [f"-I{C_SOURCES}", f"-I{C_SOURCES / 'include'}"]
    return [f"-mcpu={target}", f"-{optimization}", *_FLAGS, *includes]


def _files(pattern: str, folders: tuple[str, ...] = _FOLDERS) -> list[str]:
    paths = (path for folder in folders for path in (C_SOURCES / folder).glob(pattern))
    return sorted(path.relative_to(C_SOURCES).as_posix() for path in paths)


@functools.cache
def _fallback_cache() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="dilithium-lab-")


def _object_folder(target: str, optimization: str) -> Path:
    """Named for everything that the objects depend on, so a stale one is never used."""
    digest = hashlib.sha256(repr((compiler(), _FLAGS, _FILE_FLAGS)).encode())
    for name in _files("*.[ch]", (*_FOLDERS, "include", ".")):
        digest.update(hashlib.sha256(name.encode() + (C_SOURCES / name).read_bytes()).digest())
    name = f"{target}-{optimization}-{digest.hexdigest()[:16]}"
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    folder = Path(cache, "dilithium-lab", name).absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:  # a read-only home only costs the time to compile again
        folder = Path(_fallback_cache().name, name)
        folder.mkdir(exist_ok=True)
    return folder


def _compile(source: str, output: Path, flags: list[str]) -> None:
    # Moved into place whole, since another process may be building the same file.
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        partial = Path(scratch, output.name)
        _gcc(*flags, *_FILE_FLAGS.get(source, ()), "-c", C_SOURCES / source, "-o", partial)
        partial.replace(output)


def _objects(target: str, optimization: str, streams: bool) -> list[Path]:
    """The compiled library and harness. The linker drops what a job does not use."""
    unwanted = ("cortexm/on_core",) if streams else ("cortexm/on_streaming", "lowmem/")
    sources = [name for name in _files("*.c") if not name.startswith(unwanted)]
    flags = _flags(target, optimization)
    with _compiling, ThreadPoolExecutor(available_cores()) as pool:
        folder = _object_folder(target, optimization)
        outputs = {name: folder / f"{name[:-2].replace('/', '-')}.o" for name in sources}
        absent = [name for name in sources if not outputs[name].exists()]
        list(pool.map(lambda name: _compile(name, outputs[name], flags), absent))
    return list(outputs.values())


def link(job: str, elf: Path, target: str, optimization: str, streams: bool) -> None:
    """Build the firmware for the C source of a job. Leaves other files beside `elf`."""
    board, flags = BOARDS[target], _flags(target, optimization)
    source, compiled = elf.with_name("job.c"), elf.with_name("cortexm-job.o")
    source.write_text(job, encoding="utf-8")
    _gcc(*flags, "-c", source, "-o", compiled)
    _gcc(
        *flags,
        "-nostdlib",
        "-Wl,--gc-sections",
        f"-Wl,--defsym=OUTSIDE_START={board.outside_start}",
        f"-Wl,--defsym=OUTSIDE_BYTES={board.outside_bytes}",
        *("-T", C_SOURCES / "cortexm" / "board.ld"),
        *(compiled, *_objects(target, optimization, streams), "-lgcc"),
        *("-o", elf),
    )


def qemu_command(target: str, elf: Path) -> list[str]:
    """The command that runs the firmware. Its report comes on stderr."""
    return [
        *(QEMU, "-machine", BOARDS[target].machine, "-nic", "none"),
        *("-display", "none", "-monitor", "none", "-serial", "none"),
        *("-icount", "shift=0,align=off,sleep=off"),
        *("-semihosting-config", "enable=on,target=native"),
        *("-kernel", str(elf)),
    ]


@dataclass(frozen=True)
class Firmware:
    """A linked program, with its keys and messages inside."""

    target: str
    elf: bytes = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> str:
        """Write the ELF file, and return the shell command that runs it."""
        Path(path).write_bytes(self.elf)
        return shlex.join(qemu_command(self.target, Path(path).absolute()))
