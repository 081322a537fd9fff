"""Every result offers the same things."""

import json
import pickle
import re
import subprocess
import sys

import pandas as pd
import pytest
from matplotlib.figure import Figure

import dilithium_lab as dl
from dilithium_lab.microcontroller.boards import missing_tools
from dilithium_lab.results.tables import Table

SCHEME = "ML-DSA-44"
KEY = dl.scheme(SCHEME).keygen(bytes(32))
STUDY = {"schemes": [SCHEME], "strategies": ["reference", "tail-reuse"], "signatures": 100}


def footprint(folder):
    if remedy := missing_tools():
        pytest.skip(remedy)
    return dl.footprint(SCHEME, signatures=100)


def trace_diff(folder):
    return dl.diff_trace(KEY.trace(b"a"), {"attempt0.y": KEY.trace(b"b")[0].values["y"]})


MAKERS = {
    "CheckReport": lambda _: dl.check("ML-DSA-44", verify=lambda *arguments: True, size=0),
    "Comparison": lambda _: dl.compare(SCHEME, ["reference", "pspm"], 100, timed=12, keys=8),
    "Design": lambda _: dl.design(SCHEME, vary={"k": 4, "l": 4, "eta": 2}),
    "Diagnosis": lambda _: dl.diagnose(KEY.public_key(), KEY.sign(b"a"), b"b"),
    "Findings": lambda _: dl.find(SCHEME, min_attempts=8, count=3),
    "Footprint": footprint,
    "Leakage": lambda _: dl.leakage(SCHEME, 500, "p=0", keys=4),
    "LeakageModel": lambda _: dl.theory.leakage(SCHEME, "p=0"),
    "LoopModel": lambda _: dl.theory.loop(SCHEME),
    "MemoryBudget": lambda _: dl.theory.memory_budget(SCHEME),
    "MemoryMap": lambda _: dl.memory_map(SCHEME),
    "Plan": lambda _: dl.plan(SCHEME, 1e-6, costs={"attempt": 10}),
    "Recovery": lambda _: dl.recover(SCHEME, 100),
    "Reproduction": lambda _: dl.reproduce("bos2022/tail"),
    "Security": lambda _: dl.theory.security(SCHEME),
    "Simulation": lambda _: dl.simulate(SCHEME, 200, keys=8),
    "StudyResults": lambda folder: dl.run_study(STUDY, folder),
    "Trace": lambda _: KEY.trace(b"a"),
    "TraceDiff": trace_diff,
    "Tradeoff": lambda _: dl.leakage_tradeoff(SCHEME, 24, ["reference", "p=0"], keys=2),
}
SAMPLED = {"Comparison", "Footprint", "Leakage", "Reproduction", "Simulation", "StudyResults"}
SAMPLED |= {"Recovery", "Tradeoff"}


def test_every_exported_result_is_tested_here():
    classes = [value for name in dl.__all__ if isinstance(value := getattr(dl, name), type)]
    assert {cls.__name__ for cls in classes if issubclass(cls, dl.Result)} == {"Result", *MAKERS}


@pytest.mark.parametrize("name", MAKERS)
def test_a_result_follows_the_protocol(name, tmp_path):
    result = MAKERS[name](tmp_path)
    assert type(result) is getattr(dl, name)
    assert len(result.to_frame())
    facts = result.to_dict()
    assert isinstance(facts, dict)

    latex = result.to_latex()
    lines = [line for line in latex.splitlines() if not line.startswith(r"\multicolumn")]
    opening, _, header, _, *rows, _, closing = lines
    columns = len(re.match(r"\\begin\{tabular\}\{([lr]+)\}", opening)[1])
    assert {len(row.split(" & ")) for row in [header, *rows]} == {columns}
    assert closing == r"\end{tabular}"
    assert latex.isascii()
    assert bool(re.search(r"\\pm|low & .*high", latex)) == (name in SAMPLED)

    assert " object at 0x" not in repr(result)
    assert "<table" in result._repr_html_()

    own = result.plot()
    assert own.axes[0].has_data() or own.axes[0].texts
    left, right = (theirs := Figure()).subplots(1, 2)
    assert result.plot(ax=right) is theirs
    assert right.has_data() or right.texts
    assert not left.has_data()
    assert theirs.axes == [left, right]

    copy = pickle.loads(pickle.dumps(result))
    assert json.dumps(copy.to_dict()) == json.dumps(facts)
    pd.testing.assert_frame_equal(copy.to_frame(), result.to_frame())


WEAK = "ML-DSA-44(k=3,l=3)"
ON_A_WEAK_SET = {
    "Comparison": lambda _: dl.compare(WEAK, ["reference"], 8, timed=1, keys=2),
    "Findings": lambda _: dl.find(WEAK, min_attempts=2),
    "Leakage": lambda _: dl.leakage(WEAK, 8, keys=2),
    "LeakageModel": lambda _: dl.theory.leakage(WEAK, "p=0"),
    "LoopModel": lambda _: dl.theory.loop(WEAK),
    "MemoryBudget": lambda _: dl.theory.memory_budget(WEAK),
    "MemoryMap": lambda _: dl.memory_map(WEAK),
    "Plan": lambda _: dl.plan(WEAK, 1e-3),
    "Recovery": lambda _: dl.recover(WEAK, 8),
    "Security": lambda _: dl.theory.security(WEAK),
    "Simulation": lambda _: dl.simulate(WEAK, 8, keys=2),
    "StudyResults": lambda folder: dl.run_study({"schemes": [WEAK], "signatures": 8}, folder),
    "Trace": lambda _: dl.scheme(WEAK).keygen(bytes(32)).trace(b"a"),
    "Tradeoff": lambda _: dl.leakage_tradeoff(WEAK, 8, ["reference"], keys=2, timed=False),
}


@pytest.mark.parametrize("name", ON_A_WEAK_SET)
def test_every_rendering_carries_the_caveats(name, tmp_path):
    result = ON_A_WEAK_SET[name](tmp_path)
    printed = re.sub(r"%.*", "", result.to_latex())
    texts = [str(result), result._repr_html_(), result.to_csv(), json.dumps(result.to_dict())]
    for text in [*texts, printed, result.plot().get_suptitle()]:
        assert "Weaker than ML-DSA-44" in text


@pytest.mark.parametrize(
    ("line", "make"),
    [
        ("simulate ML-DSA-44 -n 50 --keys 2", lambda: dl.simulate(SCHEME, 50, keys=2)),
        ("leakage ML-DSA-44 -n 50 --keys 2", lambda: dl.leakage(SCHEME, 50, keys=2)),
        ("theory ML-DSA-44 --strategy fastest", lambda: dl.theory.loop(SCHEME)),
        (
            "plan ML-DSA-44 --miss 0.01 --cost attempt=2",
            lambda: dl.plan(SCHEME, 0.01, costs={"attempt": 2}),
        ),
    ],
)
def test_a_command_prints_what_python_does(cli, line, make):
    result = make()
    assert cli(*line.split()).stdout == f"{result}\n"
    assert cli(*line.split(), "--format", "latex").stdout == result.to_latex()


def test_axes_may_come_among_the_other_arguments_and_nothing_else_may():
    model, ax = dl.theory.loop(SCHEME), Figure().subplots()
    model.plot(dl.theory.loop("ML-DSA-65"), ax)
    assert len(ax.get_legend().texts) == 2
    for result in (model, KEY.trace(b"")):
        with pytest.raises(TypeError, match=r"(?i)axes"):
            result.plot("left")


def test_only_drawing_loads_matplotlib():
    program = (
        "import sys, dilithium_lab as dl\n"
        "dl.Comparison, dl.Findings, dl.Footprint, dl.MemoryMap, dl.Plan, dl.Tradeoff\n"
        "dl.simulate('ML-DSA-44', 8).to_dict(); assert 'pandas' not in sys.modules\n"
        "dl.StudyResults, repr(dl.theory.loop('ML-DSA-44')); assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_file_in_place_of_a_table_is_explained():
    with pytest.raises(ValueError, match="names a table, not a file"):
        dl.simulate("ML-DSA-44", 8, keys=1).to_csv("run.csv")


def test_a_biased_simulation_says_so_in_its_csv():
    header, row = dl.simulate("ML-DSA-44", 8, "p=0.5", keys=1).to_csv().splitlines()[:2]
    assert (header.split(",")[-1], row.split(",")[-1]) == ("kind", "biased")


def test_numbers_with_a_margin_are_set_flush_right():
    table = Table([{"name": "a", "time": "84.3 ± 1.3"}, {"name": "1", "time": "1"}])
    assert [table.is_numeric(name) for name in table.columns] == [False, True]
