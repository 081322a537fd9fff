"""Finished chunks on disk, in a versioned format.

A job's chunks are added up in a segment file, which is replaced atomically about once a
second. A new segment starts every minute, which bounds both the number of files and what a
damaged one costs. reuse.py decides which segments of a user's own code still hold.

Each job has a folder, named by a digest of its description, with segments from 00000001.chunk
on. Later releases must read format 1, and a later format is refused and kept. Format 1 is:

  a line of JSON   format, job (the description), spans (the [start, stop) indices covered)
                   and arrays (their names); for a user's code, also origin and chunks
  a .npz archive   arr_0, arr_1, ... as little-endian int64, without pickle
  32 bytes         the SHA-256 of all the above
"""

import hashlib
import io
import json
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dilithium_lab._files import write_atomically
from dilithium_lab._folders import locked
from dilithium_lab.simulation.tallies import Tally, digest_of, gaps, joined, merge

FORMAT = 1
SAVE_SECONDS = 1.0
SEGMENT_SECONDS = 60.0
_DIGEST_BYTES = 32


class Segment(NamedTuple):
    """`origin` describes any code of the user's that made it. `chunks` has the digest of the tally
    of each chunk, by its span."""

    spans: list[range]
    tally: Tally
    origin: dict[str, Any] | None
    chunks: dict[range, str]


def canonical(value: Any) -> bytes:
    """JSON that equal values share. A user's code stands there by its name alone."""
    named = json.dumps(value, sort_keys=True, separators=(",", ":"), default=lambda code: code.name)
    return named.encode()


def folder_name(identity: dict[str, Any]) -> str:
    """The name of the folder that holds a job's segments."""
    return hashlib.sha256(canonical(identity)).hexdigest()[:20]


def refuse_newer(version: Any, path: Path) -> None:
    """Raise ValueError for a stored format that this release does not know."""
    if version != FORMAT:
        raise ValueError(
            f"{path} has format {version}, and this release reads format {FORMAT}; "
            "upgrade dilithium-lab"
        )


def _encode(identity: dict[str, Any], segment: Segment) -> bytes:
    spans, tally, origin, chunks = segment
    header = {
        "format": FORMAT,
        "job": identity,
        "spans": [[span.start, span.stop] for span in spans],
        "arrays": list(tally),
    }
    if origin:
        header["origin"] = origin
        header["chunks"] = [[span.start, span.stop, digest] for span, digest in chunks.items()]
    arrays = io.BytesIO()
    np.savez_compressed(arrays, *(np.asarray(counts, "<i8") for counts in tally.values()))
    body = canonical(header) + b"\n" + arrays.getvalue()
    return body + hashlib.sha256(body).digest()


def _read(path: Path, identity: dict[str, Any]) -> Segment | None:
    """None if it is damaged or another job's."""
    content = path.read_bytes()
    body, digest = content[:-_DIGEST_BYTES], content[-_DIGEST_BYTES:]
    if hashlib.sha256(body).digest() != digest or not body:
        return None
    line, _, packed = body.partition(b"\n")
    header = json.loads(line)
    refuse_newer(header["format"], path)
    if canonical(header["job"]) != canonical(identity):
        return None
    with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
        tally = {name: arrays[f"arr_{n}"] for n, name in enumerate(header["arrays"])}
    chunks = {range(start, stop): digest for start, stop, digest in header.get("chunks", ())}
    return Segment([range(*span) for span in header["spans"]], tally, header.get("origin"), chunks)


def added_up(segments: Iterable[Segment], signatures: int) -> tuple[list[range], Tally]:
    """Their part of range(signatures), and its tally.

    A segment is passed over if it reaches past the end or repeats an earlier one. Both
    happen only once `signatures` has been lowered.
    """
    done: list[range] = []
    total: Tally = {}
    for spans, tally, *_ in segments:
        missing = gaps(done, signatures)
        if all(any(span[0] in gap and span[-1] in gap for gap in missing) for span in spans):
            done, total = joined(done + spans), merge(total, tally)
    return done, total


class Store:
    """One job's segments. Use it inside `opened`. `origin` goes into those that it writes."""

    def __init__(self, folder: Path, identity: dict[str, Any]) -> None:
        self._folder, self._identity = folder, identity
        self.origin: Callable[[], dict[str, Any]] | None = None
        self._number = max((int(path.stem) for path in self._segments()), default=0)
        self._start_segment()

    def _segments(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9]" * 8 + ".chunk"))

    def _start_segment(self) -> None:
        self._number += 1
        self._spans: list[range] = []
        self._tally: Tally = {}
        self._chunks: dict[range, str] = {}
        self._unsaved = False
        self._started = self._saved = time.monotonic()

    def load(self) -> Iterator[Segment]:
        """The segments, oldest first. Damaged ones are deleted."""
        for path in self._segments():
            if segment := _read(path, self._identity):
                yield segment
            else:
                warnings.warn(f"{path} is damaged; computing it again", stacklevel=2)
                path.unlink()

    def add(self, spans: list[range], tally: Tally) -> None:
        """Take a finished chunk, and save if it is time to."""
        self._spans, self._tally = joined(self._spans + spans), merge(self._tally, tally)
        if self.origin:
            (span,) = spans
            self._chunks[span] = digest_of(tally)
        self._unsaved = True
        if time.monotonic() - self._saved >= SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        """Write every chunk taken so far."""
        if self._unsaved:
            path = self._folder / f"{self._number:08}.chunk"
            segment = Segment(
                self._spans, self._tally, self.origin() if self.origin else None, self._chunks
            )
            write_atomically(path, _encode(self._identity, segment))
            self._unsaved, self._saved = False, time.monotonic()
            if self._saved - self._started >= SEGMENT_SECONDS:
                self._start_segment()


@contextmanager
def opened(root: Path, identity: dict[str, Any]) -> Iterator[Store]:
    """A job's store below `root`, which other jobs may share. Saves however the block ends."""
    folder = root / folder_name(identity)
    with locked(folder):
        store = Store(folder, identity)
        try:
            yield store
        finally:
            store.save()
