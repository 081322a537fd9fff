"""The verifier's cases for Algorithms 21, 36 and 40: decoding the hints, and using them."""

from collections.abc import Iterator

from dilithium_lab.conformance.cases import Case, Named
from dilithium_lab.conformance.forging import Forger, Rows
from dilithium_lab.core.binding.limits import N, Q


def _only(forger: Forger, row: int, positions: list[int]) -> Rows:
    return [positions if i == row else [] for i in range(forger.scheme.k)]


def valid_kinds(forger: Forger) -> Iterator[Named]:
    """Every position in every polynomial, and both sides of every edge of the rounding."""
    k, omega, gamma2 = forger.scheme.k, forger.scheme.omega, forger.scheme.gamma2
    runs = [list(range(N))[start : start + omega] for start in range(0, N, omega)]
    layouts: dict[str, Rows] = {
        "no hints at all": [[]] * k,
        "hints at the positions 0 and 255": [[0, N - 1]] * k,
        "the same position in every polynomial": [[7]] * k,
        "falling positions, in one polynomial each": [[N - 1 - i] for i in range(k)],
        **{
            f"only h[{i}] is zero": [[] if n == i else [5, 200] for n in range(k)] for i in range(k)
        },
        **{
            f"h[{i}] has all the hints, from {run[0]} to {run[-1]}": _only(forger, i, run)
            for i in range(k)
            for run in runs
        },
    }
    yield "hints at their limits", [forger.case(a, True, rows=rows) for a, rows in layouts.items()]

    def rounding(hint: bool, values: list[int]) -> list[Case]:
        return [forger.with_w(value, hint, turn) for turn, value in enumerate(values)]

    # The high bits change after each tie. With a hint, they also change after each middle.
    ties = [tie + step for tie in range(gamma2, Q, 2 * gamma2) for step in (0, 1)]
    middles = [middle + step for middle in range(0, Q - 1, 2 * gamma2) for step in (0, 1)]
    yield "Decompose at its edges", rounding(False, [0, *ties, Q - 1])
    cases = rounding(True, [*middles, 2 * gamma2 - 1, *ties[:4], *ties[-2:], Q - 2, Q - 1])
    cases += [forger.case("w is 0", True, z=0 * forger.z, rows=_only(forger, 0, r)) for r in runs]
    yield "UseHint at its edges", cases


def _disorder(forger: Forger, repeated: bool) -> Iterator[Case]:
    """Two neighbours, at each index of the encoding, and at both ends of each polynomial."""
    k, omega = forger.scheme.k, forger.scheme.omega
    how = "repeats the one before" if repeated else "is below the one before"
    for index in range(1, omega):
        row = [n * 253 // omega for n in range(omega)]  # which meets every lane and block
        row[index - 1 : index + 1] = row[index], row[index - (not repeated)]
        about = f"position {index} of the omega in h[{index % k}] {how}"
        yield forger.case(about, False, rows=_only(forger, index % k, row))
    pairs = [[0, 0], [128, 128], [255, 255]] if repeated else [[1, 0], [128, 127], [255, 0]]
    lists = [*pairs, [*pairs[0], 9], [1, 2, *pairs[1]], [9, 7, 9] if repeated else [255, 254]]
    for i in range(k):
        for positions in lists:
            rows = [*forger.rows[:i], positions, *forger.rows[i + 1 :]]
            yield forger.case(f"h[{i}] lists {positions}", False, rows=rows)


def _padding(forger: Forger) -> Iterator[Case]:
    """Each byte, as the first of the padding and within it, and bytes that cancel."""
    k, omega = forger.scheme.k, forger.scheme.omega
    for index in range(omega):
        for used, value in ((index, 255 - index), (0, 1 << index % 8)):
            rows = _only(forger, index % k, list(range(used)))
            about = f"there are {used} hints, and byte {index} is {value}"
            yield forger.case(about, False, rows=rows, edits={index: value})
    for gap in (1, 4, 8, 16):
        edits = {omega - 1 - gap: 128, omega - 1: 128}
        yield forger.case(f"two bytes of padding, {gap} apart, are 128", False, edits=edits)
    for value in (255, forger.rows[-1][-1]):
        edits = dict.fromkeys(range(3 * k, omega), value)
        yield forger.case(f"all the padding is {value}", False, edits=edits)


def _falling(forger: Forger) -> Iterator[Case]:
    """A lax decoder either keeps its index, or takes the fallen count for it. Both see the same
    hints here, as the position that the second counts as padding is 0."""
    k, omega = forger.scheme.k, forger.scheme.omega
    for i in range(1, k):
        rows: Rows = [*forger.rows[: i - 1], [0], *[[]] * (k - i)]
        fallen = sum(map(len, rows)) - 1
        for end, value in ((k, fallen), (i + 1, fallen), (i + 1, 0)):
            edits = dict.fromkeys(range(omega + i, omega + end), value)
            about = f"the counts {i} to {end - 1} fall to {value}"
            yield forger.case(about, False, rows=rows, edits=edits)


def _overflowing(forger: Forger) -> Iterator[Case]:
    k, omega = forger.scheme.k, forger.scheme.omega
    for i in range(k):
        # A lax decoder reads on into the counts, and takes the first of them as one more position.
        rows = list(_only(forger, i, [1, omega - 1]))
        rows[0] = range(omega - 1) if i else [*range(omega), omega + 1]
        yield forger.case(f"count {i} is omega + 1", False, rows=rows)
        for value in (128 + 3 * (i + 1), 255):  # the first is right but for its top bit
            yield forger.case(f"count {i} is {value}", False, edits={omega + i: value})
        full = _only(forger, i, list(range(omega)))  # which a decoder that clips the counts sees
        edits = dict.fromkeys(range(omega + i, omega + k), omega + 1)
        yield forger.case(f"count {i} is omega + 1, for omega", False, rows=full, edits=edits)


def broken_kinds(forger: Forger) -> Iterator[Named]:
    """Encodings that are not the one valid encoding of their hints."""
    yield "hints out of order", _disorder(forger, False)
    yield "a repeated hint", _disorder(forger, True)
    yield "padding that is not zero", _padding(forger)
    yield "a count that falls", _falling(forger)
    yield "a count that overflows", _overflowing(forger)
