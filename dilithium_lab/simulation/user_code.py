"""A user's functions: their digest, the files behind them, and their way to another process."""

import contextlib
import ctypes
import functools
import gc
import hashlib
import os
import sys
import sysconfig
import threading
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, Self, TypeVar

import cloudpickle
import numpy as np

from dilithium_lab.core.binding.native import C_SOURCES
from dilithium_lab.core.choices.variant import Variant

WORKER = "dilithium-lab"  # how the name of each thread that runs chunks begins
_SYSTEM = (
    sysconfig.get_path("stdlib"),
    f"{sys.base_prefix}/lib/",
    "/usr/lib",
    "/lib/",
    "/lib64/",
    "/dev/",
    "/proc/",
    "/sys/",
)
# What Python and cloudpickle attach to a class or a function, and which changes no behaviour.
_CHANGEABLE = ("__doc__", "__firstlineno__", "__slotnames__", "_cloudpickle_submodules")
_registering = threading.RLock()


class UserCode:
    """Functions of the user's under a name. In a job's identity, it marks the job as theirs."""

    def __init__(self, name: str, value: Any) -> None:
        self.name, self.value = name, value

    @functools.cached_property
    def digest(self) -> str:
        return digest(self.value)

    def fix(self) -> Self:
        """Take the digest now, before a call can change what the functions read."""
        _ = self.digest
        return self


def user_code_in(work: object) -> list[UserCode]:
    """That of a job, and none for work that is not stored."""
    return [part for part in getattr(work, "identity", {}).values() if isinstance(part, UserCode)]


@functools.cache
def _has_installations(folder: str) -> bool:
    return folder.endswith("-packages") or any(Path(folder).glob("*.dist-info"))


def _libraries() -> tuple[str, ...]:
    """The folders that hold installed packages. Any other code but the system's is the user's."""
    ours = f"{C_SOURCES.parent}/"
    folders = [folder for folder in map(str, sys.path) if _has_installations(folder)]
    return ours, *(f"{form}/" for folder in folders for form in (folder, Path(folder).resolve()))


def _users_modules() -> dict[str, ModuleType]:
    """The loaded ones, by their files. A script or a notebook is no module here."""
    others = _SYSTEM + _libraries()
    return {
        file: module
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] not in ("__main__", "dilithium_lab")
        and isinstance(module, ModuleType)
        and isinstance(file := vars(module).get("__file__"), str)
        and module.__name__ == name
        and not file.startswith(others)
    }


@functools.cache
def files_read() -> set[str]:
    """A set that gains each file that a worker thread opens for reading, from the first call on."""
    files: set[str] = set()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and threading.current_thread().name.startswith(WORKER):
            path, _, flags = arguments
            if not isinstance(path, int) and flags & os.O_ACCMODE == os.O_RDONLY:
                files.add(os.path.abspath(os.fsdecode(path)))  # noqa: PTH100

    sys.addaudithook(note)
    return files


def users_files() -> set[str]:
    """The user's loaded modules, the files that were read, and on Linux their shared libraries."""
    others = _SYSTEM + _libraries()
    read = (file for file in files_read().copy() if not file.endswith(".pyc"))
    files = set(_users_modules()) | {file for file in read if not file.startswith(others)}
    with contextlib.suppress(OSError), open("/proc/self/maps", errors="replace") as maps:  # noqa: PTH123
        mapped = (line.split(maxsplit=5) for line in maps)
        code = (row[-1].strip().removesuffix(" (deleted)") for row in mapped if "x" in row[1])
        files |= {file for file in code if ".so" in file and not file.startswith(others)}
    return files


@contextlib.contextmanager
def _by_value() -> Iterator[None]:
    """Has cloudpickle take the user's functions themselves, and not just their names."""
    with _registering, contextlib.ExitStack() as stack:
        already = cloudpickle.list_registry_pickle_by_value()
        for file, module in _users_modules().items():
            if file.endswith(".py") and module.__name__ not in already:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield


def packed(value: Any) -> bytes:
    """A pickle with the user's code itself, as a worker may lack its module or hold an old one."""
    with _by_value():
        return bytes(cloudpickle.dumps(value))


@functools.cache
def _installed_state(package: str) -> list[tuple[int, int]]:
    """The size and time of each file of a library, which any new installation changes."""
    file = Path(getattr(sys.modules.get(package), "__file__", None) or "")
    if package in ("__main__", "dilithium_lab") or not str(file).startswith(_libraries()):
        return []
    files = sorted(file.parent.rglob("*.[ps][yo]")) if file.stem == "__init__" else [file]
    return [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, files)]


class _Digester(cloudpickle.Pickler):  # type: ignore[misc]
    """A pickle that is never loaded, without what differs from one process to the next."""

    def __init__(self) -> None:
        self.hash, self.packages = hashlib.sha256(), set[str]()
        super().__init__(SimpleNamespace(write=self.hash.update))

    def persistent_id(self, value: Any) -> Any:
        if type(value) is str:  # a new object, or it would matter which strings are shared
            return value.encode(errors="surrogatepass") + b"\0"
        if type(value) in (set, frozenset):
            return sorted(map(digest, value))
        if isinstance(value, CodeType):  # without its file and lines
            return [value.co_code, value.co_exceptiontable, value.co_names, *value.co_consts]
        return None

    def reducer_override(self, value: Any) -> Any:
        name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        self.packages.add(str(name).partition(".")[0])
        if isinstance(value, type | FunctionType):
            recipe = super().reducer_override(value)
            if not isinstance(recipe, tuple) or len(recipe) < 3:
                return recipe
            # Without the path in a function's arguments, and the random number in a class's.
            made_of = recipe[1][:-2] if isinstance(value, type) else value.__code__
            state = [{n: v for n, v in part.items() if n not in _CHANGEABLE} for part in recipe[2]]
            return tuple, (made_of,), state
        if isinstance(value, Variant | UserCode):  # whose own pickles have paths and such numbers
            return tuple, (), value.functions if isinstance(value, Variant) else value.value
        if isinstance(value, ModuleType):
            is_users = name in cloudpickle.list_registry_pickle_by_value()
            members = {n: v for n, v in vars(value).items() if is_users and not n.startswith("__")}
            return tuple, (name,), members
        # Each of scipy's distributions holds numpy's global generator; a library, its address;
        # a type variable, a random number.
        if isinstance(value, ctypes.CDLL | TypeVar) or value is np.random.mtrand._rand:
            return tuple, ()
        try:
            reducer = self.dispatch_table.get(type(value))
            recipe = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:  # whatever the user's objects raise
            recipe = None
        if isinstance(recipe, tuple):
            return recipe
        # It pickles by name or not at all, as a cache or a ufunc does, but may wrap a function.
        held = (part for part in gc.get_referents(value) if not isinstance(part, type))
        wrapped = [part for part in held if callable(part) or isinstance(part, bytes)]
        return tuple, (type(value).__name__, recipe), wrapped


def digest(value: Any) -> str:
    """Of the value's pickle: code, the data that it names, and the state of the libraries it uses.

    >>> digest(lambda x: x + 1) == digest(lambda x: x + 1) != digest(lambda x: x + 2)
    True
    """
    digester = _Digester()
    with _by_value():
        digester.dump(value)
    states = [_installed_state(package) for package in sorted(digester.packages)]
    digester.hash.update(repr(list(filter(None, states))).encode())
    return digester.hash.hexdigest()[:16]
