"""The examples in the README and docs/ work."""

import doctest
import os
import re
import shlex
import subprocess
import sysconfig

import pytest
import typer
from docs.pages import PAGES, ROOT, blocks

from dilithium_lab.cli.app import build_app, command_names

SHELLS = ("sh", "shell", "bash", "console")
COMMAND = re.compile(r"(?:^|[\s/])dilithium-lab +([a-z].*)", re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python", "pycon")])
def test_the_python_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for block in blocks(page, "python", "pycon"):
        if block.lstrip().startswith(">>>"):
            session = doctest.DocTestParser().get_doctest(block, namespace, page, page, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert not runner.run(session, clear_globs=False).failed
            namespace = session.globs
        else:
            exec(compile(block, str(ROOT / page), "exec"), namespace)


def command_lines(page):
    """The words of each dilithium-lab command, up to a pipe or a redirection."""
    for line in COMMAND.findall("".join(blocks(page, *SHELLS)).replace("\\\n", " ")):
        yield shlex.split(re.split(r"\s(?:[|><;&]|2>)", line)[0], comments=True)


@pytest.mark.parametrize("page", [page for page in PAGES if any(command_lines(page))])
def test_the_command_lines_parse(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    commands = typer.main.get_command(build_app(command_names())).commands
    for name, *arguments in command_lines(page):
        assert name in commands
        if "--help" not in arguments:
            commands[name].make_context(name, arguments)


def test_the_session_in_the_command_reference_runs(tmp_path):
    (script,) = blocks("docs/commands.md", "sh")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    printed = subprocess.check_output(
        ["sh", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, text=True
    )
    assert printed == "ML-DSA-65 signature: valid\n"
