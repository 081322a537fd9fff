"""The steps between seed and signature, so that a mismatch points at one of them."""

import json

import pytest
from conformance.support import scheme_of

import dilithium_lab as dl
from dilithium_lab.core.binding.limits import Q
from dilithium_lab.core.primitives import messages

FILES = [
    "fips204-ML-DSA-44",
    "round2-Dilithium3",
    "round2-Dilithium3-AES",
    "round3.1-Dilithium2",
    "round3.1-Dilithium2-AES",
]


@pytest.fixture(params=FILES)
def known(request, vectors):
    return json.loads((vectors / f"intermediate/{request.param}.json").read_bytes())


@pytest.fixture
def key(known, backend):
    return scheme_of(known).keygen(bytes.fromhex(known["keygen_input"]), backend=backend)


def test_key_generation(known, key, backend):
    kernels, scheme = dl.kernels, key.scheme
    a_hat = kernels.expand_a(scheme, bytes.fromhex(known["rho"]), backend=backend)
    s1, s2 = kernels.expand_s(scheme, bytes.fromhex(known["rho_prime"]), backend=backend)
    s1_hat = kernels.ntt(s1, backend=backend)
    t = kernels.inverse_ntt(kernels.dot(a_hat, s1_hat, backend=backend), backend=backend) + s2
    t1, t0 = kernels.power2round(t, scheme.d, backend=backend)
    polynomials = {
        **{f"A_hat_{r}_{s}": a_hat[r, s] for r, s in ((0, 0), (0, 1), (1, 0))},
        **{"s1_0": s1[0], "s1_0_ntt": s1_hat[0], "s2_0": s2[0], "t1_0": t1[0], "t0_0": t0[0]},
    }
    for name, polynomial in polynomials.items():
        assert polynomial.tolist() == known[name], name
    assert key.public_key().public_bytes_raw().hex().upper() == known["pk"]
    assert key.expanded_bytes().hex().upper() == known["sk"]
    assert key.public_key()._tr.hex().upper() == known["tr"]


@pytest.mark.parametrize("strategy", ["reference", "fastest"])
def test_signing(known, key, strategy):
    signer = key.signer(strategy)
    trace = signer._trace(messages.internal(bytes.fromhex(known["message"])))
    for ours, theirs in zip(trace, known["attempts"], strict=True):
        assert (ours.outcome, ours.nonces[0]) == (theirs["outcome"], theirs["first_nonce"])
        assert ours.hint_weight == theirs["hint_ones"]
        for name in ("norm_z", "norm_u", "norm_ct0"):
            assert ours.values[name] == theirs[name], name
        assert ours.values["c_tilde"].hex().upper() == (theirs.get("c_tilde") or theirs["C"])
        if "y_0" in theirs:
            assert ours.values["c"].tolist() == theirs["c"]
            assert ours.values["w1_encoded"].hex().upper() == theirs["W"]
            for name in ("y", "w", "w1", "w0", "z"):
                polynomial = ours.values[name][0] % Q if name == "w" else ours.values[name][0]
                assert polynomial.tolist() == theirs[f"{name}_0"], name
    assert trace.signature.hex().upper() == known["sig"]
    assert signer.sign_mu(bytes.fromhex(known["mu"]), deterministic=True) == trace.signature
