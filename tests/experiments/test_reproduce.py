"""`reproduce`, from the command line and from Python."""

import hashlib
import json
import re
import shutil

import pandas as pd
import pytest

import dilithium_lab as dl
from dilithium_lab.experiments import load, manifest, registry
from dilithium_lab.experiments.claims import published
from dilithium_lab.experiments.claims.findings import Finding, NotRun, Observations
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.registry import Artifact, Paper
from dilithium_lab.results import style
from dilithium_lab.results.statistics import Mapped, Quantile, Rounds
from dilithium_lab.simulation import workload

CONTRACT = [
    *("artifact", "scheme", "quantity", "published", "model"),
    *("measured", "low", "high", "verdict", "note"),
]


@pytest.fixture
def made_up(monkeypatch, tmp_path):
    """Replaces the papers by one whose artifacts each print x = 2."""

    def install(draw=None, **experiments):
        artifacts = [Artifact(name, name, run, draw) for name, run in experiments.items()]
        monkeypatch.setattr(registry, "papers", lambda: [Paper("toy", "Toy", "", artifacts)])
        rows = "".join(f"{name},s,x,2,Table 1\n" for name in experiments)
        (tmp_path / "toy.csv").write_text("artifact,scheme,quantity,value,source\n" + rows)
        monkeypatch.setattr(published, "FOLDER", tmp_path)

    return install


def sound(lab):
    return Observations([Finding("s", "x", model=2, measured=2)], {"T": pd.DataFrame({"x": [2]})})


def raising(error):
    def run(*arguments):
        raise error

    return run


def row(claims, scheme, quantity):
    return claims.set_index(["scheme", "quantity"]).loc[scheme, quantity]


def test_list_names_the_artifacts_of_every_paper(cli):
    ids = {entry["id"] for entry in cli("reproduce", "--list", "--format", "json").json}
    assert {"ravi2019/table6", "ravi2019/fig3", "ravi2019-slides/iterations"} <= ids
    assert [*registry.select(["RAVI2019_Slides/Iterations"])] == ["ravi2019-slides/iterations"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ravi2018"], "did you mean 'ravi2019'"),
        (["ravi2019/table7"], "table6"),
        (["--scale", "huge"], "quick, paper"),
        (["--backend", "sve"], "unknown back end"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(cli, tmp_path, arguments, cause):
    assert cause in cli("reproduce", *arguments, "--out", "out", code=2).stderr
    assert not (tmp_path / "out").exists()


def test_an_unusable_folder_is_refused_before_the_work(cli, tmp_path, made_up):
    made_up(a=raising(KeyboardInterrupt()))
    (tmp_path / "index.html").write_text("mine")
    assert "is a file" in cli("reproduce", "--out", "index.html", code=2).stderr
    assert "index.html, which is not from" in cli("reproduce", "--out", ".", code=2).stderr


def test_table6_finds_the_errata_and_writes_a_whole_report(cli, tmp_path, small):
    cli("reproduce", "ravi2019/table6", "--out", "out")
    out = tmp_path / "out"
    claims = pd.read_csv(out / "claims.csv")
    assert list(claims.columns[:10]) == CONTRACT
    assert claims.verdict.value_counts().to_dict() == {"reproduced": 30, "erratum": 14}
    typo = row(claims, "Dilithium2-R2", "Scenario 3, 99%, unpacked")
    assert (typo.published, typo.model, typo.measured, typo.verdict) == (309, 298, 298, "erratum")
    assert row(claims, "Dilithium4-R2", "Scenario 3, 90%, packed").convention == 90.875

    html = (out / "index.html").read_text("utf-8")
    assert [source[:15] for source in re.findall(r'src="([^"]*)"', html)] == 2 * ["data:image/png;"]
    links = re.findall(r'href="([^"]*)"', html)
    assert all(f'id="{to[1:]}"' in html if to[0] == "#" else (out / to).is_file() for to in links)
    assert {to.rpartition(".")[2] for to in links} >= {"csv", "tex", "pdf", "png"}
    assert "dilithium-lab reproduce ravi2019/table6" in html
    table = pd.read_csv(out / "tables/ravi2019-table6-paper.csv").set_index(["row", "source"])
    assert table.shape == (8, 11)
    assert table.loc["Dilithium2", "No packing (KiB): Scenario 3, 99%"].tolist() == [309, 298]

    facts = json.loads((out / "manifest.json").read_text())
    assert all(facts[name] for name in ("version", "seed", "cpu", "compiler", "backend", "numpy"))
    assert {"qemu", "cross_compiler", "compiler_flags", "load_average"} <= facts.keys()
    assert facts["command"].startswith("dilithium-lab reproduce ravi2019/table6 --scale=quick")
    written = {
        p.relative_to(out).as_posix(): p for p in out.rglob("[!.]*.*") if p.stem != "manifest"
    }
    assert facts["sha256"] == {
        n: hashlib.sha256(p.read_bytes()).hexdigest() for n, p in written.items()
    }


def test_a_wrong_published_value_changes_its_verdict(monkeypatch, tmp_path, small):
    def verdict():
        return row(dl.reproduce("ravi2019/fig3").claims, "Dilithium3-R2", "mean attempts").verdict

    assert verdict() == "reproduced"
    copy = shutil.copytree(published.FOLDER, tmp_path / "data") / "ravi2019.csv"
    copy.write_text(copy.read_text("utf-8").replace("attempts,6.6,", "attempts,6.4,"), "utf-8")
    monkeypatch.setattr(published, "FOLDER", copy.parent)
    assert verdict() == "failed"  # no cause is on record


def test_a_broken_signer_fails_the_run(cli, monkeypatch, tmp_path, small, drawn):
    class Lenient(workload.Configuration):
        """The C core checks both norms against bounds that are too wide."""

        def __init__(self, *arguments, **keywords):
            super().__init__(*arguments, **keywords)
            self.c.params.beta //= 2

    monkeypatch.setattr(workload, "Configuration", Lenient)
    # A seed of its own, since expanded keys are cached by seed.
    run = cli("reproduce", "ravi2019/fig3", "--seed", "666", "--out", "out", code=1)
    claims = pd.read_csv(tmp_path / "out/claims.csv")
    assert row(claims, "Dilithium3-R2", "mean attempts").verdict == "failed"
    assert "failed: ravi2019/fig3 Dilithium3-R2 mean attempts" in run.stderr


def test_the_seed_alone_fixes_the_numbers(small):
    def numbers(seed, backend):
        return dl.reproduce("ravi2019/fig3", seed=seed, backend=backend).claims[CONTRACT]

    first, *others = (numbers(3, backend) for backend in dl.backends())
    assert all(map(first.equals, others))
    assert not first.equals(numbers(4, None))


def test_a_broken_or_impossible_experiment_loses_nothing_else(cli, tmp_path, made_up):
    made_up(a=raising(ValueError("oops")), b=raising(NotRun("install qemu")), c=sound)
    cli("reproduce", "--out", "out", code=1)
    claims = pd.read_csv(tmp_path / "out/claims.csv")
    assert list(claims.verdict) == ["failed", "not-run", "reproduced"]
    assert list(claims.note[:2]) == ["The experiment raised ValueError: oops", "install qemu"]
    assert (tmp_path / "out/tables/toy-c.tex").exists()
    cli("reproduce", "toy/b", "--out", "other", code=0)


@pytest.mark.parametrize("when", ["drawn", "saved"])
def test_a_broken_figure_keeps_its_numbers(monkeypatch, tmp_path, made_up, when):
    made_up(draw=raising(KeyError("column")) if when == "drawn" else lambda *_: "a figure", a=sound)
    monkeypatch.setattr(style, "save", raising(ValueError("bad label")))
    found = dl.reproduce(out=tmp_path / "out")
    assert list(found.claims.verdict) == ["reproduced", "failed"]
    assert {path.stem for path in tmp_path.glob("out/tables/*")} == {"toy-a", "toy-a-claims"}


@pytest.mark.parametrize("progress", [False, True])
def test_long_steps_show_a_bar_only_if_bars_are_wanted(made_up, progress):
    shown = []
    made_up(a=lambda lab: shown.append(lab.options["progress"]) or sound(lab))
    dl.reproduce(scale="paper", progress=progress)
    assert shown == [progress]


def test_a_paper_scale_run_continues_where_it_stopped(tmp_path, made_up):
    seeds = []

    def first(lab):
        seeds.append(lab.seed)
        findings = [
            Finding("s", "x", model=2, measured=Quantile((1, 2, 3), (10, 80, 10), 0.5)),
            Finding("s", "y", model=2, measured=Mapped(Rounds((0.9, 1.1, 1.0), 3), factor=2)),
        ]
        return Observations(findings, {"T": pd.DataFrame({"x": [1 / 3, None], "name": ["a", "b"]})})

    def run(second, seed=1):
        made_up(a=first, b=second)
        claims = dl.reproduce(out=tmp_path / "out", scale="paper", seed=seed).claims
        return claims.to_csv(), (tmp_path / "out/tables/toy-a.csv").read_text()

    for seed in (2, 1):  # what another seed left behind is not used
        with pytest.raises(KeyboardInterrupt):
            run(raising(KeyboardInterrupt()), seed)
    resumed = run(sound)
    assert seeds == [2, 1]
    assert run(sound) == resumed
    assert seeds == [2, 1, 1]  # a finished run is measured afresh


@pytest.mark.parametrize(("change", "runs"), [("nothing", 1), ("code", 2), ("numbers", 2)])
def test_checkpoints_follow_the_code_and_the_numbers(monkeypatch, tmp_path, made_up, change, runs):
    stores = []
    made_up(a=lambda lab: stores.append(lab.store) or sound(lab), b=raising(KeyboardInterrupt()))
    for step in "12":
        monkeypatch.setattr(manifest, "code_digest", lambda step=step: step * (change == "code"))
        (tmp_path / "other.csv").write_text(step * (change == "numbers"))
        with pytest.raises(KeyboardInterrupt):
            dl.reproduce(out=tmp_path / "out", scale="paper")
    assert len(stores) == len(set(stores)) == runs


def test_a_busy_machine_is_named_and_only_its_timings_are_taken_again(tmp_path, made_up):
    complaints, others = ["", "Too busy."], []

    def timed(lab):
        return Observations([Finding("s", "x", measured=2, method="timed", busy=complaints.pop())])

    made_up(a=timed, b=lambda lab: others.append(1) or sound(lab))
    busy = dl.reproduce(out=tmp_path / "out", scale="paper")
    assert list(busy.claims.verdict) == ["inconclusive", "reproduced"]
    assert busy.manifest["too_busy"] == ["toy/a"]
    assert "too busy" in busy.to_latex()
    assert "too busy to judge" in busy.page.read_text("utf-8")
    idle = dl.reproduce(out=tmp_path / "out", scale="paper")
    assert (idle.claims.verdict[0], idle.manifest["too_busy"], others) == ("same-trend", [], [1])


@pytest.mark.parametrize(
    ("taken", "disturbed", "words"), [(50, 0.01, ""), (500, 0, "50% of its cores"), (0, 0.3, "30%")]
)
def test_the_load_of_other_programs_is_seen(monkeypatch, tmp_path, taken, disturbed, words):
    monkeypatch.setattr(load, "_STAT", tmp_path / "stat")
    monkeypatch.setattr(load.os, "times", lambda: (0, 0, 0, 0, 0))
    assert load.Load().complaint() == ""  # where the system does not tell
    (tmp_path / "stat").write_text("cpu  0 0 0 0 0 0 0 0 0 0\ncpu0 0")
    watch = load.Load()
    (tmp_path / "stat").write_text(f"cpu  {taken} 0 0 {1000 - taken} 0 0 0 0 0 0\ncpu0 0")
    complaint = watch.complaint(disturbed)
    assert words in complaint
    assert bool(complaint) == bool(words)


def test_a_second_run_into_one_folder_is_refused(tmp_path, made_up):
    def second(lab):
        with pytest.raises(ValueError, match="in use by another run"):
            dl.reproduce("toy/b", tmp_path / "out")
        return sound(lab)

    made_up(a=second, b=sound)
    assert dl.reproduce("toy/a", tmp_path / "out").ok
    assert dl.reproduce(out=tmp_path / "out").ok


@pytest.mark.slow
def test_a_report_of_the_last_release_is_replaced(tmp_path, repository, small, drawn):
    out = shutil.copytree(repository / "tests/released/0e761a3/report", tmp_path / "out")
    assert dl.reproduce(["ravi2019/table6", "bos2022/tail"], out).ok


def contents(out):
    return {path: path.read_bytes() for path in out.rglob("[!.]*") if path.is_file()}


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("manifest.json", '{"format": 1, "identity": "of a study"}'),
        ("manifest.json", "[1"),
        ("claims.csv", "my,own\n1,2\n"),
        ("tables/toy-mine.csv", "1"),
        ("checkpoints/model.pt", "1"),
    ],
)
def test_a_folder_with_other_files_is_refused(cli, tmp_path, made_up, name, text, earlier):
    made_up(a=lambda lab: Observations([Finding("s", "x", model=2)]), draw=lambda *_: None)
    out = tmp_path / "out"
    if earlier:
        cli("reproduce", "--out", "out")
    (out / name).parent.mkdir(parents=True, exist_ok=True)
    (out / name).write_text(text)
    before = contents(out)
    assert "use another folder" in cli("reproduce", "--out", "out", code=2).stderr
    assert contents(out) == before


@pytest.mark.parametrize("released", [False, True])
def test_a_report_may_grow_but_not_shrink(cli, tmp_path, made_up, released):
    made_up(a=sound, b=sound, draw=lambda *_: None)
    out = tmp_path / "out"
    cli("reproduce", "toy/a", "--out", "out")
    if released:  # 0.1.0 listed neither its files nor its artifacts
        facts = json.loads((out / "manifest.json").read_text())
        del facts["files"], facts["artifacts"]
        (out / "manifest.json").write_text(json.dumps(facts))
        (out / "headlines.csv").unlink()
    assert "would drop" in cli("reproduce", "toy/b", "--out", "out", code=2).stderr
    cli("reproduce", "--out", "out")
    before = contents(out)
    assert "toy/b, which" in cli("reproduce", "toy/a", "--out", "out", code=2).stderr
    assert contents(out) == before


def test_the_page_opens_with_the_headlines(cli, tmp_path, made_up):
    made_up(a=sound, draw=lambda *_: None)
    rows = "artifact,scheme,quantity,value,source,headline,topic\na,s,x,2,p. 1,x is <2>,repetitions"
    (tmp_path / "toy.csv").write_text(rows)
    printed = cli("reproduce", "--out", "out").stdout
    assert printed == f"{dl.reproduce()}\n"
    assert "x is <2>" in printed
    assert "toy: 1 of the 1 numbers" in printed
    table = pd.read_csv(tmp_path / "out/headlines.csv")
    assert table.iloc[0, :5].to_dict() == {
        "paper": "toy",
        "claim": "x is <2>",
        "published": 2,
        "ours": 2,
        "verdict": "reproduced",
    }
    html = (tmp_path / "out/index.html").read_text("utf-8")
    parts = ["1 of the 1 numbers", "distribution of repetitions", "x is &lt;2&gt;", "<h2>Summary"]
    assert sorted(parts, key=html.index) == parts
    assert table.topic.tolist() == ["repetitions"]
    assert "commit" in json.loads((tmp_path / "out/manifest.json").read_text())


def test_a_slower_back_end_rules_out_the_faster_ones():
    lab = Lab(backend="ref")
    assert not lab.lacking("ref")
    with pytest.raises(NotRun, match="needs the avx2 back end"):
        lab.require("avx2")


@pytest.mark.slow
@pytest.mark.usefixtures("small", "in_process", "one_emulation")
@pytest.mark.parametrize("paper", ["ravi2019", "ravi2019-slides"])
def test_every_artifact_of_ravis_runs_and_is_drawn(paper, monkeypatch, tmp_path, drawn):
    fewer = {(120, 10): (12, 1), (96, 8): (24, 2), 10_000: 1_000}
    monkeypatch.setattr(Lab, "size", lambda lab, quick, paper: fewer.get(quick, quick))
    found = dl.reproduce(paper, tmp_path)
    assert found.claims[found.claims.verdict == "failed"].note.tolist() == []
    not_run = set(found.claims[found.claims.verdict == "not-run"].artifact)
    artifacts = registry.select([paper]).items()
    assert drawn == {i.replace("/", "-") for i, a in artifacts if a.draw and i not in not_run}
