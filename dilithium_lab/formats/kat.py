"""NIST's known-answer tests: regenerating the files, and checking somebody else's."""

import csv
import functools
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dilithium_lab._checks import whole_number
from dilithium_lab.core import schemes
from dilithium_lab.core.native import DATA
from dilithium_lab.core.schemes import Scheme
from dilithium_lab.formats import files, rsp
from dilithium_lab.formats.drbg import SEED_BYTES, NistDrbg
from dilithium_lab.formats.engine import Engine, difference

RECORDS = 100
MAX_RECORDS = 1000  # Messages grow by 33 bytes a record, and the file must fit rsp.MAX_BYTES.
_RND_BYTES = {"round2": 48, "round3.1": 64, "fips204": 32}
_RECORDS_TO_IDENTIFY = 3


@dataclass(frozen=True)
class Suite:
    """What one file tests: a scheme, signed deterministically or not."""

    scheme: Scheme
    randomized: bool = False

    @property
    def signing(self) -> str:
        """`deterministic` or `randomized`."""
        return "randomized" if self.randomized else "deterministic"

    @property
    def file_name(self) -> str:
        """A name that, unlike the header, tells all the suites apart."""
        return f"{self.scheme.name}{'.randomized' * self.randomized}.rsp"

    def record(self, number: int, seed: bytes, message: bytes, engine: Engine) -> rsp.Record:
        """The record for these inputs. ML-DSA signs in pure mode with an empty context."""
        random = NistDrbg(seed)
        key = engine.keygen(self.scheme, random.draw(self.scheme.seed_bytes))
        rnd = random.draw(_RND_BYTES[self.scheme.generation]) if self.randomized else None
        signed = engine.signer(key).sign(message, deterministic=rnd is None, rnd=rnd) + message
        pk, sk = key.public_key().public_bytes_raw(), key.expanded_bytes()
        return rsp.Record(number, seed, len(message), message, pk, sk, len(signed), signed)

    def records(self, engine: Engine, count: int = RECORDS) -> list[rsp.Record]:
        """The first records of NIST's file."""
        inputs = nist_inputs(whole_number(count, "the number of records", 1, MAX_RECORDS))
        return [self.record(number, *pair, engine) for number, pair in enumerate(inputs)]

    def format(self, records: list[rsp.Record]) -> bytes:
        """The file. As in the submissions, its header does not show the round."""
        return rsp.format_file(self.scheme.name.replace("-R2", ""), records)


@functools.lru_cache(maxsize=2)
def nist_inputs(count: int = RECORDS) -> tuple[tuple[bytes, bytes], ...]:
    """The seed and message of each record, which are the same for every scheme."""
    random = NistDrbg(bytes(range(SEED_BYTES)))
    return tuple((random.draw(SEED_BYTES), random.draw(33 * (i + 1))) for i in range(count))


@functools.cache
def recorded_digests() -> dict[Suite, dict[str, str]]:
    """The SHA-256 digests of the 28 files that the reference code writes, with their sources."""
    with (DATA / "kat_digests.csv").open(encoding="utf-8", newline="") as stream:
        return {
            Suite(schemes.scheme(row["scheme"]), row["signing"] == "randomized"): row
            for row in csv.DictReader(stream)
        }


def compare_digests(suite: Suite, records: list[rsp.Record]) -> dict[str, Any]:
    """The file's digest, and whether it is the recorded one: None if there is none to compare."""
    digest = hashlib.sha256(suite.format(records)).hexdigest()
    recorded = recorded_digests().get(suite) if len(records) == RECORDS else None
    return {
        "scheme": suite.scheme.name,
        "signing": suite.signing,
        "sha256": digest,
        "matches": recorded and digest == recorded["full"],
    }


def check_file(
    path: files.PathLike,
    engine: Engine,
    scheme: Scheme | str | None = None,
    randomized: bool | None = None,
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Recompute each record of a .rsp file from its seed and message.

    The scheme and the way of signing, unless given, are those that fit the first records best.
    Returns a summary, and the first field that differs in each record that fails.
    """
    chosen = None if scheme is None else schemes.scheme(scheme)
    with files.reading(path, rsp.MAX_BYTES) as content:
        title, records = rsp.parse(content)
        for record in records:
            if len(record.seed) != SEED_BYTES:
                raise ValueError(
                    f"count = {record.number}: seed must be {SEED_BYTES} bytes long, "
                    f"got {len(record.seed)}"
                )
        candidates = [
            Suite(candidate, mode)
            for candidate in ([chosen] if chosen else _schemes_that_fit(title, records))
            for mode in ((False, True) if randomized is None else (randomized,))
        ]
    sample = records[:_RECORDS_TO_IDENTIFY]
    suite = max(candidates, key=lambda candidate: _agreement(candidate, sample))
    failures = [found for record in records if (found := _failure(suite, record, engine))]
    summary = {
        "scheme": suite.scheme.name,
        "signing": suite.signing,
        "backend": engine.backend,
        "passed": len(records) - len(failures),
        "failed": len(failures),
    }
    return summary, failures


def _schemes_that_fit(title: str, records: list[rsp.Record]) -> list[Scheme]:
    """Those with the file's public key size. One that the header names comes first."""
    sizes = {len(record.pk) for record in records}
    fitting = [s for s in map(schemes.scheme, schemes.schemes()) if s.public_key_bytes in sizes]
    if not fitting:
        raise ValueError(
            f"no published scheme has a public key of {len(records[0].pk)} bytes; name the scheme"
        )
    return sorted(fitting, key=lambda scheme: scheme.aes != ("aes" in title.lower()))


def _agreement(suite: Suite, records: list[rsp.Record]) -> tuple[int, int]:
    """How many fields are right, then how many bytes of sm: a slip leaves most of them right."""
    fields, signed, engine = 0, 0, Engine.of()
    for theirs in records:
        ours = suite.record(theirs.number, theirs.seed, theirs.msg, engine)
        fields += sum(a == b for a, b in zip(ours, theirs, strict=True))
        fields += len(ours.sk) == len(theirs.sk)
        same = sum(a == b for a, b in zip(ours.sm, theirs.sm, strict=False))
        signed += same if same - len(ours.msg) > suite.scheme.signature_bytes // 4 else 0
    return fields, signed


def _failure(suite: Suite, theirs: rsp.Record, engine: Engine) -> dict[str, Any] | None:
    ours = suite.record(theirs.number, theirs.seed, theirs.msg, engine)
    if ours != theirs and theirs.number < RECORDS:
        # Outputs that belong to NIST's inputs show that it is the seed or message that is damaged.
        nist = suite.record(theirs.number, *nist_inputs()[theirs.number], engine)
        if (nist.pk, nist.sm) == (theirs.pk, theirs.sm):
            ours = nist
    return next(_differences(ours, theirs), None)


def _differences(ours: rsp.Record, theirs: rsp.Record) -> Iterator[dict[str, Any]]:
    for index, field in enumerate(rsp.FIELDS):
        right, given = ours[index], theirs[index]
        if right != given:
            yield {"count": theirs.number, "field": field, "detail": difference(given, right)}
