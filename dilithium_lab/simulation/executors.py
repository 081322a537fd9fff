"""Where chunks run: on local cores, or on a Dask cluster."""

import math
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any, NamedTuple, Protocol

from dilithium_lab.core.binding.parts import thread_count
from dilithium_lab.simulation.processes import Processes, Remote
from dilithium_lab.simulation.tallies import Tally, Work
from dilithium_lab.simulation.user_code import WORKER, user_code_in

# A user's code gets processes once it has run for so many seconds, or if so many signatures wait.
_WORTH_PROCESSES, _LONG_RUN = 0.2, 15_000
_PATIENCE = 0.01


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

    def submit(self, job: Work, span: range, of: int = 0) -> Any:
        """The future of `run_chunk`. The job has `of` signatures to make, if that is known."""


def run_chunk(job: Work, span: range) -> Chunk:
    """Count one chunk, and time it so that the next can be sized."""
    started = time.perf_counter()
    tally = job.tally(span.start, span.stop)
    return Chunk(span, tally, time.perf_counter() - started)


class _Local:
    """Threads. With a user's code, one of them computes and the others wait for processes."""

    chunk_seconds = 0.2  # Ctrl-C waits for the chunks that are running

    def __init__(self, threads: ThreadPoolExecutor, processes: Processes, workers: int) -> None:
        self._threads, self._processes, self._workers = threads, processes, workers
        self._job: Work | None = None
        self._remote: Remote | None = None
        self._here, self._since = threading.Lock(), math.inf

    def slots(self) -> int:
        return self._workers

    def submit(self, job: Work, span: range, of: int = 0) -> Any:
        if job is not self._job:
            codes = user_code_in(job) if self._workers > 1 else []
            self._job, self._remote = job, Remote(job, self._processes) if codes else None
        if self._remote is None:
            return self._threads.submit(run_chunk, job, span)
        self._since = min(self._since, time.monotonic())
        return self._threads.submit(self._run_users, job, self._remote, span, of)

    def _run_users(self, job: Work, remote: Remote, span: range, of: int) -> Chunk:
        # Until the trial has ended, a second thread would only take the starting processes' core.
        while not self._here.acquire(timeout=0 if remote.is_tried else _PATIENCE):
            if remote.is_tried:
                return run_chunk(remote if remote.is_ready else job, span)
        try:
            if of > _LONG_RUN or time.monotonic() - self._since > _WORTH_PROCESSES:
                remote.try_out()
            return run_chunk(job, span)
        finally:
            self._here.release()


@contextmanager
def local(workers: int | None) -> Iterator[Executor]:
    """An executor on so many cores, or on all."""
    count = thread_count(workers, "workers")
    with (
        closing(Processes(count - 1)) as processes,
        ThreadPoolExecutor(count, thread_name_prefix=WORKER) as threads,
    ):
        yield _Local(threads, processes, count)
