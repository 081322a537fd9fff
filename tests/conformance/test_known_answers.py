"""The older generations against the reference code's known-answer files and rare paths."""

import functools
import json
from collections import Counter

import pytest
from conformance.support import (
    STANDARD,
    key_hash,
    on_each_back_end,
    outcomes,
    runs,
    scheme_of,
    sha256,
)

import dilithium_lab as dl
from dilithium_lab.formats import kat, kat_check, rsp
from dilithium_lab.formats.drbg import NistDrbg
from dilithium_lab.formats.engine import Engine

DIGESTS = kat.recorded_digests()
OTHER_PRESETS = [name for name in STANDARD if name != "fastest"]


def digests_for(strategy):
    return [(suite, known) for suite, known in DIGESTS.items() if runs(strategy, suite.scheme)]


def test_kat_regenerates_all_40_files(cli, backend):
    result = cli("kat", "--backend", backend, "--format", "json").json
    assert (result["backend"], result["passed"], result["failed"]) == (backend, 28, 0)
    later = [name for name in dl.schemes() if name.endswith(("-ipd", "-R3.0"))]
    more = cli("kat", *later, "--backend", backend, "--format", "json").json
    assert (more["passed"], more["failed"]) == (12, 0)
    digests = {file["sha256"] for file in result["files"] + more["files"]}
    assert digests == {recorded["full"] for recorded in DIGESTS.values()}


@on_each_back_end(STANDARD)
def test_every_preset_gives_and_verifies_the_first_record_of_each_file(backend, strategy):
    for suite, recorded in digests_for(strategy):
        (first,) = suite.records(Engine.of(strategy, backend), 1)
        assert sha256(rsp.format_record(first)) == recorded["first_record"], suite
        public = suite.scheme.public_key(first["pk"], backend=backend)
        public.verify(first["sm"][: -first["mlen"]], first["msg"], strategy=strategy)


@on_each_back_end(OTHER_PRESETS, quick=[])
def test_every_preset_gives_the_whole_deterministic_files(backend, strategy):
    # Randomized signing differs only in the mask seed, which the first records cover.
    for suite, recorded in digests_for(strategy):
        if suite.randomized:
            continue
        records = suite.records(Engine.of(strategy, backend))
        assert sha256(suite.format(records)) == recorded["full"], suite


@pytest.mark.slow
def test_the_checks_reject_as_often_as_recorded():
    for suite, recorded in DIGESTS.items():
        if suite.randomized or not recorded["z"]:
            continue
        counted = Counter()
        for seed, message in kat.nist_inputs():
            key = suite.scheme.keygen(NistDrbg(seed).draw(suite.scheme.seed_bytes))
            counted.update(attempt.outcome for attempt in key.trace(message))
        checks = ("z", "r0", "ct0", "hint")
        assert [counted[check] for check in checks] == [int(recorded[check]) for check in checks]


def test_the_recorded_digests_and_the_reference_codes_files_are_ours(vectors):
    entries = json.loads((vectors / "kat/digests.json").read_bytes())
    entries += json.loads((vectors / "kat/digests-round3.0-draft.json").read_bytes())
    assert len(entries) == len(DIGESTS)
    for entry in entries:
        suite = kat.KatSuite(scheme_of(entry), entry["signing"] == "randomized")
        assert all(DIGESTS[suite][name] == entry[name] for name in ("full", "first_record"))
        path = vectors / "kat" / entry["file"]
        content = path.read_bytes()
        assert suite.format(suite.records(Engine.of(), content.count(b"count"))) == content
        summary, _ = kat_check.check_file(path, Engine.of())
        assert (summary["scheme"], summary["signing"]) == (suite.scheme.name, suite.signing)
        assert summary["failed"] == 0


@functools.cache
def rare_paths(vectors):
    groups = json.loads((vectors / "kat/rare-paths.json").read_bytes())
    assert sum(len(group["tests"]) for group in groups) == 42
    return groups


@on_each_back_end(STANDARD)
def test_rare_paths(vectors, backend, strategy):
    for group in rare_paths(vectors):
        if not runs(strategy, scheme_of(group)):
            continue
        seed = bytes.fromhex(group["keygenInput"])
        key = scheme_of(group).keygen(seed, backend=backend, strategy=strategy)
        assert key_hash(key) == group["keyHash"].lower()
        signer = key.signer(strategy)
        texts = [bytes.fromhex(test["message"]) for test in group["tests"]]
        batch = signer.sign_many(texts, deterministic=True, threads=1)
        for test, message, signature in zip(group["tests"], texts, batch, strict=True):
            assert sha256(signature) == test["signatureHash"].lower(), test["case"]
            assert signer.sign(message, deterministic=True) == signature
            key.public_key().verify(signature, message, strategy=strategy)
            if strategy in ("reference", "fastest"):
                assert outcomes(signer.trace(message)) == test["outcomes"]
