"""`dl.diff_trace`: where another implementation first parts from a trace."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from dilithium_lab.core.loop.trace import Trace
from dilithium_lab.core.operations.keys import PublicKey
from dilithium_lab.debugging import dumps, labels
from dilithium_lab.debugging.dump_values import Written, holds_numbers
from dilithium_lab.debugging.entries import Dump, Entry, NotCompared
from dilithium_lab.debugging.inputs import Inputs
from dilithium_lab.debugging.logs import UNKNOWN, UNLABELLED
from dilithium_lab.debugging.matching import Matcher
from dilithium_lab.debugging.reference import Reference
from dilithium_lab.debugging.value_diff import ValueDiff
from dilithium_lab.formats.signatures import Mode
from dilithium_lab.results import style
from dilithium_lab.results.base import Result, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure

_ABOUT_THE_FILE = ("format", "version", "scheme", "strategy", "backend", "form")
_NO_SUCH_VALUE = "these inputs give no such value, or none with this index"


@dataclass(frozen=True, repr=False)
class TraceDiff(Result):
    """Each value of the dump in the order of the algorithms, and what was not compared.

    `ignored` has the labels that name no value, and `not_compared` every line of numbers that was
    left out.
    """

    comparisons: tuple[ValueDiff, ...]
    ignored: tuple[str, ...]
    not_compared: tuple[NotCompared, ...] = ()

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
            "not_compared": [record.to_dict() for record in self.not_compared],
        }

    def to_frame(self) -> DataFrame:
        """A row for each value that was compared."""
        return frame(map(vars, self.comparisons))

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
        return f"Values compared: {count}. Equal: {count - len(self.differences)}.{rest}"

    def __repr__(self) -> str:
        return "\n".join([self._caption(), *self._remarks()])

    def _remarks(self) -> list[str]:
        fault, lines = self.first_unexplained, []
        if self.first:
            lines.append(f"First difference: {self.first}")
        if fault and fault is not self.first:
            lines.append(f"First that no convention explains: {fault}")
        elif self.first and not fault:
            lines.append("Every difference is one of convention.")
        remarks = (c for c in self.comparisons if c.convention or (c.equal and c.note))
        distinct = {(c.name.partition(".")[2], c.convention, c.note): c for c in [*remarks][::-1]}
        lines += [f"Also: {c}" for c in [*distinct.values()][::-1] if c is not self.first]
        lines += [f"Not compared: {record}" for record in self.not_compared]
        if self.not_compared:
            lines.append("To pass over a label on purpose, give it as --ignore (ignore=).")
        if text := [
            n
            for n in self.ignored
            if all(n.partition("[")[0] != r.label for r in self.not_compared)
        ]:
            lines.append(f"Passed over, as they hold no numbers: {', '.join(text[:20])}")
        return lines


def _compared(matcher: Matcher, entry: Entry, dump: Dump) -> ValueDiff | None:
    """Numbers that follow a whole value and some text belong to something else."""
    content = entry.content
    if isinstance(content, Written) and content.cut and entry.lines:
        start = entry._replace(content=Written(content.text[: content.cut[0]]))
        if matcher.is_whole(start):
            dump.leave_out("", UNLABELLED, (content.cut[1], entry.lines[1]))
            return matcher.match(start)
    if isinstance(content, Written) and content.tail and not matcher.is_whole(entry):
        dump.leave_out("", UNLABELLED, (content.tail, content.tail))
    return matcher.match(entry)


def compare(reference: Reference, dump: Dump, inputs: Collection[str] = ()) -> TraceDiff:
    """`inputs` names the values that were taken from the dump, and so cannot differ from it."""
    matcher, comparisons, ignored = Matcher(reference), list(reference.verdicts), []
    for entry in dump.entries:
        if found := _compared(matcher, entry, dump):
            if not (found.equal and found.name.endswith(".nonces")):  # they only repeat kappa
                comparisons.append(found)
        elif entry.label not in _ABOUT_THE_FILE:
            ignored.append(entry.label[:40])
            if (known := labels.meanings(entry.label)) or holds_numbers(entry.content):
                dump.leave_out(entry.label, _NO_SUCH_VALUE if known else UNKNOWN, entry.lines)
    left_out = tuple(dump.left_out.values())
    ignored += [record.label[:40] for record in left_out if record.label]
    if all(found.equal and found.name.partition(".")[2] in inputs for found in comparisons):
        seen = f" It has: {', '.join(list(dict.fromkeys(ignored))[:10])}." if ignored else ""
        raise ValueError(
            f"the dump has no value that a trace has{', but for its inputs' * bool(comparisons)}; "
            f"name them as in rho = 0a1b..., s1[0] = 1, -2, ... or attempt0.y.hex.{seen}"
        )
    order = {name: place for place, name in enumerate(reference.values)}
    past_the_loop = order["output.signature"] - 0.5
    comparisons.sort(key=lambda c: (order.get(c.name, past_the_loop), c.index))
    return TraceDiff(tuple(comparisons), tuple(dict.fromkeys(ignored)), left_out)


def diff_trace(
    trace: Trace | PublicKey, dump: dumps.Source, *, ignore: str | Iterable[str] = ()
) -> TraceDiff:
    """Compare another implementation's values with a trace of the same key and message.

    `dump` is a mapping, or the path of a JSON file, a text log, a .npz file or a folder of .hex
    files, of up to 64 MiB and 20,000 values. It may have any of the values, and any of their
    polynomials. For a verifier's dump, give the public key in place of a trace; the signature and
    the message come from the dump. The rule is:

    1. A value is a label, and the numbers that follow it up to the next label.
    2. Each of its numbers is compared with the one that stands there in the trace.
    3. Any other line of numbers is listed in `not_compared`, and the result is not `equal`.

    That is any line with a number in it, but for a sentence with one or two that follow no label,
    = or :. After a value that is not whole, a sentence that ends in a number is listed too.
    `ignore` has labels to pass over, in which * stands for anything.

    Labels match without regard to case or underscores, and may be indexed (y[0], y_0, A_hat[1][2]).
    Greek letters, formulas (NTT(y), aHat * s1Hat, ||z||) and some of the reference code's names
    (rhoprime, mat, cp) are known. Without headings, a label that comes again starts the next
    attempt. One with several readings, such as w_0 or a lone z, is compared with the one that it
    agrees with best.

    A log may have numpy's output, C initialisers, or a line for each coefficient (y[0][5] = 7,
    y.vec[0].coeffs[5] = 7). Coefficients are hex after 0x or 24'h and in a .hex file, and may be
    in two's complement. Bytes are hex, but decimal in a list such as [12, 34]; if they stop short
    without "..." they differ. What follows "..." is the end of its list. An outcome need only
    agree on acceptance.

    The conventions that are recognised are a constant factor modulo q; the opposite sign, or an
    offset as in gamma1 - z; any order within each polynomial, A transposed, polynomials
    interleaved or bytes reversed; the NTT or its inverse; and u in place of r0. A difference's
    `note` says if a wrong polynomial stands elsewhere in the trace, as after a wrong nonce, and
    if an attempt was accepted exactly on a bound.

    >>> import dilithium_lab as dl
    >>> trace = dl.scheme("ML-DSA-44").keygen(bytes(32)).trace(b"hello")
    >>> diff_trace(trace, {"s1_hat": -trace.keygen["s1_hat"]}).first.convention
    'the opposite sign'
    """
    if not isinstance(trace, Trace | PublicKey):
        raise TypeError(
            f"trace must come from key.trace or be a public key, not a {type(trace).__name__}"
        )
    read = dumps.read_dump(dump, ignore)
    if isinstance(trace, Trace):
        return compare(Reference.of_trace(trace), read)
    inputs = Inputs(read)
    signature, message = inputs.signature(), inputs.message(trace.scheme, None, Mode())
    return compare(Reference.of_verifier(trace, signature, message), read, inputs.taken)
