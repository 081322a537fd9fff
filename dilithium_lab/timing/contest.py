"""Timing contenders against each other: in interleaved batches, in several fresh processes."""

import math
import os
import pickle
import subprocess
import sys
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from dilithium_lab import _progress
from dilithium_lab._checks import whole_number
from dilithium_lab.core.probes.stopwatch import Times
from dilithium_lab.results.statistics import Estimate, half_width
from dilithium_lab.timing.tasks import Task
from dilithium_lab.timing.worker import Schedule

Label = TypeVar("Label", bound=Hashable)

MOST_OPERATIONS = 10**7
_BATCH = 50  # a few milliseconds: long beside a cold cache, short beside a drift of the clock rate
_FEWEST_ROUNDS = 4


@dataclass(frozen=True)
class Timings:
    """Microseconds for each label, as an array of (process, round, operation).

    `disturbed` is the share of batches that lost the CPU on every try. Their times were scaled
    to the CPU time, which repairs a mean but not a percentile.
    """

    times: Mapping[Any, Times]
    disturbed: float = 0.0

    def samples(self, label: Hashable) -> int:
        """The operations that were timed."""
        return self.times[label].size

    def latencies(self, label: Hashable) -> Times:
        """The time of every operation."""
        return self.times[label].ravel()

    def rounds(self, label: Hashable) -> tuple[float, ...]:
        """The mean of each round, in the same order for every label."""
        return tuple(self._means(label).ravel().tolist())

    def mean(self, label: Hashable, confidence: float = 0.95) -> Estimate:
        """The mean time of an operation."""
        return self.product({label: 1}, confidence)

    def ratio(self, top: Hashable, bottom: Hashable, confidence: float = 0.95) -> Estimate:
        """The mean time of `top` over that of `bottom`: how many times faster `bottom` is."""
        return self.product({top: 1, bottom: -1} if top != bottom else {top: 0}, confidence)

    def product(self, powers: Mapping[Any, float], confidence: float = 0.95) -> Estimate:
        """The product of mean times to these powers, such as a geometric mean of ratios.

        The interval comes from each round's relative deviation, so what a round does to all its
        contenders alike cancels in a ratio.
        """
        means = {label: self._means(label) for label in powers}
        value = math.prod(float(means[label].mean()) ** power for label, power in powers.items())
        deviations = [power * means[label] / means[label].mean() for label, power in powers.items()]
        reach = math.exp(half_width(np.sum(deviations, axis=0), confidence))
        return Estimate(value, value / reach, value * reach)

    def difference(self, first: Hashable, second: Hashable, confidence: float = 0.95) -> Estimate:
        """The mean time of `first` less that of `second`."""
        differences = self._means(first) - self._means(second)
        value, reach = float(differences.mean()), half_width(differences, confidence)
        return Estimate(value, value - reach, value + reach)

    def percentile(self, label: Hashable, percent: float, confidence: float = 0.95) -> Estimate:
        """A percentile of the latency. Its limits are those of the share of operations below it."""
        times, share = self.times[label], percent / 100
        value = np.quantile(times, share)
        reach = half_width((times <= value).mean(axis=2), confidence)
        low, high = np.quantile(times, np.clip([share - reach, share + reach], 0, 1))
        return Estimate(float(value), float(low), float(high))

    def _means(self, label: Hashable) -> Times:
        means: Times = self.times[label].mean(axis=2)
        return means


def measure(
    tasks: Mapping[Label, Task],
    operations: int = 3000,
    *,
    processes: int = 3,
    batch: int = _BATCH,
    rounds: int | None = None,
    seed: int = 0,
    progress: bool = True,
) -> Timings:
    """Time each task at least `operations` times in all, on the same keys and messages.

    The processes run one after another, each with its own key and messages. A task with a batch
    size of its own runs as many batches as the others. Each process runs `rounds` of them, or by
    default as many as make batches of about `batch` operations.
    """
    if not tasks:
        return Timings({})
    operations = whole_number(operations, "operations", 1, MOST_OPERATIONS)
    processes = whole_number(processes, "processes", 1, 100)
    if rounds is None:
        rounds = max(_FEWEST_ROUNDS, math.ceil(operations / (processes * batch)))
    rounds = whole_number(rounds, "rounds", 2)
    usual = math.ceil(operations / (processes * rounds))
    sizes = [task.batch or usual for task in tasks.values()]
    times = [np.empty((processes, rounds, size)) for size in sizes]
    disturbed = 0
    with _progress.progress(processes * rounds, "Timing", show=progress) as advance:
        for process in range(processes):
            schedule = Schedule(list(tasks.values()), sizes, rounds, seed_of(seed, process))
            for round_, results in enumerate(_in_fresh_process(schedule)):
                for out, (nanoseconds, corrected) in zip(times, results, strict=True):
                    out[process, round_] = nanoseconds / 1000
                    disturbed += corrected
                advance(1)
    return Timings(
        dict(zip(tasks, times, strict=True)), disturbed / (processes * rounds * len(tasks))
    )


def seed_of(seed: int, process: int) -> int:
    """The seed of the key and the messages of one process."""
    return seed * 1000 + process


def _in_fresh_process(schedule: Schedule) -> Iterator[list[tuple[Times, bool]]]:
    # -P keeps the working folder from shadowing the installed package.
    code = "from dilithium_lab.timing.worker import main; main()"
    with subprocess.Popen(
        [sys.executable, "-P", "-c", code],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # numpy's threads spin as they start
        start_new_session=True,  # this process answers Ctrl-C, and ends that one
    ) as worker:
        assert worker.stdin is not None
        assert worker.stdout is not None
        try:
            pickle.dump(schedule, worker.stdin)
            worker.stdin.close()
            for _ in range(schedule.rounds):
                results = pickle.load(worker.stdout)
                if isinstance(results, Exception):
                    raise results
                yield results
        except (EOFError, BrokenPipeError):
            raise ChildProcessError(f"a timing process ended with status {worker.wait()}") from None
        finally:
            worker.kill()
