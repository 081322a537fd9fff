"""The --key option of the commands that model one key."""

from typing import Annotated

from dilithium_lab.cli.options import option
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme

KeyOption = Annotated[
    str | None, option("--key", "FILE", "Model this private key, not the average one.")
]


def load_private_key(path: str | None, scheme: Scheme) -> PrivateKey | None:
    """The key that --key names, if it was given."""
    if path is None:
        return None
    from dilithium_lab.formats.keys import load_key

    key = load_key(path, scheme)
    if not isinstance(key, PrivateKey):
        raise ValueError(f"{path} is a public key; the model needs the private key")
    return key
