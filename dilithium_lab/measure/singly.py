"""The time of single signatures, for percentiles and fits that must survive a busy machine.

`timing.measure` rescales a batch that lost the CPU. That repairs its mean, but makes each of its
other signatures look faster than it was.
"""

import math
from collections.abc import Mapping

import numpy as np

from dilithium_lab import _progress
from dilithium_lab.measure.inputs import messages_for
from dilithium_lab.measure.tasks import Operation
from dilithium_lab.measure.timing import Label, Timings, seed_of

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
