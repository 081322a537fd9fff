"""Load every module once, so that Python compiles just the parts of the dependencies that we use.

pip would compile all of scipy, pandas and matplotlib, with their tests, which takes longer than
the C core does.
"""

import importlib
import pkgutil
import sys

sys.dont_write_bytecode = False

LOADED_LATE = [
    *(f"matplotlib.backends.backend_{kind}" for kind in ("agg", "pdf", "svg")),
    "matplotlib.pyplot",
    "rich.progress",
]

if __name__ == "__main__":
    package = importlib.import_module("dilithium_lab")
    own = [module.name for module in pkgutil.walk_packages(package.__path__, "dilithium_lab.")]
    for name in [*own, *LOADED_LATE]:
        importlib.import_module(name)
