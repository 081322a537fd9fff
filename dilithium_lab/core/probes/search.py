"""Signing numbered messages in the C core, and seeing which events each one reaches."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.core.binding.arrays import dtype_of
from dilithium_lab.core.binding.errors import succeed
from dilithium_lab.core.binding.native import ffi, lib
from dilithium_lab.core.operations.keys import PrivateKey

_SIGHTING = dtype_of(ffi.typeof("dl_sighting"))
Sightings = NDArray[np.void]


def numeral(number: int) -> bytes:
    """The message with that number: its decimal digits in ASCII."""
    return str(number).encode()


def _code(event: str) -> int:
    return int(getattr(lib, f"DL_EVENT_{event.upper()}"))


def scan(key: PrivateKey, numbers: range, events: Iterable[str]) -> Sightings:
    """A dl_sighting (csrc/host/search.h) for each of the consecutive numbers."""
    sightings = np.empty(len(numbers), _SIGHTING)
    prefix = key._config.empty_prefix
    signer = key.signer(experimental=True)  # it writes no signature
    status = lib.dl_search(
        ffi.from_buffer("dl_sighting[]", sightings),
        numbers.start,
        len(numbers),
        sum({1 << _code(event) for event in events}),
        signer._key(),
        key.expanded_bytes(),
        prefix,
        len(prefix),
    )
    succeed(status)
    return sightings


def first_attempt_with(sightings: Sightings, event: str) -> NDArray[np.uint32]:
    """For each message, where the event first happened, counted from 1; or 0."""
    at: NDArray[np.uint32] = sightings["at"][:, _code(event)]
    return at
