"""The keys and messages that a seed stands for. Stored results depend on these definitions."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

from dilithium_lab._checks import whole_number
from dilithium_lab.core.choices.combinations import resolve
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.choices.strategies import FASTEST, Strategy
from dilithium_lab.core.choices.variant import Rule, Variant
from dilithium_lab.core.loop import driver
from dilithium_lab.core.loop.batch import Array, LiveBatch
from dilithium_lab.core.operations.keys import PrivateKey, PublicKey, Signer
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.probes import tally
from dilithium_lab.core.sets import beta
from dilithium_lab.simulation.own import Own
from dilithium_lab.simulation.user_code import UserCode

T = TypeVar("T")
DEFAULT_KEYS = 256
MAX_KEYS = 2**16
MAX_SEED = 2**64 - 1
MAX_SIGNATURES = 10**12
_BLOCK = 256  # keys in a call of `rounds`, which holds all of them expanded
_KEPT_BYTES = 48 * 2**20  # of expanded keys for one workload; any others are expanded when used


def _derive(purpose: bytes, length: int, *numbers: int) -> bytes:
    fields = b"".join(number.to_bytes(8, "little") for number in numbers)
    return hashlib.shake_256(b"dilithium-lab " + purpose + fields).digest(length)


@dataclass(frozen=True)
class Workload:
    """Signature i is of `message(i)` under `key(i % keys)`: deterministic, with no context.

    `backend` is None for the best one of whichever CPU does the work. With a `variant`,
    `strategy` is only the standard signer whose stages it drives; `rule` is what really signs.
    """

    scheme: Scheme
    strategy: Strategy
    seed: int
    keys: int
    backend: str | None
    scenario: int = 2  # changes what is reported, and no signature
    variant: Variant | None = None
    own: Own | None = None
    code: str | None = None  # the digest of a user's own shape of mask

    def count(self, signatures: int | None, default: int | None = None) -> int:
        """How many signatures to make: one for each of the user's messages, if there are such."""
        if self.own and self.own.messages:
            if signatures not in (None, given := len(self.own.messages)):
                raise ValueError(f"signatures is {signatures}, but there are {given} messages")
            return given
        if signatures is None and default is None:
            raise TypeError("give the number of signatures, or messages")
        return whole_number(
            default if signatures is None else signatures, "signatures", 1, MAX_SIGNATURES
        )

    @property
    def rule(self) -> Rule:
        """The variant, or else the strategy as it was given."""
        return self.variant or self.strategy

    @property
    def kind(self) -> str:
        """That of the rule on this scheme."""
        return beta.kind_on(self.scheme, (self.variant or self.resolved).kind)

    @property
    def has_own_key(self) -> bool:
        return self.own is not None and self.own.has_key

    @property
    def resolved(self) -> Strategy:
        """The strategy, with the scheme's own order filled in."""
        return resolve(self.strategy, self.scheme)

    @functools.cached_property
    def user_code(self) -> UserCode | None:
        return UserCode(self.variant.name, self.variant.functions) if self.variant else None

    def __getstate__(self) -> dict[str, Any]:
        """A pickle of `user_code` would give copies of the functions, and not those that run."""
        return {name: value for name, value in vars(self).items() if name != "user_code"}

    @property
    def identity(self) -> dict[str, Any]:
        """What decides the signatures. Defaults are left out, so a new field changes nothing."""
        defaults = dataclasses.asdict(Strategy())
        fields = dataclasses.asdict(self.resolved) | ({"mask": None} if self.code else {})
        mask = self.resolved.mask
        return {
            # Stores without this entry hold wrongly drawn masks, and must not be found.
            **({"cut-offs": "fresh"} if mask and mask._is_wide(self.scheme) else {}),
            "scheme": self.scheme.name,
            "strategy": {name: value for name, value in fields.items() if value != defaults[name]},
            "seed": self.seed,
            "keys": self.keys,
            **({"mask": self.code} if self.code else {}),
            **({"variant": self.user_code} if self.variant else {}),
            **(self.own.identity if self.own else {}),
        }

    @property
    def config(self) -> Configuration:
        """That of every signer, in this process."""
        return _keyring(self).config

    @functools.cached_property
    def prefix(self) -> bytes:
        """What every message starts with."""
        return _derive(b"message", tally.STEM_BYTES, self.seed)

    def message(self, index: int) -> bytes:
        """The message of signature `index`."""
        return self._messages([index])[0]

    def _messages(self, indices: Sequence[int]) -> list[bytes]:
        if self.own and (own := self.own.messages):
            return [own[whole_number(index, "index", 0, len(own) - 1)] for index in indices]
        prefix = self.prefix
        return [prefix + index.to_bytes(8, "little") for index in indices]

    def key(self, number: int) -> PrivateKey:
        """The user's own key, or one that anyone can derive from the seed."""
        if self.own and self.has_own_key:
            return self.scheme.private_key(self.own.key.expanded_bytes(), backend=self.backend)
        seed = _derive(b"key", self.scheme.seed_bytes, self.seed, number)
        return self.scheme.keygen(seed, backend=self.backend)

    def signer(self, number: int) -> Signer:
        """That key with the rule. It stays expanded from one chunk to the next."""
        ring = _keyring(self)
        standard = ring.signer(number)
        if not self.variant:
            return standard
        signer = Signer(ring.config, standard, True, self.variant, not self.has_own_key)
        signer._handle = standard._expand()  # they share a config, so one expansion serves both
        return signer

    def by_key(self, start: int, stop: int) -> Iterator[tuple[int, range]]:
        """Each key that signs for some start <= i < stop, and those indices."""
        for first in range(start, min(start + self.keys, stop)):
            yield first % self.keys, range(first, stop, self.keys)

    def series(self, start: int, stop: int) -> Iterator[tuple[Signer, range]]:
        """As `by_key`, with each key's signer, for work in C."""
        if self.variant:
            raise ValueError(f"this runs in C, so it cannot take the variant {self.variant.name!r}")
        signer = _keyring(self).signer
        return ((signer(number), indices) for number, indices in self.by_key(start, stop))

    def rounds(self, indices: Sequence[int]) -> Iterator[LiveBatch]:
        """Every attempt of those signatures, as `driver.rounds` gives them. See `blocks`."""
        s = self.resolved  # its other fields change no value
        quickest = FASTEST.replace(order=s.order, nonce=s.nonce, mask=s.mask)
        ring = _keyring(self if self.variant else dataclasses.replace(self, strategy=quickest))
        keys = self._keys_of(np.array(indices), lambda n: ring.signer(n)._expand())
        message = ring.config.empty_prefix, self._messages(indices)
        hedged = self.own and self.own.hedged and self.own.rnd(indices, ring.config.rnd_bytes)
        variant = self.variant or driver.STANDARD
        yield from driver.rounds(ring.config, variant, keys, indices, message, hedged or None)

    def public_keys(self, indices: Array) -> driver.Keys:
        """The public key of each of those signatures."""
        ring = _keyring(self)
        return self._keys_of(indices, lambda n: ring.public_key(n)._expand())

    def _keys_of(self, indices: Array, handle: Callable[[int], Any]) -> driver.Keys:
        numbers, places = np.unique(indices % self.keys, return_inverse=True)
        return driver.Keys(list(map(handle, numbers.tolist())), places)

    def blocks(self, start: int, stop: int, most: int = _BLOCK) -> Iterator[list[int]]:
        """The indices in portions for `rounds`, key by key, under about _BLOCK keys each."""
        size = min(most, _BLOCK * max(1, (stop - start) // self.keys))
        indices = chain.from_iterable(series for _, series in self.by_key(start, stop))
        while block := list(islice(indices, size)):
            yield block


class _Keyring:
    def __init__(self, workload: Workload) -> None:
        self._workload = workload
        self.config = Configuration(workload.scheme, workload.strategy, workload.backend)
        each = self.config.key_bytes + 2 * workload.scheme.private_key_bytes
        self._capacity = _KEPT_BYTES // each
        self._signers: dict[int, Signer] = {}
        self._public_keys: dict[int, PublicKey] = {}

    def _kept(self, kept: dict[int, T], number: int, made: T) -> T:
        # Keys come round in a cycle, where evicting the oldest would never give a hit.
        return kept.setdefault(number, made) if number < self._capacity else made

    def signer(self, number: int) -> Signer:
        return self._signers.get(number) or self._kept(
            self._signers, number, Signer(self.config, self._workload.key(number), True)
        )

    def public_key(self, number: int) -> PublicKey:
        return self._public_keys.get(number) or self._kept(
            self._public_keys, number, self._workload.key(number).public_key()
        )


_shared = functools.lru_cache(maxsize=2)(_Keyring)


def _keyring(workload: Workload) -> _Keyring:
    """That of a user's own key lasts no longer than the workload."""
    if workload.own and workload.has_own_key:
        rings: dict[Strategy, _Keyring] = workload.own.keyrings
        if workload.strategy not in rings:
            # A keyring that held `own` would refer to itself, and so delay the key's wiping.
            alone = dataclasses.replace(workload, own=Own(workload.own.key, None, hedged=False))
            rings.setdefault(workload.strategy, _Keyring(alone))
        return rings[workload.strategy]
    return _shared(dataclasses.replace(workload, variant=None, own=None))
