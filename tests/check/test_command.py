"""The `check` command: with a program, and with files for a device that is tested offline."""

import json
import sys
from pathlib import Path

import pytest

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


def test_a_right_program_passes(cli):
    shown = cli("check", "ML-DSA-65", "--size", 2, "--", *PROGRAM).stdout
    assert shown.startswith("ML-DSA-65: ok")
    assert "not" not in shown


def test_a_fault_in_a_program_is_named_with_its_input(cli):
    shown = cli("check", "ML-DSA-44", "--", *PROGRAM, "sign: z has > for >=", code=1).stdout
    shown = " ".join(shown.split())
    assert "Likely fault: the check on z has > for >=" in shown
    assert "accepted attempt 1, though |z| reaches 130994, and gamma1 - beta is 130994" in shown
    assert f"key_seed = 02{'0' * 62}, message = " in shown


@pytest.mark.parametrize(
    ("fault", "seen"),
    [
        ("dies", "the program died (Killed)"),
        pytest.param("hangs", "no answer within 5 s", marks=pytest.mark.slow),
        ("tires", "only in one run with other cases, the program exited with 1: out of memory"),
    ],
)
def test_the_case_that_breaks_a_program_is_found(cli, fault, seen):
    report = run(
        cli, "keygen", *PROGRAM, fault, options=["--timeout", 5 if fault == "hangs" else 99]
    )
    assert not_passed(report) == [("random seeds", "failed", seen)]
    assert report["kinds"][-1]["input"]["seed"] == "ff" * 32


@pytest.mark.parametrize(
    ("program", "seen"),
    [
        (["true"], "not valid JSON"),
        (["false"], "exited with 1"),
        (["cat"], "has no testPassed"),
        (["echo", '{"testGroups": []}'], "no test cases"),
        (
            ["echo", '{"testGroups": [{"tgId": 1, "tests": [{"tcId": 1, "testPassed": "no"}]}]}'],
            "true or false",
        ),
        (["echo", '{"testGroups": [{"tgId": 0, "tests": [{"tcId": 1}]}]}'], "not asked"),
    ],
)
def test_a_program_that_gives_no_answers_passes_nothing(cli, program, seen):
    report = run(cli, "verify", *program)
    assert len(not_passed(report)) == len(report["kinds"])
    assert seen in not_passed(report)[0][2]


def test_the_files_are_acvp_and_their_responses_are_graded(cli):
    cli("check", "ML-DSA-44", "--out", "suite")
    for mode in MODES:
        cli("acvp", f"suite/{mode}.internalProjection.json")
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
    del response["testGroups"][-1]["tests"][-1]
    shown = cli(
        "check", "ML-DSA-44", "--response", "-", stdin=json.dumps(response).encode(), code=1
    )
    assert "INCOMPLETE" in shown.stdout
    assert "not run" in shown.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "give one of"),
        (["--out", "x", "--", "true"], "give one of"),
        (["--only", "", "--", "true"], "operation"),
        (["--", "./missing"], "No such file"),
    ],
)
def test_bad_arguments_are_refused(cli, words, message):
    assert message in cli("check", "ML-DSA-44", *words, code=2).stderr
