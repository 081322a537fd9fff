"""Looking things up by a name as people type it."""

import difflib
import re
from collections.abc import Iterable
from typing import Any

from dilithium_lab._text import may_be_secret


def normalise(name: str) -> str:
    """The name without case, hyphens, underscores and spaces."""
    return re.sub(r"[-_\s]", "", name).casefold()


def choose(name: str, choices: Iterable[str], what: str) -> str:
    """The choice that `name` spells, or a ValueError with the nearest one and all the others.

    >>> choose("ml_dsa 44", ["ML-DSA-44", "ML-DSA-65"], "scheme")
    'ML-DSA-44'
    """
    if not isinstance(name, str):
        raise TypeError(f"{what} must be a name, not {type(name).__name__}")
    if name in (choices := list(choices)):
        return name
    spellings = {normalise(choice): choice for choice in choices}
    if (typed := normalise(name)) in spellings:
        return spellings[typed]
    nearest = difflib.get_close_matches(typed[:100], spellings, n=1)
    hint = f" (did you mean {spellings[nearest[0]]!r}?)" if nearest else ""
    quoted = "" if may_be_secret(name) else f" {name[:100]!r}"
    raise ValueError(f"unknown {what}{quoted}{hint}; choose from {', '.join(spellings.values())}")


def choose_each(typed: Any, choices: Iterable[str], what: str) -> list[str]:
    """The choices that one name or several spell, each once. Commas may separate names.

    >>> choose_each(["Sign,keygen", "sign"], ["keygen", "sign", "verify"], "operation")
    ['sign', 'keygen']
    """
    items = typed if isinstance(typed, Iterable) and not isinstance(typed, str) else [typed]
    names = (n for item in items for n in (item.split(",") if isinstance(item, str) else [item]))
    return list(dict.fromkeys(choose(name, choices, what) for name in names))
