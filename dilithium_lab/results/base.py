"""The one protocol of results."""

from __future__ import annotations

import html
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

from dilithium_lab.results import style, tables

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

T = TypeVar("T")
_SHOWN: dict[str, Any] = {"index": False, "max_rows": 60, "float_format": "{:.5g}".format}


class Result(ABC):
    """What every result offers: `to_frame`, `to_dict`, `to_latex` and `plot`.

    It prints as a caption and a table, in a terminal and in a notebook, and it pickles.
    """

    # A new result writes the three abstract methods, and may replace _summary, _remarks and
    # _draw. If it is a dataclass, it needs repr=False.

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The result as one table."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The result in JSON's types."""

    @abstractmethod
    def _caption(self) -> str:
        """What it is of, and its evidence: modelled or measured, on how much, and where."""

    def _summary(self) -> pd.DataFrame:
        """The table for a reader, with the interval of whatever was sampled and with no index."""
        table = self.to_frame()
        return table.reset_index(drop=table.index.names == [None])

    def _remarks(self) -> list[str]:
        """Sentences that follow the table."""
        return []

    def _draw(self, main: Axes | None) -> Figure:
        """The figure, begun by `style.figure(..., main=main)`. By default it shows the text."""
        fig, (ax,) = style.figure(height=2, main=main)
        lines = [part for line in str(self).splitlines() for part in textwrap.wrap(line, 70)]
        text = style.literal("\n".join(lines[:10] + ["..."] * (len(lines) > 10)))
        ax.text(0, 1, text, va="top", family="monospace", fontsize=8, in_layout=False)
        ax.set_axis_off()
        return fig

    def to_latex(self) -> str:
        """The printed table, with its 95% intervals, as a `tabular` for the booktabs package."""
        return tables.latex(self._summary(), self._caption())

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
        if ax is None:
            return fig
        handles, labels = ax.get_legend_handles_labels()
        if once := dict(zip(labels, handles, strict=True)):
            ax.legend(once.values(), once, frameon=False, fontsize=style.FONT_SIZE - 1)
        return ax.figure.figure

    def __repr__(self) -> str:
        table = self._summary()
        lines = [self._caption(), *([table.to_string(na_rep="", **_SHOWN)] if len(table) else [])]
        return "\n".join(lines + [textwrap.fill(remark, 100) for remark in self._remarks()])

    def _repr_html_(self) -> str:
        caption, *remarks = (
            f"<p>{html.escape(p)}</p>" for p in (self._caption(), *self._remarks())
        )
        return "".join([caption, self._summary().to_html(na_rep="", **_SHOWN), *remarks])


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


def frame(rows: Any, index: str | None = None) -> pd.DataFrame:
    """A DataFrame. pandas is slow to load, and a worker or a plain number does not need it."""
    import pandas as pd

    table = pd.DataFrame(rows)
    return table.set_index(index) if index else table
