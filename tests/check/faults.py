"""Faults to plant in plain_mldsa.py, each with the first kind of case that must show it."""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np
from check.plain_mldsa import Q, centred, intt, ntt

SOURCE = Path(__file__).with_name("plain_mldsa.py").read_text(encoding="utf-8")


class Fault(NamedTuple):
    operation: str
    kind: str
    right: str
    wrong: str
    only: str | None = None  # the one scheme in which it changes any answer


def _as_matrix(transform):
    """The same linear map, but quicker. Centred, no sum passes 2^52, so floats are exact."""
    matrix = centred(transform(np.eye(256, dtype=np.int64))).astype(float)
    return lambda a: (centred(a).astype(float) @ matrix).astype(np.int64) % Q


TRANSFORMS = {"ntt": _as_matrix(ntt), "intt": _as_matrix(intt)}  # no fault is planted in these


def implementation(scheme, *edits):
    """The implementation, with each (right, wrong) replaced in its text."""
    source, names = SOURCE, {}
    for right, wrong in edits:
        assert source.count(right) == 1, right
        source = source.replace(right, wrong)
    exec(compile(source, "planted.py", "exec"), names)
    names |= TRANSFORMS
    planted = names["MLDSA"](scheme)
    planted.expand_a = functools.lru_cache(planted.expand_a)  # most cases share a key
    return planted


Z, R0 = "abs(z).max() >= self.gamma1 - self.beta", "abs(r0).max() >= self.gamma2 - self.beta"
CT0, HINTS = "abs(ct0).max() >= self.gamma2", "h.sum() > self.omega"
VERIFIER_Z = "abs(z).max() < self.gamma1 - self.beta"
PREFIX, RISING = "bytes([0, len(context)]) + context + message", "data[index - 1] >= data[index]"
LENGTH, PADDING = "len(signature) != end + self.omega + self.k", "data[index : self.omega]"
CRAFTED = "ct0 on its bound, with a crafted t0"

# fmt: off
KEYGEN = {
    "the seed lacks k and l": ("an ordinary key", "seed + bytes([self.k, self.l])", "seed"),
    "ExpandS refills from the start": (
        "ExpandS: an extra block", ".digest(408)", ".digest(272) * 2", "ML-DSA-65"),
    "ExpandS drops a byte at a refill": (
        "ExpandS: an extra block", "unpack(stream, 4)", "unpack(stream[:272] + stream[273:], 4)",
        "ML-DSA-65"),
    "Power2Round rounds a tie up": (
        "Power2Round: a tie", "centred(t, 2**D)", "(t + 4096) % 8192 - 4096"),
    "t is not reduced after s2": ("t wraps around q", "s1)) + s2) % Q", "s1)) + s2)"),
    "t is reduced only from above": (
        "t wraps around q", "(intt(times(self.expand_a(rho), s1)) + s2) % Q",
        "np.fmod(intt(times(self.expand_a(rho), s1)) + s2, Q)"),
}
EXPAND_A = {
    "ExpandA accepts q": ("ExpandA: a candidate of q", "candidates < Q", "candidates <= Q"),
    "ExpandA refuses q - 1": (
        "ExpandA: a candidate of q - 1 or 0", "candidates < Q", "candidates < Q - 1"),
    "ExpandA reads 780 bytes": ("ExpandA: a long stream", ".digest(840)", ".digest(780)"),
}
INPUTS = {
    "no prefix": ("an ordinary signature", PREFIX, "message"),
    "an empty message becomes a zero": (
        "an empty message", PREFIX, "bytes([0, len(context)]) + context + (message or bytes(1))"),
    "a full block is padded wrongly": (
        "messages at a block's end", PREFIX, PREFIX + " + bytes(len(context + message) == 70)"),
    "a message is cut at 4 KiB": ("a long message", PREFIX, PREFIX + "[:4096]"),
    "a message's length has 16 bits": (
        "a message of 64 KiB", PREFIX, PREFIX + "[: len(message) % 2**16]"),
    "the context is ignored": ("a context", PREFIX, "bytes(2) + message"),
    "the context's length has 7 bits": (
        "long contexts", "[0, len(context)]", "[0, len(context) & 127]"),
    "the message ends at a zero": (
        "bytes that are not text", PREFIX, PREFIX + ".partition(bytes(1))[0]"),
}
SIGN = {
    "a context's length wraps": ("a context of 256 bytes", "len(context)]", "len(context) % 256]"),
    "r0 is -1 where the high bits wrap": (
        "r0 where the high bits wrap", R0,
        R0.replace("(r0)", "(np.where((w1 == 0) & (r0 < 0), -1, r0))")),
    "rnd is ignored": ("hedged signing", "+ rnd + mu", "+ bytes(32) + mu"),
    "no check on z": ("z beyond its bound", Z, "False"),
    "z is checked from above only": ("z beyond its bound", Z, Z.replace("abs(z)", "z")),
    "z has > for >=": ("z on its bound", Z, Z.replace(">=", ">")),
    "z may be minus its bound": (
        "z on its bound", Z, Z.replace("abs(z)", "np.where(z < 0, ~z, z)")),
    "z is checked too strictly": ("z just inside its bound", Z, Z + " - 1"),
    "the last of z is not checked": (
        "z beyond its bound in each place", Z, Z.replace("(z)", "(z.ravel()[:-1])")),
    "no check on r0": ("r0 beyond its bound", R0, "False"),
    "r0 has > for >=": ("r0 on its bound", R0, R0.replace(">=", ">")),
    "r0 is checked too strictly": ("r0 just inside its bound", R0, R0 + " - 1"),
    "the last of r0 is not checked": (
        "r0 beyond its bound in each place", R0, R0.replace("(r0)", "(r0.ravel()[:-1])")),
    "no check on ct0": ("ct0 beyond its bound", CT0, "False", "ML-DSA-44"),
    "ct0 has > for >=": (CRAFTED, CT0, CT0.replace(">=", ">"), "ML-DSA-44"),
    "ct0 is checked too strictly": (CRAFTED, CT0, CT0 + " - 1", "ML-DSA-44"),
    "hints are not counted": ("too many hints", HINTS, "False"),
    "rejected hints stay behind": (
        "too many hints", 'positions[:] = ones.ljust(self.omega, b"\\0")',
        "positions[: len(ones)] = ones"),
    "omega + 1 hints pass": ("omega + 1 hints", HINTS, HINTS + " + 1"),
    "omega hints are rejected": ("exactly omega hints", HINTS, HINTS.replace(">", ">=")),
    "an empty row counts 0": (
        "a polynomial without hints", "h.sum(axis=1).cumsum()",
        "(h.sum(axis=1).cumsum() * h.any(axis=1))", "ML-DSA-65"),
    "a hint at gamma2": ("MakeHint at gamma2", "(e > self.gamma2)", "(e >= self.gamma2)"),
    "no hint at -gamma2": ("MakeHint at gamma2", "(w1 != 0)", "False"),
    "always a hint at -gamma2": ("MakeHint at gamma2", "(w1 != 0)", "True"),
    "a cap of 32 attempts": ("a long run", "range(821)", "range(32)"),
    "a counter of one byte": (
        "the mask counter past 255", "(kappa + r).to_bytes", "((kappa + r) % 256).to_bytes"),
    "no carry within an attempt": (
        "the mask counter past 255", '(kappa + r).to_bytes(2, "little")',
        "bytes([(kappa + r) % 256, kappa >> 8])", "ML-DSA-65"),
}
VERIFY = {
    "the challenge is not compared": (
        "another message or key", "self.challenge(mu, w1) == c_tilde", "True"),
    "c_tilde's last byte is not compared": (
        "a changed bit of c_tilde", "w1) == c_tilde", "w1)[:-1] == c_tilde[:-1]"),
    "c_tilde is compared as text": (
        "c_tilde changed after a zero byte", "w1) == c_tilde",
        "w1).split(bytes(1))[0] == c_tilde.split(bytes(1))[0]"),
    "c_tilde is compared in any order": (
        "changes of c_tilde that cancel", "self.challenge(mu, w1) == c_tilde",
        "sorted(self.challenge(mu, w1)) == sorted(c_tilde)"),
    "a refusal leaves a zero c_tilde": (
        "a zero c_tilde", "- self.beta:\n            return False",
        "- self.beta:\n            return not any(c_tilde)"),
    "bytes may follow a key": (
        "a key of a wrong length", "t1 = unpack(",
        "public = public[: 32 + 320 * self.k]; t1 = unpack("),
    "a context's length wraps": (
        "a context of 256 bytes", "len(context) > 255:\n            return False",
        "len(context) > 255:\n            message, context = context + message, b''"),
    "bytes may follow a signature": ("a wrong length", LENGTH, LENGTH.replace("!=", "<")),
    "a short signature is padded": (
        "a wrong length", f"if {LENGTH}",
        f"signature = signature.ljust(end + self.omega + self.k, bytes(1))\n        if {LENGTH}"),
    "the bound on z is skipped": ("z beyond its bound", VERIFIER_Z, "True"),
    "z is bounded from above only": (
        "z beyond its bound", VERIFIER_Z, VERIFIER_Z.replace("abs(z)", "z")),
    "z on its bound is accepted": ("z on its bound", VERIFIER_Z, VERIFIER_Z.replace("<", "<=")),
    "z is bounded too strictly": ("z just inside its bound", VERIFIER_Z, VERIFIER_Z + " - 1"),
    "the second of z is not bounded": (
        "z beyond its bound in each place", VERIFIER_Z,
        VERIFIER_Z.replace("(z)", "(np.delete(z, 1, 0))")),
    "a hint at position 0 is refused": (
        "hints at their limits", f"index > first and {RISING}",
        "(data[index - 1] if index > first else 0) >= data[index]"),
    "a count of omega is refused": (
        "hints at their limits", "count > self.omega", "count >= self.omega"),
    "an empty polynomial is refused": ("hints at their limits", "count < index", "count <= index"),
    "Decompose rounds a tie up": (
        "Decompose at its edges", "centred(r % Q, 2 * self.gamma2)",
        "(r % Q + self.gamma2) % (2 * self.gamma2) - self.gamma2"),
    "UseHint goes up from 0": ("UseHint at its edges", "r0 > 0", "r0 >= 0"),
    "unsorted hints are accepted": ("hints out of order", RISING, RISING.replace(">=", "==")),
    "repeated hints are accepted": ("a repeated hint", RISING, RISING.replace(">=", ">")),
    "padding is not checked": ("padding that is not zero", PADDING, "()"),
    "the last of the padding is not checked": (
        "padding that is not zero", PADDING, "data[index : self.omega - 1]"),
    "a count may fall": ("a count that falls", "count < index", "False"),
    "a count may pass omega": ("a count that overflows", "count > self.omega", "False"),
}
# fmt: on

FAULTS = {
    f"{operation}: {name}": Fault(operation, *fields)
    for operation, table in {
        "keygen": KEYGEN | EXPAND_A,
        "sign": INPUTS | EXPAND_A | SIGN,
        "verify": INPUTS | EXPAND_A | VERIFY,
    }.items()
    for name, fields in table.items()
}
