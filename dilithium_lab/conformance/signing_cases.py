"""The cases for signing.

A case that aims at something other than a rejection is accepted at its first attempt. So a wrong
check fails its own kind, and not those about contexts or samplers as well.
"""

import itertools
import math
import random
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from dilithium_lab.conformance import forging, sightings
from dilithium_lab.conformance.cases import Case, Named, plain_key, rare_keys, stored
from dilithium_lab.conformance.library import SOME_RND, Library
from dilithium_lab.conformance.sightings import Signing
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.primitives import kernels

# SHAKE256 takes 136 bytes at a time, after tr and, but for the internal interface, two more bytes.
_BLOCK_ENDS = (70, 72, 136, 206, 208)
_PREHASH_ENDS = (56, 64, 72, 104, 112, 128, 136, 144, 168)  # also where SHA-2's padding spills
LONG_CONTEXTS = (256, 257, 2**16)
_SEARCHED = 3000  # messages, where the stored ones do not apply


def signed(library: Library, about: str, one: Signing, rnd: bytes | None = None) -> Case:
    """The case of signing that."""
    key, rnd = one.key, rnd or library.rnd
    held = {"expanded_private_key": key.expanded_bytes()}
    if "expanded-key" in library.lacks and key._seed:
        held = {"seed": key._seed}
    arguments = held | {"message": one.message, "context": one.context, "rnd": rnd}
    signature = key.sign_mu(library.mu(key._tr, one.message, one.context), rnd=rnd)
    return Case(about, arguments, signature, key._seed)


def _at_once(
    library: Library, about: str, offered: Iterator[Signing], rnd: bytes | None = None
) -> Case:
    """The first of them whose first attempt is accepted, and on no edge."""
    while True:
        one, given = next(offered), rnd or library.rnd
        mu = library.mu(one.key._tr, one.message, one.context)
        if len(one.key.trace(mu, rnd=given, interface="mu")) == 1:
            sightings.watch(library, [one], given)
            if not one.targets:
                return signed(library, about, one, given)


def _numbered(library: Library, key: PrivateKey, context: bytes = b"") -> Iterator[Signing]:
    texts = (b"%d" % number for number in itertools.count())
    return (Signing(key, library.message(key._tr, text), context) for text in texts)


def letters(length: int) -> bytes:
    """Text whose period divides no size of a block."""
    return (b"abcdefghijklmnopqrstuvwxy" * (length // 25 + 1))[:length]


def _around(*lengths: int) -> list[int]:
    return sorted({length + step for length in lengths for step in (-1, 0, 1)})


def input_kinds(library: Library) -> Iterator[tuple[str, list[Case]]]:
    """The kinds about what is signed, and under which matrix. A verifier meets them too."""
    scheme, key = library.scheme, plain_key(library.scheme)

    def of_message(about: str, message: bytes) -> Case:
        keys = (scheme.keygen(number.to_bytes(32, "little")) for number in itertools.count(1))
        return _at_once(library, about, (Signing(key, message) for key in keys))

    def of_lengths(*lengths: int) -> list[Case]:
        return [of_message(f"a message of {n} bytes", letters(n)) for n in lengths]

    def with_context(about: str, context: bytes) -> Case:
        return _at_once(library, about, _numbered(library, key, context))

    def with_contexts(*lengths: int) -> list[Case]:
        return [with_context(f"a context of {n} bytes", letters(n)) for n in lengths]

    if library.interface == "mu":
        yield "mu of one byte", [of_message(f"mu is all {x}", bytes([x]) * 64) for x in (0, 255)]
    else:
        ends = _PREHASH_ENDS if library.prehash else _BLOCK_ENDS
        yield "an empty message", of_lengths(0)
        yield "messages at a block's end", of_lengths(*range(1, 9), *_around(*ends))
        yield "a long message", of_lengths(*_around(2**8), 8192)
        yield "a message of 64 KiB", of_lengths(*_around(2**16), 2**17 + 1)
        yield "a context", with_contexts(1, 3)
        yield "long contexts", with_contexts(*_around(70, 128), 254, 255)
        odd = (b"\0\n\xff\0", b" \r\n", bytes(range(255, 0, -1)))
        cases = [make("not text", data) for make in (of_message, with_context) for data in odd]
        yield "bytes that are not text", cases
    for name, keys in rare_keys(scheme, "any"):
        yield name, [_at_once(library, about, _numbered(library, keys[about])) for about in keys]


def ordinary(library: Library, rnd: bytes | None = None) -> Case:
    """A signature in which nothing rare happens."""
    about = "the first attempt is accepted" if rnd is None else f"rnd is {rnd.hex()}"
    return _at_once(library, about, _numbered(library, plain_key(library.scheme)), rnd)


def _candidates(library: Library) -> list[Signing]:
    scheme = library.scheme
    if not library.has_stored_messages:
        return list(itertools.islice(_numbered(library, plain_key(scheme)), _SEARCHED))
    rows = [row for purpose, row in stored(scheme).items() if purpose.startswith("messages")]
    keys = [(scheme.keygen(seed), texts) for seed, texts in rows]
    return [Signing(key, library.message(key._tr, text)) for key, texts in keys for text in texts]


def _loop_kinds(library: Library) -> Iterator[Named]:
    """A signer that draws its own rnd cannot be led to any event, so its kinds have no cases."""
    if signings := [] if library.draws_rnd else _candidates(library):
        sightings.watch(library, signings, library.rnd)
    for name, chosen in sightings.cover(signings).items():
        abouts = ("; ".join(text for kind, text in one.events if kind == name) for one in chosen)
        cases = [signed(library, about, one) for about, one in zip(abouts, chosen, strict=True)]
        yield name, cases, *{kind for one in chosen for kind in one.targets}


def _crafted_ct0(library: Library, plain: Case) -> list[Case]:
    """The ordinary case with other t0, each of which gives one coefficient of c t0 its value.

    No seed gives such a key. The attempt stays the same, because it depends on t0 only through tr.
    """
    scheme, (key, mu) = library.scheme, library.key_and_mu(plain)
    c = key.trace(mu, rnd=library.rnd, interface="mu")[0].values["c"]
    places, bound = np.flatnonzero(c), scheme.gamma2

    def case(i: int, j: int, value: int) -> Case:
        t0 = np.zeros((scheme.k, N), np.int32)
        shares = (value + np.arange(scheme.tau)) // scheme.tau  # which add up to `value`
        t0[i, j - places] = np.where(places > j, -1, 1) * c[places] * shares
        packed = kernels.pack(t0, scheme.d, 2 ** (scheme.d - 1)).tobytes()
        crafted = scheme.private_key(key.expanded_bytes()[: -len(packed)] + packed)
        about = f"in attempt 1, (c t0)[{i}][{j}] is {value}"
        return signed(library, about, Signing(crafted, plain.arguments["message"]))

    everywhere = list(forging.places(scheme.k))
    return [
        replace(case(0, 0, 0), declining_answer=plain.expected),
        *(case(i, j, sign * (bound - 1)) for i, j, sign in everywhere[::17]),
        *(case(i, j, sign * bound) for i, j, sign in everywhere),
    ]


def random_cases(library: Library, count: int, chance: random.Random) -> Iterable[Case]:
    """Arbitrary keys, messages, contexts and rnd."""
    has_context = library.is_external and "context" not in library.lacks
    is_fixed = "rnd" in library.lacks and not library.draws_rnd
    for _ in range(count):
        key, rnd = library.scheme.keygen(chance.randbytes(32)), chance.randbytes(32)
        text, context = (chance.randbytes(chance.randrange(1, most)) for most in (300, 256))
        one = Signing(key, library.message(key._tr, text), context if has_context else b"")
        yield signed(library, "an arbitrary input", one, None if is_fixed else rnd)


def kinds(library: Library, size: int, chance: random.Random) -> Iterator[Named]:
    """From the most basic kind to the rarest."""
    scheme, plain = library.scheme, ordinary(library)
    yield "an ordinary signature", [plain, replace(plain, about="the same input again")]
    rnds = [] if library.draws_rnd else [SOME_RND, bytes(31) + b"\1", b"\xff" * 32]
    yield "hedged signing", [ordinary(library, rnd) for rnd in rnds]
    yield from input_kinds(library)
    given = [plain.arguments | {"context": letters(n)} for n in LONG_CONTEXTS]
    refused = [Case("the context is too long", g, b"", plain.key_seed, True) for g in given]
    yield "a signature after a refusal", [replace(plain, before=refused[0])]
    yield "a context of 256 bytes", refused
    can_fail_on_ct0 = scheme.tau * 2 ** (scheme.d - 1) >= scheme.gamma2
    yield from (k for k in _loop_kinds(library) if can_fail_on_ct0 or k[0] != sightings.CT0)
    if can_fail_on_ct0:
        yield "ct0 on its bound, with a crafted t0", _crafted_ct0(library, plain)
    if library.draws_rnd:
        # So many show, 99 times in 100, a bound on r0 that is loose by 1.
        count = math.ceil(math.log(100) * scheme.gamma2 / (N * scheme.k))
        many = itertools.islice(_numbered(library, plain_key(scheme)), 1000, 1000 + count)
        cases = [signed(library, "an arbitrary mask", one, chance.randbytes(32)) for one in many]
        yield "many signatures under one key", cases
    yield "random inputs", random_cases(library, size, chance)
