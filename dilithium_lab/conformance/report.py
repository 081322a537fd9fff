"""The result of `dl.check`."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

from dilithium_lab.conformance.cases import OPERATIONS, Answers
from dilithium_lab.conformance.grading import Verdict, grade
from dilithium_lab.conformance.suite import Suite
from dilithium_lab.results import style
from dilithium_lab.results.base import Result, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure

_COLUMNS = ("operation", "kind", "result", "cases", "passed", "failed", "likely_fault", "detail")
_SHOWN_BYTES = 32


def _input(verdict: Verdict) -> dict[str, str] | None:
    if (case := verdict.case) is None:
        return None
    values = case.arguments | ({"key_seed": case.key_seed} if case.key_seed else {})
    return {"about": case.about, **{name: value.hex() for name, value in values.items()}}


def _short_input(verdict: Verdict) -> str:
    """The input, with a key's seed in place of the key and long values by their length."""
    if (case := verdict.case) is None:
        return ""
    given = case.arguments
    if case.key_seed and "seed" not in given:
        given = {"key_seed": case.key_seed} | {n: v for n, v in given.items() if "_key" not in n}
    shown = (
        f"{name} = {value.hex() if 0 < len(value) <= _SHOWN_BYTES else f'({len(value)} bytes)'}"
        for name, value in given.items()
    )
    return f"{case.about}; {', '.join(shown)}"


@dataclass(frozen=True, repr=False)
class CheckReport(Result):
    """What `dl.check` found: a verdict on each kind of case of the operations that were given.

    It is true only if `ok` is.
    """

    scheme: str
    size: int
    seed: int
    verdicts: tuple[Verdict, ...]

    @classmethod
    def of(cls, suite: Suite, answers: dict[str, Answers]) -> CheckReport:
        """Grade the answers to a suite."""
        verdicts = tuple(
            verdict
            for operation, kinds in suite.kinds.items()
            for verdict in grade(suite.scheme, operation, kinds, answers[operation])
        )
        return cls(suite.scheme.name, suite.size, suite.seed, verdicts)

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
        gets `*case.arguments.values()`, and should return `case.expected`.
        """
        return [verdict for verdict in self.verdicts if verdict.result == "failed"]

    @property
    def not_tested(self) -> list[str]:
        """The operations that were not given."""
        tested = {verdict.operation for verdict in self.verdicts}
        return [operation for operation in OPERATIONS if operation not in tested]

    def _rows(self) -> list[dict[str, Any]]:
        return [{name: getattr(verdict, name) for name in _COLUMNS} for verdict in self.verdicts]

    def to_frame(self) -> DataFrame:
        """A row for each kind of case. A kind that failed has its likely fault and its input."""
        return frame(self._rows()).assign(input=[_short_input(v) for v in self.verdicts])

    def _data(self) -> dict[str, Any]:
        rows = zip(self._rows(), self.verdicts, strict=True)
        return {
            "scheme": self.scheme,
            "ok": self.ok,
            "size": self.size,
            "seed": self.seed,
            "not_tested": self.not_tested,
            "kinds": [row | {"input": _input(verdict)} for row, verdict in rows],
        }

    def _draw(self, main: Axes | None) -> Figure:
        shown = [verdict for verdict in self.verdicts if verdict.result != "passed"][:40]
        left = {f"{v.operation}: {v.kind}": float(v.cases - v.passed) for v in shown}
        bars = left or {verdict.operation: 0.0 for verdict in self.verdicts}
        return style.bar_chart(bars, "cases that did not pass", self._caption(), main)

    def _caption(self) -> str:
        passed, cases = (
            sum(getattr(v, name) for v in self.verdicts) for name in ("passed", "cases")
        )
        verdict = "ok" if self.ok else "FAILED" if self.failures else "INCOMPLETE"
        return f"{self.scheme}: {verdict}, with {passed} of {cases} cases passed"

    def _summary(self) -> DataFrame:
        rows = []
        for operation in OPERATIONS:
            counts = Counter(v.result for v in self.verdicts if v.operation == operation)
            results = ", ".join(f"{count} {result}" for result, count in counts.items())
            rows.append({"operation": operation, "kinds of case": results or "not tested"})
        return frame(rows)

    def _remarks(self) -> list[str]:
        remarks = []
        for verdict in self.failures:
            if not verdict.follows:
                remarks += [
                    f"{verdict.operation}, {verdict.kind}: {verdict.failed} of {verdict.cases} "
                    f"failed. Likely fault: {verdict.likely_fault}.",
                    f"  Seen: {verdict.detail}.",
                    f"  Smallest input: {_short_input(verdict)}",
                ]
        others: dict[tuple[str, str], list[str]] = {}
        for verdict in self.verdicts:
            if verdict.follows:
                why = "failed too, perhaps for the same fault"
                others.setdefault((verdict.operation, why), []).append(verdict.kind)
            elif verdict.result not in ("passed", "failed"):
                why = f"{verdict.result} ({verdict.detail})"
                others.setdefault((verdict.operation, why), []).append(verdict.kind)
        return remarks + [
            f"{op}, {why}: {'; '.join(kinds)}." for (op, why), kinds in others.items()
        ]
