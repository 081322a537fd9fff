"""Count the instructions of the neon back end and of portable C, on an emulated AArch64.

    bash .ci/run neon
    python benchmarks/instructions.py build/neon/tests/c/instructions

The counts are exact and repeatable. They are not times: cores differ in what an instruction costs.
"""

import argparse
import bisect
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from dilithium_lab.microcontroller.toolchain import plugin

QEMU, CPU = "qemu-aarch64", "max,sve=off"  # or the C library would copy with SVE
SCHEMES = ("ML-DSA-44", "ML-DSA-65", "ML-DSA-87")
BACKENDS = {"ref": "ref", "neon-aes": "neon without SHA3", "neon-sha3": "neon with SHA3"}

Profile = Counter[str]  # instructions, by function


def functions(program: Path) -> dict[int, str]:
    """The program's functions, by rising address."""
    listing = subprocess.check_output(["aarch64-linux-gnu-nm", "-n", program], text=True)
    symbols = (line.split() for line in listing.splitlines() if not line.startswith(" "))
    return {int(address, 16): name for address, kind, name in symbols if kind in "tTW"}


def count(program: Path, scheme: str, backend: str, repeats: int) -> dict[str, Profile]:
    """The instructions in that many of each operation."""
    counter, names = plugin(QEMU), functions(program)
    starts, address = list(names), {name: at for at, name in names.items()}
    with tempfile.TemporaryFile("w+") as report:
        options = (
            f"{counter},resume={address['start_counting']},pause={address['stop_counting']},"
            f"out={report.fileno()},addresses=off"
        )
        command = [QEMU, "-cpu", CPU, "-plugin", options, program, scheme, backend, str(repeats)]
        operations = subprocess.check_output(command, text=True, pass_fds=[report.fileno()])
        report.seek(0)
        intervals = [[int(word) for word in line.split()[2:]] for line in report]
    profiles = {}
    for operation, blocks in zip(operations.split(), intervals, strict=True):
        profiles[operation] = profile = Profile()
        for first, last, times in zip(blocks[0::3], blocks[1::3], blocks[2::3], strict=True):
            function = names[starts[bisect.bisect(starts, first) - 1]]
            profile[function] += times * ((last - first) // 4 + 1)
    return profiles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("program", type=Path, help="tests/c/instructions, linked statically")
    parser.add_argument("--count", type=int, default=200, help="of each operation")
    parser.add_argument("--profile", metavar="OPERATION", help="also list its dearest functions")
    parser.add_argument("--at-least", type=float, default=0, help="gain in signing, with SHA3")
    given = parser.parse_args()
    counts = {(s, b): count(given.program, s, b, given.count) for s in SCHEMES for b in BACKENDS}

    def mean(scheme: str, backend: str, operation: str) -> float:
        return counts[scheme, backend][operation].total() / given.count

    def gain(scheme: str, backend: str, operation: str) -> float:
        return mean(scheme, "ref", operation) / mean(scheme, backend, operation)

    print(f"Emulated: thousands of instructions, mean of {given.count}, and times fewer than ref\n")
    print(f"| Operation | Scheme | {' | '.join(BACKENDS.values())} |\n|---|---|--:|--:|--:|")
    for operation in counts[SCHEMES[0], "ref"]:
        for scheme in SCHEMES:
            cells = (
                f"{mean(scheme, b, operation) / 1000:,.0f}"
                + (f" ({gain(scheme, b, operation):.2f})" if b != "ref" else "")
                for b in BACKENDS
            )
            print(f"| {operation} | {scheme} | {' | '.join(cells)} |")
    for backend, label in BACKENDS.items() if given.profile else ():
        print(f"\n{given.profile}, {SCHEMES[1]}, {label}")
        for function, total in counts[SCHEMES[1], backend][given.profile].most_common(16):
            print(f"{total / given.count:10,.0f}  {function}")
    if min(gain(scheme, "neon-sha3", "sign") for scheme in SCHEMES) < given.at_least:
        sys.exit(f"expected signing with SHA3 to gain at least {given.at_least} in every scheme")


if __name__ == "__main__":
    main()
