"""The tests on the edge of z, or of r0.

In a standard signature both are uniform within their bounds, and independent of what the secret
added to them. A mask that is not uniform, or a check that is too loose, dents the outermost few
values, where these tests are stronger than any on the whole range.

A coefficient v has the depth bound - 1 - |v|, and the push sign(v) times what the secret added.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from dilithium_lab.bias.decoys import Evidence
from dilithium_lab.core.probes.bias_sums import Edge
from dilithium_lab.results import statistics, style
from dilithium_lab.results.base import frame
from dilithium_lab.results.hints import Axes, DataFrame
from dilithium_lab.results.statistics import Estimate
from dilithium_lab.simulation.tallies import Counts
from dilithium_lab.theory.bias import DETECTION_SIGMA, LeakageModel

EXCLUSION_SIGMA = 3
FEWEST_EXPECTED = 100  # below this a Poisson count is too far from normal for a 5 sigma verdict
_Z95 = 1.96
_PUSHES = {"z": "sign(z) · c·s₁", "r0": "−sign(r₀) · c·s₂"}


def _widened(counts: Counts, window: int) -> int:
    """How many of the outermost values the correlation takes, if some lie out of bounds.

    The pushes beyond a cut add up to a multiple of the density at the cut, and their noise to the
    root of their number. The choice does not look at the pushes, and so leaves the test valid.
    """
    density = np.convolve(counts[1:], np.ones(window))[window - 1 : -window]
    beyond = np.cumsum(counts)[window : window + len(density)]
    return window + 1 + int(np.argmax(density / np.sqrt(beyond)))


@dataclass
class EdgeTests:
    """Those on some polynomials. Both sigmas are standard normal for an unbiased signer, and a
    fact is NaN if it has no samples."""

    edge: Edge
    inner: Counts  # the count, and the sums of pushes and their squares; by polynomial and depth
    outer: Counts  # the same for the depths -1, -2, ..., where -1 - beta stands for all the rest
    signatures: int
    polynomials: range
    window: int
    honest_bias: float  # a sound signer's, modelled; half of it counts as an error of the model
    model: LeakageModel | None

    def __post_init__(self) -> None:
        table = np.concatenate([self.outer[..., ::-1], self.inner], axis=2)
        self._sums, beyond = table[:, self.polynomials].sum(axis=1), self.outer.shape[2]
        self._uniform = self.signatures * len(self.polynomials) * self.edge.rate  # at one depth
        counts, uniform = self._sums[0], self.window * self._uniform
        count = int(counts[beyond : beyond + self.window].sum())
        self._expected = expected = uniform * (1 + self.honest_bias) or math.nan
        self._error = error = math.sqrt(expected + (uniform * self.honest_bias / 2) ** 2)
        first = int(np.flatnonzero(counts[:beyond]).min(initial=beyond))
        width = _widened(counts[first:], self.window) if first < beyond else self.window
        samples, pushes, squares = self._sums[:, first : first + width].sum(axis=1).tolist()
        self.enough = expected >= FEWEST_EXPECTED
        self.facts: dict[str, Any] = {
            "edge_count": count,
            "edge_expected": expected if uniform else 0.0,
            "edge_sigma": (count - expected) / error,
            "correlation_sigma": pushes / math.sqrt(squares or math.nan),
            "correlation_samples": samples,
            "edge_bias": count / expected - 1,
            "excluded_bias": (abs(count - expected) + EXCLUSION_SIGMA * error) / expected,
            "beyond_bound": int(counts[:beyond].sum()),
        }

    def name(self, fact: str) -> str:
        """What a `Leakage` calls it."""
        if self.edge.name == "z":
            return fact
        return "s2_sigma" if fact == "correlation_sigma" else f"r0_{fact}"

    def findings(self) -> Iterator[Evidence]:
        name, secret, facts, sigmas = self.edge.name, self.edge.secret, self.facts, DETECTION_SIGMA
        beyond = math.sqrt(facts["beyond_bound"]) if self.signatures else math.nan
        words = f"{name} is out of bounds in {facts['beyond_bound']:,} coefficients"
        yield Evidence(f"{name}: bound", None, self.signatures, beyond, 1.0, words)
        sigma, bias = facts["edge_sigma"], facts["edge_bias"]
        side = "over" if bias > 0 else "under"
        words = f"the edge of {name} is {abs(bias):.1%} {side} its uniform count"
        yield Evidence(f"{name}: edge", None, self.signatures, sigma, sigmas, words, self.enough)
        sigma = facts["correlation_sigma"]
        samples = 0 if math.isnan(sigma) else facts["correlation_samples"]
        words, enough = f"the edge of {name} correlates with c*{secret}", samples >= sigmas**2
        yield Evidence(f"{name}: edge correlation", secret, samples, sigma, sigmas, words, enough)

    def estimates(self) -> Iterator[tuple[str, Estimate]]:
        """The 95% limits take the spread that an unbiased signer would have, or a count's exact
        limits if those are wider."""
        count, low, high, _ = statistics.poisson(self.facts["edge_count"])
        down, up = (max(_Z95, arm / self._error) for arm in (count - low, high - count))
        unit = self._error / self._expected
        for fact, below, above in (
            ("edge_sigma", down, up),
            ("correlation_sigma", _Z95, _Z95),
            ("edge_bias", unit * down, unit * up),
        ):
            value = self.facts[fact]
            yield self.name(fact), Estimate(value, value - below, value + above)

    def histogram(self) -> DataFrame:
        count, pushes, squares = self._sums
        beyond, depths = self.outer.shape[2], self.inner.shape[2]
        modelled = np.full(len(count), np.nan)
        if self.model and self.signatures:
            skew = self.model._z if self.edge.name == "z" else self.model._r0
            density = skew.density(depths) * (1 + self.honest_bias)
            modelled = self._uniform * np.pad(density, (beyond, 0))
        divisor = np.where(count > 0, count, np.nan)
        columns = {
            "count": count,
            "uniform": self._uniform,
            "model": modelled,
            "push": pushes / divisor,
            "push_error": np.sqrt(squares) / divisor,
        }
        return frame(columns).set_axis(range(-beyond, depths)).rename_axis("depth")

    def draw(self, left: Axes, right: Axes) -> None:
        """The histogram, and the mean push."""
        rows, edge = self.histogram(), self.edge
        depth, uniform = rows.index, self._uniform
        measured = {"label": "measured, 95% interval", **style.points(0), "markersize": 2.5}
        for ax, level, start in ((left, 1, 0), (right, 0, depth[0])):
            end = start + self.window + (start < 0)
            ax.axvspan(start - 0.5, end - 0.5, color="#EEEEEE", label="tested")
            ax.axhline(level, color=style.GREY, linewidth=0.9, label="unbiased")
        spread = np.sqrt(rows["model"].where(rows["model"] > 0, rows["count"]))
        left.errorbar(depth, rows["count"] / uniform, _Z95 * spread / uniform, **measured)
        if self.model:
            left.plot(depth, rows["model"] / uniform, label="model", zorder=3, **style.line(1))
        right.errorbar(depth, rows["push"], _Z95 * rows["push_error"], **measured)
        x = f"depth below the largest allowed |{edge.name}|"
        title = f"Edge of {edge.name}: {self.facts['edge_sigma']:+.1f}σ"
        style.label(left, x, "count ÷ uniform count", title)
        title = f"Correlation with {edge.secret}: {self.facts['correlation_sigma']:+.1f}σ"
        style.label(right, x, f"mean of {_PUSHES[edge.name]}", title)
