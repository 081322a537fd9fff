"""What `find` reports is there, is the first of its kind, and is as common as the model says."""

import hashlib
import itertools
import json
import pickle
import signal
import subprocess
import threading
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.core.probes import search
from dilithium_lab.search import events
from dilithium_lab.search.collectors import First
from dilithium_lab.search.find import _Scan

# Small bounds and few polynomials make every event common.
CROWDED = "ML-DSA-44(k=2,l=2,eta=1,tau=4,gamma1=2^13,gamma2=16368,omega=9,d=10)"
CT0_PRONE = "ML-DSA-44(k=1,l=1,tau=39,gamma2=47616,omega=255)"
WATCHED = [*events.REJECTIONS, *events.BOUNDARIES]


def events_of(scheme, attempt):
    """The definitions again, on a trace's values."""
    v = attempt.values
    z, r0 = v["norm_z"] - (scheme.gamma1 - scheme.beta), v["norm_u"] - (scheme.gamma2 - scheme.beta)
    hints_pass = v["norm_ct0"] < scheme.gamma2 and v["hint_weight"] <= scheme.omega
    e = v["u"] + v["ct0"]
    if_accepted = {
        "z_bound_minus1": z == -1,
        "r0_bound_minus1": r0 == -1,
        "h_eq_omega": v["hint_weight"] == scheme.omega,
        "empty_hint_row": not v["h"].any(axis=1).all(),
        "makehint_plus_gamma2": np.any(e == scheme.gamma2),
        "makehint_minus_gamma2_w1_zero": np.any((e == -scheme.gamma2) & (v["w1"] == 0)),
        "makehint_minus_gamma2_w1_nonzero": np.any((e == -scheme.gamma2) & (v["w1"] != 0)),
    }
    if_rejected = {
        event: attempt.outcome == cause for event, cause in events.REJECTIONS.items()
    } | {
        "z_eq_bound": z == 0 and r0 < 0 and hints_pass,
        "r0_eq_bound": r0 == 0 and z < 0 and hints_pass,
        "h_omega_plus1": attempt.outcome == "hint" and v["hint_weight"] == scheme.omega + 1,
    }
    return {name for name, met in (if_accepted if attempt.accepted else if_rejected).items() if met}


@pytest.mark.parametrize("name", ["ML-DSA-44", "ML-DSA-65"])
def test_the_known_boundary_cases_are_the_first_that_it_finds(repository, name):
    known = json.loads((repository / "tests/conformance/boundaries.json").read_text())
    known = [c for c in known if c["scheme"] == name and c["event"] != "longest"]
    found = dl.find(name, [case["event"] for case in known]).to_list()
    for ours, case in zip(found, known, strict=True):
        assert {**ours, "message": ours["text"]}.items() >= case.items()


@pytest.mark.parametrize("name", [CROWDED, CT0_PRONE])
def test_the_scan_sees_exactly_what_a_trace_shows(backend, name):
    key = dl.scheme(name).keygen(bytes(32), backend=backend)
    sightings, seen = search.scan(key, range(80), WATCHED), Counter()
    for number in range(80):
        each = [events_of(key.scheme, attempt) for attempt in key.trace(b"%d" % number)]
        for event in WATCHED:
            at = next((place for place, met in enumerate(each, 1) if event in met), 0)
            assert search.first_attempt_with(sightings, event)[number] == at
            seen[event] += at > 0
    reached = ["ct0_reject"] if name == CT0_PRONE else ["z_eq_bound", "r0_eq_bound", "h_eq_omega"]
    assert all(seen[event] for event in reached), seen


@pytest.mark.parametrize("name", ["Dilithium1-R2", "Dilithium2-AES", CT0_PRONE])
def test_other_generations_and_custom_sets_are_searched(name):
    wanted = ["z_eq_bound", "r0_bound_minus1", "ct0_reject" if name == CT0_PRONE else "h_reject"]
    findings = dl.find(name, wanted)
    assert [found.event for found in findings] == wanted
    for found in findings:
        trace = findings.key.trace(found.message)
        assert len(trace) == found.attempts
        assert found.event in events_of(trace.scheme, trace[found.at_attempt - 1])


@pytest.mark.parametrize("least", [1, 4])
def test_events_are_as_common_as_the_estimate_takes_them_to_be(least):
    key = dl.scheme("ML-DSA-44").keygen(bytes(range(32)))
    model, count = dl.theory.loop(key.scheme, key=key), 8000
    sightings = search.scan(key, range(count), WATCHED)
    sightings = sightings[sightings["attempts"] >= least]
    for event in WATCHED:
        expected = count * events.chance(event, model, least)
        seen = np.count_nonzero(search.first_attempt_with(sightings, event))
        assert abs(seen - expected) <= 4 * expected**0.5 + 1, event


def test_long_runs_do_not_depend_on_the_workers_or_the_start():
    three = dl.find("ML-DSA-44", min_attempts=20, count=3, workers=1)
    lengths = [len(three.key.trace(b"%d" % n)) for n in range(int(three[-1].message) + 1)]
    assert three.messages == [b"%d" % n for n, length in enumerate(lengths) if length >= 20]
    later = dl.find(
        "ML-DSA-44", min_attempts=20, count=2, workers=3, start=int(three[0].message) + 1
    )
    assert later[:] == three[1:]


def test_pickled_findings_still_name_the_back_end_that_searched():
    findings = pickle.loads(pickle.dumps(dl.find("ML-DSA-44", "z", backend="ref")))
    assert findings.to_list()[0]["backend"] == "ref"


def test_the_longest_within_a_budget():
    findings = dl.find("ML-DSA-65", "longest", budget=2400, count=2)
    assert (findings[0].message, findings[0].attempts, findings.searched) == (b"2328", 40, 2400)
    assert len(findings) == 2
    assert not findings.missing


@pytest.mark.parametrize(
    ("name", "count"), [("ML-DSA-44", 188), ("Dilithium1-R2", 30), (CROWDED, 1)]
)
def test_a_benchmark_set_has_the_true_mean_distribution_and_causes(name, count):
    findings = dl.find(name, "benchmark", count=count)
    model = dl.theory.loop(name, key=findings.key)
    outcomes = [[a.outcome for a in findings.key.trace(message)] for message in findings.messages]
    attempts = np.array([len(run) for run in outcomes])
    assert len(attempts) == count
    assert attempts.sum() == round(count * model.mean_attempts)
    levels = np.arange(1, 60)
    assert (
        np.abs((attempts[:, None] <= levels).mean(axis=0) - model.cdf(levels)).max() <= 1.5 / count
    )
    causes = Counter(outcome for run in outcomes for outcome in run)
    for cause, mean in model.rejections.items():
        assert abs(causes[cause] - count * mean) <= 1.5


def test_a_ct0_rejection_in_a_published_set_is_seen(backend):
    seed = bytes(range(30)) + bytes.fromhex("9c35")
    (found,) = dl.find("ML-DSA-44", "ct0", key_seed=seed, start=2543600, budget=9, backend=backend)
    assert (found.message, found.at_attempt, found.attempts) == (b"2543604", 4, 8)


def test_choosing_among_keys_shortens_a_search_for_ct0():
    one, best = (dl.find("ML-DSA-44", "ct0", keys=keys, budget=0) for keys in (1, 300))
    assert (one.searched, one.missing) == (0, ("ct0_reject",))
    assert best.estimate.messages["ct0_reject"] < one.estimate.messages["ct0_reject"] / 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ML-DSA-65", "--event", "ct0"], "below gamma2"),
        (["ML-DSA-44", "--event", "ct0"], "--keys"),
        (["ML-DSA-44", "--min-attempts", "200"], "years"),
        (["ML-DSA-44", "--min-attempts", "9000"], "out of reach"),
        (["ML-DSA-44", "--event", "z_bound"], "z_eq_bound"),
        (["ML-DSA-44", "--event", "benchmark", "--min-attempts", "2"], "no min_attempts"),
        (["ML-DSA-44", "--count", "1e6"], "100000"),
        (["ML-DSA-44", "--seconds", "nan"], "positive"),
        (["ML-DSA-44", "--key-seed", "00"], "32 bytes"),
        (["Dilithium2", "--acvp", "out"], "only ML-DSA"),
    ],
)
def test_bad_or_hopeless_requests_are_refused(cli, arguments, cause):
    assert cause in cli("find", *arguments, code=2).stderr


def test_a_spent_budget_exits_1_with_what_was_found(cli):
    run = cli(
        "find", "ML-DSA-44", "--event", "hint,ct0", "--budget", 50, "--format", "json", code=1
    )
    assert [case["message"] for case in run.json] == [b"6".hex()]
    assert "--start 50" in run.stderr


def test_exports_are_test_cases_that_hold(cli, tmp_path):
    seed = "ab" * 32
    arguments = ("ML-DSA-87", "--event", "attempts", "--min-attempts", 12, "--key-seed", seed)
    (case,) = cli("find", *arguments, "--acvp", "out", "--plot", "a.svg", "--format", "json").json
    key = dl.scheme("ML-DSA-87").keygen(bytes.fromhex(case["key_seed"]))
    trace = key.trace(bytes.fromhex(case["message"]))
    assert case["key_seed"] == seed
    assert len(trace) == case["attempts"] >= 12
    assert hashlib.sha256(trace.signature).hexdigest() == case["sha256"]
    check = (
        "acvp",
        "out/prompt.json",
        "--expected",
        "out/expectedResults.json",
        "--format",
        "json",
    )
    assert cli(*check).json["passed"] == 1
    assert (tmp_path / "a.svg").exists()
    assert "--force" in cli("find", *arguments, "--acvp", "out", code=2).stderr


@pytest.fixture
def interrupted(monkeypatch):
    """Ctrl-C once a search has looked at its first chunk."""
    add = First.add

    def add_first(self, first, sightings):
        if first:
            raise KeyboardInterrupt
        add(self, first, sightings)

    monkeypatch.setattr(First, "add", add_first)


def test_an_interruption_keeps_what_was_found(interrupted):
    with pytest.raises(KeyboardInterrupt) as stop:
        dl.find("ML-DSA-44", ["hint", "ct0"], budget=10**9)
    assert stop.value.partial.messages == [b"6"]


@pytest.mark.slow
def test_ctrl_c_stops_the_command_cleanly(cli_command):
    words = [*cli_command, "find", "ML-DSA-44", "--event", "ct0", "--budget", "1e9"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        assert "needs about" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130


def test_an_interrupted_command_still_exports(cli, interrupted, tmp_path):
    cli("find", "ML-DSA-44", "--event", "hint,ct0", "--budget", "1e9", "--acvp", "out", code=130)
    assert '"message": "36"' in (tmp_path / "out/prompt.json").read_text()


def test_a_slow_trial_does_not_end_a_timed_search(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(_Scan, "trial_rate", lambda self: 1.0)
    monkeypatch.setattr(
        "dilithium_lab.search.find.time", SimpleNamespace(monotonic=lambda: next(ticks) / 1000)
    )
    assert dl.find("ML-DSA-44", "longest", seconds=np.float32(0.02)).searched >= 19 * 8


def test_chunks_that_finish_out_of_order_are_read_in_order(monkeypatch):
    expected = dl.find("ML-DSA-44", min_attempts=3, count=40, workers=1).messages
    monkeypatch.setattr(_Scan, "trial_rate", lambda self: 1.0)
    scan, overtaken = search.scan, threading.Event()

    def hold_the_first(key, numbers, events):
        if numbers.start == 0:
            assert overtaken.wait(60)
        elif numbers.start > 100:
            overtaken.set()
        return scan(key, numbers, events)

    monkeypatch.setattr(search, "scan", hold_the_first)
    assert dl.find("ML-DSA-44", min_attempts=3, count=40, workers=3).messages == expected


def test_the_command_says_what_it_left_out_and_how_to_go_on(cli):
    assert (
        "empty_hint_row" in cli("find", "ML-DSA-44", "--event", "boundaries", "--estimate").stderr
    )
    words = ("--event", "longest", "--budget", 77, "--estimate", "--format", "json")
    assert cli("find", "ML-DSA-44", *words).json[0]["messages"] == 77
    short = cli("find", "ML-DSA-44", "--event", "benchmark", "--budget", 50, code=1).stderr
    assert "run it again" in short
    assert "--start" not in short
