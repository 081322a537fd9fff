"""The bias tests see a known leak, see none in the standard, and count what is really there."""

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.bias.leakage import BiasJob
from dilithium_lab.bias.tradeoff import SHORTCUTS
from dilithium_lab.core import _calls
from dilithium_lab.core.choices.strategies import CHOICES, as_strategy
from dilithium_lab.simulation.run import Run

# A narrow range of z puts many coefficients on its edge.
NARROW = "ML-DSA-44(k=1,l=2,eta=1,tau=6,gamma1=2^13)"
BOTH_NARROW = "ML-DSA-44(k=1,l=2,eta=1,tau=6,gamma1=2^13,gamma2=16368,d=10)"


@pytest.mark.parametrize(
    ("name", "strategy"),
    [
        (BOTH_NARROW, "tail-reuse-z-first"),
        (BOTH_NARROW, "prefix-reuse,cache=sum"),
        (BOTH_NARROW, "low-memory"),
        ("Dilithium1-R2-AES", "p=0.5"),
        ("ML-DSA-44(beta=10)", "fastest"),
    ],
)
def test_the_tally_is_that_of_the_traced_signatures(backend, name, strategy):
    work = Run(seed=3, keys=5, backend=backend).workload(name, strategy)
    tally = BiasJob(work).tally(10, 70)
    expected, attempts = {name: np.zeros_like(tally[name]) for name in ("edges", "r0_edges")}, 0
    for index in range(10, 70):
        trace = work.signer(index % 5).trace(work.message(index))
        v, s = trace[-1].values, work.scheme
        for table, gamma, value, shift in (
            (expected["edges"], s.gamma1, v["z"], v["cs1"]),
            (expected["r0_edges"], s.gamma2, v["r0"], -v["cs2"]),
        ):
            depth, push = gamma - s.beta - 1 - np.abs(value), np.sign(value) * shift
            for i, j in np.argwhere(depth < table.shape[2]):
                table[:, i, depth[i, j]] += [1, push[i, j], push[i, j] ** 2]
        attempts += len(trace)
    for name, table in expected.items():
        assert table[0].sum() > 0
        assert np.array_equal(tally[name], table)
    assert tally["attempts"] == [attempts]


def test_a_thread_that_loses_the_race_for_a_key_keeps_its_own(monkeypatch):
    job = BiasJob(Run(keys=5).workload(NARROW))
    expected = job.tally(0, 200)
    fresh = lambda s: _calls.new_key(s._config.address, s._expanded, True)  # noqa: E731
    monkeypatch.setattr(dl.Signer, "_expand", fresh)
    assert np.array_equal(job.tally(0, 200)["edges"], expected["edges"])


@pytest.mark.parametrize("strategy", SHORTCUTS)
def test_measured_sigmas_are_the_models(strategy):
    result = dl.leakage(BOTH_NARROW, 6000, strategy, keys=16)
    assert abs(result.edge_sigma - result.model.edge_sigma(6000)) < 4
    assert abs(result.correlation_sigma - result.model.correlation_sigma(6000)) < 4
    if result.strategy.kind != "biased":
        assert result.verdict == "no bias seen"
    if strategy == "p=0":
        assert result.verdict == "biased"


@pytest.mark.slow
def test_the_controls_at_full_size():
    leaky, sound = (dl.leakage("ML-DSA-44", 10**5, s) for s in ("tail-reuse-z-first", "reference"))
    assert (leaky.verdict, leaky.leaks, sound.verdict) == ("biased", ("s1",), "no bias seen")
    assert -19 < leaky.edge_sigma < -12
    assert 8 < leaky.correlation_sigma < 14
    assert abs(leaky.by_polynomial["edge_sigma"][0]) < 4  # the head is always fresh
    assert max(abs(sound.edge_sigma), abs(sound.correlation_sigma)) < 4


@pytest.mark.slow
def test_the_sigmas_of_an_unbiased_signer_are_standard_normal():
    results = [dl.leakage(BOTH_NARROW, 500, seed=seed, keys=2, workers=1) for seed in range(30)]
    sigmas = np.array(
        [[r.edge_sigma, r.correlation_sigma, r.r0_edge_sigma, r.s2_sigma] for r in results]
    )
    assert np.all(np.abs(sigmas.mean(axis=0)) < 0.6)
    assert np.all(np.abs(sigmas.std(axis=0) - 1) < 0.4)


def test_a_null_result_says_what_it_excludes():
    result = dl.leakage(BOTH_NARROW, 4000, "sigma=100", keys=4)
    expected = 4000 * 2 * 256 * 2 * 2 / (2 * (2**13 - 6) - 1)
    assert result.excluded_bias == pytest.approx(abs(result.edge_bias) + 3 / expected**0.5)
    assert f"above {100 * result.excluded_bias:.2g}% is excluded" in result.conclusion
    assert "The model says that it leaks" in result.conclusion
    assert f"above {100 * result.r0_excluded_bias:.2g}% in r0" in result.conclusion


def test_a_handful_of_signatures_gives_no_verdict():
    assert dl.leakage("ML-DSA-44", 1).verdict == "too few signatures"


def test_the_seed_fixes_the_result(backend, tmp_path):
    whole = dl.leakage(NARROW, 900, "prefix-reuse", seed=1, workers=1)
    for signatures in (400, 900):
        resumed = dl.leakage(
            NARROW,
            signatures,
            "prefix-reuse",
            seed=1,
            workers=3,
            backend=backend,
            checkpoint=tmp_path,
        )
    assert resumed.histogram.equals(whole.histogram)
    assert resumed.tests.equals(whole.tests)
    assert (resumed.signatures, resumed.backend) == (900, backend)
    assert resumed.mean_attempts == dl.simulate(NARROW, 900, "prefix-reuse", seed=1).mean_attempts


def test_the_tradeoff_covers_every_policy_and_distribution():
    strategies = [as_strategy(name) for name in SHORTCUTS]
    assert {strategy.nonce for strategy in strategies} == set(CHOICES["nonce"])
    assert {type(s.mask) for s in strategies} == {type(None), dl.ThinnedEdge, dl.GaussianEdge}


def test_the_command_reports_and_draws(cli, tmp_path):
    words = ("leakage", NARROW, "-n", 6000, "--keys", 4, "--strategy", "p=0")
    facts = cli(*words, "--format", "json", "--plot", "edge.png").json
    assert facts["edge_sigma"] < -5 < 5 < facts["correlation_sigma"]
    assert facts["model"]["distance"] > 0
    assert "Biased" in cli(*words).stdout
    assert (tmp_path / "edge.png").exists()
    assert "--tradeoff" in cli(*words, "--strategy", "reference", code=2).stderr


@pytest.mark.parametrize("timing", ["--untimed", pytest.param("--timed", marks=pytest.mark.slow)])
def test_the_command_sets_savings_against_skew(cli, tmp_path, timing):
    words = ("leakage", NARROW, "-n", 6000, "--keys", 4, "--tradeoff", timing, "--plot", "t.png")
    strategies = ("--strategy", "tail-reuse", "--strategy", "p=0")
    reuse, thinned = cli(*words, *strategies, "--format", "json").json
    assert reuse["signatures_to_skew"] is reuse["model_signatures_to_skew"] is None
    assert 0.5 < thinned["signatures_to_skew"] / thinned["model_signatures_to_skew"] < 2
    assert thinned["model_attempts_saved"] > 0
    assert (thinned["time_saved"] is None) == (timing == "--untimed")
    assert (tmp_path / "t.png").exists()


def test_the_table_does_not_clear_a_leak_that_is_too_small_to_see(cli):
    words = ("leakage", BOTH_NARROW, "-n", 3500, "--keys", 2, "--tradeoff", "--untimed")
    lines = cli(*words, "--strategy", "reference", "--strategy", "p=0.9").stdout.splitlines()
    clean, leaking = lines[3:5]
    assert "no bias above" in clean
    assert "leaks" not in clean
    assert "leaks*, not yet seen" in leaking


def test_an_interrupted_tradeoff_keeps_the_finished_strategies(cli, monkeypatch):
    tally = BiasJob.tally

    def interrupt_the_second(self, start, stop):
        if self.workload.strategy.mask:
            raise KeyboardInterrupt
        return tally(self, start, stop)

    monkeypatch.setattr(BiasJob, "tally", interrupt_the_second)
    words = ("leakage", NARROW, "-n", 50, "--keys", 2, "--tradeoff", "--format", "json")
    (row,) = cli(*words, "--strategy", "reference", "--strategy", "p=0", code=130).json
    assert (row["strategy"], row["signatures"], row["time_saved"]) == ("reference", 50, None)
