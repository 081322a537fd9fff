"""The result of `dl.check`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dilithium_lab.conformance.cases import OPERATIONS, Answers, Case
from dilithium_lab.conformance.grading import Verdict, grade
from dilithium_lab.conformance.library import Library
from dilithium_lab.conformance.suite import Suite
from dilithium_lab.core.operations import schemes
from dilithium_lab.results import style
from dilithium_lab.results.base import Result
from dilithium_lab.results.hints import Axes, Figure
from dilithium_lab.results.tables import Table

_COLUMNS = ("operation", "kind", "result", "cases", "passed", "failed", "likely_fault", "detail")
_SHOWN_BYTES = 32


def _input(case: Case | None) -> dict[str, Any] | None:
    if case is None:
        return None
    values = case.arguments | ({"key_seed": case.key_seed} if case.key_seed else {})
    before = {"before": _input(case.before)} if case.before else {}
    return {"about": case.about, **{name: value.hex() for name, value in values.items()}, **before}


def _short_input(case: Case | None) -> str:
    """The input, with a key's seed in place of the key and long values by their length."""
    if case is None:
        return ""
    given = case.arguments
    if case.key_seed and "seed" not in given:
        given = {"key_seed": case.key_seed} | {n: v for n, v in given.items() if "_key" not in n}
    shown = (
        f"{name} = {value.hex() if 0 < len(value) <= _SHOWN_BYTES else f'({len(value)} bytes)'}"
        for name, value in given.items()
    )
    before = f". Directly before it: {_short_input(case.before)}" if case.before else ""
    return f"{case.about}; {', '.join(shown)}{before}"


@dataclass(frozen=True, repr=False)
class CheckReport(Result):
    """What `dl.check` found: a verdict on each kind of case of the operations that were given.

    It is true only if `ok` is. `left_out` has the operation and the name of each kind that could
    not be tested with that `interface` and those `lacks`.
    """

    scheme: str
    size: int
    seed: int
    verdicts: tuple[Verdict, ...]
    interface: str = "pure"
    lacks: tuple[str, ...] = ()
    left_out: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, suite: Suite, answers: dict[str, Answers]) -> CheckReport:
        """Grade the answers to a suite."""
        verdicts = tuple(
            verdict
            for operation, kinds in suite.kinds.items()
            for verdict in grade(suite.library, operation, kinds, answers[operation])
        )
        declared = suite.library.interface, suite.library.lacks, suite.left_out
        return cls(suite.library.scheme.name, suite.size, suite.seed, verdicts, *declared)

    @property
    def ok(self) -> bool:
        """Whether every kind passed, but for any that an implementation is free to decline."""
        results = {verdict.result for verdict in self.verdicts}
        return results - {"declined"} == {"passed"}

    def __bool__(self) -> bool:
        return self.ok

    @property
    def failures(self) -> list[Verdict]:
        """The kinds that failed, the most basic of each operation first.

        Each has `likely_fault`, `detail`, and the smallest `case` that shows it. The function
        gets `*case.arguments.values()`, and should return `case.expected`. If the fault
        shows only after another call, that is `case.before`.
        """
        return [verdict for verdict in self.verdicts if verdict.result == "failed"]

    @property
    def not_tested(self) -> list[str]:
        """The operations that were not given."""
        tested = {verdict.operation for verdict in self.verdicts}
        return [operation for operation in OPERATIONS if operation not in tested]

    def _rows(self, shown: Callable[[Case | None], Any]) -> list[dict[str, Any]]:
        return [{n: vars(v)[n] for n in _COLUMNS} | {"input": shown(v.case)} for v in self.verdicts]

    def _records(self) -> Table:
        return Table(self._rows(_short_input))

    def _data(self) -> dict[str, Any]:
        return {
            "scheme": self.scheme,
            "ok": self.ok,
            "size": self.size,
            "seed": self.seed,
            "interface": self.interface,
            "lacks": list(self.lacks),
            "not_tested": self.not_tested,
            "left_out": [{"operation": name, "kind": kind} for name, kind in self.left_out],
            "kinds": self._rows(_input),
        }

    def _draw(self, main: Axes | None) -> Figure:
        shown = [verdict for verdict in self.verdicts if verdict.result != "passed"][:40]
        left = {f"{v.operation}: {v.kind}": float(v.cases - v.passed) for v in shown}
        bars = left or {verdict.operation: 0.0 for verdict in self.verdicts}
        return style.bar_chart(bars, "cases that did not pass", self._caption(), main)

    def _caption(self) -> str:
        passed, cases = sum(v.passed for v in self.verdicts), sum(v.cases for v in self.verdicts)
        verdict = "ok" if self.ok else "FAILED" if self.failures else "INCOMPLETE"
        interface = "" if self.interface == "pure" else f", interface {self.interface}"
        return f"{self.scheme}{interface}: {verdict}, with {passed} of {cases} cases passed"

    def _tables(self) -> dict[str, Table]:
        rows = []
        for operation in OPERATIONS:
            counts = Counter(v.result for v in self.verdicts if v.operation == operation)
            results = ", ".join(f"{count} {result}" for result, count in counts.items())
            rows.append({"operation": operation, "kinds of case": results or "not tested"})
        return {"summary": Table(rows)}

    def _remarks(self) -> list[str]:
        remarks, others = [], defaultdict(list)
        for v in self.verdicts:
            if v.follows:
                others[f"{v.operation}, failed too, perhaps for the same fault"].append(v.kind)
            elif v.failed:
                remarks += [
                    f"{v.operation}, {v.kind}: {v.failed} of {v.cases} failed. "
                    f"Likely fault: {v.likely_fault}.",
                    f"  Seen: {v.detail}.",
                    f"  Smallest input: {_short_input(v.case)}",
                ]
            elif v.result != "passed":
                others[f"{v.operation}, {v.result} ({v.detail})"].append(v.kind)
        return remarks + [f"{why}: {'; '.join(kinds)}." for why, kinds in others.items()]

    def _caveats(self) -> list[str]:
        caveats = [f"It is declared to lack: {', '.join(self.lacks)}."] if self.lacks else []
        library = Library(schemes.scheme(self.scheme), self.interface, self.lacks)
        signs = "sign" not in self.not_tested
        if signs and library.draws_rnd:
            caveats.append(
                "Its signatures were verified, and their masks and r0 worked out from the key. "
                "That misses a check that is too strict or skips one place, and a weak rnd."
            )
        elif signs and not library.has_stored_messages:
            caveats.append("The signer's checks were reached in fewer places than by default.")
        for operation in OPERATIONS:
            if kinds := [kind for name, kind in self.left_out if name == operation]:
                caveats.append(f"{operation}, could not be tested: {'; '.join(kinds)}.")
        return caveats
