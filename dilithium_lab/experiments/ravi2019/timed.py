"""Tables 2 and 3: the three variants in the three scenarios, timed on this CPU."""

from itertools import product

import pandas as pd

from dilithium_lab.experiments.claims.findings import Finding, Result, timed
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.ravi2019.variants import (
    AES_SCHEMES,
    SCENARIOS,
    SCHEMES,
    VARIANTS,
    cell,
    split_gain,
)
from dilithium_lab.experiments.steps import STEPS, in_words
from dilithium_lab.results.statistics import Rounds, saving
from dilithium_lab.timing.contest import measure
from dilithium_lab.timing.tasks import Operation

_DEFAULT = "default"
_REASON = (
    "The share of the time that goes to the masks, to expanding the key and to the checks is not "
    "that of the round-2 code on an i5-4460: our Keccak, AES and NTT are other code."
)
_VECTORISED = (
    " Our Opt-2 is also vectorised by the compiler, beyond the paper's inlining and unrolling."
)


def table2(lab: Lab) -> Result:
    """Opt-1 against Ref."""
    return _table(lab, "Opt-1")


def table3(lab: Lab) -> Result:
    """Opt-2 against Ref."""
    return _table(lab, "Opt-2")


def _table(lab: Lab, variant: str) -> Result:
    times = lab.once(_times)
    findings, rows, steps = [], [], []
    for scheme, scenario in product(SCHEMES + AES_SCHEMES, SCENARIOS):
        ref, new, default = (times[scheme, scenario, name] for name in ("Ref", variant, _DEFAULT))
        costs = {name: times[scheme, scenario, name] for name in VARIANTS}
        parts = split_gain(costs) if variant == "Opt-2" else []
        steps += [{"scheme": scheme, "scenario": scenario, **part} for part in parts]
        findings += [
            _finding(scheme, scenario, "Ref", ref),
            _finding(scheme, scenario, variant, new, in_words(parts)),
        ]
        rows.append(
            {
                "scheme": scheme,
                "scenario": scenario,
                "variant": variant,
                "Ref (µs)": ref.value,
                "variant (µs)": new.value,
                **saving(new, ref),
                f"our default on {lab.backend} (µs)": default.value,
                "times faster than Ref": ref.value / default.value,
            }
        )
    return Result(
        findings,
        {"Mean signing time": pd.DataFrame(rows)} | ({STEPS: pd.DataFrame(steps)} if steps else {}),
        "Ref and Opt-1 run the sequential loop on the portable kernels, compiled without inlining, "
        "unrolling or vectorising; Opt-2 leaves all three to the compiler. Scenario 1 expands the "
        "key for each signature, Scenario 2 has it expanded, and Scenario 3 times only the online "
        f"part of signing from a pool. Each cell is the mean of {ref.samples:,} signatures (the "
        "paper took a million), interleaved, with the same attempts under every variant; limits "
        "are 95%. The paper's cycles are from another CPU and other code, so ratios are compared.",
    )


def _finding(scheme: str, scenario: int, variant: str, time: Rounds, computed: str = "") -> Finding:
    # Scenario 3 samples nothing online, so AES and SHAKE leave it the very same work.
    same_as_shake = (scheme, scenario, variant) == (AES_SCHEMES[-1], 3, "Ref")
    ratio, reason = 1.0 if same_as_shake else None, _REASON + _VECTORISED * (variant == "Opt-2")
    quantity = cell(scenario, variant)
    return timed(
        scheme,
        quantity,
        measured=time,
        backend="ref",
        model_ratio=ratio,
        reason=reason,
        computed=computed,
    )


def _times(lab: Lab) -> dict[tuple[str, int, str], Rounds]:
    contenders = {name: (strategy, "ref") for name, strategy in VARIANTS.items()}
    tasks = {
        (scheme, scenario, name): Operation(
            "sign", scheme, *contenders.get(name, (None, lab.backend)), scenario=scenario
        )
        for scheme, scenario, name in product(
            SCHEMES + AES_SCHEMES, SCENARIOS, [*VARIANTS, _DEFAULT]
        )
    }
    operations, batch = lab.size(quick=(120, 10), paper=(1_500, 25))
    timings = measure(tasks, operations, batch=batch, seed=lab.seed, progress=lab.scale == "paper")
    return {label: Rounds(timings.rounds(label), timings.samples(label)) for label in tasks}
