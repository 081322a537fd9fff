"""`dl.check` with functions that misbehave. What was not run never counts as passed."""

import contextlib
import json
import pickle
import signal
import sys
import time

import numpy as np
import pytest

import dilithium_lab as dl

SCHEME = dl.scheme("ML-DSA-44")
CRAFTED = "ct0 on its bound, with a crafted t0"


def keygen(seed):
    key = SCHEME.keygen(seed)
    return key.public_key().public_bytes_raw(), key.expanded_bytes()


def sign(private, message, context, rnd):
    return SCHEME.private_key(private).sign(message, context, rnd=rnd)


def verify(public, message, signature, context):
    SCHEME.public_key(public).verify(signature, message, context)
    return True


def results(report):
    return {verdict.kind: verdict.result for verdict in report.verdicts}


def test_an_operation_that_was_not_given_is_named_and_has_no_rows():
    report = dl.check(SCHEME, sign=sign)
    assert report.ok
    assert report
    assert set(report.to_frame().operation) == {"sign"}
    assert report.not_tested == ["keygen", "verify"]
    assert str(report).count("not tested") == 2


def test_a_report_of_a_failure_is_false_and_keeps_the_input():
    def strict(public, message, signature, context):
        return len(context) < 255 and verify(public, message, signature, context)

    report = pickle.loads(pickle.dumps(dl.check(SCHEME, keygen, sign, strict, size=0)))
    assert not report
    failure = report.failures[0]
    assert (failure.kind, failure.passed, failure.failed) == ("long contexts", 7, 1)
    assert verify(*failure.case.arguments.values()) is failure.case.expected is True
    row = next(r for r in json.loads(json.dumps(report.to_dict()))["kinds"] if r["input"])
    assert len(bytes.fromhex(row["input"]["context"])) == 255


@pytest.mark.parametrize(
    ("change", "seen"),
    [
        (lambda signature: signature[:-1], "has 2419 bytes"),
        (lambda signature: signature.hex(), "must be bytes, not str"),
        (lambda signature: None, "not NoneType"),
        (lambda signature: signature[:40] + b"ab" + signature[42:], "but z differs"),
        (lambda signature: signature[:-1] + b"\0", "but the hints differ"),
        (lambda signature: bytes(32) + signature[32:], "does not verify"),
        (lambda signature: 1 / 0, "raised ZeroDivisionError: division by zero at test_check.py:"),
        (lambda signature: sys.exit(3), "raised SystemExit: 3"),
    ],
)
def test_a_wrong_signature_is_described(change, seen):
    report = dl.check(SCHEME, sign=lambda *arguments: change(sign(*arguments)), size=0)
    assert seen in report.failures[0].detail
    assert "passed" not in results(report).values()
    assert all(failure.follows for failure in report.failures[1:])


def test_state_after_a_refusal_is_reported_as_a_pair():
    left = b""

    def unreset(public, message, signature, context):
        nonlocal left
        message, left = left + message, b""
        try:
            return verify(public, message, signature, context)
        except dl.InvalidSignature as error:
            left = message if error.reason == "norm" else b""
            return False

    report = dl.check(SCHEME, verify=unreset, size=0)
    failure = report.failures[0]
    assert "keeps state" in failure.likely_fault
    assert failure.case.about == "it follows z beyond its bound"
    assert "Directly before it: z[0][1] is" in " ".join(str(report).split())
    left = b""
    assert unreset(*failure.case.arguments.values())
    assert [unreset(*call.arguments.values()) for call in failure.case.calls] == [False, False]


def test_a_verdict_that_is_remembered_for_another_message_is_found():
    last = None

    def remembering(public, message, signature, context):
        nonlocal last
        known, last = last, None
        if (public, signature, context) != known:
            verify(public, message, signature, context)
        last = public, signature, context
        return True

    failures = dl.check(SCHEME, verify=remembering, size=0).failures
    assert "a refusal after a valid signature" in [failure.kind for failure in failures]


@pytest.mark.parametrize(
    ("wrong", "seen"),
    [
        (lambda seed: keygen(seed)[::-1], "have 2560 and 1312 bytes"),
        (lambda seed: keygen(seed)[0], "two values"),
        (lambda seed: (keygen(seed)[0], keygen(seed)[1][:-1] + b"x"), "t0[3]"),
        (lambda seed: (keygen(seed)[0][:-1] + b"x", keygen(seed)[1]), "differs is t1"),
    ],
)
def test_a_wrong_key_is_described(wrong, seen):
    assert seen in dl.check(SCHEME, wrong, size=0).failures[0].detail


def test_a_verifier_that_refuses_everything_passes_no_kind():
    report = dl.check(SCHEME, verify=lambda *arguments: False, size=1)
    assert set(results(report).values()) == {"failed", "inconclusive"}


@pytest.mark.parametrize("value", [None, "False", 2, b"", [True]])
def test_a_verdict_must_be_true_or_false(value):
    report = dl.check(SCHEME, verify=lambda *arguments: value, size=0)
    assert "must return True or False" in report.failures[0].detail


def test_other_buffers_and_numpys_booleans_are_answers():
    def many(public, message, signature, context):
        return SCHEME.public_key(public).verify_many([signature], [message], context)[0]

    assert dl.check(SCHEME, sign=lambda *a: np.frombuffer(sign(*a), np.uint8), verify=many).ok


def test_an_exception_on_an_invalid_signature_is_a_finding():
    def brittle(public, message, signature, context):
        return signature[2419] < 256 and verify(public, message, signature, context)

    failure = dl.check(SCHEME, verify=brittle, size=0).failures[0]
    assert failure.kind == "a wrong length"
    assert "IndexError" in failure.detail


def test_a_signer_that_checks_its_key_declines_the_crafted_ones_and_the_report_says_so():
    def careful(private, *rest):
        SCHEME.private_key(private).public_key()
        return sign(private, *rest)

    report = dl.check(SCHEME, sign=careful, size=0)
    assert report.ok
    assert {k: r for k, r in results(report).items() if r != "passed"} == {CRAFTED: "declined"}
    assert "declined (raised ValueError" in str(report)


def test_an_endless_loop_is_a_finding_and_what_follows_is_not_run():
    def endless(seed):
        while seed[0] != 2 or any(seed[1:]):
            try:
                keygen(seed)
            except Exception:
                continue
        return keygen(seed)

    before = signal.getsignal(signal.SIGALRM)
    report = dl.check(SCHEME, endless, timeout=0.2)
    assert list(results(report).values())[:4] == ["passed", "failed", "failed", "not run"]
    assert report.failures[0].detail == "no answer within 0.2 s"
    assert (signal.getsignal(signal.SIGALRM), signal.getitimer(signal.ITIMER_REAL)) == (
        before,
        (0, 0),
    )


def test_a_function_that_swallows_the_interrupt_has_still_timed_out():
    def stubborn(seed):
        with contextlib.suppress(BaseException):
            time.sleep(600)
        return keygen(seed)

    assert dl.check(SCHEME, stubborn, timeout=0.05).failures[0].detail == "no answer within 0.05 s"


def test_ctrl_c_is_not_a_finding():
    def interrupted(seed):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        dl.check(SCHEME, interrupted)


def test_size_and_seed_decide_the_random_cases():
    def seeds(**options):
        seen = []
        dl.check(SCHEME, lambda seed: seen.append(seed), **options)
        return seen

    assert seeds(size=5) == seeds(size=5) != seeds(size=5, seed=1)
    assert len(seeds(size=5)) == len(seeds(size=0)) + 5


@pytest.mark.parametrize(
    ("scheme", "options", "error", "message"),
    [
        (SCHEME, {}, ValueError, "nothing to check"),
        (SCHEME, {"sign": b""}, TypeError, "sign must be a function"),
        ("Dilithium2", {"sign": sign}, ValueError, "covers only ML-DSA-44"),
        (SCHEME, {"sign": sign, "size": 10**9}, ValueError, "size must be from 0 to 1000"),
        (SCHEME, {"sign": sign, "timeout": 0}, ValueError, "timeout must be above 0"),
    ],
)
def test_bad_arguments_are_refused(scheme, options, error, message):
    with pytest.raises(error, match=message):
        dl.check(scheme, **options)
