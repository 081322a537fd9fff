"""Table 6: the memory that precomputation takes."""

import dataclasses
from itertools import permutations

from dilithium_lab import theory
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.operations import schemes
from dilithium_lab.experiments.claims.findings import Finding, Observations, observed
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.ravi2019.loop import quantile, signatures
from dilithium_lab.experiments.ravi2019.variants import SCHEMES, SUCCESS_RATES

_KIB = 1024
_STORAGE = {"unpacked": False, "packed": True}
# The widths that the paper's packed cells imply, for y and for (w0, w1) together.
_PAPER_Y_BITS, _PAPER_W_BITS = 19, 18


def table6(lab: Lab) -> Observations:
    """Attempts to precompute for each success rate, and the bytes that they and the key take."""
    findings, rows = [], []
    for scheme in SCHEMES:
        for rate in (None, *SUCCESS_RATES):
            attempts = theory.loop(scheme).quantile(rate / 100) if rate else 0
            case = f"Scenario 3, {rate}%" if rate else "Scenario 2"
            sizes = [_size(scheme, case, storage, attempts) for storage in _STORAGE]
            findings += [quantile(lab, scheme, rate), *sizes] if rate else sizes
            kib = {storage: size.model for storage, size in zip(_STORAGE, sizes, strict=True)}
            rows.append({"scheme": scheme, "case": case, "attempts": attempts, **kib})
    return Observations(
        findings,
        method="The attempts are quantiles of the model, checked against "
        f"{signatures(lab, SCHEMES[0]).signatures:,} signatures in each set. The sizes are the "
        "model's, checked against the buffers that a signer and its pool really allocate. The "
        f"paper's packed cells for Scenario 3 allow {_PAPER_Y_BITS} bits for a coefficient of y "
        f"and {_PAPER_W_BITS} for w0 and w1 together, which cannot hold them: y needs 20 bits, w0 "
        "19 and w1 4. Dilithium3's 15 and 29 are right but marginal, and a sample may give less.",
        curves={"memory": rows},
    )


def prose(lab: Lab) -> Observations:
    """Section 4.4's sizes. The other numbers in the text are formulas on Tables 2 to 4."""
    ends = SCHEMES[0], SCHEMES[-1]
    return Observations(
        [
            dataclasses.replace(size, convention=swapped.model)
            for scheme in ends
            for size, swapped in permutations(_size(scheme, "Scenario 2", s, 0) for s in _STORAGE)
        ],
        method="Each end of a range in the text is set against the row of Tables 2 to 4 that "
        "is in fact lowest or highest: first against the paper's own cells, then against ours. "
        "A range that the text gives as “about” may be off by one in its last digit.",
    )


def _size(scheme: str, case: str, storage: str, attempts: int) -> Finding:
    packed, parameters = _STORAGE[storage], schemes.scheme(scheme)
    key_bytes = theory.key_bytes(scheme, packed=packed)
    model = (key_bytes + theory.pool_bytes(scheme, attempts, packed=packed)) / _KIB
    signer = parameters.keygen().signer("reference", experimental=True, packed=packed)
    allocated = signer.nbytes + (signer.precompute(attempts, packed).nbytes if attempts else 0)
    quantity, mistaken = f"{case}, {storage}", None
    if packed and attempts:
        entry = N * (_PAPER_Y_BITS * parameters.l + _PAPER_W_BITS * parameters.k) / 8
        mistaken = (key_bytes + attempts * entry) / _KIB
    return observed(scheme, quantity, model=model, measured=allocated / _KIB, convention=mistaken)
