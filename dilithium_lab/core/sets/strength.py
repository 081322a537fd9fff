"""What a custom set gives up, beside the published set that it was made from."""

import math

from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.sets import beta
from dilithium_lab.core.sets.parameters import PUBLISHED, Parameters


def challenge_bits(tau: int) -> float:
    """The log2 of the number of challenges."""
    return math.log2(math.comb(N, tau)) + tau


def hash_bits(scheme: Parameters) -> int:
    """The length of c_tilde, which FIPS 204 sets to twice the strength against collisions.

    Round 2 sends c itself, whose 40 bytes hold at most 257 bits. It counts as the 256 of round 3.
    """
    return 256 if scheme.generation == "round2" else 8 * scheme.c_tilde_bytes


def weaknesses(scheme: Parameters, other: Parameters) -> list[str]:
    """Each respect in which a set falls short of another."""
    from dilithium_lab.core.sets.lattices import block_sizes  # loads numpy

    wanted = block_sizes(other)
    found = [
        f"the block size for {goal} is {size}, not {wanted[goal]}"
        for goal, size in block_sizes(scheme).items()
        if size < wanted[goal]
    ]
    if (bits := challenge_bits(scheme.tau)) < (enough := challenge_bits(other.tau)):
        found.append(f"the challenge has {int(bits)} bits, not {int(enough)}")
    if hash_bits(scheme) < hash_bits(other):
        found.append(f"the hash c_tilde has {hash_bits(scheme)} bits, not {hash_bits(other)}")
    return found


def caveats(scheme: Parameters | str) -> list[str]:
    """What every result on a custom set must say: if it leaks, or is weaker than its base."""
    s = Parameters._named(scheme)
    if not s.custom:
        return []
    found = [sentence] if (sentence := beta.shortfall(s)) else []
    if weaker := weaknesses(s, PUBLISHED[s.base]):
        found.append(f"Weaker than {s.base} by the core-SVP estimate: {'; '.join(weaker)}.")
    return found
