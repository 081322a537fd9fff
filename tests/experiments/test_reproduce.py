"""`reproduce`, from the command line and from Python."""

import json
import re
import shutil

import pandas as pd
import pytest

import dilithium_lab as dl
from dilithium_lab.experiments import folder, registry, runner
from dilithium_lab.experiments.claims import published
from dilithium_lab.experiments.claims.findings import Finding, NotRun, Result
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.registry import Artifact, Paper
from dilithium_lab.results.statistics import Mapped, Quantile, Rounds
from dilithium_lab.simulation import workload

CONTRACT = [
    *("artifact", "scheme", "quantity", "published", "model"),
    *("measured", "low", "high", "verdict", "note"),
]


@pytest.fixture
def small(monkeypatch):
    """A tenth of the quick scale's signatures."""
    simulate = Lab.simulate
    monkeypatch.setattr(Lab, "simulate", lambda lab, s, n, *rest: simulate(lab, s, n // 10, *rest))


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
    return Result([Finding("s", "x", model=2, measured=2)], {"T": pd.DataFrame({"x": [2]})})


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
    assert "not a dilithium-lab report" in cli("reproduce", "--out", ".", code=2).stderr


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
    assert [source[:15] for source in re.findall(r'src="([^"]*)"', html)] == ["data:image/png;"]
    links = re.findall(r'href="([^"]*)"', html)
    assert all(f'id="{to[1:]}"' in html if to[0] == "#" else (out / to).is_file() for to in links)
    assert {to.rpartition(".")[2] for to in links} >= {"csv", "tex", "pdf", "png"}
    assert "dilithium-lab reproduce ravi2019/table6" in html
    manifest = json.loads((out / "manifest.json").read_text())
    assert all(manifest[name] for name in ("version", "seed", "cpu", "compiler", "backend"))


def test_a_wrong_published_value_changes_its_verdict(monkeypatch, tmp_path, small):
    def verdict():
        return row(dl.reproduce("ravi2019/fig3").claims, "Dilithium3-R2", "mean attempts").verdict

    assert verdict() == "reproduced"
    copy = shutil.copytree(published.FOLDER, tmp_path / "data") / "ravi2019.csv"
    copy.write_text(copy.read_text("utf-8").replace("attempts,6.6,", "attempts,6.4,"), "utf-8")
    monkeypatch.setattr(published, "FOLDER", copy.parent)
    assert verdict() == "erratum"


def test_a_broken_signer_fails_the_run(cli, monkeypatch, tmp_path, small):
    class Lenient(workload.Configuration):
        """The C core checks both norms against bounds that are too wide."""

        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.c.params.beta //= 2

    monkeypatch.setattr(workload, "Configuration", Lenient)
    # A seed of its own, since expanded keys are cached by seed.
    run = cli("reproduce", "ravi2019/fig3", "--seed", "666", "--out", "out", code=1)
    claims = pd.read_csv(tmp_path / "out/claims.csv")
    assert row(claims, "Dilithium3-R2", "mean attempts").verdict == "failed"
    assert "failed: ravi2019/fig3 Dilithium3-R2 mean attempts" in run.stderr


def test_the_seed_alone_fixes_the_numbers(vector_backend, small):
    def numbers(seed, backend):
        return dl.reproduce("ravi2019/fig3", seed=seed, backend=backend).claims[CONTRACT]

    assert numbers(3, vector_backend).equals(numbers(3, None))
    assert not numbers(3, None).equals(numbers(4, None))


def test_a_broken_or_impossible_experiment_loses_nothing_else(cli, tmp_path, made_up):
    made_up(a=raising(ValueError("oops")), b=raising(NotRun("install qemu")), c=sound)
    cli("reproduce", "--out", "out", code=1)
    claims = pd.read_csv(tmp_path / "out/claims.csv")
    assert list(claims.verdict) == ["failed", "not-run", "reproduced"]
    assert list(claims.note[:2]) == ["The experiment raised ValueError: oops", "install qemu"]
    assert (tmp_path / "out/tables/toy-c.tex").exists()
    cli("reproduce", "toy/b", "--out", "other", code=0)


def test_a_broken_figure_keeps_its_numbers(tmp_path, made_up):
    made_up(draw=raising(KeyError("column")), a=sound)
    found = dl.reproduce(out=tmp_path / "out")
    assert list(found.claims.verdict) == ["reproduced", "failed"]
    assert (tmp_path / "out/tables/toy-a.csv").exists()


def test_a_paper_scale_run_continues_where_it_stopped(tmp_path, made_up):
    seeds = []

    def first(lab):
        seeds.append(lab.seed)
        findings = [
            Finding("s", "x", model=2, measured=Quantile((1, 2, 3), (10, 80, 10), 0.5)),
            Finding("s", "y", model=2, measured=Mapped(Rounds((0.9, 1.1, 1.0), 3), factor=2)),
        ]
        return Result(findings, {"T": pd.DataFrame({"x": [1 / 3, None], "name": ["a", "b"]})})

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


@pytest.mark.parametrize(("change", "runs"), [("version", 1), ("code", 2)])
def test_checkpoints_follow_the_code_and_not_the_version(
    monkeypatch, tmp_path, made_up, change, runs
):
    stores = []
    made_up(a=lambda lab: stores.append(lab.store) or sound(lab), b=raising(KeyboardInterrupt()))
    source = tmp_path / "package" / "loop.py"
    source.parent.mkdir()
    monkeypatch.setattr(folder, "_PACKAGE", source.parent)
    for step in "12":
        source.write_text(step if change == "code" else "")
        monkeypatch.setattr(runner, "__version__", step if change == "version" else "")
        with pytest.raises(KeyboardInterrupt):
            dl.reproduce(out=tmp_path / "out", scale="paper")
    assert len(stores) == len(set(stores)) == runs


def contents(out):
    return {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}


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
    made_up(a=lambda lab: Result([Finding("s", "x", model=2)]), draw=lambda *_: None)
    out = tmp_path / "out"
    if earlier:
        cli("reproduce", "--out", "out")
    (out / name).parent.mkdir(parents=True, exist_ok=True)
    (out / name).write_text(text)
    before = contents(out)
    assert "choose another folder" in cli("reproduce", "--out", "out", code=2).stderr
    assert contents(out) == before


@pytest.mark.parametrize("released", [False, True])
def test_a_report_may_grow_but_not_shrink(cli, tmp_path, made_up, released):
    made_up(a=sound, b=sound, draw=lambda *_: None)
    out = tmp_path / "out"
    cli("reproduce", "toy/a", "--out", "out")
    if released:  # 0.1.0 listed neither its files nor its artifacts
        manifest = json.loads((out / "manifest.json").read_text())
        del manifest["files"], manifest["artifacts"]
        (out / "manifest.json").write_text(json.dumps(manifest))
        (out / "headlines.csv").unlink()
    assert "would drop" in cli("reproduce", "toy/b", "--out", "out", code=2).stderr
    cli("reproduce", "--out", "out")
    before = contents(out)
    assert "toy/b, which" in cli("reproduce", "toy/a", "--out", "out", code=2).stderr
    assert contents(out) == before


def test_the_page_opens_with_the_headlines(cli, tmp_path, made_up):
    made_up(a=sound, draw=lambda *_: None)
    rows = "artifact,scheme,quantity,value,source,headline\na,s,x,2,Abstract,x is <2>\n"
    (tmp_path / "toy.csv").write_text(rows)
    assert "x is <2>" in cli("reproduce", "--out", "out").stdout
    table = pd.read_csv(tmp_path / "out/headlines.csv")
    assert table.iloc[0, :5].to_dict() == {
        "paper": "toy",
        "claim": "x is <2>",
        "published": 2,
        "ours": 2,
        "verdict": "reproduced",
    }
    html = (tmp_path / "out/index.html").read_text("utf-8")
    assert html.index("x is &lt;2&gt;") < html.index("<h2>Summary")
    assert "commit" in json.loads((tmp_path / "out/manifest.json").read_text())


def test_a_slower_back_end_rules_out_the_faster_ones():
    lab = Lab(backend="ref")
    assert lab.has("ref")
    with pytest.raises(NotRun, match="needs the avx2 back end"):
        lab.require("avx2")


@pytest.mark.slow
@pytest.mark.parametrize("paper", ["ravi2019", "ravi2019-slides"])
def test_every_artifact_of_ravis_runs_and_is_drawn(paper, tmp_path, small):
    found = dl.reproduce(paper, tmp_path)
    assert found.claims[found.claims.verdict == "failed"].note.tolist() == []
    unexplained = found.claims.note.str.contains("no cause is on record")
    assert found.claims[unexplained].quantity.tolist() == []
    not_run = set(found.claims[found.claims.verdict == "not-run"].artifact)
    drawn = {path.stem for path in tmp_path.glob("figures/*.pdf")}
    assert drawn >= {
        id_.replace("/", "-") for id_ in registry.select([paper]) if id_ not in not_run
    }
