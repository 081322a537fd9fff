"""Timing contenders against each other, in turns, on the same keys and messages."""

import math
import os
import pickle
import subprocess
import sys
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from dilithium_lab import _progress
from dilithium_lab.core.probes.stopwatch import Stopwatch, Times
from dilithium_lab.results.statistics import Estimate, half_width
from dilithium_lab.timing.tasks import Operation, Task, key_for, messages_for
from dilithium_lab.timing.worker import Schedule

Label = TypeVar("Label", bound=Hashable)

_CONFIDENCE = 0.95
_BATCH = 50  # a few milliseconds: long beside a cold cache, short beside a drift of the clock rate
_SINGLY_BATCH, _FEWEST_ROUNDS = 100, 4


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
        return tuple(self.times[label].mean(axis=2).ravel().tolist())

    def mean(self, label: Hashable) -> Estimate:
        """The mean time of an operation."""
        return self.product({label: 1})

    def ratio(self, top: Hashable, bottom: Hashable) -> Estimate:
        """The mean time of `top` over that of `bottom`: how many times faster `bottom` is."""
        return self.product({top: 1, bottom: -1} if top != bottom else {top: 0})

    def product(self, powers: Mapping[Any, float]) -> Estimate:
        """The product of mean times to these powers, such as a geometric mean of ratios.

        The interval comes from each round's relative deviation, so what a round does to all its
        contenders alike cancels in a ratio.
        """
        means = {label: self.times[label].mean(axis=2) for label in powers}
        value = math.prod(float(means[label].mean()) ** power for label, power in powers.items())
        deviations = [power * means[label] / means[label].mean() for label, power in powers.items()]
        reach = math.exp(half_width(np.sum(deviations, axis=0), _CONFIDENCE))
        return Estimate(value, value / reach, value * reach)

    def difference(self, first: Hashable, second: Hashable) -> Estimate:
        """The mean time of `first` less that of `second`."""
        differences = self.times[first].mean(axis=2) - self.times[second].mean(axis=2)
        value, reach = float(differences.mean()), half_width(differences, _CONFIDENCE)
        return Estimate(value, value - reach, value + reach)

    def percentile(self, label: Hashable, percent: float) -> Estimate:
        """A percentile of the latency. Its limits are those of the share of operations below it."""
        times, share = self.times[label], percent / 100
        value = np.quantile(times, share)
        reach = half_width((times <= value).mean(axis=2), _CONFIDENCE)
        low, high = np.quantile(times, np.clip([share - reach, share + reach], 0, 1))
        return Estimate(float(value), float(low), float(high))


def measure(
    tasks: Mapping[Label, Task],
    operations: int,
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
    rounds = rounds or max(_FEWEST_ROUNDS, math.ceil(operations / (processes * batch)))
    usual = math.ceil(operations / (processes * rounds))
    sizes = [task.batch or usual for task in tasks.values()]
    times = [np.empty((processes, rounds, size)) for size in sizes]
    disturbed = 0
    with _progress.progress(processes * rounds, "Timing", show=progress) as advance:
        for process in range(processes):
            schedule = Schedule(list(tasks.values()), sizes, rounds, _seed_of(seed, process))
            for round_, results in enumerate(_in_fresh_process(schedule)):
                for out, (nanoseconds, corrected) in zip(times, results, strict=True):
                    out[process, round_] = nanoseconds / 1000
                    disturbed += corrected
                advance(1)
    return Timings(
        dict(zip(tasks, times, strict=True)), disturbed / (processes * rounds * len(tasks))
    )


def measure_singly(
    tasks: Mapping[Label, Operation], signatures: int, *, seed: int = 0, progress: bool = True
) -> Timings:
    """For percentiles, and for fitting a model of the cost. It runs in this process.

    `measure` rescales a batch that lost the CPU. That repairs its mean, but makes each of its other
    signatures look faster than it was. Here no time is rescaled: a signature that can be repeated
    is timed twice, and the shorter time is kept.
    """
    rounds = max(_FEWEST_ROUNDS, math.ceil(signatures / _SINGLY_BATCH))
    size, own_seed = math.ceil(signatures / rounds), _seed_of(seed, 0)
    batches = {label: task.start(own_seed) for label, task in tasks.items()}
    times = {label: np.full((1, rounds, size), np.inf) for label in tasks}
    with _progress.progress(2 * rounds, "Timing", show=progress) as advance:
        for again in (False, True):  # a whole pass apart, so that the two meet different loads
            for round_ in range(rounds):
                messages = messages_for(own_seed, round_, size)
                for label, task in tasks.items():
                    if not (again and (task.pool or task.hedged)):
                        best = times[label][0, round_]
                        np.minimum(best, batches[label](messages) / 1000, out=best)
                advance(1)
    return Timings(times)


def attempts_of(
    operation: Operation, timings: Timings, label: object, *, seed: int = 0
) -> NDArray[np.uint32]:
    """The attempts behind `timings.latencies(label)`, if `measure` had this seed.

    Counting would disturb the timing, so the same messages are signed again.
    """
    if operation.name != "sign" or operation.hedged or operation.pool:
        raise ValueError("only deterministic signing without a pool can be repeated")
    processes, rounds, size = timings.times[label].shape
    config, attempts = operation.configuration(), []
    for process in range(processes):
        own_seed = _seed_of(seed, process)
        watch = Stopwatch(config, key_for(config.scheme, own_seed))
        attempts += [watch.attempts(messages_for(own_seed, n, size)) for n in range(rounds)]
    return np.concatenate(attempts)


def _seed_of(seed: int, process: int) -> int:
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
