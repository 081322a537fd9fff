"""A digest of a user's code, so that stored work is never reused once that code has changed.

The one rule, for `measure=`, variants and masks alike: the digest covers a function's code, and
everything that it names, to any depth: helpers, classes, the user's modules and data. An installed
library counts by its name, its version and the file that defines what is used. If some part cannot
be followed, the digest is random, and the work is done again.
"""

import builtins
import copyreg
import dis
import functools
import hashlib
import importlib
import secrets
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

_ATOMS = (int, float, complex, bool, str, bytes, range, type(None), type(...))
# What these reach is not named in the code.
_BLIND = ("eval", "exec", "globals", "open", "__import__")
# Of a class or a module: the interpreter's bookkeeping.
_SKIPPED = {"__dict__", "__weakref__", "__doc__", "__module__", "__firstlineno__", "_abc_impl"}
_SKIPPED |= {"__builtins__", "__loader__", "__spec__", "__file__", "__cached__", "__path__"}
_SKIPPED |= {"__annotations__", "__dataclass_fields__", "__dataclass_params__", "__slotnames__"}
_OURS = __name__.partition(".")[0]


@functools.cache
def _library(name: str | None) -> tuple[str, str, str] | None:
    """What stands for an installed module, or None if the module is the user's."""
    module = sys.modules.get(name or "")
    if module is None or name is None or name == "__main__":
        return None
    top = name.partition(".")[0]
    version = str(getattr(sys.modules.get(top), "__version__", ""))
    if top == _OURS or top in sys.builtin_module_names:
        return name, version, ""
    file = Path(getattr(module, "__file__", None) or "")
    roots = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
    if not any(file.is_relative_to(root) for root in roots) and "site-packages" not in file.parts:
        return None
    return name, version, hashlib.sha256(file.read_bytes()).hexdigest()


def _named(code: CodeType, function: FunctionType) -> Iterator[Any]:
    """The globals that the code reads, and the modules that it imports."""
    for instruction in dis.get_instructions(code):
        name = instruction.argval
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            if name in _BLIND and name not in function.__globals__:
                raise LookupError(name)
            yield function.__globals__.get(name, getattr(builtins, name, None))
        elif instruction.opname == "IMPORT_NAME":
            yield importlib.import_module(name)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _named(constant, function)


def _members(holder: type | ModuleType) -> list[Any]:
    return sorted((item for item in vars(holder).items() if item[0] not in _SKIPPED), key=_first)


def _first(item: tuple[str, Any]) -> str:
    return item[0]


def _of_function(function: FunctionType) -> list[Any]:
    """A library's function may be a wrapper, with the user's in its closure."""
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    if library := _library(function.__globals__.get("__name__")):
        return [library, function.__code__, closure]
    bound = [closure, function.__defaults__, function.__kwdefaults__, vars(function)]
    return [function.__code__, list(_named(function.__code__, function)), bound]


def _parts(value: Any) -> list[Any]:
    """Everything that decides how the value behaves."""
    if isinstance(value, FunctionType):
        return _of_function(value)
    if isinstance(value, CodeType):
        arguments = value.co_varnames[: value.co_argcount + value.co_kwonlyargcount]
        return [value.co_code, value.co_exceptiontable, value.co_names, value.co_consts, arguments]
    if isinstance(value, ModuleType):
        return [_library(value.__name__) or _members(value)]
    if isinstance(value, type):
        library = _library(value.__module__)
        return [value.__qualname__, library or [value.__bases__, _members(value)]]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, functools.cached_property):
        return [value.func]
    if hasattr(value, "__wrapped__"):  # as staticmethod and functools.cache have
        return [type(value), value.__wrapped__]
    if isinstance(value, BuiltinFunctionType):
        return [value.__qualname__, value.__self__]
    if type(value) in (tuple, list):
        return list(value)
    if type(value) in (dict, MappingProxyType):
        return list(value.items())
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()]
    reducer = copyreg.dispatch_table.get(type(value))
    recipe = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(recipe, str):
        return [type(value), recipe]
    return [type(value), *recipe[:3], *(list(items or ()) for items in recipe[3:5])]


def _digest(value: Any, seen: dict[int, tuple[Any, bytes]]) -> bytes:
    """`seen` also keeps its values alive, so that no other can take their ids."""
    if type(value) in _ATOMS:
        return hashlib.sha256(repr(value).encode()).digest()
    if id(value) not in seen:
        # This stands for it in whatever refers back to it.
        seen[id(value)] = value, getattr(value, "__qualname__", "itself").encode()
        if type(value) in (set, frozenset):
            parts = sorted(_digest(item, seen) for item in value)
        else:
            parts = [_digest(part, seen) for part in _parts(value)]
        seen[id(value)] = (
            value,
            hashlib.sha256(b"".join([type(value).__name__.encode(), *parts])).digest(),
        )
    return seen[id(value)][1]


def fingerprint(value: Any) -> str:
    """The digest, in 16 hex digits.

    >>> fingerprint(lambda x: x + 1) == fingerprint(lambda x: x + 1) != fingerprint(lambda x: x + 2)
    True
    """
    try:
        return _digest(value, {}).hex()[:16]
    except Exception:  # whatever the user's objects raise when they are taken apart
        return secrets.token_hex(8)
