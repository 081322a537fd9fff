"""A finished study, as DataFrames."""

from __future__ import annotations

import hashlib
import html
import io
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from dilithium_lab._paths import user_path
from dilithium_lab._text import csv_cell, printable
from dilithium_lab.studies import folder as layout

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAIN_QUANTITIES = ("attempts", "mask_polynomials", "keccak", "ntt", "inverse_ntt", "coefficients")
_BIAS_QUANTITIES = ("edge_sigma", "correlation_sigma")


def to_csv(rows: list[dict[str, Any]]) -> bytes:
    """Rows as CSV. Ten digits hide the last bits, in which two maths libraries may differ."""
    frame = pd.DataFrame([{name: csv_cell(cell) for name, cell in row.items()} for row in rows])
    return frame.to_csv(index=False, float_format="%.10g", lineterminator="\n").encode()


class StudyResults:
    """`results` and `attempts` are the two tidy tables, and `manifest` says how they were made."""

    def __init__(self, folder: Path, manifest: dict[str, Any], tables: dict[str, bytes]) -> None:
        self.folder, self.manifest = folder, manifest
        self.results, self.attempts = (
            pd.read_csv(io.BytesIO(tables[name]), keep_default_na=False, na_values=[""])
            for name in (layout.RESULTS, layout.ATTEMPTS)
        )

    @property
    def _quantities(self) -> list[str]:
        """Those worth showing first: the user's own, any bias tests, and the main counts."""
        bias = _BIAS_QUANTITIES if self.manifest["study"]["bias"] else ()
        return [*map(csv_cell, self.manifest["measured"]), *bias, *_MAIN_QUANTITIES]

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each cell, and a column for the value of each quantity."""
        cell = ["scheme", "strategy"]
        rows = self.results.drop_duplicates([*cell, "quantity"])
        wide = rows.pivot(index=cell, columns="quantity", values="value")
        order = pd.MultiIndex.from_frame(rows[cell].drop_duplicates())
        return wide.reindex(index=order, columns=rows["quantity"].unique()).rename_axis(
            columns=None
        )

    def plot(self, *quantities: str) -> Figure:
        """Each quantity across the cells, with its intervals. By default the main ones."""
        from dilithium_lab.studies.figure import draw_study

        study = self.manifest["study"]
        swept = [*study["parameters"], *study["options"]]
        usual = self._quantities[: min(12, max(6, len(self.manifest["measured"]) + 3))]
        return draw_study(self.results, list(quantities) or usual, swept)

    def _caption(self) -> str:
        study, backends = self.manifest["study"], ", ".join(self.manifest["backends"])
        return (
            f"{printable(study['title'])}: measured over {study['signatures']:,} signatures a "
            f"cell, keys {study['keys']:,}, seed {study['seed']}, on {backends}"
        )

    def _overview(self) -> pd.DataFrame:
        return self.summary[self._quantities].reset_index()

    def __repr__(self) -> str:
        table = self._overview().to_string(index=False, max_rows=40, float_format="{:.5g}".format)
        return f"{self._caption()}\n{table}"

    def _repr_html_(self) -> str:
        table = self._overview().to_html(index=False, max_rows=40, float_format="{:.5g}".format)
        return f"<p>{html.escape(self._caption())}</p>{table}"


def load_results(folder: str | os.PathLike[str]) -> StudyResults:
    """The results that `dilithium-lab run` or `dl.run_study` left in a folder."""
    path = user_path(folder)
    manifest = layout.read_manifest(path) if path.is_dir() else None
    if manifest is None:
        raise ValueError(f"{path} is not the folder of a study: it has no readable manifest.json")
    if not manifest.get("finished"):
        raise ValueError(f"the study in {path} is not finished; run it again to continue")
    tables = {}
    for name in (layout.RESULTS, layout.ATTEMPTS):
        # Git and editors may add a byte-order mark or change the line ends, which loses nothing.
        text = (path / name).read_text(encoding="utf-8-sig", errors="replace")
        tables[name] = text.encode()
        if hashlib.sha256(tables[name]).hexdigest() != manifest["sha256"].get(name):
            raise ValueError(
                f"{path / name} has been changed since the study wrote it; "
                "run the study again to restore it from the stored chunks"
            )
    return StudyResults(path, manifest, tables)
