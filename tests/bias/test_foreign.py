"""Signatures that were made elsewhere get the same tests, from their bytes and the key alone."""

import base64
import tracemalloc

import numpy as np
import pytest
from bias.ideas import LOOSE, SMALL

import dilithium_lab as dl
from dilithium_lab.simulation.run import Run

KEY = dl.scheme(SMALL).keygen(bytes(32))
SIGNATURES = KEY.sign_many([b"%d" % n for n in range(200)], deterministic=True)
COLUMNS = ["count", "push", "push_error"]


def signed(work, count):
    messages = [work.message(index) for index in range(count)]
    return work.signer(0).sign_many(messages, deterministic=True)


@pytest.mark.parametrize(
    ("name", "strategy"),
    [
        ("ML-DSA-44", "p=0"),
        ("Dilithium1-R2", "reference"),
        ("Dilithium3-AES", "reference"),
        (SMALL, LOOSE),
    ],
)
def test_the_bytes_alone_give_what_the_signer_saw(name, strategy):
    work = Run(keys=1).workload(name, strategy)
    theirs, ours = (
        dl.leakage_of(work.key(0), signed(work, 150)),
        dl.leakage(name, 150, strategy, keys=1),
    )
    assert theirs.histogram[COLUMNS].equals(ours.histogram[COLUMNS])
    assert theirs.r0_histogram[COLUMNS].equals(ours.r0_histogram[COLUMNS])
    assert theirs.tests["sigma"][6:].equals(ours.tests["sigma"][6:])
    assert theirs.r0_histogram["count"].sum() > 10
    assert (theirs.signatures, theirs.to_dict()["mismatched"]) == (150, 0)


def test_a_loose_bound_is_caught_and_the_standard_is_not():
    for strategy, verdict in ((LOOSE, "biased"), ("reference", "no bias seen")):
        work = Run(keys=1).workload(SMALL, strategy)
        result = dl.leakage_of(work.key(0), iter(signed(work, 3000)))
        assert result.verdict == verdict
        assert (result.s2_sigma > 5) == (verdict == "biased")


def test_the_signatures_of_a_peer_fit_its_key():
    peer = pytest.importorskip("dilithium_py.ml_dsa").ML_DSA_44
    _, private = peer.key_derive(bytes(32))
    signatures = [peer.sign(private, bytes([n]), deterministic=True) for n in range(4)]
    result = dl.leakage_of(dl.scheme("ML-DSA-44").private_key(private), signatures)
    assert (result.signatures, result.to_dict()["mismatched"]) == (4, 0)


def test_arrays_and_files_give_the_same_result(tmp_path):
    rows = np.frombuffer(b"".join(SIGNATURES), np.uint8).reshape(len(SIGNATURES), -1)
    np.save(tmp_path / "rows.npy", rows)
    contents = {
        "raw": rows.tobytes(),
        "hex": "\n".join(s.hex() for s in SIGNATURES).encode(),
        "windows": "\r\n".join(["# é", *(s.hex(" ").upper() for s in SIGNATURES), "", ""]).encode(
            "utf-8-sig"
        ),
        "base64": b"\n".join(map(base64.b64encode, SIGNATURES)),
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    c_tilde, z, h = zip(*map(KEY.scheme.decode_signature, SIGNATURES), strict=True)
    c = [dl.kernels.sample_in_ball(SMALL, seed) for seed in c_tilde]
    arrays = {"c": c, "z": np.array(z) % KEY.scheme.q, "h": h}
    expected = dl.leakage_of(KEY, SIGNATURES).to_dict()
    assert expected["r0_edge_count"] > 0
    for source in (rows, arrays, *(tmp_path / name for name in ("rows.npy", *contents))):
        assert dl.leakage_of(KEY, source).to_dict() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no signatures"),
        (b"".join(SIGNATURES)[:-1], "left over"),
        (b"\n" + SIGNATURES[0].hex().encode()[2:], "line 2 holds"),
        (b"sig = 00;", "line 1 is neither"),
        (b"0" * 10**6, "line 1 holds"),
        (SIGNATURES[0].hex().encode("utf-16"), "UTF-16"),
        (b"\x93NUMPY\x01\x00\x03\x00{1:", "(?i)header"),
        (b"".join(SIGNATURES * 2), "signature 201 repeats signature 1"),
    ],
    ids=range(8),
)
def test_a_bad_file_gets_its_cause(tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        dl.leakage_of(KEY, tmp_path / "file")


def test_a_wrong_key_is_an_error_and_no_verdict():
    with pytest.raises(ValueError, match=r"not signatures of .* under this key"):
        dl.leakage_of(KEY.scheme.keygen(bytes([1] * 32)), SIGNATURES)
    with pytest.raises(TypeError, match="private key"):
        dl.leakage_of(KEY.public_key(), SIGNATURES)


def test_a_damaged_signature_is_left_out_and_counted():
    damaged = bytearray(SIGNATURES[0])
    damaged[40] ^= 1
    result = dl.leakage_of(KEY, [damaged, *SIGNATURES])
    assert (result.signatures, result.to_dict()["mismatched"]) == (200, 1)
    assert "left out" in repr(result)


def test_what_was_left_out_is_not_cleared():
    good = KEY.sign_many([b"%d" % n for n in range(1400)], deterministic=True)
    assert dl.leakage_of(KEY, good).verdict == "no bias seen"
    malformed = good[0][:-1] + b"\xff"
    for stray in (KEY.scheme.keygen(bytes([1] * 32)).sign(b""), malformed):
        result = dl.leakage_of(KEY, [*good[1:], stray])
        assert result.verdict == "not fully tested"
        assert "do not fit the key" in result.conclusion


def test_a_mask_that_is_used_once_more_is_caught():
    def mask(rng, shape, s):
        rng = np.random.default_rng(rng.integers(20) if rng.random() < 0.1 else rng)
        return rng.integers(1 - s.gamma1, s.gamma1 + 1, shape)

    work = Run(keys=1).workload(SMALL, dl.Variant("stuck at times", mask=mask))
    result = dl.leakage_of(work.key(0), signed(work, 200))
    assert result.leaks == ("s1", "s2")
    assert "repeat an earlier one" in result.conclusion


def test_a_statistic_gets_the_masks_of_those_that_fit():
    messages, options = [b"%d" % n for n in range(200)], {"statistic": lambda y: y[:, 0, :3]}
    ours = dl.leakage(SMALL, key=KEY, messages=messages, **options).tests.iloc[-1]
    stray = KEY.scheme.keygen(bytes([1] * 32)).sign(b"")
    assert dl.leakage_of(KEY, [*SIGNATURES, stray], **options).tests.iloc[-1].equals(ours)
    assert (ours["test"], ours["samples"]) == ("y: statistic", 200)


def test_an_interrupt_keeps_what_was_read():
    def interrupted():
        yield from SIGNATURES
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stop:
        dl.leakage_of(KEY, interrupted())
    assert stop.value.partial.signatures == 192


@pytest.mark.slow
def test_memory_is_flat(monkeypatch):
    monkeypatch.setattr("dilithium_lab.bias.foreign._REMEMBERED", 100)
    peaks = []
    for count in (500, 5000):
        tracemalloc.start()
        dl.leakage_of(KEY, (KEY.sign(b"") for _ in range(count)))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_the_command(cli, tmp_path):
    (tmp_path / "key").write_bytes(KEY.expanded_bytes())
    (tmp_path / "all").write_bytes(b"".join(SIGNATURES))
    words = ("leakage", SMALL, "--key", "key", "--from")
    facts = cli(*words, "all", "--format", "json", "--plot", "a.png").json
    assert facts == dl.leakage_of(KEY, SIGNATURES).to_dict()
    assert "200 signatures from another" in cli(*words, "-", stdin=b"".join(SIGNATURES)).stdout
    assert "--strategy has no use" in cli(*words, "all", "--strategy", "p=0", code=2).stderr
    assert "go together" in cli("leakage", SMALL, "--key", "key", "--recover", code=2).stderr
