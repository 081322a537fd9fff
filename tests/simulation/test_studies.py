import json
import math
import os
import runpy
import shutil
import signal
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dilithium_lab as dl
from dilithium_lab._folders import locked
from dilithium_lab._text import printable
from dilithium_lab.simulation.counting import CountingJob
from dilithium_lab.simulation.user_code import digest

STUDY = {
    "schemes": ["ML-DSA-44"],
    "strategies": ["reference", "tail-reuse"],
    "signatures": 60,
    "seed": 1,
    "keys": 8,
}
FORMAT_1 = Path(__file__).parent / "format-1"


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    files = (path for path in files if path.name != ".lock")  # Older filelocks touch it.
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def table(folder):
    return (folder / "results.csv").read_bytes()


@pytest.fixture
def signed(monkeypatch):
    """The length of every chunk that is counted."""
    lengths, tally = [], CountingJob.tally

    def spy(job, start, stop):
        lengths.append(stop - start)
        return tally(job, start, stop)

    monkeypatch.setattr(CountingJob, "tally", spy)
    return lengths


def test_the_command_writes_tables_a_figure_and_a_manifest(cli, tmp_path):
    Path("s.toml").write_text(
        'title = "<b>$x$"\nschemes = ["ml-dsa-44"]\nsignatures = 1e2\nseed = 4\n'
        '[parameters]\ngamma1 = ["2^17", "2^19"]'
    )
    assert "ML-DSA-44(gamma1=524288)" in cli("run", "s.toml", "--out", "a/b").stdout
    found = dl.load_results("a/b")
    run = dl.simulate("ML-DSA-44(gamma1=2^19)", 100, seed=4)
    cell = found.results[found.results["gamma1"] == 2**19].set_index("quantity")
    pd.testing.assert_frame_equal(cell[["value", "low", "high", "error"]], run.to_frame())
    assert found.attempts.groupby("scheme")["signatures"].sum().tolist() == [100, 100]
    assert found.summary.loc[(run.scheme.name, "fastest"), "attempts"] == run.mean_attempts
    assert "attempts_low" in pd.read_csv("a/b/tables/summary.csv")
    assert found.manifest["version"] == dl.__version__
    assert (tmp_path / "a/b/figures/summary.png").read_bytes().startswith(b"\x89PNG")
    for page in (Path("a/b/index.html").read_text(), found._repr_html_()):
        assert "&lt;b&gt;$x$" in page
        assert "<b>$" not in page
    curve = found.plot("Keccak").axes[0].lines[0]
    assert list(curve.get_xdata()) == [2**17, 2**19]


def test_a_page_cut_short_by_a_full_disk_is_written_again(tmp_path):
    old = shutil.copytree(FORMAT_1, tmp_path / "old")
    (old / "index.html").touch()
    found = dl.run_study(dl.load_results(old).manifest["study"], old)
    assert "tail-reuse" in (old / "index.html").read_text()
    labels = found.plot("attempts").axes[0].get_yticklabels()
    assert [label.get_text() for label in labels] == ["reference", "tail-reuse"]


def test_a_mistake_stops_the_command_before_any_work(cli):
    Path("s.toml").write_text('schemes = ["ML-DSA-44", "ML-DSA-66"]\nsignatures = 1e9')
    assert "did you mean 'ML-DSA-65'" in cli("run", "s.toml", "--out", "out", code=2).stderr
    assert "No such file" in cli("run", "none.toml", "--out", "out", code=2).stderr
    assert not Path("out").exists()


@pytest.mark.usefixtures("no_report")
class TestFolders:
    def test_results_are_byte_identical_however_they_were_reached(self, tmp_path, signed, backend):
        dl.run_study(STUDY, tmp_path / "once", backend="ref", workers=1)
        dl.run_study(STUDY | {"signatures": 25}, tmp_path / "twice", backend=backend, workers=3)
        signed.clear()
        dl.run_study(STUDY | {"title": "Renamed"}, tmp_path / "twice")
        assert sum(signed) == 2 * 35
        assert table(tmp_path / "twice") == table(tmp_path / "once")

    @pytest.mark.parametrize(
        "change", [{"seed": 2}, {"keys": 9}, {"strategies": ["reference"]}, {"bias": True}]
    )
    def test_another_studys_folder_is_refused_untouched(self, tmp_path, change):
        dl.run_study(STUDY, tmp_path)
        before = snapshot(tmp_path)
        with pytest.raises(ValueError, match=f"another study, which differs in {min(change)};"):
            dl.run_study(STUDY | change, tmp_path)
        assert snapshot(tmp_path) == before

    def test_a_folder_in_use_is_refused_untouched(self, tmp_path):
        dl.run_study(STUDY, tmp_path)
        with locked(tmp_path):
            before = snapshot(tmp_path)
            with pytest.raises(ValueError, match="in use by another run"):
                dl.run_study(STUDY | {"signatures": 70}, tmp_path)
            assert snapshot(tmp_path) == before

    @pytest.mark.parametrize("name", ["results.csv", "manifest.json", "index.html"])
    def test_someone_elses_files_are_never_overwritten(self, tmp_path, name):
        (tmp_path / name).write_text('{"mine": 1}')
        before = snapshot(tmp_path)
        with pytest.raises(ValueError, match=f"holds {name}, which is not from this study"):
            dl.run_study(STUDY, tmp_path)
        with pytest.raises(ValueError, match="is a file"):
            dl.run_study(STUDY, tmp_path / name)
        assert snapshot(tmp_path) == before

    @pytest.mark.parametrize("name", ["results.csv", "manifest.json"])
    def test_a_damaged_file_is_noticed_and_restored_from_the_chunks(self, tmp_path, signed, name):
        first = dl.run_study(STUDY, tmp_path)
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-9])
        with pytest.raises(ValueError, match=name):
            dl.load_results(tmp_path)
        signed.clear()
        dl.run_study(STUDY, tmp_path)
        assert signed == []
        assert dl.load_results(tmp_path).results.equals(first.results)

    def test_results_load_after_a_checkout_changed_their_line_ends(self, tmp_path):
        first = dl.run_study(STUDY, tmp_path)
        for path in [*tmp_path.glob("*.csv"), tmp_path / "manifest.json"]:
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
        assert dl.load_results(tmp_path).results.equals(first.results)

    def test_an_unfinished_study_says_so(self, tmp_path, monkeypatch):
        monkeypatch.setattr(CountingJob, "tally", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            dl.run_study(STUDY, tmp_path)
        with pytest.raises(ValueError, match="not finished; run it again"):
            dl.load_results(tmp_path)

    def test_a_folder_of_format_1_opens_and_continues(self, tmp_path, signed):
        """The folder is a stored release's output. Never regenerate it."""
        old = shutil.copytree(FORMAT_1, tmp_path / "old")
        study = dl.load_results(old).manifest["study"]
        assert dl.load_results(old).summary["attempts"].tolist() == [4.8, 3.825]
        dl.run_study(study | {"signatures": 50}, old)
        assert sum(signed) == 2 * (50 - 40)
        dl.run_study(study | {"signatures": 50}, tmp_path / "new")
        assert table(old) == table(tmp_path / "new")

    @pytest.mark.parametrize("change", [{"backends": None}, {"study": {}}, {"sha256": []}])
    def test_an_edited_manifest_is_named(self, tmp_path, change):
        manifest = json.loads((FORMAT_1 / "manifest.json").read_text()) | change
        (tmp_path / "manifest.json").write_text(json.dumps(manifest))
        with pytest.raises(ValueError, match=r"no readable manifest\.json"):
            dl.load_results(tmp_path)

    def test_a_later_format_is_refused(self, tmp_path):
        manifest = json.loads((FORMAT_1 / "manifest.json").read_text()) | {"format": 2}
        (tmp_path / "manifest.json").write_text(json.dumps(manifest))
        for use in (dl.load_results, lambda folder: dl.run_study(STUDY, folder)):
            with pytest.raises(ValueError, match=r"has format 2.*upgrade"):
                use(tmp_path)

    def test_bias_statistics_are_those_of_leakage(self, tmp_path):
        study = STUDY | {"strategies": ["p=0"], "signatures": 400, "bias": True}
        row = dl.run_study(study, tmp_path).summary.iloc[0]
        alone = dl.leakage("ML-DSA-44", signatures=400, strategy="p=0", seed=1, keys=8)
        assert row["edge_sigma"] == pytest.approx(alone.edge_sigma)
        assert row["correlation_sigma"] == pytest.approx(alone.correlation_sigma)


@pytest.mark.usefixtures("no_report")
class TestOwnExperiments:
    @pytest.mark.parametrize("keys", [1, 8])
    def test_it_sees_the_same_signatures_and_gets_the_same_intervals(self, tmp_path, keys):
        def lengths(signer, messages):
            found = np.array([len(signer.trace(message)) for message in messages])
            return {"=length": found, "never": found < 0}

        found = dl.run_study(STUDY | {"keys": keys}, tmp_path, measure=lengths, workers=1)
        rows = found.results.set_index("quantity")[["value", "low", "high"]]
        assert np.array_equal(rows.loc["=length"], rows.loc["attempts"])
        assert (rows.loc["never", "high"] > 0.01).all()
        assert "=length" in repr(found)

    def test_an_edited_function_is_run_again_and_another_is_refused(self, tmp_path):
        def scaled(factor):
            return lambda signer, messages: {"x": [factor] * len(messages)}

        def another(signer, messages):
            return {"x": [2] * len(messages)}

        study = STUDY | {"strategies": "fastest", "signatures": 16}
        for factor, redone in ((2, False), (2, False), (3, True), (2, False)):
            with warnings.catch_warnings(record=True, action="always") as said:
                found = dl.run_study(study, tmp_path, measure=scaled(factor))
            assert found.summary["x"].iloc[0] == factor
            assert any("is done again" in str(each.message) for each in said) == redone
        for measure in (another, None):
            with pytest.raises(ValueError, match="differs in measure"):
                dl.run_study(study, tmp_path, measure=measure)

    def test_floats_and_vectors_add_up_exactly_in_any_chunks(self, tmp_path):
        def wild(messages):
            numbers = np.array([int.from_bytes(message[-8:], "little") for message in messages])
            return np.sin(numbers) * 10.0 ** (numbers % 40 - 30)

        def measure(signer, messages):
            return {"x": wild(messages), "v": np.outer(wild(messages), [1, -1e-200, 0])}

        one, many = (
            dl.run_study(STUDY, tmp_path / str(n), measure=measure, workers=n) for n in (1, 3)
        )
        assert one.results.equals(many.results)
        count = STUDY["signatures"]
        mean = math.fsum(wild([n.to_bytes(8, "little") for n in range(count)])) / count
        found = one.summary[["x", "v[0]", "v[1]", "v[2]"]].iloc[0].tolist()
        assert found == pytest.approx([mean, mean, -1e-200 * mean, 0], rel=1e-9, abs=0)

    @pytest.mark.parametrize(
        ("measure", "message"),
        [
            ("len", "must be a function"),
            (lambda signer, messages: None, "must return a dict"),
            (lambda signer, messages: {"x": 1}, "one value of 'x' for each"),
            (lambda signer, messages: {"x": [math.nan] * len(messages)}, "no NaN"),
            (lambda signer, messages: {"lifetime_1": [1] * len(messages)}, "rename it"),
            (lambda signer, messages: {"x": [2**62] * len(messages)}, "below 2"),
            (lambda signer, messages: {"caveats": [1] * len(messages)}, "rename it"),
            (lambda signer, messages: {"attempts": [1] * len(messages)}, "rename it"),
        ],
    )
    def test_a_faulty_function_is_refused_before_any_work(self, tmp_path, measure, message):
        with pytest.raises((ValueError, TypeError), match=message):
            dl.run_study(STUDY, tmp_path / "out", measure=measure)
        assert not (tmp_path / "out").exists()

    def test_the_example_counts_hints(self, tmp_path, repository):
        runpy.run_path(str(repository / "experiments/hint_weight.py"))["main"](tmp_path, "40")
        for (scheme, _), mean in dl.load_results(tmp_path).summary["hints"].items():
            weights = dl.theory.loop(scheme).hint_weights
            assert mean == pytest.approx(weights @ np.arange(len(weights)), abs=5)


@pytest.mark.slow
@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_run_continues(cli_command, tmp_path, wait_until, signed, stop, status):
    path, out = tmp_path / "s.toml", tmp_path / "out"
    path.write_text('schemes = ["ML-DSA-44"]\nstrategies = ["minimal-memory"]\nsignatures = 1e9')
    words = [*cli_command, "run", path, "--out", out, "--workers", "1"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: any(out.glob("chunks/*/*.chunk")) or process.poll() is not None)
            with pytest.raises(ValueError, match="in use by another run"):
                dl.run_study(path, out)
            process.send_signal(stop)
            assert "Traceback" not in process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert process.returncode == status

    (segment,) = out.glob("chunks/*/*.chunk")
    ((_, saved),) = json.loads(segment.read_bytes().partition(b"\n")[0])["spans"]
    path.write_text(path.read_text().replace("1e9", str(saved + 20)))
    dl.run_study(path, out)
    assert sum(signed) == 20
    dl.run_study(path, tmp_path / "unbroken")
    assert table(out) == table(tmp_path / "unbroken")


@pytest.mark.parametrize(
    "make",
    [np.int64, lambda n: [n], lambda n: {"a": {n}}, lambda n: np.insert(np.zeros(2000), 999, n)],
)
def test_a_measure_is_bound_to_the_data_that_it_reads(make):
    def reading(data):
        return digest(lambda signer, messages: data)

    assert reading(make(1)) == reading(make(1)) != reading(make(2))


def test_a_quantity_that_only_some_calls_give_is_refused(tmp_path):
    def measure(signer, messages):
        return {f"index {messages[0][-8]}": [1] * len(messages)}

    with pytest.raises(ValueError, match="only some calls"):
        dl.run_study(STUDY, tmp_path / "out", measure=measure)


def test_a_file_name_that_is_not_utf_8_still_gives_a_page(cli):
    name = os.fsdecode(b"gr\xf6sse.toml")
    Path(name).write_text('schemes = "ML-DSA-44"\nsignatures = 8')
    cli("run", name, "--out", "~no-such-user")
    assert "gr\ufffdsse" in Path("~no-such-user/index.html").read_text(encoding="utf-8")


@pytest.mark.usefixtures("no_report")
def test_a_title_cannot_steer_the_terminal(tmp_path):
    found = dl.run_study(STUDY | {"title": "a\x1b[2J"}, tmp_path / "out")
    assert repr(found).startswith(r"a\x1b[2J: measured")


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize("names", [["0.50", "01"], ["True", "NA"], ["=x", "\x1b[2J"]])
def test_a_variants_name_stays_text(tmp_path, names):
    study = {"schemes": ["ML-DSA-44"], "signatures": 8, "strategies": list(map(dl.Variant, names))}
    dl.run_study(study, tmp_path, measure=lambda _, given: {"1.0": [1] * len(given)}, workers=1)
    found = dl.load_results(tmp_path)
    assert list(found.summary["1.0"].index.get_level_values("strategy")) == list(
        map(printable, names)
    )
    assert all("\x1b" not in text for text in (str(found), found.to_csv(), found.to_latex()))


def test_a_manifest_of_very_many_quantities_opens(tmp_path):
    old = shutil.copytree(FORMAT_1, tmp_path / "old")
    manifest = json.loads((old / "manifest.json").read_text())
    manifest["measured"] = [f"{'a long name ' * 20}[{n}]" for n in range(20_000)]
    (old / "manifest.json").write_text(json.dumps(manifest))
    assert dl.load_results(old).manifest == manifest


@pytest.mark.parametrize("name", ["", "a\rb", "a\0"])
def test_a_name_that_its_table_would_lose_is_refused_before_the_work(name, tmp_path):
    study = {"schemes": ["ML-DSA-44"], "signatures": 8}
    with pytest.raises(ValueError, match="cannot hold"):
        dl.run_study(study, tmp_path, measure=lambda _, messages: {name: [1] * len(messages)})
    assert not list(tmp_path.iterdir())
