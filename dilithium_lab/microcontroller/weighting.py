"""The mean cost of a signature, from a few emulated attempts.

Whole signatures vary too much to average on an emulator. But the instructions or cycles of a stage
are very nearly a sum over what it counts, such as products and coefficients. So each stage's price
for each count is fitted to the emulated attempts. The mean counts come from the model of the loop,
or from signatures on the host.
"""

import functools
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from dilithium_lab import theory
from dilithium_lab.core.choices.strategies import Strategy
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.microcontroller.emulation import ProfiledAttempt
from dilithium_lab.simulation.counting import simulate

Counts = Mapping[str, float]
Prices = dict[str, dict[str, float]]  # by stage and count

_OPERATIONS = ("mask_polynomials", "keccak", "ntt", "products", "table_passes", "coefficients")
_ENDINGS = ("attempts", "rejected_z", "rejected_r0", "rejected_ct0", "rejected_hint")
_KEYS = 64
_STREAMED_SHARE = 20  # one signature in this many is also made by the streaming code


def _priced_counts(strategy: Strategy, pooled: bool) -> dict[str, tuple[str, ...]]:
    """The counts on which each stage's work depends."""
    respond = ("attempts", "accepted", "passed_norms", "rejected_z", "products", "coefficients")
    if strategy.memory != "full":  # y, and in minimal memory w, are computed again for the checks
        once = ("attempts",)
        again = (*respond, "keccak", "ntt", "refund")
        return {"mask": once, "commit": once, "challenge": once, "respond": again}
    drawn = ("attempts",) if pooled else ("attempts", "mask_polynomials", "redrawn_many")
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


def _fit(rows: list[Counts], names: tuple[str, ...], spent: list[int]) -> dict[str, float]:
    """Least squares, with no price below zero."""
    counts = np.array([[row[name] for name in names] for row in rows], float)
    fitted, _ = nnls(counts, np.array(spent, float), maxiter=1000)
    return dict(zip(names, fitted.tolist(), strict=True))


def operation_prices(attempts: list[ProfiledAttempt]) -> dict[str, float]:
    """What the loop spends, in the terms of theory.latency. "attempt" may be below zero, since it
    corrects the operations that every attempt does for their prices in the checks."""
    rows = [_with_derived(attempt.counts) for attempt in attempts]
    varying = [name for name in _OPERATIONS if len({row[name] for row in rows}) > 1]
    spent = [attempt.spent.total() - attempt.spent["seed"] for attempt in attempts]
    prices = _fit(rows, ("attempts", "refund", "accepted", *varying), spent)
    attempt = prices.pop("attempts") - prices.pop("refund")
    return {"signature": prices.pop("accepted"), "attempt": attempt, **prices}


def fit_error(attempts: list[ProfiledAttempt], prices: Prices) -> float:
    """The standard error of an attempt's mean cost, from what the prices do not explain."""
    left = [
        sum(each.spent[stage] - cost for stage, cost in by_stage(prices, each.counts).items())
        for each in attempts
    ]
    return float(np.std(left, ddof=1)) / math.sqrt(len(left))


def fit_prices(attempts: list[ProfiledAttempt], strategy: Strategy, pooled: bool) -> Prices:
    """For each stage."""
    rows = [_with_derived(attempt.counts) for attempt in attempts]
    prices = {}
    for stage, names in _priced_counts(strategy, pooled).items():
        prices[stage] = _fit(rows, names, [attempt.spent[stage] for attempt in attempts])
    return prices


def by_stage(prices: Prices, counts: Counts) -> dict[str, float]:
    """The cost of each stage for a signature with those counts, or with those means."""
    counts = _with_derived(counts)
    return {
        stage: sum(price * counts[name] for name, price in row.items())
        for stage, row in prices.items()
    }


class MeanCounts(NamedTuple):
    """Per signature. `relative_error` is the standard error of the loop's work, as a share."""

    counts: Counts
    relative_error: float


def modelled_counts(scheme: Scheme, strategy: Strategy) -> MeanCounts:
    """The means over all keys and messages, which have no sampling error."""
    model = theory.loop(scheme, strategy)
    rejected = {f"rejected_{cause}": count for cause, count in model.rejections.items()}
    attempts = {"attempts": model.mean_attempts, "redrawn_one": model.redrawn[1]}
    return MeanCounts(model.operations | rejected | attempts, 0.0)


@functools.lru_cache(maxsize=256)
def mean_counts(scheme: Scheme, strategy: Strategy, signatures: int, seed: int) -> MeanCounts:
    """Simulated on the host, by the quickest strategy that counts the same."""
    if strategy.build == "plain":
        return mean_counts(scheme, strategy.replace(build="unrolled"), signatures, seed)
    if strategy.memory != "full":
        return _streaming_counts(scheme, strategy, signatures, seed)
    run = simulate(scheme, signatures, strategy, seed=seed, keys=_KEYS, progress=False)
    counts = {name: run.ratio(name, "signatures").value for name in _ENDINGS + _OPERATIONS}
    counts["redrawn_one"] = run.estimate("share_redrawn_1").value * run.mean_attempts
    return MeanCounts(counts, run.estimate("attempts").error / run.mean_attempts)


def _streaming_counts(scheme: Scheme, strategy: Strategy, signatures: int, seed: int) -> MeanCounts:
    """The streaming code is slow on the host too. Its attempts, which hold most of the spread,
    are those of the full-memory signer, so only the work of an attempt needs the code itself."""
    twin = Strategy(order=strategy.order, nonce=strategy.nonce)
    many = mean_counts(scheme, twin, signatures, seed)
    sample = max(signatures // _STREAMED_SHARE, 100)
    few = simulate(scheme, sample, strategy, seed=seed, keys=_KEYS, progress=False)
    each = {n: few.ratio(n, "attempts") for n in ("keccak", "ntt", "products", "coefficients")}
    work = {name: estimate.value * many.counts["attempts"] for name, estimate in each.items()}
    error = math.hypot(many.relative_error, each["keccak"].error / each["keccak"].value)
    return MeanCounts({**many.counts, **work}, error)
