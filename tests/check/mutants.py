"""Measures the power of `dl.check` on every mutant that Cosmic Ray makes of plain_mldsa.py.

    python tests/check/mutants.py [--quick]

It prints the score, and each survivor that equivalent_mutants.txt does not explain. --quick takes
those that it explains on trust. Cosmic Ray only makes the mutants: each runs in a forked process,
up to its first wrong answer.
"""

import ast
import functools
import itertools
import os
import resource
import signal
import sys
import textwrap
import warnings
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import dilithium_lab as dl
from dilithium_lab.conformance.cases import OPERATIONS, NoAnswer
from dilithium_lab.conformance.check import _call
from dilithium_lab.conformance.library import Library
from dilithium_lab.conformance.suite import Suite

SOURCE = Path(__file__).with_name("plain_mldsa.py").read_text(encoding="utf-8")
LINES = SOURCE.splitlines(keepends=True)
SCHEMES = ("ML-DSA-44", "ML-DSA-65", "ML-DSA-87")
SECONDS_A_CALL, MEMORY = 1.0, 2**30  # of CPU time; bytes beyond what the process already has
OUTCOMES = ("survived", "killed by an ordinary case", "killed by an aimed case")


class Mutant(NamedTuple):
    statement: ast.stmt  # a function, or an assignment to a constant
    operator: object
    occurrence: int

    @property
    def source(self):
        from cosmic_ray.mutating import mutate_code

        changed = mutate_code(_text(self.statement), self.operator, self.occurrence)
        changed = textwrap.indent(changed, " " * self.statement.col_offset)
        return "".join(
            [*LINES[: self.statement.lineno - 1], changed, *LINES[self.statement.end_lineno :]]
        )

    @property
    def name(self):
        """The line that it changes, as it is afterwards."""
        pairs = zip(LINES, self.source.splitlines(keepends=True), strict=True)
        return " ".join("".join(new for old, new in pairs if new != old).split())


def _text(statement):
    return textwrap.dedent("".join(LINES[statement.lineno - 1 : statement.end_lineno]))


def mutants():
    """Each of Cosmic Ray's operators that needs no settings, at each place where it applies."""
    from cosmic_ray.ast import ast_nodes, get_ast
    from cosmic_ray.operators.provider import OperatorProvider

    classes = [OperatorProvider()[name] for name in OperatorProvider()]
    operators = [operator() for operator in classes if not operator.arguments()]
    bodies = (
        getattr(s, "body", []) if isinstance(s, ast.ClassDef) else [s]
        for s in ast.parse(SOURCE).body
    )
    for statement in itertools.chain.from_iterable(bodies):
        nodes = list(ast_nodes(get_ast(_text(statement))))
        for operator in operators:
            count = sum(1 for node in nodes for _ in operator.mutation_positions(node))
            yield from (Mutant(statement, operator, n) for n in range(count))


def equivalent():
    """The reason for each mutant that changes no answer, by its name."""
    text = Path(__file__).with_name("equivalent_mutants.txt").read_text(encoding="utf-8")
    groups = (group.splitlines() for group in text.split("\n\n")[1:])
    return {line.strip(): reason for reason, *lines in groups for line in lines}


def _load(source):
    names = {}
    exec(compile(source, "mutant.py", "exec"), names)
    return {name: names["MLDSA"](name) for name in SCHEMES}


@functools.cache
def _calls():
    """The suite at its default size, with the first case of every kind first, and so on."""
    turns = []
    for name in SCHEMES:
        suite = Suite(Library(dl.scheme(name)), OPERATIONS, 20, 0)
        for operation, kinds in suite.kinds.items():
            for place, kind in enumerate(kinds):
                for turn, case in enumerate(kind.cases):
                    order = turn, place, ("verify", "keygen", "sign").index(operation)
                    turns.append((order, name, operation, kind, case))
    return [turn[1:] for turn in sorted(turns, key=lambda turn: turn[0])]


@functools.cache
def _called_by(operation):
    """The names of the functions that an operation runs."""
    case = next(case for _, of, _, case in _calls() if of == operation)
    function, called = getattr(_load(SOURCE)[SCHEMES[0]], operation), set()
    sys.setprofile(lambda frame, *_: called.add(frame.f_code.co_name))
    function(*case.arguments.values())
    sys.setprofile(None)
    return called


def _first_failure(source, operations):
    """An index of OUTCOMES."""
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + MEMORY, used + MEMORY))
    warnings.simplefilter("ignore")
    signal.setitimer(signal.ITIMER_PROF, SECONDS_A_CALL)  # which ends even a loop in C
    libraries, declined = _load(source), []
    for name, operation, kind, case in _calls():
        if operation in operations and kind not in declined:
            signal.setitimer(signal.ITIMER_PROF, SECONDS_A_CALL)
            function = getattr(libraries[name], operation)
            *_, answer = (_call(operation, function, call, None) for call in case.calls)
            is_error = isinstance(answer, NoAnswer) and answer.how == "error"
            if case.declining_answer and (is_error or answer == case.declining_answer):
                declined.append(kind)
            elif answer != case.expected and not (is_error and case.may_raise):
                return 1 if kind.name.startswith("an ordinary") else 2
    return 0


def outcome(source, statement=None):
    """One of OUTCOMES. Only the operations that run the statement are tried."""
    name = getattr(statement, "name", "__init__")
    operations = [op for op in OPERATIONS if name in _called_by(op) or name == "__init__"]
    if not (child := os.fork()):
        code = 1  # also if it cannot be loaded
        try:
            code = _first_failure(source, operations)
        finally:
            os._exit(code)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return OUTCOMES[code if code >= 0 else 1]


def main():
    reasons, score = equivalent(), Counter()
    for mutant in mutants():
        is_trusted = "--quick" in sys.argv and mutant.name in reasons
        result = "survived" if is_trusted else outcome(mutant.source, mutant.statement)
        if result == "survived":
            result = "equivalent" if mutant.name in reasons else "unexplained"
        if result == "unexplained" or (result != "equivalent" and mutant.name in reasons):
            print(f"{result}: {mutant.name}", flush=True)
        score[result] += 1
    print(f"{score.total()} mutants:", dict(score))
    return bool(score["unexplained"])


if __name__ == "__main__":
    sys.exit(main())
