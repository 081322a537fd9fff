"""Arguments and options that several commands share, as annotations for their parameters."""

import warnings
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from dilithium_lab import _numbers
from dilithium_lab._paths import user_path
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme, scheme
from dilithium_lab.core.sets.parameters import parse_settings
from dilithium_lab.core.sets.strength import caveats

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


class Format(StrEnum):
    """How a result is printed."""

    table = "table"
    json = "json"
    csv = "csv"
    latex = "latex"


def parse_whole(typed: str | int) -> int:
    """A whole number as people type it: 1000, 1e6 or 2^20."""
    try:
        return _numbers.parse_whole(typed)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def parse_count(typed: str | int) -> int:
    """A whole number that is at least 1."""
    if (number := parse_whole(typed)) == 0:
        raise typer.BadParameter("must be at least 1, got 0")
    return number


def option(flags: str, metavar: str, help: str, **more: Any) -> Any:
    """An option with a value: `Annotated[str, option("--out -o", "FILE", "Where it goes.")]`."""
    return typer.Option(*flags.split(), metavar=metavar, help=help, **more)


def count_option(*flags: str, help: str) -> Any:
    """An option for a count of at least 1: `Annotated[int, count_option("-n", help=...)]`."""
    return typer.Option(*flags, parser=parse_count, metavar="N", help=help)


def place_option(flags: str, metavar: str, help: str) -> Any:
    """An option for a folder or a file that cannot be a pipe. Its value is a Path."""
    return option(flags, metavar, help, parser=_parse_place)


def _parse_place(typed: str | Path) -> Path:
    if typed == "-":
        raise typer.BadParameter("this cannot be standard output; give a name, or ./- for that one")
    return user_path(typed)


def _parse_plot(typed: str | Path) -> Path:
    # Checked before the work starts, so that a long run is not lost to a typing error.
    path = user_path(typed)
    if path.suffix.lower() not in _PLOT_SUFFIXES:
        raise typer.BadParameter(f"the file's name must end in {', '.join(_PLOT_SUFFIXES)}")
    if not path.parent.is_dir():
        raise typer.BadParameter(f"there is no folder {str(path.parent)!r}")
    return path


SchemeArgument = Annotated[
    str,
    typer.Argument(
        metavar="SCHEME", help="Such as ML-DSA-65, Dilithium3 or Dilithium3-R2; see `info`."
    ),
]
SetOption = Annotated[
    list[str] | None,
    option("--set", "FIELD=N", "Change a parameter, as in gamma1=2^18. Repeatable."),
]
StrategyOption = Annotated[
    str,
    option(
        "--strategy",
        "STRATEGY",
        "A preset (see `info`) and/or fields, as in pspm-tee or tail-reuse,cache=sum. simulate, "
        "compare and leakage also take a variant, as module:name.",
    ),
]
BackendOption = Annotated[
    str | None,
    option("--backend", "NAME", "avx512, avx2, neon or ref. Default: the best on this CPU."),
]
SeedOption = Annotated[
    int | None, option("--seed", "N", "A number that fixes the result.", parser=parse_whole)
]
ScenarioOption = Annotated[
    int,
    typer.Option(
        metavar="N",
        help="What is computed beforehand. 1: nothing; 2: the expanded key; 3: also a pool.",
    ),
]
PackedOption = Annotated[bool, typer.Option("--packed", help="Pack the key and any pool.")]
FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")
]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace a file that exists.")]
PlotOption = Annotated[
    Path | None,
    option("--plot", "FILE", "Also draw it, as .png, .svg or .pdf.", parser=_parse_plot),
]
KernelsOption = Annotated[
    str | None,
    option("--kernels", "KIND", "tuned (the default on an M4 or M33) or portable."),
]
FromSeedOption = Annotated[
    bool, typer.Option("--from-seed", help="Sign from the 32-byte seed, with no private key.")
]
MatrixOption = Annotated[
    str,
    option(
        "--matrix",
        "WHERE",
        "Where streaming takes A from: stream, flash, or signature (its buffer holds a part).",
    ),
]
KeyOption = Annotated[
    str | None, option("--key", "FILE", "Model this private key, not the average one.")
]


def chosen_scheme(name: str, settings: list[str] | None = None) -> Scheme:
    """The scheme that SCHEME and any --set options describe. A weak one gets a warning."""
    chosen = scheme(name)
    if settings:
        chosen = chosen.replace(**parse_settings(*settings))
    for caveat in caveats(chosen):
        warnings.warn(caveat, stacklevel=2)
    return chosen


def private_key(path: str, scheme: Scheme | str | None, backend: str | None = None) -> PrivateKey:
    """The key in a file, where a public one is of no use."""
    from dilithium_lab.formats.keys import load_key

    if not isinstance(key := load_key(path, scheme, backend=backend), PrivateKey):
        raise ValueError(f"{path} is a public key, and this needs the private key")
    return key
