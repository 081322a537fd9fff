"""Working key by key, where there are more keys than stay expanded.

Consecutive signatures have different keys, so a chunk of them would make every key anew for a
signature or two. A band is many turns of all the keys, and its chunks are cut across the keys.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from dilithium_lab.simulation.tallies import Tally, Work

_FEW_KEYS = 512
_TURNS = 64  # A key costs as much as four signatures, and a chunk has at least eight keys.


@runtime_checkable
class ByKey(Work, Protocol):
    """Work that can be limited to some keys."""

    @property
    def period(self) -> int:
        """The keys that take turns, or 0 if this work cannot be cut across them after all."""

    def tally_of_keys(self, start: int, stop: int, keys: int) -> Tally:
        """As `tally`, for only the keys of the first so many signatures."""


@dataclass(frozen=True)
class Band:
    """Some signatures, as work whose items are their keys in order."""

    job: ByKey
    signatures: range

    def tally(self, start: int, stop: int) -> Tally:
        return self.job.tally_of_keys(self.signatures[start], self.signatures.stop, stop - start)

    def spans(self, keys: range) -> list[range]:
        """The signatures of those keys."""
        turns = range(keys.start, len(self.signatures), self.job.period)
        return [self.signatures[first : first + len(keys)] for first in turns]


def cut(job: Work, missing: list[range]) -> Iterator[tuple[Work, list[range]]]:
    """Work that together covers `missing`, each with the spans of its own items."""
    if not isinstance(job, ByKey) or job.period <= _FEW_KEYS:
        yield job, missing
        return
    yield job, [gap for gap in missing if len(gap) <= job.period]
    for gap in (gap for gap in missing if len(gap) > job.period):
        bands = -(-len(gap) // (_TURNS * job.period))
        for n in range(bands):
            band = gap[n * len(gap) // bands : (n + 1) * len(gap) // bands]
            yield Band(job, band), [range(job.period)]
