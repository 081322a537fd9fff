"""The emulated boards: the targets for RAM, speed and code, and the harness's own checks."""

import json
import shlex
import subprocess
from collections import defaultdict

import pytest

import dilithium_lab as dl
from dilithium_lab.microcontroller import (
    cycles,
    emulation,
    harness,
    measuring,
    toolchain,
    weighting,
)
from dilithium_lab.microcontroller.boards import missing_tools
from dilithium_lab.microcontroller.emulation import EmulationError, FenceFault
from dilithium_lab.microcontroller.job import Job, runnable_presets
from dilithium_lab.microcontroller.results import side_by_side

KIB = 1024
slow = pytest.mark.slow
LEVELS = [
    ("ML-DSA-44", 5.0),
    pytest.param("ML-DSA-65", 6.5, marks=slow),
    pytest.param("ML-DSA-87", 8.0, marks=slow),
    pytest.param("Dilithium3", 6.5, marks=slow),
]
emulated = pytest.mark.usefixtures("arm_tools")


def signing_cost(name, strategy="reference", **settings):
    return dl.footprint(name, strategy, **settings).signing


def report(strategy, target="cortex-m4", **settings):
    """The firmware's events for ML-DSA-44, from the cache if another test has run it."""
    return harness.emulate(Job("ML-DSA-44", strategy, target, **settings))


@emulated
@pytest.mark.parametrize(("name", "sign_kib"), LEVELS)
@pytest.mark.parametrize(("kernels", "code"), [("tuned", 21_000), ("portable", 15_000)])
def test_low_memory_meets_its_targets(name, sign_kib, kernels, code):
    low, full = (
        dl.footprint(name, strategy, kernels=kernels) for strategy in ("low-memory", "reference")
    )
    assert low.sign.ram_bytes <= sign_kib * KIB
    assert low.keygen.ram_bytes <= 2432
    assert low.verify.ram_bytes <= 2548
    assert 1 < low.sign.instructions / full.sign.instructions <= 3.0
    assert 1 < low.verify.instructions / full.verify.instructions <= 2.0
    assert 4000 < low.code_bytes <= code
    assert low.code_bytes + low.symmetric_code_bytes < 27_000
    assert max(low.signing.check_error, full.signing.check_error) < 0.01


@emulated
@pytest.mark.parametrize(
    ("name", "ram", "streaming", "fastest"),
    [
        ("ML-DSA-44", 5048, (1.5, 7.0, 1.6), (1.5, 3.4, 1.4)),
        pytest.param("ML-DSA-65", 6584, (2.7, 13.0, 2.8), (2.6, 5.4, 2.3), marks=slow),
        pytest.param("ML-DSA-87", 8120, (4.5, 17.2, 4.8), (4.2, 7.2, 4.0), marks=slow),
    ],
)
def test_the_tuned_kernels_keep_within_their_modelled_cycles(name, ram, streaming, fastest):
    """In millions, for key generation, signing and verification."""
    low, full = (dl.footprint(name, s) for s in ("low-memory,order=r0", "fastest"))
    assert low.kernels == full.kernels == "tuned"
    assert low.sign.ram_bytes <= ram
    usages = (low.keygen, low.sign, low.verify, full.keygen, full.sign, full.verify)
    for usage, most in zip(usages, streaming + fastest, strict=True):
        assert usage.instructions < usage.cycles <= most * 1e6


@emulated
def test_a_stored_matrix_saves_its_permutations_and_a_seed_costs_more():
    def permuting(**settings):
        run = report("low-memory,order=r0", **settings)
        return sum(call["functions"]["dl_armv7em_keccak_permute"] for call in run.all("sign"))

    assert permuting(matrix="flash") < 0.4 * permuting()
    assert permuting(matrix="signature") < permuting()
    plain, flash, seeded = (
        dl.footprint("ML-DSA-44", "low-memory,order=r0", **settings)
        for settings in ({}, {"matrix": "flash"}, {"from_seed": True})
    )
    assert flash.sign.instructions < plain.sign.instructions < seeded.sign.instructions
    assert (flash.sign.ram_bytes, flash.matrix_bytes) == (plain.sign.ram_bytes, 40 + 16 * 768)
    assert seeded.sign.ram_bytes < plain.sign.ram_bytes + 1300
    assert max(flash.signing.check_error, seeded.signing.check_error) < 0.01


@slow
@emulated
def test_minimal_memory_and_a_matrix_in_flash_keep_within_their_modelled_cycles():
    minimal = dl.footprint("ML-DSA-65", "minimal-memory")
    flash = dl.footprint("ML-DSA-65", "low-memory,order=r0", matrix="flash")
    assert minimal.sign.cycles <= 28e6
    assert flash.sign.cycles <= 5.2e6


@emulated
@pytest.mark.parametrize("strategy", ["low-memory", "tail-reuse,cache=sum"])
def test_the_model_s_mean_is_that_of_signatures_on_the_host(strategy):
    modelled = signing_cost("ML-DSA-44", strategy)
    sampled = signing_cost("ML-DSA-44", strategy, signatures=4000)
    assert abs(modelled.mean - sampled.mean) < 3 * sampled.standard_error
    assert modelled.standard_error < 0.002 * modelled.mean < sampled.standard_error


def test_the_cycle_rules_price_a_known_listing():
    text = """00000100 <f>:
     100:\tpush\t{r4, r5, lr}
     102:\tldr\tr1, [r0]
     104:\tldrb.w\tr2, [r0, #4]
     108:\tsmlal\tr3, r4, r1, r2
     10c:\tldrd\tr2, r3, [r0]
     110:\tudiv\tr1, r2, r3
     114:\tstrne\tr1, [r0]
     116:\tbne.n\t102 <f+0x2>
     118:\t.word\t0x007fe001
"""
    report = f"1 0 {0x100} {0x116} 1 {0x102} {0x116} 1"  # twice round, with one branch taken
    m4, m3 = (
        cycles.Disassembly(text, cycles.RULES[core]).interval(report)
        for core in ("cortex-m4", "cortex-m3")
    )
    assert m4["functions"] == m3["functions"] == {"f": 15}
    assert m4["cycles"] == 15 + 3 + 2 * (1 + 2 + 5) + 2
    assert m3["cycles"] == m4["cycles"] + 2 * 5


@emulated
def test_an_m3_takes_more_cycles_than_an_m4_for_the_same_instructions():
    m4, m3 = (dl.footprint("ML-DSA-44", target=core, kernels="portable") for core in ("m4", "m3"))
    assert m3.sign.instructions == pytest.approx(m4.sign.instructions, rel=0.01)
    assert m3.sign.cycles > 1.03 * m4.sign.cycles


PLUG_INS = {
    "does not compile": ("#error no such compiler", "no such compiler"),
    "is of another version": (None, "version"),
    "declines": ("return -1;", "qemu-system-arm failed"),
    "crashes": ("__builtin_trap();", "qemu-system-arm failed"),
    "counts nothing": ("return 0;", "other instructions"),
}


@emulated
@pytest.mark.parametrize(("body", "reason"), PLUG_INS.values(), ids=PLUG_INS)
def test_whatever_is_wrong_with_the_plug_in_only_the_cycles_are_lost(
    body, reason, monkeypatch, tmp_path
):
    """The other version is the plug-in for the newest qemu, or on that, the one for the oldest."""
    version = 1 if toolchain.plugin_version("qemu-system-arm") == 7 else 7
    source = toolchain.C_SOURCES / "cortexm" / "plugin" / "blocks.c"
    if body:
        version, source = toolchain.plugin_version("qemu-system-arm"), tmp_path / "plugin.c"
        install = f"int qemu_plugin_install(void) {{\n{body}\n}}"
        source.write_text(f"int qemu_plugin_version = PLUGIN_VERSION;\n{install}")

    def plugin(qemu):
        flags = ["-shared", "-fPIC", "-Wall", "-Werror", f"-DPLUGIN_VERSION={version}"]
        toolchain.run_tool("cc", *flags, source, "-o", tmp_path / "plugin.so")
        return tmp_path / "plugin.so"

    monkeypatch.setattr(toolchain, "plugin", plugin)
    monkeypatch.setattr(harness, "run_program", emulation.run_program.__wrapped__)
    result = dl.footprint("ML-DSA-44(k=1,l=1)")
    assert result.sign.instructions > 0
    assert result.sign.cycles is result.longest_slice.cycles is None
    assert "cycles: not available" in repr(result)
    assert reason in result.cycle_model


@slow
@emulated
@pytest.mark.parametrize(("target", "kernels"), [("m33", "tuned"), ("rv32imac", "portable")])
@pytest.mark.parametrize("strategy", ["minimal-memory", "fastest"])
def test_the_other_cores(target, kernels, strategy):
    if remedy := missing_tools(target):
        pytest.skip(remedy)
    result = dl.footprint("ML-DSA-44", strategy, target=target)
    assert result.kernels == kernels
    assert result.signing.check_error < 0.01
    assert result.sign.cycles > result.sign.instructions


@slow
@emulated
@pytest.mark.parametrize(
    ("name", "strategy", "settings"),
    [
        ("ML-DSA-44(k=1,l=1,eta=1,tau=1,gamma1=2^13,d=10)", "minimal-memory", {"from_seed": True}),
        ("Dilithium3(k=2,l=2,eta=7,tau=60,gamma1=2^21,gamma2=1047552,d=14)", "low-memory", {}),
        ("Dilithium3(k=2,l=2,eta=7,tau=64,gamma1=2^21,gamma2=1047552,d=14)", "fastest", {}),
        ("Dilithium1-R2-AES", "fastest", {}),
    ],
)
def test_the_tuned_kernels_sign_at_the_limits_of_the_parameters(name, strategy, settings):
    """The run raises unless the keys and signatures are the host's."""
    assert dl.footprint(name, strategy, **settings).kernels == "tuned"


@slow
@emulated
def test_the_m33_has_a_fence():
    with pytest.raises(FenceFault, match="sign touched byte 4,096"):
        dl.footprint("ML-DSA-44", target="m33", fence_bytes=4096)


@emulated
@pytest.mark.parametrize("strategy", ["low-memory,order=r0", "fastest"])
def test_a_plan_for_a_core_turns_its_cycles_into_a_deadline(strategy, cli):
    words = ("plan", "ML-DSA-44", "--strategy", strategy, "--scenario", "1", "--target", "m4")
    plan = cli(*words, "--clock", "100MHz", "--miss", "1e-9", "--format", "json").json
    mean = dl.footprint("ML-DSA-44", strategy).sign.cycles
    assert (plan["unit"], plan["mean_time"]) == ("µs", pytest.approx(mean / 100, rel=0.01))
    assert 8 < plan["time"] / plan["mean_time"] < plan["attempts"] / plan["mean_attempts"]
    back = cli(*words, "--deadline", f"{plan['time'] * 100} cycles", "--format", "json").json
    assert back["miss"] == pytest.approx(1e-9, rel=0.1)


@emulated
def test_a_plan_for_the_signer_of_the_example(cli):
    words = ("plan", "ML-DSA-44", "--strategy", "low-memory,order=r0", "--target", "m4")
    words += ("--miss", "1e-9", "--format", "json")
    plain, seeded = cli(*words).json, cli(*words, "--from-seed", "--message-bytes", "64KiB").json
    measured = dl.footprint("ML-DSA-44", "low-memory,order=r0", from_seed=True)
    signing = seeded["mean_time"] - seeded["message_time"]
    assert signing == pytest.approx(measured.sign.cycles, rel=0.01)
    assert seeded["longest_slice"] == measured.longest_slice.cycles > 1.5 * plain["longest_slice"]

    verify = report("low-memory,order=r0", from_seed=True).first("verify")
    permuting = verify["functions"]["dl_armv7em_keccak_permute"]
    each = permuting / (4 * 4 * 5 + 20)  # A, and about 20 blocks of the key, the message and w1
    assert 1 < seeded["message_time"] / 482 / each < 1.5
    assert 4 < plain["slicing_time"] / each < 10  # the seed, two tags, and the wipe


@emulated
@pytest.mark.parametrize(
    "settings",
    [{}, {"from_seed": True}, pytest.param({"from_seed": True, "matrix": "flash"}, marks=slow)],
    ids=str,
)
def test_no_slice_under_another_key_is_longer_than_the_bound(settings):
    job = Job("ML-DSA-44", "low-memory,order=r0", **settings)
    bound = measuring.longest_slice(harness.emulate(job), job).cycles
    for seed in (1, 2):
        slices = report("low-memory,order=r0", seed=seed, **settings).all("slice")
        assert [each["status"] for each in slices][-2:] == [8, 0]  # unfinished, and done
        assert 0.75 * bound < max(each["cycles"] for each in slices) <= bound


@emulated
def test_a_build_that_only_verifies_is_smaller():
    low, full = (dl.footprint("ML-DSA-44", s) for s in ("low-memory", "reference"))
    assert low.symmetric_code_bytes < low.verify_code_bytes < 16_000
    assert low.verify_code_bytes < 0.65 * (low.code_bytes + low.symmetric_code_bytes)
    assert low.verify_code_bytes < full.verify_code_bytes
    assert full.longest_slice is None


@emulated
def test_a_footprint_and_a_map_carry_the_caveats_of_their_set(cli):
    weak = "ML-DSA-44(k=1,l=1)"
    for result in (dl.footprint(weak), dl.memory_map(weak)):
        assert all("Weaker" in text for text in (str(result), result.to_latex(), result.to_csv()))
    assert cli("memory", weak).stdout == f"{dl.footprint(weak)}\n"


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("--target m4 --from-seed", "only low-memory"),
        ("--clock 100", "describe a target"),
        ("--target m4 --clock 168000000", "in MHz"),
        ("--target m4 --clock 0", "in MHz"),
        ("--target m4 --cost keccak=1", "gives the costs itself"),
        ("--target m4 --matrix flash", "only low-memory"),
    ],
)
def test_a_plan_for_a_core_names_what_is_wrong(cli, words, reason):
    assert reason in cli("plan", "ML-DSA-44", "--miss", "1e-6", *words.split(), code=2).stderr


@emulated
def test_the_largest_set_signs_with_ram_fenced_to_8_kib():
    fenced = dl.footprint("ML-DSA-87", "low-memory", fence_bytes=8 * KIB, signatures=100)
    assert 7.5 * KIB < fenced.sign.ram_bytes <= 8 * KIB


@emulated
@pytest.mark.parametrize("name", ["ML-DSA-44", pytest.param("ML-DSA-87", marks=slow)])
def test_minimal_memory_signs_with_ram_fenced_to_3_5_kib(name):
    fenced = dl.footprint(name, "minimal-memory", fence_bytes=3584, signatures=100)
    assert fenced.sign.ram_bytes <= 3.5 * KIB
    assert fenced.signing.check_error < 0.01


@emulated
def test_the_fence_faults_when_reference_runs_inside_it():
    with pytest.raises(FenceFault, match="fenced to 8,192 bytes"):
        dl.footprint("ML-DSA-44", "reference", fence_bytes=8 * KIB)


@emulated
def test_the_fence_is_exact_at_both_ends():
    needed = dl.footprint("ML-DSA-44", "low-memory").sign
    with pytest.raises(FenceFault, match="sign overflowed its stack"):
        dl.footprint("ML-DSA-44", "low-memory", fence_bytes=(needed.ram_bytes - 1) // 32 * 32)
    with pytest.raises(FenceFault, match="sign touched byte 4,096"):
        dl.footprint("ML-DSA-44", "low-memory", fence_bytes=4096)


@emulated
def test_the_workspace_is_wiped():
    run = report("low-memory")
    assert {call["unwiped_workspace_bytes"] for call in run.all("keygen", "sign")} == {0}
    assert run.first("verify")["unwiped_workspace_bytes"] > 200  # which wipes nothing


@emulated
@pytest.mark.parametrize("target", ["cortex-m4", pytest.param("cortex-m0", marks=slow)])
def test_attempts_with_the_same_verdicts_take_the_same_instructions(target):
    attempts, _ = weighting.profile(report("low-memory", target), "instructions")
    alike = defaultdict(list)
    for counts in attempts:
        spent = counts["spent"]
        alike["commit"].append(spent["commit"])
        if counts["rejected_z"] or counts["rejected_r0"]:  # else the hints are written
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
    cost = signing_cost("Dilithium2", strategy, scenario=scenario, signatures=200)
    assert cost.check_error < 0.02
    assert (cost.stages["setup"] > 0) == (scenario == 1 and "memory" not in strategy)
    assert (cost.stages["commit"] == 0) == (scenario == 3)


@emulated
def test_each_scenario_and_technique_saves_instructions():
    one, two, three = (signing_cost("ML-DSA-44", scenario=n).mean for n in (1, 2, 3))
    assert one > two > three
    assert one > signing_cost("ML-DSA-44", "early-eval").mean
    assert one > signing_cost("ML-DSA-44", "tail-reuse").mean


@slow
@emulated
def test_the_m0_streams_the_largest_set_and_the_m3_runs_round_2_with_aes():
    m0 = dl.footprint("ML-DSA-87", "low-memory", target="m0", signatures=100)
    assert 7.5 * KIB < m0.sign.ram_bytes <= 8176
    assert m0.keygen.ram_bytes <= 2472
    assert m0.verify.ram_bytes <= 2596
    m3 = dl.footprint("Dilithium1-R2-AES", "reference", target="cortex-m3", signatures=100)
    assert m3.signing.check_error < 0.02


@emulated
def test_a_wrong_signature_from_the_board_is_caught(monkeypatch):
    def with_another(*arguments):
        good = signed(*arguments)
        return good._replace(signatures=[*good.signatures[:-1], good.signatures[0]])

    signed = harness._short_signatures
    monkeypatch.setattr(harness, "_short_signatures", with_another)
    with pytest.raises(EmulationError, match="other signatures than the host"):
        report("reference")


@emulated
def test_the_cache_may_lie_in_any_folder(monkeypatch, tmp_path):
    """qemu splits its options at commas."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a cache, with a space"))
    build = toolchain.Build(kernels="portable")
    assert emulation.run_program("int main(void) { return 0; }", build, ()).has_cycles
    assert list(tmp_path.glob("a cache*/**/*.o"))


def test_an_edited_header_gets_a_new_folder_of_objects(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(toolchain, "C_SOURCES", tmp_path)
    folders = []
    for text in ("old", "old", "new"):
        (tmp_path / "header.h").write_text(text, encoding="utf-8")
        folders.append(toolchain._cache_folder("label"))
    assert folders[0] == folders[1] != folders[2]


@pytest.mark.parametrize(
    ("settings", "left_out"),
    [({"kernels": "tuned"}, ["pspm-tee-ntt"]), ({"scenario": 2}, ["low-memory", "minimal-memory"])],
)
def test_all_means_the_presets_that_can_run_with_the_settings(settings, left_out):
    every, some = (runnable_presets("ML-DSA-44", **how) for how in ({}, settings))
    assert [name for name in every if name not in some] == left_out


@emulated
def test_a_row_that_ran_on_other_kernels_than_the_caption_s_says_so():
    both = [dl.footprint("ML-DSA-44", kernels=kind) for kind in toolchain.KERNELS]
    shown = side_by_side(both)
    assert "tuned kernels" in str(shown)
    assert set(shown.tables["operations"]["strategy"]) == {"low-memory", "low-memory (portable)"}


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
    assert {"ram_bytes", "instructions", "cycles", "standard_error"} <= set(result["sign"])

    assert "--force" in cli(*words, code=2).stderr
    shown = cli(*words, "--force", "--plot", "ram.png")
    assert "repeat with: qemu-system-arm" in shown.stderr
    assert "cycles: modelled" in shown.stdout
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
        ("ML-DSA-44 --target m3 --kernels tuned", "DSP instructions"),
        ("ML-DSA-44 --strategy build=plain --kernels tuned", "variants of the portable"),
        ("ML-DSA-44 --kernels fast", "choose from tuned"),
        ("ML-DSA-44 --strategy fastest --matrix flash", "only low-memory"),
        ("ML-DSA-44 --strategy fastest --from-seed", "only low-memory"),
        ("ML-DSA-44 --fence 5000", "multiple of 32"),
        ("ML-DSA-44 --fence 8", "in bytes"),
        ("ML-DSA-44 --scenario 2", "needs the expanded key"),
        ("ML-DSA-44 --scenario 3 --strategy tail-reuse", "nonce reuse has no offline pool"),
        ("ML-DSA-44 --scenario 4", "from 1 to 3"),
        ("ML-DSA-44 --keep-elf missing/x.elf", "no folder"),
        ("ML-DSA-44 --keep-elf . --force", "an ordinary file"),
        ("ML-DSA-44 --keep-elf x.elf --strategy all", "of one strategy"),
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


@pytest.mark.parametrize(
    ("banner", "version"),
    [
        ("qemu-aarch64 version 7.2.22 (Debian 1:7.2+dfsg-7)", 1),
        ("QEMU emulator version 9.2.0", 2),
        ("QEMU emulator version 11.1.0", 7),
    ],
)
def test_the_plug_in_is_built_for_the_release_of_qemu(banner, version, monkeypatch):
    monkeypatch.setattr(toolchain, "_version", lambda tool: banner)
    assert toolchain.plugin_version("qemu") == version
