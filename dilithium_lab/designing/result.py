"""The result of `dl.design`."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from dilithium_lab import theory
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.sets.lattices import block_sizes
from dilithium_lab.designing.space import FIELDS
from dilithium_lab.results import style
from dilithium_lab.results.base import Rows, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.results.tables import Table
from dilithium_lab.theory.hardness import LEFT_OUT

_HEADINGS = {
    "signature_bytes": "signature",
    "public_key_bytes": "public key",
    "mean_attempts": "attempts",
    "lwe_block_size": "LWE",
    "sis_block_size": "SIS",
    "sis_strong_block_size": "strong SIS",
}


class Limits(NamedTuple):
    """The set whose security must be reached, and the most that each cost may be."""

    security: Scheme
    signature: float
    public_key: float
    attempts: float


class Point(NamedTuple):
    """A candidate's three costs, and its values of FIELDS."""

    signature: int
    public_key: int
    attempts: float
    fields: tuple[int, ...]


@lru_cache(maxsize=4096)
def scheme_of(base: Scheme, values: tuple[int, ...]) -> Scheme | None:
    """The set with those values of FIELDS, unless `Scheme.replace` refuses it."""
    fields = dict(zip(FIELDS, values, strict=True))
    try:
        return base.replace(**fields, beta=fields["tau"] * fields["eta"])
    except ValueError:
        return None


@dataclass(frozen=True, repr=False)
class Design(Rows[Scheme]):
    """The Pareto front, as a sequence of schemes by rising signature size.

    Of the `candidates`, `searched` were looked at, which is all of them unless the search was
    interrupted. `within_limits` of those met every limit.
    """

    _base: Scheme
    _limits: Limits
    _points: tuple[Point, ...]
    searched: int
    candidates: int
    within_limits: int

    @cached_property
    def _items(self) -> list[Scheme]:
        return [s for point in self._points if (s := scheme_of(self._base, point.fields))]

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        for scheme, point in zip(self, self._points, strict=True):
            rows.append(
                {"scheme": scheme.name}
                | {field: getattr(scheme, field) for field in (*FIELDS, "beta")}
                | dict(zip(_HEADINGS, [*point[:3], *block_sizes(scheme).values()], strict=True))
            )
        return rows

    def to_frame(self) -> DataFrame:
        """A row for each set. The name under "scheme" works wherever a scheme does."""
        return frame(self._rows() or {name: [] for name in ("scheme", *FIELDS, "beta", *_HEADINGS)})

    def _data(self) -> dict[str, Any]:
        named = zip(_HEADINGS, self._limits[1:], strict=False)
        return {
            "source": "model",
            "scheme": self._base.name,
            "limits": {"security": self._limits.security.name}
            | {name: None if limit == math.inf else limit for name, limit in named},
            "candidates": self.candidates,
            "searched": self.searched,
            "within_limits": self.within_limits,
            "front": self._rows(),
        }

    def _caption(self) -> str:
        part = "" if self.searched == self.candidates else f" (of {self.candidates:,})"
        return (
            f"As secure as {self._limits.security.name}, modelled: {self.searched:,} candidates"
            f"{part}, {self.within_limits:,} within the limits, {len(self):,} on the front"
        )

    def _records(self) -> Table:
        return Table(self._rows())

    def _tables(self) -> dict[str, Table]:
        headings = _HEADINGS | {"scheme": "scheme"}  # the name holds the fields
        return {"front": Table({to: row[n] for n, to in headings.items()} for row in self._rows())}

    def _remarks(self) -> list[str]:
        if not self:
            return ["No set meets these limits."]
        return ["Sizes are in bytes. LWE and SIS are core-SVP block sizes.", LEFT_OUT]

    def _caveats(self) -> list[str]:
        found, target, base = [], self._limits.security, self._base.base
        if theory.security(target).weaker_than(base):
            found.append(f"These sets are held to {target.name}, which is weaker than {base}.")
        if self.searched < self.candidates:
            found.append(
                "The search was interrupted, so sets that it did not reach may beat these."
            )
        return found

    def _draw(self, main: Axes | None) -> Figure:
        """Attempts against signature size, coloured by the size of the public key."""
        if not self:
            return super()._draw(main)
        fig, (ax,) = style.figure(main=main)
        signature, key, attempts, _ = zip(*self._points, strict=True)
        dots = ax.scatter(signature, attempts, c=key, s=16, cmap="viridis", label="on the front")
        if main is None:
            bar = fig.colorbar(dots, ax=ax)
            bar.set_label("public key (bytes)", fontsize=style.FONT_SIZE)
            bar.ax.tick_params(labelsize=style.FONT_SIZE - 1)
        target = self._limits.security
        there = target.signature_bytes, theory.loop(target).mean_attempts
        ax.plot(*there, label=style.literal(target.name), **style.published())
        style.logarithmic(ax, "y")
        style.label(ax, "signature (bytes)", "mean attempts")
        return style.finish(fig, f"Sets as secure as {target.name}, modelled")
