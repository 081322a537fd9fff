"""Improved-Sampling: the masks' distributions, the attempts they save, and what they leak.

The slides' plots did not survive, so both distributions are reconstructed from their captions.
"""

import dataclasses
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from dilithium_lab import theory
from dilithium_lab.bias import leakage as bias
from dilithium_lab.core.choices.strategies import FASTEST, GaussianEdge, Strategy, ThinnedEdge
from dilithium_lab.core.operations import schemes
from dilithium_lab.experiments.claims.findings import Finding, Observations, Row
from dilithium_lab.experiments.lab import Lab, simulated_mean
from dilithium_lab.experiments.ravi2019.variants import RECOMMENDED, SCHEMES
from dilithium_lab.results.statistics import Mean, Share, limits
from dilithium_lab.simulation.bulk import attempts

Mask = ThinnedEdge | GaussianEdge

MASKS: tuple[Mask, ...] = (
    *(ThinnedEdge(p) for p in (0, 0.25, 0.5, 0.75, 1)),
    *(GaussianEdge(sigma) for sigma in (10, 25, 50, 100)),
)
_DRAWN_DENSELY: tuple[Mask, ...] = (
    *(ThinnedEdge(p) for p in np.linspace(0, 1, 6).tolist()),
    *(GaussianEdge(sigma) for sigma in (5, 10, 25, 40, 60, 80, 100, 110)),
)
_SHOWN: tuple[Mask, ...] = (ThinnedEdge(0.5), GaussianEdge(100))
_TESTED_FOR_LEAKS: tuple[Mask, ...] = (ThinnedEdge(0), ThinnedEdge(0.5), GaussianEdge(25))
# The slides name no set or setting for their ten million runs. These get them, in the usual set.
_IN_FULL: tuple[Mask, ...] = (*_TESTED_FOR_LEAKS, GaussianEdge(100))
_BIN = 25  # values of |y|
_INNER_BINS = 4


def name_of(mask: Mask) -> str:
    """The mask as a strategy's text: p=0.5 or sigma=25."""
    return "{parameter}={setting:g}".format(**columns_of(mask))


def columns_of(mask: Mask) -> Row:
    """The mask as two columns of a table."""
    ((parameter, setting),) = dataclasses.asdict(mask).items()
    return {"parameter": parameter, "setting": setting}


def _mean_attempts(scheme: str, mask: Mask) -> float:
    return theory.loop(scheme, Strategy(mask=mask)).mean_attempts


def _attempts_saved(scheme: str, mask: Mask) -> float:
    """In per cent, by the model."""
    return 100 * (1 - _mean_attempts(scheme, mask) / theory.loop(scheme).mean_attempts)


def densities(lab: Lab) -> Observations:
    """The edge of the masks that the signer really draws, against the intended weights."""
    count = lab.size(quick=700, paper=10_000)
    scheme = schemes.scheme(RECOMMENDED)
    inner = scheme.gamma1 - scheme.beta
    depths = np.arange(-_INNER_BINS * _BIN, scheme.beta)
    findings, rows, curves = [], [], []
    for mask in _SHOWN:
        weights = np.array([1.0 if depth < 0 else mask.weight(depth) for depth in depths.tolist()])
        # The chance of one value of |y| whose weight is 1.
        unit = 2 / (2 * inner - 1 + 2 * weights[depths >= 0].sum())
        seen, drawn = _edge_of_masks(lab, mask, count, inner + depths)
        curves.append(pd.DataFrame({"mask": name_of(mask), "depth": depths, "weight": weights}))
        for start in range(0, len(depths), _BIN):
            part = slice(start, start + _BIN)
            share = Share(int(seen[part].sum()), drawn, scale=1 / (unit * len(depths[part])))
            first, last, weight = depths[part][0], depths[part][-1], weights[part].mean()
            quantity = f"{name_of(mask)}: weight at depths {first} to {last}"
            findings.append(Finding(RECOMMENDED, quantity, model=weight, measured=share))
            rows.append(
                {"mask": name_of(mask), "from": first, "to": last, "model": weight} | limits(share)
            )
    return Observations(
        findings,
        method="A value of |y| below γ1 − β has weight 1. At depth j beyond it, U(p) has weight p, "
        "and D(σ) has exp(−j²/2σ²). The slides' plots did not survive, so this reading of their "
        "captions is a conjecture. The points are counts in the masks of every attempt of "
        f"{count:,} signatures of {RECOMMENDED}, with 95% limits.",
        curves={"weights": pd.concat(curves), "bins": rows},
    )


def _edge_of_masks(lab: Lab, mask: Mask, count: int, values: Any) -> tuple[Any, int]:
    """How often |y| took each of the consecutive `values`, and in how many coefficients."""
    seen, drawn = np.zeros(len(values), np.int64), 0
    rule = FASTEST.replace(mask=mask)
    for batch in attempts(RECOMMENDED, count, rule, fields="y", seed=lab.seed, backend=lab.backend):
        sizes = np.abs(batch["y"])
        seen += np.bincount(sizes[sizes >= values[0]] - values[0], minlength=len(values))
        drawn += sizes.size
    return seen, drawn


def iterations(lab: Lab) -> Observations:
    """Mean attempts under each mask."""
    usual, most = lab.size(quick=(2_500, 2_500), paper=(30_000, 10**7))
    findings, rows, curves = [], [], []
    for scheme in SCHEMES:
        for mask in MASKS:
            count = most if scheme == RECOMMENDED and mask in _IN_FULL else usual
            run = lab.simulate(scheme, count, FASTEST.replace(mask=mask))
            model, mean = _mean_attempts(scheme, mask), simulated_mean(run, "attempts")
            finding = Finding(scheme, f"attempts, {name_of(mask)}", model=model, measured=mean)
            saved = {"saved, by the model (%)": round(_attempts_saved(scheme, mask), 6)}
            findings.append(finding)
            rows.append(finding.row(**columns_of(mask), signatures=count) | saved)
        for mask in _DRAWN_DENSELY:
            curves.append(
                {"scheme": scheme, **columns_of(mask), "model": _mean_attempts(scheme, mask)}
            )
    ceilings = ", ".join(f"{1 - theory.loop(scheme).p_z:.0%}" for scheme in SCHEMES)
    return Observations(
        findings,
        {"Mean attempts": rows},
        "The slides took ten million signatures, of sets that they do not name; limits are 95%. No "
        "plotted value survives from the slides, so the measurements are checked against the "
        "model alone. p = 1 is the standard mask. Even a z check that never failed would save "
        f"only {ceilings} of the attempts in the four sets.",
        {"model": curves},
    )


def leakage(lab: Lab) -> Observations:
    """The signatures after which the skew of z shows, against the attempts saved."""
    count = lab.size(quick=10_000, paper=200_000)
    rows = [
        {
            **columns_of(mask),
            "attempts saved (%)": _attempts_saved(RECOMMENDED, mask),
            "distance per signature": leak.distance,
            "signatures to see the skew": leak.signatures_to_detect()["edge"],
            "signatures to see c·s1": leak.signatures_to_detect()["correlation"],
        }
        for mask in MASKS
        if (leak := theory.leakage(RECOMMENDED, Strategy(mask=mask))).distance > 0
    ]
    tests = [_tested(lab, mask, count) for mask in _TESTED_FOR_LEAKS]
    findings = []
    for test, row in product(("skew", "correlation"), tests):
        # Thinning only lowers the count's variance, so a standard error of 1 is on the safe side.
        model, seen = row[f"{test}: model"], Mean(row[f"{test}: measured"], 1.0, count)
        quantity = f"{row['mask']}: {test}"
        findings.append(Finding(RECOMMENDED, quantity, model=model, measured=seen, unit="σ"))
    latest = max(row["signatures to see the skew"] for row in rows)
    return Observations(
        findings,
        {"Modelled leak": rows, f"Deviations (σ) in {count:,} signatures": tests},
        "The slides ask whether the altered masks affect security. They do: z gets a dent at its "
        "edge whose shape depends on c·s1. The skew needs no key to see; its correlation with "
        f"c·s1 shows that it carries the secret. In {RECOMMENDED}, every setting here reaches 5σ "
        f"by about {latest / 1e6:.0f} million signatures, against the 2^80 that the slides "
        "quote for the standard mask. Such signatures still verify, so no functional test notices.",
    )


def _tested(lab: Lab, mask: Mask, count: int) -> Row:
    found = bias.leakage(RECOMMENDED, count, FASTEST.replace(mask=mask), **lab.options)
    return {
        "mask": name_of(mask),
        "skew: model": found.model.edge_sigma(count),
        "skew: measured": found.edge_sigma,
        "correlation: model": found.model.correlation_sigma(count),
        "correlation: measured": found.correlation_sigma,
    }
