"""`dl.check`: putting the cases to the user's Python functions."""

import contextlib
import math
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from dilithium_lab import _progress
from dilithium_lab._checks import as_bytes, real_number
from dilithium_lab.conformance.cases import TIMEOUT, Answer, Answers, Case, Kind, NoAnswer
from dilithium_lab.conformance.library import Library
from dilithium_lab.conformance.report import CheckReport
from dilithium_lab.conformance.suite import SIZE, Suite
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme

_LONGEST_TIMEOUT = 1e6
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
    advance: _progress.Advance,
) -> Answers:
    """Every call's answer. A timeout ends its kind, and two end the operation."""
    answers: Answers = []
    timeouts = 0
    for kind in kinds:
        end = len(answers) + len(kind.calls)
        for call in kind.calls if timeouts < _MOST_TIMEOUTS else ():
            answers.append(answer := _call(operation, function, call, timeout))
            if isinstance(answer, NoAnswer) and answer.how == "timeout":
                timeouts += 1
                break
        answers += [NoAnswer("skipped", "left out after a timeout")] * (end - len(answers))
        advance(len(kind.cases))
    return answers


def checked_timeout(timeout: float | None) -> float | None:
    """The seconds, or None for no limit."""
    if timeout is None or (seconds := real_number(timeout, "timeout")) == math.inf:
        return None
    if not 0 < seconds <= _LONGEST_TIMEOUT:
        raise ValueError(f"timeout must be above 0 and at most {_LONGEST_TIMEOUT:g}, got {timeout}")
    return seconds


def check(
    scheme: Scheme | str,
    keygen: Callable[[bytes], Any] | None = None,
    sign: Callable[[bytes, bytes, bytes, bytes], Any] | None = None,
    verify: Callable[[bytes, bytes, bytes, bytes], Any] | None = None,
    *,
    interface: str = "pure",
    lacks: Iterable[str] = (),
    size: int = SIZE,
    seed: int = 0,
    timeout: float | None = TIMEOUT,
    progress: bool = True,
) -> CheckReport:
    """Test another implementation of ML-DSA, on each side of the standard's every comparison.

    Give any of the three functions. All their arguments are bytes:

    - `keygen(seed)` returns `(public_key, expanded_private_key)`;
    - `sign(expanded_private_key, message, context, rnd)` returns the signature;
    - `verify(public_key, message, signature, context)` returns True or False.

    `interface` is "pure", "internal" (the message is M'), "mu" (it is mu), or a pre-hash such as
    "SHA2-512". `lacks` names what the library cannot do: "expanded-key" (keygen returns the public
    key alone, and sign gets the seed), "rnd", "deterministic", "context", "long-message" and
    "non-acvp".

    An exception from a function is a failed case, and so is a call that takes more than
    `timeout` seconds. `size` random inputs, which `seed` decides, follow the aimed ones.

    >>> report = check("ML-DSA-44", verify=lambda *arguments: True)
    >>> report.ok, report.failures[0].kind
    (False, 'another message or key')
    """
    offered = {"keygen": keygen, "sign": sign, "verify": verify}
    given: dict[str, Callable[..., Any]] = {n: f for n, f in offered.items() if f is not None}
    if not given:
        raise ValueError("there is nothing to check: give keygen, sign or verify")
    for name, function in given.items():
        if not callable(function):
            raise TypeError(f"{name} must be a function, not {type(function).__name__}")
    timeout = checked_timeout(timeout)
    suite = Suite(Library.of(schemes.scheme(scheme), interface, lacks), given, size, seed)
    total = sum(len(kind.cases) for kinds in suite.kinds.values() for kind in kinds)
    with _progress.progress(total, "Checking", show=progress) as advance:
        answers = {n: ask(n, given[n], kinds, timeout, advance) for n, kinds in suite.kinds.items()}
    return CheckReport.of(suite, answers)
