"""`dl.Variant`: a user's own mask, checks or redraw rule. driver.py runs it."""

import pkgutil
import sys
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, ClassVar

from dilithium_lab.core.strategies import Strategy, as_strategy

FUNCTIONS = ("mask", "accept", "redraw")


class VariantError(ValueError):
    """A function of a variant failed. `partial` is the result of the work before that, or None."""

    partial: Any = None


@dataclass(frozen=True, repr=False)
class Variant:
    """The signing loop with some of its parts replaced by functions on numpy arrays.

    `mask(rng, shape, scheme)` gives polynomials of y: integers in (-gamma1, gamma1], of the shape
    (polynomials, 256). `rng` is a numpy Generator that belongs to one signature.

    `accept(a)` replaces all four checks, and gives one bool for each attempt of the batch `a`.
    `redraw(a)` gets a batch of rejected attempts, and gives bools of the shape (attempts, l): the
    polynomials of y to draw again. See `dl.Batch` for what they can read. Each must treat every
    attempt on its own, and may be called from several threads at once.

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
        return VariantError(f"variant {self.name!r}: {function} {problem}")

    def _call(self, part: str, *arguments: Any) -> Any:
        try:
            return getattr(self, part)(*arguments)
        except Exception as error:
            raise self._error(part, f"raised {type(error).__name__}: {error}") from error

    def __repr__(self) -> str:
        own = " and ".join(self.functions)
        return f"<Variant {self.name!r}, {f'with its own {own}' if own else 'standard throughout'}>"


Rule = Strategy | Variant


def as_rule(value: Rule | str | None, folder: Path = Path()) -> Rule:
    """As `as_strategy`, but also a variant, or "module:name" for one that can be imported.

    The module may lie in `folder`.
    """
    if isinstance(value, Variant):
        return value
    if not isinstance(value, str) or ":" not in value:
        return as_strategy(value)
    sys.path.append(place := str(folder.absolute()))
    try:
        found = pkgutil.resolve_name(value.strip())
    except Exception as error:
        raise ValueError(
            f"cannot import the variant {value[:100]!r}, which should read module:name "
            f"({type(error).__name__}: {error})"
        ) from error
    finally:
        sys.path.remove(place)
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
