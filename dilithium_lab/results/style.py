"""The look of every figure, set on the figure itself so that pyplot's state is never touched.

matplotlib is loaded only when something is drawn, so a result can import this module freely.
"""

import functools
import io
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from dilithium_lab._files import naming
from dilithium_lab.results.hints import Axes, DataFrame, Figure

# Okabe and Ito's palette, which stays distinct under the common colour-vision deficiencies.
BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, BLACK, GREY = "#E69F00", "#56B4E9", "#000000", "#777777"
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, BLACK, GREY)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
LINES = ("-", "--", "-.", ":")
HATCHES = ("", "//", "..", "xx", "\\\\", "oo", "--", "++")
# Keywords for measurements drawn over a model's bars.
DOTS: dict[str, Any] = {"color": BLACK, "marker": ".", "linestyle": "none", "linewidth": 1.0}

WIDTH = 7.0  # inches: the text width of a two-column paper
FONT_SIZE = 9
_DPI = 150
_SAVING: dict[Any, Any] = {
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    # Under either of these, a figure that loses its layout engine would get another.
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}


def figure(
    rows: int = 1,
    columns: int = 1,
    *,
    width: float = WIDTH,
    height: float = 3.2,
    main: Axes | None = None,
    **grid: Any,
) -> tuple[Figure, list[Axes]]:
    """A figure, and its styled axes row by row. `grid` goes to `Figure.subplots`.

    With `main`, a user's axes take the place of the first, and the figure is only scrap.

    >>> fig, (left, right) = figure(1, 2, sharey=True)
    """
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    fig = Figure(figsize=(width, height), layout="constrained", facecolor="white")
    FigureCanvasAgg(fig)
    vars(fig)["_repr_png_"] = functools.partial(png, fig)  # a notebook knows only pyplot's figures
    axes = list(fig.subplots(rows, columns, squeeze=False, **grid).flat)
    for ax in axes:
        ax.set_prop_cycle(color=COLOURS)
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(color="#E4E4E4", linewidth=0.6)
        ax.set_axisbelow(True)
        ax.tick_params(which="both", labelsize=FONT_SIZE - 1)
        ax.xaxis.label.set_fontsize(FONT_SIZE)
        ax.yaxis.label.set_fontsize(FONT_SIZE)
    return fig, [main or axes[0], *axes[1:]]


def bar_chart(values: Mapping[str, float], x: str, title: str, main: Axes | None) -> Figure:
    """A figure of one named bar for each value."""
    fig, (ax,) = figure(height=1.2 + 0.22 * len(values), main=main)
    drawn = ax.barh([literal(name) for name in values], list(values.values()), **bars(0))
    ax.bar_label(drawn, fmt="{:,.0f}", fontsize=FONT_SIZE - 2, padding=2)
    ax.margins(x=0.1)
    ax.yaxis.set_inverted(True)
    label(ax, x, title=literal(title))
    return fig


def line(index: int) -> dict[str, Any]:
    """Keywords for the curve of series `index`. Models are curves."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "linestyle": LINES[index % len(LINES)],
        "linewidth": 1.3,
    }


def points(index: int) -> dict[str, Any]:
    """Keywords for `plot` or `errorbar` of series `index`. Measurements are points."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "markersize": 4,
        "linestyle": "none",
        "linewidth": 1.0,
    }


def bars(index: int) -> dict[str, Any]:
    """Keywords for `bar` of series `index`, hatched so that it survives printing in grey."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "hatch": HATCHES[index % len(HATCHES)],
        "edgecolor": "white",
        "linewidth": 0.5,
    }


def published() -> dict[str, Any]:
    """Keywords for `plot` of a paper's own values: hollow black diamonds."""
    return {
        "color": BLACK,
        "marker": "D",
        "markersize": 5,
        "markerfacecolor": "none",
        "linestyle": "none",
        "zorder": 3,
    }


def reach(frame: DataFrame, value: str = "measured") -> list[Any]:
    """The lengths of error bars, from the columns `low` and `high`."""
    below, above = frame[value] - frame["low"], frame["high"] - frame[value]
    return [below.clip(0).fillna(0), above.clip(0).fillna(0)]


def label(ax: Axes, x: str = "", y: str = "", title: str = "") -> None:
    """Names the axes, with their units, and the panel."""
    ax.set_xlabel(x)
    ax.set_ylabel(y)
    ax.set_title(title, fontsize=FONT_SIZE, loc="left")


def logarithmic(ax: Axes, name: Literal["x", "y"]) -> None:
    """Gives an axis that has its data a logarithmic scale, with labels that do not collide."""
    from matplotlib.ticker import LogLocator, NullFormatter

    axis = ax.xaxis if name == "x" else ax.yaxis
    ax.set(**{f"{name}scale": "log"})
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def finish(fig: Figure, title: str = "", columns: int = 4) -> Figure:
    """The figure with its title, and one legend under all panels, where it hides no data."""
    from matplotlib.container import BarContainer

    if title:
        fig.suptitle(literal(title), fontsize=FONT_SIZE)
    entries: dict[str, Any] = {}
    for ax in fig.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    order = sorted(entries, key=lambda name: not isinstance(entries[name], BarContainer))
    look: dict[str, Any] = {"ncols": columns, "frameon": False, "fontsize": FONT_SIZE - 1}
    if order:
        fig.legend([entries[name] for name in order], order, loc="outside lower center", **look)
    return fig


def caveats(place: Figure | Axes, sentences: Sequence[str]) -> None:
    """Adds them under the title of a figure, or of a user's axes."""
    from matplotlib.axes import Axes

    lines = [literal(line) for sentence in sentences for line in textwrap.wrap(sentence, 100)]
    if lines and isinstance(place, Axes):
        title = "\n".join([place.get_title("left"), *lines]).strip()
        place.set_title(title, fontsize=FONT_SIZE - 2, loc="left")
    elif lines and not isinstance(place, Axes):
        place.suptitle("\n".join([place.get_suptitle(), *lines]).strip(), fontsize=FONT_SIZE - 1)


def literal(text: object) -> str:
    """A user's text as a label: matplotlib would read what lies between $ signs as a formula."""
    return str(text).replace("$", r"\$")


def png(fig: Figure) -> bytes:
    """The figure as a PNG image."""
    image = io.BytesIO()
    fig.savefig(image, format="png", dpi=_DPI)
    return image.getvalue()


def save(fig: Figure, stem: Path) -> bytes:
    """Writes STEM.png and STEM.pdf, and returns the PNG."""
    import matplotlib as mpl

    stem.parent.mkdir(parents=True, exist_ok=True)
    with mpl.rc_context(_SAVING):
        # While it has a layout engine, even an idle one, a figure is drawn twice for each file.
        fig.set_dpi(_DPI)
        if layout := fig.get_layout_engine():
            layout.execute(fig)
        fig.set_layout_engine(None)
        image = png(fig)
        # Where matplotlib can make ligatures, it embeds the font a second time for them.
        for artist in fig.findobj(lambda artist: hasattr(artist, "set_fontfeatures")):
            artist.set(fontfeatures=["-liga"])
        fig.savefig(document := io.BytesIO(), format="pdf", metadata={"CreationDate": None})
    for suffix, content in (("png", image), ("pdf", document.getvalue())):
        with naming(path := stem.with_name(f"{stem.name}.{suffix}")):
            path.write_bytes(content)
    return image
