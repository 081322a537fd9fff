"""The back ends that this CPU can run."""

from typing import Any

from dilithium_lab._names import choose
from dilithium_lab.core.binding.native import lib

_NEEDS = {
    "avx512": "AVX-512 F, BW, DQ and VL, and all that avx2 needs",
    "avx2": "AVX2, BMI1, BMI2, POPCNT and AES-NI",
    "neon": "AArch64, such as Apple silicon or Graviton",
    "ref": "nothing",
}


def _best_form(first: int, last: int) -> Any:
    """Of a back end's tables, the one that suits this CPU. NULL if it cannot run."""
    best = lib.dl_best_backend()
    return lib.dl_backend_kernels(best if first <= best <= last else first)


_TABLES = {
    "avx512": _best_form(lib.DL_BACKEND_AVX512, lib.DL_BACKEND_AVX512_ZEN5),
    "avx2": lib.dl_backend_kernels(lib.DL_BACKEND_AVX2),
    "neon": _best_form(lib.DL_BACKEND_NEON, lib.DL_BACKEND_NEON_SHA3),
    "ref": lib.dl_backend_kernels(lib.DL_BACKEND_REF),
}


def backends() -> list[str]:
    """The back ends that this CPU can run, best first."""
    return [name for name, table in _TABLES.items() if table]


def choose_backend(name: str | None) -> str:
    """The back end of that name, or the best for None. Raises ValueError if it cannot run."""
    if name is None:
        return backends()[0]
    name = choose(name, _TABLES, "back end")
    if not _TABLES[name]:
        raise ValueError(
            f"this CPU or OS cannot run the {name} back end, which needs {_NEEDS[name]}; "
            f"choose from {', '.join(backends())}"
        )
    return name


def kernel_table(name: str | None) -> Any:
    """The C core's dl_kernels for a back end."""
    return _TABLES[choose_backend(name)]
