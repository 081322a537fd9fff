"""`dilithium-lab leakage`."""

from typing import Annotated, Any

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli.commands import _running as running
from dilithium_lab.cli.options import option
from dilithium_lab.results.base import Result


@running.with_flags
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
    recovering: Annotated[
        bool,
        typer.Option("--recover", help="Estimate a throwaway key from its signatures."),
    ] = False,
    secret: Annotated[
        str | None, option("--secret", "NAME", "The one that --recover seeks: s1, s2 or t0.")
    ] = None,
    source: Annotated[
        str | None,
        option(
            "--from",
            "FILE",
            "Test these signatures: end to end, a .npy array, or hex or base64 lines.",
        ),
    ] = None,
    key: Annotated[
        str | None, option("--key", "FILE", "The private test key that made those of --from.")
    ] = None,
    settings: options.SetOption = None,
    format: options.FormatOption = options.Format.table,
    plot: options.PlotOption = None,
    **run: Any,
) -> None:
    """Test whether signatures leak the key: a strategy's, or another implementation's."""
    chosen = options.chosen_scheme(scheme, settings)
    if tradeoff + recovering + (source is not None) > 1:
        raise ValueError("give only one of --tradeoff, --recover and --from")
    if (key is None) != (source is None):
        raise ValueError("--from and --key go together: the signatures, and the key that made them")
    unused = ["--scheduler" if name == "client" else f"--{name}" for name in run]
    unused += [*["-n"] * (n != 100_000), *["--strategy"] * bool(strategies)]
    if source is not None and unused:
        raise ValueError(f"--from tests every signature of a file, so {unused[0]} has no use there")
    if recovering and "keys" in run:
        raise ValueError("--recover attacks one throwaway key, so --keys has no use there")
    if secret is not None and not recovering:
        raise ValueError("--secret goes with --recover")
    if not tradeoff and strategies and len(strategies) > 1:
        raise ValueError("give one --strategy, or add --tradeoff to compare several")
    strategy = strategies[0] if strategies else None

    if source is not None and key is not None:
        from dilithium_lab.bias.foreign import leakage_of
        from dilithium_lab.formats import files

        files.check_one_pipe(key, source)
        result: Result = leakage_of(options.private_key(key, chosen), source)
    elif tradeoff:
        from dilithium_lab.bias.tradeoff import SHORTCUTS, leakage_tradeoff

        result = leakage_tradeoff(chosen, n, strategies or SHORTCUTS, timed=timed, **run)
    elif recovering:
        from dilithium_lab.bias.recovery import recover

        result = recover(chosen, n, strategy, secret=secret, **run)
    else:
        from dilithium_lab.bias.leakage import leakage

        result = leakage(chosen, n, strategy, **run)
    output.show(result, format, plot)
