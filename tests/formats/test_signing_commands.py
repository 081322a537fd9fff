import base64
import hashlib
import stat
import subprocess
import tracemalloc
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from formats.damage import SAVED_AS
from hypothesis import given
from hypothesis import strategies as st

import dilithium_lab as dl
from dilithium_lab.formats import signatures
from dilithium_lab.formats.keys import save_key

SEED = bytes(range(32))
KEY = dl.scheme("ML-DSA-44").keygen(SEED)
MESSAGE = b"line\r\n\x00\xff\n"
SIGNATURE = KEY.sign(MESSAGE, deterministic=True)


@pytest.fixture(autouse=True)
def _files(tmp_path):
    save_key(KEY, tmp_path / "key")
    save_key(KEY.public_key(), tmp_path / "pub")
    (tmp_path / "msg").write_bytes(MESSAGE)
    (tmp_path / "sig").write_bytes(SIGNATURE)


@pytest.mark.parametrize("name", ["ML-DSA-65", "Dilithium2-AES", "Dilithium1-R2"])
def test_a_new_key_signs_and_verifies(cli, backend, name):
    cli("keygen", name, "--out", "new", "--pub", "new.pub", "--backend", backend)
    assert stat.S_IMODE(Path("new").stat().st_mode) == 0o600
    shared = ["--scheme", name, "--backend", backend]
    cli("sign", "new", "msg", "--out", "new.sig", *shared)
    result = cli("verify", "new.pub", "new.sig", "msg", *shared, "--format", "json").json
    assert (result["valid"], result["scheme"], result["backend"]) == (True, name, backend)
    dl.load_key("new.pub", name).verify(Path("new.sig").read_bytes(), MESSAGE)
    assert "invalid" in cli("verify", "new.pub", "new.sig", *shared, stdin=b"other", code=1).stdout


def test_each_input_can_be_a_pipe(cli_process):
    key = cli_process("keygen", "ML-DSA-44", "--seed", SEED.hex()).raw
    assert cli_process("sign", "-", "msg", "--deterministic", stdin=key).raw == SIGNATURE
    assert cli_process("sign", "key", "--deterministic", stdin=MESSAGE).raw == SIGNATURE
    verdict = cli_process("verify", "pub", "-", "msg", stdin=SIGNATURE).stdout
    assert verdict == "ML-DSA-44 signature: valid\n"


def test_signatures_are_hedged_by_default_and_cryptography_accepts_them(cli):
    first, second = (cli("sign", "key", "msg", "--context", "clé").raw for _ in range(2))
    assert first != second
    load_pem_public_key(Path("pub").read_bytes()).verify(first, MESSAGE, "clé".encode())


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--context-hex", "00ff"], KEY.sign(MESSAGE, b"\0\xff", rnd=SEED)),
        (["--prehash", "sha512"], KEY.sign(MESSAGE, prehash="SHA2-512", rnd=SEED)),
        (["--interface", "internal"], KEY.sign_internal(MESSAGE, rnd=SEED)),
        (["--strategy", "pspm-tee"], KEY.sign(MESSAGE, rnd=SEED)),
    ],
    ids=["context", "prehash", "internal", "strategy"],
)
def test_each_mode_gives_the_bytes_of_the_library(cli, flags, expected):
    assert cli("sign", "key", "msg", "--rnd", SEED.hex(), *flags).raw == expected
    cli("verify", "pub", "-", "msg", *flags, stdin=expected)


def test_mu_can_be_raw_or_hex(cli):
    tr = hashlib.shake_256(KEY.public_key().public_bytes_raw()).digest(64)
    mu = hashlib.shake_256(tr + b"\0\0" + MESSAGE).digest(64)
    assert cli("sign", "key", "--interface", "mu", "--deterministic", stdin=mu).raw == SIGNATURE
    cli("verify", "pub", "sig", "--interface", "mu", stdin=mu.hex().encode())


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("encoding", ["hex", "base64"])
def test_a_signature_as_text_verifies_however_it_was_saved(cli, encoding, saved):
    text = cli("sign", "key", "msg", "--encoding", encoding).raw
    cli("verify", "pub", "-", "msg", stdin=SAVED_AS[saved](text))


@given(st.binary(min_size=64, max_size=200), st.sampled_from(signatures.ENCODINGS))
def test_a_signature_survives_each_encoding(noise, encoding):
    signature = noise + SIGNATURE[len(noise) :]
    content = signatures.encode_signature(signature, encoding)
    assert signatures.decode_signature(content) == signature
    assert signatures.decode_signature(base64.encodebytes(signature)) == signature


@given(st.binary() | st.text().map(str.encode))
def test_any_signature_file_is_merely_invalid(cli, content):
    run = cli("verify", "pub", "-", "msg", "--format", "json", stdin=content, code=1)
    assert run.json["cause"] == "length"


def test_a_failure_prints_its_diagnosis(cli):
    assert (
        "(interface)"
        in cli("verify", "pub", "-", "msg", stdin=KEY.sign_internal(MESSAGE), code=1).stdout
    )
    old = dl.scheme("Dilithium2").keygen(SEED)
    save_key(old.public_key(), "old.hex")
    flags = ["--scheme", "ML-DSA-44", "--format", "json"]
    result = cli("verify", "old.hex", "-", "msg", *flags, stdin=old.sign(MESSAGE), code=1).json
    assert (result["valid"], result["cause"]) == (False, "generation")
    assert "Dilithium2" in result["detail"]


@pytest.mark.parametrize("flags", [[], ["--prehash", "SHA2-256"]])
def test_a_large_message_is_streamed(cli, flags):
    size = 48 * 2**20
    with Path("large").open("wb") as large:
        large.truncate(size)
    cli("verify", "pub", "sig", "key", code=1)  # The imports are not what is measured.
    tracemalloc.start()
    try:
        signature = cli("sign", "key", "large", *flags).raw
        cli("verify", "pub", "-", "large", *flags, stdin=signature)
        assert "only for messages of up to" in cli("verify", "pub", "sig", "large", code=1).stdout
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < size / 4
    KEY.public_key().verify(signature, bytes(size), prehash=flags[1] if flags else None)


def test_a_key_can_be_converted(cli):
    cli("keygen", "ML-DSA-44", "--from", "key", "--out", "key.bin", "--form", "expanded")
    assert Path("key.bin").read_bytes() == KEY.expanded_bytes()
    assert cli("keygen", "ML-DSA-44", "--from", "key.bin", "--pub", "again").raw == b""
    assert Path("again").read_bytes() == Path("pub").read_bytes()


def test_force_replaces_a_file(cli):
    cli("keygen", "ML-DSA-87", "--out", "key", "--pub", "pub", "--force")
    cli("sign", "key", "msg", "--out", "sig", "--force")
    assert "ML-DSA-87" in cli("verify", "pub", "sig", "msg").stdout


def test_a_strategy_that_leaks_says_so(cli):
    run = cli("sign", "key", "msg", "--strategy", "tail-reuse-z-first", "--experimental")
    assert "leak the private key" in run.stderr
    KEY.public_key().verify(run.raw, MESSAGE)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("keygen ML-DSA-44 --out key", "key exists"),
        ("keygen ML-DSA-44 --out new --pub pub", "pub exists"),
        ("keygen ML-DSA-44 --out new --pub nowhere/pub", "no folder nowhere"),
        ("keygen ML-DSA-44 --out key --pub ./key --force", "named twice"),
        ("keygen ML-DSA-44 --from key --pub key --force", "named twice"),
        ("keygen ML-DSA-44 --from pub --out key --force", "is a public key"),
        ("keygen ML-DSA-44 --out . --force", "is a folder"),
        ("keygen ML-DSA-44 --seed 5ec2e7", "32 bytes long, got 3"),
        ("keygen ML-DSA-44 --seed 5ec2e7z", "hexadecimal"),
        ("keygen Dilithium2 --out new --pub new.pem", "only for ML-DSA"),
        ("keygen ML-DSA-45", "did you mean"),
        ("sign key msg --out sig", "sig exists"),
        ("sign key msg --out key --force", "named twice"),
        ("sign key msg --out msg --force", "named twice"),
        ("sign pub msg", "is a public key"),
        ("sign key absent --out new", "absent: No such file"),
        ("sign - -", "only one of the inputs"),
        ("sign key msg --context " + "c" * 256, "at most 255 bytes"),
        ("sign key msg --context a --context-hex 61", "not both"),
        ("sign key msg --context a --interface internal", "takes no context"),
        ("sign key msg --prehash md5", "choose from SHA2-224"),
        ("sign key msg --rnd 00", "32 bytes long"),
        ("sign key msg --strategy tail-reuse", "needs --experimental"),
        ("sign key msg --backend sve", "choose from"),
        ("verify pub sig msg --interface mu", "64 bytes long"),
        ("verify sig pub msg", "sig: not a key"),
        ("verify pub /dev/zero msg", "limit of 1 MiB"),
    ],
    ids=lambda value: value[:50],
)
def test_bad_input_names_the_cause_and_changes_no_file(cli, tmp_path, line, cause):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    run = cli(*line.split(), code=2)
    assert cause in run.stderr
    assert "5ec2e7" not in run.stderr
    assert run.raw == b""
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_key_typed_in_place_of_its_file_is_not_quoted(cli):
    content = Path("key").read_text()
    assert content.splitlines()[1] not in cli("sign", content, code=2).stderr


def test_converting_a_key_onto_itself_does_not_lose_its_seed(cli):
    words = ("--from", "key", "--out", "key", "--form", "expanded", "--force")
    assert "named twice" in cli("keygen", "ML-DSA-44", *words, code=2).stderr
    assert dl.load_key("key").private_bytes_raw() == SEED


def test_the_old_private_key_stays_if_the_public_one_cannot_be_written(cli):
    cli("keygen", "ML-DSA-44", "--out", "key", "--pub", "/dev/full", "--force", code=2)
    assert dl.load_key("key").private_bytes_raw() == SEED


def test_a_link_that_loops_is_no_traceback(cli):
    Path("loop").symlink_to("loop")
    assert "exists" in cli("sign", "key", "--out", "loop", code=2).stderr


@pytest.mark.parametrize(("mode", "warned"), [(0o644, True), (0o600, False)])
def test_a_private_key_redirected_to_a_readable_file_warns(cli_command, tmp_path, mode, warned):
    with (tmp_path / "new").open("wb") as file:
        (tmp_path / "new").chmod(mode)
        words = [*cli_command, "keygen", "ML-DSA-44"]
        done = subprocess.run(words, stdout=file, stderr=subprocess.PIPE, check=True)
    assert done.stderr.startswith(b"warning: the private key goes to a file") == warned


def verify_text(cli, tmp_path, signature, code):
    (tmp_path / "public.raw").write_bytes(KEY.public_key().public_bytes_raw())
    (tmp_path / "m").write_bytes(b"m")
    return cli(
        "verify", "public.raw", "-", "m", "--scheme", "ML-DSA-44", stdin=signature, code=code
    )


@pytest.mark.parametrize("padding", [b"", b"="])
def test_a_base64url_signature_verifies(cli, tmp_path, padding):
    text = base64.urlsafe_b64encode(KEY.sign(b"m")).rstrip(b"=") + padding
    assert verify_text(cli, tmp_path, text + b"\n", 0).stdout.endswith(": valid\n")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_is_named_and_not_called_invalid(cli, tmp_path, encoding):
    run = verify_text(cli, tmp_path, KEY.sign(b"m").hex().encode(encoding), 2)
    assert ("UTF-16" in run.stderr, run.stdout) == (True, "")


def test_hex_that_lost_a_digit_is_called_text(cli, tmp_path):
    assert "It is text" in verify_text(cli, tmp_path, KEY.sign(b"m").hex()[1:].encode(), 1).stdout


@pytest.mark.parametrize("form", ["{}", "{}  image.bin\n", None])
def test_a_ready_digest_is_signed_and_verified(cli, tmp_path, form):
    dl.save_key(KEY, "private.pem")
    digest = hashlib.sha384(b"m").digest()
    (tmp_path / "digest").write_bytes(form.format(digest.hex()).encode() if form else digest)
    flags = ["--interface", "digest", "--context", "c", "--prehash"]
    signature = cli("sign", "private.pem", "digest", *flags, "sha384").raw
    KEY.public_key().verify(signature, b"m", b"c", prehash="SHA2-384")
    cli("verify", "private.pem", "-", "digest", *flags, "sha384", stdin=signature)
    cli("verify", "private.pem", "-", "digest", *flags, "sha3-384", stdin=signature, code=1)
    assert "64 bytes long" in cli("sign", "private.pem", "digest", *flags, "sha512", code=2).stderr
    assert "name of its hash" in cli("sign", "private.pem", "digest", *flags[:-1], code=2).stderr
