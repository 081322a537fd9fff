"""The back ends that this CPU can run."""

from typing import Any

from dilithium_lab._names import choose
from dilithium_lab.core.native import lib

_NEEDS = {
    "avx512": "AVX-512 F, BW, DQ and VL, and all that avx2 needs",
    "avx2": "AVX2, BMI1, BMI2, POPCNT and AES-NI",
    "ref": "nothing",
}

# The C core's kernel tables, which are NULL where they cannot run.
_TABLES = {
    "avx512": lib.dl_backend_kernels(max(lib.dl_best_backend(), lib.DL_BACKEND_AVX512)),
    "avx2": lib.dl_backend_kernels(lib.DL_BACKEND_AVX2),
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
