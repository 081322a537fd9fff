"""Write the constant tables of the C core: generate_tables.py CSRC_FOLDER"""

import sys
from collections.abc import Iterable
from pathlib import Path

Q = 8380417
HEADER = "/* Written by tools/generate_tables.py. */\n/* clang-format off */\n"


def centred(value: int) -> int:
    return (value + Q // 2) % Q - Q // 2


def zeta(m: int) -> int:
    return centred(pow(1753, int(f"{m:08b}"[::-1], 2), Q))


def keccak_constants() -> list[int]:
    """FIPS 202, Algorithms 5 and 6."""
    constants, register = [], 1
    for _ in range(24):
        constant = 0
        for j in range(7):
            constant |= (register & 1) << (2**j - 1)
            register = (register << 1) ^ (0x171 if register & 0x80 else 0)
        constants.append(constant)
    return constants


def array(declaration: str, values: Iterable[object], per_line: int = 8) -> str:
    items = [f"{value}," for value in values]
    lines = ["    " + " ".join(items[i : i + per_line]) for i in range(0, len(items), per_line)]
    return f"\nconst {declaration} = {{\n" + "\n".join(lines) + "\n};\n"


def portable() -> str:
    return (
        HEADER
        + '#include "kernels/tables.h"\n'
        + array("uint64_t dl_keccak_constants[24]", (f"{c:#018x}" for c in keccak_constants()), 4)
        + array("int32_t dl_zetas_montgomery[DL_N]", (centred(zeta(m) << 32) for m in range(256)))
    )


def tables() -> dict[str, str]:
    """The text of each generated file, by its path under csrc/."""
    return {"kernels/tables.c": portable()}


if __name__ == "__main__":
    for path, text in tables().items():
        Path(sys.argv[1], path).write_text(text, encoding="utf-8")
