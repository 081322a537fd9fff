"""A fresh process of a benchmark: reads a pickled Schedule, and writes each round's times."""

import gc
import pickle
import random
import resource
import signal
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass

from dilithium_lab.core.probes.stopwatch import Times
from dilithium_lab.timing.tasks import MANY, Batch, Task, messages_for

_TRIES = 3
_ON_CPU = 0.98  # a batch that had less of its wall time on the CPU was disturbed


@dataclass(frozen=True)
class Schedule:
    """In each round, every task runs one batch of its size, on that round's messages."""

    tasks: list[Task]
    sizes: list[int]
    rounds: int
    seed: int


def _preemptions() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_nivcsw


def undisturbed(batch: Batch, messages: bytes) -> tuple[Times, bool]:
    """A batch's times, and whether they had to be corrected for losing the CPU on every try."""
    best, best_share = None, 0.0
    for tries in range(1, _TRIES + 1):
        preemptions, wall, cpu = _preemptions(), time.perf_counter(), time.process_time()
        times = batch(messages)
        share = (time.process_time() - cpu) / (time.perf_counter() - wall)
        if share >= _ON_CPU or _preemptions() == preemptions:
            return times, False
        if share > best_share:
            best, best_share = times, share
        if tries > 1 and best_share < 0.75:
            break  # the machine is too busy for another try to do better
    return (times if best is None else best * best_share), True


def rounds(schedule: Schedule) -> Iterator[list[tuple[Times, bool]]]:
    """Each round's times by task. The order of the tasks is shuffled in every round."""
    batches = [task.start(schedule.seed) for task in schedule.tasks]
    for batch, size in zip(batches, schedule.sizes, strict=True):
        batch(messages_for(schedule.seed, -1, min(size, MANY)))  # allocates, and warms the caches
    warm_up = messages_for(schedule.seed, -1, 2)
    order, shuffler = list(range(len(batches))), random.Random(schedule.seed)
    for round_ in range(schedule.rounds):
        gc.collect(0)
        shuffler.shuffle(order)
        results = {}
        for index in order:
            messages = messages_for(schedule.seed, round_, schedule.sizes[index])
            if schedule.tasks[index].batch is None:
                batches[index](warm_up)  # another contender has just had the caches
            if schedule.tasks[index].threads > 1:
                results[index] = batches[index](messages), False
            else:
                results[index] = undisturbed(batches[index], messages)
        yield [results[index] for index in range(len(batches))]


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly if the parent is gone
    gc.disable()
    try:
        for results in rounds(pickle.load(sys.stdin.buffer)):
            pickle.dump(results, sys.stdout.buffer)
            sys.stdout.flush()
    except Exception as error:
        pickle.dump(error, sys.stdout.buffer)
