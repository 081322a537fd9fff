"""`dilithium-lab info`."""

import hashlib
import platform
from typing import Annotated, Any

import typer

from dilithium_lab._version import __version__
from dilithium_lab.cli import options, output
from dilithium_lab.cli.options import option
from dilithium_lab.core.binding.backends import backends
from dilithium_lab.core.choices.strategies import PRESETS
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme, scheme, schemes

_SIZES = ("public_key_bytes", "private_key_bytes", "signature_bytes")
_PARAMETERS = ("k", "l", "eta", "tau", "beta", "gamma1", "gamma2", "omega", "d")


def command(
    scheme: Annotated[
        str | None, typer.Argument(metavar="SCHEME", help="Show only this scheme's parameters.")
    ] = None,
    key: Annotated[str | None, option("--key", "FILE", "Check and describe a key file.")] = None,
    named: Annotated[str | None, option("--scheme", "SCHEME", "The same as SCHEME.")] = None,
    settings: options.SetOption = None,
    format: options.FormatOption = options.Format.table,
) -> None:
    """Show the back ends, schemes and strategies, or one scheme or key."""
    if scheme and named:
        raise ValueError("give SCHEME or --scheme, not both")
    scheme = named if scheme is None else scheme
    if settings and scheme is None:
        raise ValueError("--set needs a scheme")
    chosen = None if scheme is None else options.chosen_scheme(scheme, settings)
    if key is not None:
        output.emit(_key(key, chosen), format)
    elif chosen is not None:
        output.emit(_scheme(chosen), format)
    else:
        _overview(format)


def _scheme(scheme: Scheme) -> dict[str, Any]:
    fields = ("name", "generation", *_PARAMETERS, "seed_bytes", *_SIZES)
    return {field: getattr(scheme, field) for field in fields}


def _key(path: str, scheme: Scheme | None) -> dict[str, Any]:
    from dilithium_lab.formats.keys import load_key, public_part

    key = load_key(path, scheme)
    return {
        "scheme": key.scheme.name,
        "private": isinstance(key, PrivateKey),
        "has_seed": isinstance(key, PrivateKey) and key._seed is not None,
        "public_key_sha256": hashlib.sha256(public_part(key).public_bytes_raw()).hexdigest(),
    }


def _overview(format: options.Format) -> None:
    system = {
        "version": __version__,
        "python": platform.python_version(),
        "machine": platform.machine(),
        "backends": backends(),
        "backend": backends()[0],
    }
    sets = [_scheme(scheme(name)) for name in schemes()]
    strategies = [
        {"name": name, "kind": preset.kind, "fields": preset._changes()}
        for name, preset in PRESETS.items()
    ]
    if format is not options.Format.table:
        output.emit({**system, "schemes": sets, "strategies": strategies}, format, rows=sets)
        return
    output.print_table(system)
    shown = ("name", "generation", "k", "l", *_SIZES)
    output.print_table([{name: row[name] for name in shown} for row in sets], title="\nSchemes")
    for row, preset in zip(strategies, PRESETS.values(), strict=True):
        row["fields"] = ",".join(f"{name}={value}" for name, value in preset._changes().items())
    output.print_table(strategies, title="\nStrategies")
