"""The C core's timed loops, on a throwaway key. Times are in nanoseconds."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dilithium_lab._checks import as_bytes
from dilithium_lab.core import _calls
from dilithium_lab.core.binding.errors import succeed
from dilithium_lab.core.binding.native import ffi, holding, lib, point, pointer_to
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.sets.parameters import c_params

Times = NDArray[np.float64]

MESSAGE_BYTES: int = lib.DL_TIMED_MESSAGE_BYTES
STAGES = ("expand", "seed", "mask", "commit", "challenge", "respond")
WATCHED_KERNELS = ("keccak", "ntt", "inverse_ntt", "dot")
_POOL_ENTRIES = 64  # a signature of a published scheme needs more once in 30,000 at worst


def compiler() -> str:
    """The compiler that built the core."""
    return str(ffi.string(lib.dl_compiler()).decode().strip())


def kernel_names() -> list[str]:
    """The kernels that can be timed alone."""
    names = itertools.takewhile(bool, map(lib.dl_timed_kernel_name, itertools.count()))
    return [ffi.string(name).decode() for name in names]


def time_kernel(config: Configuration, index: int, seed: bytes, calls: int) -> float:
    """The mean time of a call of kernel_names()[index], or 0 if the back end lacks it."""
    time = ffi.new("double *")
    seed = as_bytes(seed, "seed", MESSAGE_BYTES)
    succeed(lib.dl_time_kernel(time, config.c, index, seed, calls))
    return float(time[0])


class Stopwatch:
    """Runs one configuration. Each method takes messages of MESSAGE_BYTES, end to end."""

    def __init__(self, config: Configuration, key: PrivateKey, *, hedged: bool = False) -> None:
        self._config, self._hedged = config, hedged
        self._raw = key.public_key().public_bytes_raw()
        self._private = pointer_to(_calls.new_key(config.address, key.expanded_bytes(), True))
        self._public = pointer_to(_calls.new_key(config.address, self._raw, False))
        self.signatures = np.empty(0, np.uint8)  # begins with those that were last made

    def keygen(self, messages: bytes) -> Times:
        """The time of each key generation, with the messages as seeds."""
        return self._run(lib.dl_time_keygen, messages)

    def sign(self, messages: bytes) -> Times:
        """The time of each signature."""
        return self._run(lib.dl_time_sign, messages, self._private, ffi.NULL, 0)

    def sign_from_pool(self, messages: bytes, packed: bool) -> Times:
        """The online time of each signature, from a pool that is refilled between them."""
        size = _POOL_ENTRIES * lib.dl_pool_entry_bytes(c_params(self._config.scheme), packed)
        entries = ffi.new("uint8_t[]", size)
        pool = ffi.new("dl_pool *", {"entries": entries, "packed": packed})
        return self._run(lib.dl_time_sign, messages, self._private, pool, _POOL_ENTRIES)

    def sign_many(self, messages: bytes) -> Times:
        """Each signature's share of one batch."""
        return self._run(lib.dl_time_sign_many, messages, self._private)

    def verify(self, messages: bytes, signatures: bytes) -> Times:
        """The time of each verification. Raises InvalidSignature if one fails."""
        key = ffi.NULL if self._config.scenario == 1 else self._public
        return self._run(lib.dl_time_verify, messages, key, self._raw, signatures=signatures)

    def verify_many(self, messages: bytes, signatures: bytes) -> Times:
        """Each verification's share of one batch. Raises InvalidSignature if one fails."""
        return self._run(lib.dl_time_verify_many, messages, self._public, signatures=signatures)

    def attempts(self, messages: bytes) -> NDArray[np.uint32]:
        """The attempts of each deterministic signature."""
        attempts = np.zeros(len(messages) // MESSAGE_BYTES, np.uint32)
        out = ffi.from_buffer("uint32_t[]", attempts)
        self._run(lib.dl_count_attempts, messages, self._private, out)
        return attempts

    def stages(self, messages: bytes, together: bool) -> Times:
        """The total time of each of STAGES, signing one by one or in one batch."""
        return self._run(lib.dl_time_stages, messages, self._private, together, slots=len(STAGES))

    def _run(
        self,
        loop: Any,
        messages: bytes,
        *arguments: Any,
        signatures: bytes | None = None,
        slots: int | None = None,
    ) -> Times:
        count = len(messages) // MESSAGE_BYTES
        size = count * self._config.signature_bytes
        if signatures is not None and len(signatures) != size:
            raise ValueError(f"{count} signatures take {size} bytes, got {len(signatures)}")
        if signatures is None and len(self.signatures) < size:
            self.signatures = np.ones(size, np.uint8)  # written, so that no page faults later
        times = np.zeros(count if slots is None else slots)
        fields = {
            "config": self._config.c,
            "count": count,
            "messages": ffi.from_buffer(messages),
            "signatures": ffi.from_buffer(self.signatures if signatures is None else signatures),
            "times": ffi.from_buffer("double[]", times),
            "hedged": self._hedged,
        }
        succeed(loop(ffi.new("dl_timed_batch *", fields), *arguments))
        return times


class KernelUse(NamedTuple):
    """The calls of each of WATCHED_KERNELS, their time, and the share of Keccak's lanes that held a
    job, if it ran. A lone state fills one lane."""

    calls: dict[str, int]
    times: dict[str, float]
    busy_lanes: float | None


def watch(config: Configuration) -> Callable[[], KernelUse]:
    """Makes `config` record its use of the kernels. A thread can watch one at a time.

    The result gives the use since it was last called.
    """
    use = ffi.new("dl_kernel_use *")
    point(config.c, kernels=holding(lib.dl_watch_kernels(config.c.kernels, use), use))

    def take() -> KernelUse:
        calls, times = (dict(zip(WATCHED_KERNELS, x, strict=True)) for x in (use.calls, use.times))
        busy = use.busy_lanes / (calls["keccak"] * use.lanes) if calls["keccak"] else None
        use.calls[0 : len(calls)] = use.times[0 : len(times)] = [0] * len(calls)
        use.busy_lanes = 0
        return KernelUse(calls, times, busy)

    return take
