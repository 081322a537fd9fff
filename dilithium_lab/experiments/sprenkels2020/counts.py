"""Table 1: mean operation counts, under the paper's counting and as a full signer has them."""

import math
from itertools import product

from dilithium_lab import theory
from dilithium_lab.experiments.claims.findings import Finding, Observations, Row
from dilithium_lab.experiments.lab import ROUND3, Lab, simulated_mean
from dilithium_lab.results import statistics
from dilithium_lab.results.statistics import Mapped, Mean
from dilithium_lab.theory.latency import Latency

ALGORITHMS = {"Alg. 1": "reference", "Alg. 2": "tail-reuse", "Alg. 3": "prefix-reuse"}
OPERATIONS = {
    "mask polynomials": "mask_polynomials",
    "Keccak": "keccak",
    "NTT": "ntt",
    "inverse NTT": "inverse_ntt",
}
_PAPER_RUNS = 10_000

# The paper does not say how many permutations it charges for a mask polynomial and for a
# challenge. These are the whole numbers that solve its rows. They fill the `convention` column,
# without which a row that differs from ours would be our fault and not an erratum.
_PAPER_KECCAK = {
    "Dilithium2": {"mask_polynomials": 4, "attempt": 6},
    "Dilithium3": {"mask_polynomials": 5, "attempt": 6},
    "Dilithium5": {"mask_polynomials": 5, "attempt": 12},
}

# A ct0 or hint rejection redraws the whole mask, so it ends one of the paper's runs as a
# signature does.
_RUN_ENDS = ("signatures", "rejected_ct0", "rejected_hint")
_Counts = dict[tuple[str, str, str], Finding]  # by scheme, operation and algorithm


def _signatures(lab: Lab) -> int:
    return lab.size(quick=_PAPER_RUNS, paper=50_000)


def _measured(lab: Lab, scheme: str, algorithm: str, counter: str, per: tuple[str, ...]) -> Mean:
    run = lab.simulate(scheme, _signatures(lab), ALGORITHMS[algorithm])
    return simulated_mean(run, counter, per)


def _two_checks(lab: Lab, scheme: str, algorithm: str, operation: str) -> Finding:
    """A count up to the first attempt that passes z and r0."""
    model = theory.loop(scheme, ALGORITHMS[algorithm], hints=False)
    counter, weight = OPERATIONS[operation], 1
    costs = {counter: weight}
    if counter == "inverse_ntt":  # the paper's loop always computes c s1 and c s2, and never c t0
        counter, weight = "attempts", 2 * model.scheme.k + model.scheme.l
        costs = {"attempt": weight}
    count = Latency(model, costs)
    return Finding(
        scheme,
        f"{algorithm} {operation}",
        model=count.mean,
        measured=Mapped(_measured(lab, scheme, algorithm, counter, _RUN_ENDS), factor=weight),
        paper_error=count.std / math.sqrt(_PAPER_RUNS),
        convention=Latency(model, _PAPER_KECCAK[scheme]).mean if counter == "keccak" else None,
    )


def _full_signer(lab: Lab, scheme: str, algorithm: str, operation: str) -> Finding:
    counter = OPERATIONS[operation]
    return Finding(
        scheme,
        f"{algorithm} {operation}, full signer",
        model=theory.loop(scheme, ALGORITHMS[algorithm]).operations[counter],
        measured=_measured(lab, scheme, algorithm, counter, ("signatures",)),
    )


def _share(new: Finding, old: Finding) -> Finding:
    assert new.model and old.model and new.estimate and old.estimate  # noqa: PT018
    share = 100 * new.model / old.model
    return Finding(
        new.scheme,
        f"{new.quantity}, share of Alg. 1",
        model=share,
        measured=Mapped(statistics.ratio(new.estimate, old.estimate), factor=100),
        unit="%",
        paper_error=share * math.hypot(new.paper_error / new.model, old.paper_error / old.model),
        convention=new.convention and old.convention and 100 * new.convention / old.convention,
    )


def _saved(findings: _Counts, operation: str) -> Finding:
    """What Algorithm 2 saves. The text takes Algorithm 3's counts for it, at its Keccak costs."""
    old, new, further = (findings["Dilithium3", operation, name] for name in ALGORITHMS)
    theirs = [finding.convention or finding.model for finding in (further, old)]
    assert new.model and old.model and theirs[0] and theirs[1]  # noqa: PT018
    model, mistaken = 100 * (1 - new.model / old.model), 100 * (1 - theirs[0] / theirs[1])
    return Finding(old.scheme, f"{operation} saved", model=model, convention=mistaken)


def _restarts(lab: Lab) -> Finding:
    attempts = _measured(lab, "Dilithium2", "Alg. 1", "attempts", _RUN_ENDS)
    model = theory.loop("Dilithium2", hints=False).mean_attempts - 1
    return Finding("Dilithium2", "restarts", model=model, measured=Mapped(attempts, offset=-1))


def _row(findings: _Counts, scheme: str, operation: str, algorithm: str) -> Row:
    finding, baseline = (findings[scheme, operation, name] for name in (algorithm, "Alg. 1"))
    assert finding.model and baseline.model and finding.estimate  # noqa: PT018
    saved = round(100 * (1 - finding.model / baseline.model), 1)
    row: Row = {"scheme": scheme, "operation": operation, "algorithm": algorithm}
    row |= {"model": round(finding.model, 2), "saved (%)": saved}
    return row | {name: round(x, 2) for name, x in statistics.limits(finding.estimate).items()}


def _at_papers_costs(scheme: str, algorithm: str) -> Row:
    old, new = (
        Latency(theory.loop(scheme, ALGORITHMS[name], hints=False), _PAPER_KECCAK[scheme]).mean
        for name in ("Alg. 1", algorithm)
    )
    model = theory.loop(scheme)
    stages = model.stage_operations
    return {
        "scheme": scheme,
        "algorithm": algorithm,
        "per mask, paper": _PAPER_KECCAK[scheme]["mask_polynomials"],
        "per mask, true": round(stages["mask"]["keccak"] / stages["mask"]["mask_polynomials"]),
        "per challenge, paper": _PAPER_KECCAK[scheme]["attempt"],
        "per challenge, true": round(stages["challenge"]["keccak"] / model.mean_attempts),
        "model": round(new, 2),
        "saved (%)": round(100 * (1 - new / old), 1),
    }


def table1(lab: Lab) -> Observations:
    """Algorithms 1 and 2 as printed, and Algorithm 3 beside them."""
    cells = [*product(ROUND3, OPERATIONS, ALGORITHMS)]
    short = {(s, o, a): _two_checks(lab, s, a, o) for s, o, a in cells}
    full = {(s, o, a): _full_signer(lab, s, a, o) for s, o, a in cells}
    shares = [_share(short[s, o, a], short[s, o, "Alg. 1"]) for s, o, a in cells if a == "Alg. 2"]
    saved = [_saved(short, operation) for operation in ("mask polynomials", "Keccak", "NTT")]
    at_its_costs = [_at_papers_costs(*each) for each in product(ROUND3, ALGORITHMS)]
    return Observations(
        [*short.values(), *shares, *saved, _restarts(lab), *full.values()],
        {
            "The paper's loop: the z and r0 checks alone": [_row(short, *cell) for cell in cells],
            "The paper's loop at the Keccak costs that its rows imply": at_its_costs,
            "A full signer: all four checks": [_row(full, *cell) for cell in cells],
        },
        f"Each algorithm made {_signatures(lab):,} real signatures for each set. The paper's loop "
        "ends once z and r0 pass, so there our counts are divided by the number of attempts that "
        "got so far, and every attempt is charged 2k + l inverse transforms. A full signer skips "
        "the second product when the first check fails, computes c t0, and redraws the whole mask "
        "after a ct0 or hint rejection. The paper prints no counts for Algorithm 3, whose line 14 "
        "we place inside the test above it: as printed, the loop never ends. The comparison allows "
        "for the error of the paper's own 10,000 runs.",
    )
