"""A scheme and its keys, which share a module because each hands out the others.

Their work is in parameters.py, signing.py and verifying.py. A key expands on first use, and keeps
the result.
"""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, BinaryIO

from dilithium_lab._checks import as_bytes
from dilithium_lab.core import _calls
from dilithium_lab.core.binding.backends import choose_backend
from dilithium_lab.core.binding.errors import failure, succeed
from dilithium_lab.core.binding.native import lib
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.choices.strategies import Strategy
from dilithium_lab.core.choices.variant import Rule, Variant, as_rule
from dilithium_lab.core.operations.signing import Signer as Signer
from dilithium_lab.core.operations.verifying import Verifying
from dilithium_lab.core.primitives import messages
from dilithium_lab.core.sets.parameters import Parameters, c_params

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from dilithium_lab.core.binding.arrays import Polys
    from dilithium_lab.core.primitives.encodings import PrivateParts, Signature


@dataclass(frozen=True, init=False, eq=False, repr=False)  # it adds no field
class Scheme(Parameters):
    """A parameter set. Get one from `dl.scheme`, and vary it with `replace`.

    `base` names the published set that it is, or that it was made from.
    """

    def keygen(
        self,
        seed: bytes | None = None,
        *,
        backend: str | None = None,
        strategy: Strategy | str | None = None,
    ) -> PrivateKey:
        """A key from `seed` (32 bytes, or 96 in round 2), or from OS randomness.

        `strategy` chooses how the key is computed, as with "low-memory". It changes no byte.
        """
        key = PrivateKey.__new__(PrivateKey)  # its ranges need no check
        config = key._config = self._configuration(backend)
        if strategy is not None:
            config = Configuration(self, strategy, backend)
        if seed is None:
            seed = os.urandom(config.seed_bytes)
        elif type(seed) is not bytes or len(seed) != config.seed_bytes:
            seed = as_bytes(seed, f"a seed for {self.name}", self.seed_bytes)
        result = _calls.keygen(config.address, seed)
        if isinstance(result, int):
            raise failure(result)
        key._public, key._expanded = result
        key._seed, key._handle = seed, None
        return key

    def private_key(self, expanded: bytes, *, backend: str | None = None) -> PrivateKey:
        """A key from its expanded encoding. Only the length and the ranges are checked."""
        return PrivateKey(self, expanded, backend)

    def public_key(self, raw: bytes, *, backend: str | None = None) -> PublicKey:
        """A public key from its encoding."""
        return PublicKey(self, raw, backend)

    def decode_signature(self, signature: bytes) -> Signature:
        """FIPS 204, Algorithm 27: c_tilde as bytes, and z and h as arrays.

        Raises ValueError for a wrong length or malformed hints. The bound on z is not checked.
        """
        from dilithium_lab.core.primitives import encodings  # loads numpy

        return encodings.decode(self._configuration(None), signature)

    def encode_signature(self, c_tilde: bytes, z: ArrayLike, h: ArrayLike) -> bytes:
        """Algorithm 26, the inverse of that. Raises ValueError for a part that does not fit."""
        from dilithium_lab.core.primitives import encodings

        return encodings.encode(self._configuration(None), c_tilde, z, h)

    @cached_property
    def _configurations(self) -> dict[str | None, Configuration]:
        """Those of the default strategy, by back end."""
        return {}

    def _configuration(self, backend: str | None) -> Configuration:
        """That of the default strategy, made once for each back end."""
        try:
            return self._configurations[backend]
        except (KeyError, TypeError):
            name = None if backend is None else choose_backend(backend)
            return self._configurations.setdefault(name, Configuration(self, None, name))


class PrivateKey(Signer):
    """From `scheme.keygen`, `scheme.private_key` or `dl.load_key`. It signs with `fastest`."""

    __slots__ = ("_public",)
    scheme: Scheme
    _public: PublicKey | bytes | None
    # A signer's slots, as constants: they then cost key generation nothing.
    _variant, _experimental, _throwaway = None, False, False

    def __init__(self, scheme: Scheme, expanded: bytes, backend: str | None = None) -> None:
        config = self._config = scheme._configuration(backend)
        if type(expanded) is not bytes or len(expanded) != config.private_key_bytes:
            what = f"an expanded {scheme.name} private key"
            expanded = as_bytes(expanded, what, scheme.private_key_bytes)
        if lib.dl_check_private_key(expanded, c_params(scheme)):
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
            succeed(lib.dl_host_derive_public_key(self._config.c, raw, self._expanded))
            self._public = raw
        if isinstance(public := self._public, bytes):
            public = self._public = PublicKey(self.scheme, public, self.backend)
        return public

    def _parts(self) -> PrivateParts:
        from dilithium_lab.core.primitives import encodings

        return encodings.private_parts(self.scheme, self._expanded)

    @property
    def s1(self) -> Polys:
        """The first secret, of shape (l, 256)."""
        return self._parts().s1

    @property
    def s2(self) -> Polys:
        """The second secret, of shape (k, 256)."""
        return self._parts().s2

    @property
    def t0(self) -> Polys:
        """The low part of t = A s1 + s2 = 2^d t1 + t0, of shape (k, 256)."""
        return self._parts().t0

    @property
    def t1(self) -> Polys:
        """That of the public key."""
        return self.public_key().t1

    @property
    def A_hat(self) -> Polys:
        """That of the public key."""
        return self.public_key().A_hat

    def signer(
        self,
        strategy: Rule | str | None = None,
        experimental: bool = False,
        max_attempts: int | None = None,
        *,
        scenario: int = 2,
        packed: bool = False,
    ) -> Signer:
        """This key with a strategy: a preset's name, a `dl.Strategy` or a `dl.Variant`.

        A strategy that is not `standard`, a set that is `biased`, and a pool need `experimental`.
        After `max_attempts` rejections signing raises `dl.AttemptsExceeded`.

        In `scenario` 1 each signature expands A and the secrets anew. In 2, the default, they are
        kept, in 23 bits a coefficient if `packed`. So they are in 3, where `precompute` then makes
        the pool.
        """
        if isinstance(strategy := as_rule(strategy), Variant):
            if (scenario, packed) != (2, False):
                raise ValueError("a variant signs only in scenario 2, with the key not packed")
            config = Configuration(self.scheme, None, self.backend, max_attempts=max_attempts)
            return Signer(config, self, experimental, strategy)
        config = Configuration(
            self.scheme, strategy, self.backend, max_attempts, scenario=scenario, packed=packed
        )
        return Signer(config, self, experimental)

    @property
    def _tr(self) -> bytes:
        return self._expanded[64 : 64 + self.scheme.tr_bytes]

    def __repr__(self) -> str:
        return f"<PrivateKey {self.scheme.name}, on {self.backend}>"


def private_key_of(scheme: Scheme, key: object) -> PrivateKey:
    """A user's argument `key`, if it is a private key of that scheme."""
    if not isinstance(key, PrivateKey):
        raise TypeError(f"key must be a private key, not {type(key).__name__}")
    if key.scheme != scheme:
        raise ValueError(f"the key is for {key.scheme.name}, not for {scheme.name}")
    return key


class PublicKey(Verifying):
    """From `key.public_key`, `scheme.public_key` or `dl.load_key`."""

    __slots__ = ()
    scheme: Scheme

    def __init__(self, scheme: Scheme, raw: bytes, backend: str | None = None) -> None:
        config = self._config = scheme._configuration(backend)
        if type(raw) is not bytes or len(raw) != config.public_key_bytes:
            raw = as_bytes(raw, f"a {scheme.name} public key", scheme.public_key_bytes)
        self._raw = raw
        self._handle = None
        self._others = {}

    def public_bytes_raw(self) -> bytes:
        """The standard's encoding of the public key."""
        return self._raw

    @property
    def t1(self) -> Polys:
        """The high part of t = A s1 + s2, of shape (k, 256)."""
        from dilithium_lab.core.primitives import encodings

        return encodings.public_parts(self.scheme, self._raw)[1]

    @property
    def A_hat(self) -> Polys:
        """The matrix A in the NTT domain, in [0, q), of shape (k, l, 256)."""
        from dilithium_lab.core.primitives import kernels

        return kernels.expand_a(self.scheme, self._raw[:32], backend=self.backend)

    def mu(
        self, data: bytes | BinaryIO, context: bytes | None = None, *, prehash: str | None = None
    ) -> bytes:
        """The external mu of `data`, for `sign_mu` and `verify_mu`: 64 bytes (48 before round 3.1).

        `data` is bytes or a binary file, which is read from its position on, in constant memory.
        """
        return messages.stream_mu(self.scheme, self._tr, messages.chunks_of(data), context, prehash)

    @property
    def _tr(self) -> bytes:
        return hashlib.shake_256(self._raw).digest(self.scheme.tr_bytes)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PublicKey):
            return NotImplemented
        return (self.scheme, self._raw) == (other.scheme, other._raw)

    def __hash__(self) -> int:
        return hash(self._raw)

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the back end, which the CPU that loads it may lack."""
        return PublicKey, (self.scheme, self._raw)

    def __repr__(self) -> str:
        return f"<PublicKey {self.scheme.name}, on {self.backend}>"
