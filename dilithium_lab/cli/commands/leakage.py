"""`dilithium-lab leakage`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli.commands._running import (
    CheckpointOption,
    KeysOption,
    SchedulerOption,
    WorkersOption,
    showing_partial,
)

if TYPE_CHECKING:
    from dilithium_lab.bias.leakage import Leakage


def command(
    scheme: options.SchemeArgument,
    n: Annotated[
        int, options.count_option("-n", "--signatures", help="How many messages to sign.")
    ] = 100_000,
    strategies: Annotated[
        list[str] | None,
        typer.Option(
            "--strategy",
            metavar="STRATEGY",
            help="The one to test, such as tail-reuse or sigma=25. With --tradeoff, repeatable.",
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
    keys: KeysOption = 256,
    settings: options.SetOption = None,
    backend: options.BackendOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    checkpoint: CheckpointOption = None,
    format: options.FormatOption = options.Format.table,
    plot: options.PlotOption = None,
) -> None:
    """Test whether a strategy's signatures leak the key, on throwaway keys."""
    from dilithium_lab.bias.leakage import leakage
    from dilithium_lab.bias.tradeoff import SHORTCUTS, Tradeoff, leakage_tradeoff

    chosen = options.chosen_scheme(scheme, settings)
    running: dict[str, Any] = {"seed": seed or 0, "keys": keys, "backend": backend}
    running |= {"workers": workers, "client": scheduler, "checkpoint": checkpoint}
    if not tradeoff and strategies and len(strategies) > 1:
        raise ValueError("give one --strategy, or add --tradeoff to compare several")

    def show(result: "Leakage | Tradeoff") -> None:
        if isinstance(result, Tradeoff):
            output.show(result, format, data=result.to_list())
        else:
            _print_one(result, format)

    result: Leakage | Tradeoff
    with showing_partial(show):
        if tradeoff:
            result = leakage_tradeoff(chosen, n, strategies or SHORTCUTS, timed=timed, **running)
        else:
            result = leakage(chosen, n, strategies[0] if strategies else None, **running)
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
