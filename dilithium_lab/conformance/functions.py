"""Putting the cases to the user's Python functions."""

import contextlib
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from dilithium_lab._checks import as_bytes
from dilithium_lab._progress import Advance
from dilithium_lab.conformance.cases import Answer, Answers, Case, Kind, NoAnswer

_MOST_TIMEOUTS = 2  # for one operation, whose other cases are then left out


class _TimedOut(BaseException):
    """Not an Exception, which the user's code might catch."""


@contextlib.contextmanager
def _time_limit(seconds: float | None) -> Iterator[None]:
    """Only the main thread can be interrupted. A timer that was running goes on afterwards."""
    if seconds is None or threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        raise _TimedOut

    handler, began = signal.signal(signal.SIGALRM, interrupt), time.monotonic()
    left, interval = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL if handler is None else handler)
        if left:
            left = max(left - (time.monotonic() - began), 1e-6)
            signal.setitimer(signal.ITIMER_REAL, left, interval)


def _as_answer(operation: str, case: Case, value: Any) -> Answer:
    if operation == "sign":
        return as_bytes(b"" if value is False else value, "the signature")
    if operation == "keygen":
        is_pair = isinstance(value, tuple | list) and len(value) == 2
        public = as_bytes(value[0] if is_pair else value, "the public key")
        has_private = is_pair and isinstance(case.expected, tuple)
        return (public, as_bytes(value[1], "the private key")) if has_private else public
    if not isinstance(value, int | np.bool_ | np.integer) or value not in (0, 1):
        shown = value if isinstance(value, int | None) else type(value).__name__
        raise TypeError(f"verify must return True or False, not {shown}")
    return bool(value)


def _raised(error: BaseException) -> NoAnswer:
    frames = traceback.extract_tb(error.__traceback__)[1:]
    place = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    text = traceback.format_exception_only(error)[-1].strip()
    return NoAnswer("error", f"raised {text[:200]}{place}")


def _call(
    operation: str, function: Callable[..., Any], case: Case, timeout: float | None
) -> Answer | NoAnswer:
    began = time.monotonic()
    try:
        with _time_limit(timeout):
            value = function(*case.arguments.values())
        if timeout and time.monotonic() - began > timeout:  # It could not be interrupted.
            raise _TimedOut
    except _TimedOut:
        return NoAnswer("timeout", f"no answer within {timeout:g} s")
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # also sys.exit, and a panic in a Rust extension
        # This is a verdict, in the manner of our own keys and those of pyca/cryptography.
        refused = operation == "verify" and type(error).__name__ == "InvalidSignature"
        return False if refused else _raised(error)
    try:
        return _as_answer(operation, case, value)
    except TypeError as error:
        return NoAnswer("error" if value is None else "crash", str(error))


def ask(
    operation: str,
    function: Callable[..., Any],
    kinds: list[Kind],
    timeout: float | None,
    advance: Advance,
) -> Answers:
    """Every call's answer. A timeout ends its kind, and two end the operation."""
    answers: Answers = {}
    skipped, timeouts = NoAnswer("skipped", "left out after a timeout"), 0
    for kind in kinds:
        given = answers[kind.name] = [skipped] * len(kind.calls)
        for index, case in enumerate(kind.calls if timeouts < _MOST_TIMEOUTS else ()):
            answer = given[index] = _call(operation, function, case, timeout)
            if isinstance(answer, NoAnswer) and answer.how == "timeout":
                timeouts += 1
                break
        advance(len(kind.cases))
    return answers
