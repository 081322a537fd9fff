"""Tables 4 and 5: the variants on an emulated Cortex-M4."""

import dataclasses

from dilithium_lab.experiments.claims.findings import Observations, emulated
from dilithium_lab.experiments.emulation import cost, emulate, emulation_method
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.ravi2019.variants import (
    ADDS,
    RECOMMENDED,
    SCENARIOS,
    SCHEMES,
    VARIANTS,
    cell,
)
from dilithium_lab.experiments.times import STEPS, step_by_step

_BUILD = "portable at -O3"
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
    signers = [(scheme, VARIANTS[variant]) for scheme, variant in _CASES]
    findings, footprints, steps = [], [], []
    for scenario in SCENARIOS:
        found = emulate(lab, signers, _BUILD, scenario=scenario)
        costs = {
            (scheme, variant): cost(each, cell(scenario, variant), prefix="M", reason=_REASON)
            for (scheme, variant), each in zip(_CASES, found, strict=True)
        }
        means = {
            ADDS[name]: mean for name in VARIANTS if (mean := costs[RECOMMENDED, name].estimate)
        }
        parts, words = step_by_step(means, scheme=RECOMMENDED, scenario=scenario)
        footprints += found
        steps += parts
        both, ref = costs.pop((RECOMMENDED, "Opt-2")), costs[RECOMMENDED, "Ref"]
        findings += [
            *costs.values(),
            dataclasses.replace(both, computed=words),
            dataclasses.replace(ref, quantity=f"{ref.quantity}, in the Opt-1 row"),
        ]
    return Observations(
        findings,
        {STEPS: steps},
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
    names = "Ref", "Opt-2"
    built = emulate(lab, [(RECOMMENDED, VARIANTS[name]) for name in names], _BUILD)
    return Observations(
        (
            emulated("", f"{name} text", measured=each.code_bytes, reason=reason)
            for name, each in zip(names, built, strict=True)
        ),
        method="Bytes of code and constants in the linked Cortex-M4 image at -O3, without Keccak "
        "and AES. Early evaluation is a run-time choice in our code, so Ref and Opt-1 are one "
        "binary, and only Opt-2's overhead can be compared. Our core has no writable globals, so "
        "the paper's data and bss columns are only quoted.",
    )
