"""What the signing loop does on any machine: its work, its attempts and why it rejects."""

import math

from dilithium_lab import theory
from dilithium_lab.core.choices.rules import CHECKS
from dilithium_lab.experiments.claims.findings import Finding, Observations, observed
from dilithium_lab.experiments.claims.verdicts import alpha_for
from dilithium_lab.experiments.lab import Lab, simulated_mean
from dilithium_lab.experiments.ravi2019.variants import SCHEMES, SUCCESS_RATES, VARIANTS
from dilithium_lab.results.statistics import Exact, Quantile, Share, deviations
from dilithium_lab.simulation.result import Simulation
from dilithium_lab.simulation.run import Run

_PLOTTED_ATTEMPTS = 35
_CHECKED_ATTEMPTS = (1, 2, 5, 10, 20, 30)
_CHECKING = {
    "z first, whole vectors": "order=z",
    "z first, early exit": "order=z,early_exit=coefficient",
    "r0 first, whole vectors": "order=r0",
    "r0 first, early exit": "order=r0,early_exit=coefficient",
}


def signatures(lab: Lab, scheme: str) -> Simulation:
    """The simulation that Figure 3, Table 6 and the causes of rejection share."""
    return lab.simulate(scheme, lab.size(quick=20_000, paper=10**7))


def quantile(lab: Lab, scheme: str, rate: int) -> Finding:
    """The attempts that suffice for `rate` per cent of signatures."""
    runs = signatures(lab, scheme).attempts
    return Finding(
        scheme,
        f"attempts for {rate}%",
        model=theory.loop(scheme).quantile(rate / 100),
        measured=Quantile(tuple(runs["attempts"]), tuple(runs["signatures"]), rate / 100),
    )


def table1(lab: Lab) -> Observations:
    """The variants make the same signatures, and early evaluation forms fewer products."""
    messages, count = lab.size(quick=(16, 2_000), paper=(200, 20_000))
    findings = [_identical(lab, scheme, messages) for scheme in SCHEMES]
    rows = []
    for scheme in SCHEMES:
        for label, strategy in _CHECKING.items():
            model = theory.loop(scheme, strategy)
            expected = model.operations["products"] / model.mean_attempts
            measured = simulated_mean(lab.simulate(scheme, count, strategy), "products", "attempts")
            quantity = f"products per attempt, {label}"
            findings.append(Finding(scheme, quantity, model=expected, measured=measured))
            rows.append(findings[-1].row(checks=label))
    return Observations(
        findings,
        {"Products with c in one attempt": rows},
        f"Ref, Opt-1, Opt-2 and our default sign {messages:,} messages in each set; all four "
        "signatures must be the same bytes, and verify. The work that early evaluation saves is "
        "then counted, free of any machine, as products of c with a polynomial of s1, s2 or t0, "
        f"over {count:,} signatures (95% limits). Round 2's own code checks r0 first.",
    )


def _identical(lab: Lab, scheme: str, count: int) -> Finding:
    work = Run(**lab.options).workload(scheme)
    key, messages = work.key(0), [work.message(index) for index in range(count)]
    default = key.sign_many(messages, deterministic=True)
    sound = key.public_key().verify_many(default, messages).tolist()
    for strategy in VARIANTS.values():
        signer = key.signer(strategy)
        for index, message in enumerate(messages):
            sound[index] &= signer.sign(message, deterministic=True) == default[index]
    quantity, share = "signatures that are identical and verify", 100 * sum(sound) / count
    return observed(scheme, quantity, model=100, measured=Exact(share, count), unit="%")


def fig3(lab: Lab) -> Observations:
    """The distribution of attempts."""
    findings, rows, curve = [], [], []
    for scheme in SCHEMES:
        model, run = theory.loop(scheme), signatures(lab, scheme)
        mean = simulated_mean(run, "attempts")
        findings.append(Finding(scheme, "mean attempts", model=model.mean_attempts, measured=mean))
        quantiles = {f"{rate}%": run.quantile(rate / 100) for rate in SUCCESS_RATES}
        rows.append(findings[-1].row() | quantiles)
        counts = run.attempts["signatures"]
        for attempts in range(1, _PLOTTED_ATTEMPTS + 1):
            share = Share(int(counts.head(attempts).sum()), run.signatures, scale=100)
            quantity, expected = f"finished within {attempts} attempts", 100 * model.cdf(attempts)
            point = Finding(scheme, quantity, model=expected, measured=share, unit="%")
            curve.append(point.row(attempts=attempts))
            if attempts in _CHECKED_ATTEMPTS:
                findings.append(point)
    return Observations(
        findings,
        {"Mean attempts, and the measured quantiles": rows},
        f"{run.signatures:,} signatures in each set, under {run.keys} keys, with 95% limits; the "
        "paper drew ten million. The curves are the model's. Dilithium1 and Dilithium4 overlap, "
        "as the paper says.",
        {"cdf": curve},
    )


def rejections(lab: Lab) -> Observations:
    """Observation 1: the three norm checks cause over 99% of the rejections."""
    findings, rows = [], []
    for scheme in SCHEMES:
        model, run = theory.loop(scheme), signatures(lab, scheme)
        counts = {check: int(run.outcomes["attempts"][check]) for check in CHECKS}
        total, shares = sum(counts.values()), model.rejection_shares
        # The hint check's rate depends on the key, and these few keys are a sample too.
        spread = model.key_spread.hint_rejection / model.hint_rejection / math.sqrt(run.keys)
        slack = 100 * shares["hint"] * spread * deviations(alpha_for(0))
        groups = {**{check: [check] for check in CHECKS}, "the three norm checks": [*CHECKS[:3]]}
        for name, checks in groups.items():
            expected = 100 * sum(shares[check] for check in checks)
            share = Share(sum(counts[check] for check in checks), total, scale=100)
            quantity, error = f"rejections by {name}", 0.0 if name == "ct0" else slack
            findings.append(
                Finding(
                    scheme, quantity, model=expected, measured=share, unit="%", model_error=error
                )
            )
            if name in CHECKS:
                rows.append(findings[-1].row(check=name))
    return Observations(
        findings,
        {"Share of all rejections (%)": rows},
        f"{run.signatures:,} signatures in each set, with 95% limits. An attempt counts for the "
        "first check that it fails, in round 2's order: r0, z, c·t0, hints. The paper is right "
        "that the three norm checks cause nearly all rejections, but two of them do it: c·t0 "
        "rejects far too rarely to be seen. Section 3 writes the norm checks with ≤ and the weight "
        "check with <; the paper's Algorithm 1, which we follow, rightly has < and ≤.",
    )
