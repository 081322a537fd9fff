"""Other processes for a user's Python code, which would hold the GIL against our threads."""

import pickle
import signal
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from dilithium_lab.simulation.tallies import Tally, Work, digest_of
from dilithium_lab.simulation.user_code import UserCode, digest, packed

_TRIAL = range(8)
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def _tally(job: bytes, span: range) -> Tally:
    work: Work = pickle.loads(job)
    return work.tally(span.start, span.stop)


class Processes:
    """Started on first use, and ended by `close`."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._pool: Any = None
        self._lock = threading.Lock()

    def submit(self, job: bytes, span: range) -> Any:
        import loky

        with self._lock, ExitStack() as undo:
            # Ctrl-C is for the parent. A process inherits this from the thread that starts it.
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
            self._pool = self._pool or loky.ProcessPoolExecutor(
                self._count,
                env=_ONE_THREAD,
                initializer=signal.signal,
                initargs=(signal.SIGINT, signal.SIG_IGN),
            )
            return self._pool.submit(_tally, job, span)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)


class Remote:
    """One job on the processes, as long as that changes nothing.

    It is not sent if it cannot be pickled, or if its code records anything as it runs. Nor is it
    once a process has failed on it, or has disagreed with this one in a trial.
    """

    def __init__(self, job: Work, codes: list[UserCode], processes: Processes) -> None:
        self._job, self._processes = job, processes
        self._state: Callable[[], str] = lambda: digest([code.value for code in codes])
        self._at_first = self._state()
        self._packed, self._trying, self.is_ready = b"", threading.Lock(), False

    def try_out(self) -> None:
        """The first call starts the trial, and does not wait for the processes."""
        if not self._trying.acquire(blocking=False) or self._state() != self._at_first:
            return
        here = digest_of(self._job.tally(_TRIAL.start, _TRIAL.stop))

        def judge(trial: Any) -> None:
            has_run = not trial.cancelled() and trial.exception() is None
            self.is_ready = has_run and digest_of(trial.result()) == here

        # The user's objects may raise anything, and a daemon cannot start processes.
        with suppress(Exception):
            self._packed = packed(self._job)
            self._processes.submit(self._packed, _TRIAL).add_done_callback(judge)

    def tally(self, start: int, stop: int) -> Tally:
        try:
            tally: Tally = self._processes.submit(self._packed, range(start, stop)).result()
        except Exception:  # It is raised again here, with its cause, if it was the job's own.
            self.is_ready = False
            return self._job.tally(start, stop)
        return tally
