"""The result of a search for rare inputs, and its exports."""

from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from dilithium_lab.core.choices.rules import CHECKS
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.sets.strength import caveats
from dilithium_lab.formats import acvp, files
from dilithium_lab.results import style
from dilithium_lab.results.base import Rows, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.results.tables import Table, cell_text
from dilithium_lab.theory import loop

_UNITS = {"years": 365.25 * 86400, "days": 86400, "h": 3600, "min": 60, "s": 1}


@dataclass(frozen=True)
class Found:
    """A message in which `event` happens in attempt `at_attempt`, counted from 1."""

    event: str
    message: bytes
    attempts: int
    at_attempt: int
    rejected: dict[str, int] = field(hash=False)


@dataclass(frozen=True)
class Forecast:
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
        unit = next((unit for unit in _UNITS if self.seconds >= 2 * _UNITS[unit]), "s")
        return (
            f"{rarest} needs about {float(f'{self.messages[rarest]:.2g}'):,g} messages: an "
            f"estimated {cell_text(self.seconds / _UNITS[unit], 2)} {unit} at "
            f"{self.messages_per_second:,.0f} a second"
        )


@dataclass(frozen=True, repr=False)
class Findings(Rows[Found]):
    """What `dl.find` found. Each message is signed with `key`, deterministically.

    `missing` names the events for which the budget ran out first. `searched` counts the messages
    that were signed, so a search that gave up goes on from `start + searched`.
    """

    found: tuple[Found, ...]
    key: PrivateKey
    missing: tuple[str, ...]
    searched: int
    estimate: Forecast
    backend: str

    @property
    def _items(self) -> tuple[Found, ...]:
        return self.found

    @property
    def messages(self) -> list[bytes]:
        """The messages, each once."""
        return list(dict.fromkeys(found.message for found in self))

    def to_list(self) -> list[dict[str, Any]]:
        """A self-contained test case for each, ready for JSON. `sha256` is the signature's."""
        signer, warnings = self.key.signer(experimental=True), self._caveats()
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
                "sha256": sha256(signer.sign(found.message, deterministic=True)).hexdigest(),
                "backend": self.backend,
            }
            | ({"caveats": warnings} if warnings else {})
            for found in self
        ]

    def to_frame(self) -> DataFrame:
        """A row for each, with its rejections by cause."""
        columns = ["event", "message", "attempts", "at_attempt", *CHECKS]
        rows = [[f.event, f.message, f.attempts, f.at_attempt, *f.rejected.values()] for f in self]
        return frame({name: [row[n] for row in rows] for n, name in enumerate(columns)})

    def _tables(self) -> dict[str, Table]:
        rows = (
            {"event": f.event, "message (ASCII)": f.message.decode(), "attempts": f.attempts}
            | {"at_attempt": f.at_attempt, **f.rejected}
            for f in self
        )
        return {"found": Table(rows)}

    def _remarks(self) -> list[str]:
        return [f"Signed deterministically; key seed {self.key.private_bytes_raw().hex()}"]

    def _caveats(self) -> list[str]:
        return caveats(self.key.scheme)

    _json_rows = to_list

    def _data(self) -> dict[str, Any]:
        return {"found": self.to_list(), "searched": self.searched, "missing": list(self.missing)}

    def write_acvp(self, folder: files.PathLike, *, overwrite: bool = False) -> list[Path]:
        """Write ACVP sigGen files: the prompt, the expected results, and the two joined."""
        cases = acvp.signing_cases(self.key, self.messages)
        return acvp.write_documents(folder, cases, overwrite=overwrite)

    def _draw(self, main: Axes | None) -> Figure:
        """The attempts of these messages, against the model's distribution for the key."""
        if not self:
            raise ValueError("nothing was found, so there is nothing to draw")
        model = loop(self.key.scheme, key=self.key)
        fig, (left, right) = style.figure(1, 2, sharex=True, main=main)
        attempts = list({found.message: found.attempts for found in self}.values())
        levels = np.arange(1, max(attempts) + 3)
        counts = np.bincount(attempts, minlength=len(levels) + 1)[1:]
        left.bar(levels, counts, label="found", **style.bars(0))
        left.plot(levels, len(attempts) * model.pmf(levels), label="model", **style.line(1))
        seen = levels[counts > 0]
        right.semilogy(levels, model.sf(levels - 1), **style.line(1))
        right.plot(seen, counts[::-1].cumsum()[::-1][seen - 1] / len(attempts), **style.points(0))
        title = style.literal(f"{len(attempts):,} {model.scheme.name} messages")
        style.label(left, "attempts", "messages", title)
        style.label(right, "attempts", "share with at least so many")
        return style.finish(fig)

    def _caption(self) -> str:
        missing = f"; not enough of {', '.join(self.missing)}" if self.missing else ""
        return (
            f"{len(self)} found in {self.searched:,} {self.key.scheme.name} messages, "
            f"on {self.backend}{missing}"
        )

    def __getstate__(self) -> dict[str, Any]:
        """A private key refuses to be pickled. This one's seed is in every export anyway."""
        key = self.key.scheme, self.key.private_bytes_raw()
        return super().__getstate__() | {"key": key}

    def __setstate__(self, state: dict[str, Any]) -> None:
        scheme, seed = state["key"]
        super().__setstate__(state | {"key": scheme.keygen(seed)})


def check_acvp_target(folder: Path, scheme: Scheme, overwrite: bool) -> None:
    """Raise what `write_acvp` would, before a long search."""
    acvp.check_covered(scheme)
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise NotADirectoryError(f"{nearest} is not a folder")
    for name in ("prompt", "expectedResults", "internalProjection") if folder.exists() else ():
        files.check_writable(folder / f"{name}.json", overwrite=overwrite)
