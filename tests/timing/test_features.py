"""benchmarks/features.py leaves nothing out, and runs."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import dilithium_lab as dl
from dilithium_lab.cli.app import command_names

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "features.py"


def test_it_names_every_public_function_and_command():
    text = SCRIPT.read_text(encoding="utf-8")
    for module, pattern in ((dl, r"dl\.{}\b"), (dl.theory, r"theory\.{}\b"), (dl.kernels, '"{}":')):
        public = [name for name in dir(module) if not name.startswith("_")]
        functions = [name for name in public if inspect.isfunction(getattr(module, name))]
        assert [name for name in functions if not re.search(pattern.format(name), text)] == []
    assert [name for name in command_names() if f'"$ {name}' not in text] == []


@pytest.mark.slow
def test_it_prints_both_tables_for_the_rows_that_are_named():
    words = [sys.executable, SCRIPT, "inverse_ntt", "$ info", "--turns", "1", "--backend", "ref"]
    lines = subprocess.check_output(words, encoding="utf-8").splitlines()
    names = [line.split(" | ")[0].removeprefix("| ") for line in lines if line.startswith("| ")]
    assert names == ["Feature", "kernels.inverse_ntt", "Feature", "kernels.inverse_ntt", "$ info"]
