"""The modelled numbers that the manual prints are the model's."""

import re
from decimal import Decimal

import pytest
from docs.pages import text_of

import dilithium_lab as dl


def rows_under(heading):
    """The body of the first table under a heading of the page on the model."""
    table = re.search(r"--:\|\n((?:\|.*\n)+)", text_of("docs/model.md").partition(heading)[2])[1]
    return [[cell.strip(" `") for cell in row.split("|")[1:-1]] for row in table.splitlines()]


def as_printed(text):
    """Anything that rounds to the text."""
    if text in ("never", "0"):
        return 0
    number = Decimal(text.replace("%", "e-2"))
    return pytest.approx(float(number), abs=10.0 ** number.as_tuple().exponent / 2)


def test_the_picture_of_the_loop():
    model = dl.theory.loop("ML-DSA-65", "reference")
    outcomes = model.rejections | {"accept": 1}
    drawn = re.findall(r'<text id="(\w+)"[^>]*>([\d.]+)', text_of("docs/figures/loop.svg"))
    assert {name: 100 * count / model.mean_attempts for name, count in outcomes.items()} == {
        name: as_printed(share) for name, share in drawn
    }


def test_the_table_of_attempts():
    for name, *cells in rows_under("## How many attempts"):
        m = dl.theory.loop(name)
        figures = [m.p_z, m.p_r0, m.ct0_rejection, m.hint_rejection, m.mean_attempts]
        assert figures == [as_printed(cell) for cell in cells], name


def test_the_caps_on_the_loop():
    plan = dl.plan("ML-DSA-65", 2**-256, costs=None)
    by_key = {row.keys: row.attempts for row in plan.spread}
    text = " ".join(text_of("docs/planning.md").split())
    assert f"| {plan.attempts} | our model |" in text
    assert f"{by_key['slowest 1 in 100']} for the slowest key in 100" in text
    assert f"{by_key['slowest 1 in 10^6']} for the slowest in a million" in text
