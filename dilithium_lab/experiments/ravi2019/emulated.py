"""Tables 4 and 5: the variants on an emulated Cortex-M4."""

from collections.abc import Mapping

import pandas as pd

from dilithium_lab import microcontroller
from dilithium_lab.experiments.claims.findings import Finding, Result, emulated
from dilithium_lab.experiments.lab import Lab, cost, cost_unit, emulation_method
from dilithium_lab.experiments.ravi2019.variants import (
    RECOMMENDED,
    SCENARIOS,
    SCHEMES,
    VARIANTS,
    cell,
    split_gain,
)
from dilithium_lab.experiments.steps import STEPS, in_words
from dilithium_lab.results.statistics import Measurement, saving

# The paper measures Opt-1 on one set only.
_CASES = (
    (RECOMMENDED, "Opt-1"),
    *((scheme, variant) for scheme in SCHEMES for variant in ("Ref", "Opt-2")),
)
_REASON = (
    "The C code is ours, not pqm4's, so Keccak, the transforms and the checks have other shares, "
    "and our Opt-2 leaves inlining and unrolling to the compiler."
)
_Costs = Mapping[tuple[str, str], microcontroller.Footprint]  # by scheme and variant


def table4(lab: Lab) -> Result:
    """The cost of a mean signature."""
    findings, rows, steps = [], [], []
    footprints: list[microcontroller.Footprint] = []
    for scenario in SCENARIOS:
        by_case = lab.once(_costs, scenario)
        footprints += by_case.values()
        unit = cost_unit(footprints[0])
        means = {case: cost(footprint, "sign", 1e6) for case, footprint in by_case.items()}
        parts = split_gain({variant: means[RECOMMENDED, variant] for variant in VARIANTS})
        steps += [{"scheme": RECOMMENDED, "scenario": scenario, **part} for part in parts]
        for (scheme, variant), mean in means.items():
            computed = in_words(parts) * ((scheme, variant) == (RECOMMENDED, "Opt-2"))
            findings.append(_finding(scheme, cell(scenario, variant), mean, unit, computed))
            if variant != "Ref":
                ref = means[scheme, "Ref"]
                rows.append(
                    {"scheme": scheme, "scenario": scenario, "variant": variant}
                    | {"Ref": ref.value, "optimised": mean.value, **saving(mean, ref)}
                    | {"method's error (%)": 100 * by_case[scheme, variant].signing.check_error}
                )
    # The paper prints this one cost twice, with different digits.
    repeated = means[RECOMMENDED, "Ref"]
    findings.append(_finding(RECOMMENDED, cell(3, "Ref, in the Opt-1 row"), repeated, unit))
    return Result(
        findings,
        {f"Mean {unit} to sign (millions)": pd.DataFrame(rows), STEPS: pd.DataFrame(steps)},
        f"Our portable C at -O3, under qemu. {emulation_method(footprints)} The paper counts "
        "cycles of pqm4's code on a board, so ratios are compared.",
    )


def table5(lab: Lab) -> Result:
    """Code size."""
    costs = lab.once(_costs, 1)
    sizes = {variant: costs[RECOMMENDED, variant].signing.code_bytes for variant in VARIANTS}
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


def _finding(
    scheme: str, quantity: str, mean: Measurement, unit: str, computed: str = ""
) -> Finding:
    return emulated(
        scheme, quantity, measured=mean, unit=f"M {unit}", reason=_REASON, computed=computed
    )


def _costs(lab: Lab, scenario: int) -> _Costs:
    cases = [(scheme, VARIANTS[variant]) for scheme, variant in _CASES]
    return dict(zip(_CASES, lab.emulate(cases, scenario=scenario, optimization="O3"), strict=True))
