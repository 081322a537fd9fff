"""Modelled cycles. qemu says which blocks of code ran, and a rule for the core prices them."""

import bisect
import functools
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Rule:
    """One cycle an instruction, plus so many for each of these. Memory has no wait states."""

    extra: Mapping[str, int]
    error: str

    def __str__(self) -> str:
        terms = ", ".join(f"{cycles} for each {what}" for what, cycles in self.extra.items())
        return f"modelled as the instructions, plus {terms}, with no wait states; {self.error}"


FIRST_LOAD, LATER_LOAD = "load that does not follow a load", "load that follows a load"
STORE, LISTED, DOUBLE = "store", "register of an LDM, STM, PUSH or POP", "LDRD or STRD"
TAKEN, DIVISION = "taken branch", "division"
SHORT_SUM, LONG_PRODUCT, LONG_SUM = "MLA or MLS", "SMULL or UMULL", "SMLAL or UMLAL"

_M4 = {FIRST_LOAD: 1, LISTED: 1, DOUBLE: 2, TAKEN: 2, DIVISION: 5}
_UNCHECKED = "not checked against a board"
RULES = {
    "cortex-m4": Rule(_M4, "on pqm4's code this is -8.4% to +2.9% from its published cycles"),
    # Its long multiplications take 3 to 5 cycles, or 4 to 7 with a sum, by the operands' size.
    "cortex-m3": Rule(_M4 | {SHORT_SUM: 1, LONG_PRODUCT: 3, LONG_SUM: 5}, _UNCHECKED),
    "cortex-m0": Rule({FIRST_LOAD: 1, LATER_LOAD: 1, STORE: 1, LISTED: 1, TAKEN: 2}, _UNCHECKED),
    "cortex-m33": Rule(_M4, f"this is the M4's rule, {_UNCHECKED}"),
    "rv32imac": Rule(
        {FIRST_LOAD: 1, TAKEN: 2, DIVISION: 32},
        f"this stands for a simple in-order core, {_UNCHECKED}",
    ),
}

# By the start of the mnemonic, which a condition or a width may follow. The first match counts.
_KINDS = {
    DOUBLE: r"(ldr|str)d",
    LISTED: r"ldm|stm|push|pop",
    FIRST_LOAD: r"ldr|l[bhw]u?$",
    STORE: r"str|s[bhw]$",
    DIVISION: r"[su]div|div|rem",
    SHORT_SUM: r"ml[as]",
    LONG_PRODUCT: r"[su]mull",
    LONG_SUM: r"[su]mlal",
}
_LINE = re.compile(r"^([0-9a-f]+) <(.+)>:$|^ *([0-9a-f]+):\t([a-z]\S*)(.*)$", re.MULTILINE)


@functools.cache
def _kind(mnemonic: str) -> str:
    return next((kind for kind, start in _KINDS.items() if re.match(start, mnemonic)), "")


class Disassembly:
    """A program, from `objdump -d --no-show-raw-insn`."""

    def __init__(self, text: str, rule: Rule) -> None:
        self.rule = rule
        self.symbols: dict[str, int] = {}
        self._addresses: list[int] = []
        self._lines: list[tuple[str, str, str]] = []  # function, mnemonic and operands
        self._block = functools.cache(self._price)
        function = ""
        for start, name, address, mnemonic, operands in _LINE.findall(text):
            if name:
                function, self.symbols[name] = name, int(start, 16)
            else:
                self._addresses.append(int(address, 16))
                self._lines.append((function, mnemonic, operands))

    def _price(self, start: int, end: int) -> tuple[str, int, int]:
        """A block's function, its instructions, and its cycles but for any taken branch."""
        first, last = (bisect.bisect_left(self._addresses, at) for at in (start, end + 1))
        cycles, before = last - first, None
        for _, mnemonic, operands in self._lines[first:last]:
            kind = _kind(mnemonic)
            times = operands.partition("{")[2].count(",") + 1 if kind == LISTED else 1
            priced = LATER_LOAD if kind == before == FIRST_LOAD else kind
            cycles, before = cycles + times * self.rule.extra.get(priced, 0), kind
        return self._lines[first][0], last - first, cycles

    def interval(self, report: str) -> dict[str, Any]:
        """What ran between two of the firmware's marks, from a line of cortexm/plugin/blocks.c:
        its "cycles", the instructions of each of its "functions", and the plug-in's "digest"."""
        jumps, digest, *numbers = map(int, report.split())
        functions, total = Counter[str](), jumps * self.rule.extra[TAKEN]
        for start, end, count in zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True):
            function, instructions, cycles = self._block(start, end)
            functions[function] += count * instructions
            total += count * cycles
        return {"cycles": total, "functions": functions, "digest": digest}
