"""Tables I and XII and the text's sizes, which follow from the parameters."""

import math
from functools import partial

import numpy as np

from dilithium_lab import theory
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives import kernels
from dilithium_lab.experiments.claims.findings import Finding, Observations, observed
from dilithium_lab.experiments.lab import ROUND3, Lab
from dilithium_lab.results.statistics import Mean

_TABLE_BYTES = 2 * 256 * 4  # -a and a, in 32-bit words
_POLYNOMIAL_BYTES = 256 * 4


def table1(lab: Lab) -> Observations:
    """The chance that each norm check passes."""
    signatures = lab.size(quick=20_000, paper=300_000)
    findings, rows = [], []
    for name in ROUND3:
        model, run = theory.loop(name), lab.simulate(name, signatures)
        for check, theirs in _printed_formulas(schemes.scheme(name)).items():
            estimate, exact = run.estimate(f"p_{check}"), getattr(model, f"p_{check}")
            seen = Mean(estimate.value, estimate.error, run.signatures, run.keys)
            finding = Finding(
                name, f"{check} passes", model=exact, measured=seen, convention=theirs
            )
            findings.append(finding)
            rows.append(finding.row(check=check))
    return Observations(
        findings,
        {"The chance that a check passes": rows},
        f"The share of attempts that pass each check, in {signatures:,} signatures of each scheme; "
        "limits are 95%. The paper's formulas miscount the values of a mask and of the low bits, "
        "each by one. That shows in the third decimal for z and the fifth for r0, which only the "
        "model can resolve. Its conclusion stands: r0 fails more often, so it should go first.",
    )


def _printed_formulas(scheme: Scheme) -> dict[str, float]:
    z = (2 * (scheme.gamma1 - scheme.beta) - 1) / (2 * scheme.gamma1 - 1)
    r0 = (2 * (scheme.gamma2 - scheme.beta) - 1) / (2 * scheme.gamma2)
    return {"z": z ** (256 * scheme.l), "r0": r0 ** (256 * scheme.k)}


def _operands(scheme: Scheme) -> dict[str, tuple[int, int]]:
    """For each product, the bound U and the number of polynomials r."""
    return {
        "c·s1": (scheme.eta, scheme.l),
        "c·s2": (scheme.eta, scheme.k),
        "c·t0": (2 ** (scheme.d - 1), scheme.k),
        "c·t1": (2 ** (23 - scheme.d), scheme.k),
    }


def _lane_bits(scheme: Scheme, bound: int) -> int:
    return (2 * scheme.tau * bound).bit_length()


def _span(lab: Lab, scheme: Scheme, bound: int, count: int) -> int:
    """The range of PSPM's products when neighbouring lanes go to opposite extremes."""
    c = kernels.sample_in_ball(scheme, lab.seed.to_bytes(32), backend=lab.backend)
    extremes = np.outer((-1) ** np.arange(count), bound * c[::-1])
    return int(np.ptp(kernels.multiply(c, extremes, "pspm32", backend=lab.backend)))


def table12(lab: Lab) -> Observations:
    """The parameters of PSPM."""
    findings, rows = [], []
    for scheme in map(schemes.scheme, ROUND3):
        for product, (bound, count) in _operands(scheme).items():
            bits, span = _lane_bits(scheme, bound), _span(lab, scheme, bound, count)
            note = f"They take {count * bits} bits, which no word holds." * (count * bits > 64)
            found = partial(observed, scheme.name, constant=True)
            findings += [
                found(f"{product} τ", model=scheme.tau),
                found(f"{product} U", model=bound),
                found(f"{product} 2τU", model=2 * scheme.tau * bound, measured=span),
                found(f"{product} M", model=2**bits),
                found(f"{product} r", model=count, note=note),
            ]
            rows.append(
                {"scheme": scheme.name, "product": product, "bits for r lanes": count * bits}
                | {f"{word}-bit tables": math.ceil(count / (word // bits)) for word in (32, 64)}
            )
    return Observations(
        findings,
        {"Lanes and tables": rows},
        "A lane holds U + a, so after τ additions it spans 2τU, and M is the next power of two. "
        "The span is also observed: the PSPM kernel multiplies polynomials chosen to reach both "
        "ends. r counts a vector's polynomials, not the lanes of a word: most need several tables.",
    )


def prose(lab: Lab) -> Observations:
    """Sizes and counts from Sections V and VI-E."""
    findings = [
        Finding("", "saved by sampling without a table", model=2**8 * 8, convention=2**16 * 16)
    ]
    for scheme in map(schemes.scheme, ROUND3):
        lanes = 32 // _lane_bits(scheme, scheme.eta)
        tables = math.ceil(scheme.l / lanes) + math.ceil(scheme.k / lanes)
        held = scheme.keygen(bytes(32), backend=lab.backend).signer("pspm").nbytes
        others = scheme.k * (scheme.l * _POLYNOMIAL_BYTES + _TABLE_BYTES)  # A, and t0's tables
        found = partial(observed, scheme.name)
        findings += [
            found("PSPM tables of s1 and s2", model=tables * _TABLE_BYTES, measured=held - others),
            found("eight-way calls for A", model=math.ceil(scheme.k * scheme.l / 8)),
            found("coefficients added at once", model=16 * lanes, convention=8 * lanes),
        ]
    return Observations(
        findings,
        method="These follow from the parameters. The tables' size is also observed, as the "
        "memory of a PSPM signer less that of A and t0.",
    )
