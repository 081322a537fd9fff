"""Running a job in chunks.

Signature i depends only on the seed and i, and tallies are whole numbers, so any way of
cutting the indices gives the same sum. That frees the chunks to be sized by time: they stay
short for a slow strategy on a slow CPU, and cheap for a fast one.
"""

from collections.abc import Generator
from contextlib import ExitStack, closing
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from dilithium_lab._partial import interrupts, keeping
from dilithium_lab._progress import Advance
from dilithium_lab.simulation import bands, reuse, store
from dilithium_lab.simulation.executors import Chunk, Executor
from dilithium_lab.simulation.tallies import Job, Tally, Work, gaps, merge

_SMALLEST = 8  # one signature for each lane
_LARGEST = 2**20
_FEWEST_STORED = 32  # chunks of a user's code, so that a part of them can be replayed
_GROWTH = 16  # at most, from one chunk to the next


def _chunks(
    job: Work, missing: list[range], runner: Executor, largest: int = _LARGEST
) -> Generator[Chunk, None, None]:
    """Chunks that cover `missing`, as they finish. Two for each slot are in flight."""
    finished: SimpleQueue[Any] = SimpleQueue()
    running: set[Any] = set()
    total = sum(gap.stop - gap.start for gap in missing)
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
                with interrupts(put_off=True):
                    running.add(future := runner.submit(job, gap[:length], total))
                    future.add_done_callback(finished.put)
            try:
                future = finished.get(timeout=1)
            except Empty:
                continue  # counting the slots again finds new workers, or a lost scheduler
            running.remove(future)
            chunk: Chunk = future.result()
            fitting = len(chunk.span) * runner.chunk_seconds / max(chunk.seconds, 1e-6)
            size = max(_SMALLEST, int(min(fitting, size * _GROWTH, largest)))
            yield chunk
    finally:
        with interrupts(put_off=True):
            for future in running:
                future.cancel()


class Driver(NamedTuple):
    """Runs jobs in one place, with one store and one progress bar. `Run.started` gives one."""

    runner: Executor
    checkpoint: Path | None
    advance: Advance

    def tally(self, job: Job, signatures: int) -> Tally:
        """That of range(signatures), from the store as far as it goes and then by computing."""
        done: list[range] = []
        total: Tally = {}
        with keeping(lambda _: total or None), ExitStack() as stack:
            saved, largest = None, _LARGEST
            if self.checkpoint is not None:
                saved = stack.enter_context(store.opened(self.checkpoint, job.identity))
                done, total = reuse.stored_part(saved, job, signatures, self.runner)
                self.advance(sum(map(len, done)))
                largest = min(signatures // _FEWEST_STORED, largest) if saved.origin else largest
            for work, missing in bands.cut(job, gaps(done, signatures)):
                with closing(_chunks(work, missing, self.runner, largest)) as chunks:
                    for span, tally, _ in chunks:
                        spans = work.spans(span) if isinstance(work, bands.Band) else [span]
                        total = merge(total, tally)
                        if saved is not None:
                            saved.add(spans, tally)
                        self.advance(sum(map(len, spans)))
        return total

    def in_order(self, job: Work, span: range) -> Generator[Chunk, None, None]:
        """Chunks that cover `span` from its start, for work that may stop early. None is stored."""
        early: dict[int, Chunk] = {}
        reached = span.start
        with closing(_chunks(job, [span] if span else [], self.runner)) as finishing:
            for chunk in finishing:
                early[chunk.span.start] = chunk
                while due := early.pop(reached, None):
                    reached = due.span.stop
                    self.advance(len(due.span))
                    yield due
