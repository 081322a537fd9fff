"""Tables II, III, VII and IX to XI: whole operations, timed on this CPU."""

from itertools import product

import pandas as pd

from dilithium_lab.experiments.claims.findings import Finding, Result
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.zheng2023.timed import BACKENDS, ROUND3, Times
from dilithium_lab.measure.peers import SCHEMES as ML_DSA
from dilithium_lab.measure.tasks import Operation

_ALL_TECHNIQUES = "pspm-tee,reduction=tailored"
_OPERATIONS = ("keygen", "sign", "verify")
# The paper's names for a strategy and a back end, in signing under round 3.
_SIGNERS = {
    "z first": ("reference", "ref"),
    "r0 first": ("r0-first", "ref"),
    "PSPM": ("pspm", "ref"),
    "PSPM-TEE": ("pspm-tee", "ref"),
    "AVX2": ("reference", "avx2"),
    "AVX2 PSPM-TEE": ("pspm-tee", "avx2"),
    "AVX2 PSPM-TEE and tailored": (_ALL_TECHNIQUES, "avx2"),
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
    what = "Portable C with PSPM in 32-bit words. PSPM-TEE checks r0 first, and stops early."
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
        "As Table VII, with the tailored reduction. PSPM transforms neither c nor the secrets, "
        "so it serves only the mask, where gamma1 is small enough: in Dilithium2."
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
    findings = [times.finding(s, name, _PRODUCTS) for s, name in product(ROUND3, (old, new))]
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


def _whole(lab: Lab, schemes: tuple[str, ...]) -> Result:
    times = lab.once(_times)
    findings: list[Finding] = []
    rows = []
    for scheme, name in product(schemes, _OPERATIONS):
        findings += [times.finding(scheme, f"{name} {column}", _WHOLE) for column in BACKENDS]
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
        {"Mean time, and what AVX-512 saves over AVX2": pd.DataFrame(rows)},
        "C and AVX2 run the reference strategy. AVX-512 runs the paper's techniques: PSPM-TEE and "
        f"the tailored reduction. {_method(times)}",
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
        for column, backend in BACKENDS.items():
            strategy = _ALL_TECHNIQUES if backend == "avx512" else "reference"
            cells[scheme, f"{name} {column}"] = task(name, scheme, strategy, backend)
    return Times.of(lab, cells, *lab.size(quick=(480, 8), paper=(20_000, 25)))
