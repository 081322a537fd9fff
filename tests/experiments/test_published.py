"""The files of published numbers, and their reader."""

import pytest

from dilithium_lab.experiments import registry
from dilithium_lab.experiments.claims import published
from dilithium_lab.experiments.claims.published import Place, Published
from dilithium_lab.experiments.figures import gains

HEADER = "artifact,scheme,quantity,value,unit,source,tolerance,formula,external,erratum\n"
CELL = Place("table1", "Dilithium2", "mean")


def read(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "paper.csv"
    path.write_bytes(text.encode(encoding))
    return published.read(path)


@pytest.mark.parametrize("paper", registry.papers(), ids=lambda paper: paper.name)
def test_every_number_and_formula_names_an_artifact_of_its_paper(paper):
    numbers = published.load(paper.by_id).values()
    cells = [number.cell for number in numbers]
    cells += [cell for n in numbers if n.formula for cell in n.formula.cells]
    assert cells
    assert {cell.artifact for cell in cells} <= paper.by_id.keys()


@pytest.mark.parametrize("paper", registry.papers(), ids=lambda paper: paper.name)
def test_every_cell_of_a_table_has_a_place_of_its_own_and_every_headline_a_topic(paper):
    numbers = published.load(paper.by_id).values()
    places = [(n.cell.artifact, n.row, n.column) for n in numbers if n.source.startswith("Table")]
    assert all(map(all, places))
    assert len(set(places)) == len(places)
    assert all(bool(number.headline) == bool(number.topic) for number in numbers)
    assert all(each.caption for each in paper.artifacts if each.draw is gains)


def test_only_the_comparison_reads_published_numbers(repository):
    package = repository / "dilithium_lab"
    readers = {
        path.relative_to(package).as_posix()
        for path in package.rglob("*.py")
        if any(
            use in path.read_text("utf-8") for use in ("claims.published import", "published.load")
        )
    }
    assert readers == {
        "experiments/claims/judge.py",
        "experiments/claims/verdicts.py",
        "experiments/runner.py",
    }


@pytest.mark.parametrize(
    ("digits", "inside", "outside"),
    [
        ("4.3", [4.25, 4.3, 4.39], [4.24, 4.4]),  # rounded or truncated
        ("4.30", [4.296], [4.29, 4.31]),
        ("15", [15], [14, 16]),
        ("-1.5", [-1.59, -1.45], [-1.6, -1.44]),
        ("7e-9", [7.4e-9], [8e-9]),
    ],
)
def test_printed_digits_set_the_precision(digits, inside, outside):
    number = Published(CELL, digits)
    assert all(number.admits(value, value) for value in inside)
    assert not any(number.admits(value, value) for value in outside)


@pytest.mark.parametrize(
    ("name", "value"), [("ratio", 0.8), ("saving", 20), ("overhead", -20), ("speedup", 25)]
)
def test_formulas_of_a_cost_that_falls_by_a_fifth(name, value):
    formula = published.Formula(name, (CELL, CELL))
    assert (formula.apply(0.8), formula.invert(value)) == pytest.approx((value, 0.8))


def test_a_bound_admits_one_side():
    number = Published(CELL, "99", bound=">")
    assert (number.admits(99.97, 99.97), number.admits(98.9, 98.9)) == (True, False)


def test_a_formula_takes_the_parts_of_a_cell_that_it_leaves_out_from_its_row(tmp_path):
    numbers = read(tmp_path, HEADER + "prose,A,gain,9,%,p. 3,,saving(table2|B|new (M4); old),,\n")
    formula = numbers[Place("paper/prose", "A", "gain")].formula
    assert formula.cells == (("paper/table2", "B", "new (M4)"), ("paper/prose", "A", "old"))


def test_a_file_saved_by_a_spreadsheet_reads_the_same(tmp_path):
    row = "table1,Dilithium2,mean,4.25,,Table 1,,,,\n"
    saved = "\ufeff" + (HEADER.title() + row.replace(",", " , ") + ",,,,,,,,,\n\n").replace(
        "\n", "\r\n"
    )
    assert read(tmp_path, saved.replace("e 1", "e\xa01")) == read(tmp_path, HEADER + row)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("t,s,q,4,25,,Table 1,,,,\n", "line 2: expected 10 fields, got 11"),
        ('t,s,q,"4,25",,Table 1,,,,\n', "line 2: value must be a number"),
        ("t,s,q,nan,,Table 1,,,,\n", "value must be a number"),
        ("t,s,q,4,,,,,,\n", "no source"),
        ("t,s,q,4,,T,,,,\nt,s,q,5,,T,,,,\n", "line 3: .* appears twice"),
        ("t,s,q,4,,T,,gain(a; b),,\n", "unknown formula"),
        ("t,s,q,4,,T,,saving(a),,\n", "takes 2"),
    ],
)
def test_a_malformed_row_is_refused_with_its_line(tmp_path, rows, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, HEADER + rows)


def test_another_encoding_or_separator_is_named(tmp_path):
    with pytest.raises(ValueError, match="UTF-8"):
        read(tmp_path, HEADER, "utf-16")
    with pytest.raises(ValueError, match="comma-separated"):
        read(tmp_path, HEADER.replace(",", ";"))
