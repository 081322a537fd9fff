"""The keys and messages that a seed stands for. Stored results depend on these definitions."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dilithium_lab._checks import whole_number
from dilithium_lab.core import footprint, scenarios, schemes, tally
from dilithium_lab.core.backends import choose_backend
from dilithium_lab.core.combinations import resolve
from dilithium_lab.core.configuration import Configuration
from dilithium_lab.core.keys import PrivateKey, Signer
from dilithium_lab.core.schemes import Scheme
from dilithium_lab.core.strategies import Strategy, as_strategy

DEFAULT_KEYS = 256
MAX_KEYS = 2**16
MAX_SEED = 2**64 - 1
_KEPT_BYTES = 48 * 2**20  # of expanded keys for one workload; any others are expanded when used


def _derive(purpose: bytes, length: int, *numbers: int) -> bytes:
    fields = b"".join(number.to_bytes(8, "little") for number in numbers)
    return hashlib.shake_256(b"dilithium-lab " + purpose + fields).digest(length)


@dataclass(frozen=True)
class Workload:
    """Signature i is of `message(i)` under `key(i % keys)`: deterministic, with no context.

    `backend` is None for the best one of whichever CPU does the work.
    """

    scheme: Scheme
    strategy: Strategy
    seed: int
    keys: int
    backend: str | None
    scenario: int = 2  # changes what is reported, and no signature

    @classmethod
    def of(
        cls,
        scheme: Scheme | str,
        strategy: Strategy | str | None = None,
        *,
        seed: int = 0,
        keys: int = DEFAULT_KEYS,
        backend: str | None = None,
        scenario: int = 2,
    ) -> Workload:
        """A workload from a user's arguments, which are checked."""
        chosen = schemes.scheme(scheme)
        resolve(strategy, chosen)
        return cls(
            chosen,
            as_strategy(strategy),
            whole_number(seed, "seed", 0, MAX_SEED),
            whole_number(keys, "keys", 1, MAX_KEYS),
            None if backend is None else choose_backend(backend),
            scenarios.checked(scenario, as_strategy(strategy)),
        )

    @property
    def resolved(self) -> Strategy:
        """The strategy, with the scheme's own order filled in."""
        return resolve(self.strategy, self.scheme)

    @property
    def identity(self) -> dict[str, Any]:
        """What decides the signatures. Defaults are left out, so a new field changes nothing."""
        defaults = dataclasses.asdict(Strategy())
        fields = dataclasses.asdict(self.resolved)
        return {
            "scheme": self.scheme.name,
            "strategy": {name: value for name, value in fields.items() if value != defaults[name]},
            "seed": self.seed,
            "keys": self.keys,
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
        return self.prefix + index.to_bytes(8, "little")

    def key(self, number: int) -> PrivateKey:
        """A key that anyone can derive from the seed."""
        seed = _derive(b"key", self.scheme.seed_bytes, self.seed, number)
        return self.scheme.keygen(seed, backend=self.backend)

    def signer(self, number: int) -> Signer:
        """That key with the strategy. It stays expanded from one chunk to the next."""
        return _keyring(self).signer(number)

    def by_key(self, start: int, stop: int) -> Iterator[tuple[int, range]]:
        """Each key that signs for some start <= i < stop, and those indices."""
        for first in range(start, min(start + self.keys, stop)):
            yield first % self.keys, range(first, stop, self.keys)

    def series(self, start: int, stop: int) -> Iterator[tuple[Signer, range]]:
        """As `by_key`, with each key's signer."""
        signer = _keyring(self).signer
        return ((signer(number), indices) for number, indices in self.by_key(start, stop))


class _Keyring:
    def __init__(self, workload: Workload) -> None:
        self._workload = workload
        self.config = Configuration(workload.scheme, workload.strategy, workload.backend)
        each = footprint.key_bytes(self.config) + 2 * workload.scheme.private_key_bytes
        self._capacity = _KEPT_BYTES // each
        self._kept: dict[int, Signer] = {}

    def signer(self, number: int) -> Signer:
        if (signer := self._kept.get(number)) is None:
            signer = Signer(self.config, self._workload.key(number), experimental=True)
            # Keys come round in a cycle, where evicting the oldest would never give a hit.
            if number < self._capacity:
                signer = self._kept.setdefault(number, signer)
        return signer


_keyring = functools.lru_cache(maxsize=2)(_Keyring)
