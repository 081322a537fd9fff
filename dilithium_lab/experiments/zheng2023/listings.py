"""Proposition 1, and what the listings do if they are followed to the letter."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dilithium_lab.core.binding.arrays import has_ifma
from dilithium_lab.core.binding.limits import Q
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.primitives import kernels
from dilithium_lab.experiments.claims.findings import Finding, Observations, observed
from dilithium_lab.experiments.lab import ROUND3, Lab

_LOWEST, _HIGHEST = 1 - 2**40, 2**40

Wide = NDArray[np.int64]


def _inputs(lab: Lab) -> Wide:
    count = lab.size(quick=10**5, paper=10**6)
    return np.random.default_rng(lab.seed).integers(_LOWEST, _HIGHEST + 1, count)


def _forms(lab: Lab) -> dict[str, dict[str, Any]]:
    forms: dict[str, dict[str, Any]] = {
        "scalar": {"backend": "ref"},
        "AVX2": {"backend": "avx2"},
        "AVX-512F": {"backend": "avx512", "ifma": False},
    }
    if has_ifma():
        forms["AVX-512 IFMA"] = {"backend": "avx512", "ifma": True}
    return {name: how for name, how in forms.items() if not lab.lacking(how["backend"])}


def proposition1(lab: Lab) -> Observations:
    """r = 8191 p1 + (z mod 2^23) rises within each run of 2^23, so the extremes are at the ends."""
    starts = np.arange(-(2**17), 2**17 + 1) << 23
    z = np.concatenate([starts, starts + 1, starts - 1, _inputs(lab)]).clip(_LOWEST, _HIGHEST)
    results = {name: kernels.reduce_tailored(z, **how) for name, how in _forms(lab).items()}
    table = pd.DataFrame(
        {"form": name, "least r": r.min(), "greatest r": r.max()}
        | {"not congruent": np.count_nonzero((z - r) % Q)}
        for name, r in results.items()
    )
    step = 2**23 - Q
    pairs = {
        "least r": (1 - step * 2**17, table["least r"].min()),
        "greatest r": (step * (2**17 - 1) + 2**23 - 1, table["greatest r"].max()),
        "greatest p1": (_HIGHEST >> 23, ((z - results["scalar"]) // Q).max()),
        "results that are not congruent": (0, table["not congruent"].sum()),
    }
    return Observations(
        (observed("", name, model=x, measured=float(seen)) for name, (x, seen) in pairs.items()),
        {"Each form of the reduction": table},
        "Every form that this CPU has reduces both ends of each run of 2^23 values, where the "
        f"extremes lie, and random values: {len(z):,} in all. The proposition holds, with a bit to "
        "spare. The result is not canonical, and has no Montgomery factor.",
    )


def _wrong_reductions(z: Wide) -> dict[str, tuple[float, float]]:
    """The instructions' low 32 bits, with the printed operands and with the intended ones."""
    shifted = (z.astype(np.uint64) >> np.uint64(23)).astype(np.int64)  # vpsrlq

    def wrong(r: Wide) -> float:
        return float(np.mean((z - r.astype(np.int32)) % Q != 0))

    return {
        "Algorithm 8: inputs reduced wrongly": (wrong(shifted - Q * z), wrong(z - Q * shifted)),
        "Algorithm 9: inputs reduced wrongly": (wrong(z - Q * z), wrong(z - Q * shifted)),
    }


def _wrong_top_lanes(lab: Lab, gamma: int, base: int) -> float:
    """Algorithm 5's accumulation for Dilithium2 with that gamma, against the PSPM kernel."""
    scheme = schemes.scheme("Dilithium2")
    secrets = np.concatenate(kernels.expand_s(scheme, lab.seed.to_bytes(64)))
    c = kernels.sample_in_ball(scheme, lab.seed.to_bytes(32))
    table = np.zeros(512, object)
    for row in secrets.astype(object):
        table = table * base + scheme.eta + np.concatenate([-row, row])
    windows = ((c[i], table[256 - i : 512 - i]) for i in np.flatnonzero(c))
    total = np.sum([window if sign > 0 else gamma - window for sign, window in windows], axis=0)
    top = total // base ** (len(secrets) - 1) % base - scheme.tau * scheme.eta
    return float(np.mean(top != kernels.multiply(c, secrets[0], "pspm64")))


def _wrong_low_bits(lab: Lab) -> tuple[float, float]:
    """Algorithm 12's line 20 with a lane of m as its first operand, and with w."""
    scheme, seed = schemes.scheme("Dilithium3"), lab.seed.to_bytes(64)
    c, s2 = kernels.sample_in_ball(scheme, seed[32:]), kernels.expand_s(scheme, seed)[1]
    w = np.random.default_rng(lab.seed).integers(0, Q, s2.shape)
    product = kernels.multiply(c, s2, "pspm32")
    lanes = product + scheme.tau * scheme.eta

    def low_bits(r: Wide) -> Wide:
        return np.asarray(kernels.decompose(scheme, r % Q)[1])

    right = low_bits(w - kernels.multiply(c, s2, "ntt"))
    from_m, from_w = (float(np.mean(low_bits(first - product) != right)) for first in (lanes, w))
    return from_m, from_w


def _let_through(bound: int, polynomials: int) -> float:
    """The share of vectors within ±bound that touch it: a check by > passes them wrongly."""
    return float(1 - ((2 * bound - 1) / (2 * bound + 1)) ** (256 * polynomials))


def listings(lab: Lab) -> Observations:
    """The faults in our copy of Algorithms 5, 8, 9, 11 and 12."""
    z, joint = _inputs(lab), schemes.scheme("Dilithium2")
    base, lanes = 2 ** (2 * joint.tau * joint.eta).bit_length(), joint.k + joint.l
    printed, meant = (
        _wrong_top_lanes(lab, 2 * joint.eta * (top // (base - 1)), base)
        for top in (base ** (lanes - 1), base**lanes - 1)
    )
    run = {"Algorithm 5: wrong coefficients in the top lane": (printed, meant)}
    run |= _wrong_reductions(z)
    run["Algorithm 12: wrong low bits from line 20"] = _wrong_low_bits(lab)
    rows, findings = [], []
    for fault, (bad, good) in run.items():
        rows.append((fault, "run", 100 * bad, 100 * good))
        findings.append(observed("", fault, measured=100 * bad))
        findings.append(observed("", f"{fault}, once corrected", model=0, measured=good))
    for scheme in map(schemes.scheme, ROUND3[1:]):
        for fault, bound, count in (
            ("Algorithm 11: signatures that fail to verify", scheme.gamma1, scheme.l),
            ("Algorithm 12: signatures with other bytes", scheme.gamma2, scheme.k),
        ):
            share = 100 * _let_through(bound - scheme.beta, count)
            rows.append((f"{fault}, {scheme.name}", "modelled", share, 0.0))
            findings.append(Finding("", f"{fault}, {scheme.name}", model=share))
    columns = ["fault", "method", "as printed (%)", "corrected (%)"]
    return Observations(
        findings,
        {"What goes wrong in our copy": pd.DataFrame(rows, columns=columns)},
        "We have only text extracted from the PDF, which loses indentation and some symbols, and "
        "the authors' published code has none of these faults. In our copy, Algorithm 12's line "
        "20 subtracts from m where it needs w, and "
        "Algorithm 5's γ has M^(l+k−1) where it needs M^(l+k) − 1. Algorithms 8 and 9 multiply q "
        "by z instead of z ≫ 23, and Algorithm 8 adds into the wrong register; each is run on "
        f"{len(z):,} random inputs. Algorithms 11 and 12 reject on > where ≥ is needed, which a "
        "hundred test vectors can miss.",
    )
