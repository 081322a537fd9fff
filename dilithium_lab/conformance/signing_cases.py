"""The cases for signing.

A case that aims at something other than a rejection is accepted at its first attempt. So a wrong
check fails its own kind, and not those about contexts or samplers as well.
"""

import dataclasses
import itertools
import random
from collections.abc import Iterable, Iterator

import numpy as np

from dilithium_lab.conformance.cases import Case, Kind, rare_inputs
from dilithium_lab.conformance.key_cases import MATRIX
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.loop.trace import Attempt
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives import kernels

ZERO_RND = bytes(32)
_BLOCK = 136  # of SHAKE256, which takes tr and two bytes of prefix before the message
_FILLS_BLOCK = _BLOCK - 64 - 2
_LONGEST_MESSAGE = 8192  # that ACVP allows
Input = tuple[PrivateKey, bytes]


def signed(
    about: str, key: PrivateKey, message: bytes, context: bytes = b"", rnd: bytes = ZERO_RND
) -> Case:
    """The case of signing that."""
    arguments = {
        "expanded_private_key": key.expanded_bytes(),
        "message": message,
        "context": context,
        "rnd": rnd,
    }
    return Case(about, arguments, key.sign(message, context, rnd=rnd), key._seed)


def is_uneventful(scheme: Scheme, attempt: Attempt) -> bool:
    """Whether it is accepted, and on none of the edges that have kinds of their own."""
    if not attempt.accepted:
        return False
    values = attempt.values
    return bool(
        attempt.norm_z < scheme.gamma1 - scheme.beta - 1
        and attempt.norm_r0 < scheme.gamma2 - scheme.beta - 1
        and attempt.hint_weight < scheme.omega
        and values["h"].any(axis=1).all()
        and (np.abs(values["u"] + values["ct0"]) != scheme.gamma2).all()
    )


def _at_once(
    about: str, inputs: Iterable[Input], context: bytes = b"", rnd: bytes = ZERO_RND
) -> Case:
    """The first of the inputs whose first attempt is uneventful."""
    key, message = next(
        (key, message)
        for key, message in inputs
        if is_uneventful(key.scheme, key.trace(message, context, rnd=rnd)[0])
    )
    return signed(about, key, message, context, rnd)


def _any_message(key: PrivateKey) -> Iterator[Input]:
    return ((key, b"%d" % number) for number in itertools.count())


def _any_key(scheme: Scheme, message: bytes) -> Iterator[Input]:
    return ((scheme.keygen(n.to_bytes(32, "little")), message) for n in itertools.count(1))


def _letters(length: int) -> bytes:
    return bytes(itertools.islice(itertools.cycle(b"abcdefghijklmnopqrstuvwxy"), length))


def input_kinds(scheme: Scheme) -> Iterator[Kind]:
    """The kinds about what is signed, and under which matrix. A verifier meets them too."""
    rare = rare_inputs(scheme)
    key = rare["plain_key"][0]

    def of_length(length: int) -> Case:
        return _at_once(f"a message of {length} bytes", _any_key(scheme, _letters(length)))

    def with_context(length: int) -> Case:
        return _at_once(f"a context of {length} bytes", _any_message(key), _letters(length))

    yield Kind("an empty message", "an empty message is mishandled", [of_length(0)])
    ends = (_FILLS_BLOCK, _BLOCK, _FILLS_BLOCK + _BLOCK)
    yield Kind(
        "messages at a block's end",
        "SHAKE256 absorbs or pads wrongly where its input ends at a block's end, or crosses it",
        [of_length(end + step) for end in ends for step in (-1, 0, 1)],
    )
    yield Kind(
        "a long message",
        "a long message is cut short, or its length overflows",
        [of_length(_LONGEST_MESSAGE)],
        needs=("messages at a block's end",),
    )
    yield Kind(
        "a context",
        "the context is left out or misplaced: M' is 0, the context's length, the context, then M",
        [with_context(1), with_context(3)],
    )
    yield Kind(
        "long contexts",
        "a long context is refused or cut short: up to 255 bytes are allowed",
        [with_context(_FILLS_BLOCK), with_context(128), with_context(255)],
        needs=("a context", "messages at a block's end"),
    )
    yield Kind(
        "bytes that are not text",
        "the message or context is treated as text, as by strlen",
        [
            _at_once("a message with 00, 0A and FF", _any_key(scheme, b"\0\n\xff\0")),
            _at_once("a context with 00, 0A and FF", _any_message(key), b"\0\n\xff\0"),
        ],
        needs=("a context",),
    )
    for name, fault, events in MATRIX:
        cases = [_at_once(about, _any_message(rare[event][0])) for event, about in events.items()]
        yield Kind(name, fault, cases)


def ordinary(scheme: Scheme) -> Case:
    """A signature in which nothing rare happens."""
    key = rare_inputs(scheme)["plain_key"][0]
    return _at_once("the first attempt is accepted", _any_message(key))


def rare_cases(scheme: Scheme, **events: str) -> list[Case]:
    """The cases of those stored events that the scheme can reach."""
    rare = rare_inputs(scheme)
    return [signed(about, *rare[event]) for event, about in events.items() if event in rare]


def _norm_kinds(scheme: Scheme, name: str, bound: str) -> Iterator[Kind]:
    def both_signs(where: str, about: str) -> list[Case]:
        sides = {"plus": "a positive", "minus": "a negative"}
        events = {
            f"{name}_{where}_{side}": f"in the first attempt, {sign} coefficient of {name} {about}"
            for side, sign in sides.items()
        }
        return rare_cases(scheme, **events)

    beyond = f"{name} beyond its bound"
    yield Kind(
        beyond,
        f"the check on {name} is missing, looks at one sign only, or has the wrong bound",
        both_signs("beyond", f"is beyond {bound}"),
    )
    yield Kind(
        f"{name} on its bound",
        f"the check on {name} has > for >=: a norm equal to {bound} must be rejected",
        both_signs("on_bound", f"has the size {bound}"),
        needs=(beyond,),
    )
    yield Kind(
        f"{name} just inside its bound",
        f"the check on {name} is too strict: a norm of {bound} - 1 must pass",
        both_signs("inside", f"has the size {bound} - 1"),
    )
    about = f"in the first attempt, only the last coefficient of {name} is beyond {bound}"
    yield Kind(
        f"{name} beyond its bound at the end",
        f"the check on {name} leaves out the last polynomial or its last coefficient",
        rare_cases(scheme, **{f"{name}_last": about}),
        needs=(beyond,),
    )


def _hint_kinds(scheme: Scheme) -> Iterator[Kind]:
    yield Kind(
        "too many hints",
        "the hints are not counted against omega, or those of a rejected attempt stay behind",
        rare_cases(scheme, hints_beyond="the first attempt has more than omega + 1 hints"),
    )
    yield Kind(
        "omega + 1 hints",
        "the count of hints is off by one: omega + 1 must be rejected",
        rare_cases(scheme, hints_omega_plus_1="the first attempt has omega + 1 hints"),
        needs=("too many hints",),
    )
    yield Kind(
        "exactly omega hints",
        "the count of hints has >= for >: exactly omega must pass",
        rare_cases(scheme, hints_omega="the first attempt has omega hints"),
    )
    yield Kind(
        "a polynomial without hints",
        "the encoding of hints mishandles a polynomial that has none",
        rare_cases(
            scheme,
            hints_first_empty="the first polynomial of h is zero",
            hints_last_empty="the last polynomial of h is zero",
        ),
    )
    yield Kind(
        "MakeHint at gamma2",
        "MakeHint is wrong where w0 - c s2 + c t0 is gamma2 or -gamma2",
        rare_cases(
            scheme,
            makehint_plus="w0 - c s2 + c t0 has gamma2, which sets no hint",
            makehint_minus="w0 - c s2 + c t0 has -gamma2 where w1 is not 0, which sets a hint",
            makehint_minus_w1_zero="w0 - c s2 + c t0 has -gamma2 where w1 is 0, which sets no hint",
        ),
    )


def _with_ct0(key: PrivateKey, message: bytes, value: int) -> PrivateKey:
    """The key with another t0, for which the first attempt's c t0 ends in `value`.

    No seed gives such a key. The attempt stays the same, because it depends on t0 only through tr.
    """
    scheme, c = key.scheme, key.trace(message)[0].values["c"]
    places, t0 = np.flatnonzero(c), np.zeros((scheme.k, N), np.int32)
    shares = (value + np.arange(scheme.tau)) // scheme.tau  # which add up to `value`
    t0[-1, N - 1 - places] = c[places] * shares
    packed = kernels.pack(t0, scheme.d, 2 ** (scheme.d - 1)).tobytes()
    return scheme.private_key(key.expanded_bytes()[: -len(packed)] + packed)


def _ct0_kinds(scheme: Scheme) -> Iterator[Kind]:
    if not (natural := rare_cases(scheme, ct0_beyond="an attempt is rejected for c t0 alone")):
        return  # tau 2^(d-1) is below gamma2
    yield Kind(
        "ct0 beyond its bound",
        "the check on c t0 is missing or has the wrong bound",
        natural,
        mixed=True,
    )
    key, plain = rare_inputs(scheme)["plain_key"][0], ordinary(scheme)
    message = plain.arguments["message"]
    control, *edges = (
        signed(f"the first attempt's c t0 has {value}", _with_ct0(key, message, value), message)
        for value in (0, scheme.gamma2 - 1, 1 - scheme.gamma2, scheme.gamma2, -scheme.gamma2)
    )
    yield Kind(
        "ct0 on its bound, with a crafted t0",
        "the check on c t0 is off by one: a norm of gamma2 must be rejected, and gamma2 - 1 pass",
        [dataclasses.replace(control, declining_answer=plain.expected), *edges],
        mixed=True,
        optional=True,  # A signer may refuse a key whose parts disagree, or work t0 out again.
    )


def random_cases(scheme: Scheme, size: int, chance: random.Random) -> list[Case]:
    """Arbitrary keys, messages, contexts and rnd, with the fewest attempts first."""
    cases = []
    for _ in range(size):
        key, rnd = scheme.keygen(chance.randbytes(32)), chance.randbytes(32)
        message, context = (chance.randbytes(chance.randrange(most)) for most in (300, 256))
        attempts = len(key.trace(message, context, rnd=rnd))
        about = f"an arbitrary input, accepted at attempt {attempts}"
        cases.append((attempts, signed(about, key, message, context, rnd)))
    return [case for _, case in sorted(cases, key=lambda pair: pair[0])]


def kinds(scheme: Scheme, size: int, chance: random.Random) -> Iterator[Kind]:
    """From the most basic kind to the rarest."""
    key = rare_inputs(scheme)["plain_key"][0]
    yield Kind(
        "an ordinary signature",
        "signing is wrong throughout: its interface, hashes, samplers, rounding or encodings",
        [ordinary(scheme)],
    )
    yield Kind(
        "hedged signing",
        "rnd is ignored or misplaced: the mask seed is H(K || rnd || mu)",
        [_at_once("rnd is not zero", _any_message(key), rnd=bytes(range(1, 33)))],
    )
    yield from input_kinds(scheme)
    yield from _norm_kinds(scheme, "z", "gamma1 - beta")
    yield from _norm_kinds(scheme, "r0", "gamma2 - beta")
    yield from _hint_kinds(scheme)
    yield Kind(
        "several events in one signature",
        "something is carried from a rejected attempt into the next",
        rare_cases(
            scheme,
            several_with_z="rejections for z, r0 and hints, one of them with z on its bound",
            several_with_r0="rejections for z, r0 and hints, one of them with r0 on its bound",
        ),
        mixed=True,
    )
    yield Kind(
        "a long run",
        "the loop gives up too soon: FIPS 204 allows no cap below 814 attempts",
        rare_cases(scheme, long_run="more than 32 attempts"),
        mixed=True,
    )
    yield Kind(
        "the mask counter past 255",
        "the mask counter kappa loses its second byte, or the loop gives up too soon",
        rare_cases(
            scheme,
            counter_across_255="the accepted attempt's nonces run across 255",
            counter_past_255="the accepted attempt's nonces are all past 255",
        ),
        mixed=True,
    )
    yield from _ct0_kinds(scheme)
    yield Kind(
        "random inputs",
        "signing is wrong for some inputs: SampleInBall, an overflow, or state kept between calls",
        random_cases(scheme, size, chance),
        mixed=True,
    )
