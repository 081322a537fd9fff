"""What a wrong answer shows, in words."""

import hashlib

from dilithium_lab.conformance.cases import Answer, Case
from dilithium_lab.conformance.signing_cases import ZERO_RND
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives import encodings
from dilithium_lab.core.sets.margins import margins
from dilithium_lab.formats import byte_order


def describe(scheme: Scheme, case: Case, answer: Answer) -> str:
    """`answer` has the type of the expected one, and differs from it."""
    if isinstance(answer, bool):
        return "accepted an invalid signature" if answer else "refused a valid signature"
    right = case.expected[0] if isinstance(case.expected, tuple) else case.expected
    given = answer[0] if isinstance(answer, tuple) else answer
    if isinstance(right, bytes) and (order := byte_order.recognise(right, given)):
        return f"it has the right {order}"
    if isinstance(answer, tuple):
        return _about_keys(scheme, case, *answer)
    return _about_signature(scheme, case, answer)


def _about_keys(scheme: Scheme, case: Case, public: bytes, private: bytes) -> str:
    sizes = scheme.public_key_bytes, scheme.private_key_bytes
    if (len(public), len(private)) != sizes:
        return (
            f"the public and the expanded private key have {len(public)} and {len(private)} bytes, "
            f"and should have {sizes[0]} and {sizes[1]}"
        )
    if public[:32] == hashlib.shake_256(case.arguments["seed"]).digest(32):
        return "the seed is expanded without the bytes k and l, as before the final FIPS 204"
    assert isinstance(case.expected, tuple)
    theirs, ours = _key_parts(scheme, public, private), _key_parts(scheme, *case.expected)
    return (
        f"the first part of the key that differs is {next(n for n in ours if ours[n] != theirs[n])}"
    )


def _key_parts(scheme: Scheme, public: bytes, private: bytes) -> dict[str, bytes]:
    """In the order in which they are computed."""
    parts = encodings.private_parts(scheme, private)
    vectors = {"s1": parts.s1, "s2": parts.s2, "t0": parts.t0}
    return {
        "rho": public[:32] + parts.rho,
        "K": parts.K,
        **{f"{n}[{i}]": row.tobytes() for n, rows in vectors.items() for i, row in enumerate(rows)},
        "t1": public,
        "tr": parts.tr,
    }


def _about_signature(scheme: Scheme, case: Case, signature: bytes) -> str:
    if len(signature) != scheme.signature_bytes:
        return f"the signature has {len(signature)} bytes, and should have {scheme.signature_bytes}"
    expanded, message, context, rnd = case.arguments.values()
    key = scheme.private_key(expanded)
    trace, theirs = (
        key.trace(message, context, rnd=rnd),
        encodings.signature_parts(scheme, signature),
    )
    for number, attempt in enumerate(trace, start=1):
        if attempt.values["c_tilde"] != theirs.c_tilde:
            continue
        if not attempt.accepted:
            why = margins(scheme, attempt.values)[attempt.outcome].text
            return f"accepted attempt {number}, though {why}"
        if (theirs.z == attempt.values["z"]).all():
            return "c_tilde and z are right, but the hints differ"
        return "c_tilde is right, but z differs"
    return _other_signing(key, signature, message, context, rnd) or (
        f"the signature is not that of attempt {len(trace)}, the first that passes, nor of an "
        f"earlier one{_validity(scheme, case, signature)}"
    )


def _other_signing(
    key: PrivateKey, signature: bytes, message: bytes, context: bytes, rnd: bytes
) -> str | None:
    others = {
        "rnd is ignored": key.sign(message, context, rnd=ZERO_RND),
        "the context is ignored": key.sign(message, rnd=rnd),
        "the message is signed with no prefix, as by the internal interface": key.sign_internal(
            message, rnd=rnd
        ),
    }
    return next((how for how, other in others.items() if other == signature), None)


def _validity(scheme: Scheme, case: Case, signature: bytes) -> str:
    if case.key_seed is None:
        return ""
    public, given = scheme.keygen(case.key_seed).public_key(), case.arguments
    if public.verify_many([signature], [given["message"]], given["context"], threads=1)[0]:
        return ". It is valid: that attempt was rejected, or the masks or rnd are others"
    return ". It does not verify"
