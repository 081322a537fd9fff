"""Arguments and options that several commands share, as annotations for their parameters."""

import re
from decimal import Decimal, InvalidOperation
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from dilithium_lab.core.schemes import Scheme

_POWER = re.compile(r"(\d{1,3})(?:\^|\*\*)(\d{1,3})")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


class Format(StrEnum):
    """How a result is printed."""

    table = "table"
    json = "json"
    csv = "csv"


def parse_whole(typed: str | int) -> int:
    """A whole number from 0 to 2^64 - 1, as people type it.

    >>> [parse_whole(text) for text in ("1e6", "2.5e3", "10**6", "2^10", "1_000", "1,000", "0x10")]
    [1000000, 2500, 1000000, 1024, 1000, 1000, 16]
    """
    text = str(typed).strip()
    try:
        if power := _POWER.fullmatch(text):
            number = Decimal(int(power[1]) ** int(power[2]))
        elif text.lower().startswith("0x"):
            number = Decimal(int(text, 16))
        else:
            number = Decimal(text.replace(",", "") if _THOUSANDS.fullmatch(text) else text)
        if not 0 <= number < 2**64:
            raise typer.BadParameter(f"{text[:40]} is not between 0 and 2^64 - 1")
        if number == int(number):
            return int(number)
    except (InvalidOperation, ValueError):
        pass
    raise typer.BadParameter(f"expected a whole number such as 1000 or 1e6, got {text[:40]!r}")


def parse_count(typed: str | int) -> int:
    """A whole number that is at least 1."""
    if (number := parse_whole(typed)) == 0:
        raise typer.BadParameter("must be at least 1, got 0")
    return number


def count_option(*flags: str, help: str) -> Any:
    """An option for a count of at least 1: `Annotated[int, count_option("-n", help=...)]`."""
    return typer.Option(*flags, parser=parse_count, metavar="N", help=help)


def _parse_plot(typed: str | Path) -> Path:
    # Checked before the work starts, so that a long run is not lost to a typing error.
    path = Path(typed)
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
    typer.Option(
        "--set", metavar="FIELD=N", help="Change a parameter, as in gamma1=2^18. Repeatable."
    ),
]
StrategyOption = Annotated[
    str,
    typer.Option(
        "--strategy",
        metavar="STRATEGY",
        help="A preset (see `info`) and/or fields, as in pspm-tee or tail-reuse,cache=sum.",
    ),
]
BackendOption = Annotated[
    str | None,
    typer.Option(
        "--backend", metavar="NAME", help="avx512, avx2 or ref. Default: the best on this CPU."
    ),
]
SeedOption = Annotated[
    int | None,
    typer.Option("--seed", parser=parse_whole, metavar="N", help="A number that fixes the result."),
]
FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")
]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace a file that exists.")]
PlotOption = Annotated[
    Path | None,
    typer.Option(
        "--plot", parser=_parse_plot, metavar="FILE", help="Also draw it, as .png, .svg or .pdf."
    ),
]


def chosen_scheme(name: str, settings: list[str] | None = None) -> "Scheme":
    """The scheme that SCHEME and any --set options describe."""
    from dilithium_lab.core.schemes import parse_settings, scheme

    if not settings:
        return scheme(name)
    return scheme(name).replace(**parse_settings(",".join(settings).split(",")))


def hex_bytes(text: str, what: str) -> bytes:
    """The bytes of a hexadecimal argument. The error does not quote it: it may be a seed."""
    from dilithium_lab.formats.files import from_hex

    return from_hex(text, what)
