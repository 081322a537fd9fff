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

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dilithium_lab._checks import as_bytes, whole_number
from dilithium_lab._names import choose
from dilithium_lab.core.binding.arrays import (
    Polys,
    call,
    integers,
    out_of_range,
    padded,
    paired,
    polys,
    table,
    within,
)
from dilithium_lab.core.binding.errors import succeed
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.binding.native import ffi, lib
from dilithium_lab.core.choices.strategies import CHOICES, Strategy
from dilithium_lab.core.sets.parameters import Parameters, c_params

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
    a, limit, index = integers(a, "a"), _FIRST_LAYERS[layer], list(_FIRST_LAYERS).index(layer)
    out = np.empty(a.shape, np.int32)
    if not call(lib.dl_each_ntt, kernels, out.size // N, out, polys(a), index, limit):
        raise out_of_range(inverse_ntt(ntt(a)), f"with a {layer} first layer, a", -limit, limit)
    return out


def inverse_ntt(a_hat: ArrayLike, *, backend: str | None = None) -> Polys:
    """Algorithm 42."""
    out = np.empty((a_hat := integers(a_hat, "a_hat")).shape, np.int32)
    call(lib.dl_each_inverse_ntt, table(backend), out.size // N, out, polys(a_hat))
    return out


def pointwise(a_hat: ArrayLike, b_hat: ArrayLike, *, backend: str | None = None) -> Polys:
    """The product of polynomials in the NTT domain (Algorithm 45). The shapes broadcast."""
    a, b = integers(a_hat, "a_hat"), integers(b_hat, "b_hat")
    return dot(a[..., None, :], b[..., None, :], backend=backend)


def dot(a_hat: ArrayLike, b_hat: ArrayLike, *, backend: str | None = None) -> Polys:
    """Pointwise products summed over the last axis but one: dot(A_hat, y_hat) is Algorithm 48.

    There may be 1 to 13 terms.
    """
    shape, factors = paired(a_hat=a_hat, b_hat=b_hat)
    if len(shape) < 2 or not 1 <= shape[-2] <= lib.DL_MOST_TERMS:
        raise ValueError(f"dot needs the shape (..., 1 to {lib.DL_MOST_TERMS}, {N}), got {shape}")
    out = np.empty((*shape[:-2], N), np.int32)
    call(lib.dl_each_dot, table(backend), out.size // N, out, *factors, shape[-2])
    return out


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
    out = np.empty((z := integers(z, "z", None)).shape, np.int32)
    if not call(lib.dl_each_reduce, kernels, out.size, out, polys(z), tailored, limit):
        raise out_of_range(z, "z", -limit, limit)
    return out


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
    weight = call(lib.dl_largest_weight, challenges.size // N, challenges)
    if weight > lib.DL_MAX_TAU:
        raise ValueError(f"c must have at most {lib.DL_MAX_TAU} nonzero coefficients, got {weight}")
    limit = _LARGEST_ETA if strategy.product in _FOR_SECRETS_ONLY else _LARGEST_T
    factors = integers(a, what := f"for {strategy.product}, a")
    if (bound := max(int(factors.max(initial=1)), -int(factors.min(initial=0)))) > limit:
        raise out_of_range(factors, what, -limit, limit)
    shape, inputs = paired(c=challenges, a=factors)
    out, inputs = np.empty(shape, np.int32), [*inputs, factors.size // N]
    index = CHOICES["product"].index(strategy.product)
    how = index, strategy.reduction == "tailored", max(weight, 1), bound
    succeed(call(lib.dl_each_multiply, table(backend), out.size // N, out, *inputs, *how))
    return out


def power2round(r: ArrayLike, d: int = 13, *, backend: str | None = None) -> tuple[Polys, Polys]:
    """Algorithm 35: (r1, r0), for d from 10 to 14."""
    return _split(r, ffi.NULL, whole_number(d, "d", 10, 14), backend)


def decompose(
    scheme: Parameters | str, r: ArrayLike, *, backend: str | None = None
) -> tuple[Polys, Polys]:
    """Algorithm 36: (r1, r0), which are HighBits and LowBits."""
    return _split(r, c_params(Parameters._named(scheme)), 0, backend)


def _split(r: ArrayLike, params: Any, d: int, backend: str | None) -> tuple[Polys, Polys]:
    r1, r0 = np.empty((2, *(r := integers(r, "r")).shape), np.int32)
    call(lib.dl_each_split, table(backend), r.size // N, r1, r0, polys(r), params, d)
    return r1, r0


def make_hint(
    scheme: Parameters | str, z: ArrayLike, r: ArrayLike, *, backend: str | None = None
) -> Polys:
    """Algorithm 39: 1 where adding z to r changes its high bits, else 0."""
    params, (shape, inputs) = c_params(Parameters._named(scheme)), paired(z=z, r=r)
    h = np.empty(shape, np.int32)
    call(lib.dl_each_make_hint, table(backend), h.size // N, h, *inputs, params)
    return h


def use_hint(
    scheme: Parameters | str, h: ArrayLike, r: ArrayLike, *, backend: str | None = None
) -> Polys:
    """Algorithm 40: the high bits of r, corrected where h is 1."""
    params, (shape, inputs) = c_params(Parameters._named(scheme)), paired(h=h, r=r)
    out = np.empty(shape, np.int32)
    if not call(lib.dl_each_use_hint, table(backend), out.size // N, out, *inputs, params):
        raise out_of_range(np.asarray(h), "h", 0, 1)
    return out


def exceeds(a: ArrayLike, bound: int, *, backend: str | None = None) -> NDArray[np.bool_]:
    """The norm check: for each polynomial, whether some centred coefficient has |a| >= bound."""
    a, bound = integers(a, "a"), whole_number(bound, "bound", 1, Q)
    verdicts = np.empty(a.shape[:-1], np.uint8)
    call(lib.dl_each_exceeds, table(backend), verdicts.size, verdicts, polys(a), bound)
    return verdicts.view(np.bool_)


def pack(a: ArrayLike, bits: int, top: int = 0, *, backend: str | None = None) -> NDArray[np.uint8]:
    """Fields of 1 to 23 bits, 32 * bits bytes to a polynomial.

    A field holds top - a (BitPack, Algorithm 17), or a itself if top is 0 (Algorithm 16).
    """
    bits, top = _field(bits, top)
    out = np.empty((*(a := integers(a, "a")).shape[:-1], 32 * bits), np.uint8)
    if not call(lib.dl_each_pack, table(backend), a.size // N, out, polys(a), bits, top):
        raise out_of_range(a, "a", *((top - 2**bits + 1, top) if top else (0, 2**bits - 1)))
    return out


def unpack(
    data: bytes | ArrayLike, bits: int, top: int = 0, *, backend: str | None = None
) -> Polys:
    """The inverse of `pack`. Bytes that hold several polynomials give one row for each."""
    bits, top = _field(bits, top)
    if isinstance(data, bytes | bytearray | memoryview):
        data = np.frombuffer(_one(data, "data"), np.uint8)
    if (fields := integers(data, "data", None)).dtype != np.uint8:
        fields = within(fields, "data", 0, 255, length=None)
    fields, size = np.asarray(fields, np.uint8, order="C"), 32 * bits
    if fields.ndim == 0 or fields.shape[-1] % size:
        raise ValueError(f"data must be rows of a multiple of {size} bytes, got {fields.shape}")
    rows = () if fields.shape[-1] == size else (fields.shape[-1] // size,)
    out = np.empty((*fields.shape[:-1], *rows, N), np.int32)
    call(lib.dl_array_unpack, table(backend), out.size // N, out, fields, bits, top)
    return out


def _field(bits: int, top: int) -> tuple[int, int]:
    bits = whole_number(bits, "bits", 1, 23)
    return bits, whole_number(top, "top", 0, 2**bits - 1)


def _seeds(seeds: Seeds, what: str, length: int | None) -> NDArray[np.uint8]:
    """With the bytes of each seed on the last axis."""
    if not isinstance(seeds, np.ndarray) or seeds.ndim < 2:
        return np.frombuffer(_one(seeds, what, length), np.uint8)
    _one(np.zeros(seeds.shape[-1], seeds.dtype), what, length)  # is refused as each would be
    return np.ascontiguousarray(seeds).view(np.uint8)


def _expand(
    what: int, s: Parameters, seeds: NDArray[np.uint8], backend: str | None, kappa: int = 0
) -> Polys:
    """A dl_expansion of each seed."""
    shape = [(s.k, s.l), (s.l + s.k,), (s.l,), ()][what]
    out, (*batch, length) = np.empty((*seeds.shape[:-1], *shape, N), np.int32), seeds.shape
    arguments = out, seeds, length, c_params(s), what, kappa
    call(lib.dl_each_expand, table(backend), math.prod(batch), *arguments)
    return out


def _one(data: Any, what: str, length: int | None = None) -> bytes:
    if getattr(data, "ndim", 1) > 1:
        raise ValueError(f"{what} must be one string of bytes, not of the shape {data.shape}")
    return as_bytes(data, what, length)


def expand_a(scheme: Parameters | str, rho: Seeds, *, backend: str | None = None) -> Polys:
    """Algorithm 32: the matrix A in the NTT domain, of shape (k, l, 256), from 32 bytes."""
    return _expand(lib.DL_EXPAND_A, Parameters._named(scheme), _seeds(rho, "rho", 32), backend)


def expand_s(
    scheme: Parameters | str, rho_prime: Seeds, *, backend: str | None = None
) -> tuple[Polys, Polys]:
    """Algorithm 33: (s1, s2), from 64 bytes (32 before round 3.1)."""
    s = Parameters._named(scheme)
    both = _expand(lib.DL_EXPAND_S, s, _seeds(rho_prime, "rho_prime", s.rho_prime_bytes), backend)
    return both[..., : s.l, :], both[..., s.l :, :]


def expand_mask(
    scheme: Parameters | str, seed: Seeds, kappa: int = 0, *, backend: str | None = None
) -> Polys:
    """Algorithm 34: y, from 64 bytes (48 before round 3.1) and l nonces from kappa on."""
    s = Parameters._named(scheme)
    kappa = whole_number(kappa, "kappa", 0, lib.DL_MASK_NONCES - s.l)
    return _expand(lib.DL_EXPAND_MASK, s, _seeds(seed, "seed", s.mu_bytes), backend, kappa)


def sample_in_ball(scheme: Parameters | str, seed: Seeds, *, backend: str | None = None) -> Polys:
    """Algorithm 29: the challenge, from c_tilde, or in round 2 from mu and the packed w1.

    No generation has a seed of fewer than 32 bytes, so one is refused. The 2023 draft takes only
    the first 32 bytes of c_tilde.
    """
    s, seeds = Parameters._named(scheme), _seeds(seed, "seed", None)
    if seeds.shape[-1] < 32:
        raise ValueError(f"seed must be at least 32 bytes long, got {seeds.shape[-1]}")
    used = seeds[..., :32].copy() if s.generation == "ipd" else seeds
    return _expand(lib.DL_EXPAND_C, s, used, backend)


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
    if (states := integers(states, "states", 25)).dtype.kind == "i" and states.min(initial=0) < 0:
        raise out_of_range(states, "states", 0, 2**64 - 1)
    out = states.astype(np.uint64, order="C")
    index = _KECCAK_FORMS.index(choose(form, _KECCAK_FORMS, "form"))
    if not call(lib.dl_array_keccak, table(backend), out.size // 25, out, index):
        raise ValueError("only the avx512 back end holds a Keccak state in rows")
    return out


__all__ = sorted(
    name
    for name, value in globals().items()
    if getattr(value, "__module__", None) == __name__ and not name.startswith("_")
)


def __dir__() -> list[str]:
    return __all__
