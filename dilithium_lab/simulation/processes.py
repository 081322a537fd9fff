"""Other processes for a user's Python code, which would hold the GIL against our threads."""

import os
import pickle
import signal
import threading
import time
from contextlib import ExitStack, suppress
from typing import Any

from dilithium_lab.simulation.tallies import Tally, Work, digest_of
from dilithium_lab.simulation.user_code import digest, packed, user_code_in

_TRIAL = range(8)
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def _begin(parent: int) -> None:
    """A parent that is killed, as a notebook's kernel may be, cannot end its processes."""

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _state(job: Work) -> str:
    return digest(user_code_in(job))


def _tally(job: bytes, span: range) -> Tally:
    work: Work = pickle.loads(job)
    before, tally = _state(work), work.tally(span.start, span.stop)
    if _state(work) != before:
        raise RuntimeError("what the code has recorded would be lost with this process")
    return tally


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
                self._count, env=_ONE_THREAD, initializer=_begin, initargs=(os.getpid(),)
            )
            return self._pool.submit(_tally, job, span)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, kill_workers=True)


class Remote:
    """One job on the processes, as long as that changes nothing.

    It is not sent if it cannot be pickled, or if its code records anything as it runs. Nor is it
    once a process has failed on it, or has disagreed with this one in a trial.
    """

    def __init__(self, job: Work, processes: Processes) -> None:
        self._job, self._processes, self._at_first = job, processes, ""
        self._packed, self.is_tried, self.is_ready = b"", False, False
        with suppress(Exception):  # The user's objects may raise anything.
            self._at_first = _state(job)

    def try_out(self) -> None:
        """The first call starts the trial, and does not wait for the processes."""

        def judge(trial: Any) -> None:
            has_run = not trial.cancelled() and trial.exception() is None
            self.is_ready = has_run and digest_of(trial.result()) == here
            self.is_tried = True

        if self._packed or self.is_tried:
            return
        with suppress(Exception):  # A daemon cannot start processes.
            if _state(self._job) == self._at_first:
                here = digest_of(self._job.tally(_TRIAL.start, _TRIAL.stop))
                self._packed = packed(self._job)
                self._processes.submit(self._packed, _TRIAL).add_done_callback(judge)
                return
        self.is_tried = True

    def tally(self, start: int, stop: int) -> Tally:
        try:
            tally: Tally = self._processes.submit(self._packed, range(start, stop)).result()
        except Exception:  # It is raised again here, with its cause, if it was the job's own.
            self.is_ready = False
            return self._job.tally(start, stop)
        return tally
