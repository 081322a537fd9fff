"""The attempts of many signatures: from the C loop, or with a variant between its stages."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dilithium_lab.core import _calls
from dilithium_lab.core.binding.arrays import Array, call
from dilithium_lab.core.binding.errors import failure, succeed
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.binding.native import ffi, lib
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.choices.variant import Variant
from dilithium_lab.core.loop import masks
from dilithium_lab.core.loop.batch import OUTCOMES, LiveBatch
from dilithium_lab.core.loop.record import ROW, Record, Request
from dilithium_lab.core.loop.record import Keys as Keys

STANDARD = Variant("standard")
# Attempts in a batch: more would push its arrays out of the cache, and fewer would wait for Python.
_RECORDED, _DRIVEN = 512, 128


def _cap(config: Configuration) -> int:
    most = lib.DL_MASK_NONCES // config.scheme.l
    return int(min(config.c.strategy.max_attempts or most, most))


def recorded(request: Request, signature: Any = ffi.NULL) -> Iterator[LiveBatch]:
    """What the C loop does, in whole signatures and in order. `signature` takes the first."""
    s, start, made = request.config.scheme, 0, ffi.new("size_t *")
    each = math.exp(min(N * s.beta * (s.l / s.gamma1 + s.k / s.gamma2), 10))  # a first guess
    while count := len((part := request.part(start, math.ceil(_RECORDED / each))).numbers):
        room = min(math.ceil(each * (count + 5 * count**0.5)), count * _cap(request.config))
        record = Record(part, room)
        record.run(lib.dl_record_signing, made, signature)
        if made[0] > room:
            each = made[0] / count
            continue
        yield LiveBatch(record, np.argsort(record.facts["place"][: made[0]], kind="stable"))
        start += count


def _overrule(variant: Variant, a: LiveBatch) -> None:
    """Puts the variant's verdicts in place of the standard's."""
    accepted = variant._checked("accept", variant._call("accept", a.view()), (len(a),))
    facts, standard = a.record.facts, a["_outcome"]
    facts["overruled"] |= accepted != (standard == 0)
    facts["outcome"] = np.where(accepted, 0, np.where(standard, standard, OUTCOMES.index("other")))


def _redraws(variant: Variant, rejected: LiveBatch) -> Array:
    shape = len(rejected), rejected.scheme.l
    if variant.redraw is None:
        return np.ones(shape, np.uint8)
    fresh = variant._checked("redraw", variant._call("redraw", rejected.view()), shape)
    if not fresh.any(axis=1).all():
        raise variant._error("redraw", "kept all of a mask, whose attempt would repeat for ever")
    return np.ascontiguousarray(fresh, np.uint8)


def _exhausted(config: Configuration, variant: Variant) -> Exception:
    if not variant.functions or config.c.strategy.max_attempts:
        return failure(lib.DL_ATTEMPTS_EXCEEDED)
    suspect = next(part for part in ("accept", "redraw", "mask") if part in variant.functions)
    problem = f"let no attempt of a signature be accepted, in {_cap(config):,} of them"
    return variant._error(suspect, problem)


def _driven(request: Request, variant: Variant) -> Iterator[LiveBatch]:
    """One attempt of each signature in hand at a time. One that ends makes room for the next."""
    waiting, nothing = np.zeros(len(request.numbers), ROW), Record(request, 0)
    nothing.run(lib.dl_record_start, ffi.from_buffer("dl_facts[]", waiting))
    rejected, cap = LiveBatch(nothing, np.arange(0)), _cap(request.config)
    rngs: list[Any] = []
    while count := min(len(rejected) + len(waiting), _DRIVEN):
        record = Record(request, count)
        if carried := len(rejected):
            rejected.run(lib.dl_record_carry, record.c, _redraws(variant, rejected))
        record.facts[carried:], waiting = waiting[: count - carried], waiting[count - carried :]
        if variant.mask:
            kept = [rngs[row] for row in rejected.at.tolist()]
            rngs = kept + masks.generators(record.facts[carried:])
            masks.draw(variant, record, rngs)
        succeed(lib.dl_record_attempt(record.c, not variant.mask))
        if variant.accept:
            _overrule(variant, LiveBatch(record, np.arange(count)))
        yield (a := LiveBatch(record, np.arange(count)))
        rejected = a.only(a["_outcome"] != 0)
        if len(rejected) and rejected["_attempt"][0] + 1 == cap:  # the first is the oldest
            raise _exhausted(request.config, variant)


def rounds(
    config: Configuration,
    variant: Variant,
    keys: Keys,
    numbers: Sequence[int],
    message: tuple[bytes | None, list[bytes]],
    rnd: bytes | None,
) -> Iterator[LiveBatch]:
    """Every attempt of some signatures. They begin in order, and so do each one's attempts.

    Each signature has a key of `config`, a number and a message, and the messages share a prefix.
    STANDARD is the config's strategy. Any other variant starts from the standard's masks.
    """
    request = Request(config, keys.pointers(), keys.places, np.array(numbers), *message, rnd, [])
    return recorded(request) if variant is STANDARD else _driven(request, variant)


class Signed:
    """What the `count` signatures of `rounds` end in: their last `facts`, and their bytes if they
    `fit` a signature."""

    def __init__(self, config: Configuration, count: int, batches: Iterator[LiveBatch]) -> None:
        self._config, self.facts = config, np.empty(count, ROW)
        self.signatures = np.empty((count, config.signature_bytes), np.uint8)
        self.fit, facts = np.empty(count, np.uint8), ffi.from_buffer("dl_facts[]", self.facts)
        for a in batches:
            a.accepted().run(lib.dl_record_encode, facts, self.signatures, self.fit)

    def verify(self, public: Keys) -> Array:
        """Whether each verifies under its key."""
        config, valid = self._config, np.empty_like(self.fit)
        mu = self.facts["mu"][:, : config.scheme.mu_bytes].copy()
        arguments = public.pointers(), public.places.astype(np.int32), self.signatures, mu
        succeed(call(lib.dl_verify_each, config.c, len(valid), valid, *arguments))
        return np.logical_and(valid, self.fit)


def sign(
    config: Configuration,
    variant: Variant,
    key: _calls.Key,
    message: tuple[bytes | None, list[bytes]],
    rnd: bytes | None,
) -> list[bytes]:
    """The signature of each message, which may or may not verify."""
    count = len(message[1])
    keys = Keys([key], np.zeros(count, int))
    signed = Signed(config, count, rounds(config, variant, keys, range(count), message, rnd))
    if not signed.fit.all():
        raise variant._error("accept", "passed a z or hints that do not fit a signature")
    return [signature.tobytes() for signature in signed.signatures]
