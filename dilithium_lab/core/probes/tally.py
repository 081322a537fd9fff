"""The signer's counters, added up in C over numbered messages."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.core.binding.errors import succeed
from dilithium_lab.core.binding.native import ffi, lib, point
from dilithium_lab.core.binding.parts import KEYS_PER_CALL
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.choices.rules import COUNTS
from dilithium_lab.core.operations.keys import Signer

STEM_BYTES: int = lib.DL_TALLY_STEM_BYTES
GROUPS = 256
SHORT_RUNS = 128


def group_of(indices: NDArray[np.int64], keys: int) -> NDArray[np.int64]:
    """The group of each signature, as csrc/host/tally.h defines it."""
    return (indices if keys == 1 else indices % keys) % GROUPS


class Counter:
    """Signature i is under key i mod `keys`. csrc/host/tally.h describes the tables.

    `throwaway` keys are counted by a quicker signer, whose time depends on their secrets.
    """

    def __init__(self, config: Configuration, keys: int, *, throwaway: bool = False) -> None:
        self._config = config
        self.groups = groups = GROUPS if keys == 1 else min(keys, GROUPS)
        self._tables = {
            "by_group": np.zeros((groups, 1 + COUNTS), np.int64),
            "by_key": np.zeros((keys, 2), np.int64),
            "short_runs": np.zeros((groups, SHORT_RUNS), np.int64),
            "runs": np.zeros(lib.DL_MASK_NONCES, np.int64),
        }
        pointers = {name: ffi.from_buffer("int64_t[]", t) for name, t in self._tables.items()}
        sizes = {"keys": keys, "groups": groups, "short_bins": SHORT_RUNS}
        self._tally = ffi.new("dl_tally *", sizes | pointers | {"throwaway": throwaway})

    def sign(
        self,
        messages: bytes | tuple[bytes, NDArray[np.uint64]],
        series: Iterable[tuple[Signer, range]],
    ) -> None:
        """Sign message i for each i of each range, whose step is `keys`, under the range's signer.

        `messages` is the stem of numbered ones, or all of them end to end with their offsets.
        """
        if isinstance(messages, bytes):
            self._tally.stem = list(messages)
        else:
            data, offsets = (
                ffi.from_buffer("uint8_t[]", messages[0]),
                ffi.from_buffer("uint64_t[]", messages[1]),
            )
            point(self._tally, messages=data, offsets=offsets)
        series = iter(series)
        while part := [(s._key(), indices) for s, indices in islice(series, KEYS_PER_CALL)]:
            array = ffi.new("dl_tally_series[]", [(key, i.start, len(i)) for key, i in part])
            succeed(lib.dl_tally_add(self._tally, self._config.c, array, len(part)))

    def record(self, indices: list[int], counts: NDArray[np.int32]) -> None:
        """Add signatures that were made elsewhere, with a dl_counts in each row."""
        rows = ffi.from_buffer("dl_counts[]", counts)
        lib.dl_tally_record(self._tally, indices, rows, len(indices))

    def tally(self) -> dict[str, NDArray[np.int64]]:
        """The tables, with "signatures" and each field of dl_counts by group."""
        tables = self._tables
        longest = int(np.flatnonzero(tables["runs"]).max(initial=0)) + 1
        return {
            **_by_field(tables["by_group"], self._config.scheme.l),
            "by_key": tables["by_key"],
            "short_runs": tables["short_runs"][:, :longest].copy(),
            "runs": tables["runs"][:longest].copy(),
        }


def _by_field(rows: NDArray[np.int64], l: int) -> dict[str, NDArray[np.int64]]:
    """Columns under their C names, so that stored tallies outlive a change of layout."""
    fields = {"signatures": rows[:, 0]}
    for name, field in ffi.typeof("dl_counts").fields:
        first = 1 + field.offset // 4
        is_array = field.type.kind == "array"
        fields[name] = rows[:, first : first + field.type.length] if is_array else rows[:, first]
    fields["redrawn"] = fields["redrawn"][:, :l]
    return fields
