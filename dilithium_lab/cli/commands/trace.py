"""`dilithium-lab trace`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dilithium_lab.cli import options, output
from dilithium_lab.cli import signing_options as shared
from dilithium_lab.cli.options import option
from dilithium_lab.core.operations.keys import PrivateKey, PublicKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.formats import files

if TYPE_CHECKING:
    from dilithium_lab.core.loop.trace import Trace

_LONGEST_MESSAGE = 2**20  # a trace holds it, and a hex file gives it a line for each byte


def command(
    scheme: options.SchemeArgument,
    key_seed: Annotated[str | None, option("--key-seed", "HEX", "Default: 00 01 02 ...")] = None,
    key_file: Annotated[str | None, option("--key", "FILE", "A key's file.")] = None,
    message: Annotated[str | None, option("--message", "TEXT", "Default: empty.")] = None,
    message_hex: Annotated[
        str | None, option("--message-hex", "HEX", "The message, in hexadecimal.")
    ] = None,
    message_file: Annotated[
        str | None, option("--message-file", "FILE", "The message's file, or - for a pipe.")
    ] = None,
    context: shared.ContextOption = None,
    context_hex: shared.ContextHexOption = None,
    prehash: shared.PrehashOption = None,
    interface: shared.InterfaceOption = shared.Interface.pure,
    rnd: Annotated[str | None, option("--rnd", "HEX", "Default: deterministic.")] = None,
    out: Annotated[
        str | None,
        option("--out", "PATH", "Write every value: to .json, .npz, a hex folder, or - as JSON."),
    ] = None,
    form: Annotated[str, option("--form", "centred|mod-q", "Of coefficients.")] = "centred",
    diff: Annotated[
        str | None,
        option("--diff", "DUMP", "Compare with JSON, a text log, .npz or a hex folder."),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        option("--ignore", "LABEL", "With --diff: pass over it; * is anything, # a number."),
    ] = None,
    force: options.ForceOption = False,
    strategy: options.StrategyOption = "reference",
    experimental: shared.ExperimentalOption = False,
    settings: options.SetOption = None,
    backend: options.BackendOption = None,
    format: options.FormatOption = options.Format.table,
    plot: options.PlotOption = None,
) -> None:
    """Show every intermediate value of a signature, or where yours first differ.

    A trace gives away the private key. With --diff, an input that is not given here is taken from
    the dump: xi or sk, message and context (or M_prime or mu), and rnd. A verifier's dump needs
    only pk and signature. --diff exits 0 only if every number is equal or ignored.
    """
    from dilithium_lab.core.loop.trace_values import chosen_form
    from dilithium_lab.debugging import dumps, trace_diff, trace_files
    from dilithium_lab.debugging.inputs import Inputs
    from dilithium_lab.debugging.reference import Reference

    chosen, form = options.chosen_scheme(scheme, settings), chosen_form(form)
    mode = shared.chosen_mode(interface, context, context_hex, prehash)
    _check_files(out, diff, ignore, key_file, message_file)
    if key_file:
        shared.check_kind(chosen, strategy, experimental)
    dump = dumps.read_dump({} if diff is None else diff, chosen.name, ignore or ())
    inputs = Inputs(dump, output.note)
    key = _key(chosen, key_seed, key_file, backend) or inputs.key(chosen, backend)
    if isinstance(key, PublicKey) and (diff is None or out or plot):
        raise ValueError("with a public key there is only --diff; a trace needs the private key")
    signed = inputs.message(chosen, _data(message, message_hex, message_file), mode)
    if isinstance(key, PublicKey):
        reference = Reference.of_verifier(key, inputs.signature(), signed)
    else:
        given = inputs.take("rnd") if rnd is None else files.from_hex(rnd, "--rnd")
        trace = key.signer(strategy, experimental=True)._trace(signed, given)
        _write(trace, out, form, force, plot)
        if diff is None:
            if out != files.PIPE and format is options.Format.json:
                trace_files.save_trace(trace, files.PIPE, form=form)
            elif out != files.PIPE:
                output.show(trace, format)
            return
        reference = Reference.of_trace(trace, signed)
    with files.blaming(diff):
        result = trace_diff.compare(reference, dump, inputs.taken)
    output.show(result, format)
    if not result.equal:
        output.fail()


def _check_files(
    out: str | None, diff: str | None, ignore: list[str] | None, *inputs: str | None
) -> None:
    if ignore and diff is None:
        raise ValueError("--ignore needs --diff")
    if files.is_pipe(out) and diff is not None:
        raise ValueError("--out - and --diff would both print; give --out the name of a file")
    files.check_one_pipe(diff, *inputs)
    if out:
        files.check_distinct(out, diff, *inputs)


def _write(trace: "Trace", out: str | None, form: str, force: bool, plot: Path | None) -> None:
    from dilithium_lab.debugging.trace_files import save_trace

    if out:
        save_trace(trace, out, form=form, overwrite=force)
    if out and out != files.PIPE:
        output.note(f"wrote {out}")
    if plot:
        output.save_plot(trace.plot(), plot)


def _key(
    scheme: Scheme, seed: str | None, path: str | None, backend: str | None
) -> PrivateKey | PublicKey | None:
    from dilithium_lab.formats.keys import load_key

    if path is not None and seed is not None:
        raise ValueError("give --key or --key-seed, not both")
    if seed is not None:
        return scheme.keygen(files.from_hex(seed, "--key-seed"), backend=backend)
    return None if path is None else load_key(path, scheme, backend=backend)


def _data(text: str | None, hexadecimal: str | None, path: str | None) -> bytes | None:
    if sum(source is not None for source in (text, hexadecimal, path)) > 1:
        raise ValueError("give only one of --message, --message-hex and --message-file")
    if path is not None:
        with files.open_input(path) as stream:
            return files.read_limited(stream, _LONGEST_MESSAGE)
    if hexadecimal is not None:
        return files.from_hex(hexadecimal, "--message-hex")
    return None if text is None else os.fsencode(text)
