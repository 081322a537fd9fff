"""Pages, tables and figures keep users' text as text."""

import csv
import subprocess
import sys
from html.parser import HTMLParser

import pandas as pd

from dilithium_lab.results import render, style
from dilithium_lab.results.page import Section, write_page
from dilithium_lab.results.tables import Table

MARKUP = '<b id="mine">R&D</b> {{ 7 * 7 }}'


class Parsed(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.attributes, self.texts = [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.attributes += attributes

    def handle_data(self, text):
        self.texts.append(text)


def test_markup_stays_text_wherever_it_is_put(tmp_path):
    fig, (ax,) = style.figure()
    style.label(ax, style.literal(r"$\nonsense{$"))
    frame = pd.DataFrame({MARKUP: [MARKUP]})
    section = Section(MARKUP, MARKUP, MARKUP, {MARKUP: frame}, fig, caveats=[MARKUP])
    page = Parsed(write_page(tmp_path, MARKUP, [section], {MARKUP: MARKUP}))
    assert ("id", "mine") not in page.attributes
    assert sum(MARKUP in text for text in page.texts) == 10


def test_sections_get_distinct_files_inside_the_folder(tmp_path):
    names = ["../up", "up", "UP", "γ", "", "x" * 400]
    sections = [Section(name, name, tables={"t": pd.DataFrame({"a": [1]})}) for name in names]
    write_page(tmp_path / "out", "title", sections)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert len(list(tmp_path.glob("out/tables/*.csv"))) == len(names)


def test_csv_keeps_numbers_exact_and_formulas_inert(tmp_path):
    frame = pd.DataFrame(
        {"=name": ["=1+1", 'a,"b"\rc'], "x": [-1 / 3, None], "n": pd.array([12, None], "Int64")}
    )
    render.write_csv(Table(frame), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file))
    assert rows == [["'=name", "x", "n"], ["'=1+1", repr(-1 / 3), "12"], ['a,"b"\rc', "", ""]]


def test_latex_has_no_command_or_cell_from_the_text(tmp_path):
    frame = pd.DataFrame({"a_b": ["[x] & \\input{y} 5% ≤ σ"], "n": [1.5]})
    (tmp_path / "t.tex").write_text(render.as_latex(Table(frame)))
    lines = (tmp_path / "t.tex").read_text("utf-8").splitlines()
    assert lines[0] == r"\begin{tabular}{lr}"
    assert lines[2] == r"a\_b & n \\"
    assert lines[4] == r"{[}x{]} \& \textbackslash{}input\{y\} 5\% $\le$ $\sigma$ & 1.5 \\"


def test_drawing_leaves_matplotlibs_global_state_alone(tmp_path):
    code = f"""
import sys, pathlib, matplotlib
from dilithium_lab.results.tables import Table
from dilithium_lab.results import render, style
before = matplotlib.rcParams.copy()
style.save(style.figure()[0], pathlib.Path({str(tmp_path / "v1.2")!r}))
assert "matplotlib.pyplot" not in sys.modules
assert dict.items(matplotlib.rcParams) == dict.items(before)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
    assert (tmp_path / "v1.2.png").read_bytes().startswith(b"\x89PNG")
    assert b"/Type3" not in (tmp_path / "v1.2.pdf").read_bytes()


def test_a_columns_numbers_line_up_unless_their_sizes_differ_widely():
    frame = pd.DataFrame(
        {"a": [124.1, 389.034], "b": [1.5, 2.0], "c": [0.5, 7e-9], "d": [None, 3.0]}
    )
    assert list(map(list, zip(*Table(frame).text().values(), strict=True))) == [
        ["124.10", "1.5", "0.5", ""],
        ["389.03", "2.0", "7e-09", "3"],
    ]
