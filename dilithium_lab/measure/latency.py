"""Each signature's time beside its number of attempts, for fitting a model of the cost."""

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.core.stopwatch import Stopwatch
from dilithium_lab.measure.inputs import key_for, messages_for
from dilithium_lab.measure.tasks import Operation
from dilithium_lab.measure.timing import Timings, seed_of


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
