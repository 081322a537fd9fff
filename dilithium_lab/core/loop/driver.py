"""The signing loop with Python between its stages, which stay in C.

All the signatures of a call go through their attempts together, so each round is one batch.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from dilithium_lab.core import _calls
from dilithium_lab.core.binding import parts
from dilithium_lab.core.binding.errors import failure
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.binding.native import ffi, lib
from dilithium_lab.core.choices import rules
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.choices.variant import Variant
from dilithium_lab.core.loop.batch import OUTCOMES, Array, LiveBatch

STANDARD = Variant("standard")


def column(name: str) -> int:
    """Where a field of dl_counts starts in a batch's "_counts"."""
    return int(ffi.offsetof("dl_counts", name)) // 4


class Keys(NamedTuple):
    """Some keys in C, and the place among them of each signature's key."""

    handles: Sequence[_calls.Key]
    places: Array

    @property
    def addresses(self) -> Array:
        return np.fromiter(map(_calls.address, self.handles), np.uint64)[self.places]


@functools.cache
def _heads(policy: str, order: str, l: int) -> Array:
    """What a nonce policy draws again, by outcome, failed polynomial and polynomial of y."""
    heads = np.ones((len(OUTCOMES), lib.DL_MAX_RANK + 1, l), bool)
    for code, check in enumerate(rules.CHECKS, start=1):
        for failed in range(lib.DL_MAX_RANK + 1):
            heads[code, failed, rules.redraws(policy, order, l, check, failed) :] = False
    return heads


def _returned(variant: Variant, part: str, shape: tuple[int, ...], *arguments: Any) -> Array:
    """What the variant's function gives, if that has the shape and the type for its part."""
    given = variant._call(part, *arguments)
    kinds, wanted = ("iu", "integers") if part == "mask" else ("b", "bools")
    try:
        array = np.asarray(given)
    except ValueError:
        array = np.asarray(None)
    if array.shape != shape or array.dtype.kind not in kinds:
        got = f"{array.dtype} of shape {array.shape}" if array.ndim else type(given).__name__
        raise variant._error(part, f"must give {wanted} of shape {shape}, but gave {got}")
    return array


def _draw(variant: Variant, a: LiveBatch, generators: list[np.random.Generator]) -> None:
    s, y = a.scheme, a._values["y"]
    for row, (place, fresh) in enumerate(zip(a["_place"].tolist(), a["_fresh"], strict=True)):
        shape = (int(np.count_nonzero(fresh)), N)
        drawn = _returned(variant, "mask", shape, generators[place], shape, s)
        for extreme in (int(drawn.min()), int(drawn.max())):
            if not -s.gamma1 < extreme <= s.gamma1:
                allowed = f"(-gamma1, gamma1], which is {1 - s.gamma1} to {s.gamma1}"
                raise variant._error("mask", f"gave {extreme}, outside {allowed}")
        y[row, fresh] = drawn


def _attempt(a: LiveBatch, draws: bool) -> None:
    """Runs one standard attempt for each row, and adds what it gives to the batch."""
    s, verdicts, counts = a.scheme, a.empty(2), a.empty(rules.COUNTS)
    a._values |= {
        "w0": a.empty(s.k, N),
        "w1_encoded": a.empty(32 * s.k * s.w1_bits, dtype=np.uint8),
        "_c_tilde": a.empty(64, dtype=np.uint8),
        "_challenge": a.empty(lib.DL_CHALLENGE_BYTES, dtype=np.uint8),
        "_outcome": verdicts[:, 0],
        "_failed": verdicts[:, 1],
        "_counts": counts,
    }
    parts = ("keys", "mu", "y", "w0", "w1", "c_tilde", "challenge")
    mask = a["_fresh"].view(np.uint8), a["_seed"] if draws else ffi.NULL, a["nonces"]
    as_counts = ffi.from_buffer("dl_counts[]", counts)
    if status := a.run(lib.dl_rows_attempt, parts, *mask, verdicts, as_counts):
        raise failure(status)


def _overrule(variant: Variant, a: LiveBatch) -> None:
    """Puts the variant's verdicts in place of the standard's. Its products count in full."""
    accepted = _returned(variant, "accept", (len(a),), a.view())
    standard, s = a["_outcome"], a.scheme
    outcome = np.where(accepted, 0, np.where(standard, standard, OUTCOMES.index("other")))
    for stale in ("outcome", "failed_polynomial"):
        a._values.pop(stale, None)
    a._values["_outcome"], counts = outcome, a._values["_counts"]
    skipped = s.l + 2 * s.k - counts[:, column("products")]
    for name in ("products", "pointwise", "inverse_ntt"):
        counts[:, column(name)] += skipped
    counts[:, column("coefficients")] = (s.l + s.k) * N
    checks = np.arange(1, len(rules.OUTCOMES))
    counts[:, column("rejected") + checks - 1] = outcome[:, None] == checks


def _redraws(variant: Variant, rejected: LiveBatch) -> Array:
    l, strategy = rejected.scheme.l, rejected._config.strategy
    if variant.redraw is None:
        heads = _heads(strategy.nonce, strategy.order, l)
        return np.asarray(heads[rejected["_outcome"], rejected["_failed"]])
    fresh = _returned(variant, "redraw", (len(rejected), l), rejected.view()).copy(order="C")
    if not fresh.any(axis=1).all():
        raise variant._error("redraw", "kept all of a mask, whose attempt would repeat for ever")
    return fresh


def _first_state(
    config: Configuration,
    keys: Keys,
    numbers: Array,
    prefix: bytes | None,
    messages: list[bytes],
    rnd: bytes | None,
) -> dict[str, Array]:
    """What each signature carries from attempt to attempt."""
    count, l = len(numbers), config.scheme.l
    state = {
        "signature": numbers,
        "_place": np.arange(count),
        "_keys": keys.addresses,
        "_mu": np.zeros((count, 64), np.uint8),
        "_seed": np.zeros((count, 64), np.uint8),
        "_kappa": np.zeros(count, np.int32),
        "nonces": np.zeros((count, l), np.int32),
        "_fresh": np.ones((count, l), bool),
        "y": np.empty((count, l, N), np.int32),
    }
    data, lengths, _ = parts.end_to_end(messages)
    message = ffi.NULL if prefix is None else prefix, len(prefix or b""), data, lengths
    arguments = state["_seed"], *message, rnd or ffi.NULL
    if status := LiveBatch(config, keys, state).run(lib.dl_rows_seed, ("keys", "mu"), *arguments):
        raise failure(status)
    return state


def _next_state(rejected: LiveBatch, fresh: Array) -> dict[str, Array]:
    carried = ("signature", "_place", "_keys", "_mu", "_seed", "_kappa", "nonces")
    y = rejected.empty(rejected.scheme.l, N) if fresh.all() else rejected["y"].copy()
    return {name: rejected[name] for name in carried} | {"_fresh": fresh, "y": y}


def rounds(
    config: Configuration,
    variant: Variant,
    keys: Keys,
    numbers: Sequence[int],
    message: tuple[bytes | None, list[bytes]],
    rnd: bytes | None,
) -> Iterator[LiveBatch]:
    """Attempt 0 of every signature, then attempt 1 of those that need it, and so on.

    Each signature has a key of `config`, a number and a message, and the messages share a prefix.
    Whatever `variant` does not replace is as the config's strategy has it.
    """
    state = _first_state(config, keys, np.array(numbers, np.int64), *message, rnd)
    seeds = state["_seed"].view("<u4") if variant.mask else ()
    generators = [np.random.default_rng(seed) for seed in seeds]
    cap = min(
        config.c.strategy.max_attempts or lib.DL_MASK_NONCES, lib.DL_MASK_NONCES // config.scheme.l
    )
    for attempt in range(cap):
        taken = state["_kappa"][:, None] + np.cumsum(state["_fresh"], axis=1, dtype=np.int32)
        state["nonces"] = np.where(state["_fresh"], taken - 1, state["nonces"])
        state["_kappa"], state["attempt"] = taken[:, -1], np.full(len(taken), attempt)
        a = LiveBatch(config, keys, state)
        if variant.mask:
            _draw(variant, a, generators)
        _attempt(a, draws=not variant.mask)
        if variant.accept:
            _overrule(variant, a)
        yield a
        if not len(rejected := a.only(a["_outcome"] != 0)):
            return
        state = _next_state(rejected, _redraws(variant, rejected))
    if not variant.functions or config.c.strategy.max_attempts:
        raise failure(lib.DL_ATTEMPTS_EXCEEDED)
    suspect = next(part for part in ("accept", "redraw", "mask") if part in variant.functions)
    raise variant._error(suspect, f"let no attempt of a signature be accepted, in {cap:,} of them")


def sign(
    config: Configuration,
    variant: Variant,
    key: _calls.Key,
    message: tuple[bytes | None, list[bytes]],
    rnd: bytes | None,
) -> list[bytes]:
    """The signature of each message, which may or may not verify."""
    count = len(message[1])
    signatures = [b""] * count
    for a in rounds(config, variant, Keys([key], np.zeros(count, int)), range(count), message, rnd):
        done = a.accepted()
        if not done.encodable().all():
            raise variant._error("accept", "passed a z or hints that do not fit a signature")
        for place, signature in zip(done["signature"], done.signatures(), strict=True):
            signatures[place] = signature.tobytes()
    return signatures
