"""`dl.Variant`: a user's own mask, checks or redraw rule. driver.py runs it."""

import importlib
import pickle
import pkgutil
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any, ClassVar

from dilithium_lab._text import printable
from dilithium_lab.core.choices.strategies import Strategy, as_strategy

FUNCTIONS = ("mask", "accept", "redraw")


class VariantError(ValueError):
    """A function of a variant failed. `partial` is the result of the work before that, or None."""

    partial: Any = None


@dataclass(frozen=True, repr=False)
class Variant:
    """The signing loop with some of its parts replaced by functions on numpy arrays.

    `mask(rng, shape, scheme)` gives polynomials of y: integers below q/2 in size, of the shape
    (polynomials, 256). `rng` is a numpy Generator that belongs to one signature. It may also give
    (y, e), with e of the shape (k, 256): that attempt then commits to w = A y + e.

    `accept(a)` replaces all four checks, and gives one bool for each attempt of the batch `a`.
    `redraw(a)` gets a batch of rejected attempts, and gives bools of the shape (attempts, l): the
    polynomials of y to draw again. See `dl.Batch` for what they can read. Each must treat every
    attempt on its own, take randomness only from a["coins"], and may be run by several workers.

    Its `kind` is "unknown": nothing is promised about its signatures, or about what they leak.

    >>> Variant("keep the tail", redraw=lambda a: [[True, False, False, False]] * len(a))
    <Variant 'keep the tail', with its own redraw>
    """

    name: str
    _: KW_ONLY
    mask: Callable[..., Any] | None = None
    accept: Callable[[Any], Any] | None = None
    redraw: Callable[[Any], Any] | None = None

    kind: ClassVar[str] = "unknown"

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise TypeError('a variant needs a name, as in Variant("loose r0", accept=loose)')
        # Spelled out once, so that no table, bar or error can hand a terminal a control character.
        object.__setattr__(self, "name", printable(self.name).replace("\n", "\\n"))
        for part, function in self.functions.items():
            if not callable(function):
                raise TypeError(f"{part} must be a function, not {type(function).__name__}")

    @property
    def functions(self) -> dict[str, Any]:
        """The parts that it replaces."""
        return {part: f for part in FUNCTIONS if (f := getattr(self, part)) is not None}

    def _error(self, part: str, problem: str) -> VariantError:
        called = getattr(getattr(self, part), "__name__", None)
        function = part if called in (None, part) else f"{part}={called}"
        return VariantError(printable(f"variant {self.name!r}: {function} {problem}"))

    def _call(self, part: str, *arguments: Any) -> Any:
        try:
            return getattr(self, part)(*arguments)
        except Exception as error:
            raise self._error(part, f"raised {type(error).__name__}: {error}") from error

    def _checked(self, part: str, given: Any, shape: tuple[int, ...], role: str = "") -> Any:
        """What the function gave, as an array, if that has the shape and the type for its part."""
        import numpy as np

        kinds, wanted = ("iu", "integers") if part == "mask" else ("b", "bools")
        try:
            array = np.asarray(given)
        except ValueError:
            array = np.asarray(None)
        if array.shape != shape or array.dtype.kind not in kinds:
            got = f"{array.dtype} of shape {array.shape}" if array.ndim else type(given).__name__
            raise self._error(part, f"must give {wanted} of shape {shape}{role}, but gave {got}")
        return array

    def __reduce__(self) -> tuple[Any, ...]:
        """Plain pickle cannot store a lambda, or a function whose cell has been run again."""
        import cloudpickle

        return _unpickled, (self.name, cloudpickle.dumps(self.functions))

    def __repr__(self) -> str:
        own = " and ".join(self.functions)
        return (
            f"<Variant {self.name!r}, {f'with its own {own}' if own else 'which replaces nothing'}>"
        )


def _unpickled(name: str, functions: bytes) -> Variant:
    return Variant(name, **pickle.loads(functions))


Rule = Strategy | Variant
_imported: set[str] = set()  # the modules that `_resolve` has taken from a user's folder


def _resolve(path: str, folder: Path) -> Any:
    """Reads the folder's modules afresh, as they may have been edited, or be another folder's."""
    while _imported:
        sys.modules.pop(_imported.pop(), None)
    importlib.invalidate_caches()
    top = re.split("[.:]", path)[0]
    local = PathFinder.find_spec(top, [str(folder)])
    other = getattr(sys.modules.get(top), "__file__", top)
    if local and local.origin and top in sys.modules and other != local.origin:
        raise ImportError(f"{other} is already imported under that name; rename your file")
    before = set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        return pkgutil.resolve_name(path)
    finally:
        sys.path.remove(str(folder))
        for name in sys.modules.keys() - before:
            package = name.partition(".")[0]
            if package not in before and PathFinder.find_spec(package, [str(folder)]):
                _imported.add(name)


def as_rule(value: Rule | str | None, folder: Path = Path()) -> Rule:
    """As `as_strategy`, but also a variant, or "module:name" for one that can be imported.

    The module may lie in `folder`.
    """
    if isinstance(value, Variant):
        return value
    if callable(value):
        raise TypeError('a function needs a variant around it, as in dl.Variant("name", accept=f)')
    if not isinstance(value, str) or ":" not in value:
        return as_strategy(value)
    try:
        found = _resolve(value.strip(), folder.absolute())
    except Exception as error:
        raise ValueError(
            f"cannot import the variant {value[:100]!r}, which should read module:name "
            f"({type(error).__name__}: {error})"
        ) from error
    if not isinstance(found, Variant):
        raise TypeError(f"{value} is a {type(found).__name__}, not a dl.Variant")
    return found


def by_name(rules: Iterable[Rule]) -> dict[str, Rule]:
    """Without repeats. Raises ValueError if two that differ would share a row of a table."""
    named: dict[str, Rule] = {}
    for rule in rules:
        if named.setdefault(rule.name, rule) != rule:
            raise ValueError(f"two different strategies are named {rule.name!r}; rename one")
    return named
