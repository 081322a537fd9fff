"""The suite as ACVP vector sets, and the answers in a response to one."""

import itertools
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from dilithium_lab.conformance.cases import Answer, Answers, Case, Kind, NoAnswer
from dilithium_lab.conformance.library import ZERO_RND
from dilithium_lab.conformance.suite import Suite
from dilithium_lab.formats import acvp, acvp_files, files
from dilithium_lab.formats.acvp_files import Fields, VectorSet

MODES = {"keygen": "keyGen", "sign": "sigGen", "verify": "sigVer"}
_FIELDS = {"expanded_private_key": "sk", "public_key": "pk"}


class Question(NamedTuple):
    """A call, with its tgId and tcId, and the fields of its group."""

    identity: acvp.Identity
    kind: Kind
    case: Case
    group: dict[str, Any]
    may_end_run: bool  # A right program may answer it, or the other call of its pair, by exiting.


class Exam:
    """One operation of a suite, numbered. A test group holds cases of one kind."""

    def __init__(self, suite: Suite, operation: str) -> None:
        self.operation, self.library = operation, suite.library
        self._has_seeds = "expanded-key" in self.library.lacks
        self._answered = acvp.ANSWER_FIELDS[MODES[operation]][: 1 if self._has_seeds else 2]
        self.questions: list[Question] = []
        number = 0
        for kind in suite.kinds[operation]:
            for fields, cases in itertools.groupby(kind.cases, self._group_fields):
                number += 1
                for case in cases:
                    may_end = kind.optional or any(call.may_raise for call in case.calls)
                    for call in case.calls:
                        identity = number, len(self.questions) + 1
                        self.questions.append(Question(identity, kind, call, fields, may_end))
        # A response repeats the vsId, which so shows whether it answers this very suite.
        inputs = b"".join(value for q in self.questions for value in q.case.arguments.values())
        declared = f"{self.library.interface} {self.library.lacks}".encode()
        self.vs_id = zlib.crc32(declared + inputs) % (2**31 - 1) + 1

    def _group_fields(self, case: Case) -> dict[str, Any]:
        library, fields = self.library, dict[str, Any]()
        if self.operation == "sign":
            fields["deterministic"] = case.arguments["rnd"] == ZERO_RND
            fields |= {"keyFormat": "seed"} if self._has_seeds else {}
        if self.operation != "keygen" and library.is_external:
            fields |= acvp.PURE | ({"preHash": "preHash"} if library.prehash else {})
        elif self.operation != "keygen":
            fields |= {"signatureInterface": "internal", "externalMu": library.interface == "mu"}
        return fields | ({acvp.OUTSIDE: True} if library.is_outside_acvp(case) else {})

    def _test(self, question: Question) -> acvp.NewCase:
        case, group = question.case, question.group
        names = _FIELDS | ({"message": "mu"} if group.get("externalMu") else {})
        asked: dict[str, Any] = {names.get(name, name): v for name, v in case.arguments.items()}
        if group.get("deterministic"):
            del asked["rnd"]
        if "externalMu" in group:
            del asked["context"]
        if group.get("preHash") == "preHash":
            asked["hashAlg"] = self.library.prehash
        expected = case.expected if isinstance(case.expected, tuple) else (case.expected,)
        answer = dict(zip(self._answered, expected, strict=True))
        notes = {"reason": f"{question.kind.name}: {case.about}"}
        return acvp.NewCase(question.identity, group, asked, answer, notes)

    def documents(self, questions: list[Question] | None = None) -> dict[str, Any]:
        """The prompt, expected results and internal projection of those questions, or of all."""
        cases = list(map(self._test, questions or self.questions))
        named = acvp.vector_sets(MODES[self.operation], self.library.scheme, cases, self.vs_id)
        return named | {"prompt": [{"acvVersion": "1.0"}, named["prompt"]]}  # as a server sends it

    def _answer(self, fields: Fields | None) -> Answer | NoAnswer:
        name = self._answered[0]
        if fields is None or name not in fields:
            return NoAnswer("absent", f"the response has no {name} for this case")
        try:
            if self.operation == "verify":
                return fields.take(name, bool)
            if "sk" in self._answered and "sk" in fields:
                return fields.hex(name), fields.hex("sk")
            return fields.hex(name)
        except ValueError as error:
            return NoAnswer("crash", f"in the response, {error}")

    def read(self, response: VectorSet, questions: list[Question]) -> Answers:
        """The answers to those questions. Raises ValueError for a response to other ones."""
        if response.header.take("vsId", int, 0) not in (0, self.vs_id):
            raise ValueError(
                f"its vsId is not {self.vs_id}, so it answers another suite: give the scheme, "
                "--size, --seed, --interface and --lacks with which the prompts were written"
            )
        if unasked := response.cases.keys() - {question.identity for question in questions}:
            group, case = min(unasked)
            raise ValueError(f"it answers tgId {group}, tcId {case}, which was not asked")
        return [self._answer(response.cases.get(question.identity)) for question in questions]


def _operation_of(response: VectorSet) -> str:
    """The operation whose answers a response holds. It need not name its mode."""
    for operation, mode in reversed(MODES.items()):  # A response may repeat the test's inputs.
        asked = acvp.mode_of(response) if "mode" in response.header else None
        held = any(acvp.ANSWER_FIELDS[mode][0] in case for case in response.cases.values())
        if held and asked in (mode, None):
            return operation
    raise ValueError(f"{response.source} holds no answers: give the response, not the prompt")


def read_responses(paths: list[str]) -> dict[str, VectorSet]:
    """The responses in those files, by their operation."""
    files.check_one_pipe(*paths)
    responses = {_operation_of(read): read for read in map(acvp_files.read, paths)}
    if len(responses) < len(paths):
        raise ValueError("two of the responses are for the same mode")
    return responses


def write(suite: Suite, folder: files.PathLike, *, overwrite: bool) -> list[Path]:
    """Three files for each operation, such as keyGen.prompt.json."""
    documents = {
        f"{MODES[operation]}.{name}": document
        for operation in suite.kinds
        for name, document in Exam(suite, operation).documents().items()
    }
    return acvp.write_documents(folder, documents, overwrite=overwrite)
