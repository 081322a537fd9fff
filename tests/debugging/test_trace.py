"""A trace's values are the signer's, and obey the standard's equations."""

import hashlib
import json
from itertools import pairwise

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.core.primitives import messages

Q = 8380417
CUSTOM = ["ML-DSA-44(k=1,l=1)", "ML-DSA-65(gamma1=2^20,d=12)", "Dilithium1-R2(tau=40)"]


def key_of(name, backend=None):
    scheme = dl.scheme(name)
    return scheme.keygen(bytes(range(scheme.seed_bytes)), backend=backend)


def first_failure(scheme, attempt, order):
    fails = {
        "z": attempt.norm_z >= scheme.gamma1 - scheme.beta,
        "r0": attempt.norm_r0 >= scheme.gamma2 - scheme.beta,
        "ct0": attempt.norm_ct0 >= scheme.gamma2,
        "hint": attempt.hint_weight > scheme.omega,
    }
    checks = ["z", "r0", "ct0", "hint"] if order == "z" else ["r0", "z", "ct0", "hint"]
    return next((check for check in checks if fails[check]), "accept")


@pytest.mark.parametrize("name", [*dl.schemes(), *CUSTOM])
def test_derived_values_agree_with_what_the_signer_and_the_key_hold(name):
    key = key_of(name)
    scheme, trace = key.scheme, key.trace(b"6")
    assert trace.signature == key.sign(b"6", deterministic=True)
    assert trace.keygen["pk"] == key.public_key().public_bytes_raw()
    s1, s2 = dl.kernels.expand_s(scheme, trace.keygen["rho_prime"])
    assert np.array_equal(s1, trace.keygen["s1"])
    assert np.array_equal(s2, trace.keygen["s2"])
    assert not np.any(
        (trace.keygen["t1"] * 2**scheme.d + trace.keygen["t0"] - trace.keygen["t"]) % Q
    )
    for attempt in trace:
        values = attempt.values
        assert attempt.outcome == first_failure(scheme, attempt, trace.strategy.order)
        mask = dl.kernels.expand_mask(scheme, trace.setup["rho_double_prime"], values["kappa"])
        assert np.array_equal(mask, values["y"])
        assert not np.any((values["w1"] * 2 * scheme.gamma2 + values["w0"] - values["w"]) % Q)
    accepted, verification = trace[-1].values, trace.verification
    for value in ("z", "h", "c_tilde", "w1_encoded"):
        assert np.array_equal(accepted[value], verification[value])
    assert np.array_equal(accepted["r0"], accepted["u"])
    if scheme.generation == "round2":
        assert np.array_equal(verification["c_prime"], accepted["c"])
    else:
        assert verification["c_tilde_prime"] == accepted["c_tilde"]


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("fips204-ML-DSA-44", "ML-DSA-44"),
        ("round2-Dilithium3", "Dilithium3-R2"),
        ("round2-Dilithium3-AES", "Dilithium3-R2-AES"),
        ("round3.1-Dilithium2", "Dilithium2"),
        ("round3.1-Dilithium2-AES", "Dilithium2-AES"),
    ],
)
def test_every_value_of_a_second_implementation_is_met(vectors, backend, file, name):
    path = vectors / "intermediate" / f"{file}.json"
    case = json.loads(path.read_text())
    key = dl.scheme(name).keygen(bytes.fromhex(case["keygen_input"]), backend=backend)
    trace = key._trace(messages.internal(bytes.fromhex(case["message"])))
    diff = dl.diff_trace(trace, path, ignore=["generation", "case"])
    assert diff.equal, diff
    assert [a.outcome for a in trace] == [a["outcome"] for a in case["attempts"]]
    assert trace.values("mod-q")["attempt0.w"][0].tolist() == case["attempts"][0]["w_0"]
    assert trace[0].values["w0"][0].tolist() == case["attempts"][0]["w0_0"]


def test_a_long_signature_is_kept_whole(backend):
    trace = key_of("ML-DSA-44", backend).trace(b"15623")
    assert [attempt.nonces[0] for attempt in trace] == list(range(0, 160, 4))
    assert [attempt.accepted for attempt in trace] == [False] * 39 + [True]
    assert hashlib.sha256(trace.signature).hexdigest().startswith("d4766cd3be94b1b7")
    assert trace.to_frame()["mask_polynomials"].sum() == 160


def test_the_cap_holds_for_a_trace():
    with pytest.raises(dl.AttemptsExceeded):
        key_of("ML-DSA-44").signer(max_attempts=39).trace(b"15623")


@pytest.mark.parametrize("strategy", ["tail-reuse", "prefix-reuse", "tail-reuse,memory=low"])
def test_a_kept_nonce_is_a_kept_polynomial(strategy):
    signer = key_of("ML-DSA-44").signer(strategy, experimental=True)
    trace = signer.trace(b"6")
    assert trace.signature == signer.sign(b"6", deterministic=True)
    assert any(attempt.redrawn < 4 for attempt in trace)
    for before, after in pairwise(trace):
        kept = (before.values["y"] == after.values["y"]).all(axis=1).tolist()
        assert kept == [a == b for a, b in zip(before.nonces, after.nonces, strict=True)]
        assert kept == [j >= after.redrawn for j in range(4)]


def test_the_message_and_rnd_are_traced():
    key, rnd = key_of("ML-DSA-44"), bytes(range(32))
    trace = key.trace(b"hello", b"ctx", rnd=rnd)
    assert trace.setup["M_prime"] == b"\0\3ctxhello"
    assert trace.setup["rnd"] == rnd
    assert trace.signature == key.sign(b"hello", b"ctx", rnd=rnd)


def test_forms_are_the_same_residues():
    trace = key_of("ML-DSA-44").trace(b"31")
    centred, modular = trace.values(), trace.values("mod-q")
    arrays = [name for name, value in centred.items() if isinstance(value, np.ndarray)]
    assert {"keygen.A_hat", "attempt2.z", "verification.w_approx"} <= set(arrays)
    for name in arrays:
        assert np.abs(centred[name]).max() <= Q // 2
        assert np.array_equal(centred[name] % Q, modular[name])


def test_a_key_without_its_seed_has_no_xi():
    key = key_of("ML-DSA-44")
    trace = key.scheme.private_key(key.expanded_bytes()).trace(b"")
    assert "xi" not in trace.keygen
    dump = {name: key.trace(b"").keygen[name] for name in ("rho", "rho_prime")}
    diff = dl.diff_trace(trace, dump)
    assert (diff.equal, diff.differences, diff.ignored) == (False, [], ("rho_prime",))


def test_hex_files_hold_a_word_to_a_line(tmp_path):
    trace = key_of("ML-DSA-44").trace(b"31")
    dl.save_trace(trace, tmp_path / "hex")
    heading, *words = (tmp_path / "hex" / "keygen.s1.hex").read_text().splitlines()
    assert heading == "// keygen.s1: [4][256] 24-bit words, two's complement"
    assert [int.from_bytes(bytes.fromhex(w), signed=True) for w in words] == [
        *trace.keygen["s1"].flat
    ]
    assert (tmp_path / "hex" / "keygen.sk.hex").stat().st_mode & 0o077 == 0


def test_saving_again_needs_overwrite_and_leaves_no_stale_attempts(tmp_path):
    key = key_of("ML-DSA-44")
    dl.save_trace(key.trace(b"471"), tmp_path)
    (tmp_path / "my.own.hex").write_text("00")
    with pytest.raises(FileExistsError):
        dl.save_trace(key.trace(b"31"), tmp_path)
    dl.save_trace(key.trace(b"31"), tmp_path, overwrite=True)
    assert [path.name for path in sorted(tmp_path.glob("*.y.hex"))][-1] == "attempt2.y.hex"
    assert (tmp_path / "my.own.hex").exists()


def test_the_command_prints_and_draws_a_trace(cli, tmp_path):
    document = cli("trace", "ML-DSA-44", "--message", "31", "--format", "json").json
    assert document["signature"] == key_of("ML-DSA-44").sign(b"31", deterministic=True).hex()
    assert [attempt["outcome"] for attempt in document["attempts"]] == ["z", "z", "accept"]
    assert "130993" in cli("trace", "ML-DSA-44", "--message", "31", "--plot", "t.png").stdout
    assert (tmp_path / "t.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--key-seed", "00"], "32 bytes"),
        (["--message", "a", "--message-hex", "61"], "only one"),
        (["--rnd", "00"], "32 bytes"),
        (["--form", "odd"], "mod-q"),
        (["--out", "trace.txt"], ".json or .npz"),
        (["--key", "k.pem", "--strategy", "tail-reuse"], "--experimental"),
        (["--diff", "absent.json"], "absent.json"),
    ],
)
def test_the_command_names_bad_input(cli, arguments, cause):
    assert cause in cli("trace", "ML-DSA-44", *arguments, code=2).stderr
