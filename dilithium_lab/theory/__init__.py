"""The model of the signing loop. It takes parameters, and never signs."""

from dilithium_lab.theory.bias import LeakageModel, leakage
from dilithium_lab.theory.entropy import min_entropy
from dilithium_lab.theory.hardness import Security, security
from dilithium_lab.theory.memory import MemoryBudget, memory_budget, tail_probability
from dilithium_lab.theory.model import LoopModel, loop
from dilithium_lab.theory.sizes import cache_bytes, key_bytes, pool_bytes

__all__ = [
    "LeakageModel",
    "LoopModel",
    "MemoryBudget",
    "Security",
    "cache_bytes",
    "key_bytes",
    "leakage",
    "loop",
    "memory_budget",
    "min_entropy",
    "pool_bytes",
    "security",
    "tail_probability",
]


def __dir__() -> list[str]:
    return __all__
