"""Tables II, III, VII and IX to XI: whole operations, timed on this CPU."""

from itertools import product

from dilithium_lab.experiments.claims.findings import Finding, Observations
from dilithium_lab.experiments.emulation import emulation_method, signing_costs
from dilithium_lab.experiments.lab import ROUND3, Lab
from dilithium_lab.experiments.times import STEPS, Times, operation, step_by_step
from dilithium_lab.experiments.zheng2023.kernels import BACKENDS
from dilithium_lab.timing.profiles import stage_times
from dilithium_lab.timing.tasks import Operation

_ML_DSA = ("ML-DSA-44", "ML-DSA-65", "ML-DSA-87")
_OPERATIONS = ("keygen", "sign", "verify")
_ALL_TECHNIQUES = "pspm-tee-ntt"
_PSPM_TEE = "pspm-tee-ntt,reduction=montgomery"
# The Dilithium team's AVX2 signer already leaves a check after the first polynomial that fails.
_TEAM = "early_exit=polynomial"
# The paper's names for a strategy and a back end.
_SIGNERS = {
    "z first": ("reference", "ref"),
    "r0 first": ("r0-first", "ref"),
    "PSPM": ("product=pspm-ntt", "ref"),
    "PSPM-TEE": (_PSPM_TEE, "ref"),
    "C": ("reference", "ref"),
    "AVX2": (_TEAM, "avx2"),
    "AVX2 PSPM-TEE": (_PSPM_TEE, "avx2"),
    "AVX2 PSPM-TEE and tailored": (_ALL_TECHNIQUES, "avx2"),
    "AVX-512": (_ALL_TECHNIQUES, "avx512"),
}
_ON_AVX2 = ("AVX2", "AVX2 PSPM-TEE", "AVX2 PSPM-TEE and tailored")
# What each technique adds to those before it, for the operations that it can change.
_TECHNIQUES = {
    "keygen": {},
    "sign": {
        "r0 first": f"{_TEAM},order=r0",
        "checking each coefficient": "r0-first,early_exit=coefficient",
        "PSPM": _PSPM_TEE,
        "the tailored reduction": _ALL_TECHNIQUES,
    },
    "verify": {"the tailored reduction": _ALL_TECHNIQUES},
}
_PRODUCTS = (
    "The gain is a share of the products with c, and their part of our signing time is not that "
    "of the paper's code on an i7-11700F."
)
_WHOLE = (
    "Each column here is our own code. Our portable C inlines its reductions and lets the compiler "
    "vectorise, and both vector back ends hash in lanes wherever they can."
)


def table2(lab: Lab) -> Observations:
    """The order of the checks."""
    return _in_c(lab, ("z first", "r0 first"), "Portable C, with whole-vector checks.")


def table3(lab: Lab) -> Observations:
    """PSPM with and without the tailored early evaluation."""
    what = "Portable C with PSPM for s1 and s2. PSPM-TEE checks r0 first, and stops early."
    return _in_c(lab, ("PSPM", "PSPM-TEE"), what)


def table7(lab: Lab) -> Observations:
    """PSPM-TEE against the NTT on AVX2."""
    what = (
        "The baseline is our AVX2 back end with products by NTT. Like the paper's, it checks z "
        "first, and leaves a check after the first polynomial that fails."
    )
    return _on_avx2(lab, what)


def table10(lab: Lab) -> Observations:
    """As Table VII, with the tailored reduction too."""
    what = (
        "As Table VII, with the tailored reduction in the transform of t0, and of the mask where "
        "gamma1 is small enough: in Dilithium2. The transform of c has a lazy first layer."
    )
    return _on_avx2(lab, what)


def table9(lab: Lab) -> Observations:
    """Round 3 on the three back ends."""
    return _whole(lab, ROUND3)


def table11(lab: Lab) -> Observations:
    """ML-DSA on the three back ends."""
    return _whole(lab, _ML_DSA)


def _in_c(lab: Lab, names: tuple[str, str], what: str) -> Observations:
    timed, times = _signing(lab, names)
    signers = {f"Cortex-M4 {name}": _SIGNERS[name][0] for name in names}
    emulated, footprints = signing_costs(lab, ROUND3, signers, "portable", _PRODUCTS)
    return Observations(
        timed + emulated,
        method=f"{what} {_method(times)} So small an effect is easily lost in a clock's noise, so "
        "the last column sets the paper's figure against the same C on an emulated Cortex-M4. "
        f"{emulation_method(footprints)}",
    )


def _on_avx2(lab: Lab, what: str) -> Observations:
    lab.require("avx2")
    findings, times = lab.once(_signing, _ON_AVX2)
    return Observations(findings, method=f"{what} {_method(times)}")


def _signing(lab: Lab, names: tuple[str, ...]) -> tuple[list[Finding], Times]:
    """The first of `names` is the baseline."""
    cells = {(s, n): operation(lab, "sign", s, *_SIGNERS[n]) for s, n in product(ROUND3, names)}
    times, findings = Times(lab, cells, *_size(lab)), []
    for scheme in ROUND3:
        stages = stage_times(Operation("sign", scheme, *_SIGNERS[names[0]]), 100, lab.seed)
        share = stages["respond"] / sum(stages.values())
        words = (
            f"The checks and their products take {share:.0%} of the baseline, in 100 signatures."
        )
        findings += [times.finding(scheme, name, _PRODUCTS, computed=words) for name in names]
    return findings, times


def _steps(lab: Lab, name: str) -> dict[str, tuple[str, str]]:
    """From C to the paper's program, one change at a time: the width, then each technique."""
    steps = {"C": _SIGNERS["C"]}
    if name == "sign":
        steps["leaving a check early, as the AVX2 code does"] = _TEAM, "ref"
    widths = {column: own for column, own in BACKENDS.items() if not lab.lacking(own)}
    steps |= {f"the width of {column}": (_TEAM, widths[column]) for column in [*widths][1:]}
    column, widest = [*widths.items()][-1]
    return steps | {f"{n} on {column}": (how, widest) for n, how in _TECHNIQUES[name].items()}


def _whole(lab: Lab, schemes: tuple[str, ...]) -> Observations:
    cells, extras = {}, {}
    for scheme, name in product(schemes, _OPERATIONS):
        for column in BACKENDS:
            cells[scheme, f"{name} {column}"] = operation(lab, name, scheme, *_SIGNERS[column])
        for step, how in (_steps(lab, name) | {"default": ("fastest", lab.backend)}).items():
            extras[scheme, f"{name}: {step}"] = operation(lab, name, scheme, *how)
    times = Times(lab, cells, *_size(lab))
    apart = Times(lab, extras, *lab.size(quick=(120, 10), paper=(3_000, 25)))
    pairs = product(schemes, _OPERATIONS)
    gains = [times.against(scheme, f"{name} AVX-512", f"{name} AVX2") for scheme, name in pairs]
    note = ""
    if all(gains):
        least, *_, most = sorted(gain["saved (%)"] for gain in gains)
        note = f"Over the table's nine cells, we save {least:.0f} to {most:.0f}% of AVX2."
    findings, defaults, steps = [], [], []
    for scheme in schemes:
        for name in _OPERATIONS:
            costs = {step: apart.rounds[scheme, f"{name}: {step}"] for step in _steps(lab, name)}
            parts, words = step_by_step(costs, scheme=scheme, operation=name)
            steps += parts
            findings += [
                times.finding(scheme, f"{name} {c}", _WHOLE, computed=words, note=remark)
                for c, remark in zip(BACKENDS, ("", "", note * (name == "sign")), strict=True)
            ]
        own = {name: apart.rounds[scheme, f"{name}: default"].value for name in _OPERATIONS}
        defaults.append({"scheme": scheme} | {name: round(own[name], 1) for name in own})
    return Observations(
        findings,
        {STEPS: steps, f"Our default on {lab.backend} (µs)": defaults},
        "C runs the reference strategy, and AVX2 also leaves a check after the first polynomial "
        "that fails, as the paper's baselines do. AVX-512 runs the paper's techniques: PSPM-TEE "
        "for s1 and s2, and the NTT with the tailored reduction for t0 and t1. So the paper "
        f"compares two whole programs. {_method(times)} The next table takes our gain apart, from "
        f"{apart.samples:,} operations, with the techniques on the widest back end of this run.",
    )


def _size(lab: Lab) -> tuple[int, int]:
    return lab.size(quick=(480, 10), paper=(100_000, 100))


def _method(times: Times) -> str:
    return (
        "Attempts run one after another, and each operation expands its key. Each cell is the mean "
        f"of {times.samples:,} operations, interleaved, with the same attempts in every column; "
        "limits are 95%. The paper gives medians of 100,000 in cycles, on another CPU, so ratios "
        "are compared."
    )
