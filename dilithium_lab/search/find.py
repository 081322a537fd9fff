"""Searching numbered messages for inputs that reach the rare paths of signing."""

import logging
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
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives.encodings import private_parts
from dilithium_lab.core.probes import search
from dilithium_lab.search import events
from dilithium_lab.search.collectors import Benchmark, Collector, First, Longest
from dilithium_lab.search.findings import Findings, Forecast
from dilithium_lab.simulation.run import Run

MOST_FOUND = 100_000
MOST_KEYS = 10**7
LAST_NUMBER = 10**18
_LONGEST_UNASKED = 10**7  # messages expected; a longer search needs a budget or a time limit
_BAD_LUCK = 25  # times the expected length, which a search exceeds once in 10^11
_BENCHMARK_SIZE = 100
_TRIAL_SECONDS = 0.02

_log = logging.getLogger(__name__)


def _key_with_largest_t0(
    scheme: Scheme, seed: bytes | None, keys: int, backend: str | None, show: bool
) -> PrivateKey:
    """Among consecutive seeds. The chance of a ct0 rejection rises steeply with t0's worst row."""
    size, keys = scheme.seed_bytes, whole_number(keys, "keys", 1, MOST_KEYS)
    seed = bytes(range(size)) if seed is None else seed
    first = int.from_bytes(as_bytes(seed, f"a key seed for {scheme.name}", size))
    largest = -1
    with _progress.progress(keys, "Choosing a key", show=show and keys > 1) as advance:
        for number in range(first, first + keys):
            key = scheme.keygen((number % 256**size).to_bytes(size), backend=backend)
            t0 = private_parts(scheme, key.expanded_bytes()).t0.astype(np.int64)
            if (energy := (t0 * t0).sum(axis=1).max()) > largest:
                best, largest = key, energy
            advance(1)
    return best


@dataclass(frozen=True)
class _Scan:
    """The job of signing numbered messages, and seeing which events each reaches."""

    key: PrivateKey
    watched: list[str]
    workers: int | None

    def tally(self, start: int, stop: int) -> dict[str, Any]:
        return {"sightings": search.scan(self.key, range(start, stop), self.watched)}

    def run(self, span: range, seconds: float) -> Generator[search.Sightings, None, None]:
        """The sightings of consecutive messages, until they or the time run out."""
        deadline = time.monotonic() + seconds
        with Run(workers=self.workers, progress=False).started(None, "") as driver:
            # Chunks that are still running at the end are lost work, so they are kept short.
            driver.runner.chunk_seconds = min(_TRIAL_SECONDS, seconds / 4)
            with closing(driver.in_order(self, span)) as chunks:
                for chunk in chunks:
                    yield chunk.tally["sightings"]  # type: ignore[misc]
                    if time.monotonic() >= deadline:
                        return

    def trial_rate(self) -> float:
        list(self.run(range(1), _TRIAL_SECONDS))  # loads what the workers need
        began, signed = time.perf_counter(), 0
        for sightings in self.run(range(LAST_NUMBER), _TRIAL_SECONDS):
            signed, elapsed = signed + len(sightings), time.perf_counter() - began
        return signed / elapsed


def _spelled_out(names: list[str], model: theory.LoopModel) -> list[str]:
    """`boundaries` stands for those of them that this key reaches in a short search."""
    if "boundaries" not in names:
        return names
    reachable = [n for n in events.BOUNDARIES if events.chance(n, model) * _LONGEST_UNASKED >= 10]
    if left_out := [name for name in events.BOUNDARIES if name not in reachable + names]:
        _log.info("too rare for a short search under this key: %s", ", ".join(left_out))
    place = names.index("boundaries")
    return list(dict.fromkeys(names[:place] + reachable + names[place + 1 :]))


def _own_limit(estimate: Forecast) -> int:
    """How many messages to sign at most, if the user set no limit. A long search is refused."""
    if (expected := max(estimate.messages.values())) > _LONGEST_UNASKED:
        keys = ", or let it choose among many keys (--keys 100000)"
        advice = keys if "ct0_reject" in estimate.messages else ""
        raise ValueError(f"{estimate}. Give a budget or a time limit to try it{advice}")
    return math.ceil(_BAD_LUCK * expected)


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
    scheme, names = schemes.scheme(scheme), events.named(event)
    if min_attempts is not None:
        min_attempts = whole_number(min_attempts, "min_attempts", 1, 2**16 // scheme.l)
        if "benchmark" in names:
            raise ValueError("a benchmark set has all lengths, so it takes no min_attempts")
    count = None if count is None else whole_number(count, "count", 1, MOST_FOUND)
    budget = None if budget is None else whole_number(budget, "budget", 0, LAST_NUMBER)
    if seconds is not None and not 0 < real_number(seconds, "seconds") < math.inf:
        raise ValueError(f"seconds must be positive and finite, got {seconds}")
    seconds = math.inf if seconds is None else float(seconds)
    start = whole_number(start, "start", 0, LAST_NUMBER)

    key = _key_with_largest_t0(scheme, key_seed, keys, backend, progress)
    model = theory.loop(scheme, key=key)
    names = _spelled_out(names, model)
    scan = _Scan(key, [name for name in names if name in events.OF_ONE_ATTEMPT], workers)
    rate = scan.trial_rate()
    collectors: list[Collector] = []
    for name in names:
        if name == "benchmark":
            collectors.append(Benchmark(count or _BENCHMARK_SIZE, model))
        elif name == "longest":
            collectors.append(Longest(count or 1, min_attempts or 1, budget, rate * seconds))
        else:
            collectors.append(First(name, count or 1, min_attempts, model))
    estimate = Forecast({each.event: each.expected_messages for each in collectors}, rate)
    limit = budget
    if limit is None:
        limit = LAST_NUMBER if seconds < math.inf else _own_limit(estimate)
    searched = 0

    def findings(_: object = None) -> Findings:
        found = tuple(found for each in collectors for found in each.found)
        missing = tuple(each.event for each in collectors if len(each.found) < each.count)
        return Findings(found, key, missing, searched, estimate, key.backend)

    with (
        keeping(findings),
        # A search may outlast its expected length, so only one with a budget has a known end.
        _progress.progress(budget, "Searching", show=progress) as advance,
        closing(scan.run(range(start, start + limit), seconds)) as chunks,
    ):
        if limit:
            _log.info("%s", estimate)
        for sightings in chunks:
            for collector in collectors:
                collector.add(start + searched, sightings)
            searched += len(sightings)
            advance(len(sightings))
            if all(collector.satisfied() for collector in collectors):
                break
    return findings()
