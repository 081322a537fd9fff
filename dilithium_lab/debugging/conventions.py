"""Recognising the same coefficients in another form: scaled, reordered, negated or transformed."""

from collections.abc import Iterator

import numpy as np

from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.primitives import kernels
from dilithium_lab.debugging.dump_values import Numbers

_FEWEST = 6  # coefficients, so that a factor and an offset cannot fit by chance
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
