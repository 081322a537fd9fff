"""Figure 1: the distribution of Dilithium3's signing time on AVX2, and what is read from it."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from dilithium_lab import theory
from dilithium_lab.experiments.claims.findings import Finding, Observations, Row, timed
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.load import Load
from dilithium_lab.experiments.sprenkels2020.speed import ON_AVX2, X86_REASON
from dilithium_lab.results.statistics import Estimate, Mean, Rounds, deviations
from dilithium_lab.theory.latency import Latency
from dilithium_lab.timing.contest import Timings, measure_singly
from dilithium_lab.timing.tasks import Operation

SCHEME = "Dilithium3"
_PERCENTILES = (90, 99)
_PLOTTED = (10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99)
_TAIL_REASON = (
    "A slow signature gains about what one attempt gains, so this depends on the same shares as "
    "the mean. The two-cost model in the table shows what our own means imply."
)


def _findings(times: Timings, setup: Estimate, busy: str) -> Iterator[Finding]:
    def as_mean(interval: Estimate) -> Mean:
        return Mean(interval.value, (interval.high - interval.low) / 2 / deviations(0.05), samples)

    samples = times.samples(("baseline", "online"))
    found = partial(timed, SCHEME, backend="avx2", reason=X86_REASON, busy=busy)
    reason = "The set-up is mostly the expansion of A, whose share depends on the Keccak code."
    yield found("baseline mean", measured=Rounds(times.rounds(("baseline", "online")), samples))
    yield found("set-up", measured=as_mean(setup), reason=reason)
    for version in ON_AVX2:
        loop = Rounds(times.rounds((version, "cached")), samples)
        yield found(f"{version} without set-up", measured=loop)
        for percent in _PERCENTILES:
            time = as_mean(times.percentile((version, "online"), percent))
            yield found(f"{version} {percent}th percentile", measured=time, reason=_TAIL_REASON)


def _two_cost_models(times: Timings, setup: float) -> dict[str, Latency]:
    """A cost for each attempt and one for each new mask polynomial, solved from the two means."""
    models = {version: theory.loop(SCHEME, strategy) for version, strategy in ON_AVX2.items()}
    counts = [[m.mean_attempts, m.operations["mask_polynomials"]] for m in models.values()]
    means = [times.mean((version, "cached")).value for version in ON_AVX2]
    attempt, mask = np.maximum(np.linalg.solve(counts, means), 0).tolist()
    costs = {"signature": setup, "attempt": attempt, "mask_polynomials": mask}
    return {version: Latency(model, costs) for version, model in models.items()}


def _summary(times: Timings, models: dict[str, Latency]) -> Iterator[Row]:
    def row(name: str, measured: list[Estimate], modelled: list[float]) -> Row:
        old, new = measured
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
        measured = [times.percentile((version, "online"), percent) for version in ON_AVX2]
        deadlines = [model.deadline(math.log1p(-percent / 100)) for model in both]
        yield row(f"{percent}th percentile", measured, deadlines)


def _curves(times: Timings, models: dict[str, Latency]) -> dict[str, list[Row]]:
    grid = np.linspace(0, models["baseline"].deadline(math.log(0.004)), 500).tolist()
    modelled, points = [], []
    for version, model in models.items():
        for time in grid:
            share = -math.expm1(model.log_miss(time))
            modelled.append(
                {"version": version, "time": time, "share": share, "setup": model.fixed}
            )
        for percent in _PLOTTED:
            time, low, high, _ = times.percentile((version, "online"), percent)
            point = {"version": version, "share": percent / 100, "time": time}
            points.append(point | {"low": low, "high": high})
    return {"model": modelled, "timed": points}


def fig1(lab: Lab) -> Observations:
    """Every signature is timed singly, with and without the expansion of the key."""
    lab.require("avx2")
    tasks = {
        (version, name): Operation("sign", SCHEME, strategy, "avx2", scenario=scenario)
        for version, strategy in ON_AVX2.items()
        for name, scenario in (("online", 1), ("cached", 2))
    }
    signatures, load = lab.size(quick=2_000, paper=100_000), Load()
    times = measure_singly(tasks, signatures, seed=lab.seed, progress=lab.progress)
    busy, setup = load.complaint(), times.difference(("baseline", "online"), ("baseline", "cached"))
    models = _two_cost_models(times, max(setup.value, 0.0))
    return Observations(
        _findings(times, setup, busy),
        {"The gain of tail reuse": _summary(times, models)},
        f"{times.samples(('baseline', 'online')):,} signatures of each version were timed one by "
        "one on AVX2, each twice, and the shorter time was kept. The set-up is the time that a key "
        "expanded beforehand saves. The curves are the exact distributions under a model with one "
        "cost for an attempt and one for a new mask polynomial, solved from the two mean times "
        "without set-up; the percentiles are therefore its predictions.",
        _curves(times, models),
    )
