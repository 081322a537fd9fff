"""A research and simulation toolkit for the Dilithium / ML-DSA signature scheme.

>>> import dilithium_lab as dl
>>> key = dl.scheme("ML-DSA-65").keygen()
>>> key.public_key().verify(key.sign(b"hello"), b"hello")
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING, Any

from dilithium_lab.core.backends import backends
from dilithium_lab.core.errors import AttemptsExceeded, InvalidSignature
from dilithium_lab.core.keys import PrivateKey, PublicKey, Signer
from dilithium_lab.core.pool import Pool
from dilithium_lab.core.schemes import Scheme, scheme, schemes
from dilithium_lab.core.strategies import GaussianEdge, Strategy, ThinnedEdge

if TYPE_CHECKING:
    from dilithium_lab import theory
    from dilithium_lab.bias.leakage import leakage
    from dilithium_lab.bias.tradeoff import leakage_tradeoff
    from dilithium_lab.core import kernels
    from dilithium_lab.debugging.diagnose import diagnose
    from dilithium_lab.debugging.trace_diff import diff_trace
    from dilithium_lab.debugging.trace_files import save_trace
    from dilithium_lab.experiments.runner import reproduce
    from dilithium_lab.formats.keys import load_key, save_key
    from dilithium_lab.measure.compare import compare
    from dilithium_lab.planning.plan import plan
    from dilithium_lab.search.find import find
    from dilithium_lab.simulation import simulate
    from dilithium_lab.studies import load_results, run_study

__version__ = "0.1.0"

__all__ = [
    "AttemptsExceeded",
    "GaussianEdge",
    "InvalidSignature",
    "Pool",
    "PrivateKey",
    "PublicKey",
    "Scheme",
    "Signer",
    "Strategy",
    "ThinnedEdge",
    "backends",
    "compare",
    "diagnose",
    "diff_trace",
    "find",
    "kernels",
    "leakage",
    "leakage_tradeoff",
    "load_key",
    "load_results",
    "plan",
    "reproduce",
    "run_study",
    "save_key",
    "save_trace",
    "scheme",
    "schemes",
    "simulate",
    "theory",
]

# These load on first use, since they bring in numpy, scipy or pandas.
_MODULES = {"kernels": "core.kernels", "theory": "theory"}
_FUNCTIONS = {
    "compare": "measure.compare",
    "diagnose": "debugging.diagnose",
    "diff_trace": "debugging.trace_diff",
    "find": "search.find",
    "leakage": "bias.leakage",
    "leakage_tradeoff": "bias.tradeoff",
    "load_key": "formats.keys",
    "load_results": "studies",
    "plan": "planning.plan",
    "reproduce": "experiments.runner",
    "run_study": "studies",
    "save_key": "formats.keys",
    "save_trace": "debugging.trace_files",
    "simulate": "simulation",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            return _import_module(f"{__name__}.{_MODULES[name]}")
        if name in _FUNCTIONS:
            return getattr(_import_module(f"{__name__}.{_FUNCTIONS[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
