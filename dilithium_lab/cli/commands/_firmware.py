"""The options that `memory` and `plan` share, about the firmware on an emulated core."""

from typing import Annotated

import typer

from dilithium_lab.cli.options import option

KernelsOption = Annotated[
    str | None,
    option("--kernels", "KIND", "tuned (the default on an M4 or M33) or portable."),
]
FromSeedOption = Annotated[
    bool, typer.Option("--from-seed", help="Sign from the 32-byte seed, with no private key.")
]
MatrixOption = Annotated[
    str,
    option(
        "--matrix",
        "WHERE",
        "Where streaming takes A from: stream, flash, or signature (its buffer holds a part).",
    ),
]
