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
from dilithium_lab.core.sets.strength import caveats
from dilithium_lab.results.base import Listing
from dilithium_lab.results.tables import Table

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
        output.show(_listing(*_key(key, chosen)), format)
    else:
        output.show(_listing(chosen, _scheme(chosen)) if chosen else _overview(), format)


def _listing(scheme: Scheme, facts: dict[str, Any]) -> Listing:
    tables = {"facts": Table.of_facts(facts)}
    return Listing("", tables, data=facts, records=[facts], caveats=caveats(scheme))


def _scheme(scheme: Scheme) -> dict[str, Any]:
    fields = ("name", "generation", *_PARAMETERS, "seed_bytes", *_SIZES)
    return {field: getattr(scheme, field) for field in fields}


def _key(path: str, scheme: Scheme | None) -> tuple[Scheme, dict[str, Any]]:
    from dilithium_lab.formats.keys import load_key, public_part

    key = load_key(path, scheme)
    return key.scheme, {
        "scheme": key.scheme.name,
        "private": isinstance(key, PrivateKey),
        "has_seed": isinstance(key, PrivateKey) and key._seed is not None,
        "public_key_sha256": hashlib.sha256(public_part(key).public_bytes_raw()).hexdigest(),
    }


def _overview() -> Listing:
    system = {
        "version": __version__,
        "python": platform.python_version(),
        "machine": platform.machine(),
        "backends": backends(),
        "backend": backends()[0],
    }
    sets = [_scheme(scheme(name)) for name in schemes()]
    presets, spelled = [], []
    for name, preset in PRESETS.items():
        presets.append(row := {"name": name, "kind": preset.kind, "fields": preset._changes()})
        spelled.append(row | {"fields": ",".join(f"{n}={v}" for n, v in preset._changes().items())})
    shown = ("name", "generation", "k", "l", *_SIZES)
    tables = {
        "system": Table.of_facts(system),
        "schemes": Table(({name: row[name] for name in shown} for row in sets), "Schemes"),
        "strategies": Table(spelled, "Strategies"),
    }
    return Listing("", tables, data=system | {"schemes": sets, "strategies": presets}, records=sets)
