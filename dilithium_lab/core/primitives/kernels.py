"""The core's kernels on numpy arrays, for each back end.

A polynomial is a last axis of 256 integers; leading axes are a batch. A seed is bytes, or a uint8
array whose leading axes are a batch too. Results are new int32
arrays with the meaning that FIPS 204 gives them, so no Montgomery factor shows. Values in the NTT
domain are in [0, q), and other coefficients are centred.

Any integer type and layout is accepted, two arguments broadcast, and inputs are never changed.
Where no range is stated, any integer is taken modulo q. Floats raise TypeError. A wrong shape, a
value out of range, or a `backend` or form that the CPU lacks raises ValueError.

>>> import numpy as np
>>> x = np.eye(256, dtype=int)[1]
>>> inverse_ntt(pointwise(ntt(x), ntt(np.roll(x, 254))))[:3].tolist()  # X * X^255 = -1
[-1, 0, 0]
"""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dilithium_lab._checks import as_bytes, whole_number
from dilithium_lab._names import choose
from dilithium_lab.core.binding.arrays import (
    Polys,
    call,
    centred,
    integers,
    padded,
    residues,
    same_shape,
    table,
    within,
)
from dilithium_lab.core.binding.errors import failure
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.binding.native import lib
from dilithium_lab.core.choices.strategies import CHOICES, Strategy
from dilithium_lab.core.sets.parameters import Parameters, c_params

__all__ = [
    "decompose",
    "dot",
    "exceeds",
    "expand_a",
    "expand_mask",
    "expand_s",
    "inverse_ntt",
    "keccak",
    "make_hint",
    "multiply",
    "ntt",
    "pack",
    "pointwise",
    "power2round",
    "reduce_montgomery",
    "reduce_tailored",
    "sample_eta",
    "sample_in_ball",
    "sample_uniform",
    "unpack",
    "use_hint",
]

Seeds = bytes | NDArray[np.uint8]

# The largest input of each, in the order of dl_first_layer.
_FIRST_LAYERS = {"montgomery": Q, "tailored": 2**18, "lazy": 8}
_KECCAK_FORMS = ("single", "lanes", "rows")
_LARGEST_ETA = 7
_LARGEST_T = 2**14
_FOR_SECRETS_ONLY = ("small-ntt", "kronecker", "auto")


def ntt(
    a: ArrayLike,
    *,
    first_layer: str = "montgomery",
    backend: str | None = None,
    ifma: bool | None = None,
) -> Polys:
    """Algorithm 41.

    `first_layer` may be "tailored", for |a| <= 2^18, or "lazy", for |a| <= 8. Neither changes the
    result. `ifma` is that of `reduce_tailored`.
    """
    kernels, layer = table(backend, ifma), choose(first_layer, _FIRST_LAYERS, "first layer")
    limit = _FIRST_LAYERS[layer]
    out = within(centred(residues(a, "a")), f"with a {layer} first layer, a", -limit, limit)
    call(lib.dl_array_ntt, kernels, out.size // N, out, out, list(_FIRST_LAYERS).index(layer))
    call(lib.dl_array_freeze, kernels, out.size // N, out)
    return out


def inverse_ntt(a_hat: ArrayLike, *, backend: str | None = None) -> Polys:
    """Algorithm 42."""
    out = _times(residues(a_hat, "a_hat"), pow(2, -32, Q))  # the kernel multiplies by 2^32
    call(lib.dl_array_inverse_ntt, table(backend), out.size // N, out)
    return centred(out)


def pointwise(a_hat: ArrayLike, b_hat: ArrayLike, *, backend: str | None = None) -> Polys:
    """The product of polynomials in the NTT domain (Algorithm 45). The shapes broadcast."""
    a, b = integers(a_hat, "a_hat"), integers(b_hat, "b_hat")
    return dot(a[..., None, :], b[..., None, :], backend=backend)


def dot(a_hat: ArrayLike, b_hat: ArrayLike, *, backend: str | None = None) -> Polys:
    """Pointwise products summed over the last axis but one: dot(A_hat, y_hat) is Algorithm 48.

    There may be 1 to 13 terms.
    """
    b = _times(residues(b_hat, "b_hat"), 2**32 % Q)  # the kernel divides by 2^32
    a, b = same_shape(residues(a_hat, "a_hat"), b, "a_hat and b_hat")
    if a.ndim < 2 or not 1 <= a.shape[-2] <= lib.DL_MOST_TERMS:
        raise ValueError(
            f"dot needs the shape (..., 1 to {lib.DL_MOST_TERMS}, {N}), got {a.shape}",
        )
    kernels, out = table(backend), np.empty((*a.shape[:-2], N), np.int32)
    call(lib.dl_array_dot, kernels, out.size // N, out, a, b, a.shape[-2])
    call(lib.dl_array_freeze, kernels, out.size // N, out)
    return out


def _times(a: Polys, factor: int) -> Polys:
    return (a.astype(np.int64) * factor % Q).astype(np.int32)


def reduce_montgomery(z: ArrayLike, *, backend: str | None = None) -> Polys:
    """z / 2^32 modulo q, as the kernel leaves it: in (-q, q). Any shape, with |z| < 2^31 q."""
    return _reduce(z, 2**31 * Q - 1, False, table(backend))


def reduce_tailored(z: ArrayLike, *, backend: str | None = None, ifma: bool | None = None) -> Polys:
    """z - q floor(z / 2^23) (Zheng et al., Algorithm 6). Any shape, with |z| <= 2^40.

    On avx512, `ifma` chooses between the two-instruction form and that of AVX-512F. By default it
    is the first, if the CPU has it.
    """
    return _reduce(z, 2**40, True, table(backend, ifma))


def _reduce(z: ArrayLike, limit: int, tailored: bool, kernels: Any) -> Polys:
    values = within(z, "z", -limit, limit, np.int64, None)
    whole = np.pad(values.ravel(), (0, -values.size % N))
    out = np.empty(whole.size, np.int32)
    call(lib.dl_array_reduce, kernels, out.size // N, out, whole, tailored)
    return out[: values.size].reshape(values.shape)


def multiply(
    c: ArrayLike,
    a: ArrayLike,
    method: str = "ntt",
    *,
    reduction: str = "montgomery",
    backend: str | None = None,
) -> Polys:
    """The exact product of a challenge with each polynomial of `a`.

    The leading axes broadcast, so c[:, None] multiplies a vector by each of a batch of challenges.
    `method` and `reduction` take the values of a strategy's `product` and `reduction`. c has at
    most 64 coefficients that are 1 or -1. |a| is at most 2^14, or 7 for the methods that serve
    only s1 and s2: "small-ntt", "kronecker" and "auto".
    """
    strategy = Strategy(product=method, reduction=reduction)
    challenges = within(c, "c", -1, 1)
    weight = int(np.count_nonzero(challenges, axis=-1).max(initial=0))
    if weight > lib.DL_MAX_TAU:
        raise ValueError(f"c must have at most {lib.DL_MAX_TAU} nonzero coefficients, got {weight}")
    limit = _LARGEST_ETA if strategy.product in _FOR_SECRETS_ONLY else _LARGEST_T
    factors = within(a, f"for {strategy.product}, a", -limit, limit)
    bound, tau = int(np.abs(factors).max(initial=1)), max(weight, 1)
    eta = min(bound, _LARGEST_ETA)
    scheme = dataclasses.replace(Parameters._named("ML-DSA-87"), tau=tau, eta=eta, beta=tau * eta)
    index = CHOICES["product"].index(strategy.product)
    arguments = (index, strategy.reduction == "tailored", c_params(scheme), bound)
    kernels, (challenges_each, factors) = table(backend), same_shape(challenges, factors, "c and a")
    # One call serves the last axes, along which the challenge does not change.
    changing = np.flatnonzero(np.array(challenges.shape[:-1]) != 1)
    axes = factors.ndim - challenges.ndim + changing[-1] + 1 if changing.size else 0
    out = np.empty_like(factors)
    for at in np.ndindex(out.shape[:axes] if out.size else (0,)):
        one = out[at].size // N, out[at], challenges_each[at].reshape(-1, N)[0], factors[at]
        if status := call(lib.dl_array_multiply, kernels, *one, *arguments):
            raise failure(status)
    return out


def power2round(r: ArrayLike, d: int = 13, *, backend: str | None = None) -> tuple[Polys, Polys]:
    """Algorithm 35: (r1, r0), for d from 10 to 14."""
    return _split(lib.dl_array_power2round, r, whole_number(d, "d", 10, 14), backend)


def decompose(
    scheme: Parameters | str, r: ArrayLike, *, backend: str | None = None
) -> tuple[Polys, Polys]:
    """Algorithm 36: (r1, r0), which are HighBits and LowBits."""
    scheme = Parameters._named(scheme)
    return _split(lib.dl_array_decompose, r, c_params(scheme), backend)


def _split(function: Any, r: ArrayLike, setting: Any, backend: str | None) -> tuple[Polys, Polys]:
    whole = residues(r, "r")
    r1, r0 = np.empty_like(whole), np.empty_like(whole)
    call(function, table(backend), whole.size // N, r1, r0, whole, setting)
    return r1, r0


def make_hint(
    scheme: Parameters | str, z: ArrayLike, r: ArrayLike, *, backend: str | None = None
) -> Polys:
    """Algorithm 39: 1 where adding z to r changes its high bits, else 0."""
    scheme = Parameters._named(scheme)
    step, start = same_shape(centred(residues(z, "z")), residues(r, "r"), "z and r")
    r1, r0 = decompose(scheme, start, backend=backend)
    count = r1.size // N
    hints, weights = np.empty((*r1.shape[:-1], N // 8), np.uint8), np.empty(count, np.int32)
    kernels = table(backend)
    call(lib.dl_array_make_hint, kernels, count, hints, weights, r0 + step, r1, c_params(scheme))
    return np.unpackbits(hints, axis=-1, bitorder="little").astype(np.int32)


def use_hint(
    scheme: Parameters | str, h: ArrayLike, r: ArrayLike, *, backend: str | None = None
) -> Polys:
    """Algorithm 40: the high bits of r, corrected where h is 1."""
    scheme = Parameters._named(scheme)
    bits, out = same_shape(within(h, "h", 0, 1, np.uint8), residues(r, "r"), "h and r")
    hints = np.packbits(bits, axis=-1, bitorder="little")
    call(lib.dl_array_use_hint, table(backend), out.size // N, out, out, hints, c_params(scheme))
    return out


def exceeds(a: ArrayLike, bound: int, *, backend: str | None = None) -> NDArray[np.bool_]:
    """The norm check: for each polynomial, whether some centred coefficient has |a| >= bound."""
    values, bound = centred(residues(a, "a")), whole_number(bound, "bound", 1, Q)
    verdicts = np.empty(values.shape[:-1], np.int32)
    call(lib.dl_array_exceeds, table(backend), verdicts.size, verdicts, values, bound)
    return verdicts.astype(np.bool_)


def pack(a: ArrayLike, bits: int, top: int = 0, *, backend: str | None = None) -> NDArray[np.uint8]:
    """Fields of 1 to 23 bits, 32 * bits bytes to a polynomial.

    A field holds top - a (BitPack, Algorithm 17), or a itself if top is 0 (Algorithm 16).
    """
    bits, top = _field(bits, top)
    low, high = (top - 2**bits + 1, top) if top else (0, 2**bits - 1)
    values = within(a, "a", low, high)
    out = np.empty((*values.shape[:-1], 32 * bits), np.uint8)
    call(lib.dl_array_pack, table(backend), values.size // N, out, values, bits, top)
    return out


def unpack(
    data: bytes | ArrayLike, bits: int, top: int = 0, *, backend: str | None = None
) -> Polys:
    """The inverse of `pack`. Bytes that hold several polynomials give one row for each."""
    bits, top = _field(bits, top)
    if isinstance(data, bytes | bytearray | memoryview):
        data = np.frombuffer(_one(data, "data"), np.uint8)
    fields, size = within(data, "data", 0, 255, np.uint8, None), 32 * bits
    if fields.ndim == 0 or fields.shape[-1] % size:
        raise ValueError(f"data must be rows of a multiple of {size} bytes, got {fields.shape}")
    rows = () if fields.shape[-1] == size else (fields.shape[-1] // size,)
    out = np.empty((*fields.shape[:-1], *rows, N), np.int32)
    call(lib.dl_array_unpack, table(backend), out.size // N, out, fields, bits, top)
    return out


def _field(bits: int, top: int) -> tuple[int, int]:
    bits = whole_number(bits, "bits", 1, 23)
    return bits, whole_number(top, "top", 0, 2**bits - 1)


def _from_seeds(
    seeds: Seeds,
    what: str,
    length: int | None,
    shape: tuple[int, ...],
    fill: Callable[[Polys, bytes], Any],
) -> Polys:
    """An array of polynomials of that shape for each seed."""
    batch = seeds.shape[:-1] if isinstance(seeds, np.ndarray) else ()
    out = np.empty((*batch, *shape, N), np.int32)
    for at in np.ndindex(batch):
        fill(out[at], _one(seeds[at] if isinstance(seeds, np.ndarray) else seeds, what, length))
    return out


def _one(data: Any, what: str, length: int | None = None) -> bytes:
    if getattr(data, "ndim", 1) > 1:
        raise ValueError(f"{what} must be one string of bytes, not of the shape {data.shape}")
    return as_bytes(data, what, length)


def expand_a(scheme: Parameters | str, rho: Seeds, *, backend: str | None = None) -> Polys:
    """Algorithm 32: the matrix A in the NTT domain, of shape (k, l, 256), from 32 bytes."""
    s, kernels = Parameters._named(scheme), table(backend)

    def fill(out: Polys, seed: bytes) -> None:
        call(lib.dl_array_expand_a, kernels, out, c_params(s), seed)

    return _from_seeds(rho, "rho", 32, (s.k, s.l), fill)


def expand_s(
    scheme: Parameters | str, rho_prime: Seeds, *, backend: str | None = None
) -> tuple[Polys, Polys]:
    """Algorithm 33: (s1, s2), from 64 bytes (32 before round 3.1)."""
    s, kernels = Parameters._named(scheme), table(backend)

    def fill(out: Polys, seed: bytes) -> None:
        call(lib.dl_array_expand_s, kernels, out, c_params(s), seed)

    both = _from_seeds(rho_prime, "rho_prime", s.rho_prime_bytes, (s.l + s.k,), fill)
    return both[..., : s.l, :], both[..., s.l :, :]


def expand_mask(
    scheme: Parameters | str, seed: Seeds, kappa: int = 0, *, backend: str | None = None
) -> Polys:
    """Algorithm 34: y, from 64 bytes (48 before round 3.1) and l nonces from kappa on."""
    s, kernels = Parameters._named(scheme), table(backend)
    kappa = whole_number(kappa, "kappa", 0, lib.DL_MASK_NONCES - s.l)

    def fill(out: Polys, one: bytes) -> None:
        call(lib.dl_array_expand_mask, kernels, out, c_params(s), one, kappa)

    return _from_seeds(seed, "seed", s.mu_bytes, (s.l,), fill)


def sample_in_ball(scheme: Parameters | str, seed: Seeds, *, backend: str | None = None) -> Polys:
    """Algorithm 29: the challenge, from c_tilde, or in round 2 from mu and the packed w1.

    No generation has a seed of fewer than 32 bytes, so one is refused. The 2023 draft takes only
    the first 32 bytes of c_tilde.
    """
    s, kernels = Parameters._named(scheme), table(backend)

    def fill(out: Polys, one: bytes) -> None:
        if len(one) < 32:
            raise ValueError(f"seed must be at least 32 bytes long, got {len(one)}")
        one = one[:32] if s.generation == "ipd" else one
        call(lib.dl_array_sample_in_ball, kernels, out, c_params(s), one, len(one))

    return _from_seeds(seed, "seed", None, (), fill)


def sample_uniform(stream: bytes, *, backend: str | None = None) -> Polys:
    """The first 256 or fewer values that Algorithm 14 accepts from a multiple of 24 bytes."""
    data, out = _stream(stream, 24), np.empty(N, np.int32)
    rule = (24, 2**23 - 1, Q, 0)
    kernels, groups = table(backend), len(data) // 24
    return out[: call(lib.dl_array_sample_fields, kernels, out, 0, padded(data), groups, *rule)]


def sample_eta(scheme: Parameters | str, stream: bytes, *, backend: str | None = None) -> Polys:
    """The first 256 or fewer secret coefficients (Algorithm 15) from a multiple of 8 bytes."""
    scheme, data, out = Parameters._named(scheme), _stream(stream, 8), np.empty(N, np.int32)
    arguments = (out, 0, padded(data), len(data), c_params(scheme))
    return out[: call(lib.dl_array_sample_eta, table(backend), *arguments)]


def _stream(stream: bytes, unit: int) -> bytes:
    data = _one(stream, "stream")  # results of different lengths would make no array
    if len(data) % unit or len(data) > 2**20:
        raise ValueError(f"stream must be a multiple of {unit} bytes, up to 2^20; got {len(data)}")
    return data


def keccak(
    states: ArrayLike, form: str = "lanes", *, backend: str | None = None
) -> NDArray[np.uint64]:
    """Keccak-f[1600] on each state of 25 unsigned 64-bit words, with lane (x, y) at 5 y + x.

    `form` is "lanes" (as many states side by side as the back end holds), "single" (one at a time)
    or, on avx512 only, "rows" (one state in five registers, after Zheng et al.).
    """
    out = within(states, "states", 0, 2**64 - 1, np.uint64, 25)
    index = _KECCAK_FORMS.index(choose(form, _KECCAK_FORMS, "form"))
    if not call(lib.dl_array_keccak, table(backend), out.size // 25, out, index):
        raise ValueError("only the avx512 back end holds a Keccak state in rows")
    return out


def __dir__() -> list[str]:
    return __all__
