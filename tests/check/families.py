"""Faults with a parameter, as edits of plain_mldsa.py: skip a place, ignore a bit, cut to n bits.

    PYTHONPATH=tests python -m check.families [COUNT]

That tries every member for each set, or a seeded COUNT of them, and prints those that `dl.check`
passes at size 0.
"""

import random
import sys
from typing import NamedTuple

from check.faults import CT0, LENGTH, PADDING, PREFIX, R0, RISING, VERIFIER_Z, Z, implementation

import dilithium_lab as dl
from dilithium_lab.conformance.check import _call
from dilithium_lab.conformance.library import Library
from dilithium_lab.conformance.suite import Suite


class Member(NamedTuple):
    aim: str  # part of the name of the kinds to try first, which only saves time
    operation: str
    right: str
    wrong: str


def _skipping(name, polynomials):
    """Each is the vector `name` as a check sees it that skips a place, or is off by 1 there."""
    j, i = "np.arange(256)", f"np.arange({polynomials})[:, None]"
    places = {
        "a position": [f"{j} == {n}" for n in range(256)],
        "a polynomial": [f"{i} == {n}" for n in range(polynomials)],
        "a lane of a polynomial": [
            f"({i} == {row}) & ({j} % 16 == {n})" for row in range(polynomials) for n in range(16)
        ],
        "a block of a polynomial": [
            f"({i} == {row}) & ({j} // 16 == {n})" for row in range(polynomials) for n in range(16)
        ],
        "an end of a polynomial": [
            f"({i} == {row}) & ({j} == {n})" for row in range(polynomials) for n in (0, 255)
        ],
        "one sign in a lane": [
            f"({name} {x} 0) & ({j} % 16 == {n})" for x in "<>" for n in range(16)
        ],
    }
    for conditions in places.values():
        yield from (
            ("beyond" if name != "ct0" else "on", f"np.where({where}, 0, {name})")
            for where in conditions
        )
    for n in range(16):
        yield "on", f"abs({name}) - ({j} % 16 == {n})"
        yield "just", f"abs({name}) + ({j} % 16 == {n})"


def _norms(scheme):
    checks = [("sign", "z", Z, scheme.l), ("sign", "r0", R0, scheme.k)]
    checks += [("verify", "z", VERIFIER_Z, scheme.l)]
    checks += [("sign", "ct0", CT0, scheme.k)] * (scheme.name == "ML-DSA-44")
    for operation, name, check, polynomials in checks:
        for aim, seen in _skipping(name, polynomials):
            wrong = check.replace(f"abs({name})", f"abs({seen})")
            yield Member(f"{name} {aim}", operation, check, wrong)


def _c_tilde(scheme):
    right = "self.challenge(mu, w1) == c_tilde"
    a, b = (f"np.frombuffer({x}, '{{0}}')" for x in ("self.challenge(mu, w1)", "c_tilde"))
    for n in range(8 * scheme.c_tilde_bytes):
        wrong = f"not np.delete(np.unpackbits({a} ^ {b}), {n}).any()".format("u1")
        yield Member("bit of c_tilde", "verify", right, wrong)
    joins = [f"np.bitwise_xor.reduce({a} ^ {b})", f"({a} - {b}).sum()", f"({a} ^ {b}).sum()"]
    for word in ("u1", "<u2", ">u2", "<u4", ">u4", "<u8", ">u8"):
        for join in joins:
            wrong = f"int({join}) % 2**{8 * int(word[-1])} == 0".format(word)
            yield Member("cancel", "verify", right, wrong)


def _hints(scheme):
    for n in range(scheme.omega):
        wrong = f"data[index : min({n}, self.omega)] + data[max(index, {n + 1}) : self.omega]"
        yield Member("padding", "verify", PADDING, wrong)
    for bit in range(8):
        wrong = f"x & ~{1 << bit} for x in {PADDING}"
        yield Member("padding", "verify", PADDING, wrong)
    places = [f"index == {n}" for n in range(1, scheme.omega)]
    for where in places + [f"row == {n}" for n in range(scheme.k)]:
        wrong = f"not {where} and {RISING}"
        yield Member("order", "verify", RISING, wrong)
        wrong = f"data[index - 1] >= data[index] + ({where})"
        yield Member("repeated", "verify", RISING, wrong)
    for row in range(scheme.k):
        # The first count cannot fall. After one that overflows, the next one is refused.
        for right in ["count < index"] * (row > 0) + ["count > self.omega"] * (row == scheme.k - 1):
            wrong = f"row != {row} and {right}"
            yield Member("count", "verify", right, wrong)
    for n in range(256):
        right = "h[row, data[index]] = True"
        wrong = right.replace("True", f"data[index] != {n}")
        yield Member("hints", "verify", right, wrong)


def _rounding(scheme):
    right = "r1, r0 = self.decompose(w)"
    for value in range(0, 8380416, scheme.gamma2):
        for moved in (f"w + (w == {value})", f"w - (w == {value + 1})"):
            wrong = f"r1, r0 = self.decompose({moved})"
            yield Member("edges", "verify", right, wrong)


def _lengths():
    for bits in range(1, 18):
        for operation in ("sign", "verify"):
            wrong = f"{PREFIX}[: len(message) % 2**{bits}]"
            yield Member("message", operation, PREFIX, wrong)
            if bits < 8:
                wrong = PREFIX.replace("len(context)", f"len(context) % 2**{bits}")
                yield Member("context", operation, PREFIX, wrong)
    for bits in range(1, 17):
        cut = "signature = signature[: end + self.omega + self.k]"
        wrong = f"extra = len(signature) - end - self.omega - self.k\n        {cut}\n        "
        wrong += f"if extra < 0 or extra % 2**{bits}"
        yield Member("length", "verify", f"if {LENGTH}", wrong)
    for bits in range(1, 9):
        right = "(kappa + r).to_bytes"
        wrong = f"((kappa + r) % 2**{bits}).to_bytes"
        yield Member("counter", "sign", right, wrong)


def members(name):
    """Every member of every family. Each changes some answer."""
    scheme = dl.scheme(name)
    return [*_norms(scheme), *_c_tilde(scheme), *_hints(scheme), *_rounding(scheme), *_lengths()]


def survivors(name, chosen):
    """Those that give every answer right. An edit that does not even run is an error."""
    suite, left = Suite(Library(dl.scheme(name)), ("sign", "verify"), 0, 0), []
    for member in chosen:
        function = getattr(implementation(name, member[2:]), member.operation)

        def is_right(case, member=member, function=function):
            answer = _call(member.operation, function, case, None)
            return case.may_raise or answer == case.expected

        ordinary, *kinds = suite.kinds[member.operation]
        function(*ordinary.cases[0].arguments.values())
        kinds.append(ordinary)
        kinds.sort(key=lambda kind: member.aim not in kind.name)
        if all(is_right(case) for kind in kinds for case in kind.cases):
            left.append(member)
    return left


if __name__ == "__main__":
    for name in ("ML-DSA-44", "ML-DSA-65", "ML-DSA-87"):
        every = members(name)
        chosen = random.Random(1).sample(every, int(sys.argv[1])) if sys.argv[1:] else every
        left = survivors(name, chosen)
        print(f"{name}: {len(left)} of {len(chosen)} survive, from {len(every)}", *left, sep="\n")
