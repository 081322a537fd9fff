"""The verdicts on Sprenkels and Westerbaan's paper."""

import pytest

import dilithium_lab as dl
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.sprenkels2020.counts import ALGORITHMS
from dilithium_lab.microcontroller import boards


def verdicts(*artifacts, **options):
    claims = dl.reproduce([f"sprenkels2020/{name}" for name in artifacts], **options).claims
    return claims[claims["published"].notna() | (claims["verdict"] == "failed")]


def test_the_entropy_bounds_hold_but_for_two_side_remarks():
    claims = verdicts("entropy")
    wrong = claims[claims["verdict"] != "reproduced"]
    assert list(wrong["verdict"]) == ["erratum", "erratum"]
    assert list(wrong["model"].round()) == [5590, 1753]


@pytest.mark.slow
def test_table1_holds_but_for_its_keccak_rows_and_its_prose(monkeypatch, small):
    claims = verdicts("table1")
    wrong = claims["quantity"].str.endswith(("Keccak", "saved"))
    assert set(claims["verdict"][wrong]) == {"erratum"}
    assert set(claims["verdict"][~wrong]) == {"reproduced"}
    keccak = claims[claims["quantity"].str.endswith("Keccak")]
    assert list(keccak["convention"]) == pytest.approx(list(keccak["published"]), rel=0.015)

    monkeypatch.setitem(ALGORITHMS, "Alg. 2", "r0-first")  # our fault must not become theirs
    broken = verdicts("table1")
    errata = [set(each.index[each["verdict"] == "erratum"]) for each in (broken, claims)]
    assert errata[0] < errata[1]
    assert "failed" in set(broken["verdict"])


def test_without_avx2_or_an_emulator_the_remedy_is_given(monkeypatch, tmp_path, drawn):
    monkeypatch.setattr(boards, "missing_tools", lambda: "install the emulator")
    claims = verdicts("table2", "fig1", backend="ref", out=tmp_path)
    assert set(claims["verdict"]) == {"external", "erratum", "not-run"}
    remedies = claims["note"][claims["verdict"] == "not-run"]
    assert remedies.str.contains("needs the avx2 back end|install the emulator").all()


@pytest.mark.slow
def test_the_timed_artifacts_run(monkeypatch, tmp_path, in_process, drawn):
    if "avx2" not in dl.backends():
        pytest.skip("this CPU lacks the features of the avx2 back end")
    monkeypatch.setattr(boards, "missing_tools", lambda: "install the emulator")
    monkeypatch.setattr(
        Lab, "size", lambda self, quick, paper: (200, 10) if isinstance(quick, tuple) else 200
    )
    claims = verdicts("table2", "fig1", out=tmp_path)
    timed = claims[claims["method"] == "timed"]
    assert len(timed) == 12
    assert not {"failed", "not-run"} & set(timed["verdict"])
    assert "sprenkels2020-fig1" in drawn
