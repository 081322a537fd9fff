"""The emulated boards, and the tools that each needs."""

import shutil
from dataclasses import dataclass

from dilithium_lab._names import choose, normalise


@dataclass(frozen=True)
class Family:
    """An instruction set's tools, and the Debian packages that have them."""

    name: str  # as in csrc/cortexm/board_NAME.c
    prefix: str  # of gcc and objdump, and clang's name for the target
    qemu: str
    packages: tuple[str, str]


ARM = Family("arm", "arm-none-eabi", "qemu-system-arm", ("gcc-arm-none-eabi", "qemu-system-arm"))
RISCV = Family(
    "riscv",
    "riscv64-unknown-elf",
    "qemu-system-riscv32",
    ("gcc-riscv64-unknown-elf", "qemu-system-misc"),
)


@dataclass(frozen=True)
class Board:
    """A qemu machine. The harness keeps the RAM `outside` for itself: its start and size."""

    family: Family
    machine: tuple[str, ...]
    flags: tuple[str, ...]
    flash_start: int = 0
    ram_start: int = 0x20000000
    outside: tuple[int, int] = (0x21000000, 2**24)
    has_mpu: bool = True
    has_dsp: bool = False  # which the tuned kernels need


BOARDS = {
    "cortex-m4": Board(ARM, ("mps2-an386",), ("-mcpu=cortex-m4", "-mthumb"), has_dsp=True),
    "cortex-m3": Board(ARM, ("mps2-an385",), ("-mcpu=cortex-m3", "-mthumb")),
    "cortex-m0": Board(
        ARM,
        ("microbit",),
        ("-mcpu=cortex-m0", "-mthumb"),
        outside=(0x20000000, 2**14),
        has_mpu=False,
    ),
    "cortex-m33": Board(
        ARM,
        ("mps2-an505",),
        ("-mcpu=cortex-m33", "-mthumb"),
        flash_start=0x10000000,
        ram_start=0x38000000,
        outside=(0x38100000, 3 * 2**20),
        has_dsp=True,
    ),
    "rv32imac": Board(
        RISCV,
        ("virt", "-bios", "none"),
        ("-march=rv32imac", "-mabi=ilp32"),
        flash_start=0x80000000,
        ram_start=0x80400000,
        outside=(0x81000000, 2**24),
        has_mpu=False,
    ),
}


def target_named(name: str) -> str:
    """The full name, for which one such as m4 will do."""
    short = isinstance(name, str) and normalise(f"cortex{name}") in map(normalise, BOARDS)
    return choose(f"cortex-{name}" if short else name, BOARDS, "target")


def missing_tools(target: str = "cortex-m4") -> str | None:
    """What to install before that core can be emulated, or None if the tools are there."""
    target = target_named(target)
    family = BOARDS[target].family
    tools = dict(zip((f"{family.prefix}-gcc", family.qemu), family.packages, strict=True))
    missing = [tool for tool in tools if shutil.which(tool) is None]
    if not missing:
        return None
    packages = " ".join(tools[tool] for tool in missing)
    return (
        f"emulating {target} needs {' and '.join(missing)}; "
        f"on Debian or Ubuntu, run: sudo apt-get install {packages}"
    )
