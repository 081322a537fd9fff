"""The `check` command: with a program, and with files for a device that is tested offline."""

import json
import math
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from dilithium_lab.conformance import programs
from dilithium_lab.conformance.cases import NoAnswer

PROGRAM = ["env", f"PYTHONPATH={Path(__file__).parents[1]}", sys.executable, "-m", "check.program"]
MODES = ("keyGen", "sigGen", "sigVer")


def run(cli, operation, *program, code=1, options=()):
    words = ["check", "ML-DSA-44", "--only", operation, "--size", 0, "--format", "json", *options]
    return cli(*words, "--", *program, code=code).json


def not_passed(report):
    return [
        (row["kind"], row["result"], row["detail"])
        for row in report["kinds"]
        if row["result"] != "passed"
    ]


@pytest.mark.slow
def test_a_right_client_passes_and_may_leave_out_the_marked_groups(cli):
    report = cli("check", "ML-DSA-44", "--size", 2, "--format", "json", "--", *PROGRAM).json
    assert {result for _, result, _ in not_passed(report)} == {"declined"}
    assert "a wrong length" in [kind for kind, *_ in not_passed(report)]


@pytest.mark.slow
def test_a_fault_in_a_program_is_named_with_its_input(cli):
    shown = cli(
        "check", "ML-DSA-44", "--only", "sign", "--", *PROGRAM, "sign: z has > for >=", code=1
    )
    shown = " ".join(shown.stdout.split())
    assert "Likely fault: the check on z has > for >=" in shown
    assert "accepted attempt 1, though |z| reaches 130994, and gamma1 - beta is 130994" in shown
    assert f"key_seed = 02{'0' * 62}, message = " in shown


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "seen"),
    [
        ("dies", "the program died (Killed)"),
        ("tires", "only as case 5 of one run, the program exited with 1: out of memory"),
    ],
)
def test_the_case_that_breaks_a_program_is_found(cli, fault, seen):
    report = run(cli, "keygen", *PROGRAM, fault)
    assert not_passed(report)[0][1:] == ("failed", seen)
    assert fault != "dies" or report["kinds"][-1]["input"]["seed"] == "ff" * 32


def test_a_program_that_hangs_is_ended(cli):
    report = run(cli, "keygen", "sleep", "600", options=["--timeout", 0.2])
    assert not_passed(report)[0] == ("an ordinary key", "failed", "no answer within 0.2 s")


def simulated(monkeypatch, seconds_of):
    """A right program, whose run of n cases takes `seconds_of(n)` on a false clock."""
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)

    def run(program, questions):
        if (seconds := seconds_of(len(questions))) > program._timeout:
            return NoAnswer("timeout", "no answer")
        clock.now += seconds
        return [question.case.expected for question in questions]

    monkeypatch.setattr(programs, "time", clock)
    monkeypatch.setattr(programs.Program, "_run", run)


@pytest.mark.parametrize("call", [2, 100, 900])
@pytest.mark.parametrize("each", [0.001, 0.2])
def test_a_program_that_hangs_only_after_many_calls_fails(cli, monkeypatch, call, each):
    simulated(monkeypatch, lambda n: math.inf if n >= call else 1 + each * n)
    report = run(cli, "verify", "program")
    failed = [detail for _, result, detail in not_passed(report) if result == "failed"]
    assert failed == [f"only as case {call} of one run, no answer"]


@pytest.mark.parametrize("each", [0.03, 1, 12])
def test_a_program_that_is_only_slow_passes(cli, monkeypatch, each):
    simulated(monkeypatch, lambda n: 1 + each * n)
    assert run(cli, "verify", "program", code=0)["ok"]


def test_a_program_may_exit_where_the_standard_answers_with_an_error(cli, monkeypatch):
    def exiting(program, questions):
        if any(question.case.may_raise for question in questions):
            return NoAnswer("error", "the program exited with 1")
        return [question.case.expected for question in questions]

    monkeypatch.setattr(programs.Program, "_run", exiting)
    assert not_passed(run(cli, "sign,verify", "program", code=0)) == []


@pytest.mark.parametrize(
    ("program", "seen"),
    [
        (["true"], "not valid JSON"),
        (["false"], "exited with 1"),
        (["sh", "-c", "exit 255"], "exited with 255"),  # C's exit(-1), which may refuse an input
        (["sh", "-c", "exit 139"], "died (Segmentation fault"),
        (["cat"], "has no pk"),
        (["echo", '{"testGroups": []}'], "no test cases"),
        (
            ["echo", '{"testGroups": [{"tgId": 1, "tests": [{"tcId": 1, "pk": true}]}]}'],
            "quoted text",
        ),
        (["echo", '{"testGroups": [{"tgId": 0, "tests": [{"tcId": 1}]}]}'], "not asked"),
    ],
)
def test_a_program_that_gives_no_answers_passes_nothing(cli, program, seen):
    report = run(cli, "keygen", *program)
    assert len(not_passed(report)) == len(report["kinds"])
    assert seen in not_passed(report)[0][2]


@pytest.mark.slow
def test_the_files_are_acvp_and_their_responses_are_graded(cli):
    cli("check", "ML-DSA-44", "--out", "suite")
    for mode in MODES:
        cli("acvp", f"suite/{mode}.prompt.json", "--expected", f"suite/{mode}.expectedResults.json")
        cli("acvp", f"suite/{mode}.prompt.json", "--out", mode)
    responses = [word for mode in MODES for word in ("--response", mode)]
    report = cli("check", "ML-DSA-44", *responses, "--format", "json").json
    assert (report["ok"], report["not_tested"], not_passed(report)) == (True, [], [])
    assert "exists" in cli("check", "ML-DSA-44", "--out", "suite", code=2).stderr
    assert "another suite" in cli("check", "ML-DSA-44", *responses, "--seed", 1, code=2).stderr
    prompt = "suite/sigVer.prompt.json"
    assert "no answers" in cli("check", "ML-DSA-44", "--response", prompt, code=2).stderr

    response = json.loads(Path("sigVer").read_text())
    del response[1]["testGroups"][-1]["tests"][-1]
    shown = cli(
        "check", "ML-DSA-44", "--response", "-", stdin=json.dumps(response).encode(), code=1
    )
    assert "INCOMPLETE" in shown.stdout
    assert "not run" in shown.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        ["--interface", "internal"],
        ["--interface", "mu", "--lacks", "expanded-key"],
        ["--interface", "sha256", "--lacks", "non-acvp,rnd", "--lacks", "deterministic"],
    ],
)
def test_each_interface_has_the_fields_that_acvp_gives_it(cli, options):
    """`acvp` answers NIST's own files for each of them."""
    words = ["check", "ML-DSA-44", "--size", 1, *options]
    cli(*words, "--out", "suite")
    for mode in MODES:
        version, prompt = json.loads(Path(f"suite/{mode}.prompt.json").read_text())
        assert version == {"acvVersion": "1.0"}
        for group in prompt["testGroups"]:
            lengths = [
                {name: len(value) // 2 for name, value in test.items() if name != "tcId"}
                for test in group["tests"]
            ]
            is_within = all(
                1 <= n.get("message", 1) <= 8192
                and n.get("context", 0) <= 255
                and (n.get("signature", 2420), n.get("pk", 1312)) == (2420, 1312)
                for n in lengths
            )
            assert is_within != group.get("outsideAcvp", False)
        cli("acvp", f"suite/{mode}.prompt.json", "--out", mode)
    responses = [word for mode in MODES for word in ("--response", mode)]
    assert not_passed(cli(*words, *responses, "--format", "json").json) == []
    assert "another suite" in cli(*words[:4], *responses[:2], code=2).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "give one of"),
        (["--out", "x", "--", "true"], "give one of"),
        (["--only", "", "--", "true"], "operation"),
        (["--lacks", "seed", "--", "true"], "unknown lack 'seed'"),
        (["--interface", "md5", "--", "true"], "choose from pure, internal, mu, SHA2-224"),
        (["--only", "sign", "--lacks", "rnd,deterministic", "--out", "x.h"], "cannot grade"),
        (["--", "./missing"], "No such file"),
    ],
)
def test_bad_arguments_are_refused(cli, words, message):
    assert message in cli("check", "ML-DSA-44", *words, code=2).stderr
