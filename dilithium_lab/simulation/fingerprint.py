"""A digest of a user's code, so that stored work is never reused once that code has changed.

The one rule, for `measure=`, variants and masks alike: the digest covers a function's code, and
everything that it names, to any depth: helpers, classes, the user's modules and data. An installed
package counts by its name and the state of its files. If some part cannot be followed, the digest
is random, and the work is done again.
"""

import builtins
import copyreg
import dis
import functools
import hashlib
import secrets
import site
import sys
import sysconfig
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from dilithium_lab._version import __version__
from dilithium_lab.core.choices.variant import Variant
from dilithium_lab.core.operations.signing import Signing

_ATOMS = (int, float, complex, bool, str, bytes, range, type(None), type(...))
_WRAPPERS = (staticmethod, classmethod, type(functools.cache(len)))
# What these reach is not named in the code.
_BLIND = {"eval", "exec", "globals", "__import__", "import_module", "environ", "getenv", "argv"}
_BLIND |= {"open", "read_text", "read_bytes", "read_csv", "load", "loadtxt", "fromfile"}
# Of a class or a module: the interpreter's bookkeeping.
_SKIPPED = {"__dict__", "__weakref__", "__doc__", "__module__", "__firstlineno__", "_abc_impl"}
_SKIPPED |= {"__builtins__", "__loader__", "__spec__", "__file__", "__cached__", "__path__"}
_SKIPPED |= {"__annotations__", "__dataclass_fields__", "__dataclass_params__", "__slotnames__"}
_UNFOLLOWED = ", as the toolkit cannot follow "


@functools.cache
def _files_of(package: Path) -> str:
    files = sorted(package.rglob("*.py")) if package.is_dir() else [package]
    return repr([(status.st_size, status.st_mtime_ns) for status in map(Path.stat, files)])


def _library(name: str | None) -> str | None:
    """What stands for an installed module, or None if the module is the user's."""
    top = (name or "").partition(".")[0]
    if top == __name__.partition(".")[0]:
        return f"{name} {__version__}"
    if top in sys.builtin_module_names or top.startswith("_cython_"):
        return f"{name} {sys.version}"
    file = Path(getattr(sys.modules.get(top), "__file__", None) or "")
    roots = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
    if top == "__main__" or not (
        "site-packages" in file.parts or any(map(file.is_relative_to, roots))
    ):
        return None
    return f"{name} {_files_of(file.parent if file.stem == '__init__' else file)}"


def _named(code: CodeType, scope: dict[str, Any]) -> Iterator[Any]:
    """The globals that the code reads, and the modules that it imports."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for at, step in enumerate(steps):
        name = step.argval
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            value = scope.get(name, getattr(builtins, name, None))
            for after in steps[at + 1 :]:  # of a user's module, only the part that is used
                is_own_module = isinstance(value, ModuleType) and not _library(value.__name__)
                if not is_own_module or after.opname not in ("LOAD_ATTR", "LOAD_METHOD"):
                    break
                value = getattr(value, after.argval)
            yield value
        elif step.opname == "IMPORT_NAME":
            level, names = steps[at - 2].argval, steps[at - 1].argval
            yield __import__(name, scope, None, names, level)
    if blind := _BLIND.intersection(code.co_names):
        raise LookupError(f"what `{min(blind)}` gives in {code.co_name}")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _named(constant, scope)


def _members(holder: type | ModuleType) -> list[Any]:
    return [(name, vars(holder)[name]) for name in sorted(vars(holder).keys() - _SKIPPED)]


def _of_function(function: FunctionType) -> list[Any]:
    """A library's function may be a wrapper, with the user's in its closure."""
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    if library := _library(function.__globals__.get("__name__")):
        return [library, function.__code__, closure]
    bound = [closure, function.__defaults__, function.__kwdefaults__, vars(function)]
    return [function.__code__, list(_named(function.__code__, function.__globals__)), bound]


def _of_data(value: Any) -> list[Any]:
    if type(value) in (tuple, list):
        return list(value)
    if type(value) in (dict, MappingProxyType):
        return list(value.items())
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()]
    if value is np.random.get_state.__self__:  # type: ignore[attr-defined]
        return ["numpy's global generator, which each of scipy's distributions holds"]
    if isinstance(value, Signing):
        return [value._expanded, getattr(value, "strategy", None)]
    if isinstance(value, Variant):
        return [value.functions]
    reducer = copyreg.dispatch_table.get(type(value))
    recipe = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(recipe, str):
        return [type(value), recipe, _library(getattr(value, "__module__", None))]
    return [type(value), *recipe[:3], *(list(items or ()) for items in recipe[3:5])]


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
        return [
            value.__qualname__,
            _library(value.__module__) or [value.__bases__, _members(value)],
        ]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, functools.cached_property):
        return [value.func]
    if type(value) in _WRAPPERS:
        return [value.__wrapped__]
    if isinstance(value, BuiltinFunctionType):
        return [value.__qualname__, value.__self__]
    return _of_data(value)


class _Walk:
    def __init__(self, value: Any) -> None:
        self.seen: dict[int, tuple[Any, bytes]] = {}  # the values stay, so that their ids do
        self.obstacle: Exception | None = None
        self.digest = self._digest(value)

    def _digest(self, value: Any) -> bytes:
        if type(value) in _ATOMS:
            return hashlib.sha256(repr(value).encode()).digest()
        if id(value) not in self.seen:
            # This stands for it in whatever refers back to it.
            name = value.__qualname__ if isinstance(value, type | FunctionType) else "itself"
            self.seen[id(value)] = value, name.encode()
            try:
                unordered = type(value) in (set, frozenset)
                parts = (
                    sorted(map(self._digest, value))
                    if unordered
                    else map(self._digest, _parts(value))
                )
                digest = hashlib.sha256(b"".join([type(value).__name__.encode(), *parts])).digest()
                self.seen[id(value)] = value, digest
            except Exception as error:  # whatever the user's objects raise when taken apart
                self.obstacle = self.obstacle or error
        return self.seen[id(value)][1]


def fingerprint(value: Any) -> str:
    """The digest, in 16 hex digits. A random one is followed by its reason.

    >>> fingerprint(lambda x: x + 1) == fingerprint(lambda x: x + 1) != fingerprint(lambda x: x + 2)
    True
    """
    walk = _Walk(value)
    if walk.obstacle is None:
        return walk.digest.hex()[:16]
    return f"{secrets.token_hex(8)}{_UNFOLLOWED}{str(walk.obstacle)[:100]}"


def warn_if_random(what: str, digest: str | None) -> None:
    """For a run that stores its work."""
    if reason := (digest or "").partition(_UNFOLLOWED)[2]:
        warnings.warn(f"no stored work of {what} is reused{_UNFOLLOWED}{reason}", stacklevel=4)


def own_modules(value: Any) -> list[ModuleType]:
    """The user's modules that the value's functions and classes come from."""
    code = (v for v, _ in _Walk(value).seen.values() if isinstance(v, type | FunctionType))
    names = {v.__module__ for v in code} & sys.modules.keys()
    return [sys.modules[name] for name in names if name != "__main__" and not _library(name)]
