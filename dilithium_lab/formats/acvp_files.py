"""Reading ACVP's JSON: plain or gzipped, with or without the protocol's outer array."""

import gzip
import io
import zlib
from collections import ChainMap
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, TypeVar

from dilithium_lab._names import choose
from dilithium_lab.formats import files

MAX_BYTES = 128 * files.MIB
MAX_VALUES = 1_000_000
MAX_DEPTH = 32
_GZIP_MAGIC = b"\x1f\x8b"
_KINDS = {
    str: "quoted text",
    int: "a whole number",
    float: "a number with a point",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}
T = TypeVar("T", str, int, bool, list[Any])


class NoCasesError(ValueError):
    """A vector set is in good form, but empty."""


class Fields:
    """A JSON object, and behind it the one around it. Values are checked as they are taken, and
    null counts as absent."""

    def __init__(self, value: Any, what: str, around: "Fields | None" = None) -> None:
        if not isinstance(value, dict):
            raise ValueError(f"{what} must be a JSON object")
        self.values: ChainMap[str, Any] = ChainMap(value, *(around.values.maps if around else ()))

    def __contains__(self, name: str) -> bool:
        return self.values.get(name) is not None

    def take(self, name: str, kind: type[T], default: T | None = None) -> T:
        """The named value, which must be there unless it has a default."""
        value = self.values[name] if name in self else default
        if value is None:
            raise ValueError(f"{name} is missing")
        if type(value) is not kind:
            raise ValueError(f"{name} must be {_KINDS[kind]}, not {_KINDS[type(value)]}")
        return value

    def hex(self, name: str, default: str | None = None) -> bytes:
        """The named value's bytes."""
        return files.from_hex(self.take(name, str, default), name)

    def choice(self, name: str, choices: tuple[str, ...], default: str | None = None) -> str:
        """The named value, which is one of the choices."""
        return choose(self.take(name, str, default), choices, name)


@dataclass(frozen=True)
class VectorSet:
    """A prompt, a response or a projection. Each case also shows the fields of its group."""

    source: str
    header: Fields
    envelope: dict[str, Any] | None  # The object with acvVersion, if the file had one.
    cases: dict[tuple[int, int], Fields]  # By tgId and tcId.

    def blaming(self, case: tuple[int, int]) -> AbstractContextManager[None]:
        """A context that names the file and the case in errors."""
        return files.blaming(f"{self.source}: tgId {case[0]}, tcId {case[1]}")


def read(path: files.PathLike) -> VectorSet:
    """The vector set in a file."""
    with files.reading(path, MAX_BYTES) as content:
        return from_bytes(content, "standard input" if files.is_pipe(path) else str(path))


def from_bytes(content: bytes, source: str) -> VectorSet:
    """The vector set in a file's content."""
    document = _decode(content)
    parts = document if isinstance(document, list) else [document]
    objects = [part for part in parts if isinstance(part, dict)]
    bodies = [part for part in objects if "testGroups" in part]
    if len(bodies) != 1:
        raise ValueError(f"expected one ACVP vector set with testGroups, found {len(bodies)}")
    header = Fields(bodies[0], "the vector set")
    if (algorithm := header.take("algorithm", str, "ML-DSA")).upper() != "ML-DSA":
        raise ValueError(f"the vectors are for {algorithm[:40]!r}, not for ML-DSA")
    envelopes = (part for part in objects if "acvVersion" in part and part is not bodies[0])
    return VectorSet(source, header, next(envelopes, None), _cases(header))


def _cases(header: Fields) -> dict[tuple[int, int], Fields]:
    cases = {}
    for place, entry in enumerate(header.take("testGroups", list), start=1):
        with files.blaming(f"test group {place}"):
            group = Fields(entry, "a test group")
            for test in group.take("tests", list):
                case = Fields(test, "a test", group)
                identity = group.take("tgId", int), case.take("tcId", int)
                if identity in cases:
                    raise ValueError(f"tcId {identity[1]} occurs twice")
                cases[identity] = case
    if not cases:
        raise NoCasesError("the vector set has no test cases")
    return cases


def _decode(content: bytes) -> Any:
    if content.startswith(_GZIP_MAGIC):
        try:
            content = files.read_limited(gzip.GzipFile(fileobj=io.BytesIO(content)), MAX_BYTES)
        except (OSError, EOFError, zlib.error) as error:
            raise ValueError(f"damaged gzip data: {error}") from None
    # Small values cost far more memory parsed than written, so size alone is no bound.
    if sum(map(content.count, (b",", b"[", b"{"))) > MAX_VALUES:
        raise ValueError(f"the JSON has more than the limit of {MAX_VALUES} values")
    if _depth(document := files.from_json(content)) > MAX_DEPTH:
        raise ValueError(f"the JSON is nested too deeply, past the limit of {MAX_DEPTH} levels")
    return document


def _depth(document: Any) -> int:
    depth, level = 0, [document]
    while containers := [value for value in level if isinstance(value, dict | list)]:
        depth += 1
        level = [v for c in containers for v in (c.values() if isinstance(c, dict) else c)]
    return depth
