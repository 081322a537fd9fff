"""Tables II, III, VII and IX to XI: whole operations, timed on this CPU."""

from itertools import product

import pandas as pd

from dilithium_lab.bench.peers import SCHEMES as ML_DSA
from dilithium_lab.experiments.claims.findings import Finding, Result
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.steps import STEPS, in_words, step_by_step
from dilithium_lab.experiments.zheng2023.timed import BACKENDS, ROUND3, Times
from dilithium_lab.timing.profiles import stage_times
from dilithium_lab.timing.tasks import Operation

_ALL_TECHNIQUES = "pspm-tee-ntt"
_PSPM_TEE = "pspm-tee-ntt,reduction=montgomery"
_OPERATIONS = ("keygen", "sign", "verify")
# The paper's names for a strategy and a back end, in signing under round 3.
_SIGNERS = {
    "z first": ("reference", "ref"),
    "r0 first": ("r0-first", "ref"),
    "PSPM": ("product=pspm-ntt", "ref"),
    "PSPM-TEE": (_PSPM_TEE, "ref"),
    "AVX2": ("reference", "avx2"),
    "AVX2 PSPM-TEE": (_PSPM_TEE, "avx2"),
    "AVX2 PSPM-TEE and tailored": (_ALL_TECHNIQUES, "avx2"),
}
# What each technique adds to those before it, for the operations that it can change.
_TECHNIQUES = {
    "keygen": {},
    "sign": {
        "r0 first": "r0-first",
        "early evaluation": "r0-first,early_exit=coefficient",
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


def table2(lab: Lab) -> Result:
    """The order of the checks."""
    return _pair(lab, "z first", "r0 first", "Portable C, with whole-vector checks.")


def table3(lab: Lab) -> Result:
    """PSPM with and without the tailored early evaluation."""
    what = "Portable C with PSPM for s1 and s2. PSPM-TEE checks r0 first, and stops early."
    return _pair(lab, "PSPM", "PSPM-TEE", what)


def table7(lab: Lab) -> Result:
    """PSPM-TEE against the NTT on AVX2."""
    lab.require("avx2")
    what = "The baseline is our AVX2 back end with products by NTT and whole-vector checks."
    return _pair(lab, "AVX2", "AVX2 PSPM-TEE", what)


def table10(lab: Lab) -> Result:
    """As Table VII, with the tailored reduction too."""
    lab.require("avx2")
    what = (
        "As Table VII, with the tailored reduction in the transform of t0, and of the mask where "
        "gamma1 is small enough: in Dilithium2. The transform of c has a lazy first layer."
    )
    return _pair(lab, "AVX2", "AVX2 PSPM-TEE and tailored", what)


def table9(lab: Lab) -> Result:
    """Round 3 on the three back ends."""
    return _whole(lab, ROUND3)


def table11(lab: Lab) -> Result:
    """ML-DSA on the three back ends."""
    return _whole(lab, ML_DSA)


def _pair(lab: Lab, old: str, new: str, what: str) -> Result:
    times = lab.once(_times)
    shares = {scheme: lab.once(_share_of_checks, scheme, *_SIGNERS[old]) for scheme in ROUND3}
    findings = [
        times.finding(s, name, _PRODUCTS, shares[s]) for s, name in product(ROUND3, (old, new))
    ]
    rows = [
        {
            "scheme": scheme,
            f"{old} (µs)": times.value(scheme, old),
            f"{new} (µs)": times.value(scheme, new),
            **times.saving(scheme, new, old),
            f"our default on {lab.backend} (µs)": times.value(scheme, "sign default"),
        }
        for scheme in ROUND3
    ]
    return Result(findings, {"Mean signing time": pd.DataFrame(rows)}, f"{what} {_method(times)}")


def _share_of_checks(lab: Lab, scheme: str, strategy: str, backend: str) -> str:
    stages = stage_times(Operation("sign", scheme, strategy, backend), 100, lab.seed)
    share = stages["respond"] / sum(stages.values())
    return f"The checks and their products take {share:.0%} of the baseline, in 100 signatures."


def _steps(lab: Lab, operation: str) -> dict[str, tuple[str, str]]:
    """From C to the paper's program, one change at a time: the width, then each technique."""
    widths = {column: backend for column, backend in BACKENDS.items() if lab.has(backend)}
    steps = {f"the width of {column}": ("reference", backend) for column, backend in widths.items()}
    column, widest = [*widths.items()][-1]
    techniques = _TECHNIQUES[operation].items()
    return steps | {f"{name} on {column}": (strategy, widest) for name, strategy in techniques}


def _whole(lab: Lab, schemes: tuple[str, ...]) -> Result:
    times = lab.once(_times)
    findings: list[Finding] = []
    rows, steps = [], []
    for scheme, name in product(schemes, _OPERATIONS):
        parts = step_by_step(
            {step: times.rounds[scheme, f"{name}: {step}"] for step in _steps(lab, name)}
        )
        steps += [{"scheme": scheme, "operation": name, **part} for part in parts]
        findings += [
            times.finding(scheme, f"{name} {column}", _WHOLE, in_words(parts))
            for column in BACKENDS
        ]
        rows.append(
            {
                "scheme": scheme,
                "operation": name,
                **{
                    f"{column} (µs)": times.value(scheme, f"{name} {column}") for column in BACKENDS
                },
                **times.saving(scheme, f"{name} AVX-512", f"{name} AVX2"),
                f"our default on {lab.backend} (µs)": times.value(scheme, f"{name} default"),
            }
        )
    return Result(
        findings,
        {
            "Mean time, and what AVX-512 saves over AVX2": pd.DataFrame(rows),
            STEPS: pd.DataFrame(steps),
        },
        "C and AVX2 run the reference strategy. AVX-512 runs the paper's techniques: PSPM-TEE for "
        "s1 and s2, and the NTT with the tailored reduction for t0 and t1. So the paper compares "
        "two whole programs, and most of that can be vector width. The second table takes our gain "
        f"apart, with the techniques on the widest back end of this run. {_method(times)}",
    )


def _method(times: Times) -> str:
    return (
        "Attempts run one after another, and each operation expands its key. Each cell is the mean "
        f"of {times.samples:,} operations, interleaved, with the same attempts in every column; "
        "limits are 95%. The paper gives medians of 100,000 in cycles, on another CPU, so ratios "
        "are compared."
    )


def _times(lab: Lab) -> Times:
    def task(name: str, scheme: str, strategy: str, backend: str) -> Operation | str:
        return Operation(name, scheme, strategy, backend) if lab.has(backend) else backend

    cells = {
        (scheme, quantity): task("sign", scheme, *_SIGNERS[quantity])
        for scheme, quantity in product(ROUND3, _SIGNERS)
    }
    for scheme, name in product(ROUND3 + ML_DSA, _OPERATIONS):
        cells[scheme, f"{name} default"] = task(name, scheme, "fastest", lab.backend)
        for step, how in _steps(lab, name).items():
            cells[scheme, f"{name}: {step}"] = task(name, scheme, *how)
        for column, backend in BACKENDS.items():
            strategy = _ALL_TECHNIQUES if backend == "avx512" else "reference"
            cells[scheme, f"{name} {column}"] = task(name, scheme, strategy, backend)
    return Times.of(lab, cells, *lab.size(quick=(480, 8), paper=(6_000, 25)))
