"""The result of the bias tests, and its verdict."""

import math
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from dilithium_lab import theory
from dilithium_lab._text import printable
from dilithium_lab.bias import decoys
from dilithium_lab.bias.decoys import Evidence
from dilithium_lab.core.choices.variant import Rule
from dilithium_lab.core.probes import edges
from dilithium_lab.core.probes.bias_sums import EDGE_TABLES, WITH_R0, WITH_SLOPES
from dilithium_lab.core.probes.edges import DETECTION_SIGMA, Edge, EdgeStatistics
from dilithium_lab.results import statistics, style
from dilithium_lab.results.base import frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.results.statistics import Estimate
from dilithium_lab.results.tables import Table, plain
from dilithium_lab.simulation.tallies import Tally, by_backend
from dilithium_lab.simulation.workload import Workload
from dilithium_lab.theory.bias import honest_r0_bias
from dilithium_lab.theory.hardness import SchemeResult

_Z95 = 1.96
_UNTESTED = EdgeStatistics(0, 0.0, math.nan, math.nan, 0, math.nan, math.nan)
_PUSHES = {"z": "sign(z) · c·s₁", "r0": "−sign(r₀) · c·s₂"}


class Foreign(NamedTuple):
    """Signatures that were made elsewhere, under one key."""

    honest: theory.LoopModel  # of the standard's signer with that key
    mismatched: int  # those left out, since their hints do not fit the key


class Leakage(SchemeResult):
    """What the bias tests measured, beside `model`, which is `dl.theory.leakage`'s prediction.

    `verdict` says if the signatures are distributed as the standard's. It is "biased" or "no bias
    seen"; or else "too few signatures", "not fully tested" or "s2 not tested", where `conclusion`
    says what is missing. `leaks` has the secrets that they were shown to depend on.

    For z and s1, `edge_sigma` and `correlation_sigma` are signed, and standard normal if there is
    no bias. `edge_bias` is the relative change in the number of coefficients on the edge, and
    `excluded_bias` the smallest size of it that lies 3 sigma from what was seen. For r0 and s2,
    the same four are `r0_edge_sigma`, `s2_sigma`, `r0_edge_bias` and `r0_excluded_bias`.

    `model` is None for a variant. For signatures made elsewhere it is that of the standard's
    signer, and `strategy` is None.
    """

    def __init__(self, origin: Workload | Foreign, tally: Tally) -> None:
        # The other tables are large, and would give away the key.
        kept = {name for names in EDGE_TABLES.values() for name in names} | {WITH_R0, WITH_SLOPES}
        self._workload, self._tally = origin, {n: tally[n] for n in kept & tally.keys()}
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
        self._test_edges()
        self._decoy_findings = list(decoys.findings(self.scheme, tally))

    def _test_edges(self) -> None:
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
        self._counted = {"z": self.signatures, "r0": decoys.count(self._tally, WITH_R0)}
        z, r0 = self._tests(self._z), self._tests(self._r0)
        self.edge_sigma, self.correlation_sigma = z.edge_sigma, z.correlation_sigma
        self.edge_bias, self.excluded_bias = z.edge_bias, z.excluded_bias
        self.r0_edge_sigma, self.s2_sigma = r0.edge_sigma, r0.correlation_sigma
        self.r0_edge_bias, self.r0_excluded_bias = r0.edge_bias, r0.excluded_bias

    def _edge_tables(
        self, edge: Edge, polynomials: range | None
    ) -> tuple[edges.Table, edges.Table, float]:
        """Those of some polynomials (default: the tested), and the uniform count at a depth."""
        if polynomials is None:
            polynomials = self._polynomials if edge == self._z else range(edge.polynomials)
        empty = np.zeros((3, edge.polynomials, 0), np.int64)
        tables = (self._tally.get(name, empty) for name in EDGE_TABLES[edge.name])
        inner, outer = (table[:, list(polynomials)] for table in tables)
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

    def _edge_findings(self, edge: Edge) -> Iterator[Evidence]:
        tests, name, signatures = self._tests(edge), edge.name, self._counted[edge.name]
        beyond = math.sqrt(tests.beyond_bound) if signatures else math.nan
        words = f"{name} is out of bounds in {tests.beyond_bound:,} coefficients"
        yield Evidence(f"{name}: bound", None, signatures, beyond, 1.0, words)
        side = "over" if tests.edge_bias > 0 else "under"
        words = f"the edge of {name} is {abs(tests.edge_bias):.1%} {side} its uniform count"
        sigmas = tests.edge_sigma, float(DETECTION_SIGMA)
        yield Evidence(f"{name}: edge", None, signatures, *sigmas, words, tests.enough)
        samples = 0 if math.isnan(tests.correlation_sigma) else tests.correlation_samples
        words = f"the edge of {name} correlates with c*{edge.secret}"
        sigmas, enough = (tests.correlation_sigma, sigmas[1]), samples >= DETECTION_SIGMA**2
        yield Evidence(f"{name}: edge correlation", edge.secret, samples, *sigmas, words, enough)

    @property
    def _findings(self) -> list[Evidence]:
        on_edges = (found for edge in (self._z, self._r0) for found in self._edge_findings(edge))
        return [*on_edges, *self._decoy_findings]

    @property
    def _fired(self) -> list[Evidence]:
        """The strongest first."""
        fired = [found for found in self._findings if found.outcome == "fired"]
        return sorted(fired, key=lambda found: -abs(found.sigma))

    @property
    def _reported(self) -> list[Evidence]:
        """For each secret, the strongest that names a position, and the strongest other. Then the
        strongest of the rest, and any bound that was broken."""
        fired, chosen = self._fired, list[Evidence]()
        for secret in ("s1", "s2"):
            own = [found for found in fired if found.secret == secret]
            placed = [found for found in own if found.curve and "position" in found.curve[0]][:1]
            chosen += placed + [found for found in own if not placed or found is not placed[0]][:1]
        chosen += [found for found in fired if not found.secret][:1]
        chosen += [found for found in fired if found.test.endswith("bound")]
        return list({found.test: found for found in chosen}.values())

    @property
    def tests(self) -> DataFrame:
        """Each test: the secret whose leak it can show, its samples, its largest sigma, its
        threshold, and its outcome, which is "fired", "quiet", "too few samples" or "no samples"."""
        return frame(self._test_rows()).fillna({"secret": ""})

    def _test_rows(self) -> list[dict[str, Any]]:
        names = ("test", "secret", "samples", "sigma", "threshold", "outcome")
        return [{name: getattr(found, name) for name in names} for found in self._findings]

    @property
    def leaks(self) -> tuple[str, ...]:
        """The secrets that the signatures were shown to depend on."""
        return tuple(sorted({found.secret for found in self._fired if found.secret}))

    @property
    def _stale(self) -> int:
        """The signatures that were stored without the decoy tests."""
        return self.signatures - decoys.count(self._tally, WITH_SLOPES)

    @property
    def _left_out(self) -> int:
        return self._workload.mismatched if isinstance(self._workload, Foreign) else 0

    @property
    def _unfinished(self) -> list[str]:
        return [f.test for f in self._findings if f.outcome not in ("fired", "quiet")]

    @property
    def verdict(self) -> str:
        """Whether the signatures are distributed as the standard's."""
        if self._fired:
            return "biased"
        if self._tests(self._z).enough and self._counted["r0"] < self.signatures:
            return "s2 not tested"
        if not (self._tests(self._z).enough and self._tests(self._r0).enough):
            return "too few signatures"
        incomplete = self._stale or self._left_out or self._unfinished
        return "not fully tested" if incomplete else "no bias seen"

    def _judgement(self) -> str:
        z, r0, verdict = self._tests(self._z), self._tests(self._r0), self.verdict
        if verdict == "biased":
            found = "; ".join(
                f"{f.words} ({f.test}, {abs(f.sigma):.1f} sigma)" for f in self._reported
            )
            if self.leaks:
                return f"Biased, and leaks {' and '.join(self.leaks)}: {found}."
            return (
                f"Biased: {found}. That is not what the standard gives, but no link to the key is "
                "seen yet."
            )
        if verdict == "too few signatures":
            tested = zip((z, r0), self._counted.values(), strict=True)
            needed = edges.FEWEST_EXPECTED * max(n / t.edge_expected for t, n in tested if n)
            return f"Too few signatures for a verdict: the tests need {np.ceil(needed):,.0f}."
        if verdict == "no bias seen":
            return (
                f"No bias seen in {len(self._findings)} tests: an edge bias above "
                f"{100 * z.excluded_bias:.2g}% is excluded at {edges.EXCLUSION_SIGMA} sigma in z, "
                f"and above {100 * r0.excluded_bias:.2g}% in r0. That is no proof of security."
            )
        if self._left_out:
            return "Not fully tested: no test fired, but some signatures do not fit the key."
        if not self._stale:
            return f"Not fully tested: too few samples for {', '.join(self._unfinished)}."
        without_r0 = self.signatures - self._counted["r0"]
        also = f", and s2 was not tested in {without_r0:,} of the signatures" if without_r0 else ""
        return (
            f"No test fired, but {self._stale:,} of the signatures were stored without the decoy "
            f"tests{also}. Run again, with a new folder for any checkpoint."
        )

    @property
    def conclusion(self) -> str:
        """The verdict in a few sentences."""
        if self.verdict == "biased" or not (self.model and self.model.distance):
            return self._judgement()
        return (
            f"{self._judgement()} The model says that it leaks, and shows at about "
            f"{self.model._soonest:.2g} signatures."
        )

    def _complete(self) -> dict[str, float]:
        """For a study: the statistics that cover every signature. An answer is 1 for yes, 0 for
        no, and NaN if tests that might have said yes were not done."""
        names = ["edge_sigma", "correlation_sigma", "edge_bias", "excluded_bias"]
        if self._counted["r0"] == self.signatures:
            names += ["r0_edge_sigma", "s2_sigma", "r0_edge_bias", "r0_excluded_bias"]
        no = 0.0 if self.verdict in ("biased", "no bias seen") and not self._stale else math.nan
        answers = {"biased": self.verdict == "biased"}
        answers |= {f"leaks_{secret}": secret in self.leaks for secret in ("s1", "s2")}
        return {name: getattr(self, name) for name in names} | {
            name: 1.0 if yes else no for name, yes in answers.items()
        }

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
            "leaks": self.leaks,
            "false_alarm_rate": edges.FALSE_ALARM,
            "conclusion": self.conclusion,
            "caveats": self._caveats(),
            "model": self.model
            and {name: getattr(self.model, name)(self.signatures) for name in sigmas}
            | self.model.to_dict(),
            "tests": self._test_rows(),
        }
        return dict(plain(facts))

    def _records(self) -> Table:
        return Table([{name: value for name, value in self._data().items() if name != "tests"}])

    def _edge_rows(self) -> Iterator[tuple[str, Estimate, float]]:
        """The 95% limits take the spread that an unbiased signer would have, or a count's exact
        limits if those are wider."""
        model = self._data()["model"] or {}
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
                yield (
                    name,
                    Estimate(value, value - down, value + up),
                    model.get(name, math.nan) + 0.0,
                )

    def to_frame(self) -> DataFrame:
        """The four tests on the edges and their biases: measured with 95% limits, and modelled."""
        rows = [
            {
                "quantity": name,
                "measured": seen.value,
                "low": seen.low,
                "high": seen.high,
                "model": m,
            }
            for name, seen, m in self._edge_rows()
        ]
        return frame(rows, "quantity")

    def _tables(self) -> dict[str, Table]:
        rows = [
            {"quantity": name, "measured": seen} | ({"model": model} if self.model else {})
            for name, seen, model in self._edge_rows()
        ]
        tables = {"edges": Table(rows, "The edges"), "tests": Table(self._test_rows(), "All tests")}
        if self.model and self.strategy:
            tables["model"] = self.model._tables()["model"]
            tables["model"].title = f"Model: {self.model.note}"
        return tables

    def _caption(self) -> str:
        if self.strategy is None:
            return f"{self.scheme.name}: {self.signatures:,} signatures from {self.backend}"
        return (
            f"{self.scheme.name}, {printable(self.strategy.name)}: "
            f"{self.signatures:,} signatures on {self.backend}"
        )

    def _caveats(self) -> list[str]:
        found = super()._caveats()
        if self._left_out:
            found.append(
                f"{self._left_out:,} more signatures were left out, since their hints do not fit "
                "their z and c under this key. Check that they verify."
            )
        return found

    def _remarks(self) -> list[str]:
        rate = (
            f"An unbiased signer is called biased in under 1 of {1 / edges.FALSE_ALARM:,.0f} runs."
        )
        secret = "These figures were worked out from the private key, and tell something of it."
        is_own = isinstance(self._workload, Foreign) or self._workload.has_own_key
        return [self.conclusion, rate, *[secret] * is_own]

    def _draw(self, main: Axes | None) -> Figure:
        """The test that the conclusion names first. If that is on an edge, or there is none: for z
        and for r0, the histogram at the edge and the mean push there."""
        if self._reported and self._reported[0].curve:
            return self._draw_curve(self._reported[0], main)
        drawn = [edge for edge in (self._z, self._r0) if self._counted[edge.name]]
        fig, axes = style.figure(len(drawn), 2, height=0.8 + 2.3 * len(drawn), main=main)
        for edge, left, right in zip(drawn, axes[::2], axes[1::2], strict=True):
            self._draw_edge(edge, left, right)
        return style.finish(fig, self._caption())

    def _draw_curve(self, found: Evidence, main: Axes | None) -> Figure:
        assert found.curve
        axis, places, sigmas = found.curve
        fig, (ax,) = style.figure(main=main)
        ax.axhspan(-found.threshold, found.threshold, color="#EEEEEE", label="quiet")
        look: dict[str, Any] = style.points(0) | {"markersize": 2.5, "label": "measured"}
        ax.plot(places, sigmas, **look)
        style.label(ax, axis, "σ", textwrap.fill(f"{found.test}: {found.words}", 95))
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
