"""`dilithium-lab simulate`."""

from typing import Annotated

from dilithium_lab.cli import options, output
from dilithium_lab.cli.commands import _running as running


def command(
    scheme: options.SchemeArgument,
    n: running.SignaturesOption = 100_000,
    strategy: options.StrategyOption = "fastest",
    scenario: Annotated[int, options.SCENARIO] = 2,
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
    """Make real signatures, and count their attempts, outcomes and operations."""
    from dilithium_lab.simulation import simulate

    run = simulate(
        options.chosen_scheme(scheme, settings),
        n,
        strategy,
        scenario=scenario,
        seed=seed or 0,
        keys=keys,
        workers=workers,
        backend=backend,
        client=scheduler,
        checkpoint=checkpoint,
    )
    result = run.to_dict()
    if format is options.Format.table:
        output.show(run, format)
        tables = {
            "Outcomes of the attempts": run.outcomes.reset_index(),
            "Attempts that suffice": [
                {"signatures": f"{share:.1%}", "attempts": run.quantile(share)}
                for share in (0.5, 0.9, 0.95, 0.99, 0.999, 1)
            ],
        }
        if run.redrawn["attempts"].iloc[:-1].any():
            tables["Attempts that a mask polynomial serves"] = run.lifetimes.reset_index()
            tables["Mask polynomials drawn by an attempt"] = run.redrawn.reset_index()
        for title, table in tables.items():
            output.print_table(table, title=f"\n{title}")
    else:
        about = ("scheme", "strategy", "signatures", "keys", "seed", "backend")
        rows = [
            {name: result[name] for name in about} | {"quantity": quantity, **estimate}
            for quantity, estimate in result["estimates"].items()
        ]
        output.emit(result, format, rows=rows)
    if plot:
        output.save_plot(run.plot(), plot)
