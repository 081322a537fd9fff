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
    sequences = map(_Seed, seeds.view("<u4"), states)
    return list(map(np.random.Generator, map(np.random.PCG64, sequences)))


def draw(variant: Variant, record: Record, rngs: list[np.random.Generator]) -> None:
    """Fills in each row's new polynomials of y, and any noise."""
    s, wide = record.request.config.scheme, np.dtype(np.int64)
    for row, new in enumerate(record.facts["fresh"].sum(axis=1).tolist()):
        y = variant._call("mask", rngs[row], (new, N), s)
        is_plain = type(y) is np.ndarray and y.dtype is wide and y.shape == (new, N)
        if not (is_plain and lib.dl_record_take_mask(record.c, row, y.tobytes(), ffi.NULL)):
            _take(variant, record, row, y, new)


def _take(variant: Variant, record: Record, row: int, y: Any, new: int) -> None:
    """Any form of y, or of (y, e)."""
    arrays = []
    if isinstance(y, tuple | list) and len(y) == 2 and getattr(y[0], "ndim", 0) == 2:
        y, arrays = y[0], [variant._checked("mask", y[1], record.low.shape[1:], " as e")]
        if not record.c.e:
            point(record.c, e=ffi.from_buffer("int32_t[]", np.zeros_like(record.low)))
    arrays.insert(0, variant._checked("mask", y, (new, N)))
    # The largest values of uint64 must not pass for small negative ones.
    safe = (np.minimum(a, Q) if a.dtype.str[1:] == "u8" else a for a in arrays)
    y, e, *_ = *(a.astype(np.int64, copy=False).tobytes() for a in safe), ffi.NULL
    if not lib.dl_record_take_mask(record.c, row, y, e):
        extreme = max((int(end) for a in arrays for end in (a.min(), a.max())), key=abs)
        raise variant._error("mask", f"gave {extreme}, outside -{Q // 2} to {Q // 2}, or q/2")
