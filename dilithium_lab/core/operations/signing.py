"""`dl.Signer`: signing with a private key under one strategy, or with a variant."""

from __future__ import annotations

import os
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING, Any, NoReturn

from dilithium_lab._checks import as_bytes, flag
from dilithium_lab.core import _calls
from dilithium_lab.core.binding import parts
from dilithium_lab.core.binding.errors import failure
from dilithium_lab.core.binding.native import ffi, lib, pointer_to
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.choices.variant import Rule, Variant
from dilithium_lab.core.operations.holder import KeyHolder
from dilithium_lab.core.operations.pool import Pool
from dilithium_lab.core.primitives import messages as formatted
from dilithium_lab.core.sets import beta

if TYPE_CHECKING:
    from dilithium_lab.core.loop.trace import Trace

_EFFECTS = {
    "compatible": "is compatible: its signatures verify, but are not the standard's bytes",
    "biased": "is biased: its signatures verify, but leak the private key",
    "unknown": "is a variant, of unknown kind: its signatures may leak the private key",
}


class Signer(KeyHolder):
    """A private key with a strategy or a variant, from `key.signer`. It signs as a key does.

    A variant's signatures may not verify, and may give the key away.
    """

    __slots__ = ("__weakref__", "_expanded", "_experimental", "_seed", "_throwaway", "_variant")
    _seed: bytes | None

    def __init__(
        self,
        config: Configuration,
        key: Signer,
        experimental: bool,
        variant: Variant | None = None,
        throwaway: bool = False,
    ) -> None:
        """Anyone can derive a `throwaway` key, so a variant loses nothing by repeating a mask."""
        self._config, self._variant, self._throwaway = config, variant, throwaway
        self._expanded: bytes = key._expanded
        self._seed, self._handle = key._seed, None
        self._experimental = flag(experimental, "experimental")
        self._refuse_unless_asked()

    @property
    def strategy(self) -> Rule:
        """The variant, or the strategy with the scheme's own order filled in."""
        return self._variant or self._config.strategy

    @property
    def nbytes(self) -> int:
        """The bytes that hold A and the secrets between signatures, or 0 if nothing does.

        It is the size on the back end that needs the most.
        """
        config = self._config
        if config.streams or config.scenario == 1:
            return 0
        params, strategy = ffi.addressof(config.c, "params"), ffi.addressof(config.c, "strategy")
        return int(lib.dl_signer_table_bytes(params, strategy))

    def precompute(self, attempts: int, packed: bool = False) -> Pool:
        """A pool of that many attempts (y, w0, w1), computed before the messages are known.

        `packed` stores them in bit fields. The signer must have been made with experimental=True.

        A pool holds up to 100,000 attempts. It needs an expanded key, and refuses nonce reuse.
        """
        if self._variant:
            raise ValueError("a variant has no pool")
        return Pool(self, attempts, flag(packed, "packed"), self._experimental)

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
        message = formatted.external(self._config.scheme, data, context, prehash)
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
        message = formatted.from_digest(self._config.scheme, digest, context, prehash)
        return self._sign(*message, deterministic, rnd)

    def sign_mu(self, mu: bytes, *, deterministic: bool = False, rnd: bytes | None = None) -> bytes:
        """Sign a message representative, such as `public_key.mu` gives."""
        return self._sign(*formatted.from_mu(self._config.scheme, mu), deterministic, rnd)

    def sign_internal(
        self, data: bytes, *, deterministic: bool = False, rnd: bytes | None = None
    ) -> bytes:
        """Sign a formatted message with no prefix (FIPS 204, Algorithm 7). Meant for tests."""
        return self._sign(*formatted.internal(data), deterministic, rnd)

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
        deterministic = flag(deterministic, "deterministic")
        self._expand()  # once, and not in each thread
        prefix = formatted.prefix(self._config.scheme, context)
        batch = tuple(parts.byte_strings(messages, "messages"))
        made = parts.in_parts(
            lambda part: self._sign_each(prefix, batch[part], deterministic), len(batch), threads
        )
        return list(chain.from_iterable(made))

    def trace(
        self,
        data: bytes,
        context: bytes | None = None,
        *,
        rnd: bytes | None = None,
        prehash: str | None = None,
        interface: str = "pure",
    ) -> Trace:
        """Sign `data`, deterministically unless `rnd` is given, and keep every attempt.

        With `interface` "internal", `data` is the formatted message M'; with "mu" it is mu; and
        with "digest" it is the digest under `prehash`.

        A trace holds the masks, so it gives away the private key.
        """
        return self._trace(formatted.under(self.scheme, interface, data, context, prehash), rnd)

    def _refuse_unless_asked(self) -> None:
        """Every way to sign passes here before the key reaches C."""
        if self._experimental:
            return
        scheme, rule = self._config.scheme, self.strategy
        if rule.kind != "standard":
            effect = f"{rule.name} {_EFFECTS[rule.kind]}"
            raise ValueError(f"{effect}. Pass experimental=True to use it")
        if self._config.leaks:
            raise ValueError(
                f"{scheme.name} is biased: {beta.shortfall(scheme)} "
                "Pass experimental=True to use it, as in key.signer(experimental=True)"
            )

    def _trace(self, message: formatted.Message, rnd: bytes | None = None) -> Trace:
        if self._variant:
            raise ValueError("a variant has no trace; dl.attempts gives the same values")
        self._refuse_unless_asked()
        from dilithium_lab.core.loop.trace import record  # loads numpy

        rnd = None if rnd is None else self._given_rnd(rnd, False)
        return record(self._config, self._expanded, self._seed, message, rnd)

    def _expand(self) -> _calls.Key:
        """The key in C, made on first use."""
        if self._handle:
            return self._handle
        self._refuse_unless_asked()
        return self._keep(_calls.new_key(self._config.address, self._expanded, True))

    def _key(self) -> Any:
        """That dl_key, for cffi."""
        return pointer_to(self._expand())

    def _sign_each(
        self, prefix: bytes | None, items: tuple[bytes, ...], deterministic: bool
    ) -> list[bytes]:
        """One thread's part of a batch."""
        rnd = None if deterministic else os.urandom(len(items) * self._config.rnd_bytes)
        if self._variant:
            return self._sign_by(self._variant, prefix, items, rnd)
        if isinstance(result := _calls.sign_many(self._expand(), prefix, items, rnd), int):
            raise failure(result)
        return result

    def _sign_by(
        self, variant: Variant, prefix: bytes | None, items: tuple[bytes, ...], rnd: bytes | None
    ) -> list[bytes]:
        from dilithium_lab.core.loop import driver  # loads numpy

        if rnd is None and not self._throwaway:
            raise ValueError(
                "a variant takes neither deterministic=True nor rnd: it would share its masks with "
                "the standard signer, and two signatures on one mask give away the key"
            )
        return driver.sign(self._config, variant, self._expand(), (prefix, list(items)), rnd)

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
        pool: _calls.Pointer | None = None,
    ) -> bytes:
        if self._variant:
            if rnd is not None and self._throwaway:
                raise ValueError("a variant takes no rnd")
            repeatable = flag(deterministic, "deterministic") or rnd is not None
            return self._sign_each(prefix, (data,), repeatable)[0]
        if rnd is not None:
            rnd = self._given_rnd(rnd, deterministic)
        elif deterministic is False or not flag(deterministic, "deterministic"):
            rnd = os.urandom(self._config.rnd_bytes)
        if self._handle or pool or self._config.leaks:
            result = _calls.sign(self._handle or self._expand(), prefix, data, rnd, pool)
        else:
            address = self._config.address
            handle, result = _calls.new_key_and_sign(address, self._expanded, prefix, data, rnd)
            self._keep(handle)
        if isinstance(result, int):
            raise failure(result)
        return result

    def __repr__(self) -> str:
        name = (self._variant or self._config.given).name
        kind = beta.kind_on(self.scheme, self.strategy.kind)
        return f"<Signer {self.scheme.name}, {name} ({kind}), on {self.backend}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("private keys are not pickled: pass the seed or the expanded bytes instead")
