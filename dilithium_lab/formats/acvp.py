"""NIST's ACVP tests for ML-DSA: answering prompts, checking answers and writing new cases."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dilithium_lab._files import Output
from dilithium_lab.core.binding.errors import InvalidSignature
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.formats import files
from dilithium_lab.formats.acvp_files import Fields, VectorSet
from dilithium_lab.formats.engine import Engine, difference
from dilithium_lab.formats.rfc9881 import OIDS

Answer = dict[str, bytes | bool]
Identity = tuple[int, int]  # tgId and tcId
Answers = dict[Identity, Answer]

ANSWER_FIELDS = {"keyGen": ("pk", "sk"), "sigGen": ("signature",), "sigVer": ("testPassed",)}
_HEADER_FIELDS = ("vsId", "algorithm", "mode", "revision", "isSample")
LONGEST_CONTEXT, LONGEST_MESSAGE = 255, 8192
OUTSIDE = "outsideAcvp"  # our mark on a group whose inputs have lengths that ACVP never sends
PURE = {"signatureInterface": "external", "preHash": "pure"}


def mode_of(vectors: VectorSet) -> str:
    """`keyGen`, `sigGen` or `sigVer`."""
    with files.blaming(vectors.source):
        return vectors.header.choice("mode", tuple(ANSWER_FIELDS))


def holds_answers(vectors: VectorSet) -> bool:
    """Whether it is a projection or a response, and not a prompt."""
    fields = ANSWER_FIELDS[mode_of(vectors)]
    return any(name in case for case in vectors.cases.values() for name in fields)


def answer(prompt: VectorSet, engine: Engine) -> Answers:
    """Our answer to every case. Without `rnd`, a hedged case is signed with OS randomness."""
    if not any("parameterSet" in case for case in prompt.cases.values()):
        raise ValueError(
            f"{prompt.source}: no group has a parameterSet. If these are expected results, "
            "give the prompt first and this file as --expected"
        )
    solve, answers = _SOLVERS[mode_of(prompt)], {}
    for identity, case in prompt.cases.items():
        with prompt.blaming(identity):
            scheme = schemes.scheme(case.choice("parameterSet", tuple(OIDS)))
            answers[identity] = solve(scheme, case, engine)
    return answers


def _document(
    header: Mapping[str, Any], groups: Mapping[int, Any], cases: Mapping[Identity, Any]
) -> dict[str, Any]:
    """A vector set from the fields of its groups, if they have any, and of its cases."""
    tests: dict[int, list[dict[str, Any]]] = {}
    for (group, case), fields in cases.items():
        in_hex = {k: v.hex().upper() if isinstance(v, bytes) else v for k, v in fields.items()}
        tests.setdefault(group, []).append({"tcId": case, **in_hex})
    entries = [{"tgId": n, **groups.get(n, {}), "tests": each} for n, each in tests.items()]
    return {**header, "testGroups": entries}


def response(prompt: VectorSet, answers: Answers) -> Any:
    """The JSON to send back, inside the outer array if the prompt came in one."""
    header = {name: prompt.header.values[name] for name in _HEADER_FIELDS if name in prompt.header}
    body = _document(header | {"mode": mode_of(prompt)}, {}, answers)
    return body if prompt.envelope is None else [prompt.envelope, body]


def compare(prompt: VectorSet, answers: Answers, expected: VectorSet) -> list[dict[str, Any]]:
    """A row for each case of the prompt whose expected answer is missing or is not ours."""
    mode = mode_of(prompt)
    if "mode" in expected.header and mode_of(expected) != mode:
        raise ValueError(f"{expected.source} is for {mode_of(expected)}, but the prompt is {mode}")
    shared = [case for identity, case in expected.cases.items() if identity in answers]
    if not any(name in case for case in shared for name in ANSWER_FIELDS[mode]):
        raise ValueError(f"{expected.source} answers none of the cases in {prompt.source}")
    failures = []
    for identity, ours in answers.items():
        case = prompt.cases[identity]
        if mode == "sigGen" and not case.take("deterministic", bool) and "rnd" not in case:
            with prompt.blaming(identity):
                raise ValueError("rnd is missing, so this hedged signature cannot be compared")
        with expected.blaming(identity):
            if found := _first_difference(ours, expected.cases.get(identity)):
                failures.append({"tgId": identity[0], "tcId": identity[1], **found})
    return failures


def _first_difference(ours: Answer, theirs: Fields | None) -> dict[str, str] | None:
    for name, right in ours.items():
        if theirs is None or name not in theirs:
            return {"field": name, "detail": "is missing"}
        given = theirs.hex(name) if isinstance(right, bytes) else theirs.take(name, bool)
        if given != right:
            return {"field": name, "detail": difference(given, right)}
    return None


def _signed_input(case: Fields) -> tuple[str, bytes, dict[str, Any]]:
    """What follows `sign` or `verify` in the method's name, its input and further arguments."""
    # Files from before the external interface was tested name no interface and have no context.
    default = None if "context" in case else "internal"
    if case.choice("signatureInterface", ("external", "internal"), default) == "internal":
        if case.take("externalMu", bool, "message" not in case):
            return "_mu", case.hex("mu"), {}
        return "_internal", case.hex("message"), {}
    named = case.take("hashAlg", str, "none") != "none"
    hashed = case.choice("preHash", ("pure", "preHash"), None if named else "pure") == "preHash"
    prehash = case.take("hashAlg", str) if hashed else None
    return "", case.hex("message"), {"context": case.hex("context", ""), "prehash": prehash}


def _generate(scheme: Scheme, case: Fields, engine: Engine) -> Answer:
    key = engine.keygen(scheme, case.hex("seed"))
    return {"pk": key.public_key().public_bytes_raw(), "sk": key.expanded_bytes()}


def _sign(scheme: Scheme, case: Fields, engine: Engine) -> Answer:
    if case.choice("keyFormat", ("expanded", "seed"), "expanded") == "seed":
        key = engine.keygen(scheme, case.hex("seed"))
    else:
        key = scheme.private_key(case.hex("sk"), backend=engine.backend)
    deterministic = case.take("deterministic", bool)
    rnd = case.hex("rnd") if "rnd" in case and not deterministic else None
    suffix, data, arguments = _signed_input(case)
    if OUTSIDE in case and len(arguments.get("context", b"")) > LONGEST_CONTEXT:
        return {"signature": b""}  # FIPS 204, Algorithm 2, line 1.
    sign = getattr(engine.signer(key), f"sign{suffix}")
    return {"signature": sign(data, deterministic=deterministic, rnd=rnd, **arguments)}


def _verify(scheme: Scheme, case: Fields, engine: Engine) -> Answer:
    if OUTSIDE in case and len(case.hex("pk")) != scheme.public_key_bytes:
        return {"testPassed": False}  # FIPS 204, section 3.6.2.
    key = scheme.public_key(case.hex("pk"), backend=engine.backend)
    signature = case.hex("signature")
    suffix, data, arguments = _signed_input(case)
    if len(arguments.get("context", b"")) > LONGEST_CONTEXT:
        return {"testPassed": False}  # FIPS 204, Algorithm 3, line 1.
    try:
        getattr(key, f"verify{suffix}")(signature, data, strategy=engine.strategy, **arguments)
    except InvalidSignature:
        return {"testPassed": False}
    return {"testPassed": True}


_SOLVERS = {"keyGen": _generate, "sigGen": _sign, "sigVer": _verify}


class NewCase(NamedTuple):
    """The fields of its group, of the prompt, of the answer, and of the projection alone."""

    identity: Identity
    group: Mapping[str, Any]
    asked: Mapping[str, Any]
    answer: Mapping[str, Any]
    notes: Mapping[str, Any]


def check_covered(scheme: Scheme, by: str = "ACVP") -> None:
    """Refuse a scheme that is not one of the standard's three."""
    if scheme.name not in OIDS:
        raise ValueError(f"{by} covers only {', '.join(OIDS)}, not {scheme.name}")


def vector_sets(
    mode: str, scheme: Scheme, cases: Sequence[NewCase], vs_id: int = 0
) -> dict[str, dict[str, Any]]:
    """New cases as a prompt, expectedResults and internalProjection."""
    revision = "FIPS204-tr1" if any("keyFormat" in case.group for case in cases) else "FIPS204"
    header = dict(zip(_HEADER_FIELDS, (vs_id, "ML-DSA", mode, revision, True), strict=True))
    about = {"testType": "AFT", "parameterSet": scheme.name}
    groups = {case.identity[0]: {**about, **case.group} for case in cases}
    whole = {case.identity: {**case.asked, **case.notes, **case.answer} for case in cases}
    return {
        "prompt": _document(header, groups, {case.identity: case.asked for case in cases}),
        "expectedResults": _document(header, {}, {case.identity: case.answer for case in cases}),
        "internalProjection": _document(header, groups, whole),
    }


def write_documents(
    folder: files.PathLike, named: dict[str, Any], *, overwrite: bool = False
) -> list[Path]:
    """Write each document as NAME.json, or none if one fails. Returns their paths."""
    place = files.make_folder(folder)
    outputs = [
        Output(place / f"{name}.json", to_bytes(document), private=name != "expectedResults")
        for name, document in named.items()
    ]
    files.write_together(outputs, overwrite=overwrite)
    return [Path(output.path) for output in outputs]


def signing_cases(
    key: PrivateKey, messages: Iterable[bytes], context: bytes = b""
) -> dict[str, dict[str, Any]]:
    """The `vector_sets` of deterministic, pure sigGen cases. Two of them hold the private key."""
    check_covered(key.scheme)
    group, notes = {"deterministic": True, **PURE}, {"pk": key.public_key().public_bytes_raw()}
    cases = []
    for number, message in enumerate(messages, start=1):
        asked = {"message": message, "sk": key.expanded_bytes(), "context": context}
        answer = {"signature": key.sign(message, context, deterministic=True)}
        cases.append(NewCase((1, number), group, asked, answer, notes))
    return vector_sets("sigGen", key.scheme, cases)


def to_bytes(document: Any) -> bytes:
    """A document as a file's content."""
    return json.dumps(document, indent=2).encode() + b"\n"
