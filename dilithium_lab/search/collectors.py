"""What a search keeps of the messages that stream past. None depends on how they are batched.

Each collector chooses `count` messages for one `event`. It looks at those numbered from `first` on
in `add`, and is `satisfied` once no later one is needed, by the model after `expected_messages`.
`found` is its choice so far.
"""

import math
import sys
from collections import Counter, defaultdict

import numpy as np

from dilithium_lab.core.choices.rules import CHECKS
from dilithium_lab.core.probes.search import Sightings, first_attempt_with, numeral
from dilithium_lab.search import events
from dilithium_lab.search.findings import Found
from dilithium_lab.theory import LoopModel

_LONG_RUN = 1e-3  # the share of messages that `attempts` looks for, by default
_LONGEST_AMONG = 20_000


def _found(event: str, number: int, sighting: np.void, at: int | None = None) -> Found:
    attempts, rejected = int(sighting["attempts"]), sighting["rejected"].tolist()
    by_check = dict(zip(CHECKS, rejected, strict=True))
    return Found(event, numeral(number), attempts, int(at or attempts), by_check)


def _messages_for(count: float, chance: float) -> float:
    return count / chance if chance else math.inf


class First:
    """The first messages that have an event."""

    def __init__(self, event: str, count: int, least: int | None, model: LoopModel) -> None:
        if event == "attempts" and least is None:
            least = model.budget(_LONG_RUN)
        self.event, self.count, self._least = event, count, least or 1
        self.expected_messages = _messages_for(count, events.chance(event, model, self._least))
        if self.expected_messages == math.inf:
            why = ": tau * 2^(d-1) is below gamma2" if event == "ct0_reject" and not least else ""
            length = f" with {least} attempts" if least else ""
            wanted = "a message" if event == "attempts" else event
            raise ValueError(f"{wanted}{length} is out of reach in {model.scheme.name}{why}")
        self.found: list[Found] = []

    def add(self, first: int, sightings: Sightings) -> None:
        attempts = sightings["attempts"]
        at = attempts if self.event == "attempts" else first_attempt_with(sightings, self.event)
        places = np.flatnonzero((at > 0) & (attempts >= self._least))
        kept = places[: self.count - len(self.found)].tolist()
        self.found += [_found(self.event, first + n, sightings[n], at[n]) for n in kept]

    def satisfied(self) -> bool:
        return len(self.found) == self.count


class Longest:
    """The messages with the most attempts; of equals, the earliest.

    It looks at a `budget` of them. Without one, it looks at all that come within any time limit,
    of which `in_time` is an estimate.
    """

    event = "longest"

    def __init__(self, count: int, least: int, budget: int | None, in_time: float) -> None:
        self.count, self._least = count, least
        timed = in_time < math.inf and not budget
        messages = budget or max(math.ceil(in_time) if timed else _LONGEST_AMONG, count)
        self.expected_messages, self._left = float(messages), sys.maxsize if timed else messages
        self.found: list[Found] = []

    def add(self, first: int, sightings: Sightings) -> None:
        attempts = sightings["attempts"][: self._left].astype(np.int64)
        self._left -= len(attempts)
        longest = np.argsort(-attempts, kind="stable")[: self.count]
        kept = longest[attempts[longest] >= self._least].tolist()
        self.found += [_found(self.event, first + n, sightings[n]) for n in kept]
        self.found = sorted(self.found, key=lambda found: -found.attempts)[: self.count]

    def satisfied(self) -> bool:
        return self._left == 0


def _typical_attempts(model: LoopModel, count: int) -> list[int]:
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
        self._slots = _typical_attempts(model, count)
        self._shares = np.array(list(model.rejection_shares.values()))
        # Spare candidates leave a choice of causes.
        self._missing = {level: 2 * n + 1 for level, n in Counter(self._slots).items()}
        self.expected_messages = max(
            _messages_for(n, model.pmf(level)) for level, n in self._missing.items()
        )
        self._candidates: list[Found] = []

    def add(self, first: int, sightings: Sightings) -> None:
        for level, missing in self._missing.items():
            places = np.flatnonzero(sightings["attempts"] == level)[:missing].tolist()
            self._candidates += [_found(self.event, first + n, sightings[n]) for n in places]
            self._missing[level] -= len(places)

    def satisfied(self) -> bool:
        return not any(self._missing.values())

    @property
    def found(self) -> list[Found]:
        """The longest are chosen first, and the short ones then correct the mix of causes.

        Part of a set would not be typical, so there is none until all of it is there.
        """
        if not self.satisfied():
            return []
        stock: dict[int, dict[tuple[int, ...], list[Found]]] = defaultdict(dict)
        for found in reversed(self._candidates):
            stock[found.attempts].setdefault(tuple(found.rejected.values()), []).append(found)
        chosen, owed = [], np.zeros(len(self._shares))
        for level in reversed(self._slots):
            owed += (level - 1) * self._shares
            mixes = sorted(mix for mix, left in stock[level].items() if left)
            mix = mixes[np.argmin(((owed - np.array(mixes)) ** 2).sum(axis=1))]
            chosen.append(stock[level][mix].pop())
            owed -= mix
        return sorted(chosen, key=lambda found: int(found.message))


Collector = First | Longest | Benchmark
