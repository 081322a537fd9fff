"""`dl.check`."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from dilithium_lab import _progress
from dilithium_lab._checks import real_number
from dilithium_lab.conformance import functions
from dilithium_lab.conformance.cases import TIMEOUT
from dilithium_lab.conformance.library import Library
from dilithium_lab.conformance.report import CheckReport
from dilithium_lab.conformance.suite import SIZE, Suite
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme

_LONGEST_TIMEOUT = 1e6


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
    suite = Suite.of(Library.of(schemes.scheme(scheme), interface, lacks), given, size, seed)
    total = sum(len(kind.cases) for kinds in suite.kinds.values() for kind in kinds)
    with _progress.progress(total, "Checking", show=progress) as advance:
        answers = {
            name: functions.ask(name, given[name], kinds, timeout, advance)
            for name, kinds in suite.kinds.items()
        }
    return CheckReport.of(suite, answers)
