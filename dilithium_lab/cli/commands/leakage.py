"""`dilithium-lab leakage`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli.commands import _running as running
from dilithium_lab.cli.options import option

if TYPE_CHECKING:
    from dilithium_lab.bias.leakage import Leakage


def command(
    scheme: options.SchemeArgument,
    n: running.SignaturesOption = 100_000,
    strategies: Annotated[
        list[str] | None,
        option(
            "--strategy",
            "STRATEGY",
            "The one to test, such as tail-reuse or sigma=25. With --tradeoff, repeatable.",
        ),
    ] = None,
    tradeoff: Annotated[
        bool,
        typer.Option(
            "--tradeoff",
            help="Set speed against skew for every nonce policy and mask distribution.",
        ),
    ] = False,
    timed: Annotated[
        bool, typer.Option("--timed/--untimed", help="Whether --tradeoff measures times.")
    ] = True,
    seed: options.SeedOption = 0,
    keys: running.KeysOption = 256,
    settings: options.SetOption = None,
    backend: options.BackendOption = None,
    workers: running.WorkersOption = None,
    scheduler: running.SchedulerOption = None,
    checkpoint: running.CheckpointOption = None,
    format: options.FormatOption = options.Format.table,
    plot: options.PlotOption = None,
) -> None:
    """Test whether a strategy's signatures leak the key, on throwaway keys."""
    from dilithium_lab.bias.leakage import leakage
    from dilithium_lab.bias.tradeoff import SHORTCUTS, Tradeoff, leakage_tradeoff

    chosen = options.chosen_scheme(scheme, settings)
    how: dict[str, Any] = {"seed": seed or 0, "keys": keys, "backend": backend}
    how |= {"workers": workers, "client": scheduler, "checkpoint": checkpoint}
    if not tradeoff and strategies and len(strategies) > 1:
        raise ValueError("give one --strategy, or add --tradeoff to compare several")

    def show(result: "Leakage | Tradeoff") -> None:
        if isinstance(result, Tradeoff):
            output.show(result, format, data=result.to_list())
        else:
            _print_one(result, format)

    result: Leakage | Tradeoff
    with running.showing_partial(show):
        if tradeoff:
            result = leakage_tradeoff(chosen, n, strategies or SHORTCUTS, timed=timed, **how)
        else:
            result = leakage(chosen, n, strategies[0] if strategies else None, **how)
    show(result)
    if plot:
        output.save_plot(result.plot(), plot)


def _print_one(result: "Leakage", format: options.Format) -> None:
    facts = result.to_dict()
    if format is not options.Format.table:
        output.emit(facts, format)
        return
    output.show(result, format)
    model = facts["model"]
    predictions = {"statistical distance per signature": f"{model['distance']:.3g}"} | {
        f"signatures until 5 sigma, {test}": "never" if needed is None else f"{needed:,.0f}"
        for test, needed in model["signatures_to_detect"].items()
    }
    output.print_table(predictions, title=f"\nModel: {model['note']}")
    output.say(f"\n{result.conclusion}")
