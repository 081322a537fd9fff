"""Checking somebody else's known-answer file, by recomputing each record from its inputs."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives import messages
from dilithium_lab.formats import files, rsp
from dilithium_lab.formats.drbg import SEED_BYTES
from dilithium_lab.formats.engine import Engine, difference
from dilithium_lab.formats.kat import RECORDS, KatSuite, nist_inputs
from dilithium_lab.formats.signatures import Mode

_RECORDS_TO_IDENTIFY = 3
Values = dict[str, Any]


@dataclass(frozen=True)
class _Recipe:
    """One way to compute a record's outputs."""

    suite: KatSuite
    mode: Mode

    def _key_and_rnd(
        self, record: rsp.KatRecord, engine: Engine
    ) -> tuple[PrivateKey, bytes | None]:
        """What a record spells out comes before what its seed would give."""
        scheme, xi, rnd = self.suite.scheme, record.seed, None
        if record.seed and len(record.seed) == SEED_BYTES:
            xi, rnd = self.suite.draws(record.seed)
        elif record.seed and len(record.seed) != scheme.seed_bytes:
            raise ValueError(
                f"seed must be {SEED_BYTES} bytes long, or {scheme.seed_bytes} if it is the key's "
                f"own; got {len(record.seed)}"
            )
        if self.suite.randomized and not (rnd := record.rnd or rnd):
            raise ValueError(f"a randomized signature needs rnd, or a seed of {SEED_BYTES} bytes")
        if xi := record.xi or xi:
            return engine.keygen(scheme, xi), rnd
        return scheme.private_key(record.sk or b"", backend=engine.backend), rnd

    def outputs(self, record: rsp.KatRecord, engine: Engine) -> Values:
        """The right value of each field of the record that is not an input."""
        key, rnd = self._key_and_rnd(record, engine)
        scheme, pk = key.scheme, key.public_key().public_bytes_raw()
        values: Values = {"pk": pk, "pklen": len(pk), "sklen": scheme.private_key_bytes}
        values["tr"] = key._tr
        if record.seed or record.xi:
            values["sk"] = key.expanded_bytes()
        if (data := record.msg) is not None:
            message = messages.under(
                scheme, self.mode.interface, data, record.ctx, self.mode.prehash
            )
            mu = messages.hash_mu(scheme, key._tr, [message.prefix or b"", message.data])
            sig = engine.signer(key).sign_mu(mu, deterministic=rnd is None, rnd=rnd)
            values |= {"mu": mu, "sig": sig, "siglen": len(sig), "ctxlen": len(record.ctx or b"")}
            values |= {"mlen": len(data), "sm": sig + data, "smlen": len(sig) + len(data)}
        return {name: values[name] for name in record.given if name in values}

    def wrong(self, record: rsp.KatRecord, engine: Engine) -> Values:
        """Those of `outputs` that the record does not have."""
        given = record.given
        return {n: right for n, right in self.outputs(record, engine).items() if right != given[n]}

    def agreement(self, records: list[rsp.KatRecord]) -> tuple[int, int]:
        """How many fields are right, then how many bytes of signatures: a slip leaves most."""
        fields, signed, size = 0, 0, self.suite.scheme.signature_bytes
        for record in records:
            ours = self.outputs(record, Engine.of())
            fields += sum(right == record.given[name] for name, right in ours.items())
            fields += len(record.sk or b"") == self.suite.scheme.private_key_bytes
            theirs = (record.sm or record.sig or b"")[:size]
            pairs = zip(ours.get("sm") or ours.get("sig", b""), theirs, strict=False)
            signed += same if (same := sum(a == b for a, b in pairs)) > size // 4 else 0
        return fields, signed


def _schemes_that_fit(title: str, records: list[rsp.KatRecord]) -> list[Scheme]:
    """Those with the file's size of key. One that the header names comes first."""
    part, size = ("pk", "public_key_bytes") if records[0].pk else ("sk", "private_key_bytes")
    sizes = [len(getattr(record, part) or b"") for record in records]
    every = list(map(schemes.scheme, schemes.schemes()))
    if not (fitting := [s for s in every if getattr(s, size) in sizes or not any(sizes)]):
        raise ValueError(f"no published scheme has a {part} of {sizes[0]} bytes; name the scheme")
    return sorted(fitting, key=lambda scheme: scheme.aes != ("aes" in title.lower()))


def _best(recipes: list[_Recipe], records: list[rsp.KatRecord]) -> _Recipe:
    """Of those that can take the records' inputs at all."""
    scores, errors = {}, []
    for recipe in recipes:
        try:
            scores[recipe] = recipe.agreement(records[:_RECORDS_TO_IDENTIFY])
        except ValueError as error:
            errors.append(error)
    if not scores:
        raise errors[0]
    return max(scores, key=scores.__getitem__)


def _damaged_input(recipe: _Recipe, record: rsp.KatRecord, engine: Engine) -> Values:
    """Outputs that belong to NIST's inputs show that it is the seed or message that is damaged."""
    if record.number >= RECORDS or not (record.seed and record.sm) or record.xi:
        return {}
    nist = dict(zip(("seed", "msg"), nist_inputs()[record.number], strict=True))
    restored = record._replace(seed=nist["seed"], msg=nist["msg"])
    if recipe.wrong(restored, engine).keys() & {"pk", "sm"}:
        return {}
    return {name: right for name, right in nist.items() if right != record.given[name]}


def _other_modes(recipe: _Recipe, record: rsp.KatRecord, engine: Engine) -> Iterator[str]:
    """The options under which the record is right. None is assumed: each is also a known fault."""
    scheme = recipe.suite.scheme
    modes = {"neither --internal nor --prehash": Mode(), "--internal": Mode("internal")}
    modes |= {f"--prehash {name}": Mode(prehash=name) for name in messages.PREHASHES}
    trials = [("--deterministic", recipe.mode, False)]
    trials += [(o, m, way) for o, m in modes.items() if m != recipe.mode for way in (False, True)]
    for options, mode, way in trials:
        with contextlib.suppress(ValueError):
            if not _Recipe(KatSuite(scheme, way), mode).wrong(record, engine):
                yield options


def _failures(recipe: _Recipe, records: list[rsp.KatRecord], engine: Engine) -> list[Values]:
    failures: list[Values] = []
    for record in records:
        with files.blaming(f"count = {record.number}"):
            if not (wrong := recipe.wrong(record, engine)):
                continue
        field, right = next(iter((_damaged_input(recipe, record, engine) or wrong).items()))
        detail = difference(record.given[field], right)
        if not failures and (options := next(_other_modes(recipe, record, engine), None)):
            detail += f"; the record is right with {options}"
        failures.append({"count": record.number, "field": field, "detail": detail})
    return failures


def check_file(
    path: files.PathLike,
    engine: Engine,
    scheme: Scheme | str | None = None,
    randomized: bool | None = None,
    mode: Mode | None = None,
) -> tuple[Values, list[Values]]:
    """Recompute each record of a .rsp file.

    The scheme and the way of signing, unless given, are those that fit the first records best.
    Returns a summary, and the first field that differs in each record that fails.
    """
    chosen = None if scheme is None else schemes.scheme(scheme)
    with files.reading(path, rsp.MAX_BYTES) as content:
        title, records = rsp.parse(content)
        first = records[0]
        if randomized is None and any(any(record.rnd or b"") for record in records):
            randomized = True  # or a signer that ignores rnd would pass
        recipes = [
            _Recipe(KatSuite(candidate, way), mode or Mode())
            for candidate in ([chosen] if chosen else _schemes_that_fit(title, records))
            for way in ((False, True) if randomized is None else (randomized,))
        ]
        recipe = _best(recipes, records)
        failures = _failures(recipe, records, engine)
    summary = {
        "scheme": recipe.suite.scheme.name,
        "signing": "none" if first.msg is None else recipe.suite.signing,
        "backend": engine.backend,
        "compared": list(recipe.outputs(first, engine)),
        "passed": len(records) - len(failures),
        "failed": len(failures),
    }
    return summary, failures
