"""The mean cost of a signature, from a few emulated attempts.

Whole signatures vary too much to average on an emulator. But the instructions or cycles of a stage
are very nearly a sum over what it counts, such as products and coefficients. So each stage's price
for each count is fitted to the emulated attempts. The mean counts come from the model of the loop,
or from signatures on the host.
"""

import functools
import math
from collections import Counter
from collections.abc import Mapping

import numpy as np
from scipy.optimize import nnls

from dilithium_lab import theory
from dilithium_lab.core.choices.strategies import Strategy
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.microcontroller.emulation import Emulation, Event
from dilithium_lab.microcontroller.job import Job
from dilithium_lab.microcontroller.results import SigningCost
from dilithium_lab.simulation.counting import simulate

Counts = Mapping[str, float]

_STAGES = ("seed", "mask", "commit", "challenge", "respond")  # in the order of dl_stage
_OPERATIONS = ("mask_polynomials", "keccak", "ntt", "products", "table_passes", "coefficients")
_ENDINGS = ("attempts", "rejected_z", "rejected_r0", "rejected_ct0", "rejected_hint")
_KEYS = 64
_STREAMED_SHARE = 20  # one signature in this many is also made by the streaming code


def setup(run: Emulation, job: Job) -> list[Event]:
    """The calls that come before each signature."""
    return run.all("expand") if job.scenario == 1 else []


def profile(run: Emulation, metric: str) -> tuple[list[Event], float]:
    """The profiled attempts, each with its counts and what its stages "spent"; and the mean of
    what a signature takes outside its attempts."""
    attempts, spent, stage, outside = [], Counter[str](), "seed", 0
    for event in run.all("entering", "attempt", "profile"):
        if stage == "seed":
            outside += event[metric]
        else:
            spent[stage] += event[metric]
        stage = _STAGES[event.get("stage", 0)]
        if event["event"] == "attempt":
            attempts.append(event | {"spent": spent})
            spent = Counter()
    return attempts, outside / len(run.all("profile"))


def _priced_counts(job: Job) -> dict[str, tuple[str, ...]]:
    """The counts on which each stage's work depends."""
    respond = ("attempts", "accepted", "passed_norms", "rejected_z", "products", "coefficients")
    if (
        job.strategy.memory != "full"
    ):  # y, and in minimal memory w, are computed again for the checks
        once = ("attempts",)
        again = (*respond, "keccak", "ntt", "refund")
        return {"mask": once, "commit": once, "challenge": once, "respond": again}
    drawn = ("attempts",) if job.scenario == 3 else ("attempts", "mask_polynomials", "redrawn_many")
    return {
        "mask": drawn[:2],
        "commit": drawn,
        "challenge": ("attempts",),
        "respond": (*respond, "table_passes"),
    }


def _with_derived(counts: Counts) -> Counts:
    passed_norms = counts["attempts"] - counts["rejected_z"] - counts["rejected_r0"]
    return {
        **counts,
        "passed_norms": passed_norms,
        "accepted": passed_norms - counts["rejected_ct0"] - counts["rejected_hint"],
        "refund": -counts["attempts"],  # of the keccak and ntt counts that other stages caused
        "redrawn_many": counts["attempts"] - counts["redrawn_one"],
    }


def _fit(attempts: list[Event], names: tuple[str, ...], spent: list[int]) -> dict[str, float]:
    """The price of each of those counts, by least squares, with none below zero."""
    counts = np.array([[row[n] for n in names] for row in map(_with_derived, attempts)], float)
    fitted, _ = nnls(counts, np.array(spent, float), maxiter=1000)
    return dict(zip(names, fitted.tolist(), strict=True))


def cycle_prices(run: Emulation, job: Job) -> dict[str, float]:
    """The cycles of a signature and its operations, in the terms of theory.latency. "attempt" may
    be below zero, since it corrects the operations that every attempt does for their prices in the
    checks."""
    attempts, outside = profile(run, "cycles")
    varying = [name for name in _OPERATIONS if len({each[name] for each in attempts}) > 1]
    spent = [each["spent"].total() for each in attempts]
    prices = _fit(attempts, ("attempts", "refund", "accepted", *varying), spent)
    attempt = prices.pop("attempts") - prices.pop("refund")
    outside += sum(call["cycles"] for call in setup(run, job))
    return {"signature": prices.pop("accepted") + outside, "attempt": attempt, **prices}


def signing_cost(run: Emulation, job: Job, signatures: int, metric: str) -> SigningCost:
    """For the mean counts of so many signatures on the host or, if that is 0, of the model."""
    attempts, outside = profile(run, metric)
    prices = {
        stage: _fit(attempts, names, [each["spent"][stage] for each in attempts])
        for stage, names in _priced_counts(job).items()
    }

    def by_stage(given: Counts) -> dict[str, float]:
        counts = _with_derived(given)
        return {stage: sum(x * counts[n] for n, x in row.items()) for stage, row in prices.items()}

    if signatures:
        means, sampling_error = _sampled(job.scheme, job.strategy, signatures, job.workload.seed)
        source = f"the counts of {signatures:,} signatures simulated on the host"
    else:
        means, sampling_error = _modelled(job.scheme, job.strategy), 0.0
        source = "the model's mean counts"
    loop, whole = by_stage(means), run.all("sign")
    unexplained = [each["spent"].total() - sum(by_stage(each).values()) for each in attempts]
    fit_error = float(np.std(unexplained, ddof=1)) / math.sqrt(len(attempts)) * means["attempts"]
    check_error = max(abs((outside + sum(by_stage(c).values())) / c[metric] - 1) for c in whole)
    return SigningCost(
        standard_error=math.hypot(sum(loop.values()) * sampling_error, fit_error),
        stages={"setup": sum(call[metric] for call in setup(run, job)), "seed": outside, **loop},
        check_error=check_error,
        signatures=signatures,
        emulated_signatures=len(run.all("profile", "sign")),
        method=(
            f"emulated {metric} of each stage, from {len(attempts)} attempts, weighted by "
            f"{source}; within {check_error:.2%} on {len(whole)} other signatures, emulated whole"
        ),
    )


def _modelled(scheme: Scheme, strategy: Strategy) -> Counts:
    """The mean counts of a signature, over all keys and messages."""
    model = theory.loop(scheme, strategy)
    rejected = {f"rejected_{cause}": count for cause, count in model.rejections.items()}
    attempts = {"attempts": model.mean_attempts, "redrawn_one": model.redrawn[1]}
    return model.operations | rejected | attempts


@functools.lru_cache(maxsize=256)
def _sampled(scheme: Scheme, strategy: Strategy, count: int, seed: int) -> tuple[Counts, float]:
    """The mean counts of so many signatures, and the standard error of the loop's work as a share.
    They are simulated by the quickest strategy that counts the same."""
    simulated = functools.partial(simulate, scheme, seed=seed, keys=_KEYS, progress=False)
    if strategy.build == "plain":
        return _sampled(scheme, strategy.replace(build="unrolled"), count, seed)
    if strategy.memory == "full":
        run = simulated(count, strategy)
        counts = {name: run.ratio(name, "signatures").value for name in _ENDINGS + _OPERATIONS}
        counts["redrawn_one"] = run.estimate("share_redrawn_1").value * run.mean_attempts
        return counts, run.estimate("attempts").error / run.mean_attempts
    # The streaming code is slow on the host too. Its attempts, which hold most of the spread, are
    # those of the full-memory signer, so only the work of an attempt needs the code itself.
    twin = Strategy(order=strategy.order, nonce=strategy.nonce)
    many, error = _sampled(scheme, twin, count, seed)
    few = simulated(max(count // _STREAMED_SHARE, 100), strategy)
    each = {n: few.ratio(n, "attempts") for n in ("keccak", "ntt", "products", "coefficients")}
    work = {name: estimate.value * many["attempts"] for name, estimate in each.items()}
    return {**many, **work}, math.hypot(error, each["keccak"].error / each["keccak"].value)
