"""From answers to a verdict on each kind. What was not answered never counts as passed."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from dilithium_lab.conformance import differences
from dilithium_lab.conformance.cases import Answer, Answers, Case, Kind, NoAnswer
from dilithium_lab.conformance.library import LACKS, Library
from dilithium_lab.conformance.masks import Masks, Objection


@dataclass(frozen=True)
class Verdict:
    """On one kind. `result` is one of:

    - "passed": every case was run, and every answer is right;
    - "failed": some answer is wrong, or a call raised, crashed or timed out;
    - "not run": none failed, but some have no answer;
    - "inconclusive": the signatures were refused, but so are valid ones like them;
    - "declined": some have no answer, which those cases allow.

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


def _how(answer: Answer | NoAnswer) -> str | None:
    return answer.how if isinstance(answer, NoAnswer) else None


def _next_of(case: Case, calls: Iterator[Answer | NoAnswer]) -> Answer | NoAnswer:
    """From the answers to its calls. A pair has none if its first call was not made, or broke."""
    first, *second = [next(calls) for _ in case.calls]
    return second[0] if second and _how(first) in (None, "error") else first


def _undeclared(
    library: Library, kinds: list[Kind], answers: dict[str, Answers]
) -> tuple[str, ...]:
    """The lacks for which a right library would answer the first kind as this one does."""
    case, (first, *again) = kinds[0].cases[0], answers[kinds[0].name]
    if isinstance(case.expected, tuple):
        public = case.expected[0]
        return ("expanded-key",) * (first in (public, (public, case.key_seed), (public, b"")))
    if "rnd" not in case.arguments or first == case.expected:
        return ()
    refuses = _how(first) == "error"
    varies = [first] != again and differences.verifies(library, case, first)
    if (refuses or varies) and "hedged signing" in answers:
        hedged, answer = kinds[1].cases[0], answers["hedged signing"][0]
        if answer == hedged.expected:
            return ("deterministic",)
        varies = varies or differences.verifies(library, hedged, answer)
    return ("rnd", "deterministic") if varies else ("expanded-key",) * refuses


def _advice(library: Library, lacks: tuple[str | None, ...]) -> str:
    """Nothing if they are declared already."""
    what = " and ".join(LACKS[n] for n in LACKS if n in lacks and n not in library.lacks)
    both = tuple(name for name in LACKS if name in lacks + library.lacks)
    return what and f"if it {what}, declare lacks={both} or --lacks {','.join(both)}"


def _finding(case: Case, answer: Answer | NoAnswer, masks: Masks | None) -> Objection | None:
    """None if the answer is right. A plain difference is described only if it is the first."""
    if isinstance(answer, NoAnswer):
        return None if case.may_raise and answer.how == "error" else Objection(answer.detail)
    if masks and isinstance(answer, bytes) and not case.may_raise:
        return masks.judge(case, answer)
    return None if answer == case.expected else Objection("")


def _verdict(
    library: Library, operation: str, kind: Kind, answers: Answers, masks: Masks | None
) -> Verdict:
    blank = Verdict(operation, kind.name, "passed", len(kind.cases), 0, 0)
    if kind.optional and isinstance(answers[0], NoAnswer) and answers[0].how in ("error", "absent"):
        return replace(blank, result="declined", detail=answers[0].detail)
    if kind.optional and answers[0] == kind.cases[0].declining_answer:
        return replace(blank, result="declined", detail="t0 is worked out again")
    pairs = zip(kind.cases, answers, strict=True)
    others = [(case, a, found) for case, a in pairs if (found := _finding(case, a, masks))]
    verdict = replace(blank, passed=len(answers) - len(others))
    if wrong := [other for other in others if _how(other[1]) not in ("absent", "skipped")]:
        case, answer, (detail, fault) = wrong[0]
        if not detail and not isinstance(answer, NoAnswer):
            detail = differences.describe(library, case, answer)
        advice = "" if verdict.passed else _advice(library, (kind.lack,))
        fault = fault or "; ".join(filter(None, [kind.fault, advice]))
        verdict = replace(verdict, result="failed", failed=len(wrong), likely_fault=fault)
        return replace(verdict, detail=detail, case=case)
    if not others:
        return verdict
    is_free = all(_how(a) == "absent" and library.is_outside_acvp(case) for case, a, _ in others)
    return replace(verdict, result="declined" if is_free else "not run", detail=others[0][2].detail)


def grade(library: Library, operation: str, kinds: list[Kind], calls: Answers) -> list[Verdict]:
    """A verdict for each kind of one operation."""
    masks = Masks(library) if operation == "sign" and library.draws_rnd else None
    rest = iter(calls)
    answers = {kind.name: [_next_of(case, rest) for case in kind.cases] for kind in kinds}
    seen: list[tuple[Kind, Verdict]] = []
    for kind in kinds:
        verdict = _verdict(library, operation, kind, answers[kind.name], masks)
        failed = [k for k, v in seen if v.failed]
        unmet = [k.name for k in failed if kind.mixed or k.basic or k.name in kind.needs]
        controls = [k for k, v in seen if k.basic and k.cases[0].expected and v.passed < v.cases]
        only_refusals = not any(case.expected for case in kind.cases)
        if verdict.result == "failed" and unmet:
            fault = f"that of '{unmet[0]}', or else: {verdict.likely_fault}"
            verdict = replace(verdict, likely_fault=fault, follows=unmet[0])
        elif verdict.result == "failed" and not seen:
            if advice := _advice(library, _undeclared(library, kinds, answers)):
                verdict = replace(verdict, likely_fault=f"perhaps none: {advice}")
        elif verdict.result == "passed" and only_refusals and controls:
            detail = f"all were refused, but '{controls[0].name}' has not passed"
            verdict = replace(verdict, result="inconclusive", passed=0, detail=detail)
        seen.append((kind, verdict))
    return [verdict for _, verdict in seen]
