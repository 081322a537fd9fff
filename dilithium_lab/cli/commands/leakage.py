"""`dilithium-lab leakage`."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli.commands import _running as running
from dilithium_lab.cli.options import option
from dilithium_lab.core.keys import PrivateKey
from dilithium_lab.core.schemes import Scheme
from dilithium_lab.results.base import Result

_FOR_SIGNING = ("n", "strategies", "seed", "keys", "backend", "workers", "scheduler", "checkpoint")


def command(
    context: typer.Context,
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
    """Test whether signatures leak the key: a strategy's, or another implementation's."""
    from dilithium_lab.bias.leakage import leakage
    from dilithium_lab.bias.recovery import recover
    from dilithium_lab.bias.tradeoff import SHORTCUTS, leakage_tradeoff

    chosen = options.chosen_scheme(scheme, settings)
    how: dict[str, Any] = {"seed": seed or 0, "backend": backend}
    how |= {"workers": workers, "client": scheduler, "checkpoint": checkpoint}
    if tradeoff + recovering + (source is not None) > 1:
        raise ValueError("give only one of --tradeoff, --recover and --from")
    if (key is None) != (source is None):
        raise ValueError("--from and --key go together: the signatures, and the key that made them")
    if source is not None and (given := _given(context, _FOR_SIGNING)):
        raise ValueError(f"--from tests every signature of a file, so {given} has no use there")
    if recovering and _given(context, ["keys"]):
        raise ValueError("--recover attacks one throwaway key, so --keys has no use there")
    if not tradeoff and strategies and len(strategies) > 1:
        raise ValueError("give one --strategy, or add --tradeoff to compare several")
    strategy = strategies[0] if strategies else None

    result: Result
    with running.showing_partial(lambda partial: _show(partial, format)):
        if source is not None and key is not None:
            result = _of_file(chosen, key, source)
        elif tradeoff:
            every = strategies or SHORTCUTS
            result = leakage_tradeoff(chosen, n, every, timed=timed, keys=keys, **how)
        elif recovering:
            result = recover(chosen, n, strategy, **how)
        else:
            result = leakage(chosen, n, strategy, keys=keys, **how)
    _show(result, format)
    if plot:
        output.save_plot(result.plot(), plot)


def _given(context: typer.Context, names: Sequence[str]) -> str | None:
    """The first of those options that has another value than its default."""
    changed = (p for p in context.command.params if p.name in names)
    return next(
        (
            p.opts[0]
            for p in changed
            if (context.params[p.name or ""] or None) != (p.default or None)
        ),
        None,
    )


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
        output.show(result, format, data=result.to_list())
        return
    output.show(result, format, data=facts, rows=facts.get("curve"))
    if format is not options.Format.table:
        return
    if isinstance(result, Leakage) and result.strategy and (model := facts["model"]):
        predictions = {"statistical distance per signature": f"{model['distance']:.3g}"} | {
            f"signatures until 5 sigma, {label}{test}": "never" if n is None else f"{n:,.0f}"
            for label, name in (("", "signatures_to_detect"), ("r0 ", "signatures_to_detect_s2"))
            for test, n in model[name].items()
        }
        output.print_table(predictions, title=f"\nModel: {model['note']}")
    output.say("\n" + "\n".join(result._remarks()))
