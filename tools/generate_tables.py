"""Write the constant tables of the C core: generate_tables.py CSRC_FOLDER"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

Q = 8380417
ALIGNED = "_Alignas(DL_ALIGNMENT)"
HEADER = "/* Written by tools/generate_tables.py. */\n/* clang-format off */\n"
VECTOR_HEADER = HEADER + '#include "kernels/vector/tables.h"\n'


def centred(value: int) -> int:
    return (value + Q // 2) % Q - Q // 2


def zeta(m: int) -> int:
    return centred(pow(1753, int(f"{m:08b}"[::-1], 2), Q))


def keccak_constants() -> list[int]:
    """FIPS 202, Algorithms 5 and 6."""
    constants, register = [], 1
    for _ in range(24):
        constant = 0
        for j in range(7):
            constant |= (register & 1) << (2**j - 1)
            register = (register << 1) ^ (0x171 if register & 0x80 else 0)
        constants.append(constant)
    return constants


def braces(values: Iterable[object], per_line: int = 8) -> str:
    items = [f"{value}," for value in values]
    lines = ["    " + " ".join(items[i : i + per_line]) for i in range(0, len(items), per_line)]
    return "{\n" + "\n".join(lines) + "\n}"


def array(declaration: str, values: Iterable[object], per_line: int = 8) -> str:
    return f"\nconst {declaration} = {braces(values, per_line)};\n"


def plantard(factor: int) -> str:
    return f"{(factor % Q << 64) // Q:#018x}"


def portable() -> str:
    return (
        HEADER
        + '#include "kernels/tables.h"\n'
        + array("uint64_t dl_keccak_constants[24]", (f"{c:#018x}" for c in keccak_constants()), 4)
        + "\n#if DL_64_BIT"
        + array("uint64_t dl_zetas_plantard[DL_N]", (plantard(zeta(m)) for m in range(256)), 4)
        + array("uint64_t dl_scale_plantard[2]", (plantard(zeta(m) << 24) for m in range(2)))
        + "#else"
        + array("int32_t dl_zetas_montgomery[DL_N]", (centred(zeta(m) << 32) for m in range(256)))
        + "#endif\n"
    )


def split(factor: int) -> tuple[int, int]:
    """The two words that multiply by `factor`, as kernels/vector/butterflies.h describes."""
    parts = [divmod(centred(factor << shift) + 4096, 8192) for shift in (13, 29)]
    (u1, u0), (v1, v0) = parts
    return (v0 - 4096) << 16 | (u0 - 4096) & 0xFFFF, v1 << 16 | u1 & 0xFFFF


def times(value: int, factor: int) -> int:
    """What the vector multiplication gives, modulo q."""
    return (factor * (value - 2**15) - 4) % Q


def butterflies(distances: Iterable[int]) -> Iterator[tuple[int, int, int]]:
    """The two coefficients and the block of each butterfly, layer by layer."""
    for distance in distances:
        for j in range(256):
            if not j & distance:
                yield j, j + distance, (256 + j) // (2 * distance)


FORWARD = [zeta(m) for m in range(256)]
INVERSE = [-pow(factor, -1, Q) for factor in FORWARD]


def forward_correction() -> list[int]:
    """Minus what the vector transform makes of zero."""
    a = [0] * 256
    for low, high, m in butterflies(128 >> layer for layer in range(8)):
        product = times(a[high], FORWARD[m])
        a[low], a[high] = a[low] + product, a[low] - product
    return [centred(-value) for value in a]


def struct(declaration: str, per_line: int = 8, /, **fields: Iterable[int]) -> str:
    body = "".join(f"  .{name} = {braces(values, per_line)},\n" for name, values in fields.items())
    return f"\nconst {declaration} = {{\n{body}}};\n"


def ntt_constants(name: str, factors: list[int]) -> str:
    spread = [32 + n // 4 for n in range(128)] + [64 + n // 4 * 2 + n % 2 for n in range(128)]
    fields: dict[str, Iterable[int]] = {}
    for word, values in zip(("low", "high"), zip(*map(split, factors), strict=True), strict=True):
        fields |= {f"{word}.plain": values, f"{word}.spread": tuple(values[m] for m in spread)}
    return struct(f"{ALIGNED} dl_ntt_constants {name}", **fields)


def ntt_ending(name: str, gain: int) -> str:
    """The last two layers of an inverse transform that also multiplies by `gain`."""
    scale, (_, last, first, second) = gain // 256, INVERSE[:4]
    factors = [scale * w for w in (1, last, first, second, -last * first, last * second)]
    a, errors = [0] * 256, [0] * 256  # what the layers before make of zero, and then these
    for j, k, m in butterflies(1 << layer for layer in range(6)):
        a[j], a[k] = a[j] + a[k], times(a[k] - a[j], INVERSE[m])
    for j in range(64):
        w, x, y, z = a[j::64]
        errors[j::64] = (
            times(w + x + y + z, factors[0]),
            times(x - w, factors[2]) + times(z - y, factors[3]) + 4,
            times(y + z - w - x, factors[1]),
            times(x - w, factors[4]) + times(z - y, factors[5]) + 4,
        )
    low, high = zip(*map(split, factors), strict=True)
    correction = [centred(-error << 13) for error in errors]
    return struct(f"{ALIGNED} dl_ntt_ending {name}", correction=correction, low=low, high=high)


def unzipped(values: list[int], lanes: int) -> list[int]:
    return [values[j - j % (2 * lanes) + j % lanes * 2 + j // lanes % 2] for j in range(256)]


def set_lanes(members: int) -> str:
    return f"0x{bytes(n for n in range(8) if members >> n & 1)[::-1].hex() or 0}"


def vector() -> str:
    correction = forward_correction()
    turned = [(c << 36 | c >> 28) % 2**64 for c in keccak_constants()]
    turned[1::2] = keccak_constants()[1::2]
    reordered = (braces(unzipped(correction, lanes)) for lanes in (8, 16))
    return (
        ntt_constants("dl_forward_constants", FORWARD)
        + ntt_constants("dl_inverse_constants", INVERSE)
        + array(f"{ALIGNED} int32_t dl_forward_correction[DL_N]", correction)
        + array(f"{ALIGNED} int32_t dl_unzipped_correction[2][DL_N]", reordered, 1)
        + array("int32_t dl_over_2_32[2]", split(pow(2, -32, Q)))
        + ntt_ending("dl_times_2_32", 2**32)
        + ntt_ending("dl_times_2_13", 2**13)
        + ntt_ending("dl_times_2_17", 2**17)
        + array("uint64_t dl_turned_keccak_constants[24]", (f"{c:#018x}" for c in turned), 4)
        + array("uint64_t dl_set_lanes[256]", map(set_lanes, range(256)))
    )


P = 7681
PSI = 62  # has order 512 modulo P
# Where each bit of a coefficient's index is, in the order of csrc/kernels/vector/ntt16.h: the half
# of a 32-bit lane, then the bits of the lane, then those of the register. By the number of lanes.
FIRST_PLACES = {8: (6, 3, 4, 5, 0, 1, 2, 7), 16: (7, 3, 4, 5, 6, 0, 1, 2)}
# For each layer of the inverse: the place of its bit, and the place that this was swapped in from.
STEPS = {
    8: ((4, 4), (5, 5), (6, 6), (4, 1), (5, 2), (6, 3), (4, 0), (7, 7)),
    16: ((5, 5), (6, 6), (7, 7), (5, 1), (6, 2), (7, 3), (5, 4), (5, 0)),
}


def indices(places: list[int], slots: range) -> list[int]:
    """The coefficient in each 16-bit slot of a register."""
    return [sum((slot >> place & 1) << bit for place, bit in enumerate(places)) for slot in slots]


def short_factors(powers: Iterable[int], scale: int = 2**16) -> list[int]:
    """scale * PSI^power for each, centred; then the same over P, modulo 2^16."""
    values = [(scale * pow(PSI, power, P) + P // 2) % P - P // 2 for power in powers]
    return values + [(value * pow(P, -1, 2**16) + 2**15) % 2**16 - 2**15 for value in values]


def short(lanes: int) -> str:
    forward, inverse, places = [], [], list(FIRST_PLACES[lanes])
    registers = [range(start, start + 2 * lanes) for start in range(0, 256, 2 * lanes)]
    for bit, (place, other) in enumerate(STEPS[lanes]):
        places[place], places[other] = places[other], places[place]
        for held in (indices(places, slots) for slots in registers if not slots[0] >> place & 1):
            forward += short_factors(int(f"{(256 + j) >> (bit + 1):08b}"[::-1], 2) for j in held)
            inverse += short_factors(-(j % 2**bit << (8 - bit)) for j in held)
    scale = pow(2, 64 - 8, P)  # undoes four divisions by 2^16, and the gain of 256
    twist = [n for r in registers for n in short_factors((-j for j in indices(places, r)), scale)]
    name = f"{ALIGNED} dl_ntt16_constants dl_ntt16_for_{lanes}_lanes"
    return struct(name, 16, forward=forward, inverse=inverse, twist=twist)


def tables() -> dict[str, str]:
    """The text of each generated file, by its path under csrc/."""
    return {
        "kernels/tables.c": portable(),
        "kernels/avx2/constants.c": VECTOR_HEADER + vector() + short(8),
        "kernels/avx512/constants.c": VECTOR_HEADER + short(16),
    }


if __name__ == "__main__":
    for path, text in tables().items():
        Path(sys.argv[1], path).write_text(text, encoding="utf-8")
