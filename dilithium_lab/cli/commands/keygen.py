"""`dilithium-lab keygen`."""

from typing import Annotated

from dilithium_lab._files import Output
from dilithium_lab.cli import options, output
from dilithium_lab.cli.options import option


def command(
    scheme: options.SchemeArgument,
    out: Annotated[
        str | None, option("--out -o", "FILE", "The private key's file. Default: stdout.")
    ] = None,
    pub: Annotated[str | None, option("--pub", "FILE", "Also write the public key.")] = None,
    seed: Annotated[
        str | None, option("--seed", "HEX", "32 bytes (96 in round 2). Default: random.")
    ] = None,
    source: Annotated[
        str | None, option("--from", "KEY", "Convert this key instead of making one.")
    ] = None,
    encoding: Annotated[
        str | None,
        option(
            "--encoding",
            "pem|der|raw|hex",
            "Default: by the file's suffix, or else PEM for ML-DSA and hex for the rest.",
        ),
    ] = None,
    form: Annotated[
        str | None, option("--form", "seed|expanded|both", "Of the private key. Default: seed.")
    ] = None,
    force: options.ForceOption = False,
    settings: options.SetOption = None,
    backend: options.BackendOption = None,
) -> None:
    """Make a key pair, or convert one.

    The private key's file gets mode 0600. With --from and --pub alone, only the public key is
    written.
    """
    from dilithium_lab.formats import files, keys

    chosen = options.chosen_scheme(scheme, settings)
    key: keys.Key
    if source is None:
        given = None if seed is None else files.from_hex(seed, "--seed")
        key = chosen.keygen(given, backend=backend)
    elif seed is None:
        key = keys.load_key(source, chosen, backend=backend)
    else:
        raise ValueError("give --seed or --from, not both")

    public, outputs = keys.public_part(key), []
    if out is not None or not (source and pub):
        if key is public:
            raise ValueError(f"{source} is a public key; convert it with --pub and no --out")
        out = files.PIPE if out is None else out
        files.check_distinct(out, source)
        content = keys.encode_key(key, encoding or keys.encoding_for(out), form)
        outputs.append(Output(out, content, private=True))
    if pub is not None:
        files.check_distinct(pub, out, source)
        outputs.append(Output(pub, keys.encode_key(public, encoding or keys.encoding_for(pub))))
    files.write_together(outputs, overwrite=force)
    for path in (out, pub):
        if path and not files.is_pipe(path):
            output.note(f"wrote {path}")
