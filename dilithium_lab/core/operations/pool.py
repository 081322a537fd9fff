"""Offline/online signing (Ravi et al., Scenario 3). An entry used twice gives away the key."""

from __future__ import annotations

import os
import threading
import weakref
from typing import Any, NoReturn

from dilithium_lab._checks import whole_number
from dilithium_lab.core.binding.errors import succeed
from dilithium_lab.core.binding.native import address_of, ffi, lib
from dilithium_lab.core.choices import scenarios
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.primitives import messages
from dilithium_lab.core.sets.parameters import c_params

MOST_ENTRIES = 100_000
_ENTRIES_PER_SEED = 256  # well within the mask counter, and quick enough for Ctrl-C
_LIVE: weakref.WeakSet[Pool] = weakref.WeakSet()


def _refuse_unfit(config: Configuration, experimental: bool) -> None:
    if not experimental:
        raise ValueError(
            "a pool's signatures verify, but are not the standard's bytes. "
            "Make the signer with experimental=True"
        )
    scenarios.checked(3, config.strategy)
    if config.scenario == 1:
        raise ValueError("a pool needs the expanded key, which scenario 1 does not keep")


class Pool:
    """Precomputed attempts, from `signer.precompute`. Each is used once, and wiped.

    Threads may share a pool. It is empty in a forked child, and cannot be copied or pickled.
    """

    def __init__(self, signer: Any, attempts: int, packed: bool, experimental: bool) -> None:
        _refuse_unfit(signer._config, experimental)
        self._signer, self._scheme = signer, signer._config.scheme
        self._capacity = whole_number(attempts, "attempts", 1, MOST_ENTRIES)
        size = self._capacity * lib.dl_pool_entry_bytes(c_params(self._scheme), packed)
        self._entries = ffi.new("uint8_t[]", size)
        self._pool = ffi.new("dl_pool *", {"entries": self._entries, "packed": packed})
        self._lock = threading.Lock()
        # At exit a daemon thread might still be signing, and a wiped mask would expose the key.
        weakref.finalize(self, lib.dl_wipe, self._entries, size).atexit = False
        _LIVE.add(self)
        self.refill()

    @property
    def nbytes(self) -> int:
        """The size of the memory that holds the entries."""
        return len(self._entries)

    @property
    def misses(self) -> int:
        """The attempts that were computed online because the pool was empty."""
        return int(self._pool.misses)

    def __len__(self) -> int:
        """The attempts that are left."""
        return int(self._pool.count)

    def refill(self) -> None:
        """Compute new attempts, from OS randomness, in place of those that were used."""
        while True:
            with self._lock:
                count = min(self._capacity - len(self), _ENTRIES_PER_SEED)
                if not count:
                    return
                key = self._signer._key()
                succeed(lib.dl_key_fill_pool(key, self._pool, count, os.urandom(64)))

    def sign(
        self,
        data: bytes,
        context: bytes | None = None,
        *,
        deterministic: bool = False,
        rnd: bytes | None = None,
        prehash: str | None = None,
    ) -> bytes:
        """Sign as a key does, from the pool while it lasts. Refuses `deterministic` and `rnd`."""
        if deterministic or rnd is not None:
            raise ValueError(
                "a pool's masks are drawn before the message is known, "
                "so it takes neither deterministic=True nor rnd"
            )
        message = messages.external(self._scheme, data, context, prehash)
        with self._lock:
            signature: bytes = self._signer._sign(*message, False, None, address_of(self._pool))
        return signature

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a pool cannot be copied or pickled: an entry that signs twice gives away the key"
        )

    def __repr__(self) -> str:
        return f"<Pool {self._scheme.name}, {len(self)} of {self._capacity} attempts left>"


def _empty_pools() -> None:
    for pool in _LIVE:
        pool._lock = threading.Lock()  # its holder was not forked
        pool._pool.count = 0
        lib.dl_wipe(pool._entries, pool.nbytes)


os.register_at_fork(after_in_child=_empty_pools)
