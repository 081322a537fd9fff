"""The compiled extensions, and the files that are installed beside them.

cffi frees memory when its Python object goes, even if C still has a pointer into it. So whatever
is made here holds the owners of the pointers in it, and `ffi` lacks the calls that would drop one.
"""

from __future__ import annotations

import weakref
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from dilithium_lab.core import _calls, _native  # type: ignore[attr-defined]

_ffi: Any = _native.ffi
lib: Any = _native.lib

_INSTALLED = Path(_native.__file__).parent.parent
DATA = _INSTALLED / "data"
C_SOURCES = _INSTALLED / "csrc"

_owners: weakref.WeakKeyDictionary[Any, list[Any]] = weakref.WeakKeyDictionary()


def _new(c_type: str, contents: Any = None) -> Any:
    made = _ffi.new(c_type, contents)
    if isinstance(contents, dict | list | tuple | _ffi.CData):
        _owners[made] = [contents.copy() if isinstance(contents, dict | list) else contents]
    return made


def _addressof(struct: Any, *field: str | int) -> Any:
    return holding(_ffi.addressof(struct, *field), struct)


_HARMLESS = ("NULL", "buffer", "from_buffer", "offsetof", "sizeof", "string", "typeof", "unpack")
ffi: Any = SimpleNamespace(
    new=_new,
    addressof=_addressof,
    cast=lambda c_type, pointer: holding(_ffi.cast(c_type, pointer), pointer),
    **{name: getattr(_ffi, name) for name in _HARMLESS},
)


def holding(pointer: Any, *owners: object) -> Any:
    """A pointer that C gave, which now keeps alive what it leads to."""
    return _ffi.gc(pointer, lambda _: owners)


def point(struct: Any, **fields: Any) -> None:
    """Set pointers in a struct from `ffi.new`. A test forbids assigning to one in any other way."""
    _owners.setdefault(struct, []).append(fields)
    for name, pointer in fields.items():
        setattr(struct, name, pointer)


def address_of(pointer: Any) -> _calls.Pointer:
    """A cffi pointer as `_calls` takes it: with its owner."""
    return int(_ffi.cast("uintptr_t", pointer)), pointer


def pointer_to(key: _calls.Key) -> Any:
    """A key from `_calls`, as a cffi pointer."""
    return holding(_ffi.cast("dl_key *", _calls.address(key)), key)
