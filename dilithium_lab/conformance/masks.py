"""Grading a signer that draws its own rnd, by working out each signature's mask from the key."""

from typing import NamedTuple

import numpy as np

from dilithium_lab.conformance.cases import Case
from dilithium_lab.conformance.library import ZERO_RND, Library
from dilithium_lab.core.binding.errors import InvalidSignature
from dilithium_lab.core.primitives import kernels

_SIGMAS = 8  # A right signer passes this in all but about one in 10^13 signatures.


class Objection(NamedTuple):
    """What is wrong with an answer. Without a `fault`, that of its kind is the likely one."""

    detail: str
    fault: str | None = None


class Masks:
    """Looks at the signatures of one run, and remembers their masks."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._seen: set[bytes] = set()

    def judge(self, case: Case, signature: bytes) -> Objection | None:
        """None if Algorithm 7 can give the signature, from a mask that looks fresh."""
        scheme, (key, mu) = self._library.scheme, self._library.key_and_mu(case)
        try:
            key.public_key().verify_mu(signature, mu)
        except InvalidSignature as error:
            loose = "the check on z is missing or loose" if error.reason == "norm" else None
            return Objection(f"the signature does not verify: {error}", loose)
        c_tilde, z, _ = scheme.decode_signature(signature)
        c, parts = kernels.sample_in_ball(scheme, c_tilde), key._parts()
        cs1, cs2, ct0 = (kernels.multiply(c, secret) for secret in (parts.s1, parts.s2, parts.t0))
        y = z - cs1
        w = kernels.inverse_ntt(kernels.dot(key.A_hat, kernels.ntt(y)))
        norms = {
            "r0": (kernels.decompose(scheme, w - cs2)[1], scheme.gamma2 - scheme.beta),
            "c t0": (ct0, scheme.gamma2),
        }
        for name, (values, bound) in norms.items():
            if (norm := np.abs(values).max()) >= bound:
                detail = f"the signature verifies, but |{name}| reaches {norm}, not below {bound}"
                return Objection(detail, f"the check on {name} is missing or loose")
        ones = ((scheme.gamma1 - y).reshape(-1, 1) >> np.arange(scheme.z_bits) & 1).sum(axis=0)
        if (skewed := np.abs(2 * ones - y.size) > _SIGMAS * y.size**0.5).any():
            detail = f"bit {skewed.argmax()} is 1 in {ones[skewed][0]} of its {y.size} coefficients"
            return Objection(detail, "the mask is not uniform, which gives away the key")
        # 32 coefficients do not recur by chance. FIPS 204 allows rnd = 0, which repeats itself.
        pieces = [piece.tobytes() for piece in y.reshape(-1, 32)]
        is_fresh = len(set(pieces) - self._seen) == len(pieces)
        self._seen.update(pieces)
        if is_fresh or signature in (case.expected, key.sign_mu(mu, rnd=ZERO_RND)):
            return None
        fault = "a mask is used again: rnd is stuck, or the mask seed or its counter is wrong"
        return Objection("part of the signature's mask has occurred before", fault)
