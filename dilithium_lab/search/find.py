"""Searching numbered messages for inputs that reach the rare paths of signing."""

import math
import time
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from dilithium_lab import _progress, theory
from dilithium_lab._checks import as_bytes, real_number, whole_number
from dilithium_lab._partial import keeping
from dilithium_lab.core.choices.rules import CHECKS
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives.encodings import private_parts
from dilithium_lab.core.probes import search
from dilithium_lab.search import events
from dilithium_lab.search.collectors import Benchmark, Collector, First, Longest
from dilithium_lab.search.findings import Findings, Forecast, Found
from dilithium_lab.simulation.run import Run

MOST_FOUND = 100_000
MOST_KEYS = 10**7
LAST_NUMBER = 10**18
_LONGEST_UNASKED = 10**7  # messages expected; a longer search needs a budget or a time limit
_BAD_LUCK = 25  # times the expected length, which a search exceeds once in 10^11
_LONGEST_AMONG = 20_000
_LONG_RUN = 1e-3  # the share of messages that `attempts` looks for, by default
_BENCHMARK_SIZE = 100
_TRIAL_SECONDS = 0.02


def _key_with_largest_t0(
    scheme: Scheme, seed: bytes, keys: int, backend: str | None, show: bool
) -> PrivateKey:
    """Among consecutive seeds. The chance of a ct0 rejection rises steeply with t0's worst row."""
    first, size = int.from_bytes(seed), len(seed)
    best, largest = scheme.keygen(seed, backend=backend), 0
    with _progress.progress(keys, "Choosing a key", show=show and keys > 1) as advance:
        for number in range(first, first + keys):
            key = scheme.keygen((number % 256**size).to_bytes(size), backend=backend)
            t0 = private_parts(scheme, key.expanded_bytes()).t0.astype(np.int64)
            if (energy := (t0 * t0).sum(axis=1).max()) > largest:
                best, largest = key, energy
            advance(1)
    return best


def _seconds(value: object) -> float:
    if value is None:
        return math.inf
    if not 0 < (seconds := real_number(value, "seconds")) < math.inf:
        raise ValueError(f"seconds must be positive and finite, got {value}")
    return seconds


@dataclass(frozen=True)
class _Scan:
    """The job of signing numbered messages, and seeing which events each reaches."""

    key: PrivateKey
    watched: list[str]

    def tally(self, start: int, stop: int) -> dict[str, Any]:
        return {"sightings": search.scan(self.key, range(start, stop), self.watched)}


class Search:
    """A checked request, with its estimate. The arguments are those of `find`."""

    def __init__(
        self,
        scheme: Scheme | str,
        event: str | Iterable[str],
        *,
        min_attempts: int | None,
        count: int | None,
        budget: int | None,
        seconds: float | None,
        start: int,
        key_seed: bytes | None,
        keys: int,
        backend: str | None,
        workers: int | None,
        progress: bool,
    ) -> None:
        scheme, names = schemes.scheme(scheme), events.named(event)
        if min_attempts is not None:
            min_attempts = whole_number(min_attempts, "min_attempts", 1, 2**16 // scheme.l)
        self._min_attempts, self._progress = min_attempts, progress
        self._count = None if count is None else whole_number(count, "count", 1, MOST_FOUND)
        self._budget = None if budget is None else whole_number(budget, "budget", 0, LAST_NUMBER)
        self._seconds = _seconds(seconds)
        self._start = whole_number(start, "start", 0, LAST_NUMBER)
        self._workers = workers
        seed = bytes(range(scheme.seed_bytes)) if key_seed is None else key_seed
        seed = as_bytes(seed, f"a key seed for {scheme.name}", scheme.seed_bytes)
        keys = whole_number(keys, "keys", 1, MOST_KEYS)

        self._key = _key_with_largest_t0(scheme, seed, keys, backend, progress)
        self._model = theory.loop(scheme, key=self._key)
        asked, names = names, self._spelled_out(names)
        self.left_out = [n for n in events.BOUNDARIES if "boundaries" in asked and n not in names]
        watched = [name for name in names if name in (*events.REJECTIONS, *events.BOUNDARIES)]
        self._job = _Scan(self._key, watched)
        self._rate = self._trial_rate()
        self._collectors = [self._collector(name) for name in names]
        expected = {collector.event: collector.expected_messages for collector in self._collectors}
        self.estimate = Forecast(expected, self._rate)

    def _spelled_out(self, names: list[str]) -> list[str]:
        """`boundaries` stands for those of them that this key reaches in a short search."""
        reachable = [
            name
            for name in events.BOUNDARIES
            if events.chance(name, self._model) * _LONGEST_UNASKED >= 10
        ]
        groups = [reachable if name == "boundaries" else [name] for name in names]
        return list(dict.fromkeys(name for group in groups for name in group))

    def _collector(self, event: str) -> Collector:
        count, least = self._count or 1, self._min_attempts
        if event == "benchmark":
            if least is not None:
                raise ValueError("a benchmark set has all lengths, so it takes no min_attempts")
            return Benchmark(self._count or _BENCHMARK_SIZE, self._model)
        if event == "longest":
            timed = self._seconds < math.inf and not self._budget
            among = min(self._rate * self._seconds, LAST_NUMBER) if timed else _LONGEST_AMONG
            messages = self._budget or max(math.ceil(among), count)
            return Longest(count, least or 1, messages, timed=timed)
        if event == "attempts" and least is None:
            least = self._model.budget(_LONG_RUN)
        collector = First(event, count, least or 1, self._model)
        if collector.expected_messages == math.inf:
            why = ": tau * 2^(d-1) is below gamma2" if event == "ct0_reject" and not least else ""
            length = f" with {least} attempts" if least else ""
            wanted = "a message" if event == "attempts" else event
            raise ValueError(f"{wanted}{length} is out of reach in {self._key.scheme.name}{why}")
        return collector

    def _scan(self, span: range, seconds: float) -> Generator[search.Sightings, None, None]:
        """Those of consecutive messages, until they or the time run out."""
        deadline = time.monotonic() + seconds
        with Run(workers=self._workers, progress=False).started(None, "") as driver:
            # Chunks that are still running at the end are lost work, so they are kept short.
            driver.runner.chunk_seconds = min(_TRIAL_SECONDS, seconds / 4)
            with closing(driver.in_order(self._job, span)) as chunks:
                for chunk in chunks:
                    yield chunk.tally["sightings"]  # type: ignore[misc]
                    if time.monotonic() >= deadline:
                        return

    def _trial_rate(self) -> float:
        list(self._scan(range(1), _TRIAL_SECONDS))  # loads what the workers need
        began, signed = time.perf_counter(), 0
        for sightings in self._scan(range(LAST_NUMBER), _TRIAL_SECONDS):
            signed, elapsed = signed + len(sightings), time.perf_counter() - began
        return signed / elapsed

    def limit(self) -> int:
        """How many messages to sign at most. Raises ValueError for a long search with no limit."""
        expected = max(self.estimate.messages.values())
        if self._budget is not None:
            return self._budget
        if self._seconds < math.inf:
            return LAST_NUMBER
        if expected > _LONGEST_UNASKED:
            advice = (
                ", or let it choose among many keys (--keys 100000)"
                if "ct0_reject" in self.estimate.messages
                else ""
            )
            raise ValueError(f"{self.estimate}. Give a budget or a time limit to try it{advice}")
        return math.ceil(_BAD_LUCK * expected)

    def run(self) -> Findings:
        """Search. On Ctrl-C, raises a KeyboardInterrupt whose `partial` has what was found."""
        limit, searched = self.limit(), 0
        # A search may outlast its expected length, so only one with a budget has a known end.
        total = limit if self._budget is not None else None
        with (
            keeping(lambda _: self._findings(searched)),
            _progress.progress(total, "Searching", show=self._progress) as advance,
            closing(self._scan(range(self._start, self._start + limit), self._seconds)) as scan,
        ):
            for sightings in scan:
                for collector in self._collectors:
                    collector.add(self._start + searched, sightings)
                searched += len(sightings)
                advance(len(sightings))
                if all(collector.satisfied() for collector in self._collectors):
                    break
        return self._findings(searched)

    def _findings(self, searched: int) -> Findings:
        found = tuple(
            Found(
                collector.event,
                search.numeral(hit.number),
                hit.attempts,
                hit.at_attempt,
                dict(zip(CHECKS, hit.rejected, strict=True)),
            )
            for collector in self._collectors
            for hit in collector.hits
        )
        missing = tuple(c.event for c in self._collectors if len(c.hits) < c.count)
        return Findings(found, self._key, missing, searched, self.estimate)


def find(
    scheme: Scheme | str,
    event: str | Iterable[str] = "attempts",
    *,
    min_attempts: int | None = None,
    count: int | None = None,
    budget: int | None = None,
    seconds: float | None = None,
    start: int = 0,
    key_seed: bytes | None = None,
    keys: int = 1,
    backend: str | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> Findings:
    """The first `count` messages among b"0", b"1", ... that reach each event.

    They are signed deterministically, with no context, under the key from `key_seed` (by default
    00 01 02 ...). With `keys`, that many seeds are tried for the key most prone to ct0 and hint
    rejections. `min_attempts` is a further condition on every event. The search begins at the
    number `start`, and gives up after `budget` messages or `seconds`; `budget=0` only estimates.
    Neither the back end nor `workers` changes what is found.

    docs/checking.md lists the events; several may be separated by commas. The four rejections
    are reported as z_reject, r0_reject, ct0_reject and h_reject. `count` is at most 100,000 and
    `keys` at most 10^7. An impossible event is refused, and a benchmark set cannot be continued
    with `start`. Ctrl-C raises a KeyboardInterrupt whose `partial` has the findings so far.

    >>> find("ML-DSA-44", "z_eq_bound")[0].message
    b'23'
    """
    return Search(**locals()).run()
