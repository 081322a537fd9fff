"""What is the same on every machine: parameters, byte budgets, and the tail of the loop."""

import math
from functools import partial

from dilithium_lab import theory
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.probes import embedded
from dilithium_lab.experiments.claims.findings import Finding, Observations, Row, observed
from dilithium_lab.experiments.lab import ROUND3, Lab
from dilithium_lab.results.statistics import Mean
from dilithium_lab.theory.memory import memory_budget, tail_probability

KIB = 1024


def _sizes(s: Scheme) -> list[Finding]:
    """By the encodings' formulas, and as the lengths of a real key and signature."""
    key = s.keygen(bytes(s.seed_bytes))
    public = 32 + 32 * s.k * (Q.bit_length() - s.d)
    secret = 3 * 32 + (s.k + s.l) * memory_budget(s).secret_polynomial + 32 * s.k * s.d
    signature = 32 + 32 * s.l * s.z_bits + s.omega + s.k
    found = partial(observed, s.name)
    return [
        found("public key", model=public, measured=len(key.public_key().public_bytes_raw())),
        found("secret key", model=secret, measured=len(key.expanded_bytes())),
        found("signature", model=signature, measured=len(key.sign(b"", deterministic=True))),
    ]


def table1(lab: Lab) -> Observations:
    """The parameters that our sets run with, and the sizes that follow from them."""
    findings = []
    for s in map(schemes.scheme, ROUND3):
        values = {"q": Q, "k": s.k, "l": s.l, "eta": s.eta, "tau": s.tau, "d": s.d}
        values |= {"gamma1": s.gamma1, "(q-1)/gamma2": (Q - 1) // s.gamma2, "beta": s.tau * s.eta}
        findings += [Finding(s.name, name, model=x, constant=True) for name, x in values.items()]
        findings += _sizes(s)
    return Observations(
        findings,
        method="The parameters are those that our three round 3.1 sets run with. The sizes "
        "follow from them, and are checked against a real key and signature. They are not "
        "ML-DSA's: FIPS 204 lengthens tr and the challenge hash.",
    )


def _modelled(name: str) -> dict[str, float]:
    """In the paper's units."""
    budget, tight = memory_budget(name), memory_budget(name, w_bits=23)
    return {
        "A and four vectors": budget.matrix_and_four_vectors / KIB,
        "saved by streaming A and y": budget.streaming_saving / KIB,
        "saved by 24-bit w": budget.compressed_w_saving / KIB,
        "saved by not storing secret NTTs": budget.secret_transforms_saving / KIB,
        "saved by one polynomial of w": budget.one_row_saving / KIB,
        "saved by streaming t": budget.one_row_saving / KIB,
        "packed secret polynomial": budget.secret_polynomial,
        "NTT form / packed form": 4 * N / budget.secret_polynomial,
        "compressed polynomial": budget.w_polynomial,
        "saved by 23 bits": budget.w_polynomial - tight.w_polynomial,
        "challenge": budget.challenge,
        "NTT product": budget.ntt_product / KIB,
        "schoolbook product": budget.schoolbook_product,
        # The paper calls this saving of 37% "a factor 1.37".
        "1 + the share of the NTT product that schoolbook saves": 2
        - budget.schoolbook_product / budget.ntt_product,
        "small NTT modulus": budget.small_ntt_modulus,
        "small NTT product": budget.small_ntt_product / KIB,
        "Kronecker width": budget.kronecker_width,
        "Kronecker integer": N * budget.kronecker_width,
        "Kronecker operand": budget.kronecker_operand,
        "Kronecker product": budget.kronecker_product,
        "verification": budget.verify,
    }


def _observed(s: Scheme) -> dict[str, float]:
    """Those that can be read from the compiled workspaces and from expanded keys."""
    low, minimal, keygen = (embedded.workspace_slots(s, w) for w in ("low", "minimal", "keygen"))
    key = s.keygen(bytes(s.seed_bytes))
    held = {p: key.signer(f"product={p}").nbytes for p in ("ntt", "schoolbook", "kronecker")}
    # The last two differ in s1 and s2 alone, and a schoolbook table holds (-s, s).
    operand = 2 * KIB - (held["schoolbook"] - held["kronecker"]) / (s.k + s.l)
    return {
        "saved by 24-bit w": s.k - low["w"].bytes / KIB,
        "saved by not storing secret NTTs": held["ntt"] / KIB - s.k * s.l,
        "saved by one polynomial of w": (low["w"].bytes - minimal["w"].bytes) / KIB,
        "saved by streaming t": (low["w"].bytes - keygen["t"].bytes) / KIB,
        "compressed polynomial": minimal["w"].bytes,
        "challenge": low["c"].bytes,
        "Kronecker operand": operand,
    }


def _totals(s: Scheme) -> Row:
    budget = memory_budget(s)
    return {
        "scheme": s.name,
        "sign, paper's parts": budget.sign,
        "sign, with 23-bit w": memory_budget(s, w_bits=23).sign,
        "sign, our workspace": embedded.workspace_bytes(s, "low"),
        "minimal sign, paper's parts": budget.minimal_sign,
        "minimal sign, our workspace": embedded.workspace_bytes(s, "minimal"),
        "verify, paper's parts": budget.verify,
        "verify, our workspace": embedded.workspace_bytes(s, "verify"),
    }


def budgets(lab: Lab) -> Observations:
    """The sizes and savings of sections 2 to 4."""
    findings, sets = [], [schemes.scheme(name) for name in ROUND3]
    for s in sets:
        seen = _observed(s)
        mistaken = {"saved by streaming t": s.k * memory_budget(s).w_polynomial / KIB}
        findings += [
            observed(s.name, name, model=x, measured=seen.get(name), convention=mistaken.get(name))
            for name, x in _modelled(s.name).items()
        ]
    return Observations(
        findings,
        {"Totals in bytes, without the stack": map(_totals, sets)},
        "Each budget is modelled from the parameters and, where our code holds the same thing, "
        "read from its compiled workspace or expanded key. The paper prints no total for signing: "
        "ours adds its named parts and two SHAKE states. Its conditions q′ ≥ 2β and 2^λ ≥ 2β "
        "should be strict, since c·s takes 2β + 1 values; its choices still hold.",
    )


def tail(lab: Lab) -> Observations:
    """Section 1's share of slow signatures."""
    findings, rows, curves = [], [], []
    for name in ROUND3:
        model, run = theory.loop(name), lab.simulate(name, lab.size(quick=20_000, paper=300_000))
        most = math.floor(2 * model.mean_attempts)
        within = run.cdf(most)
        slow = Mean(100 * (1 - within.value), 100 * within.error, run.signatures)
        expected, at_least = 100 * tail_probability(name), 100 * float(model.sf(most - 1))
        quantity = "over twice the mean"
        findings.append(Finding(name, quantity, model=expected, measured=slow, convention=at_least))
        rows.append(
            {"scheme": name, "mean attempts": model.mean_attempts, "attempts": most}
            | {"more than that (%)": expected, "that many or more (%)": at_least}
        )
        for attempts in range(1, 21):
            seen = run.cdf(attempts)
            curves.append(
                {"scheme": name, "attempts": attempts, "mean": model.mean_attempts}
                | {"model": float(model.sf(attempts)), "measured": 1 - seen.value}
                | {"low": 1 - seen.high, "high": 1 - seen.low}
            )
    return Observations(
        findings,
        {"The model's shares of signatures, at twice the mean": rows},
        f"The geometric model, and {run.signatures:,} signatures of each set. Time is taken to be "
        "proportional to attempts; any set-up time makes the share smaller still.",
        {"survival": curves},
    )
