"""Least squares finds the secret of a signer that leaks, and nothing of a sound one."""

import numpy as np
import pytest
from bias.ideas import LOOSE, NO_Z, SMALL

import dilithium_lab as dl
from dilithium_lab.bias.leakage import BiasJob
from dilithium_lab.core.primitives import encodings
from dilithium_lab.simulation.run import Run

TWIST = np.exp(1j * np.pi * np.arange(256) / 256)  # makes products modulo X^256 + 1 cyclic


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
    result = dl.recover(SMALL, 16_000)
    assert at_chance(result, "s1")
    assert at_chance(result, "s2")
    assert result.recovered is result.projected_signatures is None
    assert "no proof" in result.conclusion


def test_a_mask_of_zeros_gives_up_both_secrets_at_once():
    none = dl.Variant("none", mask=lambda rng, shape, s: np.zeros(shape, int))
    result = dl.recover(SMALL, 2000, none)
    assert (result.signatures, result.share) == (1000, {"s1": 1, "s2": 1})
    assert len(result.tables["secrets"]) == 2


def test_the_whole_range_is_used_as_well_as_plain_least_squares_would():
    summed = dl.Variant(
        "sum", mask=lambda rng, shape, s: rng.integers(-150, 151, (2, *shape)).sum(axis=0)
    )
    rows, values = [], []
    for a in dl.attempts(SMALL, 2000, summed, fields=("c", "z"), keys=1):
        signed = a["outcome"] == "accept"
        rows.append(np.fft.fft(a["c"][signed] * TWIST))
        values.append(np.fft.fft(a["z"][signed, 0] * TWIST))
    c, z = np.concatenate(rows), np.concatenate(values)
    plain = (np.fft.ifft((c.conj() * z).sum(axis=0) / (abs(c) ** 2).sum(axis=0)) / TWIST).real
    work = Run(keys=1).workload(SMALL)
    s1 = encodings.private_parts(work.scheme, work.key(0).expanded_bytes()).s1
    share = (np.clip(np.rint(plain), -1, 1) == s1).mean()
    assert 0.7 < share < 0.95
    assert dl.recover(SMALL, 2000, summed, secret="s1").share == {"s1": share}


def responses(a):
    return a["z"] - a.scheme.gamma1, a["z"] + a.scheme.gamma1 - 1


def one_coefficient(name):
    def observe(a):
        room = np.where(np.arange(256) == 7, 0, np.inf)
        return a[name] - room, a[name] + room

    return observe


@pytest.mark.parametrize("secret", ["s1", "s2", "t0"])
def test_one_known_coefficient_of_each_product_gives_its_secret(secret):
    result = dl.recover(SMALL, 100, secret=secret, observe=one_coefficient(f"c{secret}"))
    assert (result.recovered, result.share) == (secret, {secret: 1})


def test_generous_bounds_are_as_good_as_tight_ones():
    result = dl.recover(SMALL, 50, observe=lambda a: (a["cs1"] - 40, a["cs1"] + 40))
    assert result.recovered == "s1"


@pytest.mark.slow
def test_rejected_responses_give_s1_and_accepted_ones_do_not():
    def accepted(a):
        hidden = np.where(a["outcome"] == "accept", 0, np.inf)[:, None, None]
        return responses(a)[0] - hidden, responses(a)[1] + hidden

    assert dl.recover(SMALL, 2000, observe=responses).recovered == "s1"
    assert at_chance(dl.recover(SMALL, 300, observe=accepted), "s1")


def test_bounds_give_one_result_however_the_work_is_cut(monkeypatch):
    whole = dl.recover(SMALL, 200, secret="t0", workers=1)
    monkeypatch.setattr("dilithium_lab.simulation.chunks._LARGEST", 9)
    assert dl.recover(SMALL, 200, secret="t0", workers=2).to_dict() == whole.to_dict()
    assert whole.chance == 2**-10
    assert whole.projected_signatures > 200


@pytest.mark.slow
@pytest.mark.parametrize(
    ("signatures", "secret", "observe"), [(200_000, "s1", responses), (600_000, "t0", None)]
)
def test_the_published_attacks(signatures, secret, observe):
    name = "ML-DSA-44" if secret == "s1" else "ML-DSA-44(k=1,l=1,gamma2=16368,d=10)"
    assert dl.recover(name, signatures, secret=secret, observe=observe).recovered == secret


def test_bounds_that_the_secret_breaks_are_pointed_out():
    result = dl.recover(SMALL, 20, observe=lambda a: (a["cs1"] + 1, np.inf))
    assert "observe errs" in str(result)
    assert "observe errs" not in str(dl.recover(SMALL, 20, observe=responses))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"secret": "t1"}, "secret"),
        ({"observe": 3}, "must be a function"),
        ({"observe": lambda a: a["z"][0, 0, 0]}, r"\(low, high\)"),
        ({"observe": lambda a: (np.zeros(3), 1)}, "broadcast"),
        ({"observe": lambda a: (1, 0)}, "low <= high"),
        ({"observe": lambda a: (np.nan, 0)}, "no NaN"),
        ({"observe": responses, "checkpoint": "unused"}, "no checkpoint"),
        ({"key": dl.scheme(SMALL).keygen(bytes(32))}, "unexpected keyword"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        dl.recover(SMALL, 8, **options)


def test_the_seed_fixes_the_curve_and_a_checkpoint_continues_it(tmp_path, monkeypatch):
    whole = dl.recover(SMALL, 2500, "p=0", workers=1)
    dl.recover(SMALL, 1200, "p=0", workers=3, checkpoint=tmp_path)
    assert dl.recover(SMALL, 2500, "p=0", checkpoint=tmp_path).to_dict() == whole.to_dict()
    monkeypatch.delattr(BiasJob, "feed")
    assert dl.recover(SMALL, 2500, "p=0", checkpoint=tmp_path).to_dict() == whole.to_dict()


def test_the_command_draws_and_keeps_its_curve_when_interrupted(cli, tmp_path, monkeypatch):
    words = ("leakage", SMALL, "--recover", "--strategy", "p=0", "-n", 2000)
    assert "of s1" in cli(*words, "--plot", "a.png").stdout
    assert (tmp_path / "a.png").exists()
    feed = BiasJob.feed

    def until_1400(self, sums, start, stop):
        if start >= 1400:
            raise KeyboardInterrupt
        return feed(self, sums, start, stop)

    monkeypatch.setattr(BiasJob, "feed", until_1400)
    assert cli(*words, "--format", "json", code=130).json["signatures"] == 1400
