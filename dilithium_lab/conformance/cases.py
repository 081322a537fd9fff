"""What a suite is made of: cases, grouped into kinds that each aim at one fault."""

import csv
import functools
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dilithium_lab.core.binding.native import DATA
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme

OPERATIONS = ("keygen", "sign", "verify")
TIMEOUT = 30.0  # seconds, for one call of a function or one run of a program
CATALOGUE = tomllib.loads(Path(__file__).with_name("kinds.toml").read_text(encoding="utf-8"))
Answer = tuple[bytes, bytes] | bytes | bool


@dataclass(frozen=True)
class Case:
    """One call. `arguments` are those of the user's function, in its order.

    The call `before` is made directly before it. Its own answer is graded in another kind.
    """

    about: str
    arguments: dict[str, bytes] = field(repr=False)
    expected: Answer = field(repr=False)
    key_seed: bytes | None = None  # unless the key is crafted
    may_raise: bool = False  # FIPS 204 itself answers with an error
    declining_answer: Answer | None = field(default=None, repr=False)  # see Kind
    before: "Case | None" = None

    @property
    def calls(self) -> "list[Case]":
        return [self.before, self] if self.before else [self]


@dataclass(frozen=True)
class Kind:
    """Cases that show the same fault, the smallest first.

    `fault` is the likely one only if the kinds in `needs` have passed, and each `basic` kind before
    it. A `mixed` kind meets many things at once, and so needs all kinds before it. An
    implementation may decline an `optional` kind, by answering its first case with an error, not at
    all, or with that case's `declining_answer`. A right one with that `lack` would fail the kind.
    """

    name: str
    fault: str
    cases: list[Case]
    needs: Sequence[str] = ()
    basic: bool = False
    mixed: bool = False
    optional: bool = False
    lack: str | None = None

    @property
    def calls(self) -> list[Case]:
        return [call for case in self.cases for call in case.calls]


@dataclass(frozen=True)
class NoAnswer:
    """What a call gave in place of an answer.

    `how` is "error" (an exception or an exit status), "crash" (a signal or an unreadable answer),
    "timeout", "absent" from a response, or "skipped" if the call was not made.
    """

    how: str
    detail: str


Named = tuple[str, Iterable[Case], *tuple[str, ...]]  # a kind of kinds.toml, and any further needs
Answers = list[Answer | NoAnswer]  # to the `calls` of the kinds of one operation, end to end


@functools.cache
def stored(scheme: Scheme) -> dict[str, tuple[bytes, list[bytes]]]:
    """The seed and the numbers that tools/find_check_inputs.py found, by their purpose."""
    with (DATA / "check_inputs.csv").open(encoding="utf-8", newline="") as stream:
        return {
            row["purpose"]: (bytes.fromhex(row["seed"]), row["numbers"].encode().split())
            for row in csv.DictReader(stream)
            if row["scheme"] == scheme.name
        }


def plain_key(scheme: Scheme) -> PrivateKey:
    """The stored key in which nothing rare happens."""
    return scheme.keygen(stored(scheme)["plain_key"][0])


def rare_keys(scheme: Scheme, section: str) -> Iterator[tuple[str, dict[str, PrivateKey]]]:
    """The kinds of that section of kinds.toml that name keys, and those keys by what happens."""
    for name, entry in CATALOGUE[section].items():
        if events := entry.get("keys"):
            yield name, {events[e]: scheme.keygen(stored(scheme)[e][0]) for e in events}
