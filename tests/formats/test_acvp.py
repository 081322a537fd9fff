import copy
import gzip
import json
import stat
from pathlib import Path

import pytest
from formats.damage import SAVED_AS, damaged
from hypothesis import given, settings
from hypothesis import strategies as st

import dilithium_lab as dl
from dilithium_lab.formats import acvp, acvp_files

KEY = dl.scheme("ML-DSA-44").keygen(bytes(range(32)))
CASES = acvp.signing_cases(KEY, [b"", b"second"], b"context")
PROMPT, EXPECTED, PROJECTION = CASES.values()
VERSION = {"acvVersion": "1.0"}
MODES = ["keyGen", "sigGen", "sigVer"]


def edited(document, *, header=None, group=None, test=None):
    """A copy with other values in the header, the first group and its last test."""
    document = copy.deepcopy(document)
    document["testGroups"][0]["tests"][-1].update(test or {})
    document["testGroups"][0].update(group or {})
    return document | (header or {})


def run(cli, prompt, expected=None, code=0):
    flags = []
    if expected is not None:
        Path("expected.json").write_bytes(acvp.to_bytes(expected))
        flags = ["--expected", "expected.json"]
    content = prompt if isinstance(prompt, bytes) else acvp.to_bytes(prompt)
    return cli("acvp", "-", *flags, "--format", "json", stdin=content, code=code)


@pytest.mark.parametrize("mode", MODES)
def test_the_response_to_a_prompt_is_nists(cli, vectors, mode):
    prompt, expected, projection = (
        vectors / "acvp" / "examples" / f"{mode}.{kind}.json" for kind in CASES
    )
    assert cli("acvp", prompt).json == json.loads(expected.read_bytes())
    checked = cli("acvp", prompt, "--expected", expected, "--format", "json").json
    assert (checked["passed"], checked["failed"]) == ({"keyGen": 1, "sigGen": 8}.get(mode, 4), 0)
    assert cli("acvp", projection, "--format", "json").json == checked


def test_written_cases_are_right_and_private(cli):
    cases = acvp.signing_cases(KEY, [b"", b"m"], b"c")
    prompt, expected, projection = acvp.write_documents("cases", cases)
    assert cli("acvp", projection, "--format", "json").json["passed"] == 2
    cli("acvp", prompt, "--out", "response.json")
    assert Path("response.json").read_bytes() == expected.read_bytes()
    signature = json.loads(expected.read_bytes())["testGroups"][0]["tests"][1]["signature"]
    KEY.public_key().verify(bytes.fromhex(signature), b"m", b"c")
    assert stat.S_IMODE(prompt.stat().st_mode) == 0o600
    with pytest.raises(FileExistsError):
        acvp.write_documents("cases", CASES)
    with pytest.raises(ValueError, match="ACVP covers only"):
        acvp.signing_cases(dl.scheme("Dilithium2").keygen(), [b""])


def test_the_outer_array_is_read_and_given_back(cli):
    assert run(cli, [VERSION, PROMPT]).json == [VERSION, EXPECTED]
    assert run(cli, PROMPT, [VERSION, EXPECTED]).json["passed"] == 2


@pytest.mark.parametrize("saved", [*SAVED_AS.values(), gzip.compress])
def test_a_file_reads_alike_however_it_was_saved(cli, saved):
    assert run(cli, saved(acvp.to_bytes(PROJECTION))).json["passed"] == 2


def test_hex_is_compared_as_bytes(cli):
    signature = EXPECTED["testGroups"][0]["tests"][-1]["signature"]
    assert run(cli, edited(PROJECTION, test={"signature": signature.lower()})).json["passed"] == 2


@pytest.mark.parametrize(
    ("change", "detail"),
    [
        ({"signature": "00" * 2420}, "differs from byte 0"),
        ({"signature": "00"}, "has 1 bytes, and should have 2420"),
        ({"signature": None}, "is missing"),
        ({"tcId": 99}, "is missing"),
    ],
)
def test_a_wrong_or_missing_answer_fails_and_is_named(cli, change, detail):
    result = run(cli, PROMPT, edited(EXPECTED, test=change), code=1).json
    assert (result["passed"], result["failed"]) == (1, 1)
    (failure,) = result["failures"]
    assert (failure["tgId"], failure["tcId"], failure["field"]) == (1, 2, "signature")
    assert detail in failure["detail"]


@pytest.mark.parametrize("change", [{"signature": "00"}, {"context": "00" * 256}, {"message": ""}])
def test_verification_answers_false_where_the_standard_does(cli, change):
    prompt = edited(PROJECTION, header={"mode": "sigVer"}, test=change)
    tests = run(cli, prompt).json["testGroups"][0]["tests"]
    assert [test["testPassed"] for test in tests] == [True, False]


def test_a_hedged_case_without_rnd_is_answered_but_not_compared(cli):
    prompt = edited(PROMPT, group={"deterministic": False})
    signature = run(cli, prompt).json["testGroups"][0]["tests"][1]["signature"]
    KEY.public_key().verify(bytes.fromhex(signature), b"second", b"context")
    assert "rnd is missing" in run(cli, prompt, EXPECTED, code=2).stderr


def test_files_that_name_no_interface_use_the_internal_one(cli):
    test = {"tcId": 1, "message": "AB", "signature": KEY.sign_internal(b"\xab").hex()}
    public = KEY.public_key().public_bytes_raw().hex()
    group = {"tgId": 1, "parameterSet": "ML-DSA-44", "pk": public, "tests": [test]}
    answered = run(cli, {"mode": "sigVer", "testGroups": [group]}).json
    assert answered["testGroups"][0]["tests"] == [{"tcId": 1, "testPassed": True}]


REFUSED = {
    "not valid JSON": b'{"testGroups": [',
    "not UTF-8": json.dumps(PROMPT).encode("utf-16"),
    "damaged gzip": gzip.compress(acvp.to_bytes(PROMPT))[:-20],
    "limit of 32 levels": b"[" * 33 + b"]" * 33,
    "nested too deeply": b"[" * 100_000,
    "limit of 1000000 values": b"[" + b"0," * acvp_files.MAX_VALUES + b"0]",
    "limit of 128 MiB": gzip.compress(bytes(2**20)) * 1000,
    "two different values": b'{"mode": "sigGen", "mode": "sigVer"}',
    "found 0": [VERSION],
    "found 2": [VERSION, PROMPT, PROMPT],
    "no test cases": edited(PROMPT, group={"tests": []}),
    "'ML-KEM', not for ML-DSA": edited(PROMPT, header={"algorithm": "ML-KEM"}),
    "unknown mode": edited(PROMPT, header={"mode": "encapDecap"}),
    "give the prompt first": EXPECTED,
    "unknown parameterSet": edited(PROMPT, group={"parameterSet": "Dilithium2"}),
    "deterministic must be true or false": edited(PROMPT, group={"deterministic": "false"}),
    "signatureInterface is missing": edited(PROMPT, group={"signatureInterface": None}),
    "hashAlg is missing": edited(PROMPT, group={"preHash": "preHash"}),
    "tcId 1 occurs twice": edited(PROMPT, test={"tcId": 1}),
    "tgId 1, tcId 2: sk is missing": edited(PROMPT, test={"sk": None}),
    "tcId 2: message must be hexadecimal": edited(PROMPT, test={"message": "ABC"}),
    "2560 bytes long, got 1": edited(PROMPT, test={"sk": "AB"}),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_is_refused_with_the_cause(cli, cause):
    assert cause in run(cli, REFUSED[cause], code=2).stderr


def test_files_that_do_not_belong_together_are_refused(cli):
    other_mode = edited(EXPECTED, header={"mode": "keyGen"})
    assert "but the prompt is sigGen" in run(cli, PROMPT, other_mode, code=2).stderr
    assert "answers none" in run(cli, PROMPT, PROMPT, code=2).stderr
    assert "answers none" in run(cli, PROMPT, edited(EXPECTED, group={"tgId": 9}), code=2).stderr


def assert_answered_or_refused(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    try:
        vectors = acvp_files.read(tmp_path / "file")
        answers = acvp.answer(vectors, acvp.Engine.of())
        acvp.compare(vectors, answers, vectors)
    except ValueError as error:
        message = str(error)
    else:
        message = None
        assert answers.keys() == vectors.cases.keys()
    assert message is None or message.startswith(str(tmp_path / "file"))


CONTENT = acvp.to_bytes(PROJECTION)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("0aF -") | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)
NAMES = {
    "header": [*PROJECTION],
    "group": [*PROJECTION["testGroups"][0], "externalMu", "keyFormat"],
    "test": [*PROJECTION["testGroups"][0]["tests"][0], "rnd", "hashAlg", "testPassed", "seed"],
}


@settings(max_examples=200)
@given(damaged(CONTENT) | damaged(gzip.compress(CONTENT, mtime=0)) | st.binary())
def test_any_bytes_are_answered_or_refused(tmp_path, content):
    assert_answered_or_refused(tmp_path, content)


@settings(max_examples=300)
@given(st.data(), st.sampled_from(MODES), st.sampled_from(list(NAMES)), JSON)
def test_any_value_in_any_field_is_answered_or_refused(tmp_path, data, mode, level, value):
    change = {level: {data.draw(st.sampled_from(NAMES[level])): value}}
    document = edited(PROJECTION | {"mode": mode}, **change)
    assert_answered_or_refused(tmp_path, acvp.to_bytes(document))
