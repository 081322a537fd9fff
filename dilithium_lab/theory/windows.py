"""The z and r0 checks on one coefficient: does v + e stay inside (-bound, bound)?

v is a coefficient of y or of w0, and e one of c s1 or c s2. Only a v near the bound can go either
way, so only the two edges are tabulated.
"""

from dataclasses import dataclass

import numpy as np

from dilithium_lab.core.binding.limits import Q
from dilithium_lab.core.choices.strategies import EdgeMask
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.theory.secrets import Floats, Law


@dataclass(frozen=True, eq=False)
class Window:
    """Entry n of each row is for |v| = bound - 2 reach + n, where |e| <= reach."""

    bound: int
    reach: int
    weights: Floats  # a row for each sign of v; an inner value has weight 1
    passes: Floats  # P(|v + e| < bound)

    def mass(self, checks: int = 0) -> float:
        """The weight of all v, times their chance of passing so many independent checks."""
        inner = 2 * (self.bound - 2 * self.reach) - 1
        return inner + float((self.weights * self.passes**checks).sum())

    def failure(self, passed: int = 0) -> float:
        """The chance that a coefficient fails, given that its v has passed so often before."""
        lost = self.weights * self.passes**passed * (1 - self.passes)
        return float(lost.sum()) / self.mass(passed)


def _window(bound: int, outer: Floats, shift: Law) -> Window:
    """`outer` has the weights from |v| = bound outwards."""
    reach = len(shift.values) // 2
    weights = np.pad(
        np.pad(outer, [(0, 0), (2 * reach, 0)], constant_values=1), [(0, 0), (0, reach)]
    )
    passes = np.zeros(weights.shape[1])
    passes[:reach] = 1
    passes[reach : 3 * reach] = np.minimum(np.cumsum(shift.weights)[-2::-1], 1)
    return Window(bound, reach, weights, passes)


def z_window(scheme: Scheme, mask: EdgeMask | None, cs1: Law) -> Window:
    """y runs from 1 - gamma1 to gamma1, or in round 2 to gamma1 - 1."""
    outer = np.ones((2, scheme.beta + 1))
    if mask is not None:
        outer *= mask.weights(scheme.beta)
    outer[0, -1] = 0
    if scheme.generation == "round2":
        outer[1, -1] = 0
    return _window(scheme.gamma1 - scheme.beta, outer, cs1)


def r0_window(scheme: Scheme, cs2: Law) -> Window:
    """For uniform w. Only Decompose's corner at q - 1 gives w0 = -gamma2."""
    outer = np.ones((2, scheme.beta + 1))
    outer[0, -1] = 2 * scheme.gamma2 / (Q - 1)
    return _window(scheme.gamma2 - scheme.beta, outer, cs2)
