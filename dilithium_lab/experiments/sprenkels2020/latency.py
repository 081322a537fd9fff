"""Figure 1: the distribution of Dilithium3's signing time on AVX2, and what is read from it."""

import dataclasses
import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from dilithium_lab import theory
from dilithium_lab.experiments.claims import findings
from dilithium_lab.experiments.claims.findings import Finding, Observations
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.load import Load
from dilithium_lab.experiments.sprenkels2020.common import ON_AVX2, X86_REASON
from dilithium_lab.results.statistics import Estimate, Mean, Measurement, Rounds, deviations
from dilithium_lab.theory.latency import Latency
from dilithium_lab.timing.contest import Timings
from dilithium_lab.timing.singly import measure_singly
from dilithium_lab.timing.tasks import Operation

SCHEME = "Dilithium3"
_PERCENTILES = (90, 99)
_PLOTTED = (10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99)
_TAIL_REASON = (
    "A slow signature gains about what one attempt gains, so this depends on the same shares as "
    "the mean. The two-cost model in the table shows what our own means imply."
)


def _as_mean(interval: Estimate, samples: int) -> Mean:
    return Mean(interval.value, (interval.high - interval.low) / 2 / deviations(0.05), samples)


def _timed(quantity: str, estimate: Measurement, reason: str = X86_REASON) -> Finding:
    return findings.timed(SCHEME, quantity, measured=estimate, backend="avx2", reason=reason)


def _findings(times: Timings) -> Iterator[Finding]:
    samples = times.samples(("baseline", "online"))
    setup = times.difference(("baseline", "online"), ("baseline", "cached"))
    reason = "The set-up is mostly the expansion of A, whose share depends on the Keccak code."
    yield _timed("baseline mean", Rounds(times.rounds(("baseline", "online")), samples))
    yield _timed("set-up", _as_mean(setup, samples), reason)
    for version in ON_AVX2:
        yield _timed(
            f"{version} without set-up", Rounds(times.rounds((version, "cached")), samples)
        )
        for percent in _PERCENTILES:
            estimate = _as_mean(times.percentile((version, "online"), percent), samples)
            yield _timed(f"{version} {percent}th percentile", estimate, _TAIL_REASON)


def _two_cost_models(times: Timings, setup: float) -> dict[str, Latency]:
    """A cost for each attempt and one for each new mask polynomial, solved from the two means."""
    models = {version: theory.loop(SCHEME, strategy) for version, strategy in ON_AVX2.items()}
    counts = [[m.mean_attempts, m.operations["mask_polynomials"]] for m in models.values()]
    means = [times.mean((version, "cached")).value for version in ON_AVX2]
    attempt, mask = np.maximum(np.linalg.solve(counts, means), 0).tolist()
    costs = {"signature": setup, "attempt": attempt, "mask_polynomials": mask}
    return {version: Latency(model, costs) for version, model in models.items()}


def _summary(times: Timings, models: dict[str, Latency]) -> Iterator[dict[str, object]]:
    def row(name: str, timed: list[Estimate], modelled: list[float]) -> dict[str, object]:
        old, new = timed
        return {
            "statistic": name,
            "baseline (µs)": round(old.value, 1),
            "updated (µs)": round(new.value, 1),
            "speed-up (%)": round(100 * (old.value / new.value - 1), 1),
            "two-cost model (%)": round(100 * (modelled[0] / modelled[1] - 1), 1),
        }

    both = models.values()
    yield row("mean", [times.mean((v, "online")) for v in ON_AVX2], [m.mean for m in both])
    loops = [m.mean - m.fixed for m in both]
    yield row("mean without set-up", [times.mean((v, "cached")) for v in ON_AVX2], loops)
    for percent in _PERCENTILES:
        timed = [times.percentile((version, "online"), percent) for version in ON_AVX2]
        deadlines = [model.deadline(math.log1p(-percent / 100)) for model in both]
        yield row(f"{percent}th percentile", timed, deadlines)


def _curves(times: Timings, models: dict[str, Latency]) -> dict[str, pd.DataFrame]:
    grid = np.linspace(0, models["baseline"].deadline(math.log(0.004)), 500).tolist()
    modelled = [
        (version, time, -math.expm1(model.log_miss(time)), model.fixed)
        for version, model in models.items()
        for time in grid
    ]
    percentiles = [
        (version, percent / 100, *times.percentile((version, "online"), percent)[:3])
        for version in ON_AVX2
        for percent in _PLOTTED
    ]
    return {
        "model": pd.DataFrame(modelled, columns=["version", "time", "share", "setup"]),
        "timed": pd.DataFrame(percentiles, columns=["version", "share", "time", "low", "high"]),
    }


def fig1(lab: Lab) -> Observations:
    """Every signature is timed singly, with and without the expansion of the key."""
    lab.require("avx2")
    tasks = {
        (version, name): Operation("sign", SCHEME, strategy, "avx2", scenario=scenario)
        for version, strategy in ON_AVX2.items()
        for name, scenario in (("online", 1), ("cached", 2))
    }
    signatures = lab.size(quick=2_000, paper=100_000)
    load = Load()
    times = measure_singly(tasks, signatures, seed=lab.seed, progress=lab.scale == "paper")
    busy = load.complaint()
    setup = times.difference(("baseline", "online"), ("baseline", "cached")).value
    models = _two_cost_models(times, max(setup, 0.0))
    return Observations(
        [dataclasses.replace(finding, busy=busy) for finding in _findings(times)],
        tables={"The gain of tail reuse": pd.DataFrame(_summary(times, models))},
        curves=_curves(times, models),
        method=(
            f"{times.samples(('baseline', 'online')):,} signatures of each version were timed one "
            "by one on AVX2, each twice, and the shorter time was kept. The set-up is the time "
            "that a key expanded beforehand saves. The "
            "curves are the exact distributions under a model with one cost for an attempt and one "
            "for a new mask polynomial, solved from the two mean times without set-up; the "
            "percentiles are therefore its predictions."
        ),
    )
