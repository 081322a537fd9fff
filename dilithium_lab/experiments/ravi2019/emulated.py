"""Tables 4 and 5: the variants on an emulated Cortex-M4."""

from collections.abc import Mapping

import pandas as pd

from dilithium_lab.experiments.claims.findings import Finding, Result, emulated
from dilithium_lab.experiments.lab import Lab, instructions
from dilithium_lab.experiments.ravi2019.variants import (
    RECOMMENDED,
    SCENARIOS,
    SCHEMES,
    VARIANTS,
    cell,
)
from dilithium_lab.measure import cortexm
from dilithium_lab.results.statistics import Mean, saving

# The paper measures Opt-1 on one set only.
_CASES = (
    (RECOMMENDED, "Opt-1"),
    *((scheme, variant) for scheme in SCHEMES for variant in ("Ref", "Opt-2")),
)
_REASON = (
    "These are instructions, not cycles, so a call or a branch that inlining and unrolling remove "
    "counts once, and the C code is ours, not pqm4's."
)
_Costs = Mapping[tuple[str, str], cortexm.SigningCost]  # by scheme and variant


def table4(lab: Lab) -> Result:
    """Instructions for a mean signature."""
    findings, rows = [], []
    costs: list[cortexm.SigningCost] = []
    for scenario in SCENARIOS:
        by_case = lab.once(_costs, scenario)
        costs += by_case.values()
        for (scheme, variant), cost in by_case.items():
            mean, ref = instructions(cost, 1e6), instructions(by_case[scheme, "Ref"], 1e6)
            findings.append(_finding(scheme, cell(scenario, variant), mean))
            if variant != "Ref":
                rows.append(
                    {"scheme": scheme, "scenario": scenario, "variant": variant}
                    | {"Ref": ref.value, "optimised": mean.value, **saving(mean, ref)}
                    | {"method's error (%)": 100 * cost.check_error}
                )
    # The paper prints this one cost twice, with different digits.
    repeated = instructions(by_case[RECOMMENDED, "Ref"], 1e6)
    findings.append(_finding(RECOMMENDED, cell(3, "Ref, in the Opt-1 row"), repeated))
    return Result(
        findings,
        {"Mean instructions to sign (millions)": pd.DataFrame(rows)},
        "Our portable C at -O3, under qemu. The instructions of each stage are emulated, then "
        f"weighted by the counts of {costs[0].signatures:,} signatures simulated on the host. On "
        "whole emulated signatures that it was not fitted to, this method is off by at most "
        f"{max(cost.check_error for cost in costs):.2%}. The 95% limits treat the two costs as "
        "independent, which is cautious, since they share their signatures. The paper counts "
        "cycles of pqm4's code on a board, so ratios are compared.",
    )


def table5(lab: Lab) -> Result:
    """Code size."""
    costs = lab.once(_costs, 1)
    sizes = {variant: costs[RECOMMENDED, variant].code_bytes for variant in VARIANTS}
    reason = (
        "Our Opt-2 leaves inlining and unrolling to the compiler, in the kernels only; the "
        "paper's are by hand, eight times, throughout."
    )
    findings = [
        emulated("", f"{variant} text", measured=size, reason=reason)
        for variant, size in sizes.items()
    ]
    rows = [
        {"variant": variant, "bytes": size, "overhead (%)": 100 * (size / sizes["Ref"] - 1)}
        for variant, size in sizes.items()
    ]
    return Result(
        findings,
        {"Code and constants, without Keccak and AES": pd.DataFrame(rows)},
        "The linked Cortex-M4 image at -O3. Early evaluation is a run-time choice in our code, so "
        "Ref and Opt-1 are one binary, and only Opt-2's overhead can be compared. Our core "
        "has no writable globals, so the paper's data and bss columns are only quoted.",
    )


def _finding(scheme: str, quantity: str, mean: Mean) -> Finding:
    return emulated(scheme, quantity, measured=mean, unit="M instructions", reason=_REASON)


def _costs(lab: Lab, scenario: int) -> _Costs:
    cases = [(scheme, VARIANTS[variant]) for scheme, variant in _CASES]
    signatures = lab.size(quick=6_000, paper=100_000)
    footprints = lab.emulate(cases, scenario=scenario, optimization="O3", signatures=signatures)
    return {case: footprint.signing for case, footprint in zip(_CASES, footprints, strict=True)}
