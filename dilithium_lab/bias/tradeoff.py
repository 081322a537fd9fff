"""What each nonce policy and mask distribution saves, against how soon it shows a skew."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import Any, Unpack

import numpy as np

from dilithium_lab import theory
from dilithium_lab._partial import keeping
from dilithium_lab.bias.leakage import BiasJob, workload_to_test
from dilithium_lab.bias.result import SIGMAS, Leakage
from dilithium_lab.core.choices.strategies import GaussianEdge, Strategy, ThinnedEdge, as_strategy
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.sets.strength import caveats
from dilithium_lab.results import style
from dilithium_lab.results.base import Result
from dilithium_lab.results.hints import Axes, Figure
from dilithium_lab.results.tables import Table, plain, plus_minus
from dilithium_lab.simulation.counting import DEFAULT_SIGNATURES
from dilithium_lab.simulation.run import Options, Run, with_options
from dilithium_lab.theory.bias import DETECTION_SIGMA
from dilithium_lab.timing.contest import measure
from dilithium_lab.timing.tasks import Operation

SHORTCUTS = (
    "reference",
    "tail-reuse",
    "prefix-reuse",
    "nonce=prefix,order=z",
    "tail-reuse-z-first",
    *(f"p={p}" for p in (0, 0.25, 0.5, 0.9)),
    *(f"sigma={sigma}" for sigma in (10, 25, 50, 100)),
)
_HEADINGS = {
    "edge_sigma": "edge",
    "correlation_sigma": "corr.",
    "r0_edge_sigma": "r0 edge",
    "s2_sigma": "s2",
    "model_signatures_to_skew": "skew at*",
}
_FAMILIES = ("nonce policies", "thinned edge", "Gaussian edge")
_MOST_TIMED = 10_000  # signatures for each strategy, which leaves an error near 1%
Savings = tuple[tuple[float, float, float], ...]  # value, low, high


@dataclass(frozen=True, repr=False)
class Tradeoff(Result):
    """A `Leakage` for each strategy, and the share of `reference`'s time that it saved."""

    results: tuple[Leakage, ...]
    time_saved: Savings | None
    _index = "strategy"

    def to_list(self) -> list[dict[str, Any]]:
        """A row for each strategy, ready for JSON. None stands for never, or for not timed."""
        untimed = [(None, None, None)] * len(self.results)
        names = ("time_saved", "time_saved_low", "time_saved_high")
        return [
            _row(result) | dict(zip(names, saved, strict=True))
            for result, saved in zip(self.results, self.time_saved or untimed, strict=True)
        ]

    _json_rows = to_list

    def _data(self) -> dict[str, Any]:
        return {"scheme": self.results[0].scheme.name, "strategies": self.to_list()}

    def _caption(self) -> str:
        first = self.results[0]
        size = f"{first.signatures:,} signatures of each on {first.backend}"
        return f"{first.scheme.name}: {size}; * is modelled"

    def _caveats(self) -> list[str]:
        return caveats(self.results[0].scheme)

    def _tables(self) -> dict[str, Table]:
        rows = []
        for row, saved in zip_longest(self.to_list(), self.time_saved or ()):
            timed = {"time saved (%)": plus_minus(*100 * np.array(saved))} if saved else {}
            rows.append(
                {"strategy": row["strategy"], **timed}
                | {"hashing saved* (%)": 100 * row["model_hashing_saved"]}
                | {heading: row[name] for name, heading in _HEADINGS.items()}
                | {"verdict": _verdict(row)}
            )
        return {"strategies": Table(rows)}

    def _draw(self, main: Axes | None) -> Figure:
        """The saving against the number of signatures at which a skew shows."""
        fig, (skewed, clean) = style.figure(
            1, 2, height=3.8, sharey=True, width_ratios=[3, 1.25], main=main
        )
        rows, unskewed = self.to_list(), []
        for result, row in zip(self.results, rows, strict=True):
            family, name = _family_and_label(result.model.strategy, result.strategy.name)
            x = row["model_signatures_to_skew"] or row["signatures_to_skew"]
            y = _draw_strategy(skewed if x else clean, row, family, x or 0)
            if x:
                below = family == 1  # the two families of masks cross
                skewed.annotate(
                    style.literal(name),
                    (x, y),
                    xytext=(-4, -11) if below else (5, 5),
                    textcoords="offset points",
                    ha="right" if below else "left",
                    fontsize=style.FONT_SIZE - 2,
                )
            else:
                unskewed.append((style.literal(name), y))
        skewed.set_xscale("log")
        skewed.margins(0.1)
        if len(unskewed) == len(rows):
            skewed.set_xlim(1e3, 1e8)
        heights = _spread([y for _, y in unskewed], 0.045 * np.ptp(skewed.get_ylim()))
        for (name, _), y in zip(unskewed, heights, strict=True):
            clean.text(0.12, y, name, va="center", fontsize=style.FONT_SIZE - 2)
        clean.set(xlim=(-0.15, 1.3), xticks=[])

        first = self.results[0]
        hashing = "AES blocks" if first.scheme.aes else "Keccak permutations"
        saved = (
            f"time saved on {first.backend}" if self.time_saved else f"{hashing} saved, modelled"
        )
        title = style.literal(f"{first.scheme.name}, {first.signatures:,} signatures of each")
        style.label(skewed, "signatures until a 5σ skew, modelled", f"{saved} (%)", title)
        style.label(clean, title="No skew modelled or seen")
        return style.finish(fig)


def _family_and_label(strategy: Strategy, name: str) -> tuple[int, str]:
    if strategy.nonce == "fresh" and isinstance(strategy.mask, ThinnedEdge):
        return 1, f"p={strategy.mask.p:g}"
    if strategy.nonce == "fresh" and isinstance(strategy.mask, GaussianEdge):
        return 2, f"σ={strategy.mask.sigma:g}"
    return 0, name


def _draw_strategy(ax: Axes, row: dict[str, Any], family: int, x: float) -> float:
    """Returns the height at which it is drawn."""
    timed = row["time_saved"] is not None
    y = 100 * float(row["time_saved"] if timed else row["model_hashing_saved"])
    limits = (
        [[y - 100 * row["time_saved_low"]], [100 * row["time_saved_high"] - y]] if timed else None
    )
    ax.errorbar([x], [y], limits, label=_FAMILIES[family], **style.points(family))
    if row["signatures_to_skew"]:
        hollow = {**style.published(), "marker": "o", "markersize": 8, "markeredgewidth": 0.7}
        ax.plot(row["signatures_to_skew"], y, label="from the measured skew", **hollow)
    return y


def _spread(heights: list[float], gap: float) -> list[float]:
    """The heights, raised where they would be closer than `gap`."""
    placed = list(heights)
    order = np.argsort(heights)
    for below, above in pairwise(order):
        placed[above] = max(placed[above], placed[below] + gap)
    return placed


def _verdict(row: dict[str, Any]) -> str:
    """A null result must not pass for a clean bill where the model knows of a leak."""
    if row["verdict"] != "no bias seen":
        return ", leaks ".join([row["verdict"], *row["leaks"]])
    excluded = f"no bias above {100 * row['excluded_bias']:.2g}% in z, "
    excluded += f"{100 * row['r0_excluded_bias']:.3g}% in r0"
    return f"leaks*, not yet seen; {excluded}" if row["model_distance"] else excluded


def _hashing(model: theory.LoopModel) -> float:
    return model.operations["aes_blocks" if model.scheme.aes else "keccak"]


def _row(result: Leakage) -> dict[str, Any]:
    model, baseline = (theory.loop(result.scheme, s) for s in (result.model.strategy, "reference"))
    facts = plain(result._summary() | {name: getattr(result, name) for name in SIGMAS})
    modelled = result.model._soonest
    sigma = max(abs(facts[name] or 0) for name in SIGMAS)
    measured = result.signatures * (DETECTION_SIGMA / sigma) ** 2 if sigma else None
    about = ("strategy", "kind", "scheme", "signatures", "backend", "verdict")
    kept = (*about, *SIGMAS, "excluded_bias", "r0_excluded_bias", "leaks")
    return {name: facts[name] for name in kept} | {
        "signatures_to_skew": measured if result.verdict == "biased" else None,
        "model_signatures_to_skew": modelled if modelled < math.inf else None,
        "model_distance": result.model.distance,
        "model_attempts_saved": 1 - model.mean_attempts / baseline.mean_attempts,
        "model_hashing_saved": 1 - _hashing(model) / _hashing(baseline),
    }


def _time_saved(run: Run, scheme: Scheme, strategies: list[Strategy], count: int) -> Savings:
    timed = (Strategy(), *strategies)
    tasks = {each: Operation("sign", scheme, each, run.backend, scenario=2) for each in timed}
    timings = measure(tasks, min(count, _MOST_TIMED), seed=int(run.seed), progress=run.progress)
    ratios = (timings.ratio(strategy, Strategy()) for strategy in strategies)
    return tuple((1 - ratio.value, 1 - ratio.high, 1 - ratio.low) for ratio in ratios)


@with_options
def leakage_tradeoff(
    scheme: Scheme | str,
    signatures: int | None = None,
    strategies: Iterable[Strategy | str] = SHORTCUTS,
    *,
    timed: bool = True,
    **options: Unpack[Options],
) -> Tradeoff:
    """`dl.leakage` for each strategy, with what it saves against `reference`.

    The default strategies cover every nonce policy and mask distribution. Times are those of
    single signatures with an expanded key; `timed=False` leaves only the modelled savings.
    Ctrl-C raises a KeyboardInterrupt whose `partial` has the finished strategies, untimed.
    """
    scheme = schemes.scheme(scheme)
    if isinstance(strategies, str) or not isinstance(strategies, Iterable):
        strategies = [strategies]
    if not (chosen := list(dict.fromkeys(map(as_strategy, strategies)))):
        raise ValueError("strategies is empty")
    run = Run(**options)
    workloads = [workload_to_test(run, scheme, strategy) for strategy in chosen]
    count = workloads[0].count(signatures, DEFAULT_SIGNATURES)
    results: list[Leakage] = []
    with keeping(lambda _: Tradeoff(tuple(results), None) if results else None):
        with run.started(count * len(chosen), "Strategies") as driver:
            for work in workloads:
                results.append(Leakage(work, driver.tally(BiasJob(work), count)))
        saved = _time_saved(run, scheme, chosen, count) if timed else None
    return Tradeoff(tuple(results), saved)
