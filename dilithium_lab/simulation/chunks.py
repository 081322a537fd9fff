"""Running a job in chunks.

Signature i depends only on the seed and i, and tallies are whole numbers, so any way of
cutting the indices gives the same sum. That frees the chunks to be sized by time: they stay
short for a slow strategy on a slow CPU, and cheap for a fast one.
"""

import os
from collections.abc import Generator
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from dilithium_lab import _progress
from dilithium_lab._checks import whole_number
from dilithium_lab._paths import user_path
from dilithium_lab.core.variant import VariantError
from dilithium_lab.simulation import store
from dilithium_lab.simulation.cluster import connected
from dilithium_lab.simulation.executors import Chunk, Executor, threads
from dilithium_lab.simulation.tallies import Job, Tally, Work, gaps, merge
from dilithium_lab.simulation.workload import MAX_SIGNATURES as MAX_SIGNATURES

_SMALLEST = 8  # one signature for each lane
_LARGEST = 2**20
_GROWTH = 16  # at most, from one chunk to the next


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. `partial` is the result of the chunks that had finished, or None."""

    def __init__(self, partial: Any = None) -> None:
        super().__init__()
        self.partial = partial


def executor(workers: int | None, client: Any) -> AbstractContextManager[Executor]:
    """The cluster of a Dask client or a scheduler's address, or else `workers` threads."""
    if client is not None and workers is not None:
        raise ValueError("workers counts local threads, so it cannot be used with a cluster")
    return threads(workers) if client is None else connected(client)


def _chunks(job: Work, missing: list[range], runner: Executor) -> Generator[Chunk, None, None]:
    """Chunks that cover `missing`, as they finish. Two for each slot are in flight."""
    finished: SimpleQueue[Any] = SimpleQueue()
    running: set[Any] = set()
    missing, size = missing[::-1], _SMALLEST
    try:
        while missing or running:
            slots = runner.slots()
            while missing and len(running) < 2 * slots:
                gap = missing.pop()
                # Shorter towards the end, so that the slots finish together.
                length = min(size, max(len(gap) // slots, size // 16, _SMALLEST))
                if gap[length:]:
                    missing.append(gap[length:])
                future = runner.submit(job, gap[:length])
                running.add(future)
                future.add_done_callback(finished.put)
            try:
                future = finished.get(timeout=1)
            except Empty:
                continue  # counting the slots again finds new workers, or a lost scheduler
            running.remove(future)
            chunk: Chunk = future.result()
            fitting = len(chunk.span) * runner.chunk_seconds / max(chunk.seconds, 1e-6)
            size = max(_SMALLEST, int(min(fitting, size * _GROWTH, _LARGEST)))
            yield chunk
    finally:
        for future in running:
            future.cancel()


def in_order(job: Work, span: range, runner: Executor) -> Generator[Chunk, None, None]:
    """Chunks that cover `span` from its start, for a job that may stop early."""
    early: dict[int, Chunk] = {}
    reached = span.start
    with closing(_chunks(job, [span] if span else [], runner)) as finishing:
        for chunk in finishing:
            early[chunk.span.start] = chunk
            while due := early.pop(reached, None):
                reached = due.span.stop
                yield due


def complete(
    job: Job, signatures: int, runner: Executor, checkpoint: Path | None, advance: _progress.Advance
) -> Tally:
    """The tally of range(signatures), from the store as far as it goes and then by computing."""
    done: list[range] = []
    total: Tally = {}
    try:
        with ExitStack() as stack:
            saved = None
            if checkpoint is not None:
                saved = stack.enter_context(store.opened(checkpoint, job.identity))
                done, total = saved.load(signatures)
                advance(sum(map(len, done)))
            for chunk in stack.enter_context(closing(_chunks(job, gaps(done, signatures), runner))):
                total = merge(total, chunk.tally)
                if saved is not None:
                    saved.add(chunk.span, chunk.tally)
                advance(len(chunk.span))
    except KeyboardInterrupt:
        raise Interrupted(total or None) from None
    except VariantError as error:
        error.partial = total or None
        raise
    return total


def run_job(
    job: Job,
    signatures: int,
    *,
    workers: int | None = None,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool = True,
    label: str = "Signing",
) -> Tally:
    """The job's tally of signatures 0 <= i < `signatures`. The options are `dl.simulate`'s."""
    signatures = whole_number(signatures, "signatures", 1, MAX_SIGNATURES)
    folder = None if checkpoint is None else user_path(checkpoint)
    with (
        executor(workers, client) as runner,
        _progress.progress(signatures, label, show=progress) as advance,
    ):
        return complete(job, signatures, runner, folder, advance)
