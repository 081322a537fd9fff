"""The compiled extensions, and the files that are installed beside them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from dilithium_lab.core import _calls, _native  # type: ignore[attr-defined]

ffi: Any = _native.ffi
lib: Any = _native.lib

_INSTALLED = Path(_native.__file__).parent.parent
DATA = _INSTALLED / "data"
C_SOURCES = _INSTALLED / "csrc"


def address_of(pointer: Any) -> int:
    """A cffi pointer, as `_calls` takes it."""
    return int(ffi.cast("uintptr_t", pointer))


def pointer_to(key: _calls.Key) -> Any:
    """A key from `_calls`, as a cffi pointer that keeps it alive."""
    return ffi.gc(ffi.cast("dl_key *", _calls.address(key)), lambda _: key)
