"""Attempts as the C core holds them, and the calls that make them. See csrc/host/stages.h."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dilithium_lab.core import _calls
from dilithium_lab.core.binding import parts
from dilithium_lab.core.binding.arrays import Array, Polys, dtype_of
from dilithium_lab.core.binding.errors import succeed
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.binding.native import ffi, holding, lib
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.primitives.messages import Message

ROW = dtype_of(ffi.typeof("dl_facts"))


class Keys(NamedTuple):
    """Some keys in C, and the place among them of each signature's key."""

    handles: Sequence[_calls.Key]
    places: Array

    def pointers(self) -> Any:
        """An array of dl_key *, which holds the keys."""
        handles = tuple(self.handles)
        addresses = np.fromiter(map(_calls.address, handles), np.uintp)
        return holding(ffi.from_buffer("dl_key *[]", addresses), handles)


class Request(NamedTuple):
    """Signatures to make, each with a number, the place of its key among `keys`, a message and
    perhaps a part of `rnd`. Without a prefix, the messages are mu."""

    config: Configuration
    keys: Any
    places: Array
    numbers: Array
    prefix: bytes | None
    messages: list[bytes]
    rnd: bytes | None
    spare: list[Polys]  # what its records have left: new pages would cost half as much as signing

    @classmethod
    def of_one(cls, config: Configuration, key: bytes, m: Message, rnd: bytes | None) -> Request:
        """One signature under an expanded private key, which must have been checked."""
        keys, zero = Keys([_calls.new_key(config.address, key, True)], np.arange(1)), np.arange(1)
        return cls(config, keys.pointers(), zero, zero, m.prefix, [m.data], rnd, [])

    def part(self, start: int, count: int) -> Request:
        some, each = slice(start, start + count), self.config.rnd_bytes
        rnd = self.rnd and self.rnd[start * each : some.stop * each]
        places, numbers, messages = self.places[some], self.numbers[some], self.messages[some]
        return self._replace(places=places, numbers=numbers, messages=messages, rnd=rnd)


class Record:
    """Room for some attempts at a request. `c` is its dl_record."""

    def __init__(self, request: Request, count: int) -> None:
        s, self.request = request.config.scheme, request
        self.facts = np.zeros(count, ROW)
        size, spare = count * (s.l + s.k) * N + lib.DL_ALIGNMENT // 4, request.spare
        room = spare.pop() if spare and spare[-1].size >= size else np.empty(size, np.int32)
        weakref.finalize(self, spare.append, room)
        aligned = room[-room.ctypes.data % lib.DL_ALIGNMENT // 4 :]
        self.y = aligned[: count * s.l * N].reshape(count, s.l, N)
        self.low = aligned[self.y.size :][: count * s.k * N].reshape(count, s.k, N)
        self.w1 = np.empty((count, 32 * s.k * s.w1_bits), np.uint8)
        arrays = {
            "facts": ffi.from_buffer("dl_facts[]", self.facts),
            "y": ffi.from_buffer("int32_t[]", self.y),
            "low": ffi.from_buffer("int32_t[]", self.low),
            "w1": ffi.from_buffer("uint8_t[]", self.w1),
        }
        about = {"config": request.config.c, "keys": request.keys, "count": count}
        self.c = ffi.new("dl_record *", about | arrays)

    def run(self, function: Any, *arguments: Any) -> None:
        """A function that takes the record, those arguments, and the request's messages."""
        r = self.request
        data, lengths, count = parts.end_to_end(r.messages)
        strings = {"prefix": r.prefix, "data": data, "rnd": r.rnd}
        fields = {n: ffi.from_buffer("uint8_t[]", s) for n, s in strings.items() if s is not None}
        fields["keys"] = ffi.from_buffer("int32_t[]", r.places.astype(np.int32))
        fields |= {"count": count, "prefix_bytes": len(r.prefix or b""), "lengths": lengths}
        succeed(function(self.c, *arguments, ffi.new("dl_messages *", fields)))
