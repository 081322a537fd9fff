"""Checking somebody else's known-answer file, by recomputing each record from its inputs."""

import contextlib
from collections.abc import Iterator
from typing import Any

from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives import messages
from dilithium_lab.formats import files, rsp
from dilithium_lab.formats.engine import Engine, difference
from dilithium_lab.formats.kat import RECORDS, KatSuite, nist_inputs
from dilithium_lab.formats.rsp import Record
from dilithium_lab.formats.signatures import Mode

_RECORDS_TO_IDENTIFY = 3


def _wrong(suite: KatSuite, record: Record, engine: Engine) -> Record:
    """The right value of each field that the record has wrong."""
    ours = suite.outputs(record, engine)
    return {name: ours[name] for name, given in record.items() if ours.get(name, given) != given}


def _agreement(suite: KatSuite, records: list[Record]) -> tuple[int, int]:
    """How many fields are right, then how many bytes of signatures: a slip leaves most."""
    fields, signed, size = 0, 0, suite.scheme.signature_bytes
    for record in records:
        ours = suite.outputs(record, Engine.of())
        fields += sum(ours.get(name) == given for name, given in record.items())
        fields += len(record.get("sk", b"")) == suite.scheme.private_key_bytes
        pairs = zip(ours.get("sig", b""), record.get("sm") or record.get("sig", b""), strict=False)
        signed += same if (same := sum(a == b for a, b in pairs)) > size // 4 else 0
    return fields, signed


def _schemes_that_fit(title: str, records: list[Record]) -> list[Scheme]:
    """Those with the file's size of key. One that the header names comes first."""
    part, size = ("pk", "public_key_bytes") if records[0].get("pk") else ("sk", "private_key_bytes")
    sizes = [len(record.get(part, b"")) for record in records]
    every = list(map(schemes.scheme, schemes.schemes()))
    if not (fitting := [s for s in every if getattr(s, size) in sizes or not any(sizes)]):
        raise ValueError(f"no published scheme has a {part} of {sizes[0]} bytes; name the scheme")
    return sorted(fitting, key=lambda scheme: scheme.aes != ("aes" in title.lower()))


def _best(suites: list[KatSuite], records: list[Record]) -> KatSuite:
    """Of those that can take the records' inputs at all."""
    scores, errors = {}, []
    for suite in suites:
        try:
            scores[suite] = _agreement(suite, records[:_RECORDS_TO_IDENTIFY])
        except ValueError as error:
            errors.append(error)
    if not scores:
        raise errors[0]
    return max(scores, key=scores.__getitem__)


def _damaged_input(suite: KatSuite, record: Record, engine: Engine) -> Record:
    """Outputs that belong to NIST's inputs show that it is the seed or message that is damaged."""
    if record["count"] >= RECORDS or "xi" in record or not record.keys() >= {"seed", "sm"}:
        return {}
    nist = dict(zip(("seed", "msg"), nist_inputs()[record["count"]], strict=True))
    if _wrong(suite, record | nist, engine).keys() & {"pk", "sm"}:
        return {}
    return {name: right for name, right in nist.items() if right != record[name]}


def _other_modes(suite: KatSuite, record: Record, engine: Engine) -> Iterator[str]:
    """The options under which the record is right. None is assumed: each is also a known fault."""
    modes = {"neither --internal nor --prehash": Mode(), "--internal": Mode("internal")}
    modes |= {f"--prehash {name}": Mode(prehash=name) for name in messages.PREHASHES}
    trials = [("--deterministic", suite.mode, False)]
    trials += [(o, m, way) for o, m in modes.items() if m != suite.mode for way in (False, True)]
    for options, mode, way in trials:
        with contextlib.suppress(ValueError):
            if not _wrong(KatSuite(suite.scheme, way, mode), record, engine):
                yield options


def _failures(suite: KatSuite, records: list[Record], engine: Engine) -> list[dict[str, Any]]:
    failures: list[dict[str, Any]] = []
    for record in records:
        with files.blaming(f"count = {record['count']}"):
            if not (wrong := _wrong(suite, record, engine)):
                continue
        field, right = next(iter((_damaged_input(suite, record, engine) or wrong).items()))
        detail = difference(record[field], right)
        if not failures and (options := next(_other_modes(suite, record, engine), None)):
            detail += f"; the record is right with {options}"
        failures.append({"count": record["count"], "field": field, "detail": detail})
    return failures


def check_file(
    path: files.PathLike,
    engine: Engine,
    scheme: Scheme | str | None = None,
    randomized: bool | None = None,
    mode: Mode | None = None,
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Recompute each record of a .rsp file.

    The scheme and the way of signing, unless given, are those that fit the first records best.
    Returns a summary, and the first field that differs in each record that fails.
    """
    chosen = None if scheme is None else schemes.scheme(scheme)
    with files.reading(path, rsp.MAX_BYTES) as content:
        title, records = rsp.parse(content)
        if randomized is None and any(any(record.get("rnd", b"")) for record in records):
            randomized = True  # or a signer that ignores rnd would pass
        suites = [
            KatSuite(candidate, way, mode or Mode())
            for candidate in ([chosen] if chosen else _schemes_that_fit(title, records))
            for way in ((False, True) if randomized is None else (randomized,))
        ]
        suite = _best(suites, records)
        failures = _failures(suite, records, engine)
    outputs = suite.outputs(records[0], engine)
    summary = {
        "scheme": suite.scheme.name,
        "signing": suite.signing if "msg" in records[0] else "none",
        "backend": engine.backend,
        "compared": [name for name in records[0] if name in outputs],
        "passed": len(records) - len(failures),
        "failed": len(failures),
    }
    return summary, failures
