"""Whether beta covers c s1 and c s2. The checks hide the key only while it does."""

import math

from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.sets.parameters import Parameters

NEGLIGIBLE = 2.0**-64  # for each signature, since NIST lets an attacker see 2^64 of them


def excess_chance(scheme: Parameters) -> float:
    """The chance, over keys and challenges, that a coefficient of c s1 or c s2 exceeds beta.

    >>> from dilithium_lab.core.sets.parameters import PUBLISHED
    >>> excess_chance(PUBLISHED["ML-DSA-44"])
    0.0
    """
    # A coefficient plus tau eta is a sum of tau dice with faces 0 to 2 eta. Inclusion and
    # exclusion counts the throws whose sum is at most `slack`.
    tau, faces, slack = scheme.tau, 2 * scheme.eta + 1, scheme.tau * scheme.eta - scheme.beta - 1
    throws: int = sum(
        (-1) ** j * math.comb(tau, j) * math.comb(slack - j * faces + tau, tau)
        for j in range(slack // faces + 1)
    )
    each = 2 * throws / faces**tau
    return 0.0 - math.expm1(N * (scheme.k + scheme.l) * math.log1p(-each))


def kind_on(scheme: Parameters, kind: str) -> str:
    """A strategy's kind, or `biased` if the set leaks under any strategy.

    A variant stays `unknown`, since it may have checks of its own.
    """
    leaks = scheme.custom and excess_chance(scheme) > NEGLIGIBLE
    return "biased" if leaks and kind != "unknown" else kind


def shortfall(scheme: Parameters) -> str | None:
    """For a custom set whose beta is below tau eta, a sentence that says so."""
    if not scheme.custom or not (chance := excess_chance(scheme)):
        return None
    effect = "so signatures leak the key" if chance > NEGLIGIBLE else "which is negligible"
    return (
        f"beta = {scheme.beta} is below tau*eta = {scheme.tau * scheme.eta}: c*s1 or c*s2 exceeds "
        f"it with a chance of {chance:.2g} per signature, {effect}."
    )
