"""The result of a search for rare inputs, and its exports."""

from __future__ import annotations

import hashlib
import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from dilithium_lab.formats import acvp, files

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from dilithium_lab.core.keys import PrivateKey
    from dilithium_lab.core.schemes import Scheme


@dataclass(frozen=True)
class Found:
    """A message in which `event` happens in attempt `at_attempt`, counted from 1."""

    event: str
    message: bytes
    attempts: int
    at_attempt: int
    rejected: dict[str, int] = field(hash=False)


@dataclass(frozen=True)
class Estimate:
    """A search's length: messages by the model, and seconds at the rate of a short trial."""

    messages: dict[str, float]
    messages_per_second: float

    @property
    def seconds(self) -> float:
        """The expected time for the rarest event."""
        return max(self.messages.values()) / self.messages_per_second

    def to_list(self) -> list[dict[str, Any]]:
        """The expected messages and the estimated seconds for each event alone."""
        return [
            {"event": event, "messages": count, "seconds": count / self.messages_per_second}
            for event, count in self.messages.items()
        ]

    def __str__(self) -> str:
        rarest = max(self.messages, key=self.messages.__getitem__)
        return (
            f"{rarest} needs about {_rounded(self.messages[rarest])} messages: an estimated "
            f"{_duration(self.seconds)} at {self.messages_per_second:,.0f} a second"
        )


def _rounded(count: float) -> str:
    return f"{float(f'{count:.2g}'):,.0f}" if count < 1e7 else f"{count:.2g}"


def _duration(seconds: float) -> str:
    for unit, length in (("years", 365.25 * 86400), ("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.3g} {unit}"
    return f"{seconds:.2g} s" if seconds < 99 else f"{seconds:.0f} s"


@dataclass(frozen=True, repr=False)
class Findings(Sequence[Found]):
    """What `dl.find` found. Each message is signed with `key`, deterministically.

    `missing` names the events for which the budget ran out first. `searched` counts the messages
    that were signed, so a search that gave up goes on from `start + searched`.
    """

    found: tuple[Found, ...]
    key: PrivateKey
    missing: tuple[str, ...]
    searched: int
    estimate: Estimate

    def __len__(self) -> int:
        return len(self.found)

    @overload
    def __getitem__(self, index: int) -> Found: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Found]: ...
    def __getitem__(self, index: int | slice) -> Found | Sequence[Found]:
        return self.found[index]

    @property
    def messages(self) -> list[bytes]:
        """The messages, each once."""
        return list(dict.fromkeys(found.message for found in self))

    def to_list(self) -> list[dict[str, Any]]:
        """A self-contained test case for each, ready for JSON. `sha256` is the signature's."""
        return [
            {
                "scheme": self.key.scheme.name,
                "event": found.event,
                "message": found.message.hex(),
                "text": found.message.decode(),
                "attempts": found.attempts,
                "at_attempt": found.at_attempt,
                "rejected": found.rejected,
                "key_seed": self.key.private_bytes_raw().hex(),
                "sha256": hashlib.sha256(
                    self.key.sign(found.message, deterministic=True)
                ).hexdigest(),
                "backend": self.key.backend,
            }
            for found in self
        ]

    def to_frame(self) -> pd.DataFrame:
        """A row for each, with its rejections by cause."""
        import pandas as pd

        columns = ["event", "message", "attempts", "at_attempt", "z", "r0", "ct0", "hint"]
        rows = [[f.event, f.message, f.attempts, f.at_attempt, *f.rejected.values()] for f in self]
        return pd.DataFrame(rows, columns=columns)

    def write_json(self, path: files.PathLike, *, overwrite: bool = False) -> None:
        """Write `to_list` to a file."""
        files.write(path, acvp.to_bytes(self.to_list()), overwrite=overwrite)

    def write_acvp(self, folder: files.PathLike, *, overwrite: bool = False) -> list[Path]:
        """Write ACVP sigGen files: the prompt, the expected results, and the two joined."""
        return acvp.write_signing_cases(folder, self.key, self.messages, overwrite=overwrite)

    def plot(self) -> Figure:
        """The attempts of these messages, against the model's distribution for the key."""
        from dilithium_lab.search.figure import draw_attempts
        from dilithium_lab.theory import loop

        if not self:
            raise ValueError("nothing was found, so there is nothing to draw")
        return draw_attempts(self, loop(self.key.scheme, key=self.key))

    def __repr__(self) -> str:
        missing = f"; not enough of {', '.join(self.missing)}" if self.missing else ""
        return (
            f"<{len(self)} found in {self.searched:,} {self.key.scheme.name} messages, "
            f"on {self.key.backend}{missing}>"
        )

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(repr(self)[1:-1])}</p>{self.to_frame().to_html(max_rows=20)}"


def check_acvp_target(folder: Path, scheme: Scheme, overwrite: bool) -> None:
    """Raise what `write_acvp` would, before a long search."""
    if scheme.generation != "fips204" or scheme.custom:
        raise ValueError(f"ACVP covers only ML-DSA-44, ML-DSA-65 and ML-DSA-87, not {scheme.name}")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise NotADirectoryError(f"{nearest} is not a folder")
    for name in ("prompt", "expectedResults", "internalProjection") if folder.exists() else ():
        files.check_writable(folder / f"{name}.json", overwrite=overwrite)
