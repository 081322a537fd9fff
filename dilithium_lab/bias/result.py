"""The result of the bias tests, and its verdict."""

import dataclasses
import math
import textwrap
from typing import Any, NamedTuple

import numpy as np

from dilithium_lab import theory
from dilithium_lab._text import printable
from dilithium_lab.bias import decoys
from dilithium_lab.bias.decoys import FALSE_ALARM, Evidence
from dilithium_lab.bias.edges import EXCLUSION_SIGMA, FEWEST_EXPECTED, EdgeTests
from dilithium_lab.core.choices.variant import Rule
from dilithium_lab.core.probes import bias_sums
from dilithium_lab.core.probes.bias_sums import EDGE_TABLES, WITH_R0, WITH_SLOPES
from dilithium_lab.results import style
from dilithium_lab.results.base import frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.results.statistics import Estimate
from dilithium_lab.results.tables import Table, plain
from dilithium_lab.simulation.tallies import Tally, by_backend
from dilithium_lab.simulation.workload import Workload
from dilithium_lab.theory.bias import honest_r0_bias
from dilithium_lab.theory.hardness import SchemeResult

SIGMAS = ("edge_sigma", "correlation_sigma", "r0_edge_sigma", "s2_sigma")
_ATTRIBUTES = ("edge_sigma", "correlation_sigma", "edge_bias", "excluded_bias")  # of each edge


class Foreign(NamedTuple):
    """Signatures that were made elsewhere, under one key."""

    honest: theory.LoopModel  # of the standard's signer with that key
    mismatched: int  # those left out, since their hints do not fit the key


def _worth_reporting(fired: list[Evidence]) -> list[Evidence]:
    """For each secret, the strongest that names a position, and the strongest other. Then the
    strongest of the rest, and any bound that was broken."""
    fired, chosen = sorted(fired, key=lambda found: -abs(found.sigma)), list[Evidence]()
    for secret in ("s1", "s2"):
        own = [found for found in fired if found.secret == secret]
        placed = [found for found in own if found.curve and "position" in found.curve[0]][:1]
        chosen += placed + [found for found in own if not placed or found is not placed[0]][:1]
    chosen += [found for found in fired if not found.secret][:1]
    chosen += [found for found in fired if found.test.endswith("bound")]
    return list({found.test: found for found in chosen}.values())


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

    strategy: Rule | Any
    model: theory.LeakageModel | Any

    def __init__(self, origin: Workload | Foreign, tally: Tally) -> None:
        # The tally is not kept: it is large, and would give away the key.
        self.scheme = origin.honest.scheme if isinstance(origin, Foreign) else origin.scheme
        window = bias_sums.edge_window(self.scheme)
        if isinstance(origin, Foreign):
            honest, self._left_out = origin
            self.strategy, self.model = None, theory.LeakageModel(honest, window)
            self.signatures, self.backend = decoys.count(tally, WITH_R0), "another implementation"
            self.mean_attempts, self._is_own = math.nan, True
            self._run: tuple[str, int, int | None] = "unknown", 1, None
        else:
            honest, self._left_out = theory.loop(self.scheme, "reference"), 0
            self.strategy, self.model, made = origin.rule, None, by_backend(tally)
            if not origin.variant:
                self.model = theory.leakage(self.scheme, origin.strategy, edge_width=window)
            self.signatures, self.backend = sum(made.values()), "+".join(made)
            self.mean_attempts = decoys.count(tally, "attempts") / self.signatures
            self._is_own = origin.has_own_key
            self._run = origin.kind, min(origin.keys, self.signatures), origin.seed
        self._stale = self.signatures - decoys.count(tally, WITH_SLOPES)  # stored without decoys
        self._edges = z, r0 = self._test_edges(tally, window, honest)
        self.edge_sigma, self.correlation_sigma, self.edge_bias, self.excluded_bias = (
            z.facts[name] for name in _ATTRIBUTES
        )
        self.r0_edge_sigma, self.s2_sigma, self.r0_edge_bias, self.r0_excluded_bias = (
            r0.facts[name] for name in _ATTRIBUTES
        )
        self._findings = [*z.findings(), *r0.findings(), *decoys.findings(self.scheme, tally)]
        fired = [found for found in self._findings if found.outcome == "fired"]
        self._reported = _worth_reporting(fired)
        self.leaks = tuple(sorted({found.secret for found in fired if found.secret}))
        self.verdict, self._judgement = self._judge()

    def _test_edges(
        self, tally: Tally, window: int, honest: theory.LoopModel
    ) -> tuple[EdgeTests, ...]:
        def tests(edge: bias_sums.Edge, signatures: int, tested: range, bias: float) -> EdgeTests:
            empty = np.zeros((3, edge.polynomials, 0), np.int64)
            inner, outer = (tally.get(name, empty) for name in EDGE_TABLES[edge.name])
            return EdgeTests(edge, inner, outer, signatures, tested, window, bias, self.model)

        z, r0 = bias_sums.edges_of(self.scheme)
        tested = self.model.polynomials if self.model else range(z.polynomials)
        counted, bias = decoys.count(tally, WITH_R0), honest_r0_bias(honest, window)
        return tests(z, self.signatures, tested, 0), tests(r0, counted, range(r0.polynomials), bias)

    def _judge(self) -> tuple[str, str]:
        """The verdict, and why."""
        z, r0 = self._edges
        if self._reported:
            found = "; ".join(
                f"{f.words} ({f.test}, {abs(f.sigma):.1f} sigma)" for f in self._reported
            )
            if self.leaks:
                return "biased", f"Biased, and leaks {' and '.join(self.leaks)}: {found}."
            no_link = "That is not what the standard gives, but no link to the key is seen yet."
            return "biased", f"Biased: {found}. {no_link}"
        without_r0 = self.signatures - r0.signatures
        if not (z.enough and (r0.enough or without_r0)):
            each = max(e.signatures / e.facts["edge_expected"] for e in (z, r0) if e.signatures)
            needed = f"the tests need {math.ceil(FEWEST_EXPECTED * each):,}"
            return "too few signatures", f"Too few signatures for a verdict: {needed}."
        if self._left_out:
            why = "no test fired, but some signatures do not fit the key"
            return "not fully tested", f"Not fully tested: {why}."
        if self._stale:
            also = f", and s2 was not tested in {without_r0:,} of the signatures"
            return "s2 not tested" if without_r0 else "not fully tested", (
                f"No test fired, but {self._stale:,} of the signatures were stored without the "
                f"decoy tests{also if without_r0 else ''}. Run again, with a new folder for any "
                "checkpoint."
            )
        if unfinished := ", ".join(f.test for f in self._findings if f.outcome != "quiet"):
            return "not fully tested", f"Not fully tested: too few samples for {unfinished}."
        return "no bias seen", (
            f"No bias seen in {len(self._findings)} tests: an edge bias above "
            f"{100 * self.excluded_bias:.2g}% is excluded at {EXCLUSION_SIGMA} sigma in z, "
            f"and above {100 * self.r0_excluded_bias:.2g}% in r0. That is no proof of security."
        )

    @property
    def histogram(self) -> DataFrame:
        """By depth below the largest allowed |z|: the count, the uniform and the modelled count,
        and the mean of sign(z) c*s1 with its standard error. A negative depth is out of bounds,
        and the depth -1 - beta stands for all from gamma1 on."""
        return self._edges[0].histogram()

    @property
    def r0_histogram(self) -> DataFrame:
        """The same for r0, with the mean of -sign(r0) c*s2."""
        return self._edges[1].histogram()

    @property
    def by_polynomial(self) -> DataFrame:
        """Both tests on each polynomial of z, tested or not."""
        alone = (range(j, j + 1) for j in range(self.scheme.l))
        rows = [dataclasses.replace(self._edges[0], polynomials=one).facts for one in alone]
        return frame(rows).rename_axis("polynomial")

    @property
    def tests(self) -> DataFrame:
        """Each test: the secret whose leak it can show, its samples, its largest sigma, its
        threshold, and its outcome, which is "fired", "quiet", "too few samples" or "no samples"."""
        return frame(self._test_rows()).fillna({"secret": ""})

    def _test_rows(self) -> list[dict[str, Any]]:
        names = ("test", "secret", "samples", "sigma", "threshold", "outcome")
        return [{name: getattr(found, name) for name in names} for found in self._findings]

    @property
    def conclusion(self) -> str:
        """The verdict in a few sentences."""
        if self.verdict == "biased" or not (self.model and self.model.distance):
            return self._judgement
        return (
            f"{self._judgement} The model says that it leaks, and shows at about "
            f"{self.model._soonest:.2g} signatures."
        )

    def _complete(self) -> dict[str, float]:
        """For a study: the statistics that cover every signature. An answer is 1 for yes, 0 for
        no, and NaN if tests that might have said yes were not done."""
        whole = [edge for edge in self._edges if edge.signatures == self.signatures]
        facts = {edge.name(fact): edge.facts[fact] for edge in whole for fact in _ATTRIBUTES}
        no = 0.0 if self.verdict in ("biased", "no bias seen") and not self._stale else math.nan
        answers = {"biased": self.verdict == "biased"}
        answers |= {f"leaks_{secret}": secret in self.leaks for secret in ("s1", "s2")}
        return facts | {name: 1.0 if yes else no for name, yes in answers.items()}

    def _modelled(self) -> dict[str, Any] | None:
        if self.model is None:
            return None
        sigmas = {name: getattr(self.model, name)(self.signatures) for name in SIGMAS}
        return {**sigmas, **self.model.to_dict()}

    def _summary(self) -> dict[str, Any]:
        (z, r0), (kind, keys, seed) = self._edges, self._run
        return {
            "scheme": self.scheme.name,
            "strategy": self.strategy and self.strategy.name,
            "kind": kind,
            "signatures": self.signatures,
            "keys": keys,
            "seed": seed,
            "backend": self.backend,
            **({} if self.strategy else {"mismatched": self._left_out}),
            "mean_attempts": self.mean_attempts,
            "edge_width": z.window,
            "polynomials": list(z.polynomials),
            **z.facts,
            "r0_signatures": r0.signatures,
            **{f"r0_{fact}": x for fact, x in r0.facts.items() if fact != "correlation_sigma"},
            "s2_sigma": self.s2_sigma,
            "verdict": self.verdict,
            "leaks": self.leaks,
            "false_alarm_rate": FALSE_ALARM,
            "conclusion": self.conclusion,
            "caveats": self._caveats(),  # a column of the CSV
            "model": self._modelled(),
        }

    def _data(self) -> dict[str, Any]:
        return dict(plain(self._summary() | {"tests": self._test_rows()}))

    def _records(self) -> Table:
        return Table([self._summary()])

    def _edge_rows(self) -> list[tuple[str, Estimate, float]]:
        model = self._modelled() or {}
        measured = (pair for edge in self._edges for pair in edge.estimates())
        return [(name, seen, model.get(name, math.nan) + 0.0) for name, seen in measured]

    def to_frame(self) -> DataFrame:
        """The four tests on the edges and their biases: measured with 95% limits, and modelled."""
        rows = [(name, *seen[:3], model) for name, seen, model in self._edge_rows()]
        columns = ["quantity", "measured", "low", "high", "model"]
        return frame(rows).set_axis(columns, axis=1).set_index("quantity")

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
        rate = f"An unbiased signer is called biased in under 1 of {1 / FALSE_ALARM:,.0f} runs."
        secret = "These figures were worked out from the private key, and tell something of it."
        return [self.conclusion, rate, *[secret] * self._is_own]

    def _draw(self, main: Axes | None) -> Figure:
        """The test that the conclusion names first. If that is on an edge, or there is none: for z
        and for r0, the histogram at the edge and the mean push there."""
        if self._reported and (found := self._reported[0]).curve:
            axis, places, sigmas = found.curve
            fig, (ax,) = style.figure(main=main)
            ax.axhspan(-found.threshold, found.threshold, color="#EEEEEE", label="quiet")
            ax.plot(places, sigmas, label="measured", **{**style.points(0), "markersize": 2.5})
            style.label(ax, axis, "σ", textwrap.fill(f"{found.test}: {found.words}", 95))
        else:
            drawn = [edge for edge in self._edges if edge.signatures]
            fig, axes = style.figure(len(drawn), 2, height=0.8 + 2.3 * len(drawn), main=main)
            for edge, left, right in zip(drawn, axes[::2], axes[1::2], strict=True):
                edge.draw(left, right)
        return style.finish(fig, self._caption())
