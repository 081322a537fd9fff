"""Bounds on the min-entropy of the commitment w1, on which the security proof rests."""

import math
from dataclasses import dataclass

from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.choices.strategies import Strategy
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.theory.model import loop


@dataclass(frozen=True)
class MinEntropy:
    """w1 has at least `bits` of min-entropy, for all but 2^log2_bad_keys of keys."""

    bits: float
    log2_bad_keys: float
    log2_commitments: float  # the number of values of w1, which is a ceiling on the entropy


def min_entropy(scheme: Scheme | str, strategy: Strategy | str | None = None) -> MinEntropy:
    """The bound of Sprenkels and Westerbaan, Section 4. It is 0 where it says nothing.

    If a new polynomial of y meets an invertible entry of A, at most (2 gamma2 + 1)^256 of its
    values give any one w1. Under nonce reuse only the first column is sure to meet a new one.

    >>> bound = min_entropy("Dilithium2", "tail-reuse")
    >>> round(bound.bits, 2), round(bound.log2_bad_keys)
    (117.97, -60)
    """
    model = loop(scheme, strategy)
    s = model.scheme
    columns = s.l if model.strategy.nonce == "fresh" else 1
    return MinEntropy(
        bits=max(N * math.log2(model._chain.z.mass() / (2 * s.gamma2 + 1)), 0.0),
        log2_bad_keys=s.k * columns * math.log2(N / Q),
        log2_commitments=N * s.k * math.log2((Q - 1) / (2 * s.gamma2)),
    )
