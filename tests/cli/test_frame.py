import csv
import io
import json
import logging
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import typer

import dilithium_lab as dl
from dilithium_lab.cli import options, output
from dilithium_lab.cli.app import command_names
from dilithium_lab.cli.logs import logged
from dilithium_lab.cli.options import Format
from dilithium_lab.results.base import Listing
from dilithium_lab.results.tables import Table


def test_help_lists_every_command_and_loads_nothing_heavy(cli_command):
    words = [sys.executable, "-X", "importtime", *cli_command[1:], "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert all(f"\n  {name} " in done.stdout for name in command_names())
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "pandas", "scipy", "matplotlib", "cryptography", "jinja2"}


@pytest.mark.parametrize("name", command_names())
def test_each_command_has_help(cli, name):
    assert f"Usage: dilithium-lab {name}" in cli(name, "--help").stdout


def test_version_and_unknown_command(cli):
    version = rf"dilithium-lab {dl.__version__}( \(commit [0-9a-f]{{12,}}(-dirty)?\))?\n"
    assert re.fullmatch(version, cli("--version").stdout)
    assert "keygen" in cli("keygne", code=2).stderr


def test_a_closed_pipe_ends_quietly(cli_command):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*cli_command, "info"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_text_that_the_locale_lacks_is_spelled_out(cli_process, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    run = cli_process("kat", "Dilithium2", "--records", 1, "--out", "café.rsp")
    assert r"caf\xe9.rsp" in run.stdout


def test_a_full_disk_is_reported(cli_command):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*cli_command, "info"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (
        2,
        b"error: standard output: No space left on device\n",
    )


def test_ctrl_c_ends_quietly(cli_command, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    process = subprocess.Popen(
        [*cli_command, "acvp", tmp_path / "pipe"],
        stderr=subprocess.PIPE,
    )
    with (tmp_path / "pipe").open("wb"):  # Opens once the command is reading.
        process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=60)[1], process.returncode) == (b"", 130)


@pytest.mark.parametrize(
    "text", ["", "0", "-1", "1.5", "1,5", "1e-3", "nan", "inf", "1e999999999", "999^999", "ten"]
)
def test_what_is_not_a_count_is_refused(text):
    with pytest.raises(typer.BadParameter):
        options.parse_count(text)


def test_large_counts_keep_every_digit():
    assert options.parse_count(str(2**64 - 1)) == 2**64 - 1


def test_users_text_stays_text(capsys):
    rows = [{"name": "=cmd()", "note": '[bold]a,"b"\x1b[2J\nc', "value": -1.5}]
    listing = Listing("Caption", {"main": Table(rows)}, data=rows)
    output.show(listing, Format.csv)
    (row,) = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert row == {"name": "'=cmd()", "note": '[bold]a,"b"\\x1b[2J\nc', "value": "-1.5"}
    output.show(listing, Format.table)
    assert capsys.readouterr().out.splitlines()[3] == r'=cmd()  [bold]a,"b"\x1b[2J\nc   -1.5'
    output.show(listing, Format.json)
    assert json.loads(capsys.readouterr().out) == rows


def test_what_is_logged_stays_text(capsys):
    with logged():
        logging.getLogger("dilithium_lab.search").info("%s", "a\x1b[2Jb")
    assert capsys.readouterr().err == "a\\x1b[2Jb\n"


def test_results_become_strict_json_and_flat_csv(capsys):
    result = {"n": np.int64(2), "by": {1: np.array([0.5, np.nan])}, "raw": b"\xab"}
    output.show(Listing("", {}, data=result), Format.json)
    expected = {"n": 2, "by": {"1": [0.5, None]}, "raw": "ab", "caveats": []}
    assert json.loads(capsys.readouterr().out) == expected
    output.show(Listing("", {"main": Table([{"a": 1 / 3, "b": {"c": 2}}])}), Format.csv)
    assert capsys.readouterr().out == f"a,b.c\n{1 / 3},2\n"


@pytest.mark.parametrize("module", ["dilithium_lab.core.operations.keys", "typer", "numpy"])
def test_ctrl_c_while_a_module_loads_ends_quietly(module):
    script = f"""
import signal, sys

class Interrupting:
    def find_spec(self, name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError("initialization failed") from None

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupting())
from dilithium_lab.cli.main import main
main()
"""
    words = [sys.executable, "-c", script, "simulate", "ML-DSA-44"]
    done = subprocess.run(words, capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("acvp - <&-", "error: standard input is closed\n"),
        ("info >&-", "error: standard output is closed\n"),
        ("info nothing 2>&-", ""),
        ("--help >/dev/full", "error: standard output: No space left on device\n"),
        ("info >/dev/full 2>&1", ""),
        ("info nothing 2>/dev/full", ""),
        ("nothing 2>/dev/full", ""),
    ],
)
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_stream_that_cannot_be_used_is_bad_input(cli_command, line, cause, unbuffered):
    done = shell(cli_command, f'PYTHONUNBUFFERED={unbuffered} "$@" {line}')
    assert (done.returncode, done.stdout, done.stderr) == (2, "", cause)


def shell(cli_command, line, folder=None):
    words = ["sh", "-c", line, "sh", *cli_command]
    return subprocess.run(words, capture_output=True, text=True, cwd=folder)


def test_a_remark_that_is_lost_fails_nothing(cli_command, tmp_path):
    assert shell(cli_command, '"$@" keygen ML-DSA-44 -o key 2>/dev/full', tmp_path).returncode == 0


def test_output_that_is_cut_short_is_an_error_even_if_unbuffered(cli_command, tmp_path):
    line = 'ulimit -f 1; PYTHONUNBUFFERED=1 "$@" keygen ML-DSA-44 --form both >key'
    done = shell(cli_command, f"export PYTHONDONTWRITEBYTECODE=1; {line}", tmp_path)
    assert done.returncode == 2
    assert "File too large" in done.stderr
