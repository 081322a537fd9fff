"""Signing with a private key under one strategy."""

from __future__ import annotations

import os
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING, Any, NoReturn, Self

from dilithium_lab._checks import as_bytes, flag
from dilithium_lab.core import _calls
from dilithium_lab.core.binding import parts
from dilithium_lab.core.binding.errors import failure
from dilithium_lab.core.binding.native import pointer_to
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.primitives import messages

if TYPE_CHECKING:
    from dilithium_lab.core.loop.trace import Trace


class Signing:
    """What a private key and a signer share: the ways to sign."""

    __slots__ = ("__weakref__", "_config", "_expanded", "_handle", "_seed")
    _config: Configuration
    _expanded: bytes
    _handle: _calls.Key | None
    _seed: bytes | None

    def sign(
        self,
        data: bytes,
        context: bytes | None = None,
        *,
        deterministic: bool = False,
        rnd: bytes | None = None,
        prehash: str | None = None,
    ) -> bytes:
        """Sign `data`, hedged with OS randomness unless `deterministic` or `rnd` is given.

        `context` has at most 255 bytes. `prehash` names a hash, such as "SHA2-512", and signs the
        digest of `data` (HashML-DSA). Only ML-DSA has those two.
        """
        if context is None and prehash is None and type(data) is bytes:
            return self._sign(self._config.empty_prefix, data, deterministic, rnd)
        message = messages.external(self._config.scheme, data, context, prehash)
        return self._sign(*message, deterministic, rnd)

    def sign_digest(
        self,
        digest: bytes,
        context: bytes | None = None,
        *,
        prehash: str,
        deterministic: bool = False,
        rnd: bytes | None = None,
    ) -> bytes:
        """As `sign` with `prehash`, given the message's digest under that hash."""
        message = messages.from_digest(self._config.scheme, digest, context, prehash)
        return self._sign(*message, deterministic, rnd)

    def sign_mu(self, mu: bytes, *, deterministic: bool = False, rnd: bytes | None = None) -> bytes:
        """Sign a message representative, such as `public_key.mu` gives."""
        return self._sign(*messages.from_mu(self._config.scheme, mu), deterministic, rnd)

    def sign_internal(
        self, data: bytes, *, deterministic: bool = False, rnd: bytes | None = None
    ) -> bytes:
        """Sign a formatted message with no prefix (FIPS 204, Algorithm 7). Meant for tests."""
        return self._sign(*messages.internal(data), deterministic, rnd)

    def sign_many(
        self,
        messages: Iterable[bytes],
        context: bytes | None = None,
        *,
        deterministic: bool = False,
        threads: int | None = None,
    ) -> list[bytes]:
        """Sign each message, side by side in the lanes, on `threads` threads (default: all).

        `messages` is any iterable of byte strings, but not a numpy string array, which drops
        trailing zero bytes.
        """
        return _sign_many(self, messages, context, flag(deterministic, "deterministic"), threads)

    def trace(
        self,
        data: bytes,
        context: bytes | None = None,
        *,
        rnd: bytes | None = None,
        prehash: str | None = None,
    ) -> Trace:
        """Sign `data`, deterministically unless `rnd` is given, and keep every attempt.

        A trace holds the masks, so it gives away the private key.
        """
        return self._trace(messages.external(self._config.scheme, data, context, prehash), rnd)

    def _trace(self, message: messages.Message, rnd: bytes | None = None) -> Trace:
        from dilithium_lab.core.loop.trace import record  # loads numpy

        rnd = None if rnd is None else self._given_rnd(rnd, False)
        return record(self._config, self._expanded, self._seed, message, rnd)

    def _expand(self) -> _calls.Key:
        """The key in C, made on first use. The first thread to make one wins."""
        if self._handle is None:
            handle = _calls.new_key(self._config.address, self._expanded, True)
            if self._handle is None:
                self._handle = handle
        return self._handle

    def _key(self) -> Any:
        """That dl_key, for cffi."""
        return pointer_to(self._expand())

    def _sign_each(
        self, prefix: bytes, items: tuple[bytes, ...], deterministic: bool
    ) -> list[bytes]:
        """One thread's part of a batch."""
        rnd = None if deterministic else os.urandom(len(items) * self._config.rnd_bytes)
        if isinstance(result := _calls.sign_many(self._expand(), prefix, items, rnd), int):
            raise failure(result)
        return result

    def _given_rnd(self, rnd: bytes, deterministic: bool) -> bytes:
        if deterministic:
            raise ValueError("give deterministic=True or rnd, not both")
        return as_bytes(rnd, "rnd", self._config.rnd_bytes)

    def _sign(
        self,
        prefix: bytes | None,
        data: bytes,
        deterministic: bool,
        rnd: bytes | None,
        pool: int = 0,
    ) -> bytes:
        """`pool` is the address of a dl_pool."""
        if rnd is not None:
            rnd = self._given_rnd(rnd, deterministic)
        elif deterministic is False or not flag(deterministic, "deterministic"):
            rnd = os.urandom(self._config.rnd_bytes)
        if self._handle or pool:
            result = _calls.sign(self._handle or self._expand(), prefix, data, rnd, pool)
        else:
            address = self._config.address
            handle, result = _calls.new_key_and_sign(address, self._expanded, prefix, data, rnd)
            if self._handle is None:
                self._handle = handle
        if isinstance(result, int):
            raise failure(result)
        return result

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("private keys are not pickled: pass the seed or the expanded bytes instead")


def _sign_many(
    signing: Signing,
    items: Iterable[bytes],
    context: bytes | None,
    deterministic: bool,
    threads: int | None,
) -> list[bytes]:
    signing._expand()  # once, and not in each thread
    prefix = messages.prefix(signing._config.scheme, context)
    batch = tuple(parts.byte_strings(items, "messages"))
    made = parts.in_parts(
        lambda part: signing._sign_each(prefix, batch[part], deterministic), len(batch), threads
    )
    return list(chain.from_iterable(made))
