"""Reading and checking a study. Every mistake is found here, before any work starts."""

import itertools
import math
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dilithium_lab._checks import whole_number
from dilithium_lab._names import choose, normalise
from dilithium_lab._numbers import parse_whole
from dilithium_lab._text import printable
from dilithium_lab.core.binding import limits
from dilithium_lab.core.choices.strategies import CHOICES, MASKS, Strategy
from dilithium_lab.core.choices.variant import Rule, Variant, as_rule, by_name
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.formats.files import input_path
from dilithium_lab.simulation.workload import (
    DEFAULT_KEYS,
    MAX_KEYS,
    MAX_SEED,
    MAX_SIGNATURES,
    Workload,
)

MAX_CELLS = 1000
MAX_FILE_BYTES = 128 * 1024
# tomllib's time grows with the square of a key's depth. A study needs a depth of two.
_DEEP_KEY = re.compile(r"(?:\.[^.,=\n]*+){8}")
_TEXTS = re.compile(  # strings and comments, closed or not, whose dots do not count
    r'"""(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z)|"(?:\\.|[^"\\\n])*"?'
    r"|'''.*?(?:'{3,5}|\Z)|'[^'\n]*'?|#[^\n]*",
    re.DOTALL,
)
_KEYS = (
    "title",
    "schemes",
    "strategies",
    "signatures",
    "seed",
    "keys",
    "bias",
    "parameters",
    "options",
)
_OPTIONS = (*CHOICES, *MASKS)
_TABLES = {"parameters": tuple(limits.RANGES), "options": _OPTIONS}

StudySource = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Cell:
    """One point of the sweep. `labels` are its columns in the results."""

    workload: Workload
    labels: dict[str, Any]


@dataclass(frozen=True)
class Study:
    """A checked study. `settings` is the file's content, in standard spellings."""

    settings: dict[str, Any]
    cells: list[Cell]


@contextmanager
def _blaming(where: object) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError) as error:
        raise ValueError(f"{where}: {error}") from None


def _read_toml(path: Path) -> dict[str, Any]:
    with path.open(encoding="utf-8-sig") as file:
        try:
            text = file.read(MAX_FILE_BYTES + 1)
        except UnicodeDecodeError:
            raise ValueError("this is not UTF-8 text; save the file as UTF-8") from None
    if len(text) > MAX_FILE_BYTES:
        raise ValueError(f"a study file has at most {MAX_FILE_BYTES // 1024} KiB")
    if _DEEP_KEY.search(_TEXTS.sub("", text)):
        raise ValueError("it has deeply nested keys, or a list of decimals without its commas")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("its values are nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        raise ValueError(_explain(str(error), text.split("\n"))) from None


def _explain(error: str, lines: list[str]) -> str:
    """tomllib's message, with the line that it points to."""
    number = error.rpartition("(at line ")[2].partition(",")[0]
    if not number.isdigit():
        return f"not valid TOML: {error}"
    return (
        f"not valid TOML: {error}: {printable(lines[int(number) - 1][:100])}\n"
        'Names go in straight quotes, as in schemes = ["ML-DSA-44"]; counts are written 1000000, '
        '1_000_000, 1e6 or "2^20"; decimals have a point and a leading zero.'
    )


def _with_known_keys(table: Any, known: Iterable[str], what: str) -> dict[str, Any]:
    if not isinstance(table, Mapping):
        raise TypeError(f"expected a table, got {type(table).__name__}")
    checked: dict[str, Any] = {}
    for typed, value in table.items():
        if known is not _KEYS and normalise(str(typed)) in _KEYS:
            raise ValueError(f"{typed} belongs at the top of the file, above every [table]")
        if (name := choose(typed, known, what)) in checked:
            raise ValueError(f"{name} is given twice")
        checked[name] = value
    return checked


def _as_list(value: Any) -> list[Any]:
    many = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    values = list(value) if many else [value]
    if not values:
        raise ValueError("the list is empty")
    return values


def _count(value: Any, what: str, low: int, high: int) -> int:
    if isinstance(value, str):
        with _blaming(what):
            value = parse_whole(value)
    return whole_number(value, what, low, high)


def _strategy(value: Any, folder: Path) -> Rule:
    if isinstance(value, Mapping):
        fields = _with_known_keys(value, _OPTIONS, "strategy option")
        return _with_options(Strategy(), {name: _option(name, v) for name, v in fields.items()})
    return as_rule(value, folder)


def _option(name: str, value: Any) -> Any:
    if name not in MASKS:
        return choose(value, CHOICES[name], name)
    return getattr(MASKS[name](float(value) if isinstance(value, str) else value), name)


def _with_options(strategy: Rule, options: dict[str, Any]) -> Rule:
    if isinstance(strategy, Variant):
        if options:
            raise ValueError(f"the variant {strategy.name!r} has no options to sweep")
        return strategy
    changes = {name: value for name, value in options.items() if name not in MASKS}
    if masks := [mask(options[name]) for name, mask in MASKS.items() if name in options]:
        if len(masks) > 1:
            raise ValueError("p and sigma are different masks, and a strategy has only one")
        changes["mask"] = masks[0]
    return strategy.replace(**changes)


def _axes(top: dict[str, Any]) -> dict[str, list[Any]]:
    """What is swept, by its key in the file, with the values as they were typed."""
    typed = {"schemes": top["schemes"], "strategies": top.get("strategies", "fastest")}
    for table, known in _TABLES.items():
        typed |= {f"{table}.{name}": top[table][name] for name in known if name in top[table]}
    axes = {}
    for key, values in typed.items():
        with _blaming(key):
            axes[key] = _as_list(values)
    if (cells := math.prod(map(len, axes.values()))) > MAX_CELLS:
        sizes = " x ".join(f"{len(values)} {key}" for key, values in axes.items())
        raise ValueError(f"the sweep has {cells:,} cells ({sizes}); the limit is {MAX_CELLS:,}")
    return axes


def _checked_values(key: str, values: list[Any], folder: Path) -> list[Any]:
    """The distinct values of an axis."""
    table, _, name = key.partition(".")
    readers: dict[str, Callable[[Any], Any]] = {
        "schemes": schemes.scheme,
        "strategies": lambda value: _strategy(value, folder),
        "parameters": lambda value: _count(value, name, 0, limits.Q),
        "options": lambda value: _option(name, value),
    }
    with _blaming(key):
        return list(dict.fromkeys(map(readers[table], values)))


def _of_table(values: dict[str, Any], table: str) -> dict[str, Any]:
    return {key.partition(".")[2]: v for key, v in values.items() if key.startswith(f"{table}.")}


def _cell(point: dict[str, Any], seed: int, keys: int) -> Cell:
    base: Scheme = point["schemes"]
    parameters, options = _of_table(point, "parameters"), _of_table(point, "options")
    with _blaming(f"parameters, for {base.name}"):
        scheme = base.replace(**parameters)
    with _blaming(f"{'options' if options else 'strategies'}, for {scheme.name}"):
        strategy = _with_options(point["strategies"], options)
        workload = Workload.of(scheme, strategy, seed=seed, keys=keys)
    labels = {"scheme": scheme.name, "strategy": strategy.name, "kind": workload.kind}
    if parameters:
        labels |= {"base_scheme": base.name, **parameters}
    if options:
        labels |= {"base_strategy": point["strategies"].name, **options}
    return Cell(workload, labels)


def _check(content: Mapping[str, Any], default_title: str, folder: Path) -> Study:
    """Variants are imported from `folder`, if not from elsewhere."""
    top = _with_known_keys(content, _KEYS, "key")
    for table, known in _TABLES.items():
        with _blaming(table):
            top[table] = _with_known_keys(top.get(table, {}), known, table.removesuffix("s"))
    for key, example in (("schemes", '["ML-DSA-44"]'), ("signatures", "1e6")):
        if key not in top:
            raise ValueError(f"{key} is missing; add a line such as {key} = {example}")
    title, bias = top.get("title", default_title), top.get("bias", False)
    if not isinstance(title, str):
        raise ValueError(f"title must be text in quotes, got {title!r:.40}")
    if not isinstance(bias, bool):
        raise ValueError(f"bias must be true or false, without quotes; got {bias!r:.40}")
    signatures = _count(top["signatures"], "signatures", 1, MAX_SIGNATURES)
    seed = _count(top.get("seed", 0), "seed", 0, MAX_SEED)
    keys = _count(top.get("keys", DEFAULT_KEYS), "keys", 1, MAX_KEYS)
    axes = {key: _checked_values(key, values, folder) for key, values in _axes(top).items()}
    with _blaming("strategies"):
        by_name(axes["strategies"])
    points = (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))
    settings = {
        "title": title,
        "schemes": [scheme.name for scheme in axes["schemes"]],
        "strategies": [strategy.name for strategy in axes["strategies"]],
        "signatures": signatures,
        "seed": seed,
        "keys": keys,
        "bias": bias,
        "parameters": _of_table(axes, "parameters"),
        "options": _of_table(axes, "options"),
    }
    return Study(settings, [_cell(point, seed, keys) for point in points])


def read_study(source: StudySource) -> Study:
    """A study from a TOML file, or from a mapping with the same keys."""
    if isinstance(source, Mapping):
        with _blaming("study"):
            return _check(source, "Study", Path())
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"study must be a file's path or a dict, not {type(source).__name__}")
    path = input_path(source)
    with _blaming(path):
        # A name that the locale cannot decode holds surrogates, which no page can be written with.
        return _check(
            _read_toml(path), os.fsencode(path.stem).decode(errors="replace"), path.parent
        )
