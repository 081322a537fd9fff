"""`dilithium-lab theory`."""

from typing import Annotated

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.results.base import Listing


def command(
    scheme: options.SchemeArgument,
    settings: options.SetOption = None,
    strategy: options.StrategyOption = "reference",
    key: options.KeyOption = None,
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
    private = None if key is None else options.private_key(key, chosen)
    model = theory.loop(chosen, strategy, private, hints=not no_hints)
    if format in (options.Format.json, options.Format.csv):
        leakage = theory.leakage(chosen, strategy, private)
        facts = model.to_dict() | {"leakage": leakage.to_dict(), "security": level.to_dict()}
        output.show(Listing("", {}, data=facts, records=[facts]), format)
    else:
        output.show(model, format)
        if model._kind == "biased":
            print()
            output.show(theory.leakage(chosen, strategy, private), format)
    if plot:
        output.save_plot(model.plot(), plot)
