"""What each part of a streaming workspace holds, step by step.

The offsets and sizes are read from the compiled structures. The steps and lifetimes describe the
code in csrc/lowmem, under its default order of checks and its default product.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from dilithium_lab._names import choose
from dilithium_lab.core.choices.combinations import resolve
from dilithium_lab.core.choices.strategies import Strategy
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.probes import embedded
from dilithium_lab.microcontroller.memory_figures import draw_maps
from dilithium_lab.results.base import Result, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.results.tables import plain


class _Life(NamedTuple):
    slot: str
    content: str
    first: int  # step
    last: int
    half: int | None = None  # of the slot, if not all of it


_KEYGEN_STEPS = (
    "ρ, ρ′, K ← H(seed)",
    "draw s1 and s2 into the key",
    "each i, j: NTT(s1[j])",
    "each i, j: add Â[i,j] ∘ ŝ1[j]",
    "each i: inverse NTT",
    "each i: add s2[i], write t1, t0",
    "tr ← H(public key)",
)
_KEYGEN = (
    _Life("shake", "H", 0, 0),
    _Life("rho_prime", "ρ′", 0, 1),
    _Life("shake", "ExpandS", 1, 1),
    _Life("poly", "s", 1, 1),
    _Life("poly", "ŝ1[j]", 2, 3),
    _Life("shake", "ExpandA", 3, 3),
    _Life("t", "NTT(A s1)[i], in 24 bits", 2, 4),
    _Life("poly", "t[i]", 4, 5),
    _Life("shake", "H", 6, 6),
)

_VERIFY_STEPS = (
    "μ ← H(H(public key) ‖ M)",
    "c ← SampleInBall",
    "each i, j: check z[j], NTT",
    "each i, j: add Â[i,j] ∘ ẑ[j]",
    "each i: inverse NTT",
    "each i: subtract 2^d c t1[i]",
    "each i: UseHint, hash w1[i]",
    "compare with the signature",
)
_VERIFY = (
    _Life("shake", "H", 0, 0),
    _Life("poly", "tr, then μ", 0, 0),
    _Life("hash", "H(μ ‖ w1)", 0, 7),
    _Life("shake", "ball", 1, 1),
    _Life("c", "c", 1, 6),
    _Life("poly", "ẑ[j]", 2, 3),
    _Life("shake", "ExpandA", 3, 3),
    _Life("w", "NTT(A z)[i], in 24 bits", 2, 4),
    _Life("poly", "w[i]", 4, 6),
    _Life("poly", "challenge hash", 7, 7),
)

_LOW_STEPS = (
    "μ and ρ′, once",
    "each j: draw y[j], NTT",
    "each j, i: add Â[i,j] ∘ ŷ[j]",
    "each i: inverse NTT, hash w1[i]",
    "c ← SampleInBall",
    "each j: draw y[j], check z[j]",
    "each i: check r0[i]",
    "each i: check c t0[i], hints",
    "if accepted: form z again, write",
)
_SIGN_START = (
    _Life("shake", "H", 0, 0),
    _Life("shake", "y", 1, 1),
    _Life("poly", "ŷ[j]", 1, 2),
    _Life("shake", "A", 2, 2),
    _Life("poly", "w[i]", 3, 3),
    _Life("shake", "ball", 4, 4),
    _Life("poly", "c s1[j]", 5, 5, half=0),
    _Life("shake", "y", 5, 5),
)


def _sign_lives(last: int) -> tuple[_Life, ...]:
    return (
        *_SIGN_START,
        _Life("mu", "μ", 0, last),
        _Life("mask_seed", "ρ′", 0, last),
        _Life("nonce", "nonces of y", 1, last),
        _Life("c_tilde", "challenge hash", 4, last),
        _Life("c", "c", 4, last),
        _Life("poly", "c s2[i]", last - 2, last - 2, half=0),
        _Life("poly", "c t0[i]", last - 1, last - 1),
        _Life("poly", "c s1[j]", last, last, half=0),
        _Life("poly", "ĉ", last, last, half=1),
        _Life("shake", "y", last, last),
    )


_LOW = (
    *_sign_lives(last=8),
    _Life("w", "NTT(w), in 24 bits", 1, 2),
    _Life("shake", "H", 3, 3),
    _Life("w", "w, in 24 bits", 3, 5),
    _Life("poly", "ĉ", 5, 6, half=1),
    _Life("w", "w − c s2", 6, 7),
    _Life("hints", "hints", 8, 8),
)

_MINIMAL_STEPS = (
    "μ and ρ′, once",
    "each i, j: draw y[j], NTT",
    "each i, j: add Â[i,j] ∘ ŷ[j]",
    *_LOW_STEPS[3:6],
    "each i: compute w[i] again",
    *_LOW_STEPS[6:],
)
_MINIMAL = (
    *_sign_lives(last=9),
    _Life("hash", "H", 1, 4),
    _Life("w", "ŵ[i]", 1, 2),
    _Life("w", "w[i]", 3, 3),
    _Life("poly", "ĉ", 5, 5, half=1),
    _Life("poly", "ŷ[j], then w[i]", 6, 6),
    _Life("shake", "y, A", 6, 6),
    _Life("w", "w[i]", 6, 6),
    _Life("poly", "ĉ", 7, 7, half=1),
    _Life("w", "w[i] − c s2[i]", 7, 8),
    _Life("hints", "hints", 6, 9),
)

_SCHEDULES = {
    "keygen": (_KEYGEN_STEPS, _KEYGEN),
    "verify": (_VERIFY_STEPS, _VERIFY),
    "low": (_LOW_STEPS, _LOW),
    "minimal": (_MINIMAL_STEPS, _MINIMAL),
}


@dataclass(frozen=True, repr=False)
class MemoryMap(Result):
    """`slots` are the fields of the workspace. `lifetimes` says what they hold in `steps`."""

    title: str
    workspace_bytes: int
    slots: DataFrame
    steps: DataFrame
    lifetimes: DataFrame

    def to_frame(self) -> DataFrame:
        """A copy of `lifetimes`."""
        return self.lifetimes.copy()

    def _data(self) -> dict[str, Any]:
        return dict(plain(vars(self)))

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
    steps, lives = _SCHEDULES[space]
    slots, total = embedded.workspace_slots(chosen, space), embedded.workspace_bytes(chosen, space)
    return MemoryMap(
        title=f"{chosen.name}, {memory}-memory {operation}: {total:,} bytes",
        workspace_bytes=total,
        slots=frame({"slot": name, **slot._asdict()} for name, slot in slots.items()),
        steps=frame({"step": range(len(steps)), "does": steps}),
        lifetimes=frame(_placed(life, slots[life.slot]) for life in lives),
    )


def _placed(life: _Life, slot: embedded.Slot) -> dict[str, object]:
    size = slot.bytes if life.half is None else slot.bytes // 2
    return {
        "slot": life.slot,
        "content": life.content,
        "offset": slot.offset + size * (life.half or 0),
        "bytes": size,
        "first_step": life.first,
        "last_step": life.last,
    }
