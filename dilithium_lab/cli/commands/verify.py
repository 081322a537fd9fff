"""`dilithium-lab verify`."""

from dataclasses import replace
from typing import Annotated

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli import signing_options as shared


def command(
    key: Annotated[
        str, typer.Argument(metavar="KEY", help="The file of the public (or private) key.")
    ],
    signature: Annotated[
        str, typer.Argument(metavar="SIGNATURE", help="A raw, hex, base64 or base64url file.")
    ],
    message: shared.MessageArgument = "-",
    scheme: shared.KeySchemeOption = None,
    context: shared.ContextOption = None,
    context_hex: shared.ContextHexOption = None,
    prehash: shared.PrehashOption = None,
    interface: shared.InterfaceOption = shared.Interface.pure,
    strategy: options.StrategyOption = "fastest",
    backend: options.BackendOption = None,
    format: options.FormatOption = options.Format.table,
) -> None:
    """Verify a signature, and say why if it fails."""
    from dilithium_lab.core.binding.errors import InvalidSignature
    from dilithium_lab.core.choices.configuration import Configuration
    from dilithium_lab.debugging.diagnose import Diagnosis, diagnose
    from dilithium_lab.formats import files, keys, signatures

    mode = shared.chosen_mode(interface, context, context_hex, prehash)
    files.check_one_pipe(key, signature, message)
    public = keys.public_part(keys.load_key(key, scheme, backend=backend))
    ran_on = Configuration(public.scheme, strategy, backend).backend
    claimed = signatures.read_signature(signature)
    mu, data = mode.read(public, message)
    try:
        public.verify_mu(claimed, mu, strategy=strategy)
        found = Diagnosis(None, "", public.scheme.name, public.scheme.name)
    except InvalidSignature:
        if data is not None:
            found = diagnose(public, claimed, data, **vars(mode))
        else:
            found = diagnose(public, claimed, mu, interface="mu")
            most = signatures.KEPT_BYTES // files.MIB
            limit = f"Other modes are tried only for messages of up to {most} MiB."
            found = replace(found, detail=f"{found.detail} {limit}")
    output.show(replace(found, backend=ran_on), format)
    if not found.valid:
        output.fail()
