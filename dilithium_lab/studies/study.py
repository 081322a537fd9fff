"""Reading and checking a study. Every mistake is found here, before any work starts."""

import math
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

from dilithium_lab._checks import whole_number
from dilithium_lab._names import choose, normalise
from dilithium_lab._numbers import parse_whole
from dilithium_lab._text import printable
from dilithium_lab.core.binding import limits
from dilithium_lab.core.choices.strategies import CHOICES, MASKS, Strategy
from dilithium_lab.core.choices.variant import Rule, Variant, as_rule, by_name
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.formats.files import as_text, blaming, input_path, read_limited
from dilithium_lab.simulation.run import Run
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
_SETTINGS = ("title", "schemes", "strategies", "signatures", "seed", "keys", "bias")
_KEYS = (*_SETTINGS, "parameters", "options")
_OPTIONS = (*CHOICES, *MASKS)

StudySource = str | os.PathLike[str] | Mapping[str, Any]
_blaming = partial(blaming, also=TypeError)  # a value of the wrong type is a fault of the file
Axes = dict[str, list[Any]]  # the values of each name that is swept


class Cell(NamedTuple):
    """One point of the sweep. `labels` are its columns in the results."""

    workload: Workload
    labels: dict[str, Any]


class Study(NamedTuple):
    """A checked study. `settings` is the file's content, in standard spellings."""

    settings: dict[str, Any]
    cells: list[Cell]


def _read_toml(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        text = re.sub(r"\r\n?", "\n", as_text(read_limited(file, MAX_FILE_BYTES)))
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


def _parameter(name: str, value: Any) -> int:
    return _count(value, name, 0, limits.Q)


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


def _axis(key: str, typed: Any, read: Callable[[Any], Any]) -> list[Any]:
    """The distinct values of something that is swept, from a list or from one value."""
    with _blaming(key):
        many = isinstance(typed, Iterable) and not isinstance(typed, str | Mapping)
        values = list(islice(typed, MAX_CELLS + 1)) if many else [typed]
        if not values:
            raise ValueError("the list is empty")
        if len(values) > MAX_CELLS:
            raise ValueError(f"the list is longer than the limit of {MAX_CELLS:,} cells")
        return list(dict.fromkeys(map(read, values)))


def _axes(key: str, table: Any, known: Iterable[str], read: Callable[[str, Any], Any]) -> Axes:
    """Those of [parameters] or of [options], in a fixed order."""
    with _blaming(key):
        typed = _with_known_keys(table, known, key.removesuffix("s"))
    return {n: _axis(f"{key}.{n}", typed[n], partial(read, n)) for n in known if n in typed}


def _points(axes: Axes) -> list[dict[str, Any]]:
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _cell(
    run: Run, base: Scheme, rule: Rule, parameters: dict[str, Any], options: dict[str, Any]
) -> Cell:
    with _blaming(f"parameters, for {base.name}"):
        scheme = base.replace(**parameters)
    with _blaming(f"{'options' if options else 'strategies'}, for {scheme.name}"):
        strategy = _with_options(rule, options)
        workload = run.workload(scheme, strategy)
    labels = {"scheme": scheme.name, "strategy": strategy.name, "kind": workload.kind}
    if parameters:
        labels |= {"base_scheme": base.name, **parameters}
    if options:
        labels |= {"base_strategy": rule.name, **options}
    return Cell(workload, labels)


def _check(content: Mapping[str, Any], default_title: str, folder: Path) -> Study:
    """Variants are imported from `folder`, if not from elsewhere."""
    top = _with_known_keys(content, _KEYS, "key")
    parameters = _axes("parameters", top.get("parameters", {}), limits.RANGES, _parameter)
    options = _axes("options", top.get("options", {}), _OPTIONS, _option)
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
    bases = _axis("schemes", top["schemes"], schemes.scheme)
    rules = _axis("strategies", top.get("strategies", "fastest"), partial(_strategy, folder=folder))
    with _blaming("strategies"):
        names = list(by_name(rules))
    swept: Axes = {"schemes": bases, "strategies": rules, **parameters, **options}
    if (cells := math.prod(map(len, swept.values()))) > MAX_CELLS:
        sizes = " x ".join(f"{len(values)} {key}" for key, values in swept.items())
        raise ValueError(f"the sweep has {cells:,} cells ({sizes}); the limit is {MAX_CELLS:,}")
    settings = {
        # A name that the locale cannot decode holds surrogates, which no page can be written with.
        "title": title.encode(errors="surrogateescape").decode(errors="replace"),
        "schemes": [scheme.name for scheme in bases],
        "strategies": names,
        "signatures": signatures,
        "seed": seed,
        "keys": keys,
        "bias": bias,
        "parameters": parameters,
        "options": options,
    }
    points = product(bases, rules, _points(parameters), _points(options))
    run = Run(seed=seed, keys=keys)
    return Study(settings, [_cell(run, *point) for point in points])


def read_study(source: StudySource) -> Study:
    """A study from a TOML file, or from a mapping with the same keys."""
    if isinstance(source, Mapping):
        with _blaming("study"):
            return _check(source, "Study", Path())
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"study must be a file's path or a dict, not {type(source).__name__}")
    path = input_path(source)
    with _blaming(path):
        return _check(_read_toml(path), path.stem, path.parent)
