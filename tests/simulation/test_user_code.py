"""The digest of a user's code covers what that code reaches, and nothing else."""

import subprocess
import sys

import pytest

import dilithium_lab as dl
from dilithium_lab.simulation import user_code

PROGRAM = """
import dataclasses, enum, functools, re, typing
import numpy as np
import dilithium_lab as dl

sign = "unrelated, though an attribute below has its name"
LIMIT = 10
TABLE = np.arange(20)
WORDS = {"a", "b", "c"}
PATTERN = re.compile("x+")

class Side(enum.Enum):
    LEFT = 30

@dataclasses.dataclass
class Rule:
    slack: int = 40
    def apply(self, x): return x + 50
    @property
    def more(self): return 60
    @staticmethod
    def most(): return 70

@functools.cache
def cached(): return 80

def deep(x, by=90): return np.sign(x) * by + (deep(x - 1) if x else 100)

T = typing.TypeVar("T")

def helper(x: T): return [deep(x) + LIMIT for _ in range(110)]

rule, bound = Rule(120), functools.partial(deep, 130)
idea = dl.Variant("v", accept=Rule(140).apply)

def measure():
    return helper(1), TABLE, WORDS, PATTERN, Side.LEFT, rule.apply, cached(), bound, np.sign, idea
"""


def digest(program):
    scope = {"__name__": "__main__"}
    exec(program, scope)
    return user_code.digest(scope["measure"])


@pytest.mark.parametrize("old", [*map(str, range(10, 150, 10)), '"c"', "x+"])
def test_an_edit_anywhere_that_the_function_reaches_shows(old):
    at = PROGRAM.index(old, PROGRAM.index("LIMIT"))
    edited = PROGRAM[: at + 1] + "1" + PROGRAM[at + 1 :]
    assert digest(edited) != digest(PROGRAM)


def test_what_it_does_not_reach_does_not():
    edited = "\n\n# a comment\n" + PROGRAM.replace("unrelated", "other") + "extra = object()"
    assert digest(edited) == digest(PROGRAM)


def test_another_process_gets_the_same_digest():
    report = "from dilithium_lab.simulation.user_code import digest; print(digest(measure))"
    run = subprocess.run([sys.executable, "-Pc", PROGRAM + report], capture_output=True, text=True)
    assert run.stdout.strip() == digest(PROGRAM), run.stderr


def test_a_module_of_the_users_is_followed(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    found = []
    for number in (1, 1, 22):
        (tmp_path / "my_helpers.py").write_text(f"def weight(): return {number}")
        monkeypatch.delitem(sys.modules, "my_helpers", raising=False)
        found.append(digest("import my_helpers\ndef measure(): return my_helpers.weight()"))
    assert found[0] == found[1] != found[2]


@pytest.mark.parametrize(
    "source",
    [
        "functools.update_wrapper(functools.partial(plain, {}), plain)",
        "__import__('scipy.stats').stats.binom({}, 0.5)",
        "__import__('pandas').DataFrame([[{}]])",
        "dl.scheme('ML-DSA-44').keygen(bytes([{}]) * 32)",
        "dl.Variant('v', accept=lambda a: {})",
        "__import__('numpy').frompyfunc(lambda x: {}, 1, 1)",
    ],
)
def test_objects_count_by_their_state(source):
    program = "import functools, dilithium_lab as dl\ndef plain(n): pass\n"
    program += f"thing = {source}\ndef measure(): return thing"
    assert digest(program.format(1)) == digest(program.format(1)) != digest(program.format(2))


@pytest.mark.parametrize(
    ("folder", "program"),
    [
        ("code", "from mine import part\ndef measure(): return part.X"),
        ("code", "import mine.part\ndef measure(): return mine.part.X"),
        ("site-packages", "import mine.part\ndef measure(): return mine.part.X"),
    ],
)
def test_the_parts_of_a_package_are_followed(tmp_path, monkeypatch, folder, program):
    (package := tmp_path / folder / "mine").mkdir(parents=True)
    (package / "__init__.py").touch()
    monkeypatch.syspath_prepend(package.parent)
    found = []
    for number in (1, None, 22):
        if number:
            (package / "part.py").write_text(f"X = {number}")
        for name in ("mine", "mine.part"):
            monkeypatch.delitem(sys.modules, name, raising=False)
        user_code._installed_state.cache_clear()
        found.append(digest(program))
    assert found[0] == found[1] != found[2]


def test_a_subclass_of_a_mask_has_its_own_checkpoint_and_name(tmp_path):
    class Whole(dl.ThinnedEdge):
        def weight(self, depth):
            return 1

    def run(mask, **how):
        return dl.simulate("ML-DSA-44", 500, dl.Strategy(mask=mask), **how)

    half = run(dl.ThinnedEdge(0.5), checkpoint=tmp_path)
    whole = run(Whole(0.5), checkpoint=tmp_path)
    assert whole.mean_attempts == run(dl.ThinnedEdge(1)).mean_attempts > half.mean_attempts
    assert "Whole" in whole.strategy.name
