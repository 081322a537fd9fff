"""What a wrong answer shows, in words."""

import hashlib

from dilithium_lab.conformance.cases import Answer, Case
from dilithium_lab.conformance.library import ZERO_RND, Library
from dilithium_lab.core.binding.errors import InvalidSignature
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives import encodings, messages
from dilithium_lab.core.sets.margins import margins
from dilithium_lab.formats import byte_order


def describe(library: Library, case: Case, answer: Answer) -> str:
    """`answer` differs from the expected one."""
    if case.expected == b"":
        return "it gave a signature, and should have refused"
    if isinstance(answer, bool):
        return "accepted an invalid signature" if answer else "refused a valid signature"
    right = case.expected[0] if isinstance(case.expected, tuple) else case.expected
    given = answer[0] if isinstance(answer, tuple) else answer
    if isinstance(right, bytes) and (order := byte_order.recognise(right, given)):
        return f"it has the right {order}"
    if "rnd" in case.arguments and isinstance(answer, bytes):
        return _about_signature(library, case, answer)
    if isinstance(answer, tuple):
        return _about_keys(library.scheme, case, *answer)
    if isinstance(case.expected, tuple):
        return "keygen must return two values: the public and the expanded private key"
    key = library.scheme.keygen(case.key_seed).expanded_bytes()
    return _about_keys(library.scheme, case, answer, key)


def _about_keys(scheme: Scheme, case: Case, public: bytes, private: bytes) -> str:
    sizes = scheme.public_key_bytes, scheme.private_key_bytes
    if (len(public), len(private)) != sizes:
        return (
            f"the public and the expanded private key have {len(public)} and {len(private)} bytes, "
            f"and should have {sizes[0]} and {sizes[1]}"
        )
    if public[:32] == hashlib.shake_256(case.arguments["seed"]).digest(32):
        return "the seed is expanded without the bytes k and l, as before the final FIPS 204"
    key = scheme.keygen(case.key_seed)
    theirs = _key_parts(scheme, public, private)
    ours = _key_parts(scheme, key.public_key().public_bytes_raw(), key.expanded_bytes())
    first = next(name for name in ours if ours[name] != theirs[name])
    return f"the first part of the key that differs is {first}"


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


def verifies(library: Library, case: Case, signature: object) -> bool:
    """Whether the answer to a signing case, whose key is not crafted, is a valid signature."""
    key, mu = library.key_and_mu(case)
    try:
        key.public_key().verify_mu(signature if isinstance(signature, bytes) else b"", mu)
    except InvalidSignature:
        return False
    return True


def _about_signature(library: Library, case: Case, signature: bytes) -> str:
    scheme, (key, mu) = library.scheme, library.key_and_mu(case)
    if len(signature) != scheme.signature_bytes:
        return f"the signature has {len(signature)} bytes, and should have {scheme.signature_bytes}"
    _, message, _, rnd = case.arguments.values()
    trace = key.trace(mu, rnd=rnd, interface="mu")
    theirs = encodings.signature_parts(scheme, signature)
    for number, attempt in enumerate(trace, start=1):
        if attempt.values["c_tilde"] != theirs.c_tilde:
            continue
        if not attempt.accepted:
            why = margins(scheme, attempt.values)[attempt.outcome].text
            return f"accepted attempt {number}, though {why}"
        if (theirs.z == attempt.values["z"]).all():
            return "c_tilde and z are right, but the hints differ"
        return "c_tilde is right, but z differs"
    others = {
        "rnd is ignored": (mu, ZERO_RND),
        "the context is ignored": (library.mu(key._tr, message), rnd),
    }
    for name in ("pure", "internal", *messages.PREHASHES):
        other = Library(scheme, name).mu(key._tr, message)
        others[f'the message is signed as by interface="{name}"'] = other, rnd
    for how, (other, given) in others.items():
        if key.sign_mu(other, rnd=given) == signature:
            return how
    which = f"it is not that of attempt {len(trace)}, the first that passes, nor of an earlier one"
    if case.key_seed is None:
        return which
    if verifies(library, case, signature):
        return f"{which}. It is valid: that attempt was rejected, or the masks or rnd are others"
    return f"{which}. It does not verify"
