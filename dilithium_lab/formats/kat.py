"""Regenerating NIST's known-answer files."""

import contextlib
import csv
import functools
import hashlib
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dilithium_lab._progress import progress
from dilithium_lab.core.binding.native import DATA
from dilithium_lab.core.choices.combinations import resolve
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.sets.parameters import c_params
from dilithium_lab.formats import files, rsp
from dilithium_lab.formats.drbg import SEED_BYTES, NistDrbg
from dilithium_lab.formats.engine import Engine
from dilithium_lab.formats.rsp import Record
from dilithium_lab.formats.signatures import Mode, mu_of

RECORDS = 100
MAX_RECORDS = 1000  # Messages grow by 33 bytes a record, and the file must fit rsp.MAX_BYTES.


@dataclass(frozen=True)
class KatSuite:
    """What one file tests: a scheme, signed deterministically or not."""

    scheme: Scheme
    randomized: bool = False
    mode: Mode = field(default_factory=Mode)

    @property
    def signing(self) -> str:
        """`deterministic` or `randomized`."""
        return "randomized" if self.randomized else "deterministic"

    def _key_and_rnd(self, record: Record, engine: Engine) -> tuple[PrivateKey, bytes | None]:
        """What a record spells out comes before what its seed would give."""
        params, xi, rnd = c_params(self.scheme), record.get("seed", b""), None
        if len(xi) == SEED_BYTES:
            random = NistDrbg(xi)
            xi = random.draw(params.seed_bytes)
            rnd = random.draw(params.rnd_bytes) if self.randomized else None
        elif xi and len(xi) != params.seed_bytes:
            raise ValueError(
                f"seed must be {SEED_BYTES} bytes long, or {params.seed_bytes} if it is the key's "
                f"own; got {len(xi)}"
            )
        if self.randomized and not (rnd := record.get("rnd") or rnd):
            raise ValueError(f"a randomized signature needs rnd, or a seed of {SEED_BYTES} bytes")
        if xi := record.get("xi") or xi:
            return engine.keygen(self.scheme, xi), rnd
        return self.scheme.private_key(record.get("sk", b""), backend=engine.backend), rnd

    def outputs(self, record: Record, engine: Engine) -> Record:
        """Every field that follows from the record's inputs."""
        key, rnd = self._key_and_rnd(record, engine)
        pk, sk = key.public_key().public_bytes_raw(), key.expanded_bytes()
        values: Record = {"pk": pk, "pklen": len(pk), "sklen": len(sk), "tr": key._tr}
        if record.get("seed") or record.get("xi"):
            values["sk"] = sk
        if (data := record.get("msg")) is not None:
            context = record.get("ctx", b"")
            message = replace(self.mode, context=context).message(self.scheme, data)
            sig = engine.signer(key)._sign(*message, deterministic=rnd is None, rnd=rnd)
            values |= {"mu": mu_of(key, message), "sig": sig, "sm": sig + data, "mlen": len(data)}
            values |= {"siglen": len(sig), "smlen": len(sig + data), "ctxlen": len(context)}
        return values

    def record(self, count: int, seed: bytes, message: bytes, engine: Engine) -> Record:
        """NIST's record for these inputs. ML-DSA signs with an empty context."""
        values: Record = {"count": count, "seed": seed, "msg": message}
        values |= self.outputs(values, engine)
        return {name: values[name] for name in rsp.NIST_FIELDS}

    def records(self, engine: Engine, count: int = RECORDS) -> list[Record]:
        """The first records of NIST's file."""
        return [self.record(n, *pair, engine) for n, pair in enumerate(nist_inputs(count))]

    def format(self, records: list[Record]) -> bytes:
        """The file, as NIST's generator writes it. Its header does not show the round."""
        title = re.sub(r"-R2|-R3\.0", "", self.scheme.name)
        for rank, level in (("44", 2), ("65", 3), ("87", 5)):
            title = title.replace(f"ML-DSA-{rank}-ipd", f"Dilithium{level}")
        return f"# {title}\n\n".encode() + b"".join(rsp.format_record(r) + b"\n" for r in records)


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


def usual_schemes(engine: Engine, note: Callable[[str], None]) -> list[Scheme]:
    """Those of rounds 2 and 3.1 that the engine runs. `note` is told of the others."""
    recorded = dict.fromkeys(suite.scheme for suite in recorded_digests())
    every = [scheme for scheme in recorded if scheme.generation in ("round2", "round3.1")]
    runnable = []
    for scheme in every:
        with contextlib.suppress(ValueError):
            resolve(engine.strategy, scheme)
            runnable.append(scheme)
    if left_out := [scheme.name for scheme in every if scheme not in runnable]:
        note(f"left out, since {engine.strategy.name} cannot run: {', '.join(left_out)}")
    return runnable or every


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
        names = {s: f"{s.scheme.name}{'.randomized' * s.randomized}.rsp" for s in suites}
        paths = {suite: str(Path(out, name)) for suite, name in names.items()}
    for path in paths.values():
        files.check_writable(path, overwrite=force)
    return paths


def regenerate(
    plan: Mapping[KatSuite, str | None], engine: Engine, count: int, force: bool
) -> Iterator[dict[str, Any]]:
    """Make each file and give its digest. `matches` is None if there is none to compare with."""
    with progress(len(plan), "known answers", show=files.PIPE not in plan.values()) as advance:
        for suite, path in plan.items():
            content = suite.format(suite.records(engine, count))
            if path is not None:
                files.write(path, content, overwrite=force)
            digest = hashlib.sha256(content).hexdigest()
            recorded = recorded_digests().get(suite) if count == RECORDS else None
            row = {"scheme": suite.scheme.name, "signing": suite.signing, "sha256": digest}
            matches = recorded and digest == recorded["full"]
            yield row | {"matches": matches} | ({} if path is None else {"file": path})
            advance(1)
