"""The text of known-answer (.rsp) files: NIST's, and those with other fields."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from dilithium_lab._names import normalise
from dilithium_lab.formats import files
from dilithium_lab.formats.drbg import SEED_BYTES

MAX_BYTES = 128 * files.MIB  # NIST's largest for Dilithium has 3.1 MB, and `kat` writes up to 91.
MAX_LINES = 100_000
# `sm` is the signature, then `msg`. `xi` is the seed of key generation itself.
NIST_FIELDS = ("count", "seed", "mlen", "msg", "pk", "sk", "smlen", "sm")
FIELDS = (*NIST_FIELDS, "xi", "rnd", "ctx", "ctxlen", "pklen", "sklen", "tr", "mu", "siglen", "sig")
_OF_KEYS = {"count", "seed", "xi", "pk", "sk", "pklen", "sklen", "tr"}
_MAY_BE_EMPTY = ("msg", "ctx")
_OTHER_NAMES = {
    "xi": ("keyseed", "keygenseed", "zeta"),
    "rnd": ("rng", "rand", "coins"),
    "msg": ("m", "message"),
    "mlen": ("msglen",),
    "ctx": ("context",),
    "pk": ("publickey", "pub", "pubkey", "vk"),
    "sk": ("privatekey", "secretkey", "priv", "privkey"),
    "sig": ("signature",),
}
_NAMES = {other: name for name in FIELDS for other in (name, *_OTHER_NAMES.get(name, ()))}
_HEADING = re.compile(r"\[[^\]]*\]")  # as in NIST's later files
Record = dict[str, Any]  # some of FIELDS, in their order: the count, lengths, and bytes


def format_record(record: Record) -> bytes:
    """A line for each field."""
    lines = (f"{n} = {v.hex().upper() if isinstance(v, bytes) else v}\n" for n, v in record.items())
    return "".join(lines).encode()


def parse(content: bytes) -> tuple[str, list[Record]]:
    """The comments above the first record, and the records. Errors name the line."""
    lines = re.split(r"\r\n?|\n", files.as_text(content), maxsplit=MAX_LINES)
    if len(lines) > MAX_LINES:
        raise ValueError(f"the file has more than the limit of {MAX_LINES} lines")
    groups = list(_group(lines))
    if not groups:
        raise ValueError("no records; each starts with a line such as 'count = 0'")
    # A field that one record lacks was lost, and the rest of that record must not pass for it.
    names = dict.fromkeys(name for _, fields in groups for name in fields)
    title = next((line.strip("# \t") for line in lines if line.lstrip().startswith("#")), "")
    return title, [_record(number, *group, names) for number, group in enumerate(groups)]


def _field(written: str) -> str | None:
    """The field that a name stands for, after any words such as those of `keygen_pk`."""
    words = re.split(r"[\s_.-]+|(?<=[a-z])(?=[A-Z])", written.strip()[:60])
    endings = (normalise("".join(words[start:])) for start in range(len(words)))
    return next(filter(None, map(_NAMES.get, endings)), None)


def _group(lines: list[str]) -> Iterator[tuple[int, Record]]:
    """Each record's first line number and its fields. Each starts with the file's first field."""
    start = 0
    fields: Record = {}
    for number, line in enumerate(lines, start=1):
        if not (line := line.partition("#")[0].strip()) or _HEADING.fullmatch(line):
            continue
        written, *text = re.split("[=:]", line, maxsplit=1)
        name = _field(written)
        if fields and name == next(iter(fields)):
            yield start, fields
            fields = {}
        with files.blaming(f"line {number}"):
            if not text or name is None:
                raise ValueError(
                    f"expected 'field = value', with a field from {', '.join(FIELDS)}. "
                    "Nothing else can be checked; put # before such a line"
                )
            if name in fields:
                raise ValueError(f"{name} is given twice in one record")
            start = start if fields else number
            fields[name] = _value(name, text[0].strip())
    if fields:
        yield start, fields


def _value(name: str, text: str) -> int | bytes:
    if not text and name not in _MAY_BE_EMPTY:
        raise ValueError(f"{name} has no value, as in a request (.req) file")
    if name != "count" and not name.endswith("len"):
        return files.from_hex(text, name)
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise ValueError(f"{name} must be a whole number")
    return int(text)


def _lacking(fields: Record) -> str | None:
    """What a record needs before anything in it can be recomputed and compared."""
    has = fields.keys()
    if not has & {"seed", "xi", "sk"}:
        return "seed, xi or sk to compute from"
    if not has <= _OF_KEYS:
        return "msg" if "msg" not in has else None if has & {"sm", "sig"} else "sm"
    return None if "pk" in has or ("sk" in has and has & {"seed", "xi"}) else "pk"


def _record(number: int, start: int, fields: Record, names: Iterable[str]) -> Record:
    if missing := ", ".join(name for name in names if name not in fields) or _lacking(fields):
        raise ValueError(f"line {start}: the record that starts here has no {missing}")
    for name, length in (("msg", "mlen"), ("ctx", "ctxlen")):
        if fields.get(length) == 0 and fields.get(name) == b"\0":
            fields[name] = b""  # NIST's generator prints an empty string as 00.
    if "seed" not in fields and len(fields.get("xi", b"")) == SEED_BYTES:
        fields["seed"] = fields.pop("xi")  # NIST's seed, as keygen_seed
    return {"count": number} | {name: fields[name] for name in FIELDS if name in fields}
