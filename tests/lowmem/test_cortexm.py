"""The emulated boards: the targets for RAM, speed and code, and the harness's own checks."""

import dataclasses
import json
import shlex
import subprocess
from collections import defaultdict

import pytest

import dilithium_lab as dl
from dilithium_lab.measure import cortexm
from dilithium_lab.measure.cortexm import emulation, job, measuring
from dilithium_lab.simulation.workload import Workload

KIB = 1024
slow = pytest.mark.slow
LEVELS = [
    ("ML-DSA-44", 5.0),
    pytest.param("ML-DSA-65", 6.5, marks=slow),
    pytest.param("ML-DSA-87", 8.0, marks=slow),
    pytest.param("Dilithium3", 6.5, marks=slow),
]
emulated = pytest.mark.usefixtures("arm_tools")


def report(strategy, target="cortex-m4"):
    """The firmware's events for ML-DSA-44, from the cache if another test has run it."""
    scheme = dl.scheme("ML-DSA-44")
    strategy = dl.Strategy.preset(strategy).replace(order="z")
    return measuring._emulate(scheme, strategy, 0, False, target, "Os", 0)


@emulated
@pytest.mark.parametrize(("name", "sign_kib"), LEVELS)
def test_low_memory_meets_its_targets(name, sign_kib):
    low, full = (cortexm.footprint(name, strategy) for strategy in ("low-memory", "reference"))
    assert low.sign.ram_bytes <= sign_kib * KIB
    assert low.keygen.ram_bytes <= 3.0 * KIB
    assert low.verify.ram_bytes <= 2.7 * KIB
    assert 1 < low.sign.instructions / full.sign.instructions <= 2.8
    assert 1 < low.verify.instructions / full.verify.instructions <= 2.0
    assert 4000 < low.code_bytes <= 12_000
    assert max(low.signing.check_error, full.signing.check_error) < 0.01


@emulated
def test_the_largest_set_signs_with_ram_fenced_to_8_kib():
    fenced = cortexm.footprint("ML-DSA-87", "low-memory", fence_bytes=8 * KIB, signatures=100)
    assert 7.5 * KIB < fenced.sign.ram_bytes <= 8 * KIB


@emulated
@pytest.mark.parametrize("name", ["ML-DSA-44", pytest.param("ML-DSA-87", marks=slow)])
def test_minimal_memory_signs_with_ram_fenced_to_3_5_kib(name):
    fenced = cortexm.footprint(name, "minimal-memory", fence_bytes=3584, signatures=100)
    assert fenced.sign.ram_bytes <= 3.5 * KIB
    assert fenced.signing.check_error < 0.01


@emulated
def test_the_fence_faults_when_reference_runs_inside_it():
    with pytest.raises(cortexm.FenceFault, match="fenced to 8,192 bytes"):
        cortexm.footprint("ML-DSA-44", "reference", fence_bytes=8 * KIB)


@emulated
def test_the_fence_is_exact_at_both_ends():
    needed = cortexm.footprint("ML-DSA-44", "low-memory").sign
    with pytest.raises(cortexm.FenceFault, match="sign overflowed its stack"):
        cortexm.footprint("ML-DSA-44", "low-memory", fence_bytes=(needed.ram_bytes - 1) // 32 * 32)
    with pytest.raises(cortexm.FenceFault, match="sign touched byte 4,096"):
        cortexm.footprint("ML-DSA-44", "low-memory", fence_bytes=4096)


@emulated
@pytest.mark.parametrize("target", ["cortex-m4", pytest.param("cortex-m0", marks=slow)])
def test_workspace_and_stack_are_wiped(target):
    run = report("low-memory", target)
    for call in run.all("keygen", "sign"):
        assert call["unwiped_workspace_bytes"] == 0
        assert call["unwiped_stack_bytes"] <= 112  # the frames above the wipe, still in use
    assert run.first("verify")["unwiped_stack_bytes"] > 200  # which wipes nothing


@emulated
@pytest.mark.parametrize("target", ["cortex-m4", pytest.param("cortex-m0", marks=slow)])
def test_attempts_with_the_same_verdicts_take_the_same_instructions(target):
    attempts, _ = report("low-memory", target).profile()
    alike = defaultdict(list)
    for attempt in attempts:
        counts, spent = attempt.counts, attempt.instructions
        alike["commit"].append(spent["commit"])
        if counts["rejected_z"] or counts["rejected_r0"]:  # the hints' product depends on c
            alike[counts["rejected_z"], counts["products"]].append(spent["respond"])
    assert sum(len(group) > 1 for group in alike.values()) >= 3
    for group in alike.values():
        assert max(group) - min(group) <= 5 * 63  # up to five readings of a coarse timer


@emulated
@pytest.mark.parametrize(
    ("strategy", "scenario"),
    [
        ("early-eval", 2),
        ("tail-reuse,cache=sum", 1),
        ("pspm-tee", 3),
        pytest.param("prefix-reuse", 2, marks=slow),
        pytest.param("fastest", 1, marks=slow),
        pytest.param("product=kronecker,early_exit=polynomial", 3, marks=slow),
        pytest.param("build=plain,reduction=tailored", 1, marks=slow),
        pytest.param("sigma=25", 1, marks=slow),
        pytest.param("tail-reuse,memory=low,product=kronecker", 1, marks=slow),
    ],
)
def test_the_weighted_stages_predict_whole_signatures(strategy, scenario):
    cost = cortexm.signing_cost("Dilithium2", strategy, scenario=scenario, signatures=200)
    assert cost.check_error < 0.02
    assert (cost.stages["setup"] > 0) == (scenario == 1 and "memory" not in strategy)
    assert (cost.stages["commit"] == 0) == (scenario == 3)


@emulated
def test_each_scenario_and_technique_saves_instructions():
    one, two, three = (cortexm.signing_cost("ML-DSA-44", scenario=n).mean for n in (1, 2, 3))
    assert one > two > three
    assert one > cortexm.signing_cost("ML-DSA-44", "early-eval").mean
    assert one > cortexm.signing_cost("ML-DSA-44", "tail-reuse").mean


@slow
@emulated
def test_the_m0_streams_the_largest_set_and_the_m3_runs_round_2_with_aes():
    m0 = cortexm.footprint("ML-DSA-87", "low-memory", target="m0", signatures=100)
    assert 7.5 * KIB < m0.sign.ram_bytes <= 8 * KIB
    m3 = cortexm.footprint("Dilithium1-R2-AES", "reference", target="cortex-m3", signatures=100)
    assert m3.signing.check_error < 0.02


@emulated
def test_a_wrong_signature_from_the_board_is_caught():
    good = job.plain_job(Workload.of("ML-DSA-44", "reference"))
    other = dataclasses.replace(good, signatures=[*good.signatures[:-1], good.signatures[0]])
    with pytest.raises(cortexm.EmulationError, match="other signatures than the host"):
        emulation.emulate(other, "cortex-m4", "Os")


@emulated
def test_the_command_keeps_an_elf_that_repeats_the_run(cli, tmp_path):
    words = ("memory", "ml_dsa_44", "--target", "Cortex M4", "--keep-elf", "a b;.elf")
    result = cli(*words, "--format", "json").json
    assert result["strategy"] == "low-memory"
    again = subprocess.run(shlex.split(result["qemu_command"]), capture_output=True, check=True)
    lines = [line for line in again.stderr.splitlines() if line.startswith(b"{")]
    events = {event["event"]: event for event in map(json.loads, lines)}
    for operation in ("keygen", "verify"):
        assert events[operation]["instructions"] == result[operation]["instructions"]
        assert events[operation]["stack_bytes"] == result[operation]["stack_bytes"]
    assert {"ram_bytes", "instructions", "standard_error"} <= set(result["sign"])

    assert "--force" in cli(*words, code=2).stderr
    table = cli(*words, "--force", "--plot", "ram.png").stdout
    assert "repeat with: qemu-system-arm" in table
    assert "cycles" not in table
    assert (tmp_path / "ram.png").stat().st_size > 0


@emulated
def test_the_command_exits_1_on_a_fault(cli):
    run = cli("memory", "ML-DSA-44", "--strategy", "reference", "--fence", "8K", code=1)
    assert "fenced to 8,192 bytes" in run.stderr


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("ML-DSA-44 --target cortex-m7", "choose from cortex-m4"),
        ("ML-DSA-44 --target m0 --strategy reference", "16 KiB"),
        ("ML-DSA-44 --target m0 --fence 8K", "no MPU"),
        ("ML-DSA-44 --fence 5000", "multiple of 32"),
        ("ML-DSA-44 --fence 8", "in bytes"),
        ("ML-DSA-44 --scenario 2", "needs the expanded key"),
        ("ML-DSA-44 --scenario 3 --strategy tail-reuse", "cannot reuse a nonce"),
        ("ML-DSA-44 --scenario 4", "from 1 to 3"),
        ("ML-DSA-44 --keep-elf missing/x.elf", "no folder"),
        ("Dilithium3-R2", "not for round 2"),
        ("Dilithium3-R2 --target m0 --strategy all", "not for round 2"),
    ],
)
def test_the_command_names_what_is_wrong(cli, words, reason):
    assert reason in cli("memory", *words.split(), code=2).stderr


def test_without_the_tools_it_says_what_to_install(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    remedy = "apt-get install gcc-arm-none-eabi qemu-system-arm"
    assert remedy in cli("memory", "ML-DSA-44", code=2).stderr
    claims = dl.reproduce(["bos2022/table3"]).claims
    assert set(claims["verdict"]) == {"external", "not-run"}
    assert claims.loc[claims["verdict"] == "not-run", "note"].str.contains(remedy).all()
