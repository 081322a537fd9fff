"""The ways to sign, with a variant in place of the C loop."""

from __future__ import annotations

import os
from collections.abc import Iterable
from itertools import chain
from typing import NoReturn

from dilithium_lab._checks import flag
from dilithium_lab.core import batches
from dilithium_lab.core.messages import Message
from dilithium_lab.core.messages import prefix as _prefix
from dilithium_lab.core.signing import Signing
from dilithium_lab.core.variant import Variant


class VariantSigning(Signing):
    __slots__ = ()
    _variant: Variant
    _throwaway: bool  # anyone can derive the key, so that nothing is lost by repeating a mask

    def _sign_each(self, prefix: bytes | None, items: list[bytes], repeatable: bool) -> list[bytes]:
        from dilithium_lab.core import driver  # loads numpy

        if repeatable and not self._throwaway:
            raise ValueError(
                "a variant takes neither deterministic=True nor rnd: it would share its masks with "
                "the standard signer, and two signatures on one mask give away the key"
            )
        rnd = None if repeatable else os.urandom(len(items) * self._config.rnd_bytes)
        return driver.sign(self._config, self._variant, self._expand(), (prefix, items), rnd)

    def _sign(
        self,
        prefix: bytes | None,
        data: bytes,
        deterministic: bool,
        rnd: bytes | None,
        pool: int = 0,
    ) -> bytes:
        if rnd is not None and self._throwaway:
            raise ValueError("a variant takes no rnd")
        repeatable = flag(deterministic, "deterministic") or rnd is not None
        return self._sign_each(prefix, [data], repeatable)[0]

    def sign_many(
        self,
        messages: Iterable[bytes],
        context: bytes | None = None,
        *,
        deterministic: bool = False,
        threads: int | None = None,
    ) -> list[bytes]:
        prefix, batch = (
            _prefix(self._config.scheme, context),
            batches.byte_strings(messages, "messages"),
        )
        repeatable = flag(deterministic, "deterministic")
        parts = batches.in_parts(
            lambda part: self._sign_each(prefix, batch[part], repeatable), len(batch), threads
        )
        return list(chain.from_iterable(parts))

    def _trace(self, message: Message, rnd: bytes | None = None) -> NoReturn:
        raise ValueError("a variant has no trace; dl.attempts gives the same values")
