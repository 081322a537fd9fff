"""The tests on r0 see a leak of s2, in a set or in a variant, and nothing in a sound signer."""

import math
import shutil

import numpy as np
import pytest
from bias.ideas import LOOSE, NO_Z, OFF_BY_ONE, SMALL
from scipy import stats

import dilithium_lab as dl
from dilithium_lab.bias import decoys, edges


@pytest.mark.slow
def test_a_small_beta_is_caught_though_z_shows_nothing():
    result = dl.leakage("ML-DSA-44(beta=10,gamma1=2^21)", 40_000)
    assert max(abs(result.edge_sigma), abs(result.correlation_sigma)) < 3
    assert (result.verdict, result.to_dict()["kind"]) == ("biased", "biased")
    assert result.s2_sigma > 6
    assert result.s2_sigma == pytest.approx(result.model.s2_sigma(40_000), abs=3)
    assert result.r0_edge_sigma == pytest.approx(result.model.r0_edge_sigma(40_000), abs=3)


@pytest.mark.slow
def test_the_model_of_r0_holds_to_a_few_percent():
    result = dl.leakage(dl.scheme(SMALL).replace(beta=1), 60_000, keys=64)
    assert result.s2_sigma == pytest.approx(result.model.s2_sigma(60_000), rel=0.08)
    assert result.r0_edge_bias == pytest.approx(result.model.r0_edge_bias, abs=0.04)


def test_the_loosened_check_leaks_s2_and_not_s1():
    result = dl.leakage("ML-DSA-44", 2500, LOOSE)
    assert result.s2_sigma > 4
    assert max(abs(result.edge_sigma), abs(result.correlation_sigma)) < 3
    facts = result.to_dict()
    assert [facts[name] for name in ("verdict", "kind", "strategy", "model")] == [
        *("biased", "unknown", "loose_r0", None)
    ]
    assert result.r0_histogram.index[0] == -78
    assert result.mean_attempts == dl.simulate("ML-DSA-44", 2500, LOOSE).mean_attempts
    assert "s2" in result.to_latex()
    assert len(result.plot().axes) == 4


@pytest.mark.slow
def test_evidence_grows_when_the_dent_lies_beyond_the_bound():
    def accept(a):
        s = a.scheme
        on_w0 = np.abs(a["w0"]).max(axis=(1, 2)) < s.gamma2 - s.beta
        return on_w0 & (a["norm_z"] < s.gamma1 - s.beta)

    on_w0 = dl.Variant("on w0", accept=accept)
    few, many = (dl.leakage(SMALL, n, on_w0, keys=4).s2_sigma for n in (500, 5000))
    assert 2.5 * few < many < 4 * few


def test_no_z_check_leaks_s1_and_not_s2():
    result = dl.leakage(SMALL, 2000, NO_Z, keys=4)
    assert result.correlation_sigma > 8 > 3 > abs(result.s2_sigma)


def test_a_bound_that_is_off_by_one_is_caught_without_being_called_a_leak():
    result = dl.leakage(SMALL, 1000, OFF_BY_ONE, keys=4)
    assert result.verdict == "biased"
    assert "r0 is out of bounds" in result.conclusion
    assert "no link to the key is seen" in result.conclusion


def test_a_variant_that_replaces_nothing_gets_the_tests_of_the_signer_in_c():
    ours, theirs = (dl.leakage(SMALL, 4000, s, keys=3) for s in (dl.Variant("same"), "reference"))
    assert ours.to_frame()["measured"].equals(theirs.to_frame()["measured"])
    assert ours.verdict == theirs.verdict == "no bias seen"


@pytest.mark.slow
def test_a_strict_hint_check_thins_the_edge_of_r0_and_raises_no_alarm():
    result = dl.leakage("ML-DSA-44(k=1,l=1,eta=1,tau=6,gamma2=16368,d=10,omega=2)", 60_000)
    edge = result.r0_histogram.loc[:1].sum()
    assert (edge["count"] - edge["uniform"]) / edge["uniform"] ** 0.5 < -10
    assert abs(result.r0_edge_bias) < 0.1
    assert result.verdict == "no bias seen"


def test_too_few_coefficients_on_the_edge_of_r0_clear_nothing():
    wide = "ML-DSA-44(k=1,l=1,eta=1,gamma1=2^13,gamma2=261888)"
    result = dl.leakage(wide, 2000, keys=4)
    facts = result.to_dict()
    assert facts["r0_edge_expected"] < edges.FEWEST_EXPECTED < facts["edge_expected"]
    assert result.verdict == "too few signatures"
    needed = math.ceil(2000 * edges.FEWEST_EXPECTED / facts["r0_edge_expected"])
    assert f"need {needed:,}." in result.conclusion
    assert dl.leakage(wide, needed, keys=4).verdict == "no bias seen"


def test_the_stated_false_alarm_rate_covers_all_the_tests():
    means = np.geomspace(edges.FEWEST_EXPECTED, 1e7, 5000)
    reach = edges.DETECTION_SIGMA * np.sqrt(means)
    count = stats.poisson.sf(np.ceil(means + reach) - 1, means)
    count += stats.poisson.cdf(means - reach, means)
    correlation = 3.2 * 2 * stats.norm.sf(edges.DETECTION_SIGMA)
    others = dl.leakage(SMALL, 8, statistic=lambda y: y[:, 0, 0]).tests["threshold"] > 5
    assert 2 * (count.max() + correlation) + others.sum() * decoys._ALARM < decoys.FALSE_ALARM


def test_a_checkpoint_without_r0_keeps_its_numbers_and_does_not_clear_s2(repository, tmp_path):
    """It is of `dl.leakage("ML-DSA-44", 2000, "reference", keys=4)`."""
    shutil.copytree(repository / "tests/released/3f5957d/leakage", tmp_path, dirs_exist_ok=True)
    fresh = dl.leakage("ML-DSA-44", 2000, "reference", keys=4)
    old, longer = (
        dl.leakage("ML-DSA-44", n, "reference", keys=4, checkpoint=tmp_path) for n in (2000, 2100)
    )
    assert old.histogram.equals(fresh.histogram)
    assert math.isnan(old.s2_sigma)
    assert old.to_dict()["s2_sigma"] is None
    assert len(old.plot().axes) == 2
    assert fresh.verdict == "no bias seen"
    assert set(old.tests["outcome"][3:]) == {"no samples"}
    assert old.verdict == longer.verdict == "s2 not tested"
    assert "not tested in 2,000 of the signatures" in longer.conclusion
    assert longer.to_dict()["r0_edge_expected"] == pytest.approx(100 * 1024 * 9 / 95154, rel=0.01)


def test_a_study_and_the_command_take_a_variant(cli, tmp_path):
    study = {"schemes": [SMALL], "strategies": ["bias.ideas:LOOSE"], "signatures": 4000, "keys": 4}
    row = dl.run_study(study | {"bias": True}, tmp_path / "out").summary.iloc[0]
    words = ("leakage", SMALL, "-n", 4000, "--keys", 4, "--strategy", "bias.ideas:LOOSE")
    assert row["s2_sigma"] == pytest.approx(cli(*words, "--format", "json").json["s2_sigma"])
    assert row["s2_sigma"] > 5
    answers = dl.load_results(tmp_path / "out").results.set_index("quantity")["value"]
    assert answers[["biased", "leaks_s1", "leaks_s2"]].tolist() == [1, 0, 1]
    assert "leaks s2" in cli(*words).stdout
