"""Passing numpy arrays to the C core. A value that decides an address there is a checked copy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dilithium_lab.core.binding.backends import choose_backend, kernel_table
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.binding.native import ffi, lib

Array = NDArray[Any]
Polys = NDArray[np.int32]

_C_TYPES = {np.dtype(name): f"{name}_t[]" for name in ("uint8", "int32", "int64", "uint64")}


def has_ifma() -> bool:
    """Whether the avx512 back end can use AVX-512 IFMA here."""
    return bool(lib.dl_backend_kernels(lib.DL_BACKEND_AVX512_IFMA))


def table(backend: str | None, ifma: bool | None = None) -> Any:
    """A back end's kernels. `ifma` picks the form of AVX-512's tailored reduction."""
    name = choose_backend(backend)
    if ifma and name != "avx512":
        raise ValueError(f"only the avx512 back end has an IFMA form, and this is {name}")
    if ifma is None or name != "avx512":
        return kernel_table(name)
    if ifma and not has_ifma():
        raise ValueError("this CPU lacks AVX-512 IFMA, or VNNI, VBMI or VBMI2, which go with it")
    return lib.dl_backend_kernels(lib.DL_BACKEND_AVX512_IFMA if ifma else lib.DL_BACKEND_AVX512)


def call(function: Any, *arguments: Any) -> Any:
    """Call into C. cffi refuses an array whose type is not the parameter's, or that has gaps."""
    return function(
        *(
            ffi.from_buffer(_C_TYPES[argument.dtype], argument)
            if isinstance(argument, np.ndarray)
            else argument
            for argument in arguments
        )
    )


def dtype_of(c_type: Any) -> np.dtype[Any]:
    """The numpy type with the layout of a C struct of integers, or of one of its fields."""
    if c_type.kind == "array":
        return np.dtype((dtype_of(c_type.item), (c_type.length,)))
    if c_type.kind == "struct":
        return np.dtype([(name, dtype_of(field.type)) for name, field in c_type.fields], align=True)
    return np.dtype(str(c_type.cname).removesuffix("_t"))


def integers(value: ArrayLike, what: str, length: int | None = N) -> NDArray[Any]:
    """`value` as an array of any integer type, whose last axis has `length` if that is given."""
    array = np.asarray(value)
    if array.dtype.kind == "f" and not isinstance(value, np.ndarray):
        # numpy makes floats of Python integers on both sides of 2^63, as a Keccak state's are.
        exact = np.asarray(value, object)
        if all(type(number) is int and number >= 0 for number in exact.flat):
            array = exact.astype(np.uint64)
    if array.dtype.kind not in "iub":
        raise TypeError(f"{what} must hold integers of at most 64 bits, not {array.dtype}")
    if length is not None and array.shape[-1:] != (length,):
        raise ValueError(f"{what} must have the shape (..., {length}), got {array.shape}")
    return array


def polys(array: Array, shape: tuple[int, ...] | None = None) -> Any:
    """Integers as a dl_polys, which C reads as if they were broadcast to `shape`.

    Values from 2^63 on would pass for negative, so they become other huge ones, equal modulo q.
    """
    if array.dtype.kind == "u" and array.dtype.itemsize == 8:
        array = np.where(array < 2**63, array, array % np.uint64(Q) + np.uint64(Q << 39))
    wide = not np.can_cast(array.dtype, np.int32)
    data = np.require(array, np.int64 if wide else np.int32, ["C", "A"])
    fields = {"data": ffi.from_buffer(data), "wide": wide}
    if shape not in (None, array.shape):
        at = np.arange(array.size // N, dtype=np.int64).reshape(array.shape[:-1])
        fields["at"] = ffi.from_buffer("int64_t[]", np.broadcast_to(at, shape[:-1]).flatten())
    return ffi.new("dl_polys *", fields)


def paired(**named: ArrayLike) -> tuple[tuple[int, ...], list[Any]]:
    """The shape to which two arrays of polynomials broadcast, and both as `polys`."""
    a, b = (integers(value, name) for name, value in named.items())
    try:
        shape = np.broadcast_shapes(a.shape, b.shape)
    except ValueError:
        shapes = f"{' and '.join(named)} have the shapes {a.shape} and {b.shape}"
        raise ValueError(f"{shapes}, which do not broadcast") from None
    return shape, [polys(a, shape), polys(b, shape)]


def out_of_range(array: Array, what: str, low: int, high: int) -> ValueError:
    """The error for integers that are not all from `low` to `high`."""
    extreme = int(array.min()) if int(array.min()) < low else int(array.max())
    return ValueError(f"{what} must hold values from {low} to {high}, got {extreme}")


def within(value: ArrayLike, what: str, low: int, high: int, *, length: int | None = N) -> Polys:
    """A copy of integers that are all from `low` to `high`, which fit 32 bits."""
    array = integers(value, what, length)
    out = np.empty(array.shape, np.int32)
    if not call(lib.dl_narrow, out.size, out, polys(array), low, high):
        raise out_of_range(array, what, low, high)
    return out


def centred(a: Polys) -> Polys:
    """The representatives from -(q - 1)/2 to (q - 1)/2."""
    return (a + Q // 2) % Q - Q // 2


def padded(data: bytes) -> NDArray[np.uint8]:
    """The bytes, then the slack that a vector sampler may read."""
    return np.frombuffer(data + bytes(lib.DL_ARRAY_SLACK), np.uint8)
