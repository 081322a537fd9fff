"""`dilithium-lab plan`."""

from typing import Annotated

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli.options import option


def _own_costs(settings: list[str]) -> dict[str, str]:
    costs = {}
    for setting in ",".join(settings).split(","):
        name, equals, value = setting.partition("=")
        if not equals:
            raise ValueError(
                f"a cost is written as keccak=13000, with no separator in the number; "
                f"got {setting[:40]!r}"
            )
        if name in costs:
            raise ValueError(f"the cost of {name} is given twice")
        costs[name] = value
    return costs


def command(
    scheme: options.SchemeArgument,
    miss: Annotated[
        str | None, option("--miss", "P", "The miss rate, as 1e-9, 2^-256 or 0.1%.")
    ] = None,
    deadline: Annotated[
        str | None,
        option("--deadline", "TIME", "Or a deadline: 2ms, or a number in the costs' unit."),
    ] = None,
    memory: Annotated[
        str | None, option("--memory", "SIZE", "Or the size of an offline pool: 64KiB.")
    ] = None,
    attempts: Annotated[int | None, options.count_option(help="Or a cap on attempts.")] = None,
    strategy: options.StrategyOption = "fastest",
    cost: Annotated[
        list[str] | None,
        option(
            "--cost",
            "NAME=X",
            "Your own cost of a signature, an attempt, or an operation that `theory` lists, "
            "as in keccak=13000. Repeatable. Without it, costs are measured here.",
        ),
    ] = None,
    unit: Annotated[
        str | None, option("--unit", "NAME", "The unit of your costs. Default: cycles.")
    ] = None,
    no_time: Annotated[bool, typer.Option("--no-time", help="Measure nothing.")] = False,
    scenario: options.ScenarioOption = 2,
    packed: options.PackedOption = False,
    target: Annotated[
        str | None,
        option("--target", "CORE", "Take the costs from an emulated core, such as cortex-m4."),
    ] = None,
    clock: Annotated[
        str | None, option("--clock", "MHZ", "The target's clock. Without it, times are in cycles.")
    ] = None,
    kernels: options.KernelsOption = None,
    matrix: options.MatrixOption = "stream",
    from_seed: options.FromSeedOption = False,
    message_bytes: Annotated[
        str, option("--message-bytes", "SIZE", "Add the time to hash so long a message: 64KiB.")
    ] = "0",
    key: options.KeyOption = None,
    settings: options.SetOption = None,
    backend: options.BackendOption = None,
    format: options.FormatOption = options.Format.table,
    plot: options.PlotOption = None,
) -> None:
    """Find the attempts, time and pool size for a miss rate, or the reverse."""
    from dilithium_lab.planning.plan import plan

    if cost and no_time:
        raise ValueError("give --cost or --no-time, not both")
    chosen = options.chosen_scheme(scheme, settings)
    result = plan(
        chosen,
        miss,
        strategy,
        deadline=deadline,
        memory=memory,
        attempts=attempts,
        costs=_own_costs(cost) if cost else None if no_time else "measured",
        unit=unit,
        scenario=scenario,
        packed=packed,
        key=None if key is None else options.private_key(key, chosen),
        backend=backend,
        target=target,
        clock=clock,
        kernels=kernels,
        matrix=matrix,
        from_seed=from_seed,
        message_bytes=message_bytes,
    )
    output.show(result, format, plot)
