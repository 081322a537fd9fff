"""`dilithium-lab theory`."""

from typing import Annotated

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli.commands._modelled_key import KeyOption, load_private_key


def command(
    scheme: options.SchemeArgument,
    settings: options.SetOption = None,
    strategy: options.StrategyOption = "reference",
    key: KeyOption = None,
    no_hints: Annotated[
        bool, typer.Option("--no-hints", help="Leave out the ct0 and hint checks, as papers do.")
    ] = False,
    estimator: Annotated[
        bool,
        typer.Option("--estimator", help="Print only a program for the lattice-estimator."),
    ] = False,
    format: options.FormatOption = options.Format.table,
    plot: options.PlotOption = None,
) -> None:
    """Predict rejection rates, attempts, operations, leakage and security, without signing."""
    from dilithium_lab import theory

    chosen = options.chosen_scheme(scheme, settings)
    level = theory.security(chosen)
    if estimator:
        print(level.to_estimator(), end="")
        return
    private = load_private_key(key, chosen)
    model = theory.loop(chosen, strategy, private, hints=not no_hints)
    result = model.to_dict()
    result["bytes"] = {
        "public_key": chosen.public_key_bytes,
        "private_key": chosen.private_key_bytes,
        "signature": chosen.signature_bytes,
        "pool_entry": theory.pool_bytes(chosen),
        "packed_pool_entry": theory.pool_bytes(chosen, packed=True),
        "nonce_cache": theory.cache_bytes(chosen, strategy),
    }
    result["leakage"] = theory.leakage(chosen, strategy, private).to_dict()
    if format is options.Format.table:
        del result["caveats"]  # they follow the estimates
        output.emit(result, format)
        output.say(f"\n{level}")
    else:
        output.emit(result | {"security": level.to_dict()}, format)
    if plot:
        output.save_plot(model.plot(), plot)
