"""Tables V, VI and VIII: single kernels, timed on this CPU."""

from itertools import product

import pandas as pd

from dilithium_lab.experiments.claims.findings import Result
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.zheng2023.timed import BACKENDS, Times
from dilithium_lab.timing.tasks import Kernel

_SCHEME = "Dilithium3"
_VECTOR_COLUMNS = ("AVX2", "AVX-512")

# Table V: Dilithium2 holds s1 and s2 together.
_SECRETS = {"Dilithium2": {"s1 and s2": "s"}} | {
    scheme: {"s1": "s1", "s2": "s2"} for scheme in ("Dilithium3", "Dilithium5")
}
_WORD_ROWS = [
    (scheme, f"{step} {secrets}", f"{step}-{suffix}")
    for step in ("prepare", "multiply")
    for scheme, parts in _SECRETS.items()
    for secrets, suffix in parts.items()
]
_METHODS = {"NTT": "reference", "PSPM": "pspm"}
_KERNELS = {
    "ExpandA": "expand-a",
    "ExpandS": "expand-s",
    "ExpandMask": "expand-mask",
    "one SHAKE256": "keccak",
    "eight SHAKE256": "shake256-x8",
    "eight SHAKE128": "shake128-x8",
    "uniform rejection": "sample-uniform",
    "eta rejection": "sample-eta",
    "NTT": "ntt",
    "inverse NTT": "inverse-ntt",
    "pointwise product": "pointwise",
    "unpack z": "unpack-z",
    "pack w1": "pack-w1",
}
_OTHER_C = "Our portable C and vector kernels are other code than the paper's, on another CPU."
_REASONS = {
    "one SHAKE256": "One state in five registers pays for shuffles in every round, and our scalar "
    "Keccak is other code than the paper's.",
    "pack w1": "The paper's C takes 32 cycles for 256 coefficients, so its compiler must have "
    "vectorised it for that CPU. Our portable C is built for any x86-64.",
}


def table5(lab: Lab) -> Result:
    """PSPM's two word sizes."""
    times = lab.once(_times)
    reason = (
        "A byte of either word size holds about as many lanes, so our kernels add about as many "
        "bytes either way. Our tables are filled one polynomial at a time."
    )
    findings, rows = [], []
    for scheme, step, _ in _WORD_ROWS:
        narrow, wide = f"{step}, 32-bit", f"{step}, 64-bit"
        findings += [times.finding(scheme, quantity, reason) for quantity in (narrow, wide)]
        rows.append(
            {
                "scheme": scheme,
                "step": step,
                "64-bit (µs)": times.value(scheme, wide),
                "32-bit (µs)": times.value(scheme, narrow),
                **times.saving(scheme, narrow, wide),
            }
        )
    return Result(
        findings,
        {f"PSPM on {lab.backend}": pd.DataFrame(rows)},
        "Preparing builds the tables. Multiplying adds them up for one challenge and takes the "
        "lanes apart. The paper does not name the instruction set, and its labels span rows: we "
        f"read them as Dilithium2, then 3 and 5 for s1, then 3 and 5 for s2. {_method(times)}",
    )


def table6(lab: Lab) -> Result:
    """c·s1 and c·s2 by each method."""
    lab.require("avx2")
    times = lab.once(_times)
    reason = (
        "What PSPM saves depends on the speed of the NTT beside it, and ours is other code, with "
        "lazy reduction, on another CPU."
    )
    findings, rows = [], []
    for secrets, column in product(("s1", "s2"), _VECTOR_COLUMNS):
        names = {method: f"c·{secrets} {method} {column}" for method in _METHODS}
        findings += [times.finding(_SCHEME, name, reason) for name in names.values()]
        rows.append(
            {
                "product": f"c·{secrets}",
                "back end": column,
                **{f"{method} (µs)": times.value(_SCHEME, name) for method, name in names.items()},
                **times.saving(_SCHEME, names["PSPM"], names["NTT"]),
                "our default (µs)": times.value(_SCHEME, f"c·{secrets} default {column}"),
            }
        )
    return Result(
        findings,
        {"One vector of products in Dilithium3": pd.DataFrame(rows)},
        "The secrets are already transformed or in tables, and the NTT pays for the transform of "
        f"c. The paper calls s1 and s2 s and e. {_method(times)}",
    )


def table8(lab: Lab) -> Result:
    """Each kernel on each back end."""
    times = lab.once(_times)
    findings, rows = [], []
    for name in _KERNELS:
        reason = _REASONS.get(name, _OTHER_C)
        findings += [times.finding(_SCHEME, f"{name} {column}", reason) for column in BACKENDS]
        values = {column: times.value(_SCHEME, f"{name} {column}") for column in BACKENDS}
        rows.append({"kernel": name} | {f"{c} (ns)": v and 1000 * v for c, v in values.items()})
    return Result(
        findings,
        {"One call, in Dilithium3": pd.DataFrame(rows)},
        "The paper's rows of one, few and many ways are its C, AVX2 and AVX-512. It does not say "
        "how much each call does: ours expand a whole matrix or vector, squeeze one block from "
        "each SHAKE, and sample one polynomial. One SHAKE256 is a single permutation, on AVX-512 "
        f"with the state in five registers. {_method(times)}",
    )


def _method(times: Times) -> str:
    return (
        f"Each cell is the mean of {times.samples:,} interleaved batches of 0.3 ms; limits are "
        "95%. The paper's cycles are from another CPU, so ratios are compared."
    )


def _times(lab: Lab) -> Times:
    def task(name: str, scheme: str, backend: str, strategy: str = "reference") -> Kernel | str:
        return Kernel(name, scheme, backend, strategy) if lab.has(backend) else backend

    cells = {
        (scheme, f"{step}, {bits}-bit"): task(kernel, scheme, lab.backend, f"product=pspm{bits}")
        for (scheme, step, kernel), bits in product(_WORD_ROWS, (32, 64))
    }
    methods = _METHODS | {"default": "fastest"}
    for secrets, method, column in product(("s1", "s2"), methods, _VECTOR_COLUMNS):
        kernel = task(f"multiply-{secrets}", _SCHEME, BACKENDS[column], methods[method])
        cells[_SCHEME, f"c·{secrets} {method} {column}"] = kernel
    for (name, kernel_name), (column, backend) in product(_KERNELS.items(), BACKENDS.items()):
        in_rows = (kernel_name, backend) == ("keccak", "avx512")
        kernel = task("keccak-rows" if in_rows else kernel_name, _SCHEME, backend)
        cells[_SCHEME, f"{name} {column}"] = kernel
    return Times.of(lab, cells, lab.size(quick=45, paper=600), batch=1)
