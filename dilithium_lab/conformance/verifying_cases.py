"""The cases for verifying: valid signatures at every edge, and some that break exactly one rule."""

import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from dilithium_lab.conformance import forging, hint_cases, signing_cases
from dilithium_lab.conformance.cases import Case, Named, stored
from dilithium_lab.conformance.forging import Forger
from dilithium_lab.conformance.library import Library
from dilithium_lab.core.primitives import messages


def _valid(library: Library, signing: Case) -> Case:
    """The case of verifying what a signing case gives."""
    given = signing.arguments
    assert isinstance(signing.expected, bytes)
    arguments = {
        "public_key": library.scheme.keygen(signing.key_seed).public_key().public_bytes_raw(),
        "message": given["message"],
        "signature": signing.expected,
        "context": given["context"],
    }
    return Case(signing.about, arguments, True, signing.key_seed)


def _spoiled(case: Case, about: str, **changes: bytes) -> Case:
    key_seed = None if "public_key" in changes else case.key_seed
    return Case(about, case.arguments | changes, False, key_seed, case.may_raise)


def _starting(case: Case, about: str, start: bytes) -> Case:
    """With other first bytes in the signature, which keeps its length."""
    signature = case.arguments["signature"]
    return _spoiled(case, about, signature=start[: len(signature)] + signature[len(start) :])


def _flipped(data: bytes, *places: int, mask: int = 128) -> bytes:
    changed = bytearray(data)
    for place in places:
        changed[place] ^= mask
    return bytes(changed)


def _arithmetic_kinds(forger: Forger) -> Iterator[Named]:
    library, scheme = forger.library, forger.scheme
    most, ones = scheme.gamma1 - scheme.beta - 1, np.ones_like(forger.z)
    signs = {"+": ones, "-": -ones, "+ or -": np.sign(forger.z | 1)}
    cases = [forger.with_z(True, (0, 1, sign * most)) for sign in (1, -1)]
    cases += [
        forger.case(f"all of z is {sign} {most}", True, z=most * signs[sign]) for sign in signs
    ]
    yield "z just inside its bound", cases
    # 1023 2^d is q - 1. So with z = 0, the high bits of w are 0 whatever c is.
    top = Forger(library, bytes(32), b"\xff")
    cases = [top.case("all of t1 is 1023", True, z=0 * ones, rows=[[]] * scheme.k)]
    for purpose, (rho, numbers) in stored(scheme).items():
        if purpose.startswith("a sum"):
            z = 0 * ones
            z[:, ::32] = np.reshape(list(map(int, numbers)), (scheme.l, -1))
            cases += [Forger(library, rho).case(purpose, True, z=sign * z) for sign in (1, -1)]
    yield "the largest sums", cases


def _other_inputs(library: Library, plain: Case) -> Iterator[Case]:
    public, message, signature, _ = plain.arguments.values()
    yield _spoiled(plain, "the message is changed", message=_flipped(message, -1))
    for n in () if library.interface == "mu" else (1, 2**8, 2**16):
        yield _spoiled(plain, f"the message has {n} zero bytes more", message=message + bytes(n))
    yield _spoiled(plain, "rho is changed", public_key=_flipped(public, 31))
    yield _spoiled(plain, "t1 is changed", public_key=_flipped(public, -1))
    yield _spoiled(plain, "z is changed", signature=_flipped(signature, 100))


def _formatting_kinds(forger: Forger) -> Iterator[Named]:
    library, scheme = forger.library, forger.scheme
    own = library.formatted(text := library.message(forger.tr, b"0"))

    def as_if(about: str, formatted: bytes, context: bytes = b"") -> Case:
        """It is valid for a verifier that makes that M' of its arguments."""
        signed = forger.case(about, False, mu=messages.hash_mu(scheme, forger.tr, [formatted]))
        return replace(_spoiled(signed, about, context=context), may_raise=len(context) > 255)

    others = {
        n: Library(scheme, n).formatted(text) for n in ("pure", "internal", *messages.PREHASHES)
    }
    cases = [
        as_if("it was signed with no context", own, b"a"),
        as_if("it was signed with a context", Library(scheme).formatted(text, b"a")),
        as_if("the context was part of the message", library.formatted(b"a" + text), b"a"),
        as_if("M' begins with another byte", _flipped(own, 0, mask=1)),
        *(as_if(f"it was signed as {name}", m) for name, m in others.items() if m != own),
    ]
    yield "another context or interface", cases
    cases = []
    for context in map(signing_cases.letters, signing_cases.LONG_CONTEXTS):
        for count in (len(context) % 256, 255):
            for kept in (context, context[:count]):
                about = f"it is valid if {len(kept)} bytes are taken, and counted as {count}"
                cases.append(as_if(about, bytes([own[0], count]) + kept + own[2:], context))
    yield "a context of 256 bytes", cases


def _resized(case: Case, name: str, change: int) -> Case:
    data = case.arguments[name]
    about = f"a valid {name} of {len(data)} bytes is cut or filled to {len(data) + change}"
    resized = _spoiled(case, about, **{name: (data + bytes(max(change, 0)))[: len(data) + change]})
    return replace(resized, may_raise=name == "public_key")


def _c_tilde_kinds(forger: Forger) -> Iterator[Named]:
    size = forger.scheme.c_tilde_bytes

    def first(fits: Callable[[bytes], bool]) -> tuple[Case, bytes]:
        cases = (forger.case("", True, text=b"%d" % number) for number in itertools.count())
        pairs = ((case, case.arguments["signature"][:size]) for case in cases)
        return next(pair for pair in pairs if fits(pair[1]))

    def with_bit(bit: int, n: int) -> Case:
        return _starting(valid, f"bit {bit} of byte {n} is wrong", _flipped(right, n, mask=2**bit))

    valid, right = first(lambda c_tilde: 0 not in c_tilde)
    yield "a changed bit of c_tilde", [with_bit(bit, n) for n in range(size) for bit in range(8)]
    changes = {
        "every bit is changed": bytes(255 - byte for byte in right),
        "the bytes are reversed": right[::-1],
        "two bytes differ by 1 and by 255": _flipped(_flipped(right, 0, mask=1), 1, mask=255),
    }
    for n in (n for n in (1, 2, 4, 8, 16, 32) if 2 * n <= size):
        changes[f"two words of {n} bytes are swapped"] = right[n : 2 * n] + right[:n]
        for at in (0, n - 1):  # the top bit of a word, in either order of bytes
            changes[f"bit 7 of bytes {at} and {at + n} is changed"] = _flipped(right, at, at + n)
    yield "changes of c_tilde that cancel", [_starting(valid, *item) for item in changes.items()]
    valid, right = first(lambda c_tilde: c_tilde[0] == 0)
    yield "c_tilde changed after a zero byte", [with_bit(7, 1), with_bit(7, size - 1)]


def _z_kinds(forger: Forger) -> Iterator[Named]:
    scheme = forger.scheme
    bound, last = scheme.gamma1 - scheme.beta, scheme.l - 1

    def thrice(*values: int) -> list[Case]:
        return [forger.with_z(False, (0, 1, v), (1, 130, v), (last, 204, v)) for v in values]

    yield "z beyond its bound", thrice(bound + 1, -bound - 1, scheme.gamma1, 1 - scheme.gamma1)
    yield "z on its bound", thrice(bound, -bound)
    alone = [forger.with_z(False, (i, j, sign * bound)) for i, j, sign in forging.places(scheme.l)]
    yield "z beyond its bound in each place", alone
    others = [(i, j, sign * bound) for i, j in ((0, 1), (0, 16), (last, 0)) for sign in (1, -1)]
    twice = [forger.with_z(False, (0, 0, bound), other) for other in others]
    whole = forger.case(f"all of z is {bound}", False, z=np.full_like(forger.z, bound))
    yield "z beyond its bound twice", [*twice, whole]


def _stopping_kinds(forger: Forger, plain: Case, refusals: dict[str, Case]) -> Iterator[Named]:
    """A verifier that stops early has no hash of its own, and must not compare what is there."""
    scheme, valid = forger.scheme, forger.case("a valid signature", True)
    _, message, signature, _ = valid.arguments.values()

    def starting(about: str, start: bytes) -> list[Case]:
        early, c_tilde = (n for n in refusals if "c_tilde" not in n), start[: scheme.c_tilde_bytes]
        return [_starting(refusals[name], f"{about}, with {name}", c_tilde) for name in early]

    cases = []
    for whole in (bytes(len(signature)), b"\xff" * len(signature)):
        cases += [_starting(case, f"every byte is {whole[0]}", whole) for case in (plain, valid)]
        cases += starting(f"c_tilde is all {whole[0]}", whole)
    yield "a zero c_tilde", cases
    other = _spoiled(valid, "the same signature of another message", message=_flipped(message, 0))
    cases = [other, *starting("the same c_tilde", signature)]
    yield "a refusal after a valid signature", [replace(case, before=valid) for case in cases]


def _random_cases(library: Library, size: int, chance: random.Random) -> Iterator[Case]:
    for signing in signing_cases.random_cases(library, size, chance):
        yield (valid := _valid(library, signing))
        at, bit = chance.randrange(library.scheme.signature_bytes), chance.randrange(8)
        damaged = _flipped(valid.arguments["signature"], at, mask=1 << bit)
        yield _spoiled(valid, f"bit {bit} of byte {at} is changed", signature=damaged)


def kinds(library: Library, size: int, chance: random.Random) -> Iterator[Named]:
    """From the most basic kind to the rarest. No refusal comes before the kind about its effect."""
    scheme, plain = library.scheme, _valid(library, signing_cases.ordinary(library))
    forger = Forger(library, plain.arguments["public_key"][:32])
    bare = forger.case("there are no hints", True, rows=[[]] * scheme.k)  # Its inputs end in zeros.
    yield "an ordinary signature", [plain]
    yield "a key with t1 = 0", [forger.case("nothing else is rare", True)]
    yield from hint_cases.valid_kinds(forger)
    for name, signings in signing_cases.input_kinds(library):
        yield name, [_valid(library, case) for case in signings]
    yield from _arithmetic_kinds(forger)

    changes = (-1, 1, -(2**8), 2**8, 2**16, -scheme.signature_bytes)
    made: list[Named] = [
        ("another message or key", _other_inputs(library, plain)),
        *_formatting_kinds(forger),
        ("a wrong length", [_resized(c, "signature", n) for n in changes for c in (bare, plain)]),
        ("a key of a wrong length", [_resized(bare, "public_key", n) for n in changes[:-1]]),
        *_c_tilde_kinds(forger),
        *_z_kinds(forger),
        *hint_cases.broken_kinds(forger),
    ]
    refusing = {name: list(cases) for name, cases, *_ in made}
    refusals = {name: cases[0] for name, cases in refusing.items()}
    refusals["a byte too many"] = _resized(bare, "signature", 1)
    pairs = itertools.product(refusals, (bare, plain))
    after = [replace(valid, about=f"it follows {n}", before=refusals[n]) for n, valid in pairs]
    yield "a valid signature after a refusal", after
    yield from refusing.items()
    yield from _stopping_kinds(forger, plain, refusals)
    yield "random inputs", _random_cases(library, size, chance)
