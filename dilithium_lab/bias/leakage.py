"""`dl.leakage`: whether a strategy's signatures are skewed in a way that depends on the key."""

import dataclasses
import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dilithium_lab import theory
from dilithium_lab.core import edges
from dilithium_lab.core.schemes import Scheme
from dilithium_lab.core.strategies import Strategy
from dilithium_lab.core.trace import observable
from dilithium_lab.results import style
from dilithium_lab.results.base import Result, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.simulation.counting import run_workload
from dilithium_lab.simulation.tallies import Tally, by_backend, made_on
from dilithium_lab.simulation.workload import DEFAULT_KEYS, Workload

_Z95 = 1.96
_DEPTH = "depth: γ₁ − β − 1 − |z|"


@dataclass(frozen=True)
class BiasJob:
    """Tallies the edge of z over a workload."""

    workload: Workload

    @cached_property
    def _observed(self) -> Workload:
        return dataclasses.replace(self.workload, strategy=observable(self.workload.strategy))

    @property
    def identity(self) -> dict[str, Any]:
        depths = edges.edge_depths(self.workload.scheme)
        return {"job": "edges", "depths": depths, **self._observed.identity}

    def tally(self, start: int, stop: int) -> Tally:
        work = self._observed
        table, attempts = edges.tally_edges(work.config, work.prefix, work.series(start, stop))
        counts = {"edges": table, "attempts": np.array([attempts], np.int64)}
        return counts | made_on(work.config.backend, stop - start)


class Leakage(Result):
    """What `dl.leakage` measured, beside `model`, which is `dl.theory.leakage`'s prediction.

    `edge_sigma` and `correlation_sigma` are signed, and standard normal if there is no bias.
    `edge_bias` is the relative change in the number of coefficients of z on the edge, and
    `excluded_bias` the smallest size of it that lies 3 sigma from what was seen.
    """

    def __init__(self, workload: Workload, tally: Tally) -> None:
        self._workload, self._table = workload, tally["edges"]
        self.scheme, self.strategy = workload.scheme, workload.strategy
        made = by_backend(tally)
        self.signatures, self.backend = sum(made.values()), "+".join(made)
        self.mean_attempts = int(tally["attempts"][0]) / self.signatures
        window = edges.edge_window(self.scheme)
        self.model = theory.leakage(self.scheme, self.strategy, edge_width=window)
        self._tests = self._tests_on(self.model.polynomials)
        self.edge_sigma = self._tests.edge_sigma
        self.correlation_sigma = self._tests.correlation_sigma
        self.edge_bias = self._tests.edge_bias
        self.excluded_bias = self._tests.excluded_bias
        self.verdict = self._tests.verdict

    def _tests_on(self, polynomials: range) -> edges.EdgeStatistics:
        return edges.edge_statistics(self.scheme, polynomials, self.signatures, self._table)

    @property
    def histogram(self) -> DataFrame:
        """By depth below the largest |z|: the count, the uniform and the modelled count, and the
        mean of sign(z) c*s1 with its standard error."""
        tested = list(self.model.polynomials)
        count, pushes, squares = self._table[:, tested].sum(axis=1)
        uniform = self.signatures * len(tested) * edges.edge_rate(self.scheme)
        divisor = np.where(count > 0, count, np.nan)
        columns = {
            "count": count,
            "uniform": uniform,
            "model": uniform * self.model.edge_density(len(count)),
            "push": pushes / divisor,
            "push_error": np.sqrt(squares) / divisor,
        }
        return frame(columns).rename_axis("depth")

    @property
    def by_polynomial(self) -> DataFrame:
        """Both tests on each polynomial of z, tested or not."""
        rows = [vars(self._tests_on(range(j, j + 1))) for j in range(self.scheme.l)]
        return frame(rows).rename_axis("polynomial")

    @property
    def conclusion(self) -> str:
        """The verdict in a sentence."""
        if self.verdict == "biased":
            return (
                f"Biased: the edge of z is {abs(self.edge_bias):.1%} "
                f"{'over' if self.edge_bias > 0 else 'under'} its uniform count "
                f"({self.edge_sigma:+.1f} sigma), and correlates with c*s1 at "
                f"{self.correlation_sigma:+.1f} sigma."
            )
        if self.verdict == "too few signatures":
            needed = edges.FEWEST_EXPECTED / self.model.edge_count
            text = f"Too few signatures for a verdict: the tests need {np.ceil(needed):,.0f}."
        else:
            text = (
                f"No bias seen: an edge bias above {100 * self.excluded_bias:.2g}% is excluded at "
                f"{edges.EXCLUSION_SIGMA} sigma. That is no proof of security."
            )
        if self.model.distance:
            needed = min(self.model.signatures_to_detect(edges.DETECTION_SIGMA).values())
            text += f" The model says that it leaks, and shows at about {needed:.2g} signatures."
        return text

    def to_dict(self) -> dict[str, Any]:
        """The measurements, and the predictions under "model", ready for JSON."""
        return {
            "scheme": self.scheme.name,
            "strategy": self.strategy.name,
            "kind": self._workload.resolved.kind,
            "signatures": self.signatures,
            "keys": min(self._workload.keys, self.signatures),
            "seed": self._workload.seed,
            "backend": self.backend,
            "mean_attempts": self.mean_attempts,
            "edge_width": self.model.edge_width,
            "polynomials": list(self.model.polynomials),
            **vars(self._tests),
            "verdict": self.verdict,
            "conclusion": self.conclusion,
            "model": {
                "edge_sigma": self.model.edge_sigma(self.signatures),
                "correlation_sigma": self.model.correlation_sigma(self.signatures),
                **self.model.to_dict(),
            },
        }

    def _draw(self, main: Axes | None) -> Figure:
        """The edge histogram of z, and the mean of sign(z) c*s1 there."""
        fig, (left, right) = style.figure(1, 2, sharex=True, main=main)
        rows = self.histogram
        depth, uniform = rows.index, rows["uniform"]
        measured = {"label": "measured, 95% interval", **style.points(0), "markersize": 2.5}
        for ax, level in ((left, 1), (right, 0)):
            ax.axvspan(-0.5, self.model.edge_width - 0.5, color="#EEEEEE", label="tested")
            ax.axhline(level, color=style.GREY, linewidth=0.9, label="unbiased")
        left.errorbar(
            depth, rows["count"] / uniform, _Z95 * np.sqrt(rows["model"]) / uniform, **measured
        )
        left.plot(depth, rows["model"] / uniform, label="model", zorder=3, **style.line(1))
        right.errorbar(depth, rows["push"], _Z95 * rows["push_error"], **measured)
        style.label(left, _DEPTH, "count ÷ uniform count", f"Edge: {self.edge_sigma:+.1f}σ")
        title = f"Correlation: {self.correlation_sigma:+.1f}σ"
        style.label(right, _DEPTH, "mean of sign(z) · (c·s₁)", title)
        return style.finish(fig, self._caption())

    def _caption(self) -> str:
        return (
            f"{self.scheme.name}, {self.strategy.name}: "
            f"{self.signatures:,} signatures on {self.backend}"
        )

    def to_frame(self) -> DataFrame:
        """Both tests and the edge bias, measured and modelled. The 95% limits take the spread
        that an unbiased signer would have."""
        facts, unit = self.to_dict(), self._tests.edge_expected**-0.5
        rows = [
            {
                "quantity": name,
                "measured": facts[name],
                "low": facts[name] - _Z95 * error,
                "high": facts[name] + _Z95 * error,
                "model": facts["model"][name] + 0.0,
            }
            for name, error in (("edge_sigma", 1), ("correlation_sigma", 1), ("edge_bias", unit))
        ]
        return frame(rows, "quantity")

    def _remarks(self) -> list[str]:
        return [self.conclusion]


def leakage(
    scheme: Scheme | str,
    signatures: int = 100_000,
    strategy: Strategy | str | None = None,
    *,
    seed: int = 0,
    keys: int = DEFAULT_KEYS,
    workers: int | None = None,
    backend: str | None = None,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Leakage:
    """Sign under throwaway keys, and test the edge of z and its correlation with c*s1.

    The arguments, the signatures and the behaviour on Ctrl-C are those of `dl.simulate`.

    A streaming strategy is tested through the full-memory loop, which gives the same bytes.

    >>> leakage("ML-DSA-44", 2000, "reference", keys=4).verdict
    'no bias seen'
    """
    workload = Workload.of(scheme, strategy, seed=seed, keys=keys, backend=backend)
    running = {"workers": workers, "client": client, "checkpoint": checkpoint, "progress": progress}
    return run_workload(workload, BiasJob, Leakage, signatures, **running)
