"""No error quotes a key, no cut file passes for a whole one, and a failed write names its path."""

import base64
import contextlib
import io
import json
import random
import traceback
from pathlib import Path

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab._text import may_be_secret
from dilithium_lab.formats.keys import encode_key
from dilithium_lab.formats.signature_lists import signatures_in

SEED = b"\xff\xff\xc0" + bytes(range(0x41, 0x5E))  # its base64 starts with slashes
KEY = dl.scheme("ML-DSA-44").keygen(SEED)
SECRETS = {
    "hex": SEED.hex(),
    "hex with colons": SEED.hex(":") + "\n",
    "a C array": ", ".join(map(hex, SEED)),
    "a list": str(list(SEED)),
    "base64": base64.b64encode(SEED).decode(),
    "base64url": base64.urlsafe_b64encode(SEED).decode().rstrip("="),
    "a literal": repr(SEED),
    "latin-1": SEED.decode("latin-1"),
    "PEM": encode_key(KEY).decode(),
    "an expanded key": KEY.expanded_bytes().hex(),
    "JWK": json.dumps({"kty": "AKP", "priv": base64.urlsafe_b64encode(SEED).decode()}),
}
COMMANDS = [
    "sign ? file",
    "sign key ?",
    "verify ? file file",
    "verify key ? file",
    "keygen ML-DSA-44 --from ?",
    "kat --check ?",
    "trace ML-DSA-44 --key ?",
    "trace ML-DSA-44 --diff ?",
    "trace ML-DSA-44 --message-file ?",
    "acvp ?",
    "keygen ML-DSA-44 ?",
    "info --format ?",
    "simulate ML-DSA-44 --seed ?",
    "?",
]


def quotes(text, secret):
    return any(secret[at : at + 12] in text for at in range(len(secret) - 12))


@pytest.mark.parametrize("form", SECRETS)
def test_a_secret_in_place_of_a_path_is_not_quoted(cli, form):
    secret, trace = SECRETS[form], KEY.trace(b"")
    readers = dl.load_key, lambda p: dl.diff_trace(trace, p), lambda p: list(signatures_in(p, 2420))
    for given in (secret, Path(secret), secret.encode(), bytearray(secret.encode())):
        for read in readers:
            with pytest.raises((TypeError, OSError)) as caught:
                read(given)
            assert not quotes("".join(traceback.format_exception(caught.value)), secret)
    dl.save_key(KEY, "key")
    Path("file").write_text("00")
    for line in COMMANDS:
        words = [secret if word == "?" else word for word in line.split()]
        assert not quotes(cli(*words, code=2).stderr, secret)


@pytest.mark.parametrize("secret", ["x/".join([SEED.hex()] * 2), SEED.hex() * 5], ids=range(2))
def test_nor_is_one_in_place_of_an_output(cli, secret):
    assert not quotes(cli("keygen", "ML-DSA-44", "--out", secret, code=2).stderr, secret)


def test_every_spelling_of_a_random_seed_may_be_a_secret():
    for seed in map(random.Random(0).randbytes, [32] * 500):
        texts = [seed.hex(), seed.hex("-").upper(), seed.hex("_", 2), seed.decode("latin-1")]
        texts += [base64.urlsafe_b64encode(seed).decode().rstrip("="), repr(seed), str(list(seed))]
        texts += [f"--seed={base64.b64encode(seed).decode()}", "/".join(map(str, seed))]
        assert all(map(may_be_secret, texts)), texts


NAMES = [
    "absent",
    "runs/of_the_second_board/ML-DSA-44/private_key.pem",
    "runs/2025-01-31/second_board/ML-DSA-44/hex",
    "2025-01-31_12-00-01/8f3a9c2d1e4b5a6f/My keys.pem",
]


@pytest.mark.parametrize("name", NAMES)
def test_an_ordinary_name_is_quoted(tmp_path, name):
    with pytest.raises(FileNotFoundError, match=name):
        dl.load_key(tmp_path / name)


def test_an_array_that_is_cut_or_added_to_is_refused(tmp_path):
    np.save(array := io.BytesIO(), np.arange(12, dtype=np.uint8).reshape(3, 4))
    whole, path = array.getvalue(), tmp_path / "signatures.npy"
    for content in [whole[:end] for end in range(1, len(whole))] + [whole + bytes(4)]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"signatures\.npy: "):
            list(signatures_in(path, 4))
    path.write_bytes(whole)
    assert len(list(signatures_in(path, 4))) == 3


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_failed_write_names_its_path(cli):
    assert "error: /dev/full: " in cli("keygen", "ML-DSA-44", "--out", "/dev/full", code=2).stderr
    full = io.TextIOWrapper(io.FileIO("/dev/full", "w"))
    with full, contextlib.redirect_stdout(full), pytest.raises(OSError, match="standard output"):
        dl.save_key(KEY, "-")


def test_a_set_that_leaks_signs_under_a_keys_file_only_on_request(cli):
    leaky = "ML-DSA-44(beta=10)"
    cli("keygen", leaky, "--out", "key")
    for words in (["sign", "key", "--scheme", leaky], ["trace", leaky, "--key", "key"]):
        assert "needs --experimental" in cli(*words, code=2).stderr
        assert "leak the private key" in cli(*words, "--experimental").stderr
    cli("trace", leaky, "--out", "trace.json")
    cli("trace", leaky, "--diff", "trace.json")
    cli("kat", leaky, "--records", 1, "--out", "leaky.rsp")
    cli("kat", leaky, "--check", "leaky.rsp")
