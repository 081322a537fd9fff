"""A variant's own masks. Its function runs once for each attempt, so every step here counts."""

import functools
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence

from dilithium_lab.core.binding.arrays import Array, call
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.binding.native import ffi, lib, point
from dilithium_lab.core.choices.variant import Variant
from dilithium_lab.core.loop.record import Record

_PLAIN = {np.dtype(np.int32), np.dtype(np.int64)}


class _Seed(ISpawnableSeedSequence):
    """`SeedSequence(entropy)`, with the state at hand that PCG64 will ask for."""

    def __init__(self, entropy: Array, state: Array) -> None:
        self.entropy, self._state = entropy, state

    @functools.cached_property
    def _whole(self) -> Any:
        return np.random.SeedSequence(self.entropy)

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        is_at_hand = n_words == 4 and dtype is np.uint64
        return self._state if is_at_hand else self._whole.generate_state(n_words, dtype)

    def spawn(self, n_children: int) -> Any:
        return self._whole.spawn(n_children)


def generators(facts: Array) -> list[np.random.Generator]:
    """`np.random.default_rng` of the 16 words of each mask seed, in a fifth of its time."""
    seeds, states = facts["seed"].copy(), np.empty((len(facts), 4), np.uint64)
    call(lib.dl_generator_states, len(facts), states, seeds)
    sequences: Any = map(_Seed, seeds.view("<u4"), states)
    return list(map(np.random.Generator, map(np.random.PCG64, sequences)))


def _as_bytes(variant: Variant, given: Any, shape: tuple[int, int], role: str = "") -> bytes:
    """Of int32 or int64, which C tells apart by their length."""
    if type(given) is not np.ndarray or given.dtype not in _PLAIN or given.shape != shape:
        array = variant._checked("mask", given, shape, role)
        # The largest values of uint64 must not pass for small negative ones.
        given = (np.minimum(array, Q) if array.dtype.str[1:] == "u8" else array).astype(np.int64)
    return given.tobytes()  # type: ignore[no-any-return]


def draw(variant: Variant, record: Record, rngs: list[np.random.Generator]) -> None:
    """Fills in each row's new polynomials of y, and any noise."""
    s = record.request.config.scheme
    for row, new in enumerate(record.facts["fresh"].sum(axis=1).tolist()):
        given = y = variant._call("mask", rngs[row], (new, N), s)
        e = b""
        if type(y) is not np.ndarray and _is_pair(y):
            y, e = y[0], _as_bytes(variant, y[1], (s.k, N), " as e")
            if not record.c.e:
                point(record.c, e=ffi.from_buffer("int32_t[]", np.zeros_like(record.low)))
        y = _as_bytes(variant, y, (new, N))
        if not lib.dl_record_take_mask(record.c, row, y, len(y), e, len(e)):
            extreme = max((int(end(part)) for part in given for end in (np.min, np.max)), key=abs)
            raise variant._error("mask", f"gave {extreme}, outside -{Q // 2} to {Q // 2}, or q/2")


def _is_pair(given: Any) -> bool:
    """Whether it is (y, e), and not two polynomials of y."""
    first = given[0] if isinstance(given, (tuple, list)) and len(given) == 2 else None
    return (first if isinstance(first, np.ndarray) else np.asarray(first, object)).ndim == 2
