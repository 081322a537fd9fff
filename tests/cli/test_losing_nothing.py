"""Outputs that belong together are replaced together, wherever the writing fails."""

import errno
import os
from pathlib import Path

import pytest

import dilithium_lab as dl
from dilithium_lab.results.page import Section, write_page


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def fail_at(patch, owner, name, call, error):
    """Makes that call of a function fail, counted from 1."""
    real, calls = getattr(owner, name), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == call:
            raise error
        return real(*arguments)

    patch.setattr(owner, name, failing)


FULL = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
PAIR = ["keygen", "ML-DSA-44", "--out", "key.pem", "--pub", "pub.pem", "--force"]


@pytest.mark.parametrize(("error", "code"), [(FULL, 2), (KeyboardInterrupt(), 130)])
@pytest.mark.parametrize(
    ("owner", "step", "call"),
    [(os, "fsync", 1), (os, "fsync", 2), *((Path, "replace", call) for call in (1, 2, 3, 4))],
)
def test_a_key_pair_stays_a_pair(cli, tmp_path, monkeypatch, owner, step, call, error, code):
    cli(*PAIR)
    before = snapshot(tmp_path)
    fail_at(monkeypatch, owner, step, call, error)
    cli(*PAIR, code=code)
    assert snapshot(tmp_path) == before

    cli(*PAIR)
    assert snapshot(tmp_path).keys() == before.keys()
    assert all(content != before[path] for path, content in snapshot(tmp_path).items())
    public = dl.load_key("key.pem").public_key().public_bytes_raw()
    assert dl.load_key("pub.pem").public_bytes_raw() == public
    assert Path("key.pem").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("force", [["--force"], []])
def test_half_a_new_pair_is_not_left(cli, tmp_path, monkeypatch, force):
    fail_at(monkeypatch, os, "fsync", 2, FULL)
    assert "pub.pem: No space" in cli(*PAIR[:-1], *force, code=2).stderr
    assert not snapshot(tmp_path)


def test_a_public_key_stays_if_the_private_one_cannot_be_sent(cli, tmp_path):
    cli(*PAIR)
    before = snapshot(tmp_path)
    cli("keygen", "ML-DSA-44", "--out", "/dev/full", "--pub", "pub.pem", "--force", code=2)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("line", "other", "call"),
    [
        ("trace ML-DSA-44 --out hex --force", "--message another", 9),
        ("find ML-DSA-44 --min-attempts 3 --acvp vectors --force", "--start 1000", 3),
        ("check ML-DSA-44 --only keygen --out suite --force", "--seed 1", 3),
        ("theory ML-DSA-44 --plot figure.svg", "--set k=5", 1),
    ],
)
def test_other_outputs_stay_as_they_were(cli, tmp_path, monkeypatch, line, other, call):
    cli(*line.split())
    before = snapshot(tmp_path)
    fail_at(monkeypatch, os, "fsync", call, FULL)
    cli(*line.split(), *other.split(), code=2)
    assert snapshot(tmp_path) == before


def test_a_report_is_replaced_whole(tmp_path):
    def sections(scheme):
        yield Section("first", "First", tables={"Loop": dl.theory.loop(scheme).to_frame()})
        if scheme != "ML-DSA-44":
            raise KeyboardInterrupt

    write_page(tmp_path, "Old", sections("ML-DSA-44"))
    before = snapshot(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        write_page(tmp_path, "New", sections("ML-DSA-65"))
    assert len(before) == 3
    assert snapshot(tmp_path) == before
