"""One signature, attempt by attempt, as the C core's loop made it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.core.configuration import Configuration
from dilithium_lab.core.errors import failure
from dilithium_lab.core.native import ffi, lib

if TYPE_CHECKING:
    import pandas as pd

    from dilithium_lab.core.messages import Message
    from dilithium_lab.core.signers import Signing

OUTCOMES = ("accept", "z", "r0", "ct0", "hint")
_COUNTS = (
    *("mask_polynomials", "keccak", "aes_blocks", "ntt", "inverse_ntt"),
    *("pointwise", "products", "table_passes", "coefficients"),
)
_USUAL_ATTEMPTS = 32  # a longer signature is made twice: once to learn its length


@dataclass(frozen=True, eq=False)
class Attempt:
    """One pass through the loop."""

    outcome: str
    nonces: tuple[int, ...]
    redrawn: int
    failed_polynomial: int | None
    counts: dict[str, int] = field(repr=False)

    @property
    def accepted(self) -> bool:
        """Whether it passed all four checks."""
        return self.outcome == "accept"


class Trace(Sequence[Attempt]):
    """The attempts of one signature."""

    def __init__(self, attempts: list[Attempt], signature: bytes) -> None:
        self._attempts = attempts
        self.signature = signature

    def __len__(self) -> int:
        return len(self._attempts)

    @overload
    def __getitem__(self, index: int) -> Attempt: ...
    @overload
    def __getitem__(self, index: slice) -> list[Attempt]: ...
    def __getitem__(self, index: int | slice) -> Attempt | list[Attempt]:
        return self._attempts[index]

    def to_frame(self) -> pd.DataFrame:
        """A row for each attempt."""
        import pandas as pd

        return pd.DataFrame(
            {"attempt": index, "outcome": a.outcome, "nonces": a.nonces, **a.counts}
            for index, a in enumerate(self)
        )


def _observable(signer: Signing) -> tuple[Configuration, Any]:
    config = signer._config
    if not config.streams:
        return config, signer._key()
    strategy = type(config.strategy)(
        order=config.strategy.order, nonce=config.strategy.nonce, mask=config.strategy.mask
    )
    cap = config.c.strategy.max_attempts or None
    full = Configuration(config.scheme, strategy, config.backend, max_attempts=cap)
    return full, full.private_handle(signer._expanded)


def record(signer: Signing, message: Message, rnd: bytes | None) -> Trace:
    """Sign `message` and keep every attempt."""
    config, key = _observable(signer)
    scheme = config.scheme
    signature = bytes(scheme.signature_bytes)
    held = [
        ffi.NULL if b is None else ffi.from_buffer("uint8_t[]", b)
        for b in (*message, rnd, signature)
    ]
    request = ffi.new("dl_request *", {"rnd": held[2], "signature": held[3]})
    request.message = (
        held[0],
        len(message.prefix or b""),
        held[1],
        len(message.data),
        message.prefix is None,
    )
    capacity = _USUAL_ATTEMPTS
    while True:
        facts = ffi.new("dl_trace_attempt[]", capacity)
        polynomials: NDArray[np.int32] = np.empty(
            (capacity, scheme.l + 2 * scheme.k + 1, 256), np.int32
        )
        view = ffi.from_buffer("int32_t[]", polynomials)
        kept = ffi.new("dl_trace *", (capacity, facts, view))
        options = ffi.new("dl_sign_options *", lib.dl_trace_options(kept))
        if status := lib.dl_key_sign_requests(key, request, 1, options):
            raise failure(status)
        if kept.count <= capacity:
            break
        capacity = kept.count
    attempts = [
        Attempt(
            OUTCOMES[f.outcome],
            tuple(f.nonce[0 : scheme.l]),
            f.redrawn,
            f.failed_polynomial if OUTCOMES[f.outcome] in ("z", "r0") else None,
            {name: getattr(f.counts, name) for name in _COUNTS},
        )
        for f in facts[0 : kept.count]
    ]
    return Trace(attempts, signature)
