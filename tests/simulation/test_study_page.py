"""A study's figure and summary table."""

import itertools

import pandas as pd
import pytest

import dilithium_lab as dl
from dilithium_lab.studies.figure import draw_study

QUANTITIES = ["attempts", "keccak", "coefficients"]  # three, as that makes the narrowest panels


@pytest.mark.parametrize(
    ("name", "values", "scale", "first"),
    [
        ("gamma1", [2**17, 2**18, 2**19], "log", "$2^{17}$"),
        ("gamma1", [2**n for n in range(10, 23)], "log", "$2^{10}$"),
        ("gamma2", [95232, 130944, 190464, 261888], "log", "95232"),
        ("eta", [1, 2, 4], "log", "1"),
        ("omega", list(range(55, 120)), "linear", "55"),
        ("beta", [0, 1, 10, 100], "linear", "0"),
        ("p", [0.001, 0.01, 0.5], "log", "0.001"),
    ],
)
def test_a_sweep_gets_the_scale_that_suits_it_and_labels_that_stand_apart(
    name, values, scale, first
):
    cell = {"scheme": "ML-DSA-44", "strategy": "fastest", "signatures": 9, "low": 0, "high": 1e5}
    rows = [{**cell, name: v, "quantity": q, "value": 5e4} for v in values for q in QUANTITIES]
    figure = draw_study(pd.DataFrame(rows), QUANTITIES, [name], None)
    figure.draw_without_rendering()
    for ax in figure.axes:
        labels = ax.get_xticklabels(which="both")
        assert (ax.get_xscale(), labels[0].get_text()) == (scale, first)
        boxes = [label.get_window_extent() for label in labels]
        assert len(boxes) >= 2
        assert all(left.x1 + 2 < right.x0 for left, right in itertools.pairwise(boxes))


def test_every_form_of_the_summary_has_the_intervals_whatever_the_names(tmp_path):
    own = {"w": 1, "w_low": 2, "self": 3, "backend": 4}

    def measure(signer, messages):
        return {name: [value] * len(messages) for name, value in own.items()}

    variants = [dl.Variant("=x"), dl.Variant("\x1b[2J")]
    settings = {"schemes": "ML-DSA-44", "strategies": variants, "signatures": 40, "keys": 8}
    study = dl.run_study(settings, tmp_path, measure=measure)
    rows = study.results.set_index("quantity")
    value, low, high = rows.loc["attempts", ["value", "low", "high"]].iloc[0]
    assert high - value > value - low
    assert rf"{value:.1f} $\pm$ {high - value:.1f}" in (tmp_path / "tables/summary.tex").read_text()
    assert f"{value:.1f} ± {high - value:.1f}" in (tmp_path / "index.html").read_text("utf-8")
    assert "& backend &" in study.to_latex()
    row = pd.read_csv(tmp_path / "tables/summary.csv").iloc[0]
    assert list(row[["attempts", "attempts__low", "attempts__high"]]) == [value, low, high]
    assert dict(row[list(own)]) == own
