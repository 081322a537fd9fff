"""The package's own exceptions, and the C core's statuses as exceptions."""

from dilithium_lab.core.binding.native import lib


class InvalidSignature(Exception):
    """A signature did not verify. `reason` is "length", "hint", "norm" or "challenge"."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason

    def __str__(self) -> str:
        return f"invalid signature ({self.reason}): {self.args[1]}"


class AttemptsExceeded(RuntimeError):
    """Signing reached its cap on attempts, and gave no signature."""


_REFUSALS = {
    lib.DL_BAD_HINT: ("hint", "the hints are not in their one valid encoding"),
    lib.DL_BAD_NORM: ("norm", "a coefficient of z is not below gamma1 - beta"),
    lib.DL_BAD_CHALLENGE: ("challenge", "the challenge is not that of this key and message"),
}


def failure(status: int) -> Exception:
    """The exception for a dl_status other than DL_OK."""
    if status in _REFUSALS:
        return InvalidSignature(*_REFUSALS[status])
    if status == lib.DL_ATTEMPTS_EXCEEDED:
        return AttemptsExceeded(
            "no attempt was accepted within the cap: max_attempts, and at most 65536 / l"
        )
    if status == lib.DL_BAD_KEY:
        return ValueError("the private key's parts disagree: t0 or tr is not that of s1 and s2")
    if status == lib.DL_NO_MEMORY:
        return MemoryError()
    return ValueError("the C core does not support this combination of scheme and strategy")


def succeed(status: int) -> None:
    """Raise the `failure` of a dl_status, unless it is DL_OK."""
    if status:
        raise failure(status)
