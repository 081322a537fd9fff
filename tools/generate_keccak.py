"""Write the schedule of the AVX-512 Keccak: generate_keccak.py CSRC_FOLDER

The state fills 25 of the 32 registers, and compilers spill it or copy it about. So the registers
are assigned here. csrc/kernels/avx512/keccak.h says what each step does.
"""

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


def rho_pi(old: Registers, new: Registers, y: int) -> str:
    """Row y, in the registers of its sources. Word (0, y) is also left in a spare one."""
    rho, spare = rotations(), SPARE[y % 2]

    def turn(x: int, register: int) -> str:
        step = "SHUFFLE" if (x + 5 * y) % 3 == 1 else "TURN"
        return f"{step}({register}, {old[source(x, y)]}, {rho[source(x, y)]})"

    if y == 0:
        return " ".join([f"COPY({spare}, {old[0, 0]})", *(turn(x, new[x, 0]) for x in FIVE[1:])])
    chain = [3 * y * n % 5 for n in FIVE[1:]]  # each goes where the one before it came from
    steps = [turn(0, spare), *(turn(x, new[x, y]) for x in chain), f"COPY({new[0, y]}, {spare})"]
    return " ".join(steps)


def chi(at: Registers, y: int) -> str:
    """In this order a word that has already changed gives the same result, but for the last."""
    steps = [(at[x, y], at[(x + 1) % 5, y], at[(x + 2) % 5, y]) for x in (0, 2, 4, 1)]
    return " ".join(f"AND{step}" for step in [*steps, (at[3, y], at[4, y], SPARE[y % 2])])


def rounds() -> Iterator[str]:
    """Each row's rotations go ahead of the row before, whose chi fills the other port."""
    start = {(x, y): x + 5 * y for x in FIVE for y in FIVE}
    old = start
    for number in range(PERIOD):
        new = {(x, y): old[source((x - 3 * y) % 5, y)] for x, y in start}
        yield from theta(old)
        yield rho_pi(old, new, 0)
        for y in FIVE:
            if y < 4:
                yield rho_pi(old, new, y + 1)
            yield chi(new, y) + (f" IOTA({number})" if y == 0 else "")
        old = new
    assert old == start


def tables() -> dict[str, str]:
    """The text of each generated file, by its path under csrc/."""
    body = " \\\n    ".join(["#define KECCAK_FOUR_ROUNDS", *rounds()])
    return {"kernels/avx512/keccak_schedule.h": f"{HEADER}{body}\n"}


if __name__ == "__main__":
    for path, text in tables().items():
        Path(sys.argv[1], path).write_text(text, encoding="utf-8")
