"""Whether stored work of a user's own code still holds.

It does if the code's digest and the user's files are the same, and a replay of some chunks gives
exactly what was stored. Work that fails stays in the store, for the day that the change is undone.
The segments that were judged together, or grew from each other, form a series.
"""

import hashlib
import random
import warnings
from pathlib import Path
from typing import Any

from dilithium_lab._text import printable
from dilithium_lab.simulation.executors import Executor
from dilithium_lab.simulation.store import Segment, Store, added_up
from dilithium_lab.simulation.tallies import Job, Tally, digest_of
from dilithium_lab.simulation.user_code import files_read, user_code_in, users_files

_FEWEST, _MOST, _SHARE = 64, 8192, 0.25  # of the signatures that are replayed


class _Origin:
    """The user's code as this run has it. A file counts as it was when it was first seen."""

    def __init__(self, digests: list[str]) -> None:
        self.digests, self.series = digests, 0
        self._files: dict[str, str | None] = {}
        files_read().clear()
        self()

    def _digest(self, file: str) -> str | None:
        if file not in self._files:
            try:
                with Path(file).open("rb") as stream:
                    self._files[file] = hashlib.file_digest(stream, "sha256").hexdigest()[:16]
            except OSError:
                self._files[file] = None
        return self._files[file]

    def __call__(self) -> dict[str, Any]:
        files = {file: self._digest(file) for file in users_files() if Path(file).is_file()}
        return {"series": self.series, "code": self.digests, "files": files}

    def change_from(self, stored: dict[str, Any]) -> str | None:
        """What differs. A file that is gone is sought by its name, as its folder may have moved."""
        for file, then in stored["files"].items():
            namesakes = (other for other in [*self._files] if Path(other).name == Path(file).name)
            now = set(map(self._digest, [file] if self._digest(file) else namesakes)) - {None}
            if now and then not in now:
                return f"{file} has changed"
        if stored["code"] != self.digests:
            return "its code has changed, or a value or a library that the code uses"
        return None


def _replays(job: Job, segments: list[Segment], runner: Executor) -> bool:
    """Tries the last chunk of each segment, and others from all over."""
    stored = {span: digest for segment in segments for span, digest in segment.chunks.items()}
    spans = {next(reversed(segment.chunks)) for segment in segments}
    wanted = min(max(_SHARE * sum(map(len, stored)), _FEWEST), _MOST) - sum(map(len, spans))
    for span in random.Random(0).sample(list(stored), len(stored)):
        if wanted > 0 and span not in spans:
            spans.add(span)
            wanted -= len(span)
    futures = {span: runner.submit(job, span) for span in spans}
    try:
        return all(digest_of(made.result().tally) == stored[span] for span, made in futures.items())
    finally:
        for future in futures.values():
            future.cancel()


def stored_part(
    store: Store, job: Job, signatures: int, runner: Executor
) -> tuple[list[range], Tally]:
    """The part of range(signatures) that need not be done again, and its tally."""
    if not (codes := user_code_in(job)):
        return added_up(store.load(), signatures)
    store.origin = origin = _Origin([code.digest for code in codes])
    series: dict[int, list[Segment]] = {}
    for segment in store.load():
        if segment.origin:
            series.setdefault(segment.origin["series"], []).append(segment)
    reasons = []
    for origin.series, segments in reversed(series.items()):
        changes = (origin.change_from(segment.origin or {}) for segment in segments)
        change = next(filter(None, changes), None)
        if change is None and _replays(job, segments, runner):
            return added_up(segments, signatures)
        reasons.append(change or "it no longer gives the result that was stored")
    if reasons:
        names = " and ".join(repr(code.name) for code in codes)
        warnings.warn(printable(f"the work of {names} is done again: {reasons[0]}"), stacklevel=2)
    origin.series = max(series, default=0) + 1
    return [], {}
