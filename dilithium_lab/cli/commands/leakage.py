"""`dilithium-lab leakage`."""

from typing import Annotated, Any

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli.commands import _running as running
from dilithium_lab.cli.options import option
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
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
        typer.Option(
            "--recover", help="Estimate a throwaway key from its signatures, by least squares."
        ),
    ] = False,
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
    from dilithium_lab.bias.leakage import leakage
    from dilithium_lab.bias.recovery import recover
    from dilithium_lab.bias.tradeoff import SHORTCUTS, leakage_tradeoff

    chosen = options.chosen_scheme(scheme, settings)
    if tradeoff + recovering + (source is not None) > 1:
        raise ValueError("give only one of --tradeoff, --recover and --from")
    if (key is None) != (source is None):
        raise ValueError("--from and --key go together: the signatures, and the key that made them")
    if source is not None and (
        unused := [
            *map(running.flag, run),
            *["-n"] * (n != 100_000),
            *["--strategy"] * bool(strategies),
        ]
    ):
        raise ValueError(f"--from tests every signature of a file, so {unused[0]} has no use there")
    if recovering and "keys" in run:
        raise ValueError("--recover attacks one throwaway key, so --keys has no use there")
    if not tradeoff and strategies and len(strategies) > 1:
        raise ValueError("give one --strategy, or add --tradeoff to compare several")
    strategy = strategies[0] if strategies else None

    result: Result
    if source is not None and key is not None:
        result = _of_file(chosen, key, source)
    elif tradeoff:
        result = leakage_tradeoff(chosen, n, strategies or SHORTCUTS, timed=timed, **run)
    else:
        result = (recover if recovering else leakage)(chosen, n, strategy, **run)
    _show(result, format)
    if plot:
        output.save_plot(result.plot(), plot)


def _of_file(scheme: Scheme, key: str, source: str) -> Result:
    from dilithium_lab.bias.foreign import leakage_of
    from dilithium_lab.formats import files
    from dilithium_lab.formats.keys import load_key

    files.check_one_pipe(key, source)
    if not isinstance(private := load_key(key, scheme), PrivateKey):
        raise ValueError(f"{key} is a public key; the tests need the private key")
    return leakage_of(private, source)


def _show(result: Result, format: options.Format) -> None:
    from dilithium_lab.bias.leakage import Leakage
    from dilithium_lab.bias.tradeoff import Tradeoff

    facts = result.to_dict()
    if isinstance(result, Tradeoff):
        output.emit(result.to_list(), format) if format in ("json", "csv") else output.show(
            result, format
        )
        return
    output.emit(facts, format, rows=facts.get("curve")) if format in (
        "json",
        "csv",
    ) else output.show(result, format)
    if format is not options.Format.table:
        return
    if isinstance(result, Leakage) and result.strategy and (model := facts["model"]):
        predictions = {"statistical distance per signature": f"{model['distance']:.3g}"} | {
            f"signatures until 5 sigma, {label}{test}": "never" if n is None else f"{n:,.0f}"
            for label, name in (("", "signatures_to_detect"), ("r0 ", "signatures_to_detect_s2"))
            for test, n in model[name].items()
        }
        output.print_table(predictions, title=f"\nModel: {model['note']}")
