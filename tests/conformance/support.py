"""What the conformance tests share."""

import hashlib

import pytest

import dilithium_lab as dl
from dilithium_lab.core.choices.strategies import PRESETS

ML_DSA = ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"]
STANDARD = [name for name, preset in PRESETS.items() if preset.kind == "standard"]
STREAMING = ["low-memory", "minimal-memory"]
SEED = bytes(range(32))


def sha256(*parts):
    return hashlib.sha256(b"".join(parts)).hexdigest()


def key_hash(key):
    return sha256(key.public_key().public_bytes_raw(), key.expanded_bytes())


def scheme_of(entry):
    """The scheme of a vector that gives the submission's own name and a generation."""
    name = entry["name"]
    if entry["generation"] == "round2":
        name = name.removesuffix("-AES") + "-R2" + "-AES" * name.endswith("-AES")
    if entry["generation"] == "round3.0":
        name += "-R3.0"
    if entry["generation"] == "draft":
        name = ML_DSA["235".index(name[-1])] + "-ipd"
    return dl.scheme(name)


def outcomes(trace):
    return " ".join(attempt.outcome for attempt in trace)


def refusal(public, *arguments, **options):
    """The reason for which a signature is refused. The test fails if it is accepted."""
    with pytest.raises(dl.InvalidSignature) as refused:
        public.verify(*arguments, **options)
    return refused.value.reason


def runs(strategy, scheme):
    """Whether the preset exists for the scheme: streaming is for SHAKE from round 3 on."""
    return strategy not in STREAMING or not (scheme.aes or scheme.generation == "round2")


def on_each_back_end(strategies, *, quick=STANDARD):
    """Give a test each `backend` and `strategy`; those not in `quick` are marked slow.

    The streaming presets are portable code whatever is asked for, so they run once.
    """
    pairs = [
        pytest.param(backend, strategy, marks=() if strategy in quick else pytest.mark.slow)
        for strategy in strategies
        for backend in (["ref"] if strategy in STREAMING else ["ref", "avx2", "avx512", "neon"])
    ]
    return pytest.mark.parametrize(("backend", "strategy"), pairs, indirect=["backend"])
