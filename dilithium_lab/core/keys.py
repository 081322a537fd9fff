"""Private and public keys. Each expands on first use, and keeps the result."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from dilithium_lab._checks import as_bytes
from dilithium_lab.core import _calls, batches, messages
from dilithium_lab.core.configuration import Configuration, default_configuration
from dilithium_lab.core.errors import InvalidSignature, failure
from dilithium_lab.core.native import ffi, lib, pointer_to
from dilithium_lab.core.signers import Signer, Signing
from dilithium_lab.core.strategies import Strategy, as_strategy

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from dilithium_lab.core.schemes import Scheme


class PrivateKey(Signing):
    """From `scheme.keygen`, `scheme.private_key` or `dl.load_key`. It signs with `fastest`."""

    __slots__ = ("_public",)
    _public: PublicKey | bytes | None

    def __init__(self, scheme: Scheme, expanded: bytes, backend: str | None = None) -> None:
        config = self._config = default_configuration(scheme, backend)
        if type(expanded) is not bytes or len(expanded) != config.private_key_bytes:
            what = f"an expanded {scheme.name} private key"
            expanded = as_bytes(expanded, what, scheme.private_key_bytes)
        if not _calls.in_range(config.address, expanded):
            raise ValueError(
                f"not a {scheme.name} private key: a coefficient of s1 or s2 is out of range"
            )
        self._expanded = expanded
        self._handle = self._public = self._seed = None

    def private_bytes_raw(self) -> bytes:
        """The seed. Raises ValueError for a key that was made from its expanded encoding."""
        if self._seed is None:
            raise ValueError(
                "this key was made from its expanded encoding, which does not hold the seed; "
                "use expanded_bytes()"
            )
        return self._seed

    def expanded_bytes(self) -> bytes:
        """The standard's encoding of the private key."""
        return self._expanded

    def public_key(self) -> PublicKey:
        """The public key. Raises ValueError if the parts of an expanded key disagree."""
        if self._public is None:
            raw = bytes(self.scheme.public_key_bytes)
            if status := lib.dl_host_derive_public_key(self._config.c, raw, self._expanded):
                raise failure(status)
            self._public = raw
        if isinstance(public := self._public, bytes):
            public = self._public = PublicKey(self.scheme, public, self.backend)
        return public

    def signer(
        self,
        strategy: Strategy | str | None = None,
        experimental: bool = False,
        max_attempts: int | None = None,
        *,
        expansion: str = "cached",
    ) -> Signer:
        """This key with a strategy: a preset's name or a `dl.Strategy`.

        A strategy that is not `standard`, and a pool, need `experimental`. After `max_attempts`
        rejections signing raises `dl.AttemptsExceeded`. `expansion` is how A and the secrets are
        held: "cached", "packed" (in 23 bits), or "online" (expanded for each signature).
        """
        config = Configuration(
            self.scheme, strategy, self.backend, expansion=expansion, max_attempts=max_attempts
        )
        return Signer(config, self, experimental)

    @property
    def _tr(self) -> bytes:
        return self._expanded[64 : 64 + self.scheme._params.tr_bytes]

    def __repr__(self) -> str:
        return f"<PrivateKey {self.scheme.name}, on {self.backend}>"


def generate(
    scheme: Scheme, seed: bytes | None, backend: str | None, strategy: Strategy | str | None
) -> PrivateKey:
    """See `Scheme.keygen`."""
    key = PrivateKey.__new__(PrivateKey)  # its ranges need no check
    config = key._config = default_configuration(scheme, backend)
    if strategy is not None:
        config = Configuration(scheme, strategy, backend)
    if seed is None:
        seed = os.urandom(config.seed_bytes)
    elif type(seed) is not bytes or len(seed) != config.seed_bytes:
        seed = as_bytes(seed, f"a seed for {scheme.name}", scheme.seed_bytes)
    result = _calls.keygen(config.address, seed)
    if isinstance(result, int):
        raise failure(result)
    key._public, key._expanded = result
    key._seed, key._handle = seed, None
    return key


class PublicKey:
    """From `key.public_key`, `scheme.public_key` or `dl.load_key`."""

    __slots__ = ("_config", "_handle", "_others", "_raw")

    def __init__(self, scheme: Scheme, raw: bytes, backend: str | None = None) -> None:
        config = self._config = default_configuration(scheme, backend)
        if type(raw) is not bytes or len(raw) != config.public_key_bytes:
            raw = as_bytes(raw, f"a {scheme.name} public key", scheme.public_key_bytes)
        self._raw = raw
        self._handle: _calls.Key | None = None
        self._others: dict[Strategy, tuple[Configuration, _calls.Key]] = {}

    @property
    def scheme(self) -> Scheme:
        """The parameter set."""
        return self._config.scheme

    @property
    def backend(self) -> str:
        """The back end that verifies."""
        return self._config.backend

    def public_bytes_raw(self) -> bytes:
        """The standard's encoding of the public key."""
        return self._raw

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
            message = messages.external(self.scheme, data, context, prehash)
            self._verify(signature, *message, strategy)

    def verify_mu(
        self, signature: bytes, mu: bytes, *, strategy: Strategy | str | None = None
    ) -> None:
        """The counterpart of `sign_mu`."""
        self._verify(signature, *messages.from_mu(self.scheme, mu), strategy)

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

    @property
    def _tr(self) -> bytes:
        return hashlib.shake_256(self._raw).digest(self.scheme._params.tr_bytes)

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
            config = Configuration(self.scheme, strategy, self.backend)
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
                "length", f"{self.scheme.name} signatures have {size} bytes, not {len(signature)}"
            )
        if status := _calls.verify(key, signature, prefix, data):
            raise failure(status)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PublicKey):
            return NotImplemented
        return (self.scheme, self._raw) == (other.scheme, other._raw)

    def __hash__(self) -> int:
        return hash(self._raw)

    def __copy__(self) -> PublicKey:
        return self

    def __deepcopy__(self, memo: object) -> PublicKey:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the back end, which the CPU that loads it may lack."""
        return PublicKey, (self.scheme, self._raw)

    def __repr__(self) -> str:
        return f"<PublicKey {self.scheme.name}, on {self.backend}>"


def _verify_many(
    public: PublicKey,
    signatures: Iterable[bytes],
    items: Iterable[bytes],
    context: bytes | None,
    threads: int | None,
) -> NDArray[np.bool_]:
    import numpy as np

    key, size = pointer_to(public._key()), public.scheme.signature_bytes
    prefix = messages.prefix(public.scheme, context)
    claimed = batches.byte_strings(signatures, "signatures")
    batch = batches.byte_strings(items, "messages")
    if len(claimed) != len(batch):
        raise ValueError(f"there are {len(claimed)} signatures for {len(batch)} messages")
    wrong_length = np.fromiter(map(len, claimed), np.int64, len(claimed)) != size
    for index in np.flatnonzero(wrong_length):
        claimed[index] = bytes(size)
    valid = np.zeros(len(batch), np.bool_)

    def verify_part(part: slice) -> None:
        out, joined = ffi.from_buffer("uint8_t[]", valid[part]), b"".join(claimed[part])
        data = batches.end_to_end(batch[part])
        if status := lib.dl_key_verify_many(key, out, joined, prefix, len(prefix), *data):
            raise failure(status)

    batches.in_parts(verify_part, len(batch), threads)
    valid[wrong_length] = False
    return valid
