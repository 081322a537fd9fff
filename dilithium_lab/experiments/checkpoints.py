"""Finished artifacts of a long run, kept as JSON so that an interrupted run can continue."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from dilithium_lab._files import write_atomically
from dilithium_lab.experiments.claims.findings import Finding, Observations
from dilithium_lab.results.statistics import Measurement

_FORMAT = 1
_KINDS = {kind.__name__: kind for kind in (Finding, *get_args(Measurement))}


@dataclass(frozen=True)
class Checkpoints:
    """A folder of results. One is used again only by a run with the same `settings`."""

    folder: Path
    settings: dict[str, Any]

    def load(self, id_: str) -> Observations | None:
        """The kept result, or None if there is none that fits."""
        try:
            kept = json.loads(self._path(id_).read_text(encoding="utf-8"), object_hook=_decode)
            if (kept["format"], kept["settings"]) != (_FORMAT, self.settings):
                return None
            return Observations(kept["findings"], kept["tables"], kept["method"], kept["curves"])
        except (OSError, ValueError, KeyError, TypeError):
            return None  # absent or cut short: running the experiment again replaces it

    def save(self, id_: str, result: Observations) -> None:
        """Keeps a result, unless the next run may have a missing tool or a quieter machine."""
        if result.stopped or any(finding.missing or finding.busy for finding in result.findings):
            return
        kept = {"format": _FORMAT, "settings": self.settings, **vars(result)}
        self.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self._path(id_), json.dumps(kept, default=_encode).encode())

    def discard(self, id_: str) -> None:
        """Forgets a result, so that the next run measures afresh."""
        self._path(id_).unlink(missing_ok=True)

    def _path(self, id_: str) -> Path:
        return self.folder / f"{id_.replace('/', '-')}.json"


def _encode(value: Any) -> Any:
    """A table as its columns and data, a finding or an estimate as its fields, or else a numpy
    value as Python's."""
    if isinstance(value, pd.DataFrame):
        return value.to_dict("split", index=False)
    name = type(value).__name__
    return {"$kind": name, **vars(value)} if name in _KINDS else value.tolist()


def _decode(fields: dict[str, Any]) -> Any:
    if fields.keys() == {"columns", "data"}:
        return pd.DataFrame(**fields)
    return _KINDS[fields.pop("$kind")](**fields) if "$kind" in fields else fields
