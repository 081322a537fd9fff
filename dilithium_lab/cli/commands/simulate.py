"""`dilithium-lab simulate`."""

from typing import Any

from dilithium_lab.cli import options, output
from dilithium_lab.cli.commands import _running as running


@running.with_flags
def command(
    scheme: options.SchemeArgument,
    n: running.SignaturesOption = 100_000,
    strategy: options.StrategyOption = "fastest",
    scenario: options.ScenarioOption = 2,
    settings: options.SetOption = None,
    format: options.FormatOption = options.Format.table,
    plot: options.PlotOption = None,
    **run: Any,
) -> None:
    """Make real signatures, and count their attempts, outcomes and operations."""
    from dilithium_lab.simulation.counting import simulate

    chosen = options.chosen_scheme(scheme, settings)
    output.show(simulate(chosen, n, strategy, scenario=scenario, **run), format, plot)
