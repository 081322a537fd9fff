"""ML-DSA against the digests of C2SP/CCTV (commit 1e3d2860, ML-DSA/accumulated)."""

import hashlib
import json

import pytest
from conformance.support import ML_DSA, STANDARD, on_each_back_end

import dilithium_lab as dl

ACCUMULATED = {
    100: [
        "d51148e1f9f4fa1a723a6cf42e25f2a99eb5c1b378b3d2dbbd561b1203beeae4",
        "8358a1843220194417cadbc2651295cd8fc65125b5a5c1a239a16dc8b57ca199",
        "8c3ad714777622b8f21ce31bb35f71394f23bc0fcf3c78ace5d608990f3b061b",
    ],
    10_000: [
        "e7fd21f6a59bcba60d65adc44404bb29a7c00e5d8d3ec06a732c00a306a7d143",
        "5ff5e196f0b830c3b10a9eb5358e7c98a3a20136cb677f3ae3b90175c3ace329",
        "80a8cf39317f7d0be0e24972c51ac152bd2a3e09bc0c32ce29dd82c4e7385e60",
    ],
}


def accumulate(name, keys, backend, strategy):
    seeds, digest = hashlib.shake_128().digest(32 * keys), hashlib.shake_128()
    for start in range(0, len(seeds), 32):
        key = dl.scheme(name).keygen(seeds[start : start + 32], backend=backend, strategy=strategy)
        signer = key if strategy is None else key.signer(strategy)
        digest.update(key.public_key().public_bytes_raw() + signer.sign(b"", deterministic=True))
    return digest.hexdigest(32)


@on_each_back_end(STANDARD, quick=["fastest"])
def test_100_keys(backend, strategy):
    assert [accumulate(name, 100, backend, strategy) for name in ML_DSA] == ACCUMULATED[100]


@pytest.mark.slow
def test_10_000_keys(vector_backend):
    digests = [accumulate(name, 10_000, vector_backend, None) for name in ML_DSA]
    assert digests == ACCUMULATED[10_000]


@pytest.mark.parametrize(
    ("name", "attempts"),
    [("ML-DSA-44", (818, 818)), ("ML-DSA-65", (755, 747)), ("ML-DSA-87", (445, 445))],
)
def test_the_benchmark_messages_take_their_known_attempts(vectors, backend, name, attempts):
    key = dl.scheme(name).keygen(bytes(32), backend=backend)
    for suffix, expected in zip(("", ".alt"), attempts, strict=True):
        texts = json.loads((vectors / f"cctv/benchmark/{name}{suffix}.json").read_bytes())
        assert sum(len(key.trace(text.encode())) for text in texts) == expected
