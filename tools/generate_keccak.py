"""Write the schedules of the AVX-512 Keccak: generate_keccak.py CSRC_FOLDER

The state fills 25 of the 32 registers, and compilers spill it or copy it about. So the registers
are assigned here. csrc/kernels/avx512/keccak.h says what each step does, and why there are two
schedules.
"""

import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

HEADER = "/* Written by tools/generate_keccak.py. */\n/* clang-format off */\n"
FIVE = range(5)
PARITY = range(25, 30)
SPARE = (30, 31)
PERIOD = 4  # rounds, after which every word is back in its own register

Registers = dict[tuple[int, int], int]  # of each word (x, y)


def rotations() -> dict[tuple[int, int], int]:
    """FIPS 202, Algorithm 2."""
    offsets, x, y = {(0, 0): 0}, 1, 0
    for t in range(24):
        offsets[x, y] = (t + 1) * (t + 2) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return offsets


def source(x: int, y: int) -> tuple[int, int]:
    """The word that pi brings to (x, y)."""
    return (x + 3 * y) % 5, x


def theta(at: Registers) -> Iterator[str]:
    yield " ".join(f"COPY({PARITY[x]}, {at[x, 0]})" for x in FIVE)
    for y in (1, 3):
        yield " ".join(f"XOR({PARITY[x]}, {at[x, y]}, {at[x, y + 1]})" for x in FIVE)
    for x in FIVE:
        turned, before = SPARE[x % 2], PARITY[x - 1]
        column = " ".join(f"XOR({at[x, y]}, {before}, {turned})" for y in FIVE)
        yield f"TURN({turned}, {PARITY[(x + 1) % 5]}, 1) {column}"


def theta_for_zen(at: Registers) -> Iterator[str]:
    """Only as far as what column x gains, which it leaves in PARITY[x - 1]."""
    order = (0, 2, 4, 1, 3)  # each parity is turned before it changes
    yield " ".join(f"ADD({PARITY[x]}, {at[x, 0]}, {at[x, 1]})" for x in order)
    yield " ".join(f"ADD({PARITY[x]}, {PARITY[x]}, {at[x, 2]})" for x in order)
    yield " ".join(f"XOR({PARITY[x]}, {at[x, 3]}, {at[x, 4]})" for x in order)
    yield f"TURN({SPARE[0]}, {PARITY[0]}, 1)"
    for x, other in itertools.pairwise(order):
        yield f"TURN({SPARE[1]}, {PARITY[other]}, 1) ADD({PARITY[x]}, {PARITY[x]}, {SPARE[1]})"
    yield f"ADD({PARITY[3]}, {PARITY[3]}, {SPARE[0]})"


def rho_pi(old: Registers, new: Registers, y: int, zen: bool) -> str:
    """Row y, in the registers of its sources. Word (0, y) is also left in a spare one."""
    rho, spare = rotations(), SPARE[y % 2]

    def turn(x: int, to: int) -> str:
        word, by, gain = old[source(x, y)], rho[source(x, y)], PARITY[source(x, y)[0] - 1]
        if zen:
            return f"ADD({to}, {word}, {gain})" + (f" TURN({to}, {to}, {by})" if by else "")
        step = "SHUFFLE" if (x + 5 * y) % 3 == 1 else "TURN"
        return f"{step}({to}, {word}, {by})" if by else f"COPY({to}, {word})"

    chain = [(3 * y or 1) * n % 5 for n in FIVE[1:]]  # each goes where the one before it came from
    steps = [turn(0, spare), *(turn(x, new[x, y]) for x in chain)]
    return " ".join([*steps, f"COPY({new[0, y]}, {spare})"] if y or zen else steps)


def chi(at: Registers, y: int) -> str:
    """In this order a word that has already changed gives the same result, but for the last."""
    steps = [(at[x, y], at[(x + 1) % 5, y], at[(x + 2) % 5, y]) for x in (0, 2, 4, 1)]
    return " ".join(f"AND{step}" for step in [*steps, (at[3, y], at[4, y], SPARE[y % 2])])


def rounds(zen: bool) -> Iterator[str]:
    """Each row's rotations go ahead of the row before, whose chi fills the other port."""
    start = {(x, y): x + 5 * y for x in FIVE for y in FIVE}
    old = start
    for number in range(PERIOD):
        new = {(x, y): old[source((x - 3 * y) % 5, y)] for x, y in start}
        yield from theta_for_zen(old) if zen else theta(old)
        yield rho_pi(old, new, 0, zen)
        for y in FIVE:
            if y < 4:
                yield rho_pi(old, new, y + 1, zen)
            yield chi(new, y) + (f" IOTA({number})" if y == 0 else "")
        old = new
    assert old == start


def tables() -> dict[str, str]:
    """The text of each generated file, by its path under csrc/."""
    macros = (
        " \\\n    ".join([f"#define KECCAK_{name}", *rounds(zen)]) + "\n"
        for name, zen in (("FEWEST_STEPS", False), ("FOR_ZEN", True))
    )
    return {"kernels/avx512/keccak_schedule.h": HEADER + "\n".join(macros)}


if __name__ == "__main__":
    for path, text in tables().items():
        Path(sys.argv[1], path).write_text(text, encoding="utf-8")
