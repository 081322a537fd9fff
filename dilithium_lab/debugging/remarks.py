"""What else a wrong value is: one of another attempt, or the result of another interface."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.primitives import encodings, messages
from dilithium_lab.core.sets.margins import Margin, margins
from dilithium_lab.debugging import conventions, dump_values
from dilithium_lab.debugging.reference import Reference
from dilithium_lab.debugging.value_diff import ValueDiff

_ATTEMPT = re.compile(r"attempt(\d+)\.")
_PAST_THE_LOOP = ("output.signature", "verification.z", "verification.w1_prime")


def _twin_polynomial(
    reference: Reference, found: ValueDiff, part: tuple[int, ...], content: Any
) -> str | None:
    """Where else the first wrong polynomial stands, as it does after a wrong nonce."""
    ours = reference.values[found.name][part]
    if not ours.shape or not found.differing or dump_values.is_abridged(content):
        return None
    start = np.ravel_multi_index(found.index[len(part) :], ours.shape) // N * N
    theirs = conventions.coefficients(content, ours)[0][start : start + N]
    for name, other in reference.values.items() if len(theirs) == N and theirs.any() else ():
        if np.shape(other)[-1:] == (N,):
            for index in np.argwhere(~((other - theirs) % Q).any(axis=-1)):
                return name + "".join(f"[{i}]" for i in index)
    return None


def _twin_bytes(reference: Reference, name: str, theirs: bytes) -> str | None:
    if name == "signature" and len(theirs) == reference.scheme.signature_bytes:
        name, theirs = "c_tilde", encodings.signature_parts(reference.scheme, theirs).c_tilde
    places = (f"attempt{number}.{name}" for number in range(len(reference.attempts)))
    return next((place for place in places if reference.values.get(place) == theirs), None)


def _failed(reference: Reference, number: int) -> list[Margin]:
    checks = margins(reference.scheme, reference.attempts[number].values)
    return [margin for margin in checks.values() if margin.excess > 0]


def about_the_end(reference: Reference, comparisons: list[ValueDiff]) -> str | None:
    """A signer that stopped there has missed a check, although each of its values may be right."""
    numbers = [int(found[1]) for c in comparisons if (found := _ATTEMPT.match(c.name))]
    goes_on = any(c.equal and c.name in _PAST_THE_LOOP for c in comparisons)
    if goes_on or not numbers or (last := max(numbers)) >= len(reference.attempts) - 1:
        return None
    why = "".join(f": {margin.text}" for margin in _failed(reference, last)[:1])
    return f"The dump ends on attempt {last}, which must be rejected{why}."


def _if_accepted(reference: Reference, number: int) -> Iterator[str]:
    """Why that attempt should not have been."""
    failed = _failed(reference, number)
    if len(failed) == 1 and failed[0].excess == 1:
        is_hint = "omega" in failed[0].text
        slip = "omega + 1 hints must be rejected" if is_hint else "the check needs >= for >"
        yield f"attempt {number} was accepted exactly on a bound: {failed[0].text}, so {slip}"
    elif failed:
        yield f"attempt {number} should be rejected: {failed[0].text}"


def about(
    reference: Reference, found: ValueDiff, part: tuple[int, ...], content: Any
) -> Iterator[str]:
    """Remarks on a difference that no convention explains."""
    ours, name, twin = reference.values.get(found.name), found.name.partition(".")[2], None
    if ours is None or (name == "outcome" and ours == "accept"):
        last = len(reference.attempts) - 1
        for margin in margins(reference.scheme, reference.attempts[last].values).values():
            if margin.excess == 0:
                yield f"attempt {last} is just inside a bound, and must pass: {margin.text}"
    elif name == "outcome":
        twin = found.name
    elif isinstance(ours, np.ndarray):
        if twin := _twin_polynomial(reference, found, part, content):
            yield f"that polynomial is our {twin}"
    elif isinstance(ours, bytes):
        with contextlib.suppress(ValueError):
            theirs = dump_values.as_byte_string(content)
            tr, data = reference.values["verification.tr"], reference.message.data
            if name == "mu" and theirs == messages.hash_mu(reference.scheme, tr, [data]):
                yield "that is mu of the message with no prefix, as under --interface internal"
            twin = _twin_bytes(reference, name, theirs)
    # A mask of another attempt shows a wrong nonce, and no verdict on that attempt.
    if twin and (attempt := _ATTEMPT.match(twin)):
        remarks = _if_accepted(reference, int(attempt[1]))
        yield from (r for r in remarks if name != "y" or "exactly" in r)
