"""`dl.recover`: that a skew is a break, shown on a throwaway key."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from statistics import NormalDist
from typing import Any, NamedTuple, Unpack

import numpy as np
from threadpoolctl import threadpool_limits

from dilithium_lab._names import choose
from dilithium_lab._partial import keeping
from dilithium_lab._text import printable
from dilithium_lab.bias import bounds, least_squares
from dilithium_lab.bias.leakage import BiasJob
from dilithium_lab.core.choices.variant import Rule
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.probes.bias_sums import Equations, edges_of
from dilithium_lab.results import statistics, style
from dilithium_lab.results.hints import Axes, Figure
from dilithium_lab.results.tables import Table
from dilithium_lab.simulation.chunks import Driver
from dilithium_lab.simulation.run import Run, RunOptions, with_options
from dilithium_lab.simulation.tallies import Tally, by_backend, merge
from dilithium_lab.simulation.workload import Workload
from dilithium_lab.theory.bias import DETECTION_SIGMA
from dilithium_lab.theory.hardness import SchemeResult
from dilithium_lab.theory.secrets import Floats

_SECRETS = ("s1", "s2", "t0")
_NO_PROOF = "That is no proof of security."


class Score(NamedTuple):
    """How near the estimate of one secret was, after so many signatures."""

    signatures: int
    secret: str
    right: int
    coefficients: int
    correlation: float  # with the secret, before rounding

    @property
    def share(self) -> statistics.Estimate:
        return statistics.binomial(self.right / self.coefficients, self.coefficients)


@dataclass(frozen=True)
class _Stage:
    """The normal equations of the signatures from `first` on."""

    source: BiasJob
    first: int

    @property
    def identity(self) -> dict[str, Any]:
        return self.source.identity | {"job": "least squares", "first": self.first}

    def tally(self, start: int, stop: int) -> Tally:
        sums = Equations(self.source.workload.scheme)
        return self.source.feed(sums, self.first + start, self.first + stop)


def _stages(signatures: int, first: int = 1000) -> Iterator[range]:
    """Two for each doubling. They do not depend on the total, so a longer run can continue."""
    start = 0
    for step in count():
        stop = min(int(float(f"{first * 2 ** (step / 2):.2g}")), signatures)
        yield range(start, stop)
        if (start := stop) == signatures:
            return


def _score(workload: Workload, signatures: int, name: str, found: Floats) -> Score:
    """A secret is read only to mark the estimates."""
    secret = getattr(workload.key(0), name)
    right = int((np.clip(np.rint(found), *bounds.ends_of(workload.scheme, name)) == secret).sum())
    norms = float(np.linalg.norm(found) * np.linalg.norm(secret))
    correlation = float((found * secret).sum()) / norms if norms else 0.0
    return Score(signatures, name, right, secret.size, correlation)


class Recovery(SchemeResult):
    """How much of a throwaway key was found, as the signatures came in.

    `share` has, for each secret that was sought, the share of its coefficients that were right in
    the end, and `chance` is what guessing gives. `recovered` names a secret that was found whole,
    or is None. `to_frame` has each count's shares, with their 95% intervals.
    """

    def __init__(
        self, workload: Workload, made: Tally, scores: list[Score], broken: int | None = None
    ) -> None:
        """`broken` counts the observed bounds that the secret breaks; None is for least squares."""
        self._workload, self._scores, self.backend = workload, scores, "+".join(by_backend(made))
        self.scheme, self.strategy, self._broken = workload.scheme, workload.rule, broken
        self.signatures = scores[-1].signatures
        self.share = {score.secret: score.right / score.coefficients for score in self._last}
        self.recovered = next((name for name, share in self.share.items() if share == 1), None)
        self._best = max(self._last, key=lambda score: score.correlation * score.coefficients**0.5)
        low, high = bounds.ends_of(self.scheme, self._best.secret)
        self.chance = 1 / (high - low + 1)

    @property
    def _last(self) -> list[Score]:
        return [score for score in self._scores if score.signatures == self.signatures]

    @property
    def projected_signatures(self) -> float | None:
        """An extrapolation to the count at which a whole secret is as likely as not to be right.

        It takes the error to fall as 1 / sqrt(signatures), or from bounds as 1 / signatures. It is
        None while no estimate correlates with its secret at 5 sigma, or once one is recovered.
        """
        best = self._best
        if self.recovered or best.correlation * best.coefficients**0.5 < DETECTION_SIGMA:
            return None
        variance = (self.chance**-2 - 1) / 12 * (best.correlation**-2 - 1)
        allowed = 0.5 / NormalDist().inv_cdf(math.log(2) / best.coefficients / 2)
        growth = max(variance / allowed**2, 1)
        return self.signatures * (growth if self._broken is None else math.sqrt(growth))

    @property
    def conclusion(self) -> str:
        """The outcome in a sentence."""
        if self.recovered:
            return (
                f"Broken: all of {self.recovered} was right after {self.signatures:,} signatures."
            )
        shares = " and ".join(f"{share:.1%} of {name}" for name, share in self.share.items())
        text = (
            f"After {self.signatures:,} signatures {shares} are right, where guessing gives "
            f"{self.chance:.{1 if self.chance > 0.01 else 3}%}. "
        )
        if needed := self.projected_signatures:
            return text + f"By extrapolation, all of {self._best.secret} needs about {needed:.1g}."
        if len(self.share) > 1:
            return f"{text}Neither estimate correlates with its secret. {_NO_PROOF}"
        return f"{text}The estimate does not correlate with its secret. {_NO_PROOF}"

    def _records(self) -> Table:
        names = ("share", "low", "high")
        return Table(s._asdict() | dict(zip(names, s.share, strict=False)) for s in self._scores)

    def _tables(self) -> dict[str, Table]:
        return {"secrets": Table(score._asdict() | {"share": score.share} for score in self._last)}

    def _data(self) -> dict[str, Any]:
        return {
            "scheme": self.scheme.name,
            "strategy": self.strategy.name,
            "kind": self._workload.kind,
            "signatures": self.signatures,
            "seed": self._workload.seed,
            "backend": self.backend,
            "share": dict(self.share),
            "chance": self.chance,
            "recovered": self.recovered,
            "projected_signatures": self.projected_signatures,
            "conclusion": self.conclusion,
            "curve": self._records().records,
        }

    def _caption(self) -> str:
        method = "least squares" if self._broken is None else "observed bounds"
        return (
            f"{self.scheme.name}, {printable(self.strategy.name)}: {method} on one "
            f"throwaway key, seed {self._workload.seed}, measured on {self.backend}"
        )

    def _remarks(self) -> list[str]:
        wrong = f"The secret breaks {self._broken} of the bounds that were kept, so observe errs."
        return [self.conclusion, *[wrong] * bool(self._broken)]

    def _draw(self, main: Axes | None) -> Figure:
        """The share of each secret that is right, against the number of signatures."""
        fig, (ax,) = style.figure(main=main)
        for index, (name, rows) in enumerate(self.to_frame().groupby("secret")):
            look: dict[str, Any] = style.points(index) | {"linestyle": "-", "label": str(name)}
            ax.errorbar(rows["signatures"], rows["share"], style.reach(rows, "share"), **look)
        ax.axhline(self.chance, color=style.GREY, linewidth=0.9, label="guessing")
        ax.set(xscale="log", ylim=(0, 1.03))
        style.label(ax, "signatures", "share of coefficients right")
        return style.finish(fig, f"{self.scheme.name}, {self.strategy.name}")


def _by_least_squares(
    work: Workload, driver: Driver, signatures: int, secret: str | None
) -> Iterator[Recovery]:
    sought = [edge for edge in edges_of(work.scheme) if secret in (None, edge.secret)]
    source, total, scores = BiasJob(work), Tally(), list[Score]()
    for stage in _stages(signatures):
        total = merge(total, driver.tally(_Stage(source, stage.start), len(stage)))
        for edge in sought:
            found = least_squares.estimate(work.scheme, total, edge)
            scores = [*scores, _score(work, stage.stop, edge.secret, found)]
        yield Recovery(work, total, scores)


def _from_bounds(
    work: Workload, driver: Driver, signatures: int, secret: str, observe: bounds.Observer
) -> Iterator[Recovery]:
    # From the start, so that the estimate is fair by the time that it must choose among bounds.
    stages, scores = _stages(signatures, first=16), list[Score]()
    for stop, made, found, kept in bounds.estimates(work, driver, stages, observe, secret):
        scores = [*scores, _score(work, stop, secret, found)]
        yield Recovery(work, made, scores, bounds.broken_by(getattr(work.key(0), secret), kept))


@with_options
def recover(
    scheme: Scheme | str,
    signatures: int = 100_000,
    strategy: Rule | str | None = None,
    *,
    secret: str | None = None,
    observe: bounds.Observer | None = None,
    **options: Unpack[RunOptions],
) -> Recovery:
    """Sign under one throwaway key, and estimate its `secret`: "s1", "s2" or "t0".

    By default it seeks s1 and s2 in the signatures, by least squares; and t0 in what a verifier
    sees. `observe(a)` is your own model of a leak, by default of s1. It gets a `dl.Batch` of all
    attempts, rejected ones too, and gives (low, high) with low <= c*secret <= high. Both broadcast
    to (attempts, polynomials, 256), and may be infinite. Only least squares has a checkpoint.

    It stops at `signatures`, or once a secret is wholly right. The key follows from `seed`, and no
    other can be given.

    >>> recover("ML-DSA-44", 2000, "reference").recovered is None
    True
    """
    secret = None if secret is None else choose(secret, _SECRETS, "secret")
    if observe is not None and not callable(observe):
        raise TypeError(f"observe must be a function, not {type(observe).__name__}")
    if observe is None and secret == "t0":
        observe = bounds.verifier
    run = Run(keys=1, **options)
    if observe is not None and run.checkpoint is not None:
        raise ValueError("bounds are kept in memory, so observe and t0 have no checkpoint")
    work = run.workload(scheme, strategy)
    signatures, result = work.count(signatures), None
    with (
        keeping(lambda _: result),
        threadpool_limits(1),
        run.started(signatures, "Recovering") as driver,
    ):
        if observe is None:
            results = _by_least_squares(work, driver, signatures, secret)
        else:
            results = _from_bounds(work, driver, signatures, secret or "s1", observe)
        for result in results:
            if result.recovered:
                break
    assert result is not None  # there is always a stage
    return result
