"""The signing loop as a Markov chain: the states of the mask, and the ways an attempt can end."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.choices import rules
from dilithium_lab.core.choices.strategies import Strategy
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.theory.secrets import Floats
from dilithium_lab.theory.windows import Window

# Older tails count as this old. By then a further z check removes under 1% of a standard
# deviation of c s1 from each edge.
_OLDEST = 40


class State(NamedTuple):
    """What an attempt starts from."""

    redrawn: int  # new polynomials at the head of y
    age: int = 0  # z checks that the rest of y has passed


class Ending(NamedTuple):
    """One way for an attempt to end."""

    state: State
    outcome: str  # one of rules.OUTCOMES
    polynomial: int  # the first that failed the z, r0 or ct0 check
    failure: float  # the chance that any one of its coefficients does
    probability: float  # given the state
    successor: State | None


def all_pass(failure: float, coefficients: int = N) -> float:
    """The chance that none of so many independent coefficients fails."""
    return math.exp(coefficients * math.log1p(-failure)) if failure < 1 else 0.0


def any_fails(failure: float, coefficients: int = N) -> float:
    """1 - all_pass, without the cancellation."""
    return -math.expm1(coefficients * math.log1p(-failure)) if failure < 1 else 1.0


@dataclass(frozen=True, eq=False)
class Chain:
    """`r0` and `ct0` are chances that one coefficient fails; `hint` is that of too many hints."""

    scheme: Scheme
    strategy: Strategy
    z: Window
    r0: float
    ct0: float
    hint: float

    def __post_init__(self) -> None:
        if self.strategy.order not in rules.STANDARD_ORDERS:
            raise ValueError(f"the model has only the standard's checks, not {self.strategy.name}")

    def _successor(self, state: State, outcome: str, polynomial: int) -> State:
        """Asks the signer's own nonce policy."""
        l, nonce, order = self.scheme.l, self.strategy.nonce, self.strategy.order or "z"
        redrawn = rules.redraws(nonce, order, l, outcome, polynomial)
        if redrawn == l:
            return State(l)
        passed_z = outcome != "z" and (outcome, order) != ("r0", "r0")
        age = min(state.age + passed_z, _OLDEST)
        if (outcome == "z" and redrawn <= polynomial) or (age and redrawn > 1):
            raise ValueError(
                f"the model cannot follow nonce={nonce!r}, which keeps polynomials that the "
                "z check has treated differently; simulate it instead"
            )
        return State(redrawn, age)

    def _endings_from(self, state: State) -> Iterator[Ending]:
        k, l = self.scheme.k, self.scheme.l
        z = [self.z.failure()] + [self.z.failure(state.age)] * (l - 1)
        checks = [("z", z), ("r0", [self.r0] * k)]
        if self.strategy.order == "r0":
            checks.reverse()
        reached = 1.0
        for outcome, failures in [*checks, ("ct0", [self.ct0] * k)]:
            for index, failure in enumerate(failures):
                successor = self._successor(state, outcome, index)
                probability = reached * any_fails(failure)
                yield Ending(state, outcome, index, failure, probability, successor)
                reached *= all_pass(failure)
        after_hint = self._successor(state, "hint", k - 1)
        yield Ending(state, "hint", k - 1, 0.0, reached * self.hint, after_hint)
        yield Ending(state, "accept", k - 1, 0.0, reached * (1 - self.hint), None)

    @cached_property
    def endings(self) -> list[Ending]:
        """All that can happen, from every state that the nonce policy can reach."""
        found: dict[State, list[Ending]] = {}
        waiting = {State(self.scheme.l)}
        while waiting:
            state = waiting.pop()
            found[state] = list(self._endings_from(state))
            waiting |= {e.successor for e in found[state] if e.successor} - found.keys()
        states = sorted(found, key=lambda state: (-state.redrawn, state.age))
        return [ending for state in states for ending in found[state] if ending.probability > 0]

    @cached_property
    def states(self) -> list[State]:
        """The first is that of a fresh mask."""
        return list(dict.fromkeys(ending.state for ending in self.endings))

    @cached_property
    def index(self) -> dict[State | None, int]:
        """The place of each state, and after them that of a finished signature."""
        return {state: n for n, state in enumerate([*self.states, None])}

    @cached_property
    def transitions(self) -> Floats:
        """From the row's state to the column's. The last column is acceptance."""
        matrix = np.zeros((len(self.states), len(self.index)))
        for ending in self.endings:
            matrix[self.index[ending.state], self.index[ending.successor]] += ending.probability
        return matrix

    @cached_property
    def visits(self) -> Floats:
        """The mean number of attempts in the column's state, starting from the row's."""
        inverse = np.linalg.inv(np.eye(len(self.states)) - self.transitions[:, :-1])
        return np.asarray(inverse, dtype=float)

    @cached_property
    def frequencies(self) -> Floats:
        """How often each of the endings happens in a signature, on average."""
        return np.array([self.visits[0, self.index[e.state]] * e.probability for e in self.endings])
