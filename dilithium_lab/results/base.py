"""The one protocol of results."""

from __future__ import annotations

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, TypeVar, overload

from dilithium_lab._names import choose
from dilithium_lab._text import printable
from dilithium_lab._version import __version__
from dilithium_lab.results import render, style
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.results.tables import Table, plain

T = TypeVar("T")


class Result(ABC):
    """What every result offers: named `tables`, `to_frame`, `to_dict`, `to_csv`, `to_latex` and
    `plot`. It prints as a caption and those tables, in a terminal and in a notebook.
    """

    # A new result writes _caption and _tables, and may replace the other private methods and
    # to_frame. Those for text must not need pandas, which is slow to load. If it is a dataclass,
    # it needs repr=False.

    _index: ClassVar[str | None] = None  # the column of `_records` that indexes `to_frame`

    @abstractmethod
    def _caption(self) -> str:
        """What it is of, and its evidence: modelled or measured, on how much, and where."""

    @abstractmethod
    def _tables(self) -> dict[str, Table]:
        """What a reader sees, by name, with the main table first."""

    def _remarks(self) -> list[str]:
        """Sentences that follow the tables on a screen."""
        return []

    def _caveats(self) -> list[str]:
        """Sentences without which the numbers would mislead. Every rendering carries them."""
        return []

    def _data(self) -> dict[str, Any]:
        """`to_dict`, but for the caveats."""
        return {name: plain(table.records) for name, table in self._tables().items()}

    def _json_rows(self) -> list[dict[str, Any]] | None:
        """What its command prints as JSON in place of `to_dict`, if that is a list."""
        return None

    def _records(self) -> Table:
        """The rows of `to_csv`: by default those of `_json_rows`, or else of the main table."""
        return self._table(None) if (rows := self._json_rows()) is None else Table(rows)

    def _table(self, name: str | None) -> Table:
        if str(name).endswith((".csv", ".tex")):
            raise ValueError("the argument names a table, not a file: write the text it returns")
        tables = self._tables()
        return tables[next(iter(tables)) if name is None else choose(name, tables, "table")]

    @property
    def tables(self) -> dict[str, DataFrame]:
        """The tables that it prints, by name."""
        return {name: frame(table.columns) for name, table in self._tables().items()}

    def to_frame(self) -> DataFrame:
        """The result as one table."""
        return frame(self._records().columns, self._index)

    def to_dict(self) -> dict[str, Any]:
        """The result in JSON's types, with its `caveats`."""
        return self._data() | {"caveats": self._caveats()}

    def to_csv(self, table: str | None = None) -> str:
        """What its command prints with `--format csv`, or one of `tables`, at full precision."""
        rows = self._records() if table is None else self._table(table)
        return printable(render.as_csv(rows, self._caveats()))

    def to_latex(self, table: str | None = None) -> str:
        """The first of `tables`, or the one that is named, as a `tabular` for booktabs."""
        return render.as_latex(self._table(table), self._caption(), self._caveats())

    def _draw(self, main: Axes | None) -> Figure:
        """The figure, begun by `style.figure(..., main=main)`. By default it shows the text."""
        fig, (ax,) = style.figure(height=2, main=main)
        lines = [part for line in str(self).splitlines() for part in textwrap.wrap(line, 70)]
        text = style.literal("\n".join(lines[:10] + ["..."] * (len(lines) > 10)))
        ax.text(0, 1, text, va="top", family="monospace", fontsize=8, in_layout=False)
        ax.set_axis_off()
        return fig

    def plot(self, ax: Axes | None = None) -> Figure:
        """A new figure; or, given matplotlib axes, its main panel on them. Returns the figure."""
        from matplotlib.axes import Axes

        if not isinstance(ax, Axes | None):
            raise TypeError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
        return self._plot(ax)

    def _plot(self, *arguments: Any) -> Figure:
        """`plot`, with axes and any further arguments of `_draw` in any order."""
        from matplotlib.axes import Axes

        ax = next((given for given in arguments if isinstance(given, Axes)), None)
        fig = self._draw(ax, *(given for given in arguments if not isinstance(given, Axes | None)))
        style.caveats(ax or fig, self._caveats())
        if ax is None:
            return fig
        handles, labels = ax.get_legend_handles_labels()
        if once := dict(zip(labels, handles, strict=True)):
            ax.legend(once.values(), once, frameon=False, fontsize=style.FONT_SIZE - 1)
        return ax.figure.figure

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pickled_by": __version__}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.pop("_pickled_by", None) is None:
            from dilithium_lab.migrations.results import upgraded

            state = upgraded(type(self), state)
        vars(self).update(state)

    def _shown(self) -> tuple[str, Iterable[Table], list[str]]:
        return self._caption(), self._tables().values(), self._remarks() + self._caveats()

    def __repr__(self) -> str:
        return render.as_text(*self._shown())

    def _repr_html_(self) -> str:
        return render.as_html(*self._shown())


@dataclass(repr=False, eq=False)
class Listing(Result):
    """A result with no class of its own. Its JSON is `data`, and its CSV `records`, if given."""

    caption: str
    named_tables: dict[str, Table]
    _: KW_ONLY
    data: Any = None
    records: Any = None
    remarks: Sequence[str] = ()
    caveats: Sequence[str] = ()

    def _caption(self) -> str:
        return self.caption

    def _tables(self) -> dict[str, Table]:
        return self.named_tables

    def _remarks(self) -> list[str]:
        return list(self.remarks)

    def _caveats(self) -> list[str]:
        return list(self.caveats)

    def _records(self) -> Table:
        return super()._records() if self.records is None else Table(self.records)

    def _data(self) -> Any:
        return super()._data() if self.data is None else plain(self.data)

    def _json_rows(self) -> list[dict[str, Any]] | None:
        return self.data if isinstance(self.data, list) else None


class Rows(Result, Sequence[T]):
    """A result that is also a sequence."""

    @property
    @abstractmethod
    def _items(self) -> Sequence[T]: ...

    def __len__(self) -> int:
        return len(self._items)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        return self._items[index]


def frame(rows: Any, index: str | None = None) -> DataFrame:
    """A DataFrame. pandas is slow to load, and a worker or a plain number does not need it."""
    import pandas as pd

    table = pd.DataFrame(rows)
    return table.set_index(index) if index else table
