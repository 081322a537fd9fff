"""The ways to sign, with a variant in place of the C loop."""

from __future__ import annotations

import os
from typing import NoReturn

from dilithium_lab._checks import flag
from dilithium_lab.core.choices.variant import Variant
from dilithium_lab.core.operations.signing import Signing
from dilithium_lab.core.primitives.messages import Message


class VariantSigning(Signing):
    __slots__ = ()
    _variant: Variant
    _throwaway: bool  # anyone can derive the key, so that nothing is lost by repeating a mask

    def _sign_each(
        self, prefix: bytes | None, items: tuple[bytes, ...], deterministic: bool
    ) -> list[bytes]:
        from dilithium_lab.core.loop import driver  # loads numpy

        if deterministic and not self._throwaway:
            raise ValueError(
                "a variant takes neither deterministic=True nor rnd: it would share its masks with "
                "the standard signer, and two signatures on one mask give away the key"
            )
        rnd = None if deterministic else os.urandom(len(items) * self._config.rnd_bytes)
        return driver.sign(self._config, self._variant, self._expand(), (prefix, list(items)), rnd)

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
        return self._sign_each(prefix, (data,), repeatable)[0]

    def _trace(self, message: Message, rnd: bytes | None = None) -> NoReturn:
        raise ValueError("a variant has no trace; dl.attempts gives the same values")
