"""NIST's ACVP cases, and its inputs that reach each rejection."""

import functools
import json

import pytest
from conformance.support import (
    STANDARD,
    key_hash,
    on_each_back_end,
    outcomes,
    sha256,
)

import dilithium_lab as dl
from dilithium_lab.core.primitives import messages
from dilithium_lab.formats import acvp, acvp_files
from dilithium_lab.formats.engine import Engine

PROJECTION = "internalProjection", "internalProjection"
SETS = {
    "keyGen-FIPS204": (*PROJECTION, 57),
    "sigGen-FIPS204": (*PROJECTION, 270),
    "sigVer-FIPS204": (*PROJECTION, 132),
    "sigGen-FIPS204-tr1": ("prompt", "expectedResults", 540),
}
read = functools.cache(acvp_files.read)


@on_each_back_end(STANDARD, quick=["fastest"])
@pytest.mark.parametrize("name", SETS)
def test_every_case(vectors, backend, name, strategy):
    *stems, count = SETS[name]
    prompt, expected = (read(vectors / f"acvp/ML-DSA-{name}/{stem}.json.gz") for stem in stems)
    answers = acvp.answer(prompt, Engine.of(strategy, backend))
    assert len(answers) == count
    assert acvp.compare(prompt, answers, expected) == []


@pytest.fixture(scope="module")
def rejections(vectors):
    tables = json.loads((vectors / "acvp/rejection-kats.json").read_bytes())
    cases = tables["rejection_paths"] + tables["many_rejections"]
    assert len(cases) == 15 + 12
    return cases


def key_and_message(case, **options):
    key = dl.scheme(case["parameterSet"]).keygen(bytes.fromhex(case["seed"]), **options)
    return key, bytes.fromhex(case["message"])


@on_each_back_end(STANDARD)
def test_rejection_cases_give_nists_bytes(rejections, backend, strategy):
    for case in rejections:
        key, message = key_and_message(case, backend=backend, strategy=strategy)
        signature = key.signer(strategy).sign_internal(message, deterministic=True)
        assert key_hash(key) == case["keyHash"].lower()
        assert sha256(signature) == case["signatureHash"].lower()
        key.public_key().verify_internal(signature, message, strategy=strategy)


@pytest.mark.parametrize("strategy", ["reference", "fastest"])
def test_rejection_cases_reach_every_check_and_counters_past_255(rejections, backend, strategy):
    reached, highest_nonce = set(), 0
    for case in rejections:
        key, message = key_and_message(case, backend=backend)
        trace = key.signer(strategy)._trace(messages.internal(message))
        assert outcomes(trace) == case["outcomes"]
        reached.update(attempt.outcome for attempt in trace)
        highest_nonce = max(highest_nonce, *trace[-1].nonces)
    assert reached == {"z", "r0", "ct0", "hint", "accept"}
    assert highest_nonce > 255
