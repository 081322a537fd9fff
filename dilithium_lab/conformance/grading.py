"""From answers to a verdict on each kind. Only an answer that equals ours counts as passed."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from dilithium_lab.conformance import differences
from dilithium_lab.conformance.cases import Answer, Answers, Case, Kind, NoAnswer
from dilithium_lab.core.operations.schemes import Scheme


@dataclass(frozen=True)
class Verdict:
    """On one kind. `result` is one of:

    - "passed": every case was run, and every answer is right;
    - "failed": some answer is wrong, or a call raised, crashed or timed out;
    - "not run": none failed, but some have no answer;
    - "inconclusive": the signatures were refused, but so are valid ones like them;
    - "declined": not run, which this kind allows.

    `case` is the smallest that failed, and `detail` says what happened there. `follows` names
    a more basic kind that failed too, and may be the reason.
    """

    operation: str
    kind: str
    result: str
    cases: int
    passed: int
    failed: int
    likely_fault: str = ""
    detail: str = ""
    case: Case | None = field(default=None, repr=False)
    follows: str | None = None


def _is_right(case: Case, answer: Answer | NoAnswer) -> bool:
    if isinstance(answer, NoAnswer):
        return case.may_raise and answer.how == "error"
    return answer == case.expected


def _is_absent(answer: Answer | NoAnswer) -> bool:
    return isinstance(answer, NoAnswer) and answer.how == "absent"


def _detail(scheme: Scheme, case: Case, answer: Answer | NoAnswer) -> str:
    if isinstance(answer, NoAnswer):
        return answer.detail
    return differences.describe(scheme, case, answer)


def _declines(kind: Kind, answer: Answer | NoAnswer) -> bool:
    """Whether that answer to the first case shows that the implementation takes no such input."""
    if not kind.optional or _is_right(kind.cases[0], answer):
        return False
    if isinstance(answer, NoAnswer):
        return answer.how in ("error", "absent")
    return answer == kind.cases[0].declining_answer


def _verdict(
    scheme: Scheme, operation: str, kind: Kind, answers: list[Answer | NoAnswer], unmet: str | None
) -> Verdict:
    """`unmet` names a kind that this one needs, and that has failed."""
    pairs = list(zip(kind.cases, answers, strict=True))
    others = [(case, answer) for case, answer in pairs if not _is_right(case, answer)]
    wrong = [(case, answer) for case, answer in others if not _is_absent(answer)]
    name, count, right = (operation, kind.name), len(pairs), len(pairs) - len(others)
    if _declines(kind, answers[0]):
        why = answers[0].detail if isinstance(answers[0], NoAnswer) else "t0 is worked out again"
        return Verdict(*name, "declined", count, 0, 0, detail=why)
    if wrong:
        case, answer = wrong[0]
        fault = f"that of '{unmet}', or else: {kind.fault}" if unmet else kind.fault
        detail = _detail(scheme, case, answer)
        return Verdict(*name, "failed", count, right, len(wrong), fault, detail, case, unmet)
    if others:
        return Verdict(*name, "not run", count, right, 0, detail=_detail(scheme, *others[0]))
    return Verdict(*name, "passed", count, right, 0)


def grade(scheme: Scheme, operation: str, kinds: list[Kind], answers: Answers) -> Iterator[Verdict]:
    """A verdict for each kind of one operation."""
    seen: dict[str, Verdict] = {}
    valid_only = {kind.name for kind in kinds if all(case.expected is True for case in kind.cases)}
    for kind in kinds:
        needs = (
            list(seen)
            if kind.mixed
            else [name for name in seen if name in (kinds[0].name, *kind.needs)]
        )
        unmet = [name for name in needs if seen[name].result == "failed"]
        verdict = _verdict(scheme, operation, kind, answers[kind.name], next(iter(unmet), None))
        controls = [name for name in needs if name in valid_only and seen[name].result != "passed"]
        if verdict.result == "passed" and controls and all(c.expected is False for c in kind.cases):
            detail = f"all were refused, but '{controls[0]}' has not passed"
            verdict = Verdict(
                operation, kind.name, "inconclusive", verdict.cases, 0, 0, detail=detail
            )
        seen[kind.name] = verdict
        yield verdict
