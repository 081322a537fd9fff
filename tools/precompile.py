"""Use the package once, so that Python compiles just the parts of the dependencies that we need.

pip would compile all of scipy, pandas and matplotlib, with their tests, which takes about as long
as the C core does.
"""

import contextlib
import importlib
import io
import pkgutil
import tempfile

import dilithium_lab
from dilithium_lab.cli.main import main

LOADED_LATE = [
    "matplotlib.backends.backend_pdf",
    "matplotlib.backends.backend_svg",
    "tqdm",
]

if __name__ == "__main__":
    own = pkgutil.walk_packages(dilithium_lab.__path__, "dilithium_lab.")
    for name in [*(module.name for module in own), *LOADED_LATE]:
        importlib.import_module(name)
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
        contextlib.suppress(SystemExit),
    ):
        main(["simulate", "ML-DSA-44", "-n", "10", "--plot", f"{folder}/figure.png"])
