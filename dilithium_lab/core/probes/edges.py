"""The edges of z and of r0, and the bias tests on a tally of them.

In a standard signature both are uniform within their bounds, and independent of what the secret
added to them. A mask that is not uniform, or a check that is too loose, dents the outermost few
values, where these tests are stronger than any on the whole range.

A coefficient v has the depth bound - 1 - |v|, and the push sign(v) times what the secret added.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.sets.parameters import Parameters

DETECTION_SIGMA = 5
EXCLUSION_SIGMA = 3
FEWEST_EXPECTED = 100  # below this a Poisson count is too far from normal for a 5 sigma verdict
# A Poisson count with a mean of 100 or more is 5 sigma off with a chance below 2e-6. A sum of
# symmetric numbers over the root of their squares has at most 3.2 times the normal tail, at any
# count, which is also below 2e-6. The four tests here so leave a fifth of this to the decoy tests.
FALSE_ALARM = 1e-5

Table = NDArray[np.int64]  # the count, the sum of pushes and of their squares; by polynomial, depth


class Edge(NamedTuple):
    """Where one check cuts off."""

    name: str  # "z" or "r0"
    secret: str
    bound: int
    first: int  # the number of its first polynomial, where those of z come before those of r0
    polynomials: int

    @property
    def mask(self) -> str:
        """What the secret was added to."""
        return "y" if self.name == "z" else "w0"

    @property
    def rate(self) -> float:
        """The mean number of coefficients at one depth, at both ends, in a uniform polynomial."""
        return 2 * N / (2 * self.bound - 1)


def edges_of(scheme: Parameters) -> tuple[Edge, Edge]:
    """That of z, and that of r0."""
    return (
        Edge("z", "s1", scheme.gamma1 - scheme.beta, 0, scheme.l),
        Edge("r0", "s2", scheme.gamma2 - scheme.beta, scheme.l, scheme.k),
    )


def edge_window(scheme: Parameters) -> int:
    """How many values at each end are tested: one standard deviation of c*s1 or c*s2."""
    return max(1, round(math.sqrt(scheme.tau * scheme.eta * (scheme.eta + 1) / 3)))


def edge_depths(scheme: Parameters) -> int:
    """How many values at each end are tallied: enough to show the dent and the level beyond."""
    return 5 * edge_window(scheme)


@dataclass(frozen=True)
class EdgeStatistics:
    """Both sigmas are signed, and standard normal for an unbiased signer."""

    edge_count: int
    edge_expected: float
    edge_sigma: float
    correlation_sigma: float  # NaN if there is nothing to correlate
    correlation_samples: int
    edge_bias: float  # edge_count / edge_expected - 1
    excluded_bias: float  # a larger |edge_bias| lies EXCLUSION_SIGMA or more from what was seen
    beyond_bound: int = 0  # coefficients that the standard's check would have refused

    @property
    def enough(self) -> bool:
        """Whether the count can be judged."""
        return self.edge_expected >= FEWEST_EXPECTED


def _tested(by_size: Table, window: int) -> int:
    """How many of the outermost values the correlation takes, if some lie out of bounds.

    The pushes beyond a cut add up to a multiple of the density at the cut, and their noise to the
    root of their number. The choice does not look at the pushes, and so leaves the test valid.
    """
    counts = by_size[0, ::-1]
    density = np.convolve(counts[1:], np.ones(window))[window - 1 : -window]
    beyond = np.cumsum(counts)[window : window + len(density)]
    return window + 1 + int(np.argmax(density / np.sqrt(beyond)))


def edge_statistics(
    inner: Table, outer: Table, window: int, uniform: float, honest_bias: float = 0.0
) -> EdgeStatistics:
    """The tests on all polynomials of the tables for depths 0, 1, ... and for -1, -2, ...

    The last depth that `outer` may have, -1 - beta, stands for all from gamma on. `uniform` is the
    count at one depth if the values are uniform. `honest_bias` is the modelled relative change in
    it for a sound signer, and half of that counts as an error of the model.
    """
    inside, outside = inner.sum(axis=1), outer.sum(axis=1)
    count, expected = int(inside[0, :window].sum()), window * uniform * (1 + honest_bias)
    error = math.sqrt(expected + (window * uniform * honest_bias / 2) ** 2)
    reach = int(np.flatnonzero(outside[0]).max(initial=-1)) + 1
    by_size = np.concatenate([inside[:, ::-1], outside[:, :reach]], axis=1)
    width = _tested(by_size, window) if reach else window
    samples, pushes, squares = by_size[:, -width:].sum(axis=1).tolist()
    return EdgeStatistics(
        edge_count=count,
        edge_expected=expected,
        edge_sigma=(count - expected) / error,
        correlation_sigma=pushes / math.sqrt(squares) if squares else math.nan,
        correlation_samples=samples,
        edge_bias=count / expected - 1,
        excluded_bias=(abs(count - expected) + EXCLUSION_SIGMA * error) / expected,
        beyond_bound=int(outside[0].sum()),
    )
