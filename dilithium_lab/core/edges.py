"""The two bias tests, on the table that the C core tallies at the edge of z (csrc/host/bias.h).

In a standard signature z is uniform within its bound and independent of c*s1. A mask that is not
uniform dents the outermost few values of z, and only those: a test of the whole range is blind.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.core.batches import KEYS_PER_CALL
from dilithium_lab.core.configuration import Configuration
from dilithium_lab.core.errors import failure
from dilithium_lab.core.keys import Signer
from dilithium_lab.core.limits import N
from dilithium_lab.core.native import ffi, lib
from dilithium_lab.core.parameters import Parameters

DETECTION_SIGMA = 5
EXCLUSION_SIGMA = 3
FEWEST_EXPECTED = 100  # below this a Poisson count is too far from normal for a 5 sigma verdict


def edge_window(scheme: Parameters) -> int:
    """How many values at each end of z's range are tested: one standard deviation of c*s1."""
    return max(1, round(math.sqrt(scheme.tau * scheme.eta * (scheme.eta + 1) / 3)))


def edge_depths(scheme: Parameters) -> int:
    """How many values at each end are tallied: enough to show the dent and the level beyond."""
    return 5 * edge_window(scheme)


def edge_rate(scheme: Parameters) -> float:
    """The mean number of coefficients at one depth, both ends together, in a uniform polynomial."""
    return 2 * N / (2 * (scheme.gamma1 - scheme.beta) - 1)


def tally_edges(
    config: Configuration, stem: bytes, series: Iterable[tuple[Signer, range]]
) -> tuple[NDArray[np.int64], int]:
    """The table and the attempts, from signing stem || le64(i) for each i under its signer."""
    depths, prefix = edge_depths(config.scheme), config.empty_prefix
    table = np.zeros((3, config.scheme.l, depths), np.int64)
    cells = ffi.from_buffer("int64_t[]", table)
    tally = ffi.new("dl_bias_tally *", {"table": cells, "depths": depths})
    series = iter(series)
    # `part` keeps the handles alive: a thread that races for one may get its own.
    while part := [(s, s._key(), indices) for s, indices in islice(series, KEYS_PER_CALL)]:
        signers, messages = [], []
        for _, handle, indices in part:
            signers += [lib.dl_key_signer(handle)] * len(indices)
            messages += [stem + index.to_bytes(8, "little") for index in indices]
        if status := lib.dl_bias_add(
            tally, signers, prefix, len(prefix), b"".join(messages), len(stem) + 8, len(messages)
        ):
            raise failure(status)
    return table, int(tally.attempts)


@dataclass(frozen=True)
class EdgeStatistics:
    """Both sigmas are signed, and standard normal for an unbiased signer."""

    edge_count: int
    edge_expected: float
    edge_sigma: float
    correlation_sigma: float
    edge_bias: float  # edge_count / edge_expected - 1
    excluded_bias: float  # a larger |edge_bias| lies EXCLUSION_SIGMA or more from what was seen

    @property
    def verdict(self) -> str:
        """`biased`, `no bias seen`, or `too few signatures`."""
        if self.edge_expected < FEWEST_EXPECTED:
            return "too few signatures"
        largest = max(abs(self.edge_sigma), abs(self.correlation_sigma))
        return "biased" if largest >= DETECTION_SIGMA else "no bias seen"


def edge_statistics(
    scheme: Parameters, polynomials: range, signatures: int, table: NDArray[np.int64]
) -> EdgeStatistics:
    """The tests on some polynomials of a table of shape (3, l, depths)."""
    window = edge_window(scheme)
    count, pushes, squares = table[:, list(polynomials), :window].sum(axis=(1, 2)).tolist()
    expected = signatures * len(polynomials) * window * edge_rate(scheme)
    edge_sigma = (count - expected) / math.sqrt(expected)
    return EdgeStatistics(
        edge_count=count,
        edge_expected=expected,
        edge_sigma=edge_sigma,
        correlation_sigma=pushes / math.sqrt(squares) if squares else 0.0,
        edge_bias=count / expected - 1,
        excluded_bias=(abs(edge_sigma) + EXCLUSION_SIGMA) / math.sqrt(expected),
    )
