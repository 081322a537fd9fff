"""A research and simulation toolkit for the Dilithium / ML-DSA signature scheme.

>>> import dilithium_lab as dl
>>> key = dl.scheme("ML-DSA-65").keygen()
>>> key.public_key().verify(key.sign(b"hello"), b"hello")
"""

from importlib import import_module as _import_module

from dilithium_lab import core as _core  # noqa: F401 (says what to do if it is not built)
from dilithium_lab._version import __version__ as __version__

TYPE_CHECKING = False  # Type checkers know the name, and typing is slow to load.
if TYPE_CHECKING:
    from dilithium_lab import theory
    from dilithium_lab.bias.foreign import leakage_of
    from dilithium_lab.bias.leakage import Leakage, leakage
    from dilithium_lab.bias.recovery import Recovery, recover
    from dilithium_lab.bias.tradeoff import Tradeoff, leakage_tradeoff
    from dilithium_lab.conformance.check import check
    from dilithium_lab.conformance.report import CheckReport
    from dilithium_lab.core import kernels
    from dilithium_lab.core.backends import backends
    from dilithium_lab.core.batch import Batch
    from dilithium_lab.core.errors import AttemptsExceeded, InvalidSignature
    from dilithium_lab.core.keys import PrivateKey, PublicKey, Signer
    from dilithium_lab.core.pool import Pool
    from dilithium_lab.core.schemes import Scheme, scheme, schemes
    from dilithium_lab.core.strategies import GaussianEdge, Strategy, ThinnedEdge
    from dilithium_lab.core.trace import Trace
    from dilithium_lab.core.variant import Variant, VariantError
    from dilithium_lab.debugging.diagnose import Diagnosis, diagnose
    from dilithium_lab.debugging.trace_diff import TraceDiff, diff_trace
    from dilithium_lab.debugging.trace_files import save_trace
    from dilithium_lab.designing.result import Design
    from dilithium_lab.designing.search import design
    from dilithium_lab.experiments.runner import Reproduction, reproduce
    from dilithium_lab.formats.keys import load_key, save_key
    from dilithium_lab.measure.compare import Comparison, compare
    from dilithium_lab.measure.cortexm import Footprint, footprint
    from dilithium_lab.measure.memory_map import MemoryMap, memory_map
    from dilithium_lab.planning.plan import plan
    from dilithium_lab.planning.result import Plan
    from dilithium_lab.results.base import Result
    from dilithium_lab.results.statistics import Estimate
    from dilithium_lab.search.find import find
    from dilithium_lab.search.findings import Findings
    from dilithium_lab.simulation import Simulation, simulate
    from dilithium_lab.simulation.bulk import attempts
    from dilithium_lab.studies import StudyResults, load_results, run_study
    from dilithium_lab.theory import LeakageModel, LoopModel, MemoryBudget, Security

__all__ = [
    "AttemptsExceeded",
    "Batch",
    "CheckReport",
    "Comparison",
    "Design",
    "Diagnosis",
    "Estimate",
    "Findings",
    "Footprint",
    "GaussianEdge",
    "InvalidSignature",
    "Leakage",
    "LeakageModel",
    "LoopModel",
    "MemoryBudget",
    "MemoryMap",
    "Plan",
    "Pool",
    "PrivateKey",
    "PublicKey",
    "Recovery",
    "Reproduction",
    "Result",
    "Scheme",
    "Security",
    "Signer",
    "Simulation",
    "Strategy",
    "StudyResults",
    "ThinnedEdge",
    "Trace",
    "TraceDiff",
    "Tradeoff",
    "Variant",
    "VariantError",
    "attempts",
    "backends",
    "check",
    "compare",
    "design",
    "diagnose",
    "diff_trace",
    "find",
    "footprint",
    "kernels",
    "leakage",
    "leakage_of",
    "leakage_tradeoff",
    "load_key",
    "load_results",
    "memory_map",
    "plan",
    "recover",
    "reproduce",
    "run_study",
    "save_key",
    "save_trace",
    "scheme",
    "schemes",
    "simulate",
    "theory",
]

# Each loads on first use: most bring in numpy, scipy or pandas, and the command cannot make Ctrl-C
# quiet until this file has run.
_MODULES = {"kernels": "core.kernels", "theory": "theory"}
_NAMES = {
    "bias.foreign": ["leakage_of"],
    "bias.leakage": ["Leakage", "leakage"],
    "bias.recovery": ["Recovery", "recover"],
    "bias.tradeoff": ["Tradeoff", "leakage_tradeoff"],
    "conformance.check": ["check"],
    "conformance.report": ["CheckReport"],
    "core.backends": ["backends"],
    "core.batch": ["Batch"],
    "core.errors": ["AttemptsExceeded", "InvalidSignature"],
    "core.keys": ["PrivateKey", "PublicKey", "Signer"],
    "core.pool": ["Pool"],
    "core.schemes": ["Scheme", "scheme", "schemes"],
    "core.strategies": ["GaussianEdge", "Strategy", "ThinnedEdge"],
    "core.trace": ["Trace"],
    "core.variant": ["Variant", "VariantError"],
    "debugging.diagnose": ["Diagnosis", "diagnose"],
    "debugging.trace_diff": ["TraceDiff", "diff_trace"],
    "debugging.trace_files": ["save_trace"],
    "designing.result": ["Design"],
    "designing.search": ["design"],
    "experiments.runner": ["Reproduction", "reproduce"],
    "formats.keys": ["load_key", "save_key"],
    "measure.compare": ["Comparison", "compare"],
    "measure.cortexm": ["Footprint", "footprint"],
    "measure.memory_map": ["MemoryMap", "memory_map"],
    "planning.plan": ["plan"],
    "planning.result": ["Plan"],
    "results.base": ["Result"],
    "results.statistics": ["Estimate"],
    "search.find": ["find"],
    "search.findings": ["Findings"],
    "simulation": ["Simulation", "simulate"],
    "simulation.bulk": ["attempts"],
    "studies": ["StudyResults", "load_results", "run_study"],
    "theory": ["LeakageModel", "LoopModel", "MemoryBudget", "Security"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            return _import_module(f"{__name__}.{_MODULES[name]}")
        for module, names in _NAMES.items():
            if name in names:
                found = globals()[name] = getattr(_import_module(f"{__name__}.{module}"), name)
                return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
