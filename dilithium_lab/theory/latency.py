"""The distribution of a signature's cost, given the cost of each operation.

Attempts differ in cost, by where they stop and by what they redraw, and a deadline that assumed
the mean would be too short. So this follows the chain, on a grid of costs.
"""

import bisect
import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dilithium_lab.theory.counts import OPERATIONS, STAGES
from dilithium_lab.theory.model import LoopModel
from dilithium_lab.theory.secrets import Floats

COSTS = ("signature", "attempt", *OPERATIONS)
ONLINE_STAGES = STAGES[STAGES.index("challenge") :]

_STEPS = 256  # to the mean cost of an attempt, so rounding moves a result by at most 0.2%
# The table ends at either of these. Beyond it the tail is exponential.
_LONGEST, _RAREST = 1024 * _STEPS, 1e-200


class Latency:
    """`costs` maps some of COSTS to numbers. `online` leaves out what a pool does beforehand."""

    def __init__(self, model: LoopModel, costs: Mapping[str, float], online: bool = False) -> None:
        chain = model._chain
        counts = model._counts[:, -len(ONLINE_STAGES) if online else 0 :].sum(axis=1)
        each = costs.get("attempt", 0) + counts @ [costs.get(name, 0) for name in OPERATIONS]
        in_loop = float(chain.frequencies @ each)
        if in_loop <= 0:
            raise ValueError("with these costs an attempt is free: price an operation that it does")
        self.fixed = costs.get("signature", 0.0)
        self.mean = self.fixed + in_loop
        self._step = in_loop / model.mean_attempts / _STEPS
        self._each, self._visits = each, chain.visits
        self._steps = np.maximum(np.rint(each / self._step), 1).astype(int)
        self._chances = np.array([ending.probability for ending in chain.endings])
        self._sources = np.array([chain.index[ending.state] for ending in chain.endings])
        self._targets = np.array([chain.index[ending.successor] for ending in chain.endings])

        # By state, the chance that more than t steps remain, for the latest values of t.
        self._recent = np.ones((len(chain.index), self._steps.max()))
        self._table, self._known = np.empty(_LONGEST + self._steps.max()), 0

    @property
    def std(self) -> float:
        """The standard deviation of a signature's cost."""

        def total(rewards: Floats) -> Floats:
            """From each state to the end."""
            return np.append(self._visits @ np.bincount(self._sources, self._chances * rewards), 0)

        means = total(self._each)
        squares = total(self._each * (self._each + 2 * means[self._targets]))
        return math.sqrt(squares[0] - means[0] ** 2)

    @staticmethod
    def unpriced(model: LoopModel, costs: Mapping[str, float], online: bool) -> list[str]:
        """The operations that the loop does for free, unless a cost per attempt covers them."""
        stages = [model.stage_operations[stage] for stage in (ONLINE_STAGES if online else STAGES)]
        done = [name for name in OPERATIONS if any(stage[name] for stage in stages)]
        return [] if "attempt" in costs else [name for name in done if name not in costs]

    @property
    def _tail(self) -> Floats:
        """The chance that a signature takes more than 0, 1, ... steps, as far as it is known."""
        return self._table[: self._known]

    def _extend(self, steps: float, miss: float) -> None:
        """Fill the table past `steps`, or down to `miss`, a cheapest attempt's worth at a time."""
        block = int(self._steps.min())
        blocks = sliding_window_view(self._recent, block, axis=1)
        starts = self._steps.max() - self._steps
        firsts = np.flatnonzero(np.diff(self._sources, prepend=-1))
        while self._known <= min(steps, _LONGEST) and (
            not self._known or self._tail[-1] > max(miss, _RAREST)
        ):
            latest = np.add.reduceat(self._chances[:, None] * blocks[self._targets, starts], firsts)
            self._recent[:, :-block] = self._recent[:, block:]
            self._recent[:-1, -block:], self._recent[-1, -block:] = latest, 0
            self._table[self._known : self._known + block] = latest[0]
            self._known += block

    @cached_property
    def _decay(self) -> float:
        """The rate r of the far tail: weighted by exp(r cost), the chain neither grows nor dies."""
        low, high = 0.0, 700 / float(self._steps.max())
        for _ in range(64):
            rate = (low + high) / 2
            moves = np.zeros((len(self._recent), len(self._recent)))
            weights = self._chances * np.exp(rate * self._steps)
            np.add.at(moves, (self._sources, self._targets), weights)
            if np.abs(np.linalg.eigvals(moves[:-1, :-1])).max() < 1:
                low = rate
            else:
                high = rate
        return high

    def log_miss(self, deadline: float) -> float:
        """ln P(cost > deadline)."""
        steps = (deadline - self.fixed) / self._step + 1e-6
        if steps < self._steps.min():
            return 0.0
        self._extend(steps, 0)
        if steps < self._known:
            return min(math.log(self._tail[int(steps)]), 0.0)
        return math.log(self._tail[-1]) - self._decay * (steps - self._known + 1)

    def deadline(self, log_miss: float) -> float:
        """The least cost that is exceeded with at most that probability."""
        miss = math.exp(log_miss * (1 - 1e-10))  # so that the two directions agree despite rounding
        self._extend(math.inf, miss)
        steps: float = bisect.bisect_left(self._tail, -miss, key=lambda chance: -chance)
        if steps == self._known:
            steps += (math.log(self._tail[-1]) - log_miss) / self._decay - 1
        return self.fixed + steps * self._step
