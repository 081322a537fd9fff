"""Thinned masks: the same on every back end, and rightly distributed on a wide edge."""

import hashlib

import pytest

import dilithium_lab as dl
from dilithium_lab.simulation.run import Run

WIDE = dl.scheme("ML-DSA-44").replace(k=1, l=1, beta=240, gamma1=8192, gamma2=1047552)


def digest(scheme, strategy, backend):
    signer = scheme.keygen(bytes(scheme.seed_bytes), backend=backend).signer(
        strategy, experimental=True
    )
    signatures = (signer.sign(bytes([n]), deterministic=True) for n in range(60))
    return hashlib.sha256(b"".join(signatures)).hexdigest()[:8]


@pytest.mark.parametrize("backend", dl.backends())
@pytest.mark.parametrize(
    ("name", "strategy", "released"),
    [
        ("ML-DSA-44", "p=0.3", "977e502c"),
        ("Dilithium3-R2", "fastest,sigma=25", "1235a788"),
        ("Dilithium1-R2-AES", "p=0.3", "badae14a"),
    ],
)
def test_published_sets_keep_the_bytes_of_release_0_1_0(name, strategy, released, backend):
    assert digest(dl.scheme(name), strategy, backend) == released


def test_back_ends_agree_on_a_wide_edge():
    assert len({digest(WIDE, "p=0.3", backend) for backend in dl.backends()}) == 1


def test_a_wide_edge_takes_the_attempts_and_the_hashing_of_the_model():
    """Eight cut-offs for a whole polynomial gave 10.4 attempts."""
    run, model = dl.simulate(WIDE, 6000, "p=0.3", progress=False), dl.theory.loop(WIDE, "p=0.3")
    assert model.mean_attempts == pytest.approx(11.60, abs=0.01)
    assert run.mean_attempts == pytest.approx(11.60, abs=0.5)
    per_attempt = model.operations["keccak"] / model.mean_attempts
    assert run.ratio("keccak", "attempts").value == pytest.approx(per_attempt, rel=1e-3)


def test_only_the_checkpoints_that_were_wrong_are_passed_over():
    cases = [(WIDE, "p=0.3"), (WIDE, "p=0"), ("ML-DSA-44", "p=0.3")]
    assert ["cut-offs" in Run().workload(*case).identity for case in cases] == [True, False, False]
