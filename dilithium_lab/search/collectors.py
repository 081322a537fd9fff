"""What a search keeps of the messages that stream past. None depends on how they are batched.

Each collector chooses `count` messages for one `event`. It looks at those numbered from `first` on
in `add`, and is `satisfied` once no later one is needed, by the model after `expected_messages`.
`hits` is its choice so far.
"""

import sys
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from dilithium_lab.core.probes.search import Sightings, first_attempt_with
from dilithium_lab.search import events
from dilithium_lab.theory import LoopModel


class Hit(NamedTuple):
    """A message by its number, and the attempt of interest, counted from 1."""

    number: int
    at_attempt: int
    rejected: tuple[int, ...]  # by z, r0, ct0 and the hint weight

    @property
    def attempts(self) -> int:
        return sum(self.rejected) + 1


def _hit(first: int, sightings: Sightings, index: int, at: int | None = None) -> Hit:
    row = sightings[index]
    return Hit(first + int(index), int(at or row["attempts"]), tuple(row["rejected"].tolist()))


def _messages_for(count: float, chance: float) -> float:
    return count / chance if chance else float("inf")


class First:
    """The first messages that have an event."""

    def __init__(self, event: str, count: int, min_attempts: int, model: LoopModel) -> None:
        self.event, self.count, self._min_attempts = event, count, min_attempts
        self.expected_messages = _messages_for(count, events.chance(event, model, min_attempts))
        self.hits: list[Hit] = []

    def add(self, first: int, sightings: Sightings) -> None:
        attempts = sightings["attempts"]
        at = attempts if self.event == "attempts" else first_attempt_with(sightings, self.event)
        places = np.flatnonzero((at > 0) & (attempts >= self._min_attempts))
        kept = places[: self.count - len(self.hits)].tolist()
        self.hits += [_hit(first, sightings, index, at[index]) for index in kept]

    def satisfied(self) -> bool:
        return len(self.hits) == self.count


class Longest:
    """The messages with the most attempts; of equals, the earliest.

    It looks at `messages` of them, or if `timed` at all that come, of which that is an estimate.
    """

    event = "longest"

    def __init__(self, count: int, min_attempts: int, messages: int, *, timed: bool) -> None:
        self.count, self._min_attempts = count, min_attempts
        self.expected_messages = float(messages)
        self._left = sys.maxsize if timed else messages
        self.hits: list[Hit] = []

    def add(self, first: int, sightings: Sightings) -> None:
        attempts = sightings["attempts"][: self._left].astype(np.int64)
        self._left -= len(attempts)
        places = np.argsort(-attempts, kind="stable")[: self.count]
        hits = [_hit(first, sightings, i) for i in places if attempts[i] >= self._min_attempts]
        self.hits = sorted(self.hits + hits, key=lambda hit: -hit.attempts)[: self.count]

    def satisfied(self) -> bool:
        return self._left == 0


def typical_attempts(model: LoopModel, count: int) -> list[int]:
    """Evenly spaced quantiles of the attempts, with the last moved so that the mean is right."""
    levels = np.arange(1, model.budget(0.25 / count) + 1)
    attempts = levels[np.searchsorted(model.cdf(levels), (np.arange(count) + 0.5) / count)]
    attempts[-1] = max(1, round(count * model.mean_attempts) - attempts[:-1].sum())
    return sorted(attempts.tolist())


class Benchmark:
    """Messages whose attempts, and causes of rejection, are in the model's proportions."""

    event = "benchmark"

    def __init__(self, count: int, model: LoopModel) -> None:
        self.count = count
        self._slots = typical_attempts(model, count)
        self._shares = np.array([model.rejection_shares[c] for c in events.REJECTIONS.values()])
        # Spare candidates leave a choice of causes.
        self._missing = {level: 2 * n + 1 for level, n in Counter(self._slots).items()}
        self.expected_messages = max(
            _messages_for(n, model.pmf(level)) for level, n in self._missing.items()
        )
        self._candidates: list[Hit] = []

    def add(self, first: int, sightings: Sightings) -> None:
        for level, missing in self._missing.items():
            places = np.flatnonzero(sightings["attempts"] == level)[:missing]
            self._candidates += [_hit(first, sightings, index) for index in places]
            self._missing[level] -= len(places)

    def satisfied(self) -> bool:
        return not any(self._missing.values())

    @property
    def hits(self) -> list[Hit]:
        """The longest are chosen first, and the short ones then correct the mix of causes.

        Part of a set would not be typical, so there is none until all of it is there.
        """
        if not self.satisfied():
            return []
        stock: dict[int, dict[tuple[int, ...], list[Hit]]] = defaultdict(dict)
        for hit in reversed(self._candidates):
            stock[hit.attempts].setdefault(hit.rejected, []).append(hit)
        chosen, owed = [], np.zeros(len(self._shares))
        for level in reversed(self._slots):
            owed += (level - 1) * self._shares
            mixes = sorted(mix for mix, hits in stock[level].items() if hits)
            mix = mixes[np.argmin(((owed - np.array(mixes)) ** 2).sum(axis=1))]
            chosen.append(stock[level][mix].pop())
            owed -= mix
        return sorted(chosen)


Collector = First | Longest | Benchmark
