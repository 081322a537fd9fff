"""The limits on custom parameter sets. csrc/scheme/params.c enforces the same ranges."""

from dilithium_lab._checks import whole_number

N = 256
Q = 8380417

RANGES = {
    "k": (1, 12),
    "l": (1, 12),
    "eta": (1, 7),
    "tau": (1, 64),
    "beta": (1, 4096),
    "gamma1": (2**13, 2**21),
    "gamma2": ((Q - 1) // 512, (Q - 1) // 8),
    "omega": (1, 255),
    "d": (10, 14),  # above, t1 could round up to 2^(23 - d), which its field cannot hold
}
GAMMA2 = tuple((Q - 1) // (2 * m) for m in range(256, 3, -1) if (Q - 1) % (2 * m) == 0)


def check_field(field: str, value: object, generation: str) -> int:
    """`value` as an int, if the C core supports it in that field."""
    number = whole_number(value, field, *RANGES[field])
    if field == "gamma1" and generation != "round2" and number & (number - 1):
        raise ValueError(f"gamma1 must be a power of two outside round 2, got {number}")
    if field == "gamma2" and (Q - 1) % (2 * number):
        low, high = RANGES[field]
        raise ValueError(
            f"gamma2 must divide (q - 1) / 2, got {number}; from {low} to {high} these do: "
            + ", ".join(map(str, GAMMA2))
        )
    return number
