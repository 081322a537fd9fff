"""Write the generated parts of the ARMv7E-M kernels: generate_armv7em.py CSRC_FOLDER

Keccak. A lane is held as two words, its even bits and its odd bits, so that a rotation of the lane
is a rotation of each word. No rotation is ever an instruction of its own. A word in a register or
in memory has a *lag*: it has yet to be rotated left by that much. An instruction can rotate its
second operand for free, so it lines that up with the first, whose lag the result takes on. After
a few rounds the lags repeat from round to round, and the state is kept with those lags at all
times.

The rounds work in place. Half a plane of chi reads one word from each column, and writes each
column's result where that column's word was. Every word is back in its own place after four
rounds, which are unrolled. Loads stand together in runs, since all but the first then take a cycle.
The last two half planes sum their results in registers, so the next round need not load those.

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
Column = tuple[int, int]  # x and the half
WORDS = list(itertools.product(FIVE, FIVE, HALVES))
HOME = {(x, y, half): 8 * x + 40 * y + 4 * half for x, y, half in WORDS}
# Seven of theta's ten terms fit in registers, so the order of the half planes decides how many are
# spilled. This is the quickest that a search by exchanges found.
ORDER = ((0, 1), (3, 1), (1, 1), (2, 0), (4, 0), (0, 0), (2, 1), (4, 1), (1, 0), (3, 0))
SUMMED = ORDER[-2:]  # of one half: their results begin the next round's parities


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


def terms_of(plane: HalfPlane) -> list[Column]:
    """Which of theta's ten terms half a plane needs."""
    return [(x, half) for (x, _, half), _ in inputs(plane)]


class Code:
    """Instructions, with the registers that they leave free and the parities that they sum."""

    def __init__(self, parities: dict[Column, Value]) -> None:
        self.lines: list[str] = []
        self.parities = dict(parities)
        self.free = set(REGISTERS) - {value.register for value in parities.values()}

    def take(self) -> str:
        register = min(self.free, key=REGISTERS.index)  # the low ones have shorter encodings
        self.free.remove(register)
        return register

    def load(self, address: str, lag: int) -> Value:
        value = Value(self.take(), lag)
        self.lines.append(f"ldr {value.register}, {address}")
        return value

    def combine(self, name: str, into: str, first: Value, second: Value) -> Value:
        bits = (first.lag - second.lag) % 32
        shift = f", ror #{bits}" if bits else ""
        self.lines.append(f"{name} {into}, {first.register}, {second.register}{shift}")
        return Value(into, first.lag)

    def add_to_parity(self, word: Word, value: Value) -> None:
        """Gives up the word's register. A parity takes the lag of its word in plane 0."""
        x, y, half = word
        if total := self.parities.get((x, half)):
            self.free.add(value.register)
            value = self.combine("eor", total.register, *(value, total)[:: -1 if y else 1])
        self.parities[x, half] = value


class Round(Code):
    """One round, from the places, lags and begun parities of the one before, to its own."""

    def __init__(
        self, place: dict[Word, int], lag: dict[Word, int], begun: dict[Column, Value], number: int
    ) -> None:
        super().__init__(begun)
        self.place, self.lag, self.number = dict(place), dict(lag), number
        self.spilled: list[Column] = []
        self._before = {word: (f"[r0, #{place[word]}]", lag[word]) for word in WORDS}
        self._kept = self._finish_parities()
        self._terms = self._theta_terms()
        self._term_lags = {term: value.lag for term, value in self._terms.items()}
        for n, plane in enumerate(ORDER):
            row = self._theta_rho_pi(plane, ORDER[n + 1 :])
            self._chi_iota(plane, row, {word[0]: place[word] for word, _ in inputs(plane)})

    def _finish_parities(self) -> dict[Word, Value]:
        """The begun ones come first, which leaves the most registers for loads. Returns the last
        words, which the first half plane needs and there is room to keep."""
        waiting = [word for word in WORDS if word[1:] not in SUMMED]
        kept = [word for word, _ in inputs(ORDER[0]) if word in waiting][:2]
        waiting.sort(key=lambda word: (word in kept, word[::2] not in self.parities, word[::2]))
        values: dict[Word, Value] = {}
        while waiting:
            run, waiting = waiting[: len(self.free)], waiting[len(self.free) :]
            values |= {word: self.load(*self._before[word]) for word in run}
            for word in run:
                self.add_to_parity(word, values[word])
            self.free -= {values[word].register for word in run if word in kept}
        return {word: values[word] for word in kept}

    def _theta_terms(self) -> dict[Column, Value]:
        """Each parity serves two terms. Along the cycle that this makes, one register is freed for
        each that is taken."""
        parity, self.parities = self.parities, {}
        terms, uses = {}, dict.fromkeys(parity, 2)
        x, half = 0, 0
        for _ in parity:
            other, bits = before_rotation(half, 1)
            left, right = ((x - 1) % 5, half), ((x + 1) % 5, other)
            for used in (left, right):
                uses[used] -= 1
                self.free |= set() if uses[used] else {parity[used].register}
            pair = parity[left], parity[right].rotated(bits)
            terms[x, half] = self.combine("eor", self.take(), *pair)
            x, half = (x + 2) % 5, other
        return terms

    def _slot(self, term: Column) -> str:
        return f"[sp, #{SPILLED_AT + 4 * self.spilled.index(term)}]"

    def _drop(self, term: Column, needed: Sequence[Column]) -> None:
        register = self._terms.pop(term).register
        self.free.add(register)
        if term in needed and term not in self.spilled:
            self.spilled.append(term)
            self.lines.append(f"str {register}, {self._slot(term)}")

    def _theta_rho_pi(self, plane: HalfPlane, later: Sequence[HalfPlane]) -> list[Value]:
        """The terms that are needed soonest stay in the registers that chi can spare. A word takes
        the lag of its term, but for lane (0, 0), whose lag so stays 0."""
        needed = [term for each in later for term in terms_of(each)]
        room = len(REGISTERS) - len(self.parities) - (7 if plane == SUMMED[0] else 6)
        at_hand = {*self._terms, *terms_of(plane)}
        staying = [term for term in dict.fromkeys(needed) if term in at_hand][:room]
        for term in sorted(self._terms.keys() - {*staying, *terms_of(plane)}):
            self._drop(term, needed)
        waiting = sorted(
            (word for word, _ in inputs(plane)),
            key=lambda word: (word not in self._kept, word[::2] in staying),
        )
        row = {}
        while waiting:
            for word, value in self._load_run(waiting).items():
                waiting.remove(word)
                pair = (value, self._terms[word[::2]])[:: 1 if word[:2] == (0, 0) else -1]
                row[word] = self.combine("eor", value.register, *pair)
                if word[::2] not in staying:
                    self._drop(word[::2], needed)
        return [row[word].rotated(bits) for word, bits in inputs(plane)]

    def _load_run(self, words: Sequence[Word]) -> dict[Word, Value]:
        """As many of the words, with their terms, as there are registers for."""
        run = {}
        for word in words:
            term = word[::2]
            if len(self.free) >= (word not in self._kept) + (term not in self._terms):
                run[word] = self._kept.get(word) or self.load(*self._before[word])
                if term not in self._terms:
                    self._terms[term] = self.load(self._slot(term), self._term_lags[term])
        return run

    def _chi_iota(self, plane: HalfPlane, row: list[Value], places: dict[int, int]) -> None:
        """Lane (0, 0) comes last, when registers are free for iota."""
        y, half = plane
        for x in reversed(FIVE):
            self.free |= {row[x + 2].register} if x <= 2 else set()
            masked = self.combine("bic", self.take(), row[(x + 2) % 5], row[(x + 1) % 5])
            value = self.combine("eor", masked.register, row[x], masked)
            if x == y == 0:
                spare = row[0].register
                self.lines.append(f"ldr {spare}, [sp]")
                self.lines.append(f"ldr {spare}, [{spare}, #{8 * self.number + 4 * half}]")
                self.combine("eor", value.register, value, Value(spare, 0))
            self.lines.append(f"str {value.register}, [r0, #{places[x]}]")
            self.place[x, y, half], self.lag[x, y, half] = places[x], value.lag
            if plane in SUMMED:
                self.add_to_parity((x, y, half), value)
            else:
                self.free.add(value.register)
        self.free |= {row[0].register, row[1].register}


def begin_parities(lag: dict[Word, int], registers: Sequence[str]) -> Code:
    """For the first round: what the round before it would have left in those registers."""
    code = Code({})
    code.free -= set(registers)
    (first, half), (second, _) = SUMMED
    for x, register in enumerate(registers):
        code.lines.append(f"ldr {register}, [r0, #{HOME[x, first, half]}]")
        code.parities[x, half] = Value(register, lag[x, first, half])
    words = [(x, second, half) for x in FIVE]
    for word, value in {w: code.load(f"[r0, #{HOME[w]}]", lag[w]) for w in words}.items():
        code.add_to_parity(word, value)
    return code


def steady_rounds() -> tuple[Code, list[Round]]:
    """Runs rounds until they end with the lags and the registers that they began with."""
    lag, registers = dict.fromkeys(WORDS, 0), REGISTERS[:5]
    for _ in range(10):
        start = begin_parities(lag, registers)
        rounds = [Round(HOME, lag, start.parities, 0)]
        for number in range(1, PERIOD):
            rounds.append(Round(rounds[-1].place, rounds[-1].lag, rounds[-1].parities, number))
        end = rounds[-1]
        if (end.place, end.lag, end.parities) == (HOME, lag, start.parities):
            return start, rounds
        lag, registers = end.lag, tuple(end.parities[x, SUMMED[0][1]].register for x in FIVE)
    raise ValueError("the rounds do not settle in this order")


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
    begin, rounds = steady_rounds()
    frame = SPILLED_AT + 4 * max(len(each.spilled) for each in rounds)
    start = ["push {r4-r11, lr}", f"sub sp, #{frame}", "address r1, dl_armv7em_keccak_constants"]
    start += ["add r2, r1, #24 * 8", "strd r1, r2, [sp]", *begin.lines, "1:"]
    at, last = rounds[-1].take(), rounds[-1].take()
    end = [f"ldrd {at}, {last}, [sp]", f"add {at}, #{PERIOD} * 8", f"str {at}, [sp]"]
    end += [f"cmp {at}, {last}", "bne 1b", f"add sp, #{frame}", "pop {r4-r11, pc}"]
    body = [line for n, each in enumerate(rounds) for line in (f"/* Round {n} */", *each.lines)]
    lags = ", ".join(
        str(-rounds[-1].lag[word] % 32) for word in sorted(WORDS, key=HOME.__getitem__)
    )
    return (
        HEADER
        + "\nfunction dl_armv7em_keccak_permute\n"
        + "".join(f"    {line}\n" for line in start + body + end)
        + table("dl_armv7em_keccak_constants", round_constants(), 8)
        + f"\nconstants dl_armv7em_keccak_lags\n    .byte {lags}\n"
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
