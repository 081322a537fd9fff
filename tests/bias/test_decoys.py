"""The decoy tests find flaws that were drawn at random, and stay quiet on safe variants."""

import dataclasses
import pickle
import shutil
import tracemalloc

import numpy as np
import pytest
from bias import generated
from bias.ideas import SMALL

import dilithium_lab as dl
from dilithium_lab.bias import decoys
from dilithium_lab.bias.leakage import DECOYED, BiasJob
from dilithium_lab.core.probes.bias_sums import bin_bits, edges_of
from dilithium_lab.simulation.run import Run
from dilithium_lab.simulation.tallies import merge
from dilithium_lab.simulation.user_code import UserCode

KEY = dl.scheme(SMALL).keygen(bytes(32))
STUCK = dl.Variant("stuck", **generated.edited(lambda y, _: np.put(y, 17, (y[17] - 1 | 4) + 1)))
NONE = dl.Variant("none", **generated.edited(lambda y, _: y.fill(0)))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(200))
def test_a_flaw_shows_within_20000_signatures(seed):
    """The run is continued until it shows. The first of each kind must also name its secret."""
    flaw = generated.flaw(seed)
    work, tally, start = Run(seed=seed, keys=flaw.keys).workload(flaw.scheme, flaw.variant), {}, 0
    wanted = {flaw.secret} - {None} if seed < 2 * len(generated.FLAWS) else set()
    for stop in (150, 500, 1200, 2500, 5000, 10_000, 20_000):
        tally, start = merge(tally, BiasJob(work).tally(start, stop)), stop
        found = dl.Leakage(work, tally)
        if found.verdict == "biased" and wanted <= set(found.leaks):
            return
    pytest.fail(f"{flaw}: {found.conclusion}")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2 * len(generated.SAFE)))
def test_a_safe_variant_is_not_said_to_leak(seed):
    safe = generated.safe(seed)
    found = dl.leakage(safe.scheme, 4000, safe.variant, keys=safe.keys, seed=seed, workers=1)
    assert found.leaks == ()
    if safe.is_standard is not None:
        assert (found.verdict != "biased") == safe.is_standard


@pytest.mark.slow
def test_challenges_that_are_selected_in_public_spill_over_and_are_allowed_for():
    variant = dl.Variant("public", **generated.also(lambda a: a["c"][:, :4].sum(axis=1) > 0))
    work = Run(keys=1).workload("ML-DSA-44(k=1,l=1,gamma2=261888)", variant)
    tally = BiasJob(work).tally(0, 3000)
    found = dl.Leakage(work, tally)
    assert (found.verdict, found.leaks) == ("biased", ())
    assert dl.Leakage(work, tally | {"challenges": 0 * tally["challenges"]}).leaks


@pytest.mark.slow
def test_the_hint_check_raises_no_alarm_under_one_key():
    """This set refuses two attempts in three for their hints, which ties u to c t0."""
    strict = "ML-DSA-44(k=1,l=1,omega=13)"
    assert dl.theory.loop(strict).hint_rejection > 0.6
    batches = dl.attempts(strict, 25_000, fields=("u", "cs2"), keys=1, seed=36)
    plain = np.concatenate(
        [(a["u"] * 1.0 * a["cs2"]).sum(axis=(1, 2))[a["outcome"] == "accept"] for a in batches]
    )
    assert abs(plain.sum()) > 7 * np.linalg.norm(plain)  # what the slope would be, uncorrected
    found = dl.leakage(strict, 25_000, keys=1, seed=36, workers=1)
    assert found.verdict == "no bias seen"
    assert abs(found.tests.set_index("test")["sigma"]["w0: slope"]) < 3


def test_the_sums_of_a_sound_signer_give_standard_normal_sigmas():
    tally = BiasJob(Run(keys=1).workload("ML-DSA-44")).tally(0, 2048)
    tables = {name: t.reshape(-1, 2) for name, t in tally.items() if " " in name}
    tables = {name: t for name, t in tables.items() if len(t) > 1000 and "marks" not in name}
    assert len(tables) == 18
    for name, table in tables.items():
        sigmas = decoys._sigmas(table[table[:, 1] > 0])
        assert abs(sigmas.mean()) < 0.1, name
        assert 0.9 < sigmas.std() < 1.1, name


def test_the_tables_in_c_are_what_numpy_makes_of_the_masks_and_their_decoys(backend):
    seen = []

    def keep(y):
        seen.append(y.reshape(len(y), -1))
        return y[:, 0, 0]

    work = Run(keys=3, backend=backend).workload("ML-DSA-44")
    tally = BiasJob(work, UserCode("keep", keep)).tally(0, 300)
    y, decoy = np.concatenate(seen[::2]), np.concatenate(seen[1::2])
    d = ((y - 1) >> 6 & 1) - ((decoy - 1) >> 6 & 1)
    assert np.array_equal(tally["z decoy bits"][6 + 6].T, [d.sum(axis=0), (d * d).sum(axis=0)])
    real, other = (np.bincount(v[y != decoy] % 55440, minlength=55440) for v in (y, decoy))
    assert np.array_equal(tally["z residues"].T, [real - other, real + other])
    bins = len(tally["z decoy values"])
    bits = bin_bits(work.scheme, edges_of(work.scheme)[0], "decoy")
    cells = ((v.ravel() - 1 >> bits) + bins // 2 for v in (y, decoy))
    real, other = (np.bincount(cell, minlength=bins) for cell in cells)
    assert np.array_equal(tally["z decoy values"][:, 0], real - other)
    for lag in (1, 64, 65, 512):
        real, other = (((v ^ np.roll(v, lag, axis=1)) & 1).sum(axis=1) for v in (y, decoy))
        assert tally["z decoy lags"][0, lag - 1, 0] == (other - real).sum()
    plain = BiasJob(dataclasses.replace(work, backend="ref")).tally(0, 300)
    del plain["backend:ref"]
    assert all(np.array_equal(plain[name], tally[name]) for name in plain)


def test_the_conclusion_and_the_plot_say_where():
    found = dl.leakage(SMALL, 400, STUCK, keys=4)
    assert (found.verdict, found.leaks) == ("biased", ("s1",))
    assert "y[0, 17] less 1 has bit 2 set more often" in found.conclusion
    (ax,) = found.plot().axes
    places, sigmas = ax.lines[0].get_data()
    assert places[sigmas.argmax()] == 17
    assert found.tests.query("outcome == 'fired'")["test"].tolist() == ["y: positions"]


def test_a_test_without_samples_says_so():
    found = dl.leakage(SMALL, 100, NONE, keys=4)
    row = found.tests.set_index("test").loc["z: edge correlation"]
    assert (row["samples"], row["outcome"], found.leaks) == (0, "no samples", ("s1", "s2"))
    assert found.to_frame().loc["correlation_sigma"].isna().all()


@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
def test_a_statistic_sees_what_the_others_miss(scale):
    linked = dl.Variant("linked", **generated.edited(lambda y, _: np.put(y, 9, y[200] ^ 4095)))

    def product(y):
        return scale * (y[:, 0, 8:11] % 2 != y[:, 0, 200:201] % 2)

    linked_bits = dl.Variant("xor", mask=lambda *a: np.clip(linked.mask(*a), -8191, 8192))
    found = dl.leakage(SMALL, 300, linked_bits, keys=4, statistic=product)
    assert found.tests.query("outcome == 'fired'")["test"].tolist() == ["y: statistic"]
    assert found.leaks == ("s1",)
    assert "statistic(y)[1]" in found.conclusion
    assert dl.leakage(SMALL, 300, keys=4, statistic=product).leaks == ()


@pytest.mark.slow
def test_a_statistic_is_part_of_what_a_checkpoint_holds(tmp_path):
    def run(n, place, **options):
        return dl.leakage(SMALL, n, keys=2, statistic=lambda y: y[:, 0, place] / 3, **options).tests

    run(100, 0, checkpoint=tmp_path)
    assert run(300, 0, checkpoint=tmp_path, workers=2).equals(run(300, 0, workers=1))
    with pytest.warns(UserWarning, match="done again"):
        assert run(300, 1, checkpoint=tmp_path).equals(run(300, 1))


def test_a_constant_statistic_clears_nothing():
    found = dl.leakage(SMALL, 1400, keys=2, statistic=lambda y: np.ones(len(y)))
    assert found.verdict == "not fully tested"
    assert "y: statistic" in found.conclusion


@pytest.mark.parametrize(
    ("statistic", "message"),
    [
        (3, "must be a function"),
        (lambda y: y.sum(), "for each"),
        (lambda y: np.zeros((len(y), 5000)), "up to 4,096"),
        (lambda y: np.full(len(y), np.nan), "no NaN"),
    ],
)
def test_a_bad_statistic(statistic, message):
    with pytest.raises((TypeError, ValueError), match=message):
        dl.leakage(SMALL, 8, statistic=statistic)


def test_your_own_key_and_messages_are_signed_and_not_stored(tmp_path):
    messages = [b"message %d" % n for n in range(200)]
    found = dl.leakage(SMALL, key=KEY, messages=messages)
    theirs = dl.leakage_of(KEY, KEY.sign_many(messages, deterministic=True))
    assert found.tests["sigma"][6:].equals(theirs.tests["sigma"][6:])
    (in_tradeoff,) = dl.leakage_tradeoff(
        SMALL, None, ["fastest"], key=KEY, messages=iter(messages), timed=False
    ).results
    assert in_tradeoff.tests.equals(found.tests)
    stored = pickle.dumps(found)
    assert "from the private key" in str(found)
    assert KEY.expanded_bytes()[32:64] not in stored
    assert len(stored) < 50_000  # it has none of the sums by position
    for function in (dl.leakage, dl.leakage_tradeoff):
        with pytest.raises(ValueError, match="has no checkpoint"):
            function(SMALL, 8, key=KEY, checkpoint=tmp_path)
        with pytest.raises(ValueError, match="a message repeats"):
            function(SMALL, key=KEY, messages=[b"a", b"b", b"a"])
    assert list(tmp_path.iterdir()) == []


def test_work_that_was_stored_without_the_decoy_tests_is_not_cleared(repository, tmp_path):
    """It is of `dl.leakage("ML-DSA-44", 2000, "reference", keys=4)`."""
    shutil.copytree(repository / "tests/released/0e761a3/leakage", tmp_path, dirs_exist_ok=True)
    old, longer = (
        dl.leakage("ML-DSA-44", n, "reference", keys=4, checkpoint=tmp_path) for n in (2000, 2100)
    )
    assert old.verdict == longer.verdict == "not fully tested"
    assert old.tests["outcome"].tolist() == ["quiet"] * 6 + ["no samples"] * 21
    assert "2,000 of the signatures were stored without" in longer.conclusion
    assert np.isnan(old._complete()["biased"])


def test_the_tally_does_not_grow_with_the_count():
    job = BiasJob(Run(keys=2).workload(SMALL))
    tracemalloc.start()
    late = job.tally(10**9, 10**9 + 50)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6
    assert late["slope_signatures"] == 50
    assert len(job.tally(DECOYED - 8, DECOYED + 8)["z marks"]) == DECOYED
