"""Least squares finds the secret of a signer that leaks, and nothing of a sound one."""

import numpy as np
import pytest
from bias.ideas import LOOSE, NO_Z, SMALL

import dilithium_lab as dl
from dilithium_lab.bias import least_squares
from dilithium_lab.bias.tallies import BiasJob
from dilithium_lab.simulation.workload import Workload


def at_chance(result, secret):
    last = result.to_frame().query("secret == @secret").iloc[-1]
    return last["low"] < result.chance < last["high"] and abs(last["correlation"]) < 0.2


@pytest.mark.parametrize(
    ("strategy", "lost", "kept"),
    [
        pytest.param(NO_Z, "s1", "s2", marks=pytest.mark.slow),
        pytest.param(LOOSE, "s2", "s1", marks=pytest.mark.slow),
        ("fastest,p=0", "s1", "s2"),
    ],
)
def test_a_skew_gives_up_its_secret(strategy, lost, kept):
    result = dl.recover(SMALL, 10**6, strategy)
    assert (result.recovered, result.share[lost]) == (lost, 1)
    assert result.signatures < 10**6
    assert at_chance(result, kept)
    early = dl.recover(SMALL, 8000, strategy)
    assert 1 / 4 < early.projected_signatures / result.signatures < 4


def test_the_standard_stays_at_chance():
    result = dl.recover(SMALL, 40_000)
    assert at_chance(result, "s1")
    assert at_chance(result, "s2")
    assert result.recovered is result.projected_signatures is None
    assert "no proof" in result.conclusion


def test_the_estimate_does_not_read_what_the_secret_added():
    work = Workload.of(SMALL, "p=0", keys=1)
    ((samples, _),) = BiasJob(work).samples(0, 500)
    blind = samples.copy()
    blind["shift"] = 0
    seen, unseen = (least_squares.normal_equations(work.scheme, s) for s in (samples, blind))
    assert seen["moments"].any()
    assert all(np.array_equal(seen[name], unseen[name]) for name in seen)


def test_the_seed_fixes_the_curve_and_a_checkpoint_continues_it(tmp_path, monkeypatch):
    whole = dl.recover(SMALL, 2500, "p=0", workers=1)
    dl.recover(SMALL, 1200, "p=0", workers=3, checkpoint=tmp_path)
    assert dl.recover(SMALL, 2500, "p=0", checkpoint=tmp_path).to_dict() == whole.to_dict()
    monkeypatch.delattr(BiasJob, "samples")
    assert dl.recover(SMALL, 2500, "p=0", checkpoint=tmp_path).to_dict() == whole.to_dict()


def test_the_command_draws_and_keeps_its_curve_when_interrupted(cli, tmp_path, monkeypatch):
    words = ("leakage", SMALL, "--recover", "--strategy", "p=0", "-n", 2000)
    assert "of s1" in cli(*words, "--plot", "a.png").stdout
    assert (tmp_path / "a.png").exists()
    samples = BiasJob.samples

    def until_1400(self, start, stop):
        if start >= 1400:
            raise KeyboardInterrupt
        return samples(self, start, stop)

    monkeypatch.setattr(BiasJob, "samples", until_1400)
    assert cli(*words, "--format", "json", code=130).json["signatures"] == 1400
