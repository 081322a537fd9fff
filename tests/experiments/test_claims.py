"""Verdicts, on made-up numbers, and the intervals behind them."""

import math

import numpy as np
import pytest

from dilithium_lab.experiments.claims import summary, verdicts
from dilithium_lab.experiments.claims.findings import Finding, Observations
from dilithium_lab.experiments.claims.judge import Judge
from dilithium_lab.experiments.claims.published import Formula, Place, Published
from dilithium_lab.results import statistics
from dilithium_lab.results.statistics import Mean, Quantile, Rounds, Share

NO_QEMU = Observations(stopped=("not-run", "install qemu"))


def cell(quantity):
    return Place("p/t", "s", quantity)


def judge(numbers, outcome):
    outcome = Observations(outcome) if isinstance(outcome, list) else outcome
    by_cell = {number.cell: number for number in numbers}
    comparison = Judge(by_cell, {"p/t": outcome}, "ref")
    return {claim.quantity: claim for claim in comparison.claims(["p/t"])["p/t"]}


@pytest.mark.parametrize(
    ("printed", "ours", "verdict"),
    [
        ("4.36", {"model": 4.361, "measured": Mean(4.37, 0.01, 100)}, "reproduced"),
        ("4.25", {"model": 4.361, "measured": Mean(4.37, 0.01, 100)}, "failed"),
        ("4.25", {"model": 4.361, "paper_error": 0.04}, "reproduced"),
        ("4.25", {"measured": Mean(4.3, 0.02, 100)}, "reproduced"),
        ("4.25", {"measured": 4.3}, "failed"),
        # A measurement that sides with the paper against our model is our bug, not theirs.
        ("4.25", {"model": 4.361, "measured": Mean(4.25, 0.01, 100)}, "failed"),
        ("4.36", {"model": 4.361, "measured": 4.4, "model_error": 0.05}, "reproduced"),
        ("4.36", {"model": 4.361, "measured": math.nan}, "failed"),
        ("4.36", {"model": 4.361, "missing": "install qemu"}, "not-run"),
        ("5.0", {"measured": 4.5, "method": "emulated"}, "same-trend"),
        ("5.0", {"measured": 9, "method": "emulated"}, "differs"),
        ("20", {"measured": 16, "method": "timed", "neutral": 0}, "same-trend"),
        ("20", {"measured": 12, "method": "timed", "neutral": 0}, "direction-only"),
        ("20", {"measured": -12, "method": "timed", "neutral": 0}, "differs"),
        ("20", {"measured": 3, "method": "timed", "neutral": 0}, "differs"),
        ("20", {"measured": 20, "method": "timed", "busy": "Busy."}, "inconclusive"),
        ("20", {"measured": 20, "method": "timed", "unit": "µs"}, "baseline"),
        ("4.36", {}, "failed"),
    ],
)
def test_verdict_on_one_number(printed, ours, verdict):
    assert (
        judge([Published(cell("x"), printed)], [Finding("s", "x", **ours)])["x"].verdict == verdict
    )


def test_a_recorded_cause_does_not_make_an_erratum():
    number = Published(cell("x"), "16.5", erratum="A typing error.")
    claim = judge([number], [Finding("s", "x", model=16.53)])["x"]
    assert (claim.verdict, claim.note) == ("reproduced", "")


@pytest.mark.parametrize(
    ("record", "mistake", "verdict"),
    [
        ({"erratum": "Why."}, 4.25, "erratum"),
        ({"erratum": "Why.", "meant": "4.36"}, None, "erratum"),
        ({"erratum": "Why."}, 4.1, "failed"),  # the cause does not give the printed number
        ({"erratum": "Why.", "meant": "4.5"}, None, "failed"),  # and ours is not the one meant
        ({"erratum": "Why.", "meant": "4.5"}, 4.25, "failed"),
        ({"erratum": "Why."}, None, "failed"),
        ({}, 4.25, "failed"),
    ],
)
def test_an_erratum_needs_a_cause_that_accounts_for_the_number(record, mistake, verdict):
    finding = Finding("s", "x", model=4.361, convention=mistake)
    assert judge([Published(cell("x"), "4.25", **record)], [finding])["x"].verdict == verdict


def costs(saving="20", erratum="A slip."):
    cells = cell("new"), cell("old")
    return [
        Published(cell("old"), "1.000", external="other code"),
        Published(cell("new"), "0.800", formula=Formula("relative", cells), erratum=erratum),
        Published(cell("gain"), saving, formula=Formula("saving", cells), erratum=erratum),
    ]


def timed(factor, **more):
    drift = np.array([50, 80, 55, 120, 60, 52.0])
    return [
        Finding("s", name, measured=Rounds(tuple(times), 60), method="timed", reason="Why.", **more)
        for name, times in (("old", drift), ("new", drift * factor))
    ]


@pytest.mark.parametrize(
    ("factor", "verdict", "size"),
    [
        (0.85, "same-trend", ""),
        (0.5, "direction-only", "larger"),
        (0.92, "direction-only", "smaller"),
        (0.98, "differs", ""),
        (1.2, "differs", ""),
    ],
)
def test_costs_on_other_hardware_are_compared_by_ratio(factor, verdict, size):
    claims = judge(costs(), timed(factor))
    assert [claim.verdict for claim in claims.values()] == ["baseline", verdict, verdict]
    assert claims["gain"].size == size
    assert claims["gain"].measured == pytest.approx(100 * (1 - factor))
    assert claims["new"].ratio_high == pytest.approx(factor)  # the drift cancels
    assert ("Conjecture: Why." in claims["new"].note) == (verdict != "same-trend")


def test_a_percentage_is_checked_against_the_papers_own_cells_even_without_a_run():
    claims = judge(costs(saving="25"), NO_QEMU)
    assert [claim.verdict for claim in claims.values()] == [
        "external",
        "not-run",
        "erratum",
        "not-run",
    ]
    assert claims["gain"].corrected == pytest.approx(20)
    assert claims["new"].note == "install qemu"
    assert judge(costs("25", erratum=""), NO_QEMU)["gain"].verdict == "failed"


def test_timings_on_a_busy_machine_are_inconclusive():
    faster = Published(cell("x"), "1", "<", formula=Formula("ratio", (cell("new"), cell("old"))))
    _, *claims = judge([*costs(), faster], timed(0.8, busy="Too busy.")).values()
    assert {(claim.verdict, claim.note) for claim in claims} == {("inconclusive", "Too busy.")}


@pytest.mark.parametrize(
    ("theirs", "low", "high", "verdict"),
    [
        (0.8, 0.71, 0.73, "same-trend"),  # 1.47 times the paper's logarithm
        (0.8, 0.70, 0.72, "direction-only"),  # 1.53 times
        (0.8, 0.85, 0.87, "same-trend"),
        (0.8, 0.86, 0.88, "direction-only"),
        (0.8, 0.59, 1.01, "inconclusive"),  # the paper's very ratio, but no change fits too
        (0.8, 0.81, 1.01, "differs"),
        (0.8, 1.0, 1.0, "differs"),
        (0.8, 1.1, 1.3, "differs"),
        (2.8, 1.3, 1.4, "direction-only"),
        (1.01, 0.9, 1.14, "same-trend"),  # the paper's own no change
        (1.01, 1.1, 1.2, "differs"),
    ],
)
def test_the_rule_for_ratios(theirs, low, high, verdict):
    number, finding = Published(cell("x"), "1"), Finding("s", "x")
    assert verdicts.by_trend(number, finding, theirs, (low + high) / 2, low, high)[0] == verdict


def test_a_program_timed_against_itself_seldom_gets_the_papers_trend():
    rng = np.random.default_rng(3)

    def verdict():
        rounds = {name: Rounds(tuple(rng.normal(1, 0.2, 12)), 12) for name in ("old", "new")}
        findings = [Finding("s", name, measured=r, method="timed") for name, r in rounds.items()]
        return judge(costs(), findings)["gain"].verdict

    assert [verdict() for _ in range(200)].count("same-trend") <= 10


@pytest.mark.parametrize(
    ("factor", "verdict"), [(0.5, "reproduced"), (1, "inconclusive"), (1.1, "differs")]
)
def test_a_claim_of_faster_with_no_size(factor, verdict):
    number = Published(cell("x"), "1", "<", formula=Formula("ratio", (cell("new"), cell("old"))))
    assert judge([number], timed(factor))["x"].verdict == verdict


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(0.9, 1.1, "reproduced"), (1.9, 2.5, "inconclusive"), (2.1, 2.5, "differs")],
)
def test_a_limit_on_a_ratio_holds_only_if_the_whole_interval_keeps_it(low, high, verdict):
    number = Published(cell("x"), "2", "<=")
    assert verdicts.by_direction(number, Finding("s", "x"), low, high)[0] == verdict


@pytest.mark.parametrize(("ours", "verdict"), [(6.9, "reproduced"), (7.1, "differs")])
def test_a_limit_on_memory_has_no_slack(ours, verdict):
    finding = Finding("s", "x", measured=ours, method="emulated")
    assert judge([Published(cell("x"), "7", "<")], [finding])["x"].verdict == verdict


def test_a_slip_and_the_effect_are_two_rows_and_a_ratio_counts_once():
    claims = judge(costs(saving="22"), timed(0.92))
    slip, effect = claims["gain"], claims["gain, size of the effect"]
    assert (slip.verdict, slip.evidence, slip.repeats) == ("erratum", "constant", "")
    assert (effect.verdict, effect.evidence, effect.repeats) == (
        "direction-only",
        "measured",
        "t|s|new",
    )
    counts = summary.count_verdicts([*claims.values()]).iloc[0]
    assert (counts["erratum"], counts["direction-only"]) == (1, 1)


def test_a_repeated_figure_counts_if_its_first_place_is_not_in_the_run():
    numbers = {place: Published(place, "2") for place in (Place(f"p/{t}", "s", "x") for t in "abc")}
    outcomes = {place.artifact: Observations([Finding("s", "x", model=2)]) for place in numbers}
    for ids, repeats in [(outcomes, ["", "a|s|x", "a|s|x"]), (["p/b", "p/c"], ["", "b|s|x"])]:
        claims = Judge(numbers, outcomes, "ref").claims(ids)
        assert [claim.repeats for (claim,) in claims.values()] == repeats


def test_a_paper_s_sentence_counts_errata_by_cause():
    wrong = {"erratum": "One slip.", "impact": "conclusion"}
    numbers = [Published(cell(name), "1", **wrong) for name in "ab"] + [Published(cell("c"), "2")]
    findings = [Finding("s", name, model=2, convention=1) for name in "abc"]
    claims = [*judge(numbers + costs(), findings + timed(0.5)).values()]
    assert summary.count_verdicts(claims)["erratum"].item() == 1
    assert summary.sentence(claims) == (
        "1 of the 2 numbers that we compared hold; 1 effect is larger here; "
        "we found 1 error, of which 1 changes a conclusion."
    )


@pytest.mark.parametrize(
    ("ours", "evidence"),
    [
        ({"model": 2, "constant": True}, "constant"),
        ({"model": 2}, "modelled"),
        ({"measured": 2}, "measured"),
        ({"model": 2, "measured": 2}, "both"),
    ],
)
def test_evidence(ours, evidence):
    assert judge([Published(cell("x"), "2")], [Finding("s", "x", **ours)])["x"].evidence == evidence


def test_a_ratio_that_no_machine_could_give_is_an_erratum():
    claim = judge(costs(), timed(1.01, model_ratio=1.0))["new"]
    assert (claim.verdict, claim.corrected) == ("erratum", pytest.approx(1.0))


def test_a_number_without_a_finding_fails():
    assert judge([Published(cell("x"), "1")], [])["x"].verdict == "failed"


def test_a_check_that_no_paper_prints_can_fail():
    claims = judge(
        [], [Finding("s", "a", model=1, measured=1), Finding("s", "b", model=1, measured=2)]
    )
    assert [claim.verdict for claim in claims.values()] == ["reproduced", "failed"]


def test_a_broken_experiment_shows_even_if_all_its_numbers_are_external():
    claims = judge(
        [Published(cell("x"), "1", external="pqm4")], Observations(stopped=("failed", "It raised."))
    )
    assert [claim.verdict for claim in claims.values()] == ["external", "failed"]


def test_a_thousand_correct_claims_do_not_fail_by_chance():
    errors = np.random.default_rng(1).standard_normal(1000)
    findings = [Finding("s", str(i), model=0, measured=Mean(e, 1, 9)) for i, e in enumerate(errors)]
    assert np.sum(np.abs(errors) > statistics.deviations(0.05)) > 30
    assert {claim.verdict for claim in judge([], findings).values()} == {"reproduced"}
    assert verdicts.alpha_for(10**5) * 10**5 == pytest.approx(verdicts.FALSE_ALARMS)


def geometric_quantile(rng):
    values, counts = np.unique(rng.geometric(0.02, 300), return_counts=True)
    return Quantile(tuple(values), tuple(counts), 0.9)


def paired_ratio(rng):
    drift = rng.uniform(1, 2, 12)
    top, bottom = (Rounds(tuple(drift * rng.normal(mean, 0.1, 12)), 12) for mean in (2, 4))
    return statistics.ratio(top, bottom)


@pytest.mark.parametrize(
    ("draw", "truth"),
    [
        (lambda rng: Mean.of(rng.normal(3, 1, 6)), 3),
        (lambda rng: Share(int(rng.binomial(2000, 0.01)), 2000, scale=100), 1),
        (geometric_quantile, 114),
        (paired_ratio, 0.5),
    ],
    ids=["mean", "share", "quantile", "ratio"],
)
def test_intervals_cover_as_often_as_they_say(draw, truth):
    rng = np.random.default_rng(2)
    limits = [draw(rng).interval(0.2) for _ in range(400)]
    assert 0.74 < np.mean([low <= truth <= high for low, high in limits]) < 0.93
