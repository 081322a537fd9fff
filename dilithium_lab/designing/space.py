"""The parameter sets that a search looks through."""

import math
from collections.abc import Iterable, Mapping

from dilithium_lab._names import choose
from dilithium_lab.core.binding import limits
from dilithium_lab.core.operations.schemes import Scheme, scheme, schemes
from dilithium_lab.core.sets.strength import challenge_bits, hash_bits

Space = dict[str, list[int]]  # the values of each field, rising
FIELDS = ("k", "l", "eta", "tau", "gamma1", "gamma2", "d", "omega")
MAX_CANDIDATES = 10**8


def _every(field: str) -> list[int]:
    low, high = limits.RANGES[field]
    if field == "gamma1":
        return [2**bits for bits in range(low.bit_length() - 1, high.bit_length())]
    return list(limits.GAMMA2 if field == "gamma2" else range(low, high + 1))


def with_long_hash(base: Scheme, target: Scheme) -> Scheme:
    """`base`, or the first of its generation whose c_tilde is as long as the target's.

    No custom set can change that length.
    """
    for each in (base, *map(scheme, schemes())):
        is_kin = (each.generation, each.aes) == (base.generation, base.aes)
        if is_kin and hash_bits(each) >= hash_bits(target):
            return each
    raise ValueError(
        f"no set made from {base.base} is as secure as {target.name}: its hash c_tilde has "
        f"{hash_bits(base)} bits, not {hash_bits(target)}. Start from {target.base}"
    )


def space(base: Scheme, target: Scheme, vary: Mapping[str, Iterable[int] | int]) -> Space:
    """Every value that the core can run, but for the fields in `vary`.

    A larger tau than the target's entropy needs is worse in every way, so by default there is one.
    """
    if not isinstance(vary, Mapping):
        raise TypeError(f"vary must be a dict of fields and values, not {type(vary).__name__}")
    values = {field: _every(field) for field in FIELDS}
    values["gamma1"] = sorted({base.gamma1, *values["gamma1"]})
    wanted = challenge_bits(target.tau)
    values["tau"] = [min(tau for tau in values["tau"] if challenge_bits(tau) >= wanted)]
    for name, given in vary.items():
        if (field := choose(name, limits.RANGES, "parameter")) == "beta":
            raise ValueError("beta cannot vary: it is always tau*eta, since a smaller one leaks")
        each = given if isinstance(given, Iterable) else [given]
        values[field] = sorted({limits.check_field(field, v, base.generation) for v in each})
        if not values[field]:
            raise ValueError(f"vary gives no value for {field}")
    if candidates(values) > MAX_CANDIDATES:
        raise ValueError(
            f"that makes {candidates(values):,} candidates, and the limit is {MAX_CANDIDATES:,}"
        )
    return values


def candidates(values: Space) -> int:
    """How many sets there are, before each is given its omega."""
    return math.prod(len(each) for field, each in values.items() if field != "omega")
