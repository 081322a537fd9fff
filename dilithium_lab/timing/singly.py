"""The time of single signatures, for percentiles, and for fitting a model of the cost.

`timing.measure` rescales a batch that lost the CPU. That repairs its mean, but makes each of its
other signatures look faster than it was.
"""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from dilithium_lab import _progress
from dilithium_lab.core.probes.stopwatch import Stopwatch
from dilithium_lab.timing.contest import Label, Timings, seed_of
from dilithium_lab.timing.inputs import key_for, messages_for
from dilithium_lab.timing.tasks import Operation

_BATCH, _FEWEST_ROUNDS = 100, 4


def measure_singly(
    tasks: Mapping[Label, Operation], signatures: int, *, seed: int = 0, progress: bool = True
) -> Timings:
    """As `timing.measure`, in this process. A signature that can be repeated is timed twice, and
    the shorter time is kept. No time is rescaled."""
    rounds = max(_FEWEST_ROUNDS, math.ceil(signatures / _BATCH))
    size, own_seed = math.ceil(signatures / rounds), seed_of(seed, 0)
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
        own_seed = seed_of(seed, process)
        watch = Stopwatch(config, key_for(config.scheme, own_seed))
        attempts += [watch.attempts(messages_for(own_seed, n, size)) for n in range(rounds)]
    return np.concatenate(attempts)
