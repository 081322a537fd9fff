"""What can be timed, and the keys, messages and signatures that every contender is given."""

import hashlib
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from dilithium_lab._names import choose
from dilithium_lab.core.binding import arrays
from dilithium_lab.core.binding.backends import choose_backend
from dilithium_lab.core.choices import scenarios
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.choices.strategies import Strategy
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.probes.stopwatch import (
    MESSAGE_BYTES,
    Stopwatch,
    Times,
    kernel_names,
    time_kernel,
)

Batch = Callable[[bytes], Times]
"""Runs one operation for each message, and returns their nanoseconds."""

OPERATIONS = ("keygen", "sign", "verify", "sign_many", "verify_many")
MANY = 512  # messages in a batch of sign_many or verify_many, as Python hands them to the core
_KERNEL_BATCH_NS = 300_000


def messages_for(seed: int, round_: int, count: int) -> bytes:
    """`count` distinct messages, end to end. A smaller count gives the first of them."""
    return hashlib.shake_128(f"messages {seed} {round_}".encode()).digest(count * MESSAGE_BYTES)


def split(joined: bytes, size: int = MESSAGE_BYTES) -> list[bytes]:
    """The items of `size` bytes that lie end to end in `joined`."""
    return [joined[start : start + size] for start in range(0, len(joined), size)]


@lru_cache(maxsize=32)
def key_for(scheme: schemes.Scheme, seed: int) -> PrivateKey:
    """A throwaway key."""
    return scheme.keygen(hashlib.shake_128(f"key {seed}".encode()).digest(scheme.seed_bytes))


@lru_cache(maxsize=32)
def signatures_for(scheme: schemes.Scheme, seed: int, messages: bytes) -> bytes:
    """That key's signatures of the messages, end to end, for timing verification."""
    signer = key_for(scheme, seed).signer(experimental=True)
    return b"".join(signer.sign_many(split(messages), deterministic=True, threads=1))


class Task(Protocol):
    """Something to time. It is pickled, and started in each fresh process."""

    @property
    def batch(self) -> int | None:
        """Operations in a batch, if not the benchmark's usual number."""

    @property
    def threads(self) -> int:
        """The threads that it keeps busy."""

    def __hash__(self) -> int:
        """Equal tasks are timed once."""

    def start(self, seed: int) -> Batch:
        """Do the set-up that is not to be timed."""


@dataclass(frozen=True)
class Operation:
    """One of OPERATIONS, timed inside the C core.

    `scenario` 1 includes the key's expansion in each operation, 2 leaves it out, and 3 times only
    the online part of signing from a pool. Signing is deterministic, so that strategies with the
    same bytes run the same attempts, unless it is `hedged`.
    """

    name: str
    scheme: schemes.Scheme | str
    strategy: Strategy | str | None = None
    backend: str | None = None
    _: KW_ONLY
    scenario: int = 1
    packed: bool = False
    hedged: bool = False

    threads = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", choose(self.name, OPERATIONS, "operation"))
        scenarios.checked(self.scenario, self.configuration().strategy)
        if self.pool and self.name != "sign":
            raise ValueError("a pool is for signing")

    @property
    def pool(self) -> bool:
        return self.scenario == 3

    @property
    def batch(self) -> int | None:
        return MANY if self.name.endswith("_many") else None

    def configuration(self) -> Configuration:
        """A new one. Its `backend` is the one that really runs. A batch shares one key."""
        scheme, held = schemes.scheme(self.scheme), 2 if self.batch else self.scenario
        return Configuration(scheme, self.strategy, self.backend, scenario=held, packed=self.packed)

    def start(self, seed: int, config: Configuration | None = None) -> Batch:
        config = config or self.configuration()
        scheme = config.scheme
        watch = Stopwatch(config, key_for(scheme, seed), hedged=self.hedged)
        if self.pool:
            return lambda messages: watch.sign_from_pool(messages, self.packed)
        run: Callable[..., Times] = getattr(watch, self.name)
        if self.name.startswith("verify"):
            return lambda messages: run(messages, signatures_for(scheme, seed, messages))
        return run


@dataclass(frozen=True)
class Kernel:
    """One of `kernel_names()`. A batch is one sample: the mean of as many calls as fill 0.3 ms.

    `strategy` gives the method of the products. `ifma` is that of `dl.kernels.reduce_tailored`.
    """

    name: str
    scheme: schemes.Scheme | str
    backend: str | None = None
    strategy: Strategy | str = "reference"
    ifma: bool | None = None

    batch = 1
    threads = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", choose(self.name, kernel_names(), "kernel"))

    @property
    def available(self) -> bool:
        """Whether the back end runs this kernel and strategy, and the CPU has this form."""
        config = Configuration(schemes.scheme(self.scheme), self.strategy, self.backend)
        if config.backend != choose_backend(self.backend) or (self.ifma and not arrays.has_ifma()):
            return False
        return self._timer()(messages_for(0, 0, 1), 1) > 0

    def start(self, seed: int) -> Batch:
        time = self._timer()
        if not (first := time(messages_for(seed, 0, 1), 16)):
            raise ValueError(f"the {self.backend} back end has no kernel {self.name}")
        calls = max(4, round(_KERNEL_BATCH_NS / first))
        return lambda message: np.array([time(message, calls)])

    def _timer(self) -> Callable[[bytes, int], float]:
        config = Configuration(schemes.scheme(self.scheme), self.strategy, self.backend)
        if self.ifma is not None:
            config.c.kernels = arrays.table(self.backend, self.ifma)
        index = kernel_names().index(self.name)
        return lambda seed, calls: time_kernel(config, index, seed, calls)
