"""A checkpoint never gives the numbers of code that has changed, and resumes code that has not."""

import os
import subprocess
import sys
import warnings

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.simulation import reuse

PROGRAM = """
import dataclasses, os, numpy as np, dilithium_lab as dl
{head}

@dataclasses.dataclass
class Rule:
    names: frozenset = frozenset("abc")
    def __call__(self, a):
        os.write(1, b"." * len(a))
        return (a["outcome"] == "accept") & (a["hint_weight"] <= {bound})

idea = dl.Variant("idea", accept=Rule())
print("", dl.simulate("ML-DSA-44", 600, idea, keys=4, workers=1, checkpoint="kept").mean_attempts)
"""
EXTENSION = """
#include <Python.h>
long bound(void) {{ return {}; }}
static PyObject *call(PyObject *m, PyObject *a) {{ return PyLong_FromLong(bound()); }}
static PyMethodDef all[] = {{{{"bound", call, METH_NOARGS}}, {{0}}}};
static PyModuleDef module = {{PyModuleDef_HEAD_INIT, "mine", 0, 0, all}};
PyMODINIT_FUNC PyInit_mine(void) {{ return PyModuleDef_Init(&module); }}
"""


def build(folder, bound):
    import sysconfig

    words = ["cc", "-shared", "-fPIC", "-I", sysconfig.get_path("include"), "-xc", "-"]
    source = EXTENSION.format(bound).encode()
    subprocess.run([*words, "-o", folder / "mine.so"], input=source, check=True)


def write(folder, bound):
    (folder / "mine.py").write_text(f"def bound(): return {bound}")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "head", "bound"),
    [
        (build, "import mine", "mine.bound()"),
        (build, "import ctypes; mine = ctypes.CDLL('./mine.so')", "mine.bound()"),
        (write, "", "__import__('mine').bound()"),
    ],
)
def test_a_new_process_resumes_until_a_module_changes(tmp_path, make, head, bound):
    def run():
        words = [sys.executable, "-Bc", PROGRAM.format(head=head, bound=bound)]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True)
        attempts, mean = done.stdout.split()
        return len(attempts), mean, done.stderr

    make(tmp_path, 90)
    first, again = run(), run()
    assert (again[0] < first[0] / 2, again[1:]) == (True, first[1:])
    make(tmp_path, 91)  # No replay could tell, since omega is 80.
    attempts, _, said = run()
    assert attempts == first[0]
    assert f"'idea' is done again: {tmp_path}/mine." in said


def limited(bound):
    return dl.Variant(
        "v", accept=lambda a: (a["outcome"] == "accept") & (a["hint_weight"] <= bound())
    )


def mean(idea, checkpoint=None, signatures=200):
    return dl.simulate("ML-DSA-44", signatures, idea, keys=4, checkpoint=checkpoint).mean_attempts


def test_a_replay_sees_what_no_digest_can(tmp_path, monkeypatch):
    idea = limited(lambda: int(os.getenv("BOUND")))
    monkeypatch.setenv("BOUND", "80")
    before = mean(idea, tmp_path)
    monkeypatch.setenv("BOUND", "70")
    with monkeypatch.context() as without:
        without.setattr(reuse, "_replays", lambda *_: True)
        assert mean(idea, tmp_path) == before
    with pytest.warns(UserWarning, match="'v' is done again: it no longer gives the result"):
        assert mean(idea, tmp_path) == mean(idea) != before
    monkeypatch.setenv("BOUND", "80")
    with warnings.catch_warnings(action="error"):  # the first work was kept
        assert mean(idea, tmp_path) == before
        assert mean(idea, tmp_path, 300) == mean(idea, None, 300)


def test_the_digest_sees_what_no_replay_can(tmp_path):
    mean(limited(np.frompyfunc(lambda: 90, 0, 1)), tmp_path)
    with warnings.catch_warnings(action="error"):
        mean(limited(np.frompyfunc(lambda: 90, 0, 1)), tmp_path)
    with pytest.warns(UserWarning, match="its code has changed"):
        mean(limited(np.frompyfunc(lambda: 91, 0, 1)), tmp_path)


def test_so_does_that_of_a_file_that_it_reads(tmp_path):
    (path := tmp_path / "bound.txt").write_text("90")
    idea = limited(lambda: np.genfromtxt(str(path)))
    mean(idea, tmp_path, 16)
    with warnings.catch_warnings(action="error"):
        mean(idea, tmp_path, 16)
    path.write_text("91")
    with pytest.warns(UserWarning, match=r"bound\.txt has changed"):
        mean(idea, tmp_path, 16)
