"""Cross-compiling the C sources, and the emulator's command line."""

import functools
import hashlib
import os
import platform
import re
import shlex
import subprocess
import tempfile
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from dilithium_lab._files import naming, write_atomically
from dilithium_lab.core.binding.native import C_SOURCES
from dilithium_lab.core.binding.parts import on_threads
from dilithium_lab.core.choices.strategies import Strategy
from dilithium_lab.microcontroller.boards import BOARDS, Board

OPTIMIZATIONS = ("Os", "O2", "O3")
KERNELS = ("tuned", "portable")

# Patterns under csrc/.
STREAMING: tuple[str, ...] = (
    *("lowmem/*.c", "product/small_ntt.c", "product/kronecker.c", "kernels/ref/ntt.c"),
    *("kernels/tables.c", "sign/policy.c", "scheme/binding.c", "scheme/encoding.c"),
    *("scheme/params.c", "scheme/wipe.c"),
)
CORE = ("scheme/*.c", "sign/*.c", "hash/*.c", "product/*.c", "kernels/*.c", "kernels/ref/*.c")
_TUNED = ("kernels/armv7em/*.[cS]",)

_FLAGS = ("-std=c11", "-ffreestanding", "-ffunction-sections", "-fdata-sections")
_GCC_FILE_FLAGS = {
    "kernels/ref/plain.c": ("-fno-inline", "-fno-unroll-loops", "-fno-tree-vectorize"),
    "cortexm/string.c": ("-fno-tree-loop-distribute-patterns",),
}
_compiling = threading.Lock()


@dataclass(frozen=True)
class Build:
    """How the library is compiled. `clang` is a command to use in place of gcc."""

    target: str = "cortex-m4"
    optimization: str = "Os"
    kernels: str = "tuned"
    clang: str | None = None
    defines: tuple[str, ...] = ()

    @property
    def board(self) -> Board:
        """The one that runs it."""
        return BOARDS[self.target]

    def tool(self, name: str) -> str:
        """The GNU tool of that name for the target."""
        return f"{self.board.family.prefix}-{name}"

    def kernel_table(self, strategy: Strategy) -> str | None:
        """Its name in C. A streaming strategy has none."""
        portable = "ref_plain" if strategy.build == "plain" else "ref"
        name = f"dl_kernels_{'armv7em' if self.kernels == 'tuned' else portable}"
        return name if strategy.memory == "full" else None

    @property
    def command(self) -> list[str]:
        """The compiler and its flags."""
        program = [self.tool("gcc")]
        if self.clang:  # gcc's enums are short on Arm, and the linker wants libgcc to agree
            program = [self.clang, f"--target={self.board.family.prefix}", "-fshort-enums"]
        defines = (*self.defines, "DL_ARMV7EM") if self.kernels == "tuned" else self.defines
        return [
            *(*program, *self.board.flags, f"-{self.optimization}", *_FLAGS),
            *(f"-D{name}" for name in defines),
        ]

    @property
    def compiler(self) -> str:
        """Its name and version."""
        return _version(self.command[0])


def run_tool(*words: object) -> str:
    """The command's output. Raises OSError if it fails."""
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise OSError(f"{words[0]} failed: {done.stderr.strip()[-2000:]}")
    return done.stdout


@functools.cache
def _version(program: str) -> str:
    return run_tool(program, "--version").partition("\n")[0]


def _files(patterns: Iterable[str]) -> list[str]:
    paths = {path for pattern in patterns for path in C_SOURCES.glob(pattern)}
    return sorted(path.relative_to(C_SOURCES).as_posix() for path in paths)


@functools.cache
def _fallback_cache() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="dilithium-lab-")


def _cache_folder(label: str, *settings: object) -> Path:
    """Named for the settings and all the sources, so a stale object is never used."""
    digest = hashlib.sha256(repr(settings).encode())
    for name in _files(("**/*.[chS]", "**/*.inc")):
        digest.update(hashlib.sha256(name.encode() + (C_SOURCES / name).read_bytes()).digest())
    name = f"{label}-{digest.hexdigest()[:16]}"
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    folder = Path(cache, "dilithium-lab", name).absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:  # a read-only home only costs the time to compile again
        folder = Path(_fallback_cache().name, name)
        folder.mkdir(exist_ok=True)
    return folder


def _compile(command: Iterable[str], source: Path, output: Path) -> Path:
    # Moved into place whole, since another process may be building the same file.
    if not output.exists():
        with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
            partial = Path(scratch, output.name)
            run_tool(*command, f"-I{C_SOURCES}", f"-I{C_SOURCES}/include", source, "-o", partial)
            partial.replace(output)
    return output


def _objects(build: Build, patterns: Iterable[str]) -> list[Path]:
    """Of those files, the kernels, and memcpy and memset."""

    def compiled(name: str) -> Path:
        flags = () if build.clang else _GCC_FILE_FLAGS.get(name, ())
        output = folder / f"{name[:-2].replace('/', '-')}.o"
        return _compile([*build.command, *flags, "-c"], C_SOURCES / name, output)

    patterns = (*patterns, *(_TUNED if build.kernels == "tuned" else ()), "cortexm/string.c")
    label = f"{build.target}-{build.optimization}"
    with _compiling:
        folder = _cache_folder(label, build.compiler, build.command, _GCC_FILE_FLAGS)
        return on_threads(compiled, _files(patterns))


def _link(elf: Path, build: Build, patterns: Iterable[str], *first: object) -> None:
    """The linker drops what is not used."""
    linker = build.tool("gcc"), *build.board.flags, "-nostdlib", "-Wl,--gc-sections"
    run_tool(*linker, *first, *_objects(build, patterns), "-lgcc", "-o", elf)


def link(program: str, elf: Path, build: Build, patterns: Iterable[str]) -> None:
    """Build firmware from a C program, those files of csrc/, and the board's and the kernels'.
    Leaves other files beside `elf`."""
    board, source = build.board, elf.with_name("job.c")
    with naming(source):
        source.write_text(program, encoding="utf-8")
    own = _compile([*build.command, "-c"], source, elf.with_name("cortexm-job.o"))
    places = {"FLASH_START": board.flash_start, "RAM_START": board.ram_start}
    places["OUTSIDE_START"], places["OUTSIDE_BYTES"] = board.outside
    symbols = (f"-Wl,--defsym={name}={value}" for name, value in places.items())
    patterns = *patterns, "cortexm/board.c", f"cortexm/board_{board.family.name}.c"
    _link(elf, build, patterns, *symbols, "-T", C_SOURCES / "cortexm" / "board.ld", own)


@functools.cache
def verifier_bytes(build: Build, kernel_table: str | None) -> int:
    """The flash of a program that only verifies, with one set and all else that it needs."""
    patterns, entry, data = STREAMING, "dl_lowmem_verify", "dl_ml_dsa_65"
    if kernel_table:
        patterns, entry, data = CORE, "dl_expand_and_verify", kernel_table
    roots = "-e", entry, f"-Wl,--require-defined={entry},--require-defined={data}"
    with tempfile.TemporaryDirectory(prefix="dilithium-lab-") as folder:
        _link(elf := Path(folder, "part.elf"), build, patterns, *roots)
        return int(run_tool(build.tool("size"), elf).splitlines()[1].split()[0])


def plugin_version(qemu: str) -> int:
    """A version of the plug-in interface that this qemu takes."""
    release = tuple(map(int, re.findall(r"(\d+)\.(\d+)", _version(qemu))[0]))
    return 7 if release >= (11, 1) else 2 if release >= (9, 0) else 1


def plugin(qemu: str) -> Path:
    """csrc/cortexm/plugin, built for the host. Raises OSError if it cannot be."""
    command = ["cc", "-O2", "-shared", "-fPIC", f"-DPLUGIN_VERSION={plugin_version(qemu)}"]
    if platform.system() == "Darwin":  # whose linker would look for qemu's functions now
        command.append("-Wl,-undefined,dynamic_lookup")
    with _compiling:
        output = _cache_folder("plugin", _version("cc"), command) / "blocks.so"
        return _compile(command, C_SOURCES / "cortexm" / "plugin" / "blocks.c", output)


def qemu_command(target: str, elf: Path) -> list[str]:
    """The command that runs the firmware. Its report comes on stderr."""
    board = BOARDS[target]
    return [
        *(board.family.qemu, "-machine", *board.machine, "-nic", "none"),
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
        write_atomically(Path(path), self.elf)
        return shlex.join(qemu_command(self.target, Path(path).absolute()))
