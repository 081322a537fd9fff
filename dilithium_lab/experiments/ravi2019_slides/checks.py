"""The slides' count of the work in one norm check, with and without early evaluation."""

import numpy as np
import pandas as pd

from dilithium_lab import theory
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.operations import schemes
from dilithium_lab.experiments.claims.findings import Finding, Observations
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.ravi2019.variants import RECOMMENDED
from dilithium_lab.results.statistics import Exact, Mean
from dilithium_lab.simulation.run import Run

# With z first, an attempt that fails z has done that check's work and no other's.
_STRATEGIES = {"whole vector": "order=z", "early evaluation": "order=z,early_exit=coefficient"}


def first_failure(lab: Lab) -> Observations:
    """The polynomials and coefficients of z that a failing check forms, from traces."""
    count = lab.size(quick=400, paper=5_000)
    failures = pd.concat([_failures(lab, label, count) for label in _STRATEGIES])
    table = failures.groupby(["checking", "first failing polynomial"], sort=True).agg(
        attempts=("products", "size"),
        products=("products", "mean"),
        coefficients=("coefficients", "mean"),
    )
    early = failures[failures["checking"] == "early evaluation"]["products"]
    length, model = schemes.scheme(RECOMMENDED).l, theory.loop(RECOMMENDED)
    reached = model.p_z ** (np.arange(length) / length)  # the chance of forming each polynomial
    if_failing = (reached.sum() - length * model.p_z) / (1 - model.p_z)
    cases: dict[str, tuple[float, Exact | Mean]] = {
        "best case": (1, Exact(early.min(), len(early))),
        "worst case": (100, Exact(100 * early.max() / length, len(early))),
        "average case": (100 * if_failing / length, Mean.of(100 * early / length)),
    }
    return Observations(
        (Finding(RECOMMENDED, name, model=x, measured=seen) for name, (x, seen) in cases.items()),
        {"Work in a z check that fails": table.reset_index()},
        f"{count:,} traced signatures of {RECOMMENDED} for each way of checking, with z checked "
        f"first. The slides count C + 1 steps for each of the N = {length} polynomials; here those "
        f"steps are one product with c and up to {N} coefficients. A check that fails forms "
        f"{if_failing:.2f} polynomials on average. Most checks pass and form all {length}, so the "
        f"average over all checks is {reached.sum():.2f}, not N/2.",
    )


def _failures(lab: Lab, label: str, count: int) -> pd.DataFrame:
    work = Run(**lab.options).workload(RECOMMENDED, _STRATEGIES[label])
    signer = work.signer(0)
    return pd.DataFrame(
        {
            "checking": label,
            "first failing polynomial": (attempt.failed_polynomial or 0) + 1,
            "products": attempt.counts["products"],
            "coefficients": attempt.counts["coefficients"],
        }
        for index in range(count)
        for attempt in signer.trace(work.message(index))
        if attempt.outcome == "z"
    )
