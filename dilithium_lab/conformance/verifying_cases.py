"""The cases for verifying: valid signatures at every edge, and some that break exactly one rule."""

import dataclasses
import random
from collections.abc import Iterable, Iterator

import numpy as np

from dilithium_lab.conformance import signing_cases
from dilithium_lab.conformance.cases import Case, Kind, rare_inputs
from dilithium_lab.conformance.forging import MESSAGE, Forger, Rows, encode_hints, encode_z
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives import encodings

_FORGED = "a key with t1 = 0"
_EDGE_HINTS = "hints at their limits"


def _valid(scheme: Scheme, signing: Case) -> Case:
    """The case of verifying what a signing case gives."""
    given = signing.arguments
    assert isinstance(signing.expected, bytes)
    arguments = {
        "public_key": scheme.keygen(signing.key_seed).public_key().public_bytes_raw(),
        "message": given["message"],
        "signature": signing.expected,
        "context": given["context"],
    }
    return Case(signing.about, arguments, True, signing.key_seed)


def _spoiled(valid: Case, about: str, **changes: bytes) -> Case:
    key_seed = None if "public_key" in changes else valid.key_seed
    return Case(about, valid.arguments | changes, False, key_seed)


def _flipped(data: bytes, index: int, bit: int = 0) -> bytes:
    changed = bytearray(data)
    changed[index] ^= 1 << bit
    return bytes(changed)


def _forged(forger: Forger, valid: bool, signatures: Iterable[tuple[str, bytes]]) -> list[Case]:
    given = {"public_key": forger.public_key, "message": MESSAGE}
    return [
        Case(about, given | {"signature": signature, "context": b""}, valid)
        for about, signature in signatures
    ]


def _other_input_kinds(scheme: Scheme, forger: Forger, plain: Case) -> Iterator[Kind]:
    key = rare_inputs(scheme)["plain_key"][0]
    public, message, signature, _ = plain.arguments.values()
    yield Kind(
        "another message or key",
        "the challenge is not compared, or it does not cover all of the message and the key",
        [
            _spoiled(plain, "the message is changed", message=_flipped(message, -1)),
            _spoiled(plain, "the message has a zero byte more", message=message + b"\0"),
            _spoiled(plain, "t1 is changed", public_key=_flipped(public, -1)),
            _spoiled(plain, "z is changed", signature=_flipped(signature, scheme.c_tilde_bytes)),
        ],
    )
    under_a = _valid(scheme, signing_cases.signed("", key, b"b", b"a"))
    internal = key.sign_internal(message, deterministic=True)
    yield Kind(
        "another context or interface",
        "the verifier ignores the context, or falls back on another interface",
        [
            _spoiled(plain, "it was signed with no context", context=b"a"),
            _spoiled(under_a, "it was signed with a context", context=b""),
            _spoiled(under_a, "the context is moved into the message", context=b"", message=b"ab"),
            _spoiled(plain, "it was signed through the internal interface", signature=internal),
        ],
    )
    wrapped = key.sign(bytes(256) + message, deterministic=True)
    about = "it is valid if the context's length wraps to 0"
    too_long = _spoiled(plain, about, context=bytes(256), signature=wrapped)
    yield Kind(
        "a context of 256 bytes",
        "a context longer than 255 bytes is not refused",
        [dataclasses.replace(too_long, may_raise=True)],
        optional=True,  # ACVP has no such case, so a device may have no way to take it.
    )
    cut = forger.signature(rows=[[]] * scheme.k)[:-1]
    yield Kind(
        "a wrong length",
        "the signature's length is not checked",
        [
            _spoiled(plain, "a valid signature and a zero byte", signature=signature + b"\0"),
            _spoiled(plain, "a valid signature less its last byte", signature=signature[:-1]),
            *_forged(forger, False, [("a valid signature less its last byte, which is 0", cut)]),
            _spoiled(plain, "an empty signature", signature=b""),
        ],
    )


def _from_rejected_attempt(scheme: Scheme, event: str, about: str) -> Case:
    """What a signer without the check on z gives for that stored input."""
    key, message = rare_inputs(scheme)[event]
    values = key.trace(message)[0].values
    hint_bytes = encode_hints(scheme, [np.flatnonzero(row).tolist() for row in values["h"]])
    signature = values["c_tilde"] + encode_z(scheme, values["z"]) + hint_bytes
    return _spoiled(
        _valid(scheme, signing_cases.signed("", key, message)), about, signature=signature
    )


def _z_kinds(scheme: Scheme, forger: Forger) -> Iterator[Kind]:
    bound = scheme.gamma1 - scheme.beta

    def forged(valid: bool, places: Iterable[tuple[int, int, int]]) -> list[Case]:
        made = ((f"z[{i}][{j}] is {value}", forger.with_z(i, j, value)) for i, j, value in places)
        return _forged(forger, valid, made)

    inside = signing_cases.rare_cases(
        scheme, z_inside_plus=f"z has {bound - 1}", z_inside_minus=f"z has {1 - bound}"
    )
    yield Kind(
        "z just inside its bound",
        "the verifier's check on z is too strict: a norm of gamma1 - beta - 1 is valid",
        [_valid(scheme, case) for case in inside],
        needs=(_EDGE_HINTS,),
    )
    beyond = "z beyond its bound"
    yield Kind(
        beyond,
        "the verifier skips the bound on z, looks at one sign only, or has the wrong bound",
        forged(
            False, [(0, 1, v) for v in (bound + 1, -bound - 1, scheme.gamma1, 1 - scheme.gamma1)]
        ),
        needs=(_FORGED,),
    )
    everywhere = "z beyond its bound in each polynomial"
    yield Kind(
        everywhere,
        "the verifier's check on z leaves out a polynomial or a coefficient",
        forged(
            False, [(i, j, (-1) ** j * (bound + 1)) for i in range(scheme.l) for j in (0, N - 1)]
        ),
        needs=(_FORGED, beyond),
    )
    yield Kind(
        "z on its bound",
        "the verifier's check on z has > for >=: a norm equal to gamma1 - beta must be refused",
        [
            _from_rejected_attempt(scheme, "z_on_bound_plus", f"z has {bound}"),
            _from_rejected_attempt(scheme, "z_on_bound_minus", f"z has {-bound}"),
        ],
        needs=(beyond, everywhere),
    )


def _valid_hint_kinds(scheme: Scheme, forger: Forger) -> Iterator[Kind]:
    k, omega, gamma2 = scheme.k, scheme.omega, scheme.gamma2
    none: Rows = [[]] * (k - 1)
    layouts: dict[str, Rows] = {
        "no hints at all": [*none, []],
        "hints at the positions 0 and 255": [[0, N - 1]] * k,
        "the same position in every polynomial": [[7]] * k,
        "an empty polynomial between two others": [[5], *none[1:], [3]],
        "omega hints, all in the first polynomial": [range(omega), *none],
        "omega hints, all in the last polynomial": [*none, range(N - omega, N)],
    }
    yield Kind(
        _EDGE_HINTS,
        "the decoder of hints refuses or misreads a valid encoding",
        _forged(forger, True, ((a, forger.signature(rows=rows)) for a, rows in layouts.items())),
        needs=(_FORGED,),
    )

    def rounding(hint: bool, values: Iterable[int]) -> list[Case]:
        about = "UseHint({:d}, {}) is needed"
        made = ((about.format(hint, v), forger.with_w(v, hint=hint)) for v in values)
        return _forged(forger, True, made)

    # Each edge of a range of Decompose: a tie, the next value, and the same at the top of Z_q.
    ties = [gamma2, gamma2 + 1, 3 * gamma2, Q - 1 - gamma2, Q - gamma2]
    edges = "Decompose at its edges"
    yield Kind(
        edges,
        "Decompose is wrong on a tie, or from q - gamma2 on, where the high bits are 0",
        rounding(False, [0, *ties, Q - 1]),
        needs=(_FORGED, _EDGE_HINTS),
    )
    yield Kind(
        "UseHint at its edges",
        "UseHint is wrong where the low bits are 0 or gamma2, or where the high bits wrap around",
        rounding(True, [0, 1, 2 * gamma2 - 1, 2 * gamma2, 2 * gamma2 + 1, *ties, Q - 1]),
        needs=(_FORGED, edges),
    )


def _broken_hint_kinds(scheme: Scheme, forger: Forger, plain: Case) -> Iterator[Kind]:
    k, omega, usual = scheme.k, scheme.omega, forger.rows
    signature = plain.arguments["signature"]
    _, _, real = encodings.signature_parts(scheme, signature)
    first, *rest = encodings.hint_rows(scheme, real)

    def reencoded(about: str, hint_bytes: bytes) -> Case:
        return _spoiled(plain, about, signature=signature[: -len(real)] + hint_bytes)

    def listed(layouts: dict[str, Rows]) -> list[Case]:
        return _forged(forger, False, ((a, forger.signature(rows=r)) for a, r in layouts.items()))

    def edited(about: str, rows: Rows, index: int, value: int) -> list[Case]:
        hint_bytes = bytearray(encode_hints(scheme, rows))
        hint_bytes[index] = value
        made = forger.signature(rows=rows, hint_bytes=bytes(hint_bytes))
        return _forged(forger, False, [(about, made)])

    def kind(name: str, fault: str, cases: list[Case]) -> Kind:
        return Kind(name, f"the decoder of hints {fault}", cases, needs=(_FORGED,))

    swapped = encode_hints(scheme, [[first[1], first[0], *first[2:]], *rest])
    yield kind(
        "hints out of order",
        "accepts positions that are unsorted: they must rise",
        [
            reencoded("the first two positions are swapped", swapped),
            *listed({"the last two positions are swapped": [*usual[:-1], [1, 3, 2]]}),
        ],
    )
    yield kind(
        "a repeated hint",
        "accepts a position that is repeated: they must rise strictly",
        [
            reencoded(
                "the first position is repeated", encode_hints(scheme, [first[:1] + first, *rest])
            ),
            *listed({"the position 0 is repeated": [[0, 0], *usual[1:]]}),
            *listed({"the last position is repeated": [*usual[:-1], [1, N - 1, N - 1]]}),
        ],
    )
    used = sum(map(len, usual))
    yield kind(
        "padding that is not zero",
        "does not check that all of the padding is zero",
        [
            reencoded("the last byte of padding is 1", _flipped(real, omega - 1)),
            *edited("the first byte of padding is 128", usual, used, 128),
            *edited("there are no hints, and the first byte is 1", [[]] * k, 0, 1),
        ],
    )
    # A lax decoder either keeps its index or takes the fallen count for it. Both see the same
    # hints here, as the position that the second counts as padding is 0.
    falling: Rows = [*usual[:-2], [0], []]
    yield kind(
        "a count that falls",
        "accepts a running count of hints that falls",
        [
            *edited("the last count falls by one", falling, -1, sum(map(len, falling)) - 1),
            *edited("the second count falls to 0", [[5], [], [9], *usual[3:]], omega + 1, 0),
        ],
    )
    # A lax decoder reads on into the counts, and takes the first of them as one more position.
    full: Rows = [range(omega - 1), *[[]] * (k - 2), [1]]
    read_on = encode_hints(scheme, full)[:-1] + bytes([omega + 1])
    one_more = forger.signature(rows=[*full[:-1], [1, omega - 1]], hint_bytes=read_on)
    yield kind(
        "a count that overflows",
        "does not check the running counts against omega, and may read past the signature",
        [
            *_forged(forger, False, [("the last count is omega + 1", one_more)]),
            *edited("the last count is 255", usual, -1, 255),
            *edited("the first count is 255", usual, omega, 255),
        ],
    )


def kinds(scheme: Scheme, size: int, chance: random.Random) -> Iterator[Kind]:
    """From the most basic kind to the rarest."""
    plain = _valid(scheme, signing_cases.ordinary(scheme))
    yield Kind(
        "an ordinary signature",
        "verifying is wrong throughout: its interface, hashes, rounding or encodings",
        [plain],
    )
    forger = Forger(scheme, plain.arguments["public_key"][:32])
    forged = forger.signature()
    yield Kind(
        _FORGED,
        "a public key whose t1 is zero is refused or mishandled",
        _forged(forger, True, [("nothing else is rare", forged)]),
    )
    yield from _valid_hint_kinds(scheme, forger)
    for kind in signing_cases.input_kinds(scheme):
        cases = [_valid(scheme, case) for case in kind.cases]
        yield dataclasses.replace(kind, cases=cases, needs=(_EDGE_HINTS, *kind.needs))
    yield from _other_input_kinds(scheme, forger, plain)
    places = dict.fromkeys([scheme.c_tilde_bytes - 1, 0, *range(8, scheme.c_tilde_bytes, 8)])
    yield Kind(
        "a changed byte of c_tilde",
        "the verifier compares only part of c_tilde",
        _forged(forger, False, ((f"byte {n} is changed", _flipped(forged, n, 7)) for n in places)),
        needs=(_FORGED, "another message or key"),
    )
    yield from _z_kinds(scheme, forger)
    yield from _broken_hint_kinds(scheme, forger, plain)
    cases = []
    for signing in signing_cases.random_cases(scheme, size, chance):
        valid = dataclasses.replace(_valid(scheme, signing), about="an arbitrary input")
        at, bit = chance.randrange(scheme.signature_bytes), chance.randrange(8)
        damaged = _flipped(valid.arguments["signature"], at, bit)
        cases += [valid, _spoiled(valid, f"bit {bit} of byte {at} is changed", signature=damaged)]
    yield Kind(
        "random inputs",
        "verifying is wrong for some inputs: SampleInBall, an overflow, or state between calls",
        cases,
        mixed=True,
    )
