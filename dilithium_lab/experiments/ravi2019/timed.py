"""Tables 2 and 3: the three variants in the three scenarios, timed on this CPU."""

from itertools import product

from dilithium_lab.experiments.claims.findings import Observations
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.ravi2019.variants import ADDS, SCENARIOS, SCHEMES, VARIANTS, cell
from dilithium_lab.experiments.times import STEPS, Times, step_by_step
from dilithium_lab.timing.tasks import Operation

AES_SCHEMES = tuple(f"{scheme}-AES" for scheme in SCHEMES)
_REASON = (
    "The share of the time that goes to the masks, to expanding the key and to the checks is not "
    "that of the round-2 code on an i5-4460: our Keccak, AES and NTT are other code."
)
_VECTORISED = (
    " Our Opt-2 is also vectorised by the compiler, beyond the paper's inlining and unrolling."
)


def against_ref(lab: Lab, variant: str) -> Observations:
    """Table 2 for Opt-1, and Table 3 for Opt-2."""
    times = lab.once(_times)
    findings, rows, steps = [], [], []
    for scheme, scenario in product(SCHEMES + AES_SCHEMES, SCENARIOS):
        costs = {ADDS[name]: times.rounds[scheme, cell(scenario, name)] for name in VARIANTS}
        in_steps = costs if variant == "Opt-2" else {}
        parts, words = step_by_step(in_steps, scheme=scheme, scenario=scenario)
        steps += parts
        # Scenario 3 samples nothing online, so AES and SHAKE leave it the very same work.
        as_shake = 1.0 if (scheme, scenario) == (AES_SCHEMES[-1], 3) else None
        reason = _REASON + _VECTORISED * bool(parts)
        findings += [
            times.finding(scheme, cell(scenario, "Ref"), _REASON, model_ratio=as_shake),
            times.finding(scheme, cell(scenario, variant), reason, computed=words),
        ]
        default = times.rounds[scheme, cell(scenario, "default")].value
        rows.append(
            {"scheme": scheme, "scenario": scenario, "time (µs)": round(default, 1)}
            | {"times faster than Ref": round(costs[ADDS["Ref"]].value / default, 1)}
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


def _times(lab: Lab) -> Times:
    signers = {name: (strategy, "ref") for name, strategy in VARIANTS.items()}
    cells = {
        (scheme, cell(scenario, name)): Operation("sign", scheme, *signer, scenario=scenario)
        for scheme, scenario in product(SCHEMES + AES_SCHEMES, SCENARIOS)
        for name, signer in (signers | {"default": (None, lab.backend)}).items()
    }
    return Times(lab, cells, *lab.size(quick=(120, 10), paper=(1_500, 25)))
