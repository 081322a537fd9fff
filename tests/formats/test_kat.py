import contextlib
import hashlib
from pathlib import Path

import pytest
from formats.damage import SAVED_AS, damaged
from hypothesis import given, settings
from hypothesis import strategies as st

import dilithium_lab as dl
from dilithium_lab.formats import kat, rsp
from dilithium_lab.formats.engine import Engine

SUITE = kat.KatSuite(dl.scheme("Dilithium2"))
RECORDS = SUITE.records(Engine.of(), 4)
FILE = SUITE.format(RECORDS)


def check(cli, content, *flags, code=0):
    return cli("kat", *flags, "--check", "-", "--format", "json", stdin=content, code=code)


def test_written_files_have_the_recorded_digests(cli):
    result = cli("kat", "Dilithium1-R2", "--out", "made/here", "--format", "json").json
    assert (result["passed"], result["failed"]) == (2, 0)
    for randomized, name in enumerate(["Dilithium1-R2.rsp", "Dilithium1-R2.randomized.rsp"]):
        recorded = kat.recorded_digests()[
            kat.KatSuite(dl.scheme("Dilithium1-R2"), bool(randomized))
        ]
        assert hashlib.sha256(Path("made/here", name).read_bytes()).hexdigest() == recorded["full"]
    assert "exists" in cli("kat", "Dilithium1-R2", "--out", "made/here", code=2).stderr


def test_schemes_that_a_strategy_cannot_run_are_left_out_aloud(cli):
    flags = ["--strategy", "low-memory", "--format", "json"]
    run = cli("kat", *flags, "--deterministic", "--records", 1, "--out", "made")
    assert [file["scheme"] for file in run.json["files"]] == [f"Dilithium{n}" for n in (2, 3, 5)]
    assert (run.json["backend"], run.json["passed"]) == ("ref", 0)
    assert "Dilithium4-R2" in run.stderr
    assert cli("kat", *flags, "--check", "made/Dilithium3.rsp").json["passed"] == 1
    assert "not for round 2" in cli("kat", "Dilithium1-R2", *flags, code=2).stderr


def test_a_digest_that_differs_fails(cli, monkeypatch):
    monkeypatch.setitem(kat.recorded_digests(), SUITE, {"full": "0" * 64})
    assert "0 of 1 digests match" in cli("kat", "Dilithium2", "--deterministic", code=1).stdout


@pytest.mark.parametrize("name", dl.schemes())
@pytest.mark.parametrize("signing", ["deterministic", "randomized"])
def test_a_file_is_recognised_without_help(cli, name, signing):
    content = cli("kat", name, f"--{signing}", "--records", 1, "--out", "-").raw
    result = check(cli, content.partition(b"\n")[2]).json
    assert (result["scheme"], result["signing"], result["passed"]) == (name, signing, 1)


@pytest.mark.parametrize("field", ["seed", "mlen", "msg", "pk", "sk", "smlen", "sm"])
def test_the_record_and_field_that_differ_are_named(cli, field):
    value = RECORDS[2][field]
    wrong = value + 1 if isinstance(value, int) else value[:5] + bytes([value[5] ^ 1]) + value[6:]
    records = [*RECORDS[:2], RECORDS[2] | {field: wrong}, RECORDS[3]]
    result = check(cli, SUITE.format(records), code=1).json
    assert (result["scheme"], result["passed"], result["failed"]) == ("Dilithium2", 3, 1)
    (failure,) = result["failures"]
    assert (failure["count"], failure["field"]) == (2, field)
    assert isinstance(value, int) or "from byte 5 on" in failure["detail"]


def test_a_slip_in_every_signature_does_not_hide_how_it_was_signed(cli):
    suite = kat.KatSuite(SUITE.scheme, randomized=True)
    records = [r | {"sm": b"?" + r["sm"][1:]} for r in suite.records(Engine.of(), 2)]
    result = check(cli, suite.format(records), code=1).json
    assert result["signing"] == "randomized"
    assert "in 1 of" in result["failures"][0]["detail"]


def test_a_named_scheme_or_way_of_signing_is_not_second_guessed(cli):
    assert check(cli, FILE, "ML-DSA-44", code=1).json["failures"][0]["field"] == "pk"
    assert check(cli, FILE, "--randomized", code=1).json["failures"][0]["field"] == "sm"


def test_inputs_of_ones_own_pass(cli):
    record = SUITE.record(500, bytes(48), b"", Engine.of())
    content = SUITE.format([record])
    assert check(cli, content).json["passed"] == 1
    assert check(cli, content.replace(b"msg = \n", b"msg = 00\n")).json["passed"] == 1


RESAVED = {
    **SAVED_AS,
    "lower-case": bytes.lower,
    "tight": lambda text: text.replace(b" = ", b"=").replace(b"\n\n", b"\n"),
    "comments": lambda text: text.replace(b"\npk", b" # input\n# output\npk"),
}


@pytest.mark.parametrize("saved", RESAVED)
def test_a_file_reads_alike_however_it_was_saved(saved):
    assert rsp.parse(RESAVED[saved](FILE))[1] == RECORDS


REFUSED = {
    "no records": b"# Dilithium2\n",
    "line 30: the record that starts here has no sm": FILE[: FILE.rindex(b"sm = ")],
    "line 4: seed must be hexadecimal": FILE.replace(b"seed = 06", b"seed = 0G"),
    "seed must be 48 bytes long": FILE.replace(b"seed = 06", b"seed = "),
    "line 5: mlen must be a whole number": FILE.replace(b"mlen = 33", b"mlen = x"),
    "line 6: mlen is given twice": FILE.replace(b"mlen = 33", b"mlen = 33\nmlen = 33"),
    "line 1: expected 'field = value'": b"ct = 00\n",
    "request (.req) file": b"count = 0\npk =\n",
    "name the scheme": SUITE.format([RECORDS[0] | {"pk": b"short"}]),
    "not UTF-8": FILE.decode().encode("utf-16"),
    "limit of 100000 lines": b"\n" * (rsp.MAX_LINES + 1),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_is_refused_with_the_cause(cli, cause):
    assert cause in check(cli, REFUSED[cause], code=2).stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--check /dev/zero", "limit of 128 MiB"),
        ("ML-DSA-44", "no digest is recorded"),
        ("--strategy tail-reuse", "only a standard strategy"),
        ("--out all.rsp", "one file holds one scheme"),
        ("mine.rsp", "--check FILE"),
        ("Dilithium2 --out - --records 0", "at least 1"),
        ("Dilithium2 --out - --records 1e9", "from 1 to 1000"),
    ],
)
def test_bad_arguments_are_refused(cli, line, cause):
    assert cause in cli("kat", *line.split(), code=2).stderr


@settings(max_examples=300)
@given(damaged(FILE) | st.binary())
def test_any_bytes_give_records_that_can_be_written_again_or_a_value_error(content):
    records = None
    with contextlib.suppress(ValueError):
        _, records = rsp.parse(content)
    assert records is None or rsp.parse(SUITE.format(records))[1] == records


@given(damaged(SUITE.format(RECORDS[:1])))
def test_a_damaged_file_passes_only_if_its_values_are_intact(cli, content):
    if check(cli, content, code=None).code == 0:
        assert rsp.parse(content)[1][0] | {"count": 0} == RECORDS[0]


def test_the_largest_file_that_is_written_can_be_checked():
    suite, count = kat.KatSuite(dl.scheme("ML-DSA-87")), kat.MAX_RECORDS
    middle = suite.record(count, bytes(48), bytes(33 * (count // 2 + 1)), Engine.of())
    assert count * len(suite.format([middle])) < rsp.MAX_BYTES


def test_too_many_records_leave_no_folder(cli):
    assert "--records" in cli("kat", "--records", 1001, "--out", "new", code=2).stderr
    assert not Path("new").exists()
