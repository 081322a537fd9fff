"""Tables 2 to 5: the three variants in the three scenarios, timed here and emulated on an M4."""

import dataclasses
from functools import partial
from itertools import product

from dilithium_lab.experiments.claims.findings import Observations, emulated
from dilithium_lab.experiments.emulation import cost, emulate, emulation_method
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.ravi2019.variants import RECOMMENDED, SCHEMES, VARIANTS
from dilithium_lab.experiments.times import STEPS, Times, step_by_step
from dilithium_lab.timing.tasks import Operation

# 1: from the packed key. 2: the key is expanded beforehand. 3: so are y, w0 and w1.
SCENARIOS = (1, 2, 3)
# Opt-2 in steps: what each variant adds to the one before.
_ADDS = {"Ref": "", "Opt-1": "early evaluation", "Opt-2": "inlining and unrolling"}
AES_SCHEMES = tuple(f"{scheme}-AES" for scheme in SCHEMES)
_X86_REASON = (
    "The share of the time that goes to the masks, to expanding the key and to the checks is not "
    "that of the round-2 code on an i5-4460: our Keccak, AES and NTT are other code."
)
_VECTORISED = (
    " Our Opt-2 is also vectorised by the compiler, beyond the paper's inlining and unrolling."
)
_BUILD = "portable at -O3"
# The paper measures Opt-1 on one set only.
_CASES = (
    (RECOMMENDED, "Opt-1"),
    *((scheme, variant) for scheme in SCHEMES for variant in ("Ref", "Opt-2")),
)
_M4_REASON = (
    "The C code is ours, not pqm4's, so Keccak, the transforms and the checks have other shares, "
    "and our Opt-2 leaves inlining and unrolling to the compiler."
)


def _cell(scenario: int, variant: str) -> str:
    return f"Scenario {scenario} {variant}"


def _on_x86(lab: Lab, variant: str) -> Observations:
    """Table 2 for Opt-1, and Table 3 for Opt-2."""
    times = lab.once(_times)
    findings, rows, steps = [], [], []
    for scheme, scenario in product(SCHEMES + AES_SCHEMES, SCENARIOS):
        costs = {_ADDS[name]: times.rounds[scheme, _cell(scenario, name)] for name in VARIANTS}
        in_steps = costs if variant == "Opt-2" else {}
        parts, words = step_by_step(in_steps, scheme=scheme, scenario=scenario)
        steps += parts
        # Scenario 3 samples nothing online, so AES and SHAKE leave it the very same work.
        as_shake = 1.0 if (scheme, scenario) == (AES_SCHEMES[-1], 3) else None
        reason = _X86_REASON + _VECTORISED * bool(parts)
        findings += [
            times.finding(scheme, _cell(scenario, "Ref"), _X86_REASON, model_ratio=as_shake),
            times.finding(scheme, _cell(scenario, variant), reason, computed=words),
        ]
        default = times.rounds[scheme, _cell(scenario, "default")].value
        rows.append(
            {"scheme": scheme, "scenario": scenario, "time (µs)": round(default, 1)}
            | {"times faster than Ref": round(costs[_ADDS["Ref"]].value / default, 1)}
        )
    return Observations(
        findings,
        {STEPS: steps} if steps else {f"Our default signer, on {lab.backend}": rows},
        "Ref and Opt-1 run the sequential loop on the portable kernels. As in the paper's "
        "baseline, each function on single coefficients is a call, and no loop is unrolled or "
        "vectorised; Opt-2 leaves all that to the compiler. Scenario 1 expands the key for each "
        "signature, Scenario 2 has it expanded, and Scenario 3 times only the online part of "
        f"signing from a pool. Each cell is the mean of {times.samples:,} signatures (the paper "
        "took a million), interleaved, with the same attempts under every variant; limits are "
        "95%. The paper's cycles are from another CPU and other code, so ratios are compared.",
    )


table2, table3 = partial(_on_x86, variant="Opt-1"), partial(_on_x86, variant="Opt-2")


def table4(lab: Lab) -> Observations:
    """The cost of a mean signature."""
    signers = [(scheme, VARIANTS[variant]) for scheme, variant in _CASES]
    findings, footprints, steps = [], [], []
    for scenario in SCENARIOS:
        found = emulate(lab, signers, _BUILD, scenario=scenario)
        costs = {
            (scheme, variant): cost(each, _cell(scenario, variant), prefix="M", reason=_M4_REASON)
            for (scheme, variant), each in zip(_CASES, found, strict=True)
        }
        means = {_ADDS[name]: costs[RECOMMENDED, name].estimate for name in VARIANTS}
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


def _times(lab: Lab) -> Times:
    signers = {name: (strategy, "ref") for name, strategy in VARIANTS.items()}
    cells = {
        (scheme, _cell(scenario, name)): Operation("sign", scheme, *signer, scenario=scenario)
        for scheme, scenario in product(SCHEMES + AES_SCHEMES, SCENARIOS)
        for name, signer in (signers | {"default": (None, lab.backend)}).items()
    }
    return Times(lab, cells, *lab.size(quick=(120, 10), paper=(1_500, 25)))
