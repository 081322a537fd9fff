"""Keys and signatures as arrays. csrc/scheme/encoding.h has the layouts.

The functions that give parts refuse nothing, so that a diagnosis can look at anything."""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dilithium_lab._checks import as_bytes
from dilithium_lab.core.binding.arrays import Polys, call, within
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.binding.native import lib
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.primitives import kernels
from dilithium_lab.core.sets.parameters import Parameters, c_params


class PrivateParts(NamedTuple):
    rho: bytes
    K: bytes
    tr: bytes
    s1: Polys
    s2: Polys
    t0: Polys


class SignatureParts(NamedTuple):
    c_tilde: bytes  # in round 2, the encoding of c
    z: Polys
    hint_bytes: bytes


class Signature(NamedTuple):
    """In round 2, c_tilde is the encoding of c."""

    c_tilde: bytes
    z: Polys
    h: Polys


def _cut(data: bytes, *lengths: int) -> list[bytes]:
    """Pieces of those lengths, and the rest."""
    return [data[start:stop] for start, stop in pairwise([0, *accumulate(lengths), None])]


def _vector(data: bytes, bits: int, top: int = 0) -> Polys:
    return kernels.unpack(data, bits, top).reshape(-1, N)


def private_parts(scheme: Parameters, expanded: bytes) -> PrivateParts:
    """FIPS 204, Algorithm 25."""
    p = c_params(scheme)
    rho, key, tr, packed, t0 = _cut(expanded, 32, 32, p.tr_bytes, 32 * (p.l + p.k) * p.eta_bits)
    s1, s2 = np.split(_vector(packed, p.eta_bits, p.eta), [p.l])
    return PrivateParts(rho, key, tr, s1, s2, _vector(t0, p.d, 2 ** (p.d - 1)))


def public_parts(scheme: Parameters, raw: bytes) -> tuple[bytes, Polys]:
    """Algorithm 23: rho and t1."""
    return raw[:32], _vector(raw[32:], scheme.t1_bits)


def signature_parts(scheme: Parameters, signature: bytes) -> SignatureParts:
    """Algorithm 27, with the hints left encoded."""
    p = c_params(scheme)
    z_bytes = 32 * p.l * p.z_bits
    if scheme.generation == "round2":
        z, hint_bytes, c_tilde = _cut(signature, z_bytes, p.omega + p.k)
    else:
        c_tilde, z, hint_bytes = _cut(signature, p.c_tilde_bytes, z_bytes)
    return SignatureParts(c_tilde, _vector(z, p.z_bits, p.mask_top), hint_bytes)


def hint_rows(scheme: Parameters, hint_bytes: bytes) -> list[bytes]:
    """The positions that the encoding lists for each polynomial of h."""
    return [hint_bytes[start:stop] for start, stop in pairwise([0, *hint_bytes[scheme.omega :]])]


def hints(scheme: Parameters, hint_bytes: bytes) -> Polys:
    """Algorithm 21, for a valid encoding."""
    h = np.zeros((scheme.k, N), np.int32)
    for row, positions in enumerate(hint_rows(scheme, hint_bytes)):
        h[row, list(positions)] = 1
    return h


def encode_w1(scheme: Parameters, w1: Polys) -> bytes:
    """Algorithm 28."""
    return kernels.pack(w1, scheme.w1_bits).tobytes()


def encode(config: Configuration, c_tilde: bytes, z: ArrayLike, h: ArrayLike) -> bytes:
    """See `Scheme.encode_signature`."""
    p = c_params(config.scheme)
    challenge = as_bytes(c_tilde, "c_tilde", p.c_tilde_bytes)
    response = within(z, "z", p.mask_top - 2**p.z_bits + 1, p.mask_top)
    bits = within(h, "h", 0, 1)
    for name, array, rank in (("z", response, p.l), ("h", bits, p.k)):
        if array.shape != (rank, N):
            raise ValueError(f"{name} must have the shape {(rank, N)}, got {array.shape}")
    if bits.sum() > p.omega:
        raise ValueError(f"h has {bits.sum()} ones, and a signature holds {p.omega}")
    maps = np.packbits(bits, axis=-1, bitorder="little")
    out = np.empty(config.signature_bytes, np.uint8)
    call(lib.dl_encode_parts, config.c, out, challenge, response, maps)
    return out.tobytes()


def decode(config: Configuration, signature: bytes) -> Signature:
    """See `Scheme.decode_signature`."""
    scheme = config.scheme
    signature = as_bytes(signature, f"a {scheme.name} signature", scheme.signature_bytes)
    c_tilde, z, hint_bytes = signature_parts(scheme, signature)
    decoded = Signature(c_tilde, z, hints(scheme, hint_bytes))
    if decoded.h.sum() > scheme.omega or encode(config, *decoded) != signature:
        raise ValueError("the signature's hints are not in their one valid encoding")
    return decoded
