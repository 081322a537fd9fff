"""Tables V, VI and VIII: single kernels, timed on this CPU."""

import dataclasses
from itertools import product

import numpy as np

from dilithium_lab.core.choices.strategies import as_strategy
from dilithium_lab.core.operations import schemes
from dilithium_lab.experiments.claims.findings import Finding, Observations
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.times import Cells, Times
from dilithium_lab.results.statistics import Rounds, saving
from dilithium_lab.timing.tasks import Kernel

BACKENDS = {"C": "ref", "AVX2": "avx2", "AVX-512": "avx512"}  # by the paper's column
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
_CONVENTIONS = ("transformed for each product", "transformed beforehand")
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


def table5(lab: Lab) -> Observations:
    """PSPM's two word sizes."""
    cells = {
        (s, f"{step}, {bits}-bit"): Kernel(name, s, lab.backend, f"product=pspm{bits}")
        for (s, step, name), bits in product(_WORD_ROWS, (32, 64))
    }
    times = _times(lab, cells)
    reason = (
        "A byte of either word size holds about as many lanes, so our kernels add about as many "
        "bytes either way. Our tables are filled one polynomial at a time."
    )
    return Observations(
        [times.finding(*cell, reason) for cell in cells],
        method="Preparing builds the tables. Multiplying adds them up for one challenge and takes "
        f"the lanes apart. The paper does not name the instruction set; ours is {lab.backend}. Its "
        "labels span rows: we read them as Dilithium2, then 3 and 5 for s1, then 3 and 5 for s2. "
        f"{_method(times)}",
    )


def table6(lab: Lab) -> Observations:
    """c·s1 and c·s2 by each method, with and without the transforms of the secrets."""
    lab.require("avx2")
    scheme, methods = schemes.scheme(_SCHEME), _METHODS | {"default": "fastest"}
    lengths = {"s1": scheme.l, "s2": scheme.k}
    cells = {(_SCHEME, c): _kernel(lab, "ntt", c) for c in _VECTOR_COLUMNS}
    cells |= {
        (_SCHEME, f"c·{s} {m} {c}"): _kernel(lab, f"multiply-{s}", c, methods[m])
        for s, m, c in product(lengths, methods, _VECTOR_COLUMNS)
    }
    times = _times(lab, cells)
    findings, rows, pairs = [], [], []
    for secrets, column in product(lengths, _VECTOR_COLUMNS):
        ntt, pspm = (_as_printed(times, secrets, m, column, lengths[secrets]) for m in _METHODS)
        findings += [ntt, pspm]
        if not (ntt.estimate and pspm.estimate):
            continue
        baselines = ntt.estimate, times.rounds[_SCHEME, ntt.quantity]
        gains = [saving(pspm.estimate, baseline) for baseline in baselines]
        pairs.append((gains[0]["saved (%)"], gains[1]["saved (%)"], ntt, pspm))
        rows += [
            {"product": f"c·{secrets}", "back end": column, "the NTT's secrets": convention}
            | {"NTT (µs)": baseline.value, "PSPM (µs)": pspm.estimate.value, **gain}
            | {"our default (µs)": times.rounds[_SCHEME, f"c·{secrets} default {column}"].value}
            for convention, baseline, gain in zip(_CONVENTIONS, baselines, gains, strict=True)
        ]
    for end, pick in (("least", min), ("greatest", max)):
        note = (
            "The paper's NTT transforms the secrets for each product. With that done beforehand, "
            f"as in a signer, our {end} saving is {pick(pair[1] for pair in pairs):.0f}%."
        ) + " This is over the AVX2 cells alone." * bool(lab.lacking("avx512"))
        for method, each in zip(_METHODS, pick(pairs, key=lambda pair: pair[0])[2:], strict=True):
            findings.append(
                dataclasses.replace(each, quantity=f"{method}, {end} saving", note=note)
            )
    return Observations(
        findings,
        {"One vector of products in Dilithium3, under both conventions": rows},
        "The paper's NTT cells are the sums of its Table VIII's kernels only if they include the "
        "transforms of the secrets, so we infer that they do, and ours do too. A signer transforms "
        "its secrets once; without them, those sums leave PSPM a saving of 4 to 42%. Under either "
        "convention the NTT pays for the transform of c, and PSPM has its tables. The paper calls "
        f"s1 and s2 s and e. {_method(times)}",
    )


def _as_printed(times: Times, secrets: str, method: str, column: str, length: int) -> Finding:
    """A cell of Table VI. A product by the NTT also pays for the transforms of the secrets."""
    reason = (
        "What PSPM saves depends on the speed of the NTT beside it, and ours is other code, with "
        "lazy reduction, on another CPU."
    )
    finding = times.finding(_SCHEME, f"c·{secrets} {method} {column}", reason)
    if finding.missing or as_strategy(_METHODS[method]).product != "ntt":
        return finding
    own, transform = (times.rounds[_SCHEME, name].values for name in (finding.quantity, column))
    total = np.array(own) + length * np.array(transform)
    return dataclasses.replace(finding, measured=Rounds(tuple(total.tolist()), times.samples))


def table8(lab: Lab) -> Observations:
    """Each kernel on each back end."""
    cells, reasons = {}, []
    for (name, own), column in product(_KERNELS.items(), BACKENDS):
        timed = "keccak-rows" if (own, column) == ("keccak", "AVX-512") else own
        cells[_SCHEME, f"{name} {column}"] = _kernel(lab, timed, column)
        reasons.append(_REASONS.get(name, _OTHER_C))
    times = _times(lab, cells)
    return Observations(
        (times.finding(*cell, reason) for cell, reason in zip(cells, reasons, strict=True)),
        method="The paper's rows of one, few and many ways are its C, AVX2 and AVX-512. It does "
        "not say how much each call does: ours expand a whole matrix or vector of Dilithium3, "
        "squeeze one block from each SHAKE, and sample one polynomial. One SHAKE256 is a single "
        f"permutation, on AVX-512 with the state in five registers. {_method(times)}",
    )


def _kernel(lab: Lab, name: str, column: str, strategy: str = "reference") -> Kernel | str:
    return lab.lacking(BACKENDS[column]) or Kernel(name, _SCHEME, BACKENDS[column], strategy)


def _method(times: Times) -> str:
    return (
        f"Each cell is the mean of {times.samples:,} interleaved batches of 0.3 ms; limits are "
        "95%. The paper's cycles are from another CPU, so ratios are compared."
    )


def _times(lab: Lab, cells: Cells) -> Times:
    return Times(lab, cells, lab.size(quick=45, paper=1_500))
