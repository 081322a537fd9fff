"""`dilithium-lab design`."""

from collections.abc import Iterable
from typing import Annotated

from dilithium_lab._numbers import parse_whole
from dilithium_lab.cli import options, output
from dilithium_lab.cli.options import count_option, option


def command(
    scheme: options.SchemeArgument,
    security: Annotated[
        str | None, option("--security", "SCHEME", "Be as secure as this set. Default: SCHEME.")
    ] = None,
    signature_bytes: Annotated[
        int | None, count_option("--signature-bytes", help="The longest signature.")
    ] = None,
    public_key_bytes: Annotated[
        int | None, count_option("--public-key-bytes", help="The longest public key.")
    ] = None,
    mean_attempts: Annotated[
        float | None, option("--mean-attempts", "X", "The most attempts, on average.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        option(
            "--vary",
            "FIELD=VALUES",
            "Try only these, as in k=3..6, gamma1=2^17,2^18 or d=13. Repeatable.",
        ),
    ] = None,
    format: options.FormatOption = options.Format.table,
    plot: options.PlotOption = None,
) -> None:
    """Search for the smallest and quickest parameter sets at a security level."""
    from dilithium_lab.designing.search import design

    values = dict(map(_values, vary or []))
    if len(values) < len(vary or []):
        raise ValueError("--vary names a field twice; list its values once, as in k=4,6")
    front = design(
        scheme,
        security=security,
        signature_bytes=signature_bytes,
        public_key_bytes=public_key_bytes,
        mean_attempts=mean_attempts,
        vary=values,
    )
    output.show(front, format, plot)


def _values(setting: str) -> tuple[str, Iterable[int]]:
    field, _, text = setting.partition("=")
    try:
        ends = [[parse_whole(end) for end in part.split("..", 1)] for part in text.split(",")]
    except ValueError:
        raise ValueError(
            f"--vary takes a field and whole numbers, as in k=3..6 or d=13,14; got {setting!r}"
        ) from None
    return field.strip().lower(), (v for span in ends for v in range(span[0], span[-1] + 1))
