"""The limits on custom parameter sets. csrc/scheme/params.c enforces the same ranges."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import TYPE_CHECKING

from dilithium_lab._checks import whole_number

if TYPE_CHECKING:
    from dilithium_lab.core.schemes import Scheme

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

# The 16-bit mask counter allows 65536 / l attempts. A set must expect this many accepted ones in
# that many, so that a signature runs out of masks with probability below e^-20.
_ACCEPTED_PER_COUNTER = 20


def check_field(field: str, value: object, generation: str) -> int:
    """`value` as an int, if the C core supports it in that field."""
    number = whole_number(value, field, *RANGES[field])
    if field == "gamma1" and generation != "round2" and number & (number - 1):
        raise ValueError(f"gamma1 must be a power of two outside round 2, got {number}")
    if field == "gamma2" and (Q - 1) % (2 * number):
        low, high = RANGES[field]
        valid = [(Q - 1) // (2 * m) for m in range(4, 257) if (Q - 1) % (2 * m) == 0]
        raise ValueError(
            f"gamma2 must divide (q - 1) / 2, got {number}; from {low} to {high} these do: "
            + ", ".join(map(str, reversed(valid)))
        )
    return number


def refuse_hopeless(s: Scheme) -> None:
    """Refuse a set that could hardly ever accept, naming the fields behind its worst check.

    These are normal approximations, good enough for a limit; dl.theory has the exact model.
    """
    normal = NormalDist()
    spread = math.sqrt(s.tau / 12) * 2**s.d  # of a coefficient of c t0
    # E max(0, |x| - beta) for normal x, over the width of the r0 window.
    edge = s.beta / spread
    excess = 2 * spread * (normal.pdf(edge) - edge * normal.cdf(-edge))
    hint = min(excess / (2 * (s.gamma2 - s.beta)), 0.5)
    mean = N * s.k * hint
    passes = {
        "z check; raise gamma1, or lower beta or l": (1 - s.beta / s.gamma1) ** (N * s.l),
        "r0 check; raise gamma2, or lower beta or k": (1 - s.beta / s.gamma2) ** (N * s.k),
        "ct0 check; raise gamma2, or lower d or tau": (
            (1 - 2 * normal.cdf(-s.gamma2 / spread)) ** (N * s.k)
        ),
        "hint check; raise omega or gamma2, or lower d, tau or k": normal.cdf(
            (s.omega + 0.5 - mean) / math.sqrt(mean * (1 - hint) + 1e-9)
        ),
    }
    acceptance, least = math.prod(passes.values()), _ACCEPTED_PER_COUNTER * s.l / 65536
    if acceptance < least:
        worst = min(passes, key=passes.__getitem__)
        raise ValueError(
            f"{s.name} could hardly ever accept: about {acceptance:.1g} of attempts would pass, "
            f"and at least {least:.1g} must. Most fail the {worst}"
        )
