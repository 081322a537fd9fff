"""What each part of a streaming workspace holds, step by step.

The offsets and sizes are read from the compiled structures. The steps and lifetimes are described
beside the code, in csrc/lowmem/memory_maps.toml.
"""

import tomllib
from dataclasses import dataclass
from typing import Any

from dilithium_lab._names import choose
from dilithium_lab.core.binding.native import C_SOURCES
from dilithium_lab.core.choices.combinations import resolve
from dilithium_lab.core.choices.strategies import Strategy
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.probes import embedded
from dilithium_lab.core.sets.strength import caveats
from dilithium_lab.microcontroller.memory_figures import draw_maps
from dilithium_lab.results.base import Result, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.results.tables import Table, plain


@dataclass(frozen=True, repr=False)
class MemoryMap(Result):
    """`slots` are the fields of the workspace. `lifetimes` says what they hold in `steps`."""

    title: str
    workspace_bytes: int
    slots: DataFrame
    steps: DataFrame
    lifetimes: DataFrame
    caveats: tuple[str, ...] = ()

    def _data(self) -> dict[str, Any]:
        return {name: plain(value) for name, value in vars(self).items() if name != "caveats"}

    def _tables(self) -> dict[str, Table]:
        return {name: Table(getattr(self, name)) for name in ("lifetimes", "steps", "slots")}

    def _caveats(self) -> list[str]:
        return list(self.caveats)

    def _caption(self) -> str:
        return self.title

    def _draw(self, main: Axes | None) -> Figure:
        return draw_maps([(self.title, self.steps, self.lifetimes)], main)


def memory_map(
    scheme: Scheme | str, operation: str = "sign", strategy: Strategy | str = "low-memory"
) -> MemoryMap:
    """The map of "keygen", "sign" or "verify" under a streaming strategy.

    >>> layout = memory_map("ML-DSA-65")
    >>> layout.workspace_bytes, int(layout.slots.set_index("slot").bytes["w"])
    (6128, 4608)
    """
    chosen = schemes.scheme(scheme)
    operation = choose(operation, ("keygen", "sign", "verify"), "operation")
    if (memory := resolve(strategy, chosen).memory) == "full":
        raise ValueError("only low-memory and minimal-memory have a memory map")
    space = memory if operation == "sign" else operation
    described = tomllib.loads((C_SOURCES / "lowmem" / "memory_maps.toml").read_text("utf-8"))
    steps, lives = described[space]["steps"], described[space]["lives"]
    slots, total = embedded.workspace_slots(chosen, space), embedded.workspace_bytes(chosen, space)
    return MemoryMap(
        title=f"{chosen.name}, {memory}-memory {operation}: {total:,} bytes",
        workspace_bytes=total,
        slots=frame({"slot": name, **slot._asdict()} for name, slot in slots.items()),
        steps=frame({"step": range(len(steps)), "does": steps}),
        lifetimes=frame(_placed(slots[life[0]], *life) for life in lives),
        caveats=tuple(caveats(chosen)),
    )


def _placed(
    slot: embedded.Slot, name: str, content: str, first: int, last: int, half: int | None = None
) -> dict[str, object]:
    size = slot.bytes if half is None else slot.bytes // 2
    place = {"offset": slot.offset + size * (half or 0), "bytes": size}
    return {"slot": name, "content": content, **place, "first_step": first, "last_step": last}
