"""Write the generated parts of the ARMv7E-M kernels: generate_armv7em.py CSRC_FOLDER

Keccak. A lane is held as two words, its even bits and its odd bits, so that a rotation of the lane
is a rotation of each word. No rotation is ever an instruction of its own. A word in a register or
in memory has a *lag*: it has yet to be rotated left by that much. An instruction can rotate its
second operand for free, so it lines that up with the first, whose lag the result takes on. After
a few rounds the lags repeat from round to round, and the state is kept with those lags at all
times.

The rounds work in place. Half a plane of chi reads one word from each column, and writes each
column's result where that column's word was. So a column keeps its ten places, and its parity is
read with LDM. Every word is back in its own place after four rounds, which are unrolled.

The NTTs. A twiddle z modulo q comes with round(2^32 z / q). ntt.S and small_ntt.S say how these are
used, and passes.inc in which order.
"""

import itertools
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from generate_keccak import rotations, source

HEADER = '/* Written by tools/generate_armv7em.py. */\n#include "kernels/armv7em/assembly.inc"\n'
FIVE, HALVES = range(5), range(2)
PERIOD = 4  # rounds
REGISTERS = (*(f"r{n}" for n in range(1, 13)), "lr")  # r0 points to the state
SPILLED_AT = 8  # the frame starts with the next round constant's address, and the last one's
RHO = rotations()

Word = tuple[int, int, int]  # x, y, and 0 for the even bits or 1 for the odd
HalfPlane = tuple[int, int]  # y and the half
WORDS = list(itertools.product(FIVE, FIVE, HALVES))
HOME = {(x, y, half): 40 * x + 8 * y + 4 * half for x, y, half in WORDS}


@dataclass(frozen=True)
class Value:
    """A word in a register."""

    register: str
    lag: int

    def rotated(self, bits: int) -> "Value":
        """To the left, which takes no instruction."""
        return Value(self.register, (self.lag + bits) % 32)


def before_rotation(half: int, bits: int) -> tuple[int, int]:
    """The half of a lane that a rotation makes into `half`, and how far that word turns."""
    return half ^ bits % 2, (bits + 1 - half) // 2


def inputs(plane: HalfPlane) -> list[tuple[Word, int]]:
    """The five words that rho and pi bring to half a plane, each with its rotation."""
    y, half = plane
    lanes = [source(x, y) for x in FIVE]
    turned = [before_rotation(half, RHO[lane]) for lane in lanes]
    return [((*lane, h), bits) for lane, (h, bits) in zip(lanes, turned, strict=True)]


def terms_of(plane: HalfPlane) -> list[tuple[int, int]]:
    """Which of theta's ten terms half a plane needs."""
    return [(x, half) for (x, _, half), _ in inputs(plane)]


class Round:
    """The instructions of one round, and the places and lags that it leaves."""

    def __init__(
        self, place: dict[Word, int], lag: dict[Word, int], order: Sequence[HalfPlane], number: int
    ) -> None:
        self.lines: list[str] = []
        self.free = list(REGISTERS)
        self.spilled: list[tuple[int, int]] = []
        self.place: dict[Word, int] = {}
        self.lag: dict[Word, int] = {}
        self.terms = self._theta_terms(self._parities(place, lag))
        self.term_lags = {term: value.lag for term, value in self.terms.items()}
        for n, plane in enumerate(order):
            row = self._load(plane, place, lag, order[n + 1 :])
            self._chi(plane, row, {word[0]: place[word] for word, _ in inputs(plane)}, number)

    def _take(self) -> str:
        self.free.sort(key=REGISTERS.index)  # the low ones have shorter encodings
        return self.free.pop(0)

    def _combine(self, name: str, into: str, first: Value, second: Value) -> Value:
        bits = (first.lag - second.lag) % 32
        shift = f", ror #{bits}" if bits else ""
        self.lines.append(f"{name} {into}, {first.register}, {second.register}{shift}")
        return Value(into, first.lag)

    def _parities(
        self, place: dict[Word, int], lag: dict[Word, int]
    ) -> dict[tuple[int, int], Value]:
        """A parity takes the lag of its word in plane 0, wherever that lies."""
        sums: dict[tuple[int, int], Value] = {}
        waiting = sorted(WORDS, key=place.__getitem__)
        while waiting:
            loaded = {word: self._take() for word in waiting[: len(self.free)]}
            del waiting[: len(loaded)]
            names = ", ".join(loaded.values())
            self.lines.append(f"ldm r0!, {{{names}}}")
            for (x, y, half), register in loaded.items():
                value = Value(register, lag[x, y, half])
                if total := sums.get((x, half)):
                    pair = (value, total) if y == 0 else (total, value)
                    value = self._combine("eor", total.register, *pair)
                    self.free.append(register)
                sums[x, half] = value
        self.lines.append("subs r0, #200")
        return sums

    def _theta_terms(self, parity: dict[tuple[int, int], Value]) -> dict[tuple[int, int], Value]:
        """Each parity serves two terms. Along the cycle that this makes, one register is freed for
        each that is taken."""
        terms, uses = {}, dict.fromkeys(parity, 2)
        x, half = 0, 0
        for _ in parity:
            other, bits = before_rotation(half, 1)
            left, right = ((x - 1) % 5, half), ((x + 1) % 5, other)
            for used in (left, right):
                uses[used] -= 1
                self.free += [] if uses[used] else [parity[used].register]
            pair = parity[left], parity[right].rotated(bits)
            terms[x, half] = self._combine("eor", self._take(), *pair)
            x, half = (x + 2) % 5, other
        return terms

    def _make_room(self, count: int, planes: Sequence[HalfPlane]) -> None:
        """Frees the terms that are done with, and spills those that are needed last."""
        needs = [term for plane in planes for term in terms_of(plane)]
        for term in [term for term in self.terms if term not in needs]:
            self.free.append(self.terms.pop(term).register)
        while len(self.free) < count:
            term = max(self.terms, key=needs.index)
            self.free.append(self.terms.pop(term).register)
            if term not in self.spilled:
                self.spilled.append(term)
                self.lines.append(f"str {self.free[-1]}, {self._slot(term)}")

    def _slot(self, term: tuple[int, int]) -> str:
        return f"[sp, #{SPILLED_AT + 4 * self.spilled.index(term)}]"

    def _load(
        self,
        plane: HalfPlane,
        place: dict[Word, int],
        lag: dict[Word, int],
        later: Sequence[HalfPlane],
    ) -> list[Value]:
        """Theta, rho and pi. The loads stand together, since all but the first then take a cycle.
        A word takes the lag of its term, but for lane (0, 0), whose lag so stays 0."""
        absent = [term for term in terms_of(plane) if term not in self.terms]
        self._make_room(5 + len(absent), [plane, *later])
        words = [Value(self._take(), lag[word]) for word, _ in inputs(plane)]
        for value, (word, _) in zip(words, inputs(plane), strict=True):
            self.lines.append(f"ldr {value.register}, [r0, #{place[word]}]")
        for term in absent:
            self.terms[term] = Value(self._take(), self.term_lags[term])
            self.lines.append(f"ldr {self.terms[term].register}, {self._slot(term)}")
        row = []
        for value, ((x, y, half), bits) in zip(words, inputs(plane), strict=True):
            added = self.terms[x, half]
            pair = (value, added) if x == y == 0 else (added, value)
            row.append(self._combine("eor", value.register, *pair).rotated(bits))
        self._make_room(1, later)
        return row

    def _chi(self, plane: HalfPlane, row: list[Value], places: dict[int, int], number: int) -> None:
        """Lane (0, 0) comes last, when a register is free for iota."""
        y, half = plane
        into = self._take()
        for x in reversed(FIVE):
            masked = self._combine("bic", into, row[(x + 2) % 5], row[(x + 1) % 5])
            self.lag[x, y, half] = self._combine("eor", into, row[x], masked).lag
            if x == y == 0:
                spare = row[0].register
                self.lines.append(f"ldr {spare}, [sp]")
                self.lines.append(f"ldr {spare}, [{spare}, #{8 * number + 4 * half}]")
                self.lines.append(f"eor {into}, {into}, {spare}")
            self.lines.append(f"str {into}, [r0, #{places[x]}]")
            self.place[x, y, half] = places[x]
        self.free += [into, *(value.register for value in row)]


def best_order() -> list[HalfPlane]:
    """Seven of the ten terms fit in registers, so the order of the half planes decides how many
    are spilled. From each start, go on to the one that shares the most terms."""

    def from_start(start: HalfPlane) -> list[HalfPlane]:
        order = [start]
        while rest := [plane for plane in itertools.product(FIVE, HALVES) if plane not in order]:
            last = set(terms_of(order[-1]))
            order.append(max(rest, key=lambda plane: len(last & set(terms_of(plane)))))
        return order

    orders = map(from_start, itertools.product(FIVE, HALVES))
    return min(orders, key=lambda order: len(Round(HOME, dict.fromkeys(WORDS, 0), order, 0).lines))


def round_constants() -> Iterator[int]:
    """FIPS 202, Algorithms 5 and 6: the even bits and the odd bits of each."""
    shifted = 1
    for _ in range(24):
        halves = [0, 0]
        for position in (2**j - 1 for j in range(7)):
            halves[position % 2] |= (shifted & 1) << position // 2
            shifted = shifted << 1 ^ (shifted >> 7) * 0x171
        yield from halves


def table(name: str, values: Iterable[int], per_line: int) -> str:
    words = [f"0x{value % 2**32:08x}" for value in values]
    lines = (", ".join(words[at : at + per_line]) for at in range(0, len(words), per_line))
    return f"\nconstants {name}\n" + "".join(f"    .word {line}\n" for line in lines)


def keccak() -> str:
    order, lag = best_order(), dict.fromkeys(WORDS, 0)
    while (after := Round(HOME, lag, order, 0).lag) != lag:
        lag = after
    rounds = [Round(HOME, lag, order, 0)]
    for number in range(1, PERIOD):
        rounds.append(Round(rounds[-1].place, lag, order, number))
    assert (rounds[-1].place, rounds[-1].lag) == (HOME, lag)

    frame = SPILLED_AT + 4 * max(len(each.spilled) for each in rounds)
    start = ["push {r4-r11, lr}", f"sub sp, #{frame}", "address r1, dl_armv7em_keccak_constants"]
    start += ["add r2, r1, #24 * 8", "str r2, [sp, #4]", "1: str r1, [sp]"]
    end = ["ldrd r1, r2, [sp]", f"adds r1, #{PERIOD} * 8", "cmp r1, r2", "bne 1b"]
    end += [f"add sp, #{frame}", "pop {r4-r11, pc}"]
    body = [line for n, each in enumerate(rounds) for line in (f"/* Round {n} */", *each.lines)]
    back = {word: -lag[word] % 32 for word in WORDS}
    lanes = [HOME[x, y, 0] << 16 | back[x, y, 1] << 8 | back[x, y, 0] for y in FIVE for x in FIVE]
    return (
        HEADER
        + "\nfunction dl_armv7em_keccak_permute\n"
        + "".join(f"    {line}\n" for line in start + body + end)
        + table("dl_armv7em_keccak_constants", round_constants(), 8)
        + table("dl_armv7em_keccak_lanes", lanes, 5)
    )


def twiddles(q: int, root: int, passes: Sequence[int], scale: int) -> list[int]:
    """The inverse's scale and its last twiddle times that. Then, for each pass and each of its
    blocks, the twiddles of the block's layers. All are centred."""
    layers = sum(passes)
    zetas = [pow(root, int(f"{m:0{layers}b}"[::-1], 2), q) for m in range(2**layers)]
    values, done = [scale, scale * zetas[1]], 0
    for count in passes:
        for block in range(2**done, 2 ** (done + 1)):
            values += [zetas[(block << n) + j] for n in range(count) for j in range(2**n)]
        done += count
    return [(value + q // 2) % q - q // 2 for value in values]


def fraction(value: int, q: int) -> int:
    return (2**33 * value + q) // (2 * q)


def ntt_constants() -> str:
    q, small = 8380417, 3329
    wide = twiddles(q, 1753, (2, 3, 3), 2**32 // 256)
    narrow = twiddles(small, 17, (1, 3, 3), pow(128, -1, small))
    return (
        HEADER
        + table("dl_armv7em_twiddles", (n for z in wide for n in (z, fraction(z, q))), 8)
        + table("dl_armv7em_small_twiddles", (fraction(z, small) for z in narrow), 8)
    )


def files() -> dict[str, str]:
    """The text of each generated file, by its path under csrc/."""
    return {
        "kernels/armv7em/keccak.S": keccak(),
        "kernels/armv7em/twiddles.S": ntt_constants(),
    }


if __name__ == "__main__":
    for path, text in files().items():
        Path(sys.argv[1], path).write_text(text, encoding="utf-8")
