"""Finished artifacts of a long run, kept as JSON so that an interrupted run can continue."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from dilithium_lab.report import estimates
from dilithium_lab.report.findings import Finding, Result

_FORMAT = 1
_ESTIMATES = {
    kind.__name__: kind
    for kind in (
        estimates.Mean,
        estimates.Share,
        estimates.Quantile,
        estimates.Rounds,
        estimates.Exact,
    )
}


@dataclass(frozen=True)
class Checkpoints:
    """A folder of results. One is used again only by a run with the same `settings`."""

    folder: Path
    settings: dict[str, Any]

    def load(self, id_: str) -> Result | None:
        """The kept result, or None if there is none that fits."""
        try:
            kept = json.loads(self._path(id_).read_text(encoding="utf-8"))
            if (kept["format"], kept["settings"]) != (_FORMAT, self.settings):
                return None
            return Result(
                [_finding(fields) for fields in kept["findings"]],
                {name: pd.DataFrame(**frame) for name, frame in kept["tables"].items()},
                kept["method"],
                {name: pd.DataFrame(**frame) for name, frame in kept["curves"].items()},
            )
        except (OSError, ValueError, KeyError, TypeError):
            return None  # absent or cut short: running the experiment again replaces it

    def save(self, id_: str, result: Result) -> None:
        """Keeps a result, unless it lacks something that the next run may have."""
        if any(finding.missing for finding in result.findings):
            return
        kept = {
            "format": _FORMAT,
            "settings": self.settings,
            "findings": [_fields(finding) for finding in result.findings],
            "tables": {name: _split(frame) for name, frame in result.tables.items()},
            "method": result.method,
            "curves": {name: _split(frame) for name, frame in result.curves.items()},
        }
        self.folder.mkdir(parents=True, exist_ok=True)
        text = json.dumps(kept, default=lambda array: array.tolist())
        self._path(id_).write_text(text, encoding="utf-8")

    def discard(self, id_: str) -> None:
        """Forgets a result, so that the next run measures afresh."""
        self._path(id_).unlink(missing_ok=True)

    def _path(self, id_: str) -> Path:
        return self.folder / f"{id_.replace('/', '-')}.json"


def _split(frame: pd.DataFrame) -> dict[str, Any]:
    return dict(frame.to_dict("split", index=False))


def _fields(finding: Finding) -> dict[str, Any]:
    estimate = finding.estimate
    measured = estimate and [type(estimate).__name__, dataclasses.asdict(estimate)]
    return vars(finding) | {"measured": measured}


def _finding(fields: dict[str, Any]) -> Finding:
    if fields["measured"]:
        kind, values = fields["measured"]
        values = {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}
        fields["measured"] = _ESTIMATES[kind](**values)
    return Finding(**fields)
