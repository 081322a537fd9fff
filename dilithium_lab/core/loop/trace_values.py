"""The intermediate values of FIPS 204, Algorithms 6 to 8, in the order in which they arise.

Those of an attempt are a batch's. Those of key generation and verification follow from the
encodings by the public kernels, so they are there even where the C core never forms them.
"""

import hashlib
from typing import Any, NamedTuple

import numpy as np

from dilithium_lab._names import choose
from dilithium_lab.core.binding.arrays import Polys, centred
from dilithium_lab.core.binding.limits import Q
from dilithium_lab.core.binding.native import ffi, lib
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.loop.batch import LiveBatch
from dilithium_lab.core.loop.record import Record, Request
from dilithium_lab.core.primitives import encodings, kernels
from dilithium_lab.core.primitives.messages import Message
from dilithium_lab.core.sets.parameters import Parameters, c_params

FORMS = ("centred", "mod-q")
Values = dict[str, Any]  # bytes, whole numbers, and arrays whose last axis is a polynomial
_OF_ATTEMPT = """
    y y_hat w_hat w w1 w0 w1_encoded c_tilde c c_hat cs1 cs2 z r0 u
    norm_z norm_r0 norm_u ct0 h norm_ct0 hint_weight
"""


class Observed(NamedTuple):
    """What the signer showed of one attempt."""

    y: Polys
    w0: Polys
    w1: Polys
    c: Polys
    c_tilde: bytes


def chosen_form(form: str) -> str:
    """One of FORMS."""
    return choose(form, (*FORMS, "centered"), "form").replace("centered", "centred")


def in_form(values: Values, form: str = "centred") -> Values:
    """The values, with every coefficient in (-q/2, q/2) or in [0, q)."""
    convert = centred if chosen_form(form) == "centred" else lambda array: array % Q
    return {name: convert(v) if isinstance(v, np.ndarray) else v for name, v in values.items()}


def _hash(length: int, *parts: bytes) -> bytes:
    return hashlib.shake_256(b"".join(parts)).digest(length)


def _rho_prime(scheme: Parameters, xi: bytes) -> bytes:
    """The key does not keep it."""
    end, binding = 32 + scheme.rho_prime_bytes, ffi.new("uint8_t[32]")
    if scheme.generation == "round2" and not scheme.custom:
        return xi[32:end]
    ranks = bytes([scheme.k, scheme.l]) if scheme.generation == "fips204" else b""
    length = lib.dl_keygen_binding(binding, c_params(scheme))
    return _hash(end, xi, ranks, bytes(binding[0:length]))[32:]


def of_keygen(scheme: Parameters, expanded: bytes, xi: bytes | None) -> Values:
    """Algorithm 6. Without the seed, xi and rho' are left out. t0 and tr are the key's own."""
    rho, key, tr, s1, s2, t0 = encodings.private_parts(scheme, expanded)
    a_hat, s1_hat = kernels.expand_a(scheme, rho), kernels.ntt(s1)
    as1_hat = kernels.dot(a_hat, s1_hat)
    as1 = kernels.inverse_ntt(as1_hat)
    t1, _ = kernels.power2round(as1 + s2, scheme.d)
    seeds = {"xi": xi, "rho": rho, "rho_prime": _rho_prime(scheme, xi)} if xi else {"rho": rho}
    return in_form(
        {
            **seeds,
            "K": key,
            "A_hat": a_hat,
            "s1": s1,
            "s2": s2,
            "s1_hat": s1_hat,
            "As1_hat": as1_hat,
            "As1": as1,
            "t": as1 + s2,
            "t1": t1,
            "t0": t0,
            "pk": rho + kernels.pack(t1, scheme.t1_bits).tobytes(),
            "tr": tr,
            "sk": expanded,
        }
    )


def of_attempt(scheme: Parameters, expanded: bytes, seen: Observed) -> Values:
    """One pass through the loop, carried on past any check that fails."""
    record = Record(Request.of_one(Configuration(scheme), expanded, Message(b"", b""), None), 1)
    record.y[0], record.low[0] = seen.y, seen.w0
    record.w1[0] = kernels.pack(seen.w1, scheme.w1_bits).ravel()
    (positions,) = np.nonzero(seen.c)
    record.facts["c_positions"][0, : len(positions)] = positions
    record.facts["c_signs"] = sum(1 << n for n, sign in enumerate(seen.c[positions]) if sign < 0)
    record.facts["c_tilde"][0, : len(seen.c_tilde)] = list(seen.c_tilde)
    a = LiveBatch(record, np.arange(1))
    return {name: _as_traced(a.computed(name)[0]) for name in _OF_ATTEMPT.split()}


def _as_traced(value: Any) -> Any:
    return int(value) if value.ndim == 0 else value.tobytes() if value.dtype == np.uint8 else value


def of_verification(scheme: Parameters, pk: bytes, signature: bytes, mu: bytes, c: Polys) -> Values:
    """Algorithm 8, from the encodings. In round 2 it ends with c' in place of c_tilde'."""
    rho, t1 = encodings.public_parts(scheme, pk)
    c_tilde, z, hint_bytes = encodings.signature_parts(scheme, signature)
    h = encodings.hints(scheme, hint_bytes)
    a_hat = kernels.expand_a(scheme, rho)
    z_hat, c_hat, t1_2d_hat = kernels.ntt(z), kernels.ntt(c), kernels.ntt(t1 << scheme.d)
    az_hat, ct1_2d_hat = kernels.dot(a_hat, z_hat), kernels.pointwise(c_hat, t1_2d_hat)
    w_approx = kernels.inverse_ntt(az_hat - ct1_2d_hat)
    w1_prime = kernels.use_hint(scheme, h, w_approx)
    w1_encoded = encodings.encode_w1(scheme, w1_prime)
    last: Values = (
        {"c_prime": kernels.sample_in_ball(scheme, mu + w1_encoded)}
        if scheme.generation == "round2"
        else {"c_tilde_prime": _hash(scheme.c_tilde_bytes, mu, w1_encoded)}
    )
    return in_form(
        {
            "rho": rho,
            "t1": t1,
            "c_tilde": c_tilde,
            "z": z,
            "h": h,
            "A_hat": a_hat,
            "tr": _hash(scheme.tr_bytes, pk),
            "mu": mu,
            "c": c,
            "z_hat": z_hat,
            "c_hat": c_hat,
            "t1_2d_hat": t1_2d_hat,
            "Az_hat": az_hat,
            "ct1_2d_hat": ct1_2d_hat,
            "w_approx": w_approx,
            "w1_prime": w1_prime,
            "w1_encoded": w1_encoded,
            **last,
            "norm_z": int(np.abs(z).max()),
        }
    )
