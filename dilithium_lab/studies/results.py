"""A finished study, as DataFrames."""

import io
import os
import re
from pathlib import Path
from typing import Any

import pandas as pd

from dilithium_lab._text import csv_cell, printable
from dilithium_lab.core.sets.strength import caveats
from dilithium_lab.formats.files import input_path
from dilithium_lab.results.base import Result
from dilithium_lab.results.hints import Axes, Figure
from dilithium_lab.results.tables import Table, plain, plus_minus
from dilithium_lab.studies import folder as layout
from dilithium_lab.studies.figure import draw_study
from dilithium_lab.theory.counts import OPERATIONS

_MAIN_QUANTITIES = ("attempts", "mask_polynomials", "keccak", "ntt", "inverse_ntt", "coefficients")
_NAMES = ("scheme", "strategy", "base_scheme", "base_strategy", "kind", "quantity")
_BIAS_QUANTITIES = ("biased", "leaks_s1", "leaks_s2", "edge_sigma", "correlation_sigma", "s2_sigma")


class StudyResults(Result):
    """`results` and `attempts` are the two tidy tables, and `manifest` says how they were made.

    `results` has the columns scheme, strategy, kind, signatures, keys, seed, quantity, value,
    low and high (95%), and the standard error; bias statistics have no interval. A sweep adds a
    column for each parameter or option, and base_scheme or base_strategy for what it changed.
    The same study always gives the same bytes in both CSV files.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest, tables = layout.load(folder)
        self.results = self._parsed(tables[layout.RESULTS])
        self.attempts = self._parsed(tables[layout.ATTEMPTS])

    def _parsed(self, text: str) -> pd.DataFrame:
        """Names stay text, even "0.50", and lose the apostrophe that guards a spreadsheet."""
        as_text = dict.fromkeys(_NAMES, str)
        table = pd.read_csv(io.StringIO(text), dtype=as_text, keep_default_na=False, na_values=[""])
        names = [*self.manifest["study"]["strategies"], *self.manifest["measured"]]
        unquoted = {csv_cell(name): name for name in names if csv_cell(name) != name}
        return table.replace(dict.fromkeys(_NAMES, unquoted)) if unquoted else table

    @property
    def _quantities(self) -> list[str]:
        """Those worth showing first: the user's own (of a vector, its first ten entries), any
        validity and bias tests, and the main counts."""
        present = set(self.results["quantity"]) if self.manifest["study"]["bias"] else set()
        bias = [name for name in _BIAS_QUANTITIES if name in present]
        own = [name for name in self.manifest["measured"] if not re.search(r"\[\d\d+\]$", name)]
        valid = ["valid"] if "unknown" in set(self.results["kind"]) else []
        return [*own, *valid, *bias, *_MAIN_QUANTITIES]

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each cell, and a column for the value of each quantity."""
        return self._wide("value")

    def _wide(self, column: str) -> pd.DataFrame:
        cell = ["scheme", "strategy"]
        rows = self.results.drop_duplicates([*cell, "quantity"])
        wide = rows.pivot(index=cell, columns="quantity", values=column).rename_axis(columns=None)
        order = pd.MultiIndex.from_frame(rows[cell].drop_duplicates())
        return wide.reindex(index=order, columns=rows["quantity"].unique())

    def to_frame(self) -> pd.DataFrame:
        """A copy of `results`."""
        return self.results.copy()

    def _data(self) -> dict[str, Any]:
        return {name: plain(getattr(self, name)) for name in ("manifest", "results", "attempts")}

    def _json_rows(self) -> Any:
        return plain(self.results)

    def plot(self, *quantities: str | Axes | None, ax: Axes | None = None) -> Figure:
        """Each quantity across the cells, with its intervals. By default the main ones."""
        return self._plot(ax, *quantities)

    def _draw(self, main: Axes | None, *quantities: str) -> Figure:
        study = self.manifest["study"]
        swept = [*study["parameters"], *study["options"]]
        usual = self._quantities[: min(12, max(6, len(self.manifest["measured"]) + 3))]
        return draw_study(self.results, list(quantities) or usual, swept, main)

    def _caption(self) -> str:
        study, backends = self.manifest["study"], ", ".join(self.manifest["backends"])
        return (
            f"{printable(study['title'])}: measured over {study['signatures']:,} signatures a "
            f"cell, keys {study['keys']:,}, seed {study['seed']}, on {backends}"
        )

    def _caveats(self) -> list[str]:
        found = [f"{s}: {caveat}" for s in self.results["scheme"].unique() for caveat in caveats(s)]
        if self.results["value"][self.results["quantity"].isin(OPERATIONS)].isna().any():
            found.append("An empty cell is a cost that a variant's own code decides.")
        return found

    def _with_limits(self) -> list[pd.DataFrame]:
        """The main quantities as in `summary`, and likewise their low and their high limits."""
        return [self._wide(column)[self._quantities] for column in ("value", "low", "high")]

    def _cells(self) -> pd.DataFrame:
        value, low, high = self._with_limits()
        shown = {name: list(map(plus_minus, value[name], low[name], high[name])) for name in value}
        return pd.DataFrame(shown, value.index).reset_index()

    def _tables(self) -> dict[str, Table]:
        return {"cells": Table(self._cells(), provenance=())}

    def _records(self) -> Table:
        return Table(self.results)


def load_results(folder: str | os.PathLike[str]) -> StudyResults:
    """The results that `dilithium-lab run` or `dl.run_study` left in a folder."""
    return StudyResults(input_path(folder))
