"""The modules that pickles of release 0.1.0 name, and where their classes are now."""

import importlib
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

_MOVED = {
    "core.batch": "core.loop.batch",
    "core.edges": "core.probes.bias_sums",
    "core.encodings": "core.primitives.encodings",
    "core.errors": "core.binding.errors",
    "core.keys": "core.operations.keys",
    "core.messages": "core.primitives.messages",
    "core.strategies": "core.choices.strategies",
    "core.trace": "core.loop.trace",
    "core.trace_values": "core.loop.trace_values",
    "core.variant": "core.choices.variant",
    "measure": None,
    "measure.compare": "timing.compare",
    "measure.cortexm": None,
    "measure.cortexm.results": "microcontroller.results",
    "measure.cortexm.toolchain": "microcontroller.toolchain",
    "measure.memory_map": "microcontroller.memory_map",
    "theory.lattices": "core.sets.lattices",
}


class Finder:
    """The last of `sys.meta_path`, so it is asked only for a module that does not exist."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, rest = name.partition(".")
        is_ours = package == "dilithium_lab" and rest in _MOVED
        return ModuleSpec(name, self, is_package=True) if is_ours else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if moved := _MOVED[module.__name__.partition(".")[2]]:
            now = vars(importlib.import_module(f"dilithium_lab.{moved}"))
            vars(module).update({name: now[name] for name in now if not name.startswith("__")})
