from pathlib import Path

import pytest

import dilithium_lab as dl
from dilithium_lab.simulation.counting import CountingJob
from dilithium_lab.timing.compare import _possible_presets

pytestmark = pytest.mark.usefixtures("timed_here")


@pytest.fixture(scope="module")
def compared(timed_here):
    strategies = ["reference", "pspm-tee", dl.Strategy(nonce="tail", order="r0"), "low-memory"]
    return dl.compare("ML-DSA-44", strategies, 40, timed=12, seed=2, keys=4)


def test_every_strategy_signs_the_same_inputs(compared):
    table = compared.table
    assert list(table.index) == ["reference", "pspm-tee", "tail-reuse", "low-memory"]
    assert table[table["kind"] == "standard"]["attempts"].nunique() == 1
    alone = dl.simulate("ML-DSA-44", 40, "tail-reuse", seed=2, keys=4).estimate("keccak")
    assert tuple(table.loc["tail-reuse", ["keccak", "keccak_low", "keccak_high"]]) == alone[:3]


def test_speedups_are_over_the_first_strategy(compared):
    table = compared.table
    times = table["time_us"]
    assert list(table["speedup"]) == pytest.approx(list(times["reference"] / times))
    assert ((table["time_us_low"] < times) & (times < table["time_us_high"])).all()


def test_memory_agrees_with_the_model(compared):
    table, scheme = compared.table, "ML-DSA-44"
    assert 0 < table.loc["reference", "key_bytes"] - dl.theory.key_bytes(scheme) < 1024
    cache = table.loc["tail-reuse", "workspace_bytes"] - table.loc["reference", "workspace_bytes"]
    assert cache == dl.theory.cache_bytes(scheme, "tail-reuse")
    assert 4 * 768 < table.loc["low-memory", "memory_bytes"] < 5 * 1024


def test_it_shows_itself(compared):
    for text in (repr(compared), compared._repr_html_()):
        assert "counts over 40 signatures, times over 12" in text
        assert "±" in text
    widths = [bar.get_width() for bar in compared.plot().axes[0].patches]
    assert sorted(widths) == sorted(compared.table["attempts"])


def test_the_default_leaves_out_presets_that_cannot_run():
    names = {preset.name for preset in _possible_presets(dl.scheme("Dilithium1-R2"), {})}
    assert "tail-reuse" in names
    assert "low-memory" not in names


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"strategies": "reference"}, "must be a list"),
        ({"strategies": []}, "from 1 to 64"),
        ({"strategies": ["reference", "low-memory"]}, "low-memory|memory"),
        ({"timed": 0}, "timed must be"),
        ({"scenario": 1, "packed": True}, "nothing to pack"),
        ({"scenario": 3, "strategies": ["tail-reuse"]}, "no offline pool"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        dl.compare("Dilithium1-R2", signatures=10**9, **arguments)


def test_a_checkpoint_is_shared_with_simulate_and_spares_the_counting(tmp_path, monkeypatch):
    run = dl.simulate("ML-DSA-44", 40, "reference", keys=4, checkpoint=tmp_path)
    monkeypatch.setattr(CountingJob, "tally", None)
    found = dl.compare("ML-DSA-44", ["reference"], 40, timed=12, keys=4, checkpoint=tmp_path)
    assert found.table["attempts"].item() == run.mean_attempts


def test_ctrl_c_gives_what_was_counted_and_no_times(cli, monkeypatch):
    tally = CountingJob.tally

    def interrupt_the_second(job, start, stop):
        if job.workload.strategy.name == "pspm" and start:
            raise KeyboardInterrupt
        return tally(job, start, stop)

    monkeypatch.setattr(CountingJob, "tally", interrupt_the_second)
    strategies = ["reference", "pspm", "fastest"]
    with pytest.raises(KeyboardInterrupt) as stop:
        dl.compare("ML-DSA-44", strategies, 40, keys=4, workers=1)
    partial = stop.value.partial
    assert partial.table["signatures"].to_dict() == {"reference": 40, "pspm": 8}
    assert partial.table["time_us"].isna().all()
    assert "signatures" in partial.to_latex().splitlines()[2]
    assert partial.plot().axes[0].patches
    words = ["compare", "ML-DSA-44", *strategies, "-n", 40, "--workers", 1, "--format", "json"]
    assert [row["time_us"] for row in cli(*words, code=130).json["strategies"]] == [None, None]


def test_a_count_that_a_variant_hides_is_empty_and_explained():
    def mask(rng, shape, scheme):
        return rng.integers(1 - scheme.gamma1, scheme.gamma1, shape)

    found = dl.compare("ML-DSA-44", [dl.Variant("own", mask=mask), "reference"], 16, timed=4)
    assert found.table["keccak"].isna().tolist() == [True, False]
    assert found.tables["strategies"]["keccak"].map(bool).tolist() == [False, True]
    assert "nan" not in str(found)
    assert "own: " in found.to_latex()
    assert found.plot().axes[1].patches


@pytest.mark.slow
def test_the_command(cli):
    words = ["compare", "Dilithium1-R2-AES", "r0-first", "tail-reuse,cache=sum", "-n", 12]
    printed = cli(*words, "--scenario", 1, "--format", "json", "--plot", "c.svg").json
    assert printed["expansion"] == "online"
    assert [row["kind"] for row in printed["strategies"]] == ["standard", "compatible"]
    assert "AES blocks" in Path("c.svg").read_text()
