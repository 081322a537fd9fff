"""Regenerating NIST's known-answer files."""

import csv
import functools
import hashlib
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dilithium_lab._checks import whole_number
from dilithium_lab._progress import progress
from dilithium_lab.core.binding.native import DATA
from dilithium_lab.core.choices.combinations import resolve
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.sets.parameters import c_params
from dilithium_lab.formats import files, rsp
from dilithium_lab.formats.drbg import SEED_BYTES, NistDrbg
from dilithium_lab.formats.engine import Engine

RECORDS = 100
MAX_RECORDS = 1000  # Messages grow by 33 bytes a record, and the file must fit rsp.MAX_BYTES.


@dataclass(frozen=True)
class KatSuite:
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

    def draws(self, seed: bytes) -> tuple[bytes, bytes | None]:
        """The key's seed, and the randomness of signing, from a record's seed."""
        random, params = NistDrbg(seed), c_params(self.scheme)
        xi = random.draw(params.seed_bytes)
        return xi, random.draw(params.rnd_bytes) if self.randomized else None

    def record(self, number: int, seed: bytes, message: bytes, engine: Engine) -> rsp.KatRecord:
        """The record for these inputs. ML-DSA signs in pure mode with an empty context."""
        xi, rnd = self.draws(seed)
        key = engine.keygen(self.scheme, xi)
        signed = engine.signer(key).sign(message, deterministic=rnd is None, rnd=rnd) + message
        pk, sk = key.public_key().public_bytes_raw(), key.expanded_bytes()
        return rsp.KatRecord(number, seed, len(message), message, pk, sk, len(signed), signed)

    def records(self, engine: Engine, count: int = RECORDS) -> list[rsp.KatRecord]:
        """The first records of NIST's file."""
        inputs = nist_inputs(whole_number(count, "the number of records", 1, MAX_RECORDS))
        return [self.record(number, *pair, engine) for number, pair in enumerate(inputs)]

    def format(self, records: list[rsp.KatRecord]) -> bytes:
        """The file. As in the submissions, its header does not show the round."""
        title = re.sub(r"-R2|-R3\.0", "", self.scheme.name)
        for rank, level in (("44", 2), ("65", 3), ("87", 5)):
            title = title.replace(f"ML-DSA-{rank}-ipd", f"Dilithium{level}")
        return rsp.format_file(title, records)


@functools.lru_cache(maxsize=2)
def nist_inputs(count: int = RECORDS) -> tuple[tuple[bytes, bytes], ...]:
    """The seed and message of each record, which are the same for every scheme."""
    random = NistDrbg(bytes(range(SEED_BYTES)))
    return tuple((random.draw(SEED_BYTES), random.draw(33 * (i + 1))) for i in range(count))


@functools.cache
def recorded_digests() -> dict[KatSuite, dict[str, str]]:
    """The SHA-256 digests of the 40 files that the reference code writes, with their sources."""
    with (DATA / "kat_digests.csv").open(encoding="utf-8", newline="") as stream:
        return {
            KatSuite(schemes.scheme(row["scheme"]), row["signing"] == "randomized"): row
            for row in csv.DictReader(stream)
        }


def compare_digests(suite: KatSuite, records: list[rsp.KatRecord]) -> dict[str, Any]:
    """The file's digest, and whether it is the recorded one: None if there is none to compare."""
    digest = hashlib.sha256(suite.format(records)).hexdigest()
    recorded = recorded_digests().get(suite) if len(records) == RECORDS else None
    return {
        "scheme": suite.scheme.name,
        "signing": suite.signing,
        "sha256": digest,
        "matches": recorded and digest == recorded["full"],
    }


def usual_schemes(engine: Engine, note: Callable[[str], None]) -> list[Scheme]:
    """Those of rounds 2 and 3.1 that the engine runs. `note` is told of the others."""
    recorded = dict.fromkeys(suite.scheme for suite in recorded_digests())
    every = [scheme for scheme in recorded if scheme.generation in ("round2", "round3.1")]
    if left_out := [scheme.name for scheme in every if not engine.runs(scheme)]:
        note(f"left out, since {engine.strategy.name} cannot run: {', '.join(left_out)}")
    return list(filter(engine.runs, every)) or every


def planned(
    chosen: list[Scheme], randomized: bool | None, engine: Engine, out: str | None, force: bool
) -> Mapping[KatSuite, str | None]:
    """The suites to make, each with its file if it is to be written."""
    for scheme in chosen:
        resolve(engine.strategy, scheme)
    ways = (False, True) if randomized is None else (randomized,)
    suites = [KatSuite(scheme, way) for scheme in chosen for way in ways]
    if out is None:
        if unknown := [s.scheme.name for s in suites if s not in recorded_digests()]:
            raise ValueError(
                f"no digest is recorded for {unknown[0]}. Write its file with --out; "
                "NIST tests ML-DSA with the files that `acvp` reads"
            )
        return dict.fromkeys(suites)
    if files.is_pipe(out) or out.lower().endswith(".rsp"):
        if len(set(chosen)) > 1:
            raise ValueError("one file holds one scheme: name it, or give a folder as --out")
        paths = {suites[0]: out}
    else:
        files.make_folder(out)
        paths = {suite: str(Path(out, suite.file_name)) for suite in suites}
    for path in paths.values():
        files.check_writable(path, overwrite=force)
    return paths


def regenerate(
    plan: Mapping[KatSuite, str | None], engine: Engine, count: int, force: bool
) -> Iterator[dict[str, Any]]:
    """`compare_digests` of each suite, once any file of it is written."""
    with progress(len(plan), "known answers", show=files.PIPE not in plan.values()) as advance:
        for suite, path in plan.items():
            records = suite.records(engine, count)
            if path is not None:
                files.write(path, suite.format(records), overwrite=force)
            yield compare_digests(suite, records) | ({} if path is None else {"file": path})
            advance(1)
