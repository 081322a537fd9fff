"""Verifying with a public key."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from dilithium_lab._checks import as_bytes
from dilithium_lab.core import _calls
from dilithium_lab.core.binding import parts
from dilithium_lab.core.binding.errors import InvalidSignature, failure
from dilithium_lab.core.binding.native import ffi, lib, pointer_to
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.choices.strategies import Strategy, as_strategy
from dilithium_lab.core.primitives import messages

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Verifying:
    """A public key's ways to verify."""

    __slots__ = ("_config", "_handle", "_others", "_raw")
    _config: Configuration
    _handle: _calls.Key | None
    _others: dict[Strategy, tuple[Configuration, _calls.Key]]
    _raw: bytes

    def verify(
        self,
        signature: bytes,
        data: bytes,
        context: bytes | None = None,
        *,
        prehash: str | None = None,
        strategy: Strategy | str | None = None,
    ) -> None:
        """Raise `dl.InvalidSignature` unless `signature` is valid for `data`.

        `strategy` chooses how that is computed, as with "low-memory". It changes no verdict.
        """
        if context is None and prehash is None and type(data) is bytes:
            self._verify(signature, self._config.empty_prefix, data, strategy)
        else:
            message = messages.external(self._config.scheme, data, context, prehash)
            self._verify(signature, *message, strategy)

    def verify_digest(
        self,
        signature: bytes,
        digest: bytes,
        context: bytes | None = None,
        *,
        prehash: str,
        strategy: Strategy | str | None = None,
    ) -> None:
        """The counterpart of `sign_digest`."""
        message = messages.from_digest(self._config.scheme, digest, context, prehash)
        self._verify(signature, *message, strategy)

    def verify_mu(
        self, signature: bytes, mu: bytes, *, strategy: Strategy | str | None = None
    ) -> None:
        """The counterpart of `sign_mu`."""
        self._verify(signature, *messages.from_mu(self._config.scheme, mu), strategy)

    def verify_internal(
        self, signature: bytes, data: bytes, *, strategy: Strategy | str | None = None
    ) -> None:
        """The counterpart of `sign_internal`."""
        self._verify(signature, *messages.internal(data), strategy)

    def verify_many(
        self,
        signatures: Iterable[bytes],
        messages: Iterable[bytes],
        context: bytes | None = None,
        *,
        threads: int | None = None,
    ) -> NDArray[np.bool_]:
        """Whether each signature is valid for its message, on `threads` threads (default: all)."""
        return _verify_many(self, signatures, messages, context, threads)

    def _key(self, strategy: Strategy | str | None = None) -> _calls.Key:
        """The key in C for a strategy, made on first use."""
        if strategy is None:
            if self._handle is None:
                handle = _calls.new_key(self._config.address, self._raw, False)
                if self._handle is None:  # unless another thread was first
                    self._handle = handle
            return self._handle
        strategy = as_strategy(strategy)
        if strategy not in self._others:
            config = Configuration(self._config.scheme, strategy, self._config.backend)
            handle = _calls.new_key(config.address, self._raw, False)
            self._others.setdefault(strategy, (config, handle))
        return self._others[strategy][1]

    def _verify(
        self, signature: bytes, prefix: bytes | None, data: bytes, strategy: Strategy | str | None
    ) -> None:
        key, size = self._key(strategy), self._config.signature_bytes
        if type(signature) is not bytes:
            signature = as_bytes(signature, "signature")
        if len(signature) != size:
            raise InvalidSignature(
                "length",
                f"{self._config.scheme.name} signatures have {size} bytes, not {len(signature)}",
            )
        if status := _calls.verify(key, signature, prefix, data):
            raise failure(status)


def _verify_many(
    public: Verifying,
    signatures: Iterable[bytes],
    items: Iterable[bytes],
    context: bytes | None,
    threads: int | None,
) -> NDArray[np.bool_]:
    import numpy as np

    key, size = pointer_to(public._key()), public._config.scheme.signature_bytes
    prefix = messages.prefix(public._config.scheme, context)
    claimed = parts.byte_strings(signatures, "signatures")
    batch = parts.byte_strings(items, "messages")
    if len(claimed) != len(batch):
        raise ValueError(f"there are {len(claimed)} signatures for {len(batch)} messages")
    wrong_length = np.fromiter(map(len, claimed), np.int64, len(claimed)) != size
    for index in np.flatnonzero(wrong_length):
        claimed[index] = bytes(size)
    valid = np.zeros(len(batch), np.bool_)

    def verify_part(part: slice) -> None:
        out, joined = ffi.from_buffer("uint8_t[]", valid[part]), b"".join(claimed[part])
        data = parts.end_to_end(batch[part])
        if status := lib.dl_key_verify_many(key, out, joined, prefix, len(prefix), *data):
            raise failure(status)

    parts.in_parts(verify_part, len(batch), threads)
    valid[wrong_length] = False
    return valid
