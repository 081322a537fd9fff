"""Write the constants and the Keccak round of the NEON back end: generate_neon.py CSRC_FOLDER

csrc/kernels/neon/constants.h describes the constants, and keccak.h the steps of the round.
"""

import itertools
import sys
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from generate_keccak import rotations, source

HEADER = "/* Written by tools/generate_neon.py. */\n/* clang-format off */\n"
Q, ZETA = 8380417, 1753
FIVE = range(5)

# ---- Keccak ----

Word = tuple[int, int]  # (x, y)

PARITY = range(25, 30)
# In this order, each gain but the first two takes the register of a parity that is done with.
GAIN = {0: 30, 2: 31, 4: PARITY[1], 1: PARITY[3], 3: PARITY[0]}
SPARE = PARITY[2], PARITY[4]


def home(x: int, y: int) -> int:
    return x % 5 + 5 * y


def places(starts: Sequence[int]) -> dict[Word, int]:
    """Where rho and pi leave each word. Chi can work in place on all of a row but the two words
    from its start, so those wait in the homes of the next row's two."""
    at = {(x, y): home(x, y) for x in FIVE for y in FIVE}
    for y, n in itertools.product(FIVE, range(2)):
        at[(starts[y] + n) % 5, y] = home(starts[y + 1] + n, y + 1) if y < 4 else SPARE[n]
    return at


def moves(at: dict[Word, int]) -> list[Word]:
    """The words that can move, each into a register that the one before has left."""
    bound_for = {register: word for word, register in at.items()}
    order = []
    for free in SPARE:
        while free in bound_for:
            order.append(bound_for[free])
            free = home(*source(*order[-1]))
    return order


def keccak_round() -> Iterator[str]:
    """A round that leaves every word in its home, and copies none."""
    starts = next(s for s in itertools.product(FIVE, repeat=5) if len(moves(places(s))) == 25)
    at, rho = places(starts), rotations()
    yield from (f"PARITY{PARITY[x], *(home(x, y) for y in FIVE)}" for x in FIVE)
    yield from (f"GAIN{to, PARITY[x - 1], PARITY[(x + 1) % 5]}" for x, to in GAIN.items())
    for word in moves(at):
        old = source(*word)
        registers = at[word], home(*old), GAIN[old[0]]
        yield f"TURN{*registers, rho[old]}" if rho[old] else f"ADD{registers}"
    for y, n in itertools.product(FIVE, FIVE):
        x = starts[y] + n
        yield f"CHI{home(x, y), *(at[(x + i) % 5, y] for i in range(3)), GAIN[n]}"
    yield f"IOTA({GAIN[0]})"


# ---- Constants ----


def zeta(m: int) -> int:
    return pow(ZETA, int(f"{m:08b}"[::-1], 2), Q)


def with_quotient(factor: int) -> tuple[int, int]:
    centred = (factor + Q // 2) % Q - Q // 2
    return centred, (2**32 * centred + Q) // (2 * Q)


def inverse_factors() -> list[int]:
    """Each layer of the inverse has its factors in reverse. The last also scales by 2^32 / 256."""
    mirrored = [zeta(3 * 2 ** (m.bit_length() - 1) - 1 - m) for m in range(1, 256)]
    return [2**24, 2**24 * mirrored[0], *mirrored[1:]]


def braces(value: object) -> str:
    if isinstance(value, list | tuple):
        return "{" + ", ".join(map(braces, value)) + "}"
    return str(value)


def laid_out(factors: Sequence[int]) -> object:
    """As dl_neon_factors."""
    pairs = [with_quotient(factor) for factor in factors]

    def middle(block: int) -> object:
        return [(0, 0), *(pairs[block * size + n] for size in (1, 2, 4) for n in range(size))]

    def inner(block: int) -> object:
        last = pairs[2 * block : 2 * block + 8]
        fours = pairs[block : block + 4], last[0::2], last[1::2]
        return [list(zip(*four, strict=True)) for four in fours]

    return pairs[:8], [(middle(n), (inner(8 * n), inner(8 * n + 4))) for n in range(8, 16)]


def set_bits(n: int) -> list[int]:
    return [place for place in range(8) if n >> place & 1]


def constants() -> Iterator[str]:
    places_of = (int.from_bytes(set_bits(n), "little") for n in range(256))
    lanes = ([*set_bits(n), 0, 0, 0, 0][:4] for n in range(16))
    for declaration, value in {
        "dl_neon_factors dl_neon_forward": laid_out([zeta(m) for m in range(256)]),
        "dl_neon_factors dl_neon_inverse": laid_out(inverse_factors()),
        "uint64_t dl_neon_set_bits[256]": [hex(word) for word in places_of],
        "uint32_t dl_neon_set_lanes[16][4]": [
            [f"{0x03020100 + 0x04040404 * lane:#010x}" for lane in four] for four in lanes
        ],
    }.items():
        yield textwrap.fill(
            f"const {declaration} = {braces(value)};", 100, subsequent_indent="    "
        )


def tables() -> dict[str, str]:
    """The text of each generated file, by its path under csrc/."""
    schedule = " \\\n    ".join(["#define KECCAK_ROUND", *keccak_round()])
    values = "\n\n".join(['#include "kernels/neon/constants.h"', *constants()])
    return {
        "kernels/neon/keccak_schedule.h": f"{HEADER}{schedule}\n",
        "kernels/neon/constants.c": f"{HEADER}{values}\n",
    }


if __name__ == "__main__":
    for path, text in tables().items():
        Path(sys.argv[1], path).write_text(text, encoding="utf-8")
