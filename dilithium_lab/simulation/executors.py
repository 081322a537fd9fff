"""Where chunks run: on local threads, or on a Dask cluster."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

from dilithium_lab._checks import whole_number
from dilithium_lab.core.binding.parts import MOST_THREADS, available_cores
from dilithium_lab.simulation.tallies import Tally, Work


class Chunk(NamedTuple):
    """Some consecutive signatures, counted."""

    span: range
    tally: Tally
    seconds: float


class Executor(Protocol):
    """Runs chunks. Its futures have `add_done_callback`, `result` and `cancel`."""

    chunk_seconds: float

    def slots(self) -> int:
        """How many chunks can run at once just now."""

    def submit(self, job: Work, span: range) -> Any:
        """The future of `run_chunk`."""


def run_chunk(job: Work, span: range) -> Chunk:
    """Count one chunk, and time it so that the next can be sized."""
    started = time.perf_counter()
    tally = job.tally(span.start, span.stop)
    return Chunk(span, tally, time.perf_counter() - started)


class _Threads:
    chunk_seconds = 0.2  # Ctrl-C waits for the chunks that are running

    def __init__(self, pool: ThreadPoolExecutor, workers: int) -> None:
        self._pool, self._workers = pool, workers

    def slots(self) -> int:
        return self._workers

    def submit(self, job: Work, span: range) -> Any:
        return self._pool.submit(run_chunk, job, span)


@contextmanager
def threads(workers: int | None) -> Iterator[Executor]:
    """An executor on so many local threads, or on one for each core."""
    workers = available_cores() if workers is None else workers
    count = whole_number(workers, "workers", 1, MOST_THREADS)
    with ThreadPoolExecutor(count, thread_name_prefix="dilithium-lab") as pool:
        yield _Threads(pool, count)
