"""The result of the bias tests, and its verdict."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from dilithium_lab import theory
from dilithium_lab._text import printable
from dilithium_lab.bias.tallies import TABLES, WITH_R0
from dilithium_lab.core.choices.variant import Rule
from dilithium_lab.core.probes import edges
from dilithium_lab.core.probes.edges import Edge, EdgeStatistics, Table
from dilithium_lab.results import statistics, style
from dilithium_lab.results.base import Result, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.results.tables import plain
from dilithium_lab.simulation.tallies import Tally, by_backend
from dilithium_lab.simulation.workload import Workload
from dilithium_lab.theory.bias import honest_r0_bias
from dilithium_lab.theory.hardness import caveats

_Z95 = 1.96
_UNTESTED = EdgeStatistics(0, 0.0, math.nan, math.nan, math.nan, math.nan)
_PUSHES = {"z": "sign(z) · c·s₁", "r0": "−sign(r₀) · c·s₂"}


class Foreign(NamedTuple):
    """Signatures that were made elsewhere, under one key."""

    honest: theory.LoopModel  # of the standard's signer with that key
    mismatched: int  # those left out, since their hints do not fit the key


class Leakage(Result):
    """What the bias tests measured, beside `model`, which is `dl.theory.leakage`'s prediction.

    For z and s1, `edge_sigma` and `correlation_sigma` are signed, and standard normal if there is
    no bias. `edge_bias` is the relative change in the number of coefficients on the edge, and
    `excluded_bias` the smallest size of it that lies 3 sigma from what was seen. For r0 and s2,
    the same four are `r0_edge_sigma`, `s2_sigma`, `r0_edge_bias` and `r0_excluded_bias`.

    `verdict` is "biased", "no bias seen", "too few signatures" or "s2 not tested". The last is for
    work stored by release 0.1.0, which did not look at r0. `model` is None for a variant. For
    signatures made elsewhere it is that of the standard's signer, and `strategy` is None.
    """

    def __init__(self, origin: Workload | Foreign, tally: Tally) -> None:
        self._workload, self._tally = origin, tally
        self.strategy: Rule | Any
        if isinstance(origin, Foreign):
            self.scheme, self.strategy = origin.honest.scheme, None
            self.signatures, self.backend = int(tally[WITH_R0][0]), "another implementation"
            self.mean_attempts = math.nan
        else:
            self.scheme, self.strategy = origin.scheme, origin.rule
            made = by_backend(tally)
            self.signatures, self.backend = sum(made.values()), "+".join(made)
            self.mean_attempts = int(tally["attempts"][0]) / self.signatures
        self._run_tests()

    def _run_tests(self) -> None:
        origin, self._window = self._workload, edges.edge_window(self.scheme)
        self.model: theory.LeakageModel | Any = None
        if isinstance(origin, Foreign):
            honest = origin.honest
            self.model = theory.LeakageModel(honest, self._window)
        else:
            honest = theory.loop(self.scheme, "reference")
            if not origin.variant:
                self.model = theory.leakage(self.scheme, origin.strategy, edge_width=self._window)
        self._z, self._r0 = edges.edges_of(self.scheme)
        self._polynomials = self.model.polynomials if self.model else range(self.scheme.l)
        self._honest_bias = {"z": 0.0, "r0": honest_r0_bias(honest, self._window)}
        self._counted = {"z": self.signatures, "r0": int(np.sum(self._tally.get(WITH_R0, 0)))}
        z, r0 = self._tests(self._z), self._tests(self._r0)
        self.edge_sigma, self.correlation_sigma = z.edge_sigma, z.correlation_sigma
        self.edge_bias, self.excluded_bias = z.edge_bias, z.excluded_bias
        self.r0_edge_sigma, self.s2_sigma = r0.edge_sigma, r0.correlation_sigma
        self.r0_edge_bias, self.r0_excluded_bias = r0.edge_bias, r0.excluded_bias
        if z.biased or r0.biased:
            self.verdict = "biased"
        elif not z.enough:
            self.verdict = "too few signatures"
        elif self._counted["r0"] < self.signatures:
            self.verdict = "s2 not tested"
        elif not r0.enough:
            self.verdict = "too few signatures"
        else:
            self.verdict = "no bias seen"

    def _edge_tables(self, edge: Edge, polynomials: range | None) -> tuple[Table, Table, float]:
        """Those of some polynomials (default: the tested), and the uniform count at a depth."""
        if polynomials is None:
            polynomials = self._polynomials if edge == self._z else range(edge.polynomials)
        empty = np.zeros((3, edge.polynomials, 0), np.int64)
        inner, outer = (self._tally.get(n, empty)[:, list(polynomials)] for n in TABLES[edge.name])
        return inner, outer, self._counted[edge.name] * len(polynomials) * edge.rate

    def _tests(self, edge: Edge, polynomials: range | None = None) -> EdgeStatistics:
        inner, outer, uniform = self._edge_tables(edge, polynomials)
        if not uniform:
            return _UNTESTED
        honest = self._honest_bias[edge.name]
        return edges.edge_statistics(inner, outer, self._window, uniform, honest)

    def _histogram(self, edge: Edge) -> DataFrame:
        inner, outer, uniform = self._edge_tables(edge, None)
        count, pushes, squares = np.concatenate([outer[..., ::-1], inner], axis=2).sum(axis=1)
        beyond, modelled = outer.shape[2], np.full(len(count), np.nan)
        if self.model and uniform:
            skew = self.model._z if edge == self._z else self.model._r0
            density = skew.density(inner.shape[2]) * (1 + self._honest_bias[edge.name])
            modelled = uniform * np.pad(density, (beyond, 0))
        divisor = np.where(count > 0, count, np.nan)
        columns = {
            "count": count,
            "uniform": uniform,
            "model": modelled,
            "push": pushes / divisor,
            "push_error": np.sqrt(squares) / divisor,
        }
        return frame(columns).set_axis(range(-beyond, inner.shape[2])).rename_axis("depth")

    @property
    def histogram(self) -> DataFrame:
        """By depth below the largest allowed |z|: the count, the uniform and the modelled count,
        and the mean of sign(z) c*s1 with its standard error. A negative depth is out of bounds,
        and the depth -1 - beta stands for all from gamma1 on."""
        return self._histogram(self._z)

    @property
    def r0_histogram(self) -> DataFrame:
        """The same for r0, with the mean of -sign(r0) c*s2."""
        return self._histogram(self._r0)

    @property
    def by_polynomial(self) -> DataFrame:
        """Both tests on each polynomial of z, tested or not."""
        rows = [vars(self._tests(self._z, range(j, j + 1))) for j in range(self.scheme.l)]
        return frame(rows).rename_axis("polynomial")

    def _findings(self, edge: Edge) -> Iterator[str]:
        tests = self._tests(edge)
        if tests.beyond_bound:
            yield f"{edge.name} is out of bounds in {tests.beyond_bound:,} coefficients"
        if tests.biased:
            yield (
                f"the edge of {edge.name} is {abs(tests.edge_bias):.1%} "
                f"{'over' if tests.edge_bias > 0 else 'under'} its uniform count "
                f"({tests.edge_sigma:+.1f} sigma), and correlates with c*{edge.secret} at "
                f"{tests.correlation_sigma:+.1f} sigma"
            )

    @property
    def conclusion(self) -> str:
        """The verdict in a few sentences."""
        z, r0 = self._tests(self._z), self._tests(self._r0)
        if self.verdict == "biased":
            text = f"Biased: {'; '.join([*self._findings(self._z), *self._findings(self._r0)])}."
            if not (z.correlated or r0.correlated):
                text += " That is not what the standard gives, but no link to the key is seen yet."
            return text
        if self.verdict == "too few signatures":
            tested = zip((z, r0), self._counted.values(), strict=True)
            needed = edges.FEWEST_EXPECTED * max(n / t.edge_expected for t, n in tested if n)
            text = f"Too few signatures for a verdict: the tests need {np.ceil(needed):,.0f}."
        elif self.verdict == "s2 not tested":
            text = (
                f"No bias seen in z, but s2 was not tested in "
                f"{self.signatures - self._counted['r0']:,} of the signatures: an older release "
                "stored them without r0. Run again with a new folder."
            )
        else:
            text = (
                f"No bias seen: an edge bias above {100 * z.excluded_bias:.2g}% is excluded at "
                f"{edges.EXCLUSION_SIGMA} sigma in z, and above {100 * r0.excluded_bias:.2g}% in "
                "r0. That is no proof of security."
            )
        if self.model and self.model.distance:
            soonest = self.model._soonest
            text += f" The model says that it leaks, and shows at about {soonest:.2g} signatures."
        return text

    def _complete(self) -> dict[str, float]:
        """The statistics that cover every signature."""
        names = ["edge_sigma", "correlation_sigma", "edge_bias", "excluded_bias"]
        if self._counted["r0"] == self.signatures:
            names += ["r0_edge_sigma", "s2_sigma", "r0_edge_bias", "r0_excluded_bias"]
        return {name: getattr(self, name) for name in names}

    def _about(self) -> dict[str, Any]:
        origin = self._workload
        if isinstance(origin, Foreign):
            name, kind, keys, seed = None, "unknown", 1, None
        else:
            name, kind = origin.rule.name, origin.kind
            keys, seed = min(origin.keys, self.signatures), origin.seed
        return {
            "scheme": self.scheme.name,
            "strategy": name,
            "kind": kind,
            "signatures": self.signatures,
            "keys": keys,
            "seed": seed,
            "backend": self.backend,
        } | ({"mismatched": origin.mismatched} if isinstance(origin, Foreign) else {})

    def _data(self) -> dict[str, Any]:
        r0 = {f"r0_{name}": value for name, value in vars(self._tests(self._r0)).items()}
        r0["s2_sigma"] = r0.pop("r0_correlation_sigma")
        sigmas = ("edge_sigma", "correlation_sigma", "r0_edge_sigma", "s2_sigma")
        facts = {
            **self._about(),
            "mean_attempts": self.mean_attempts,
            "edge_width": self._window,
            "polynomials": list(self._polynomials),
            **vars(self._tests(self._z)),
            "r0_signatures": self._counted["r0"],
            **r0,
            "verdict": self.verdict,
            "false_alarm_rate": edges.FALSE_ALARM,
            "conclusion": self.conclusion,
            "caveats": self._caveats(),
            "model": self.model
            and {name: getattr(self.model, name)(self.signatures) for name in sigmas}
            | self.model.to_dict(),
        }
        return dict(plain(facts))

    def to_frame(self) -> DataFrame:
        """The four tests and the edge biases, measured and modelled. The 95% limits take the
        spread that an unbiased signer would have, or a count's exact limits if those are wider."""
        model, rows = self.to_dict()["model"] or {}, []
        for edge, names in (
            (self._z, ("edge_sigma", "correlation_sigma", "edge_bias")),
            (self._r0, ("r0_edge_sigma", "s2_sigma", "r0_edge_bias")),
        ):
            tests = self._tests(edge)
            unit = (tests.excluded_bias - abs(tests.edge_bias)) / edges.EXCLUSION_SIGMA
            count, low, high, _ = statistics.poisson(tests.edge_count)
            spread = unit * tests.edge_expected
            exact = max(_Z95, (count - low) / spread), max(_Z95, (high - count) / spread)
            arms = exact, (_Z95, _Z95), (unit * exact[0], unit * exact[1])
            for name, (down, up) in zip(names, arms, strict=True):
                value = getattr(self, name)
                row = {"measured": value, "low": value - down, "high": value + up}
                rows.append({"quantity": name, **row, "model": model.get(name, math.nan) + 0.0})
        return frame(rows, "quantity")

    def _caption(self) -> str:
        if self.strategy is None:
            return f"{self.scheme.name}: {self.signatures:,} signatures from {self.backend}"
        return (
            f"{self.scheme.name}, {printable(self.strategy.name)}: "
            f"{self.signatures:,} signatures on {self.backend}"
        )

    def _caveats(self) -> list[str]:
        found = caveats(self.scheme)
        if isinstance(self._workload, Foreign) and (left_out := self._workload.mismatched):
            found.append(
                f"{left_out:,} more signatures were left out, since their hints do not fit their "
                "z and c under this key. Check that they verify."
            )
        return found

    def _remarks(self) -> list[str]:
        rate = (
            f"An unbiased signer is called biased in under 1 of {1 / edges.FALSE_ALARM:,.0f} runs."
        )
        return [self.conclusion, rate, *self._caveats()]

    def _draw(self, main: Axes | None) -> Figure:
        """For z and for r0: the histogram at the edge, and the mean push there."""
        drawn = [edge for edge in (self._z, self._r0) if self._counted[edge.name]]
        fig, axes = style.figure(len(drawn), 2, height=0.8 + 2.3 * len(drawn), main=main)
        for edge, left, right in zip(drawn, axes[::2], axes[1::2], strict=True):
            self._draw_edge(edge, left, right)
        return style.finish(fig, self._caption())

    def _draw_edge(self, edge: Edge, left: Axes, right: Axes) -> None:
        rows, tests = self._histogram(edge), self._tests(edge)
        depth, uniform = rows.index, rows["uniform"]
        measured = {"label": "measured, 95% interval", **style.points(0), "markersize": 2.5}
        for ax, level, start in ((left, 1, 0), (right, 0, depth[0])):
            end = start + self._window + (start < 0)
            ax.axvspan(start - 0.5, end - 0.5, color="#EEEEEE", label="tested")
            ax.axhline(level, color=style.GREY, linewidth=0.9, label="unbiased")
        spread = np.sqrt(rows["model"].where(rows["model"] > 0, rows["count"]))
        left.errorbar(depth, rows["count"] / uniform, _Z95 * spread / uniform, **measured)
        if self.model:
            left.plot(depth, rows["model"] / uniform, label="model", zorder=3, **style.line(1))
        right.errorbar(depth, rows["push"], _Z95 * rows["push_error"], **measured)
        x = f"depth below the largest allowed |{edge.name}|"
        title = f"Edge of {edge.name}: {tests.edge_sigma:+.1f}σ"
        style.label(left, x, "count ÷ uniform count", title)
        title = f"Correlation with {edge.secret}: {tests.correlation_sigma:+.1f}σ"
        style.label(right, x, f"mean of {_PUSHES[edge.name]}", title)
