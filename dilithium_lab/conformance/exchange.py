"""The suite as ACVP vector sets, and the answers in a response to one."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from dilithium_lab.conformance.cases import Answer, Answers, Case, Kind, NoAnswer
from dilithium_lab.conformance.signing_cases import ZERO_RND
from dilithium_lab.conformance.suite import Suite
from dilithium_lab.formats import acvp, files
from dilithium_lab.formats.acvp_files import Fields, VectorSet

MODES = {"keygen": "keyGen", "sign": "sigGen", "verify": "sigVer"}
_FIELDS = {"expanded_private_key": "sk", "public_key": "pk"}


class Question(NamedTuple):
    """A case, with its tgId and tcId."""

    identity: tuple[int, int]
    kind: Kind
    case: Case


def _is_deterministic(case: Case) -> bool:
    return case.arguments.get("rnd", ZERO_RND) == ZERO_RND


class Exam:
    """One operation of a suite, numbered: a test group for each kind."""

    def __init__(self, suite: Suite, operation: str) -> None:
        self.operation, self.scheme, self.kinds = operation, suite.scheme, suite.kinds[operation]
        places = [(n, kind, case) for n, kind in enumerate(self.kinds, 1) for case in kind.cases]
        self.questions = [Question((n, i), k, c) for i, (n, k, c) in enumerate(places, start=1)]
        # A response repeats the vsId, which so shows whether it answers this very suite.
        inputs = b"".join(value for _, _, case in places for value in case.arguments.values())
        self.vs_id = zlib.crc32(inputs) % (2**31 - 1) + 1

    def _test(self, question: Question) -> acvp.Test:
        case = question.case
        asked = {_FIELDS.get(name, name): value for name, value in case.arguments.items()}
        if _is_deterministic(case):
            asked.pop("rnd", None)
        expected = case.expected if isinstance(case.expected, tuple) else (case.expected,)
        answer = dict(zip(acvp.ANSWER_FIELDS[MODES[self.operation]], expected, strict=True))
        notes = {"reason": f"{question.kind.name}: {case.about}"}
        return acvp.Test(question.identity[1], asked, answer, notes)

    def _groups(self, questions: list[Question]) -> Iterator[acvp.Group]:
        for number in dict.fromkeys(question.identity[0] for question in questions):
            members = [question for question in questions if question.identity[0] == number]
            fields: dict[str, Any] = {} if self.operation == "keygen" else dict(acvp.PURE)
            if self.operation == "sign":  # no kind has both ways of signing
                fields = {"deterministic": _is_deterministic(members[0].case), **fields}
            yield acvp.Group(number, self.scheme, fields, [self._test(q) for q in members])

    def documents(self, questions: list[Question] | None = None) -> dict[str, Any]:
        """The prompt, expected results and internal projection of those questions, or of all."""
        groups = list(self._groups(questions or self.questions))
        return acvp.documents(MODES[self.operation], groups, self.vs_id)

    def _answer(self, fields: Fields | None) -> Answer | NoAnswer:
        names = acvp.ANSWER_FIELDS[MODES[self.operation]]
        if fields is None or any(name not in fields for name in names):
            return NoAnswer("absent", f"the response has no {' and '.join(names)} for this case")
        try:
            if self.operation == "keygen":
                return fields.hex("pk"), fields.hex("sk")
            if self.operation == "sign":
                return fields.hex("signature")
            return fields.take("testPassed", bool)
        except ValueError as error:
            return NoAnswer("crash", f"in the response, {error}")

    def read(self, response: VectorSet, questions: list[Question]) -> list[Answer | NoAnswer]:
        """The answers to those questions. Raises ValueError for a response to other ones."""
        if response.header.take("vsId", int, 0) not in (0, self.vs_id):
            raise ValueError(
                f"its vsId is not {self.vs_id}, so it answers another suite: give the scheme, "
                "--size and --seed with which the prompts were written"
            )
        if unasked := response.cases.keys() - {question.identity for question in questions}:
            group, case = min(unasked)
            raise ValueError(f"it answers tgId {group}, tcId {case}, which was not asked")
        return [self._answer(response.cases.get(question.identity)) for question in questions]

    def by_kind(self, answers: list[Answer | NoAnswer]) -> Answers:
        """The answers to all the questions, by kind."""
        rest = iter(answers)
        return {kind.name: [next(rest) for _ in kind.cases] for kind in self.kinds}


def operation_of(response: VectorSet) -> str:
    """The operation whose answers a response holds. It need not name its mode."""
    for operation, mode in MODES.items():
        asked = acvp.mode_of(response) if "mode" in response.header else None
        held = any(acvp.ANSWER_FIELDS[mode][-1] in case for case in response.cases.values())
        if held and asked in (mode, None):
            return operation
    raise ValueError(f"{response.source} holds no answers: give the response, not the prompt")


def write(suite: Suite, folder: files.PathLike, *, overwrite: bool) -> list[Path]:
    """Three files for each operation, such as keyGen.prompt.json."""
    documents = {
        f"{MODES[operation]}.{name}": document
        for operation in suite.kinds
        for name, document in Exam(suite, operation).documents().items()
    }
    return acvp.write_documents(folder, documents, overwrite=overwrite)
