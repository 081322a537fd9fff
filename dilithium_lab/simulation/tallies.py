"""Tallies: named arrays of whole numbers, which add up exactly in any order."""

import hashlib
from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]
Tally = dict[str, Counts]
_BACKEND = "backend:"


class Work(Protocol):
    """Something to do for numbered signatures. It must pickle, to reach a cluster."""

    def tally(self, start: int, stop: int) -> Tally:
        """The tally of signatures start <= i < stop. Called from several threads at once."""


class Job(Work, Protocol):
    """Work whose tallies add up, and so can be stored."""

    @property
    def identity(self) -> dict[str, Any]:
        """All that decides the tallies, as JSON values or `UserCode`. The back end does not."""


def merge(first: Tally, second: Tally) -> Tally:
    """The sum of two tallies. What one of them lacks, a name or the end of an axis, is zero.

    >>> merge({"attempts": np.array([1, 2])}, {"attempts": np.array([5, 0, 1])})
    {'attempts': array([6, 2, 1])}
    """
    merged = dict(first)
    for name, counts in second.items():
        merged[name] = _add(merged[name], counts, name) if name in merged else counts
    return merged


def _add(a: Counts, b: Counts, name: str) -> Counts:
    if a.shape != b.shape:
        shape = np.maximum(a.shape, b.shape)
        a, b = (np.pad(x, [(0, gap) for gap in shape - x.shape]) for x in (a, b))
    total: Counts = np.asarray(np.add(a, b))
    if np.any((a ^ total) & (b ^ total) < 0):  # the sign of the sum is that of neither term
        raise OverflowError(f"the tally {name!r} does not fit in 64 bits")
    return total


def digest_of(tally: Tally) -> str:
    """What equal tallies share, whichever back end made them."""
    digest = hashlib.sha256()
    for name in sorted(name for name in tally if not name.startswith(_BACKEND)):
        counts = np.asarray(tally[name], "<i8")
        digest.update(repr((name, counts.shape)).encode() + counts.tobytes())
    return digest.hexdigest()[:16]


def joined(spans: Iterable[range]) -> list[range]:
    """Disjoint spans in order, with neighbours made one.

    >>> joined([range(5, 9), range(12, 20), range(0, 5)])
    [range(0, 9), range(12, 20)]
    """
    result: list[range] = []
    for span in sorted(spans, key=lambda span: span.start):
        if result and result[-1].stop == span.start:
            result[-1] = range(result[-1].start, span.stop)
        else:
            result.append(span)
    return result


def gaps(spans: Iterable[range], total: int) -> list[range]:
    """What disjoint spans leave of range(total).

    >>> gaps([range(5, 9)], 12)
    [range(0, 5), range(9, 12)]
    """
    edges = [0, *(edge for span in joined(spans) for edge in (span.start, span.stop)), total]
    return [range(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]


def made_on(backend: str, signatures: int) -> Tally:
    """The part of a tally that says which back end made its signatures."""
    return {_BACKEND + backend: np.array([signatures], np.int64)}


def by_backend(tally: Tally) -> dict[str, int]:
    """How many signatures each back end made."""
    names = sorted(name for name in tally if name.startswith(_BACKEND))
    return {name.removeprefix(_BACKEND): int(tally[name][0]) for name in names}
