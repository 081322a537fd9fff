"""What a suite is made of: cases, grouped into kinds that each aim at one fault."""

import csv
import functools
from dataclasses import dataclass, field

from dilithium_lab.core.binding.native import DATA
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme

OPERATIONS = ("keygen", "sign", "verify")
TIMEOUT = 30.0  # seconds, for one call of a function or one run of a program
MOST_TIMEOUTS = 2  # for one operation, whose other cases are then left out
Answer = tuple[bytes, bytes] | bytes | bool


@dataclass(frozen=True)
class Case:
    """One call. `arguments` are those of the user's function, in its order."""

    about: str
    arguments: dict[str, bytes] = field(repr=False)
    expected: Answer = field(repr=False)
    key_seed: bytes | None = None  # unless the key is crafted
    may_raise: bool = False  # FIPS 204 itself answers with an error
    declining_answer: Answer | None = field(default=None, repr=False)  # see Kind


@dataclass(frozen=True)
class Kind:
    """Cases that show the same fault, the smallest first.

    `fault` is the likely one only if the kinds in `needs` have passed, as well as the operation's
    first kind. A `mixed` kind meets many things at once, and so needs all kinds before it. An
    implementation may decline an `optional` kind, by answering its first case with an error, not at
    all, or with that case's `declining_answer`.
    """

    name: str
    fault: str
    cases: list[Case]
    needs: tuple[str, ...] = ()
    mixed: bool = False
    optional: bool = False


@dataclass(frozen=True)
class NoAnswer:
    """What a call gave in place of an answer.

    `how` is "error" (an exception or an exit status), "crash" (a signal or an unreadable answer),
    "timeout", or "absent" if the call was not made or its answer was left out.
    """

    how: str
    detail: str


Answers = dict[str, list[Answer | NoAnswer]]  # of one operation, by the kind's name


@functools.cache
def rare_inputs(scheme: Scheme) -> dict[str, tuple[PrivateKey, bytes]]:
    """A key and a message for each event that tools/find_check_inputs.py defines."""
    with (DATA / "check_inputs.csv").open(encoding="utf-8", newline="") as stream:
        return {
            row["event"]: (scheme.keygen(bytes.fromhex(row["key_seed"])), row["message"].encode())
            for row in csv.DictReader(stream)
            if row["scheme"] == scheme.name
        }
