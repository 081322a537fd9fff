"""The compiled extension, and the files that are installed beside it."""

from pathlib import Path
from typing import Any

from dilithium_lab.core import _native  # type: ignore[attr-defined]

ffi: Any = _native.ffi
lib: Any = _native.lib

_INSTALLED = Path(_native.__file__).parent.parent
DATA = _INSTALLED / "data"
C_SOURCES = _INSTALLED / "csrc"
