"""`dilithium-lab sign`."""

import sys
from typing import Annotated

import typer

from dilithium_lab._names import choose
from dilithium_lab.cli import options
from dilithium_lab.cli import signing_options as shared
from dilithium_lab.cli.options import option
from dilithium_lab.formats import files, signatures


def command(
    key: Annotated[str, typer.Argument(metavar="KEY", help="The private key's file.")],
    message: shared.MessageArgument = "-",
    out: Annotated[str, option("--out -o", "FILE", "The signature's file.")] = "-",
    scheme: shared.KeySchemeOption = None,
    context: shared.ContextOption = None,
    context_hex: shared.ContextHexOption = None,
    prehash: shared.PrehashOption = None,
    interface: shared.InterfaceOption = shared.Interface.pure,
    deterministic: Annotated[
        bool, typer.Option("--deterministic", help="Use no randomness.")
    ] = False,
    rnd: Annotated[str | None, option("--rnd", "HEX", "Use this in place of randomness.")] = None,
    encoding: Annotated[
        str | None,
        option(
            "--encoding", "raw|hex|base64", "Default: raw, but hex on a terminal or in a .hex file."
        ),
    ] = None,
    force: options.ForceOption = False,
    strategy: options.StrategyOption = "fastest",
    experimental: shared.ExperimentalOption = False,
    backend: options.BackendOption = None,
) -> None:
    """Sign a file or standard input."""
    from dilithium_lab.formats import keys

    # A pipe can be read only once, so everything else is checked first.
    mode = shared.chosen_mode(interface, context, context_hex, prehash)
    as_text = sys.stdout.isatty() if files.is_pipe(out) else keys.encoding_for(out) == "hex"
    encoding = choose(encoding or ("hex" if as_text else "raw"), signatures.ENCODINGS, "encoding")
    files.check_one_pipe(key, message)
    files.check_distinct(out, key, message)
    files.check_writable(out, overwrite=force)
    private = options.private_key(key, scheme, backend)
    shared.check_kind(private.scheme, strategy, experimental)
    signer = private.signer(strategy, experimental)
    if deterministic and rnd is not None:
        raise ValueError("give --deterministic or --rnd, not both")
    given = None if rnd is None else signer._given_rnd(files.from_hex(rnd, "--rnd"), False)

    mu, _ = mode.read(private, message)
    signature = signer.sign_mu(mu, deterministic=deterministic, rnd=given)
    files.write(out, signatures.encode_signature(signature, encoding), overwrite=force)
