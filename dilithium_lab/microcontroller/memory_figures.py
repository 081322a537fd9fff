"""Memory maps, and RAM against instructions."""

from collections.abc import Sequence

import numpy as np

from dilithium_lab.results import style
from dilithium_lab.results.hints import Axes, DataFrame, Figure

# Standard errors in a 95% interval of the mean cost. 1.96 is too few for the smallest sample that
# is allowed: 100 signatures, whose attempts are skewed, under 64 keys.
REACH = 2.1

_SLOT_COLOURS = {"poly": style.SKY, "shake": style.ORANGE, "hash": style.ORANGE}
_SLOT_COLOURS |= {"w": style.GREEN, "t": style.GREEN, "hints": style.PURPLE}
_NARROW = 100  # bytes; the label of a smaller box stands upright
_INCHES_PER_STEP = 0.27
_CROWD_KIB = 16  # the full-memory strategies lie close together, above this
_MARKERS = (*style.MARKERS, "<", ">", "p", "h")
_TITLES = {
    "keygen": "Key generation",
    "sign": "Signing (mean, 95% interval)",
    "verify": "Verification",
}


def draw_maps(maps: Sequence[tuple[str, DataFrame, DataFrame]], main: Axes | None = None) -> Figure:
    """A panel for each title, steps and lifetimes of a MemoryMap."""
    heights = [len(steps) + 3 for _, steps, _ in maps]
    fig, axes = style.figure(
        len(maps), height=_INCHES_PER_STEP * sum(heights) + 0.2, height_ratios=heights, main=main
    )
    for ax, (title, steps, lifetimes) in zip(axes, maps, strict=True):
        _draw_map(ax, steps, lifetimes)
        style.label(ax, "Offset in bytes (widths go by the square root of the size)", "", title)
    return fig


def _draw_map(ax: Axes, steps: DataFrame, lifetimes: DataFrame) -> None:
    edges = np.unique([*lifetimes["offset"], *(lifetimes["offset"] + lifetimes["bytes"])])
    places = np.concatenate([[0], np.cumsum(np.sqrt(np.diff(edges)))])
    place = dict(zip(edges.tolist(), places.tolist(), strict=True))
    for life in lifetimes.to_dict("records"):
        left, right = place[life["offset"]], place[life["offset"] + life["bytes"]]
        top, height = life["first_step"] - 0.5, life["last_step"] - life["first_step"] + 1
        colour = _SLOT_COLOURS.get(life["slot"], style.GREY), 0.4
        ax.bar(left, height, right - left, top, align="edge", fc=colour, ec="black", lw=0.5)
        ax.text(
            (left + right) / 2,
            top + height / 2,
            life["content"],
            ha="center",
            va="center",
            fontsize=style.FONT_SIZE - 2,
            rotation=90 if life["bytes"] < _NARROW and len(life["content"]) > 2 else 0,
        )
    # Padding makes some edges nearly meet. The later one is where a field starts.
    apart = np.append(np.diff(places) > 4, True)
    ax.set_xticks(places[apart], edges[apart], rotation=90)
    ax.set_yticks(steps["step"], steps["does"])
    ax.set(xlim=(0, places[-1]), ylim=(len(steps) - 0.5, -0.5))
    ax.tick_params(axis="y", length=0)
    ax.grid(False)


def draw_tradeoff(table: DataFrame, title: str, main: Axes | None = None) -> Figure:
    """From the columns strategy, operation, ram_bytes, instructions and standard_error."""
    table = table.assign(
        kib=table["ram_bytes"] / 1024,
        millions=table["instructions"] / 1e6,
        reach=REACH * table["standard_error"].astype(float).fillna(0) / 1e6,
        series=table["strategy"].factorize()[0],
    )
    rows = dict(list(table.groupby("operation")))
    crowd = rows["sign"][rows["sign"]["kib"] > _CROWD_KIB]
    if 1 < len(crowd) < len(rows["sign"]):
        fig, (sign, closer, keygen, verify) = style.figure(2, 2, height=5.4, main=main)
        _draw_points(closer, crowd, "Signing with full memory, closer")
        closer.margins(0.12)
    else:
        fig, (sign, keygen, verify) = style.figure(1, 3, main=main)
    for ax, operation in ((sign, "sign"), (keygen, "keygen"), (verify, "verify")):
        _draw_points(ax, rows[operation], _TITLES[operation])
        ax.set_xscale("log", base=2)
        ax.set_xlim(1.5, max(200, 1.5 * table["kib"].max()))
        ax.set_xticks([2, 8, 32, 128], ["2", "8", "32", "128"])
        ax.set_ylim(0, 1.12 * rows[operation]["millions"].max())
        ax.axvline(8, color=style.GREY, linewidth=0.8, linestyle=":")
    return style.finish(fig, title, columns=5)


def _draw_points(ax: Axes, rows: DataFrame, title: str) -> None:
    """Hollow, since many strategies share one key generation and one verification."""
    for row in rows.to_dict("records"):
        marks = style.points(row["series"])
        marks.update(marker=_MARKERS[row["series"] % len(_MARKERS)], markersize=6, fillstyle="none")
        label = style.literal(row["strategy"])
        ax.errorbar(row["kib"], row["millions"], row["reach"], label=label, **marks)
    style.label(ax, "RAM (KiB)", "Instructions (millions)", title)
