"""Recognising the same coefficients in another form: packed, scaled, reordered or transformed."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.primitives import kernels
from dilithium_lab.debugging.dump_values import Numbers, as_integers, as_numbers, is_abridged

_FEWEST = 6  # coefficients, so that a factor and an offset cannot fit by chance
_WIDTHS = (24, 32, *range(1, 32), 64)  # of a coefficient in a memory's word, the likeliest first
_BIT_REVERSED = np.array([int(f"{j:08b}"[::-1], 2) for j in range(N)])
_POWERS_OF_TWO = {pow(2, exponent, Q): exponent for exponent in range(-80, 81)}
_NAMED_POWERS = {
    **dict.fromkeys((32, -32, 64, -64, 23, -23, 24, -24), "a Montgomery factor of 2^{}"),
    8: "a factor of 256 (an inverse NTT that is not scaled)",
    40: "a Montgomery factor of 2^32 and a factor of 256",
}


def readings(theirs: Numbers) -> list[Numbers]:
    """The numbers as they are, and as two's complement in as many bits as the largest has."""
    bits = int(theirs.max(initial=0)).bit_length()
    if theirs.min(initial=0) < 0 or not 2 <= bits <= 32:
        return [theirs]
    return [theirs, theirs - (theirs >> (bits - 1) << bits)]


def _layouts(words: list[int], ours: Numbers) -> Iterator[tuple[Numbers, str | None]]:
    """Each way to cut the words that loses no bit. Narrow fields would fit a few coefficients by
    chance, so they must fill whole polynomials."""
    used, needed = max(words).bit_length(), int(np.abs(ours).max()).bit_length()
    raw = b"".join(word.to_bytes(used // 8 + 1, "little") for word in words)
    rows = np.frombuffer(raw, np.uint8).reshape(len(words), -1)
    bits = np.unpackbits(rows, axis=1, bitorder="little")[:, :used]
    for width in (width for width in _WIDTHS if width >= needed):
        for count in {-(-used // width), ours.size // len(words), N // len(words)}:
            total = count * len(words)
            is_full = used > (count - 1) * width
            is_plausible = (
                (is_full or len(words) >= 8) if total % N == 0 else is_full and width >= 23
            )
            if count > 1 and count * width >= used and total <= ours.size and is_plausible:
                fields = np.pad(bits, ((0, 0), (0, count * width - used))).reshape(-1, count, width)
                numbers = fields @ (1 << np.arange(width))
                for end, ordered in (("lowest", numbers), ("highest", numbers[:, ::-1])):
                    yield ordered.ravel(), f"{count} to a word, the first in its {end} {width} bits"


def coefficients(content: Any, ours: Numbers) -> tuple[Numbers, str | None]:
    """A memory may hold several in each word. They are taken under the layout that agrees best
    with ours, which is given too."""

    def agreement(layout: tuple[Numbers, str | None]) -> float:
        expected = ours.ravel()[: len(layout[0])]
        share = max(np.mean((reading - expected) % Q == 0) for reading in readings(layout[0]))
        return float(share) if share > 0.5 else 0  # below that it is taken for chance

    words = as_integers(content)
    is_few = 0 < 2 * len(words) <= ours.size and not is_abridged(content)
    if not is_few or min(words) < 0 or max(words) >> 2**14:
        return as_numbers(words), None
    plain = [(np.array(words), None)] if max(words) < 2**63 else []
    is_narrow = max(words) < 2**32
    if is_narrow and (len(words) < 4 or agreement(plain[0]) == 1):
        return plain[0]
    layouts = [*plain * is_narrow, *_layouts(words, ours), *plain]  # the first wins a tie
    return max(layouts, key=agreement) if layouts else (as_numbers(words), None)


def _affine(ours: Numbers, theirs: Numbers) -> tuple[int, int] | None:
    """The factor and offset that take ours to theirs modulo q, if any do."""
    ours, theirs = ours % Q, theirs % Q
    if not len(others := np.flatnonzero(ours != ours[0])):
        return None
    step, their_step = int(ours[others[0]] - ours[0]), int(theirs[others[0]] - theirs[0])
    factor = their_step * pow(step, -1, Q) % Q
    offset = int(theirs[0] - factor * ours[0]) % Q
    fits = factor and not np.any((factor * ours + offset - theirs) % Q)
    return (factor, offset) if fits else None


def _describe(factor: int, offset: int) -> list[str]:
    negated = Q - factor in _POWERS_OF_TWO
    exponent = _POWERS_OF_TWO.get(Q - factor if negated else factor)
    parts = ["the opposite sign"] if negated else []
    if exponent is None:
        parts.append(f"a factor of {factor}")
    elif exponent:
        parts.append(_NAMED_POWERS.get(exponent, "a factor of 2^{}").format(exponent))
    if offset:
        packed = ", as in an encoding" if factor == Q - 1 else ""
        parts.append(f"an offset of {offset - Q if offset > Q // 2 else offset}{packed}")
    return parts


def _arrangements(ours: Numbers) -> Iterator[tuple[list[str], Numbers]]:
    yield [], ours
    if ours.ndim == 3:
        yield ["rows and columns swapped"], ours.swapaxes(0, 1)
    if ours.ndim >= 2:
        yield ["the polynomials interleaved"], np.moveaxis(ours, -1, 0)
    domains: dict[str, Numbers] = {
        "": ours,
        "the NTT of it": kernels.ntt(ours).astype(np.int64),
        "the inverse NTT of it": kernels.inverse_ntt(ours).astype(np.int64),
    }
    for domain, values in domains.items():
        named = [domain] if domain else []
        if domain:
            yield named, values
        yield [*named, "bit-reversed order"], values[..., _BIT_REVERSED]
        yield [*named, "reversed order"], values[..., ::-1]


def recognise(ours: Numbers, theirs: Numbers) -> str | None:
    """How `theirs`, a row that may stop short, stands for the polynomials `ours`."""
    if len(theirs) < _FEWEST:
        return None
    for arrangement, values in _arrangements(ours):
        for reading in readings(theirs):
            found = _affine(values.ravel()[: len(theirs)], reading)
            # An offset makes signed values fit an unsigned field. On w1 or h it is a fault.
            if found is None or (found[1] and ours.min() >= 0):
                continue
            if parts := arrangement + _describe(*found):
                return " and ".join(parts)
    return _shuffled(ours, theirs)


def _shuffled(ours: Numbers, theirs: Numbers) -> str | None:
    """Vector code keeps each polynomial in an order of its own. With few distinct values, as in c
    or h, equal multisets would prove nothing."""
    if len(theirs) != ours.size or len(np.unique(ours)) < N // 2:
        return None
    rows = ours.reshape(-1, N).astype(np.int64)
    for exponent in (0, 32, -32):
        expected = np.sort(rows * pow(2, exponent, Q) % Q)
        if any(np.array_equal(np.sort(r.reshape(-1, N) % Q), expected) for r in readings(theirs)):
            return " and ".join(["another order", *_describe(pow(2, exponent, Q), 0)])
    return None
