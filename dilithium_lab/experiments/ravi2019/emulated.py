"""Tables 4 and 5: the variants on an emulated Cortex-M4."""

import dataclasses

import pandas as pd

from dilithium_lab.experiments.claims.findings import Finding, Observations, emulated
from dilithium_lab.experiments.emulation import cost, emulate, emulation_method
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.ravi2019.variants import (
    RECOMMENDED,
    SCENARIOS,
    SCHEMES,
    VARIANTS,
    cell,
    split_gain,
)
from dilithium_lab.experiments.steps import STEPS, in_words
from dilithium_lab.microcontroller import Footprint

# The paper measures Opt-1 on one set only.
_CASES = (
    (RECOMMENDED, "Opt-1"),
    *((scheme, variant) for scheme in SCHEMES for variant in ("Ref", "Opt-2")),
)
_REASON = (
    "The C code is ours, not pqm4's, so Keccak, the transforms and the checks have other shares, "
    "and our Opt-2 leaves inlining and unrolling to the compiler."
)


def table4(lab: Lab) -> Observations:
    """The cost of a mean signature."""
    findings: list[Finding] = []
    footprints: list[Footprint] = []
    steps = []
    for scenario in SCENARIOS:
        by_case = _footprints(lab, _CASES, scenario)
        footprints += by_case.values()
        costs = {
            (scheme, variant): cost(each, cell(scenario, variant), prefix="M", reason=_REASON)
            for (scheme, variant), each in by_case.items()
        }
        means = {variant: costs[RECOMMENDED, variant].estimate for variant in VARIANTS}
        parts = split_gain({variant: mean for variant, mean in means.items() if mean})
        steps += [{"scheme": RECOMMENDED, "scenario": scenario, **part} for part in parts]
        both, ref = costs.pop((RECOMMENDED, "Opt-2")), costs[RECOMMENDED, "Ref"]
        findings += [
            *costs.values(),
            dataclasses.replace(both, computed=in_words(parts)),
            dataclasses.replace(ref, quantity=f"{ref.quantity}, in the Opt-1 row"),
        ]
    return Observations(
        findings,
        {STEPS: pd.DataFrame(steps)},
        "Our portable C at -O3, under qemu. In Ref and Opt-1 each function on single coefficients "
        f"is a call, as in the paper's baseline. {emulation_method(footprints)} The paper counts "
        "cycles of pqm4's code on a board, so ratios are compared.",
    )


def table5(lab: Lab) -> Observations:
    """Code size."""
    reason = (
        "Our Opt-2 leaves inlining and unrolling to the compiler, in the kernels only; the "
        "paper's are by hand, eight times, throughout."
    )
    built = _footprints(lab, ((RECOMMENDED, "Ref"), (RECOMMENDED, "Opt-2")), 1)
    return Observations(
        [
            emulated("", f"{variant} text", measured=each.signing.code_bytes, reason=reason)
            for (_, variant), each in built.items()
        ],
        method="Bytes of code and constants in the linked Cortex-M4 image at -O3, without Keccak "
        "and AES. Early evaluation is a run-time choice in our code, so Ref and Opt-1 are one "
        "binary, and only Opt-2's overhead can be compared. Our core has no writable globals, so "
        "the paper's data and bss columns are only quoted.",
    )


def _footprints(
    lab: Lab, cases: tuple[tuple[str, str], ...], scenario: int
) -> dict[tuple[str, str], Footprint]:
    signers = [(scheme, VARIANTS[variant]) for scheme, variant in cases]
    return dict(
        zip(cases, emulate(lab, signers, "portable at -O3", scenario=scenario), strict=True)
    )
