import json
import math
import pickle
from collections import Counter

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.simulation import workload as workloads
from dilithium_lab.simulation.result import OPERATIONS


def numbers(run):
    return json.dumps({name: v for name, v in run.to_dict().items() if name != "backend"})


@pytest.mark.parametrize(
    ("scheme", "strategy", "keys"),
    [
        ("ML-DSA-44", "fastest", 7),
        ("ML-DSA-65", "prefix-reuse", 1),
        ("Dilithium1-R2-AES", "tail-reuse", 300),
        ("Dilithium2(gamma1=2^18)", "sigma=25", 3),
    ],
)
def test_counts_are_those_of_signing_each_message_alone(scheme, strategy, keys):
    run = dl.simulate(scheme, 40, strategy, seed=5, keys=keys)
    traces = [run.key(i).signer(strategy, True).trace(run.message(i)) for i in range(40)]
    attempts = [attempt for trace in traces for attempt in trace]

    assert run.to_dict()["attempts"] == Counter(map(len, traces))
    assert +Counter(run.outcomes["attempts"].to_dict()) == Counter(a.outcome for a in attempts)
    assert +Counter(run.redrawn["attempts"].to_dict()) == Counter(a.redrawn for a in attempts)
    for name in OPERATIONS:
        assert run.operations.loc[name, "mean"] == sum(a.counts[name] for a in attempts) / 40
    for j, lifetime in run.lifetimes["mean"].items():
        draws = {(n, attempt.nonces[j]) for n, trace in enumerate(traces) for attempt in trace}
        assert lifetime == len(attempts) / len(draws)
    assert run.by_key.loc[0, "mean_attempts"] == np.mean([len(t) for t in traces[::keys]])
    assert run.keys == min(keys, 40)
    assert run.quantile(0.5) == sorted(map(len, traces))[19]
    assert run.quantile(1) == max(map(len, traces))
    assert run.cdf(3).value == np.mean([len(trace) <= 3 for trace in traces])


def test_a_seed_fixes_the_result_on_every_back_end_and_any_number_of_workers(backend):
    run = dl.simulate("ML-DSA-44", 300, seed=3, keys=9, backend=backend, workers=3)
    assert run.backend == backend
    assert numbers(run) == numbers(
        dl.simulate("ML-DSA-44", 300, seed=3, keys=9, backend="ref", workers=1)
    )
    assert run.mean_attempts != dl.simulate("ML-DSA-44", 300, seed=4, keys=9).mean_attempts


@pytest.mark.parametrize("strategy", ["low-memory", "minimal-memory"])
def test_streaming_signers_run_the_attempts_of_the_reference(strategy):
    streamed, held = (dl.simulate("ML-DSA-44", 30, s, keys=4) for s in (strategy, "reference"))
    assert streamed.outcomes.equals(held.outcomes)
    assert streamed.by_key.equals(held.by_key)
    assert streamed.estimate("keccak").value > 2 * held.estimate("keccak").value


def test_keys_that_are_not_kept_expanded_give_the_same_result(monkeypatch):
    kept = dl.simulate("ML-DSA-44", 200, keys=70)
    monkeypatch.setattr(workloads, "_KEPT_BYTES", 200_000)
    workloads._shared.cache_clear()
    run = dl.simulate("ML-DSA-44", 200, keys=70)
    assert 0 < len(workloads._keyring(run._workload)._signers) < 10
    assert numbers(run) == numbers(kept)


@pytest.mark.parametrize("strategy", ["reference", "tail-reuse"])
def test_pass_rates_are_conditional_on_reaching_the_check(strategy):
    run = dl.simulate("ML-DSA-44", 1500, strategy, seed=2)
    model = dl.theory.loop("ML-DSA-44", strategy)
    for name in ("p_z", "p_r0", "hint_rejection"):
        _, low, high, _ = run.estimate(name, confidence=0.9999)
        assert low < getattr(model, name) < high
        assert high - low < 0.1


def test_runs_too_long_to_tally_by_group_still_have_a_cdf():
    run = dl.simulate(dl.scheme("ML-DSA-44").replace(beta=300), 12, keys=2)
    table = run.attempts
    assert len(table) > 128
    assert np.allclose(table["cdf"], table["signatures"].cumsum() / 12)
    assert ((table["low"] <= table["cdf"]) & (table["cdf"] <= table["high"])).all()


def test_one_signature_has_a_value_and_no_interval():
    run = dl.simulate("ML-DSA-44", 1)
    assert run.estimate("attempts").value == run.quantile(0.5)
    assert math.isnan(run.estimate("attempts").low)
    assert "1 signatures, one key" in repr(run)
    assert len(run.plot().axes) == 3


def test_a_result_shows_itself_and_survives_pickling():
    run = dl.simulate("ML-DSA-44", 200, "tail-reuse", seed=1)
    for text in (repr(run), run._repr_html_()):
        assert "tail-reuse (compatible): measured over 200 signatures" in text
        assert f"{run.mean_attempts:.5g}" in text
    assert numbers(pickle.loads(pickle.dumps(run))) == numbers(run)
    assert run.ratio("attempts", ["signatures"]) == run.estimate("attempts")
    measured = run.plot().axes[2].containers[0].lines[0].get_ydata()
    assert list(measured) == list(run.lifetimes["mean"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"signatures": 0}, "signatures must be from 1"),
        ({"signatures": 2.5}, "whole number"),
        ({"signatures": 10**13}, "signatures must be from 1"),
        ({"keys": 0}, "keys must be from 1"),
        ({"keys": 10**6}, "keys must be from 1 to 65536"),
        ({"seed": -1}, "seed must be from 0"),
        ({"seed": "1"}, "seed must be a whole number"),
        ({"workers": 0}, "workers must be from 1"),
        ({"strategy": "tail-reus"}, "did you mean 'tail-reuse'"),
        ({"backend": "sve"}, "unknown back end"),
        ({"client": 5}, "client must be a Dask client"),
        ({"client": " "}, "address looks like tcp://"),
        ({"client": "127.0.0.1"}, "address looks like tcp://"),
        ({"client": "127.0.0.1:port"}, "address looks like tcp://"),
        ({"client": "http://127.0.0.1:8787"}, "address looks like tcp://"),
        ({"client": "tcp://127.0.0.1:1", "workers": 2}, "cannot be used with a cluster"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        dl.simulate("ML-DSA-44", **{"signatures": 10} | arguments)


def test_the_command_prints_what_the_function_returns(cli, tmp_path):
    words = ["simulate", "mldsa44", "-n", "1e2", "--seed", 7, "--keys", 5, "--set", "gamma1=2^18"]
    words += ["--strategy", "tail-reuse"]
    run = dl.simulate("ML-DSA-44(gamma1=2^18)", 100, "tail-reuse", seed=7, keys=5)
    printed = cli(*words, "--format", "json", "--plot", "a.png").json
    assert printed == json.loads(json.dumps(run.to_dict()))
    assert sum(printed["attempts"].values()) == printed["signatures"] == 100
    assert {"mask_polynomials", "keccak", "ntt", "inverse_ntt"} <= printed["operations"].keys()
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert f"attempts,{run.mean_attempts}," in cli(*words, "--format", "csv").stdout
    table = cli(*words)
    assert "Attempts that a mask polynomial serves" in table.stdout
    assert table.stderr == f"warning: {printed['caveats'][0]}\n"
    assert "at least 1" in cli("simulate", "ML-DSA-44", "-n", 0, code=2).stderr
