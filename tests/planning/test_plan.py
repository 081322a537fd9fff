"""Plans, and the distribution of cost behind them."""

import json
import math
import re
import subprocess
import sys

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.planning import costs as plan_costs
from dilithium_lab.theory.latency import Latency

COSTS = {"signature": 9e5, "keccak": 13e3, "ntt": 8e3, "inverse_ntt": 9e3, "coefficients": 10}
FLAT = {"signature": 50, "attempt": 10}


@pytest.mark.parametrize(("miss", "attempts"), [(1e-9, 96), ("2^-256", 820), ("1%", 22)])
def test_attempts_time_and_pool(miss, attempts):
    plan = dl.plan("ML-DSA-65", miss, costs=FLAT)
    assert plan.attempts == attempts
    assert plan.time == pytest.approx(50 + 10 * attempts)
    assert plan.pool_bytes == attempts * 17 * 1024
    assert plan.best_order == "either"


def test_the_output_says_that_some_keys_need_more():
    plan = dl.plan("ML-DSA-65", 2**-256, costs=FLAT)
    needs = [row.attempts for row in plan.spread]
    assert needs == sorted(needs)
    assert needs[0] < plan.attempts < needs[-1]
    assert "Some keys need more" in repr(plan)
    assert "estimated" in repr(plan)


def test_one_key():
    key = dl.scheme("ML-DSA-44").keygen(bytes(32))
    plan = dl.plan("ML-DSA-44", 2**-256, key=key, costs=None)
    assert plan.attempts == dl.theory.loop("ML-DSA-44", key=key).budget(2**-256)
    assert plan.attempts != dl.plan("ML-DSA-44", 2**-256, costs=None).attempts


@pytest.mark.parametrize("strategy", ["early-eval", "prefix-reuse"])
def test_the_reverse_of_a_plan_gives_its_miss_rate(strategy):
    forward = dl.plan("ML-DSA-44", 1e-12, strategy, costs=COSTS)
    back = dl.plan("ML-DSA-44", strategy=strategy, deadline=forward.time, costs=COSTS)
    assert 0.99e-12 < back.miss <= 1e-12
    by_cap = dl.plan("ML-DSA-44", strategy=strategy, attempts=forward.attempts, costs=None)
    assert 0.77e-12 < by_cap.miss <= 1e-12


def test_memory_counts_whole_entries():
    entry, model = dl.theory.pool_bytes("ML-DSA-65", packed=True), dl.theory.loop("ML-DSA-65")
    for memory, entries in ((20 * entry, 20), (20 * entry - 1, 19), ("64 KiB", 8), (100, 0)):
        plan = dl.plan("ML-DSA-65", memory=memory, packed=True, costs=FLAT)
        assert (plan.attempts, plan.miss) == (entries, pytest.approx(model.sf(entries)))


def test_deadlines_at_both_extremes():
    assert dl.plan("ML-DSA-65", deadline=59, costs=FLAT).miss == 1
    distant = dl.plan("ML-DSA-65", deadline=1e6 + 50, costs=FLAT)
    rate = math.log2(1 - dl.theory.loop("ML-DSA-65").acceptance)
    assert (distant.miss, distant.log2_miss) == (0, pytest.approx(1e5 * rate, rel=1e-4))
    assert "counter stops the signer" in repr(distant).replace("\n", " ")
    json.dumps(distant.to_dict(), allow_nan=False)


def test_a_set_that_seldom_accepts_is_planned_beyond_the_table():
    plan = dl.plan("ML-DSA-44(gamma1=2^14)", 2**-256, costs=FLAT)
    assert plan.attempts > 10_000
    assert plan.time == pytest.approx(50 + 10 * plan.attempts, rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["early-eval", "prefix-reuse", "tail-reuse-z-first"])
def test_the_distribution_of_cost_against_real_signatures(strategy):
    key = dl.scheme("ML-DSA-44").keygen(bytes(32))
    signer, costs = key.signer(strategy, experimental=True), COSTS | {"signature": 0}
    totals = np.zeros(700)
    for n in range(len(totals)):
        for attempt in signer.trace(b"%d" % n):
            totals[n] += sum(cost * attempt.counts.get(name, 0) for name, cost in costs.items())
    latency = Latency(dl.theory.loop(key.scheme, strategy, key), costs)
    assert totals.mean() == pytest.approx(latency.mean, abs=4 * latency.std / len(totals) ** 0.5)
    assert totals.std() == pytest.approx(latency.std, rel=0.2)
    for miss in (0.5, 0.2, 0.05):
        deadline = latency.deadline(math.log(miss))
        error = 4 * math.sqrt(miss / len(totals))
        assert (totals > 1.003 * deadline).mean() - error < miss
        assert (totals > 0.997 * deadline).mean() + error > miss


@pytest.mark.slow
def test_the_tail_of_the_cost_has_the_right_moments():
    latency = Latency(dl.theory.loop("ML-DSA-87", "prefix-reuse"), COSTS)
    grid, step = np.linspace(0, 60 * latency.mean, 10_000, retstep=True)
    tail = np.exp([latency.log_miss(time + step / 2) for time in grid])
    assert tail.sum() * step == pytest.approx(latency.mean, rel=0.003)
    variance = 2 * (grid + step / 2) @ tail * step - (tail.sum() * step) ** 2
    assert variance**0.5 == pytest.approx(latency.std, rel=0.003)


def test_the_best_order_follows_the_costs():
    def best(scheme, strategy="reference", costs=COSTS):
        return dl.plan(scheme, 0.01, strategy, costs=costs).best_order

    assert best("ML-DSA-65") == "r0"
    assert best("ML-DSA-65(gamma1=2^17)") == "z"
    assert best("ML-DSA-65", "minimal-memory") == "z"  # each r0 check computes a row of w again
    assert best("ML-DSA-65", "tail-reuse", FLAT) == "r0"  # z first is faster, but leaks


def test_online_times_leave_out_the_first_two_stages():
    plan = dl.plan("ML-DSA-65", 0.01, costs={"ntt": 1}, scenario=3)
    assert plan.mean_time == pytest.approx(plan.mean_attempts)  # of c alone
    assert "keccak" in plan.notes[-1]


def test_round_3_hashes_no_prefix():
    """32 bytes of tr and 103 of message leave one byte of a block for padding."""
    plans = [dl.plan("Dilithium2", 0.1, costs=COSTS, message_bytes=n) for n in (103, 104)]
    assert [plan.message_time for plan in plans] == [0, COSTS["keccak"]]


@pytest.mark.parametrize(
    ("strategy", "scenario", "packed"),
    [("fastest", 3, True), ("fastest", 2, True), ("fastest", 1, False), ("low-memory", 2, False)],
)
def test_a_packed_plan_times_what_it_keeps_packed(strategy, scenario, packed, monkeypatch):
    def stop(tasks, signatures):
        raise InterruptedError(str({task.packed for task in tasks.values()}))

    monkeypatch.setattr("dilithium_lab.timing.contest.measure_singly", stop)
    with pytest.raises(InterruptedError, match=f"{{{packed}}}"):
        dl.plan("ML-DSA-44", 0.1, strategy, scenario=scenario, packed=True)


@pytest.mark.parametrize(("length", "blocks"), [(69, 0), (70, 1), ("64 KiB", 482)])
def test_a_long_message_adds_its_permutations(length, blocks):
    """64 bytes of tr, two of prefix and 69 of message leave one byte of a block for padding."""
    short, long = (dl.plan("ML-DSA-65", 1e-6, costs=COSTS, message_bytes=n) for n in (0, length))
    assert long.message_time == blocks * COSTS["keccak"]
    assert long.time - short.time == pytest.approx(long.message_time)
    assert long.mean_time - short.mean_time == pytest.approx(long.message_time)


def test_hashing_is_measured_here_too():
    plan = dl.plan("ML-DSA-44", 0.1, message_bytes="1 MB")
    assert 0 < plan.message_time <= plan.costs["signature"]


@pytest.mark.parametrize("rendering", [str, dl.Plan.to_latex, dl.Plan.to_csv, dl.Plan._repr_html_])
def test_every_rendering_says_that_a_strategy_leaks(rendering):
    plan = dl.plan("ML-DSA-44", 0.1, "tail-reuse-z-first", costs=FLAT)
    assert rendering(plan).count("leaks the private key") == 1


def test_the_command_with_given_costs_loads_nothing_slow():
    words = ["-X", "importtime", "-m", "dilithium_lab", "plan", "ML-DSA-65", "--miss", "1e-6"]
    done = subprocess.run([sys.executable, *words, "--cost", "attempt=1"], capture_output=True)
    assert b"planning.plan" in done.stderr
    assert not re.findall(rb"scipy|pandas|matplotlib|microcontroller|\.timing", done.stderr)


def test_the_fit_recovers_costs_despite_interruptions():
    rng, model = np.random.default_rng(0), dl.theory.loop("ML-DSA-65")
    attempts = rng.geometric(model.acceptance, 4000)
    times = 7 + 3 * attempts + rng.normal(0, 0.1, 4000)
    times[rng.random(4000) < 0.02] += 1000
    assert plan_costs._fit_by_rank(model, times)["attempt"] == pytest.approx(3, rel=0.15)
    assert plan_costs.fit(attempts, times) == pytest.approx(
        {"signature": 7, "attempt": 3}, rel=0.01
    )


@pytest.mark.parametrize("scenario", [2, pytest.param(3, marks=pytest.mark.slow)])
def test_measured_costs_name_their_back_end(scenario):
    plan = dl.plan("ML-DSA-44", 1e-6, scenario=scenario)
    assert (plan.unit, plan.backend) == ("µs", dl.backends()[0])
    assert plan.time == pytest.approx(
        plan.costs["signature"] + plan.attempts * plan.costs["attempt"]
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "exactly one of"),
        ("--miss 1e-9 --deadline 5", "got miss and deadline"),
        ("--miss 0", "at least 2^-256"),
        ("--miss 1", "below 1"),
        ("--miss 2^-257", "at least 2^-256"),
        ("--miss=-2^-2", "at least 2^-256"),
        ("--miss 9^999", "such as 1e-9"),
        ("--miss nan", "such as 1e-9"),
        ("--miss 0,001", "such as 1e-9"),
        ("--deadline 5 --no-time", "needs costs"),
        ("--deadline 5ms --cost ntt=1", "unit is 'cycles'"),
        ("--deadline 1e30 --cost attempt=1e-300", "more than 2^53 attempts"),
        ("--memory 1e30", "entries must be from 0"),
        ("--memory 5parsecs", "unit of memory"),
        ("--memory 1MiB --strategy tail-reuse", "no offline pool"),
        ("--miss 0.1 --cost keccack=1", "did you mean 'keccak'"),
        ("--miss 0.1 --cost keccak=13,000", "no separator"),
        ("--miss 0.1 --cost ntt=1 --cost NTT=2", "twice"),
        ("--miss 0.1 --cost ntt=-1", "from 0 to"),
        ("--miss 0.1 --cost table_passes=1", "an attempt is free"),
        ("--miss 0.1 --cost attempt=1 --message-bytes 4KiB", "a cost for keccak"),
        ("--miss 0.1 --no-time --message-bytes 4KiB", "needs costs"),
        ("--miss 0.1 --message-bytes=-1", "message_bytes must be from 0"),
        ("--miss 0.1 --strategy low-memory --from-seed", "describe a target"),
        ("--miss 0.1 --unit ms", "your own costs"),
        ("--miss 0.1 --no-time --backend sse", "unknown back"),
    ],
)
def test_bad_input_is_named(cli, arguments, message):
    assert message in cli("plan", "ML-DSA-65", *arguments.split(), code=2).stderr


def test_command(cli, tmp_path):
    words = ["plan", "ML-DSA-65", "--cost", "attempt=2us,signature=1", "--unit", "ms"]
    result = cli(*words, "--miss", "2**-256", "--format", "json", "--plot", "plan.svg").json
    assert (result["attempts"], result["time"]) == (820, pytest.approx(2.64))
    assert "deadline (ms)" in (tmp_path / "plan.svg").read_text()
    header, row = cli(*words, "--deadline", "1192 µs", "--format", "csv").stdout.splitlines()
    assert dict(zip(header.split(","), row.split(","), strict=True))["attempts"] == "96"


def test_costs_that_are_typed_with_a_unit_need_no_other():
    costs = {"attempt": "100us", "signature": "0.2 ms"}
    plan = dl.plan("ML-DSA-65", deadline="5ms", costs=costs)
    assert (plan.unit, plan.costs, plan.attempts) == ("us", {"attempt": 100, "signature": 200}, 48)
