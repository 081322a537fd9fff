"""The signer's counters, added up in C over numbered messages."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.core.batches import KEYS_PER_CALL
from dilithium_lab.core.configuration import Configuration
from dilithium_lab.core.errors import failure
from dilithium_lab.core.keys import Signer
from dilithium_lab.core.native import ffi, lib

STEM_BYTES: int = lib.DL_TALLY_STEM_BYTES
GROUPS = 256
SHORT_RUNS = 128


def count(
    config: Configuration, stem: bytes, keys: int, series: Iterable[tuple[Signer, range]]
) -> dict[str, NDArray[np.int64]]:
    """Sign message i for each i of each range, whose step is `keys`, under the range's signer.

    The result has "signatures" and each field of dl_counts by group, and the other tables that
    csrc/host/tally.h describes.
    """
    groups = GROUPS if keys == 1 else min(keys, GROUPS)
    tables = {
        "by_group": np.zeros((groups, 1 + ffi.sizeof("dl_counts") // 4), np.int64),
        "by_key": np.zeros((keys, 2), np.int64),
        "short_runs": np.zeros((groups, SHORT_RUNS), np.int64),
        "runs": np.zeros(lib.DL_MASK_NONCES, np.int64),
    }
    pointers = {name: ffi.from_buffer("int64_t[]", table) for name, table in tables.items()}
    sizes = {"keys": keys, "groups": groups, "short_bins": SHORT_RUNS}
    tally = ffi.new("dl_tally *", {"stem": list(stem), **sizes, **pointers})
    series = iter(series)
    while part := [(signer._key(), indices) for signer, indices in islice(series, KEYS_PER_CALL)]:
        array = ffi.new("dl_tally_series[]", [(key, i.start, len(i)) for key, i in part])
        if status := lib.dl_tally_add(tally, config.c, array, len(part)):
            raise failure(status)

    longest = int(np.flatnonzero(tables["runs"]).max(initial=0)) + 1
    return {
        **_by_field(tables["by_group"], config.scheme.l),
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
