"""Section 4: the min-entropy of w1, and the invertibility on which it rests."""

import math

import numpy as np

from dilithium_lab import theory
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.primitives import kernels
from dilithium_lab.experiments.claims.findings import Finding, Observations, observed
from dilithium_lab.experiments.lab import ROUND3, Lab
from dilithium_lab.experiments.sprenkels2020.speed import VERSIONS

_ZETA = 1753  # FIPS 204's primitive 512th root of unity


def _shortest_factor() -> Finding:
    """The least r for which X - r divides X^256 + 1, by algebra and by trying the real NTT."""
    least = min(pow(_ZETA, odd, Q) for odd in range(1, 2 * N, 2))
    candidates = np.zeros((2 * least, N), np.int32)
    candidates[:, 0], candidates[:, 1] = -np.arange(len(candidates)), 1
    singular = (kernels.ntt(candidates) % Q == 0).any(axis=1)
    quantity = "norm of the shortest X - r that is not invertible"
    return observed("", quantity, model=least, measured=int(singular.argmax()))


def bounds(lab: Lab) -> Observations:
    """Closed forms; nothing here is sampled."""
    findings, rows = [_shortest_factor()], []
    for name in (*ROUND3, "Dilithium2-R2"):
        scheme = schemes.scheme(name)
        for version, strategy in VERSIONS.items():
            bound = theory.min_entropy(scheme, strategy)
            findings += [
                Finding(name, f"{version} min-entropy", model=bound.bits),
                Finding(name, f"{version} log2 share of bad keys", model=bound.log2_bad_keys),
            ]
            rows.append(
                {"scheme": name, "version": version, "min-entropy (bits)": bound.bits}
                | {"log2 share of bad keys": bound.log2_bad_keys}
            )
        low_bits = N * scheme.k * math.log2(2 * scheme.gamma2)
        findings.append(
            Finding(name, "log2 values of w1", model=bound.log2_commitments, convention=low_bits)
        )
    return Observations(
        findings,
        {"Lower bounds on the min-entropy": rows},
        "If a new mask polynomial meets an invertible entry of A, then at most (2 gamma2 + 1)^256 "
        "of its values give any one w1. A bad key has no such entry: anywhere in A for the "
        "baseline, or in its first column under tail reuse. The bound says nothing of a bad key, "
        "which need not be weak. For the figures that the paper quotes from before round 3 we use "
        "Dilithium2-R2, whose A is 4 by 3.",
    )
