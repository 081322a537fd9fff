"""`dl.diff_trace`: where another implementation first parts from a trace."""

import shlex
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from dilithium_lab.core.loop.trace import Trace
from dilithium_lab.core.operations.keys import PublicKey
from dilithium_lab.debugging import dumps, remarks
from dilithium_lab.debugging.entries import Dump, NotCompared
from dilithium_lab.debugging.inputs import Inputs
from dilithium_lab.debugging.matching import Matcher
from dilithium_lab.debugging.reference import Reference
from dilithium_lab.debugging.value_diff import ValueDiff
from dilithium_lab.formats.signatures import Mode
from dilithium_lab.results import style
from dilithium_lab.results.base import Result
from dilithium_lab.results.hints import Axes, Figure
from dilithium_lab.results.tables import Table, plain

_SHOWN = 20


@dataclass(frozen=True, repr=False)
class TraceDiff(Result):
    """Each value of the dump in the order of the algorithms, and what was not compared.

    `ignored` has the labels of `not_compared`, and `waived` counts what `ignore` passed over.
    `ending` is a sentence if the dump ends on an attempt that must be rejected.
    """

    comparisons: tuple[ValueDiff, ...]
    ignored: tuple[str, ...]
    not_compared: tuple[NotCompared, ...] = ()
    waived: int = 0
    ending: str | None = None

    @property
    def differences(self) -> list[ValueDiff]:
        """The values that differ, if only by a convention."""
        return [comparison for comparison in self.comparisons if not comparison.equal]

    @property
    def equal(self) -> bool:
        """Whether every number in the dump was compared, and is equal."""
        return not self.differences and not self.not_compared

    @property
    def first(self) -> ValueDiff | None:
        """The first value that differs."""
        return next(iter(self.differences), None)

    @property
    def first_unexplained(self) -> ValueDiff | None:
        """The first difference that is no mere convention: where to look for the fault."""
        return next((found for found in self.differences if not found.convention), None)

    def _data(self) -> dict[str, Any]:
        return {
            "equal": self.equal,
            "first": self.first and self.first.to_dict(),
            "first_unexplained": self.first_unexplained and self.first_unexplained.to_dict(),
            "comparisons": [comparison.to_dict() for comparison in self.comparisons],
            "ignored": list(self.ignored),
            "not_compared": plain(list(map(vars, self.not_compared))),
            "waived": self.waived,
        }

    def _records(self) -> Table:
        return Table(map(vars, self.comparisons))

    def _tables(self) -> dict[str, Table]:
        rows: dict[str, dict[str, Any]] = {}
        for found in self.comparisons:
            part = found.name.partition(".")[0]
            row = rows.setdefault(part, {"part": part, "values": 0, "equal": 0, "numbers": 0})
            for name, count in (("values", 1), ("equal", found.equal), ("numbers", found.compared)):
                row[name] += count
        return {"parts": Table(rows.values())}

    def _draw(self, main: Axes | None) -> Figure:
        shown = self.differences[:40] or self.comparisons[:40]
        shares = {c.name: 100 * c.differing / c.compared if c.compared else 100 for c in shown}
        return style.bar_chart(
            shares, "coefficients or bytes that differ (%)", self._caption(), main
        )

    def _caption(self) -> str:
        count = len(self.comparisons)
        left = sum(record.count for record in self.not_compared)
        rest = f" Not compared: {left:,}." if left else ""
        rest += f" Ignored: {self.waived:,}." if self.waived else ""
        return f"Values compared: {count}. Equal: {count - len(self.differences)}.{rest}"

    def _caveats(self) -> list[str]:
        return list(filter(None, [self.ending, _not_compared(self.not_compared)]))

    def _remarks(self) -> list[str]:
        fault, lines = self.first_unexplained, []
        if self.first:
            lines.append(f"First difference: {self.first}")
        if fault and fault is not self.first:
            lines.append(f"First that no convention explains: {fault}")
        elif self.first and not fault:
            lines.append("Every difference is one of convention.")
        noted = (c for c in self.comparisons if c.convention or (c.equal and c.note))
        distinct = {(c.name.partition(".")[2], c.convention, c.note): c for c in [*noted][::-1]}
        lines += [f"Also: {c}" for c in [*distinct.values()][::-1] if c is not self.first]
        return ["\n".join([*lines, ""])] if lines else []  # a line each, to search for


def _not_compared(records: Collection[NotCompared]) -> str:
    lines = [f"Not compared: {record}" for record in records][:_SHOWN]
    patterns = dict.fromkeys(record.label for record in records if record.label)
    flags = " ".join(f"--ignore {shlex.quote(pattern)}" for pattern in patterns)
    advice = f"If none of that is a value to compare, add (in Python, as ignore=[...]): {flags}"
    return "\n".join([*lines, advice]) if lines else ""


def compare(reference: Reference, dump: Dump, inputs: Collection[str] = ()) -> TraceDiff:
    """`inputs` names the values that were taken from the dump, and so cannot differ from it."""
    matcher, comparisons = Matcher(reference), list(reference.verdicts)
    for entry in dump.entries:
        try:
            found = matcher.match(entry)
        except ValueError as error:
            dump.leave_out(entry.label, str(error), entry.lines)
            continue
        if not (found.equal and found.name.endswith((".nonces", ".attempt"))):  # no news
            comparisons.append(found)
    left_out = tuple(dump.left_out.values())
    if all(found.equal and found.name.partition(".")[2] in inputs for found in comparisons):
        raise ValueError(
            f"the dump has no value that a trace has{', but for its inputs' * bool(comparisons)}; "
            "name them as in rho = 0a1b..., s1[0] = 1, -2, ... or attempt0.y.hex\n"
            f"{_not_compared(left_out)}".strip()
        )
    order = {name: place for place, name in enumerate(reference.values)}
    past_the_loop = order["output.signature"] - 0.5
    comparisons.sort(key=lambda c: (order.get(c.name, past_the_loop), c.index))
    ignored = tuple(dict.fromkeys(record.label for record in left_out))
    ending = remarks.about_the_end(reference, comparisons)
    return TraceDiff(tuple(comparisons), ignored, left_out, dump.waived, ending)


def diff_trace(
    trace: Trace | PublicKey, dump: dumps.Source, *, ignore: str | Iterable[str] = ()
) -> TraceDiff:
    """Compare another implementation's values with a trace of the same key and message.

    `dump` is a mapping, or the path of a JSON file, a text log, a .npz file or a folder of .hex
    files, of up to 64 MiB and 20,000 values. It may have any of the values, and any of their
    polynomials. For a verifier's dump, give the public key in place of a trace; the signature and
    the message come from the dump.

    Whatever has a digit, or stands where a number should, is compared, passed over because
    `ignore` matches it, or listed in `not_compared`. Then the result is not `equal`, and it prints
    what to ignore. In `ignore`, * stands for anything and # for a number, as in "done in # ms".

    Labels match without regard to case or underscores, and may be indexed (y[0], y_0, A_hat[1][2]).
    Greek letters, formulas (NTT(y), -ct0, ||z||) and some of the reference code's names (rhoprime,
    mat, cp) are known. Without headings, a label that comes again starts the next attempt. One with
    several readings, such as w_0 or a lone z, is compared with the one that it agrees with best.

    A log may have numpy's output, C initialisers, or a line for each coefficient (y[0][5] = 7,
    y.vec[0].coeffs[5] = 7), and two's complement. Bytes that stop short without "..." differ, and
    a lone word after a polynomial that does so is not compared. An outcome need only agree on
    acceptance.

    >>> import dilithium_lab as dl
    >>> trace = dl.scheme("ML-DSA-44").keygen(bytes(32)).trace(b"hello")
    >>> diff_trace(trace, {"s1_hat": -trace.keygen["s1_hat"]}).first.convention
    'the opposite sign'
    """
    if not isinstance(trace, Trace | PublicKey):
        raise TypeError(
            f"trace must come from key.trace or be a public key, not a {type(trace).__name__}"
        )
    read = dumps.read_dump(dump, trace.scheme.name, ignore)
    if isinstance(trace, Trace):
        return compare(Reference.of_trace(trace), read)
    inputs = Inputs(read)
    signature, message = inputs.signature(), inputs.message(trace.scheme, None, Mode())
    return compare(Reference.of_verifier(trace, signature, message), read, inputs.taken)
