"""Verifying with a public key."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from dilithium_lab._checks import as_bytes
from dilithium_lab.core import _calls
from dilithium_lab.core.binding import parts
from dilithium_lab.core.binding.errors import InvalidSignature, failure, succeed
from dilithium_lab.core.binding.native import ffi, lib, pointer_to
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.choices.strategies import Strategy, as_strategy
from dilithium_lab.core.operations.holder import KeyHolder
from dilithium_lab.core.primitives import messages as formatted

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Verifying(KeyHolder):
    """A public key's ways to verify."""

    __slots__ = ("_others", "_raw")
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
            message = formatted.external(self._config.scheme, data, context, prehash)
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
        message = formatted.from_digest(self._config.scheme, digest, context, prehash)
        self._verify(signature, *message, strategy)

    def verify_mu(
        self, signature: bytes, mu: bytes, *, strategy: Strategy | str | None = None
    ) -> None:
        """The counterpart of `sign_mu`."""
        self._verify(signature, *formatted.from_mu(self._config.scheme, mu), strategy)

    def verify_internal(
        self, signature: bytes, data: bytes, *, strategy: Strategy | str | None = None
    ) -> None:
        """The counterpart of `sign_internal`."""
        self._verify(signature, *formatted.internal(data), strategy)

    def verify_many(
        self,
        signatures: Iterable[bytes],
        messages: Iterable[bytes],
        context: bytes | None = None,
        *,
        threads: int | None = None,
    ) -> NDArray[np.bool_]:
        """Whether each signature is valid for its message, on `threads` threads (default: all)."""
        import numpy as np

        key, size = pointer_to(self._expand()), self._config.signature_bytes
        prefix = formatted.prefix(self._config.scheme, context)
        claimed = parts.byte_strings(signatures, "signatures")
        batch = parts.byte_strings(messages, "messages")
        if len(claimed) != len(batch):
            raise ValueError(f"there are {len(claimed)} signatures for {len(batch)} messages")
        wrong_length = np.fromiter(map(len, claimed), np.int64, len(claimed)) != size
        for index in np.flatnonzero(wrong_length):
            claimed[index] = bytes(size)
        valid = np.zeros(len(batch), np.bool_)

        def verify_part(part: slice) -> None:
            out, joined = ffi.from_buffer("uint8_t[]", valid[part]), b"".join(claimed[part])
            data = parts.end_to_end(batch[part])
            succeed(lib.dl_key_verify_many(key, out, joined, prefix, len(prefix), *data))

        parts.in_parts(verify_part, len(batch), threads)
        valid[wrong_length] = False
        return valid

    def _expand(self, strategy: Strategy | str | None = None) -> _calls.Key:
        """The key in C for a strategy, made on first use."""
        if strategy is None:
            return self._handle or self._keep(
                _calls.new_key(self._config.address, self._raw, False)
            )
        strategy = as_strategy(strategy)
        if strategy not in self._others:
            config = Configuration(self._config.scheme, strategy, self._config.backend)
            handle = _calls.new_key(config.address, self._raw, False)
            self._others.setdefault(strategy, (config, handle))
        return self._others[strategy][1]

    def _verify(
        self, signature: bytes, prefix: bytes | None, data: bytes, strategy: Strategy | str | None
    ) -> None:
        key, size = self._expand(strategy), self._config.signature_bytes
        if type(signature) is not bytes:
            signature = as_bytes(signature, "signature")
        if len(signature) != size:
            raise InvalidSignature(
                "length",
                f"{self._config.scheme.name} signatures have {size} bytes, not {len(signature)}",
            )
        if status := _calls.verify(key, signature, prefix, data):
            raise failure(status)
