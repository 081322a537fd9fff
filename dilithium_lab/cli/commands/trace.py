"""`dilithium-lab trace`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli import signing_options as shared
from dilithium_lab.cli.options import option

if TYPE_CHECKING:
    from dilithium_lab.core.keys import PrivateKey
    from dilithium_lab.core.messages import Message
    from dilithium_lab.core.schemes import Scheme
    from dilithium_lab.core.trace import Trace
    from dilithium_lab.debugging.dumps import Entry
    from dilithium_lab.formats.signatures import Mode

_LONGEST_MESSAGE = 2**20  # a trace holds it, and a hex file gives it a line for each byte


def command(
    scheme: options.SchemeArgument,
    key_seed: Annotated[str | None, option("--key-seed", "HEX", "Default: 00 01 02 ...")] = None,
    key_file: Annotated[str | None, option("--key", "FILE", "A private key's file.")] = None,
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
        Path | None,
        option("--out", "PATH", "Write every value to a .json or .npz file, or a hex folder."),
    ] = None,
    form: Annotated[str, option("--form", "centred|mod-q", "Of coefficients.")] = "centred",
    diff: Annotated[
        str | None,
        option("--diff", "DUMP", "Compare with JSON, a text log, .npz or a hex folder."),
    ] = None,
    force: options.ForceOption = False,
    strategy: options.StrategyOption = "reference",
    experimental: Annotated[
        bool, typer.Option("--experimental", help="Allow a strategy that is not standard on --key.")
    ] = False,
    settings: options.SetOption = None,
    backend: options.BackendOption = None,
    format: options.FormatOption = options.Format.table,
    plot: options.PlotOption = None,
) -> None:
    """Show every intermediate value of a signature, or where yours first differ.

    A trace gives away the private key. With --diff, a seed, message or rnd that is not given
    here is taken from the dump, if it has xi or sk, M_prime or mu, and rnd.
    """
    from dilithium_lab.core.combinations import resolve
    from dilithium_lab.core.trace_values import chosen_form
    from dilithium_lab.debugging import dumps, trace_files
    from dilithium_lab.formats import files

    chosen, form = options.chosen_scheme(scheme, settings), chosen_form(form)
    mode = shared.chosen_mode(interface, context, context_hex, prehash)
    files.check_one_pipe(key_file, message_file, diff)
    if out:
        files.check_distinct(out, *filter(None, (key_file, message_file, diff)))
    if key_file and not experimental and (kind := resolve(strategy, chosen).kind) != "standard":
        raise ValueError(f"the strategy {strategy} is {kind}: with --key it needs --experimental")
    entries = dumps.read_dump(diff) if diff else []
    _note_another_scheme(entries, chosen)
    signer = _key(chosen, key_seed, key_file, entries, backend).signer(strategy, experimental=True)
    signed = _message(chosen, _data(message, message_hex, message_file), mode, entries)
    given = _dumped(entries, "rnd") if rnd is None else options.hex_bytes(rnd, "--rnd")
    trace = signer._trace(signed, given)

    if out:
        trace_files.save_trace(trace, out, form=form, overwrite=force)
        output.note(f"wrote {out}")
    if plot:
        output.save_plot(trace.plot(), plot)
    if diff:
        _print_diff(trace, diff, entries, format)
    elif format is options.Format.json:
        print(trace_files.as_json(trace, form), end="")
    else:
        output.emit(trace._rows(), format, title=f"{trace._caption()}\n{_bounds(chosen)}")


def _bounds(s: "Scheme") -> str:
    return (
        f"An attempt passes with norm_z < {s.gamma1 - s.beta}, norm_r0 < {s.gamma2 - s.beta}, "
        f"norm_ct0 < {s.gamma2} and hint_weight <= {s.omega}."
    )


def _note_another_scheme(entries: list["Entry"], scheme: "Scheme") -> None:
    from dilithium_lab._names import normalise

    for _, label, name in entries:
        if (
            label == "scheme"
            and isinstance(name, str)
            and normalise(name) != normalise(scheme.name)
        ):
            output.note(f"the dump says that its scheme is {name[:80]!r}, not {scheme.name}")
            return


def _dumped(entries: list["Entry"], name: str) -> bytes | None:
    from dilithium_lab.debugging.dump_values import as_byte_string
    from dilithium_lab.debugging.labels import Labels
    from dilithium_lab.formats.files import blaming

    labels = Labels([name])
    for entry in entries:
        if (name, ()) in labels.meanings(entry.label):
            output.note(f"taking {name} from the dump")
            with blaming(entry.label):
                return as_byte_string(entry.content)
    return None


def _key(
    scheme: "Scheme",
    seed: str | None,
    path: str | None,
    entries: list["Entry"],
    backend: str | None,
) -> "PrivateKey":
    from dilithium_lab.core.keys import PrivateKey
    from dilithium_lab.formats.keys import load_key

    if path is not None:
        if seed is not None:
            raise ValueError("give --key or --key-seed, not both")
        if not isinstance(key := load_key(path, scheme, backend=backend), PrivateKey):
            raise ValueError(f"{path} is a public key; a trace needs the private key")
        return key
    xi = _dumped(entries, "xi") if seed is None else options.hex_bytes(seed, "--key-seed")
    if xi is not None:
        return scheme.keygen(xi, backend=backend)
    if (expanded := _dumped(entries, "sk")) is not None:
        return scheme.private_key(expanded, backend=backend)
    output.note("no key is given: using the seed 00 01 02 ...")
    return scheme.keygen(bytes(range(scheme.seed_bytes)), backend=backend)


def _data(text: str | None, hexadecimal: str | None, path: str | None) -> bytes | None:
    from dilithium_lab.formats import files

    if sum(source is not None for source in (text, hexadecimal, path)) > 1:
        raise ValueError("give only one of --message, --message-hex and --message-file")
    if path is not None:
        with files.blaming(path), files.open_input(path) as stream:
            return files.read_limited(stream, _LONGEST_MESSAGE)
    if hexadecimal is not None:
        return options.hex_bytes(hexadecimal, "--message-hex")
    return None if text is None else os.fsencode(text)


def _message(
    scheme: "Scheme", data: bytes | None, mode: "Mode", entries: list["Entry"]
) -> "Message":
    from dilithium_lab.core.messages import under

    if data is None and mode == type(mode)(context=b""):
        for name, interface in (("M_prime", "internal"), ("mu", "mu")):
            if (dumped := _dumped(entries, name)) is not None:
                return under(scheme, interface, dumped, b"", None)
    if data is None:
        output.note("no message is given: signing the empty one")
    return under(scheme, mode.interface, data or b"", mode.context, mode.prehash)


def _print_diff(trace: "Trace", path: str, entries: list["Entry"], format: options.Format) -> None:
    from dilithium_lab.debugging.trace_diff import diff_entries
    from dilithium_lab.formats.files import blaming

    with blaming(path):
        result = diff_entries(trace, entries)
    if format is options.Format.table:
        output.say(str(result))
    else:
        output.emit(facts := result.to_dict(), format, rows=facts["comparisons"])
    if not result.equal:
        output.fail()
