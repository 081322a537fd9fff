"""`dilithium-lab bench`: its tables, its ratios and its refusals. No time is asserted."""

import csv
import io
import pickle

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.bench import suite
from dilithium_lab.bench.peers import Baseline
from dilithium_lab.bench.settings import Settings
from dilithium_lab.timing import contest, worker
from dilithium_lab.timing.contest import Timings

pytestmark = pytest.mark.usefixtures("timed_here")
TINY = ("-n", 4, "--processes", 1)


def target_rows(monkeypatch, **changes):
    """The targets if the baseline took 2, 4 and 8 µs, and everything else 1."""

    def invented(self, tasks, **_):
        times = {"ML-DSA-44": 2.0, "ML-DSA-65": 4.0, "ML-DSA-87": 8.0}
        return Timings(
            {
                t: np.full((2, 2, 1), times[t.scheme] if isinstance(t, Baseline) else 1.0)
                for t in tasks
            }
        )

    monkeypatch.setattr(Settings, "measure", invented)
    vars(settings := Settings()).update(changes)
    rows = suite.run(["targets"], settings).sections["targets"]
    return {(row["target"], row["backend"]): row for row in rows}


def test_targets_are_geometric_means_the_right_way_up(monkeypatch):
    rows = target_rows(monkeypatch, baseline="driver")
    for backend in dl.backends():
        row = rows["sign, key expansion included", backend]
        assert row["measured"].value == pytest.approx(4)
        assert list(row) == ["target", "backend", "unit", "measured", "note"]


def test_what_is_missing_is_named_and_never_claimed(monkeypatch):
    rows = target_rows(monkeypatch, baseline=None, backends=("ref",), python_peers={})
    portable = rows["sign, key expansion included", "ref"]
    assert portable["note"] == "not run: needs the baseline (make bench)"
    assert portable["measured"] is rows["sign from Python", "ref"]["measured"] is None


def test_ctrl_c_shows_the_finished_sections_with_their_caveats(cli, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(suite, "_lane_rows", interrupt)
    words = ("bench", "stages", "lanes", "--scheme", "ML-DSA-44(k=3,beta=10)", *TINY)
    printed = cli(*words, "--format", "latex", code=130).stdout
    assert "& ref &" in printed
    assert "Weaker than" in printed


def test_rows_name_the_back_end_that_really_ran(cli):
    arguments = ("--scheme", "ml_dsa_44", "--strategy", "build=plain", "--strategy", "tail-reuse")
    result = cli("bench", "strategies", "stages", *arguments, *TINY, "--format", "json").json
    assert {"cpu", "compiler"} <= set(result["machine"])
    reference, plain, reuse = result["strategies"]
    assert reference["ref_gain"] == {"value": 1, "low": 1, "high": 1}
    assert [name for name in dl.backends() if plain[f"{name}_us"]] == ["ref"]
    assert reuse["kind"] == "compatible"
    assert {row["backend"] for row in result["stages"] if row["strategy"] == "build=plain"} == {
        "ref"
    }
    for row in result["stages"]:
        assert sum(v for k, v in row.items() if k.endswith("percent")) == pytest.approx(100)


@pytest.mark.parametrize("scheme", ["Dilithium1-R2", "ML-DSA-44(beta=10)"])
def test_a_longer_seed_and_a_set_that_leaks_are_timed_from_python_too(cli, scheme):
    rows = cli("bench", "peers", "--scheme", scheme, *TINY, "--format", "json").json["peers"]
    assert [row["operation"] for row in rows] == ["keygen", "sign", "verify"]


def test_a_kernel_alone_as_csv(cli):
    run = cli("bench", "--kernel", "NTT", "--backend", "ref", *TINY, "--format", "csv")
    (row,) = csv.DictReader(io.StringIO(run.stdout))
    assert (row["section"], row["kernel"]) == ("kernels", "ntt")
    assert float(row["ref_ns.low"]) <= float(row["ref_ns.value"]) <= float(row["ref_ns.high"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["target"], "did you mean 'targets'"),
        (["--scheme", "ML-DSA-66"], "unknown scheme"),
        (["--backend", "sve"], "unknown back end"),
        (["--kernel", "fft"], "unknown kernel"),
        (["--scheme", "Dilithium3-R2", "--strategy", "low-memory"], "round 2"),
        (["-n", "0"], "at least 1"),
        (["-n", "1e9"], "from 1 to 1000000"),
        (["--markdown", "nowhere/tables.md"], "no folder"),
    ],
)
def test_bad_input_is_refused_before_anything_is_timed(cli, arguments, cause):
    run = cli("bench", *arguments, code=2)
    assert cause in run.stderr
    assert not run.stdout


@pytest.mark.slow
def test_the_whole_benchmark(cli, tmp_path, monkeypatch):
    def as_if_sent(schedule):
        return worker.rounds(pickle.loads(pickle.dumps(schedule)))

    monkeypatch.setattr(contest, "_in_fresh_process", as_if_sent)
    run = cli(
        "bench", "--scheme", "ML-DSA-44", *TINY, "--markdown", "tables.md", "--plot", "bench.png"
    )
    markdown = (tmp_path / "tables.md").read_text(encoding="utf-8")
    assert markdown.count("### ") == len(suite.SECTIONS)
    for text in ("two threads", "cryptography", "dilithium-py", "pspm-tee", "inverse-ntt"):
        assert text in run.stdout
        assert text in markdown
    assert (tmp_path / "bench.png").read_bytes().startswith(b"\x89PNG")
