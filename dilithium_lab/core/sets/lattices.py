"""The core-SVP cost of lattice attacks, after Appendix C of the round-3 specification.

BKZ with block size b leaves a basis whose log Gram-Schmidt norms fall along a line. Each attack is
costed for every b at once. It is always given all the equations or unknowns that there are: those
that it has no use for end up off the line, with a norm of q or of 1, and change nothing.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.sets.parameters import Parameters

Floats = NDArray[np.float64]
_SMALLEST_BLOCK = 50  # below this the formula for the root Hermite factor does not hold
# For each unit of block size: the log2 of a sieve's time, and of the short vectors that it yields.
_CLASSICAL = math.log2(3 / 2) / 2
_QUANTUM = math.log2(13 / 9) / 2
_VECTORS = math.log2(4 / 3) / 2
_LOG_Q = math.log(Q)


@dataclass(frozen=True)
class Attack:
    """The BKZ block size at which an attack is cheapest, and the log2 of its cost."""

    block_size: int
    classical_bits: float
    quantum_bits: float


def _blocks(dimension: int) -> tuple[Floats, Floats]:
    """Every block size, and by how much it makes the log norms fall from one vector to the next."""
    b = np.arange(_SMALLEST_BLOCK, dimension + 1.0)
    return b, (np.log(np.pi * b) / b + np.log(b / (2 * np.pi)) - 1) / (b - 1)


def _cheapest(b: Floats, log2_vectors_needed: Floats) -> Attack:
    repeats = np.maximum(log2_vectors_needed - _VECTORS * b, 0)
    classical, quantum = _CLASSICAL * b + repeats, _QUANTUM * b + repeats
    return Attack(int(b[classical.argmin()]), float(classical.min()), float(quantum.min()))


def _randomised(fall: Floats, dimension: int, equations: int) -> tuple[Floats, Floats]:
    """The first norm, and the number of vectors on the line, in a volume of q^equations."""
    volume = equations * _LOG_Q
    sloped = np.minimum(np.floor(np.sqrt(2 * volume / fall + 0.25) - 0.5), dimension)
    return np.exp(volume / sloped + fall * (sloped - 1) / 2), sloped


def _plain(fall: Floats, dimension: int, equations: int, index: Floats) -> Floats:
    """The norm at an index, where the line is cut off at q and at 1 and keeps the volume."""
    span, volume = _LOG_Q / fall, equations * _LOG_Q  # the line takes `span` vectors from q to 1
    free = (dimension - equations) * _LOG_Q
    # Where the line crosses 1, if it is cut at both ends, at 1 alone, at q alone, or at neither.
    ends = [
        equations + span / 2,
        np.sqrt(2 * volume / fall),
        dimension + span - np.sqrt(2 * free / fall),
    ]
    fits = [
        (span <= ends[0]) & (ends[0] <= dimension),
        (ends[1] <= span) & (ends[1] <= dimension),
        (span <= ends[2]) & (dimension <= ends[2]),
    ]
    end = np.select(fits, ends, volume / (dimension * fall) + dimension / 2)
    return np.asarray(np.exp(np.clip(fall * (end - index - 0.5), 0, _LOG_Q)))


@lru_cache(maxsize=1024)
def key_recovery(k: int, l: int, eta: int) -> tuple[Attack, Attack]:
    """The primal and the dual attack on t = A s1 + s2, given all of t."""
    dimension, sigma = N * (k + l), math.sqrt(eta * (eta + 1) / 3)
    b, fall = _blocks(dimension)
    # The key as a unique shortest vector. If no block finds it, the block is the whole lattice.
    found = sigma * np.sqrt(b) < _plain(fall, dimension, N * k, dimension - b)
    primal = _cheapest(b, np.where(found | (b == dimension), 0, np.inf))
    # Telling t from uniform by short dual vectors, of which an advantage e needs 1 / e^2.
    length, _ = _randomised(fall, dimension, N * l)
    return primal, _cheapest(b, 4 * (np.pi * length * sigma / Q) ** 2 / math.log(2))


def cheaper(*attacks: Attack) -> Attack:
    """The one that costs a classical attacker least."""
    return min(attacks, key=lambda attack: attack.classical_bits)


@lru_cache(maxsize=1024)
def forgery(k: int, l: int, bound: int) -> Attack:
    """Short solutions of [A | I | t] x = 0 are drawn until one has every entry within the bound."""
    if bound >= Q // 2:  # every solution modulo q is within it, so linear algebra suffices
        return Attack(0, 0.0, 0.0)
    unknowns = N * (k + l + 1)
    b, fall = _blocks(unknowns)
    length, sloped = _randomised(fall, unknowns, N * k)
    deviations = bound * np.sqrt(sloped + 1) / length
    within, near = np.ones(len(b)), deviations < 9  # beyond that, erf rounds to 1
    within[near] = list(map(math.erf, (deviations[near] / math.sqrt(2)).tolist()))
    return _cheapest(b, -(sloped + 1) * np.log2(within))


def forgery_bounds(tau: int, gamma1: int, gamma2: int, d: int) -> tuple[int, int]:
    """For a signature of a new message, and for a second signature of a signed one."""
    return max(gamma1, 2 * gamma2 + 1 + (tau << d - 1)), max(2 * gamma1, 4 * gamma2 + 1)


def attacks(s: Parameters) -> tuple[Attack, Attack, Attack, Attack]:
    """Primal and dual key recovery, forgery, and strong forgery."""
    weak, strong = forgery_bounds(s.tau, s.gamma1, s.gamma2, s.d)
    return *key_recovery(s.k, s.l, s.eta), forgery(s.k, s.l, weak), forgery(s.k, s.l, strong)


def block_sizes(scheme: Parameters) -> dict[str, int]:
    """By the attacker's goal. Sets are compared by these."""
    primal, dual, weak, strong = attacks(scheme)
    best = {"key recovery": cheaper(primal, dual), "forgery": weak, "strong forgery": strong}
    return {goal: attack.block_size for goal, attack in best.items()}
