"""Fixtures for every test, and the rule that in CI only a missing CPU feature may skip."""

import functools
import json
import os
import re
import signal
import subprocess
import sys
import zlib
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path
from unittest import mock

import pytest
import typer
from hypothesis import HealthCheck, settings

import dilithium_lab as dl
from dilithium_lab.cli.app import build_app, command_names
from dilithium_lab.cli.main import main

ROOT = Path(__file__).resolve().parent.parent
VECTORS = ROOT.parent / "shared" / "vectors"
MISSING_CPU_FEATURE = "this CPU lacks"

# A shell starts background jobs with Ctrl-C ignored, and the tests that send it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--one-case", action="store_true", help="one case of each parametrised test")


@pytest.hookimpl(trylast=True)  # after -k and -m
def pytest_collection_modifyitems(config, items):
    if config.getoption("--one-case"):
        absent = {"avx2", "avx512", "neon"} - set(dl.backends())
        cases = {}
        for item in items:
            if not any(name in item.name for name in absent):
                cases.setdefault(item.nodeid.partition("[")[0], []).append(item)
        items[:] = [each[zlib.crc32(test.encode()) % len(each)] for test, each in cases.items()]


def _available(name):
    if name not in dl.backends():
        pytest.skip(f"{MISSING_CPU_FEATURE} the features of the {name} back end")
    return name


@pytest.fixture(scope="session", params=["ref", "avx2", "avx512", "neon"])
def backend(request):
    """The name of each back end in turn."""
    return _available(request.param)


@pytest.fixture(scope="session", params=["avx2", "avx512", "neon"])
def vector_backend(request):
    """The name of each back end but the portable one."""
    return _available(request.param)


@pytest.fixture(scope="session")
def vectors():
    """The folder of conformance data that lies beside the checkout."""
    if not VECTORS.is_dir():
        pytest.skip("needs the conformance data in ../shared/vectors")
    return VECTORS


@pytest.fixture(scope="session")
def repository():
    """The root of the checkout."""
    return ROOT


@dataclass
class Run:
    """What a command did."""

    code: int
    raw: bytes
    stderr: str

    @property
    def stdout(self):
        return self.raw.decode()

    @property
    def json(self):
        assert self.raw, self.stderr
        return json.loads(self.raw)


@functools.cache
def _options_of(name):
    command = typer.main.get_command(build_app([name])).commands[name]
    return {"--help", *(flag for p in command.params for flag in (*p.opts, *p.secondary_opts))}


def _check_advice(run, arguments):
    """An error or a warning may name only options that the user typed or this command has."""
    name, *words = [*map(str, arguments), ""]
    if name in command_names():
        said = "\n".join(re.findall(r"^(?:error|warning): .*", run.stderr, re.MULTILINE))
        named = re.findall(r"(?<![\w-])--[a-z][a-z0-9-]+", re.sub(r"`[^`]*`", "", said))
        typed = " ".join(words)
        assert not [flag for flag in named if flag not in typed and flag not in _options_of(name)]
    return run


def _expect(run, code):
    assert code is None or run.code == code, f"exit {run.code}\n{run.stderr}\n{run.raw[:2000]!r}"
    return run


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in this process and in tmp_path, and asserts its exit code unless None."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b"", code=0):
        streams = {
            name: TextIOWrapper(BytesIO(content), encoding="utf-8", write_through=True)
            for name, content in (("stdin", stdin), ("stdout", b""), ("stderr", b""))
        }
        with mock.patch.multiple(sys, **streams), pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = (streams[name].buffer.getvalue() for name in ("stdout", "stderr"))
        return _check_advice(_expect(Run(stop.value.code or 0, out, err.decode()), code), arguments)

    return run


@pytest.fixture(scope="session")
def cli_command():
    """The words that start the command as a process of its own."""
    return [sys.executable, "-m", "dilithium_lab"]


@pytest.fixture
def cli_process(cli_command, tmp_path):
    """As `cli`, in a process of its own."""

    def run(*arguments, stdin=b"", code=0):
        words = [*cli_command, *map(str, arguments)]
        done = subprocess.run(words, input=stdin, capture_output=True, cwd=tmp_path, timeout=600)
        return _expect(Run(done.returncode, done.stdout, done.stderr.decode()), code)

    return run


def _forbid_skip_in_ci(report):
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        if MISSING_CPU_FEATURE not in reason:
            report.outcome = "failed"
            report.longrepr = f"In CI only a missing CPU feature may skip. {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _forbid_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip_in_ci((yield))
