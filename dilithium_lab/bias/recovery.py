"""`dl.recover`: that a skew is a break, shown on a throwaway key."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from statistics import NormalDist
from typing import Any, NamedTuple, Unpack

import numpy as np

from dilithium_lab._partial import keeping
from dilithium_lab._text import printable
from dilithium_lab.bias import least_squares
from dilithium_lab.bias.tallies import BiasJob
from dilithium_lab.core.choices.variant import Rule
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives import encodings
from dilithium_lab.core.probes.edges import DETECTION_SIGMA, edges_of
from dilithium_lab.results import statistics, style
from dilithium_lab.results.base import Result, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.simulation.run import Run, RunOptions, with_options
from dilithium_lab.simulation.tallies import Tally, by_backend, made_on, merge
from dilithium_lab.simulation.workload import Workload
from dilithium_lab.theory.hardness import caveats

_SECRETS = ("s1", "s2")


class Score(NamedTuple):
    """How near the estimate of one secret was, after so many signatures."""

    signatures: int
    secret: str
    right: int
    coefficients: int
    correlation: float  # with the secret, before rounding


@dataclass(frozen=True)
class _Stage:
    """The normal equations of the signatures from `first` on."""

    source: BiasJob
    first: int

    @property
    def identity(self) -> dict[str, Any]:
        return self.source.identity | {"job": "least squares", "first": self.first}

    def tally(self, start: int, stop: int) -> Tally:
        parts = [part for part, _ in self.source.samples(self.first + start, self.first + stop)]
        sums = least_squares.normal_equations(self.source.workload.scheme, np.concatenate(parts))
        return sums | made_on(self.source.backend, stop - start)


def _stages(signatures: int) -> Iterator[range]:
    """Two for each doubling. They do not depend on the total, so a longer run can continue."""
    start = 0
    for step in count():
        stop = min(int(float(f"{1000 * 2 ** (step / 2):.2g}")), signatures)
        yield range(start, stop)
        if (start := stop) == signatures:
            return


def _scores(workload: Workload, tally: Tally, signatures: int) -> Iterator[Score]:
    """The only place where the secrets are read, and only to mark the estimates."""
    scheme = workload.scheme
    parts = encodings.private_parts(scheme, workload.key(0).expanded_bytes())
    for edge, secret in zip(edges_of(scheme), (parts.s1, parts.s2), strict=True):
        found = least_squares.estimate(scheme, tally, edge)
        right = int((np.clip(np.rint(found), -scheme.eta, scheme.eta) == secret).sum())
        norms = float(np.linalg.norm(found) * np.linalg.norm(secret))
        correlation = float((found * secret).sum()) / norms if norms else 0.0
        yield Score(signatures, edge.secret, right, secret.size, correlation)


class Recovery(Result):
    """How much of a throwaway key least squares found, as the signatures came in.

    `share` has the share of the coefficients of "s1" and of "s2" that were right in the end, and
    `chance` is what guessing gives. `recovered` names a secret that was found whole, or is None.
    """

    def __init__(self, workload: Workload, backend: str, scores: list[Score]) -> None:
        self._workload, self._scores, self.backend = workload, scores, backend
        self.scheme, self.strategy = workload.scheme, workload.rule
        self.signatures, last = scores[-1].signatures, scores[-len(_SECRETS) :]
        self.share = {score.secret: score.right / score.coefficients for score in last}
        self.chance = 1 / (2 * self.scheme.eta + 1)
        self.recovered = next((name for name, share in self.share.items() if share == 1), None)
        self._best = max(last, key=lambda score: score.correlation * score.coefficients**0.5)

    @property
    def projected_signatures(self) -> float | None:
        """An extrapolation to the count at which a whole secret is as likely as not to be right.

        It takes the error to fall as 1 / sqrt(signatures), and is None while the estimates do not
        correlate with the secrets at 5 sigma, or once one is recovered.
        """
        best, eta = self._best, self.scheme.eta
        if self.recovered or best.correlation * best.coefficients**0.5 < DETECTION_SIGMA:
            return None
        variance = eta * (eta + 1) / 3 * (best.correlation**-2 - 1)
        allowed = 0.5 / NormalDist().inv_cdf(math.log(2) / best.coefficients / 2)
        return self.signatures * max(variance / allowed**2, 1)

    @property
    def conclusion(self) -> str:
        """The outcome in a sentence."""
        if self.recovered:
            return (
                f"Broken: all of {self.recovered} was right after {self.signatures:,} signatures."
            )
        text = (
            f"After {self.signatures:,} signatures {self.share['s1']:.1%} of s1 and "
            f"{self.share['s2']:.1%} of s2 are right, where guessing gives {self.chance:.1%}. "
        )
        if needed := self.projected_signatures:
            return text + f"By extrapolation, all of {self._best.secret} needs about {needed:.1g}."
        return text + "Neither estimate correlates with its secret. That is no proof of security."

    def _rows(self) -> list[dict[str, Any]]:
        shares = (
            statistics.binomial(s.right / s.coefficients, s.coefficients) for s in self._scores
        )
        return [
            score._asdict() | dict(zip(("share", "low", "high"), share, strict=False))
            for score, share in zip(self._scores, shares, strict=True)
        ]

    def to_frame(self) -> DataFrame:
        """For each count and secret: the share that is right, with its 95% interval."""
        return frame(self._rows())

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
            "caveats": caveats(self.scheme),
            "curve": self._rows(),
        }

    def _caption(self) -> str:
        return (
            f"{self.scheme.name}, {printable(self.strategy.name)}: least squares on one "
            f"throwaway key, seed {self._workload.seed}, measured on {self.backend}"
        )

    def _summary(self) -> DataFrame:
        table = self.to_frame().drop(columns=["right", "coefficients"])
        return table.sort_values(["secret", "signatures"]).round(3)

    def _remarks(self) -> list[str]:
        return [self.conclusion, *caveats(self.scheme)]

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


@with_options
def recover(
    scheme: Scheme | str,
    signatures: int = 100_000,
    strategy: Rule | str | None = None,
    **options: Unpack[RunOptions],
) -> Recovery:
    """Sign under one throwaway key, and estimate s1 and s2 from the signatures by least squares.

    It stops at `signatures`, or once either secret is wholly right. The key follows from `seed`,
    and no other can be given. The other arguments, and Ctrl-C, are as in `dl.simulate`.

    >>> recover("ML-DSA-44", 2000, "reference").recovered is None
    True
    """
    run = Run(keys=1, **options)
    workload = run.workload(scheme, strategy)
    signatures, source = workload.count(signatures), BiasJob(workload)
    total: Tally = {}
    scores: list[Score] = []
    result = None
    with keeping(lambda _: result), run.started(signatures, "Recovering") as driver:
        for stage in _stages(signatures):
            total = merge(total, driver.tally(_Stage(source, stage.start), len(stage)))
            scores = [*scores, *_scores(workload, total, stage.stop)]
            result = Recovery(workload, "+".join(by_backend(total)), scores)
            if result.recovered:
                break
    assert result is not None  # there is always a stage
    return result
