"""The timing library: its statistics on known samples, and what its loops really run."""

import itertools
import os
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.bench import peers
from dilithium_lab.core.probes.stopwatch import STAGES, Stopwatch, kernel_names
from dilithium_lab.timing import profiles, worker
from dilithium_lab.timing.contest import Timings, attempts_of, measure
from dilithium_lab.timing.tasks import (
    MANY,
    Kernel,
    Operation,
    key_for,
    messages_for,
    signatures_for,
    split,
)

SCHEME = dl.scheme("ML-DSA-44")
MESSAGES = messages_for(0, 0, 6)


def noisy(random, mean, process_spread):
    offsets = random.normal(1, process_spread, (5, 1, 1))
    return mean * offsets * random.gamma(2, 0.5, (5, 12, 20))


@pytest.mark.parametrize("process_spread", [0, 0.1])
def test_intervals_cover_the_truth_about_as_often_as_they_claim(process_spread):
    random, covered = np.random.default_rng(1), []
    for _ in range(300):
        t = Timings(
            {"a": noisy(random, 30, process_spread), "b": noisy(random, 10, process_spread)}
        )
        found = [(t.mean("a"), 30), (t.ratio("a", "b"), 3), (t.difference("a", "b"), 20)]
        if not process_spread:
            found.append((t.percentile("b", 90), 10 * 1.94486))  # of the gamma distribution
        covered.append([interval.low <= truth <= interval.high for interval, truth in found])
    assert np.all(np.mean(covered, axis=0) > 0.92)
    assert np.all(np.mean(covered, axis=0) < 0.995)


def test_what_a_round_does_to_both_contenders_cancels():
    drift = noisy(np.random.default_rng(2), 1, 0.2)
    t = Timings({"a": 8 * drift, "b": 2 * drift, "c": 9 * drift, "d": drift})
    assert t.mean("a").high > 1.05 * t.mean("a").value
    assert t.ratio("a", "b")[:3] == pytest.approx((4, 4, 4))
    assert t.ratio("a", "a")[:3] == (1, 1, 1)
    assert t.product({"a": 0.5, "b": -0.5, "c": 0.5, "d": -0.5})[:3] == pytest.approx((6, 6, 6))


@pytest.mark.parametrize(
    ("on_cpu", "expected", "corrected"),
    [([1.0], 1, False), ([0.3, 1.0], 2, False), ([0.8, 0.9, 0.85], 1.8, True)],
)
def test_a_preempted_batch_is_run_again(monkeypatch, on_cpu, expected, corrected):
    cpu = itertools.chain.from_iterable((0, share) for share in on_cpu)
    clocks = SimpleNamespace(perf_counter=itertools.count().__next__, process_time=cpu.__next__)
    monkeypatch.setattr(worker, "time", clocks)
    monkeypatch.setattr(worker, "_preemptions", itertools.count().__next__)
    tries = itertools.count(1)
    times, flag = worker.undisturbed(lambda _: np.array([float(next(tries))]), b"")
    assert (times[0], flag) == (pytest.approx(expected), corrected)


@dataclass(frozen=True)
class Recorder:
    name: str
    log: list
    batch = 3
    threads = 2

    def start(self, seed):
        return lambda messages: self.log.append((self.name, messages)) or np.ones(3)


def test_contenders_take_turns_on_the_same_new_messages():
    log = []
    list(worker.rounds(worker.Schedule([Recorder("a", log), Recorder("b", log)], [3, 3], 12, 0)))
    turns = list(zip(log[2::2], log[3::2], strict=True))
    assert {first[0] + second[0] for first, second in turns} == {"ab", "ba"}
    assert all(first[1] == second[1] for first, second in turns)
    assert len({message for first, _ in turns for message in split(first[1])}) == 36


@pytest.mark.parametrize("scheme", ["ML-DSA-44", "Dilithium1-R2-AES"])
def test_the_timed_loops_make_real_signatures(backend, scheme):
    scheme = dl.scheme(scheme)
    key, expected = key_for(scheme, 0), signatures_for(scheme, 0, MESSAGES)

    def made(run, *arguments, hedged=False, scenario=2):
        config = Operation("sign", scheme, None, backend, scenario=scenario).configuration()
        watch = Stopwatch(config, key, hedged=hedged)
        run(watch, MESSAGES, *arguments)
        signatures = watch.signatures.tobytes()
        assert len(watch.verify(MESSAGES, signatures)) == 6
        return signatures

    assert made(Stopwatch.sign) == made(Stopwatch.sign, scenario=1) == expected
    assert made(Stopwatch.sign_many) == made(Stopwatch.stages, True) == expected
    assert made(Stopwatch.sign, hedged=True) != made(Stopwatch.sign, hedged=True)
    assert made(Stopwatch.sign_many, hedged=True) != expected
    assert made(Stopwatch.sign_from_pool, True) != expected


@pytest.mark.parametrize("loop", [Stopwatch.verify, Stopwatch.verify_many])
def test_a_failing_verification_is_never_timed(loop):
    watch = Stopwatch(Operation("verify", SCHEME).configuration(), key_for(SCHEME, 0))
    with pytest.raises(dl.InvalidSignature):
        loop(watch, MESSAGES[:-1] + b"?", signatures_for(SCHEME, 0, MESSAGES))


def test_fresh_processes_time_every_task():
    tasks = {"one": Operation("sign", SCHEME), "many": Operation("verify_many", SCHEME)}
    timings = measure(tasks, 10, processes=2, rounds=2, seed=3, progress=False)
    assert timings.times["one"].shape == (2, 2, 3)
    assert timings.samples("many") == 4 * MANY
    attempts = attempts_of(tasks["one"], timings, "one", seed=3)
    last = key_for(SCHEME, 3001)
    assert attempts[-3:].tolist() == [len(last.trace(m)) for m in split(messages_for(3001, 1, 3))]


def test_an_error_in_a_process_reaches_the_caller():
    with pytest.raises(ValueError, match="ref back end has no kernel keccak-rows"):
        measure({0: Kernel("keccak-rows", SCHEME, "ref")}, 1)


def test_impossible_tasks_are_refused_at_once():
    with pytest.raises(ValueError, match="no offline pool"):
        Operation("sign", SCHEME, "tail-reuse", scenario=3)
    with pytest.raises(ValueError, match="did you mean 'inverse-ntt'"):
        Kernel("invntt", SCHEME)


def test_every_kernel_runs_on_the_largest_parameters(backend):
    largest = dl.scheme("ML-DSA-87").replace(k=12, l=12, omega=200)
    lacking = [
        name
        for name, strategy in itertools.product(kernel_names(), ["reference", "product=pspm64"])
        if not Kernel(name, largest, backend, strategy).available
    ]
    assert set(lacking) == (set() if backend == "avx512" else {"keccak-rows"})


def test_watched_calls_are_those_that_the_loop_counts():
    operation = Operation("sign", SCHEME, "reference", "ref", scenario=2)
    use, _ = profiles.kernel_use(operation, 6)
    signer = key_for(SCHEME, 0).signer("reference")
    attempts = [attempt for message in split(MESSAGES) for attempt in signer.trace(message)]
    for name, outside_loop in (("ntt", 0), ("inverse_ntt", 0), ("keccak", 2 * 6)):
        assert use.calls[name] == sum(a.counts[name] for a in attempts) + outside_loop


def test_a_batch_fills_the_lanes_that_one_attempt_leaves_empty(vector_backend):
    def share(name, strategy):
        return profiles.lanes_in_use(Operation(name, SCHEME, strategy, vector_backend), 20)

    most = 0.9 if vector_backend == "neon" else 0.8  # one attempt nearly fills its two lanes
    assert 0.1 < share("sign", "reference") < most < 0.95 < share("sign_many", "fastest") <= 1


def test_only_an_online_signer_that_holds_its_key_has_stages():
    assert tuple(profiles.stage_times(Operation("sign", SCHEME), 1)) == STAGES
    assert profiles.stage_times(Operation("sign", SCHEME, "low-memory"), 1) == {}


def test_a_peer_with_wrong_signatures_is_not_timed(monkeypatch):
    wrong = (None, lambda *_: bytes(SCHEME.signature_bytes), lambda *_: False)
    monkeypatch.setattr(peers, "_calls", lambda *_: wrong)
    for name in ("sign", "verify"):
        with pytest.raises(peers.PeerError, match="cryptography"):
            peers.FromPython("cryptography", name, SCHEME.name).start(0)(MESSAGES)


def test_a_named_baseline_must_be_the_driver(monkeypatch, tmp_path):
    (tmp_path / "text.so").write_text("not a library")
    for path in (tmp_path / "missing.so", tmp_path / "text.so", dl.core._native.__file__):
        monkeypatch.setenv(peers.BASELINE_VARIABLE, os.fspath(path))
        with pytest.raises(ValueError, match=peers.BASELINE_VARIABLE):
            peers.baseline_path()
