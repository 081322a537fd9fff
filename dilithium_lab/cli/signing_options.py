"""What `sign`, `verify` and `trace` share."""

import os
from enum import StrEnum
from typing import Annotated

import typer

from dilithium_lab.cli import output
from dilithium_lab.cli.options import option
from dilithium_lab.core.choices.combinations import resolve
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.sets.beta import kind_on
from dilithium_lab.formats.files import from_hex
from dilithium_lab.formats.signatures import Mode


class Interface(StrEnum):
    """What the message file holds."""

    pure = "pure"
    digest = "digest"
    internal = "internal"
    mu = "mu"


MessageArgument = Annotated[
    str, typer.Argument(metavar="MESSAGE", help="A file of any size, or - for standard input.")
]
KeySchemeOption = Annotated[str | None, option("--scheme", "SCHEME", "That of a raw or hex key.")]
ContextOption = Annotated[str | None, option("--context", "TEXT", "A context of up to 255 bytes.")]
ContextHexOption = Annotated[str | None, option("--context-hex", "HEX", "The same, in hex.")]
PrehashOption = Annotated[
    str | None, option("--prehash", "HASH", "Use HashML-DSA with a hash such as SHA2-512.")
]
ExperimentalOption = Annotated[
    bool, typer.Option("--experimental", help="Allow a set or strategy that is not standard.")
]
InterfaceOption = Annotated[
    Interface,
    typer.Option(
        "--interface",
        case_sensitive=False,
        help="With digest, MESSAGE is the ready digest under --prehash. With internal, it is the "
        "formatted message M'. With mu, it is mu itself.",
    ),
]


def chosen_mode(
    interface: Interface, context: str | None, context_hex: str | None, prehash: str | None
) -> Mode:
    """The mode that these options describe."""
    if context_hex is None:
        return Mode(interface.value, None if context is None else os.fsencode(context), prehash)
    if context is not None:
        raise ValueError("give --context or --context-hex, not both")
    return Mode(interface.value, from_hex(context_hex, "--context-hex"), prehash)


def check_kind(scheme: Scheme, strategy: str, experimental: bool) -> None:
    """Refuse to sign under a user's key in a way that is not standard, unless that is asked for."""
    kind = kind_on(scheme, resolve(strategy, scheme).kind)
    if kind != "standard" and not experimental:
        raise ValueError(f"{strategy} on {scheme.name} is {kind}: it needs --experimental")
    if kind == "biased":
        output.note(f"warning: signatures of {strategy} on {scheme.name} leak the private key")
