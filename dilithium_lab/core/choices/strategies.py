"""Signing strategies: immutable descriptions of how the loop does its work."""

from __future__ import annotations

import dataclasses
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from types import MappingProxyType
from typing import Any

from dilithium_lab._checks import real_number
from dilithium_lab._names import choose
from dilithium_lab._numbers import split_settings
from dilithium_lab.core.binding.native import lib
from dilithium_lab.core.choices import rules
from dilithium_lab.core.sets.parameters import Parameters, c_params

# The values of each field, in the order of the C header's enums.
CHOICES = {
    "order": rules.ORDERS,
    "early_exit": ("vector", "polynomial", "coefficient"),
    "product": (
        "ntt",
        "pspm32",
        "pspm64",
        "schoolbook",
        "small-ntt",
        "kronecker",
        "auto",
        "pspm-ntt",
    ),
    "reduction": ("montgomery", "tailored"),
    "nonce": rules.POLICIES,
    "cache": ("products", "sum"),
    "memory": ("full", "low", "minimal"),
    "schedule": ("sequential", "lanes"),
    "build": ("unrolled", "plain"),
}


class EdgeMask(ABC):
    """Masks that are thinned towards the ends of their range, which makes them `biased`.

    A new shape is a dataclass with one field, listed in MASKS. The field's name is its name in
    strategies and studies, and its weights are what it binds into the seed.
    """

    @abstractmethod
    def weight(self, depth: int) -> float:
        """The weight of |y| = gamma1 - beta + depth, where an inner value has weight 1."""

    def weights(self, beta: int) -> list[float]:
        """The weight at each depth. Raises ValueError unless they fall from 1 towards 0."""
        weights = [self.weight(depth) for depth in range(beta + 1)]
        if not all(a >= b for a, b in pairwise([1, *weights, 0])):
            raise ValueError(f"the weights of {self} must lie from 0 to 1, and never rise")
        return weights

    def _thresholds(self, scheme: Parameters) -> list[int]:
        """The weights as the core takes them: out of the values of one field of the stream."""
        unit = 2**scheme.z_bits
        return [round(unit * weight) for weight in self.weights(scheme.beta)]

    def _is_wide(self, scheme: Parameters) -> bool:
        """Whether half of the mask's stream goes on cut-offs."""
        return bool(lib.dl_weights_are_wide(c_params(scheme), self._thresholds(scheme)))


@dataclass(frozen=True)
class ThinnedEdge(EdgeMask):
    """Masks whose values with |y| >= gamma1 - beta have weight p. They leak the key."""

    p: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "p", real_number(self.p, "p"))
        if not 0 <= self.p <= 1:
            raise ValueError(f"p must be from 0 to 1, got {self.p}")

    def weight(self, depth: int) -> float:
        return self.p


@dataclass(frozen=True)
class GaussianEdge(EdgeMask):
    """Masks whose weight falls off as a Gaussian from |y| = gamma1 - beta. They leak the key."""

    sigma: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "sigma", real_number(self.sigma, "sigma"))
        if not 0 < self.sigma < math.inf:
            raise ValueError(f"sigma must be positive and finite, got {self.sigma}")

    def weight(self, depth: int) -> float:
        deviations = depth / self.sigma
        return math.exp(-deviations * deviations / 2)


MASKS: dict[str, Callable[[float], EdgeMask]] = {"p": ThinnedEdge, "sigma": GaussianEdge}


@dataclass(frozen=True, kw_only=True, repr=False)
class Strategy:
    """A combination of signing techniques. The defaults make the `reference` preset.

    `early_exit` checks after the whole "vector" is formed, after each "polynomial", or with the
    addition of each "coefficient" (Ravi et al.'s early evaluation).

    `product`: a PSPM word holds as many polynomials as fit, and s1 and s2 share a table if one
    word holds them all. With early exit, a table is summed only when a check reaches it.
    "small-ntt" works modulo the first of 257, 769 and 3329 that exceeds 2 tau eta. "auto" exits
    early with r0 first. It forms c s by a 16-bit NTT modulo 7681 if the back end has one, or
    else by shifted additions in 8 bits, and c t0 by the NTT. "pspm-ntt" is Zheng et al.'s
    split: "pspm32" for s1 and s2, and the NTT for t0 and t1.

    `reduction="tailored"` is z - q floor(z / 2^23) in the NTT's first layer, and no reduction
    there for s1, s2 and c. Its result grows with its input, so masks use it only if l <= 4 and
    gamma1 <= 2^17.

    `schedule` is for single signatures: batches always fill the lanes. `build="plain"` is the
    portable arithmetic without inlining, unrolling or vectorising, the baseline of Ravi et al.'s
    Opt-2. It and the streaming signers run on "ref", whatever back end is asked for. Those
    signers ignore `cache` and `schedule`.

    >>> Strategy(nonce="tail", order="r0").kind
    'compatible'
    >>> Strategy.preset("pspm-tee").replace(product="pspm64")
    Strategy(order='r0', early_exit='coefficient', product='pspm64')
    """

    order: str | None = None
    early_exit: str = "vector"
    product: str = "ntt"
    reduction: str = "montgomery"
    nonce: str = "fresh"
    cache: str = "products"
    mask: EdgeMask | None = None
    memory: str = "full"
    schedule: str = "sequential"
    build: str = "unrolled"

    def __post_init__(self) -> None:
        for field, choices in CHOICES.items():
            value = getattr(self, field)
            if not (field == "order" and value is None):
                object.__setattr__(self, field, choose(value, choices, field))
        if not isinstance(self.mask, EdgeMask | None):
            raise TypeError("mask must be None, ThinnedEdge(p) or GaussianEdge(sigma)")

    @staticmethod
    def preset(name: str) -> Strategy:
        """The preset of that name."""
        return PRESETS[choose(name, PRESETS, "strategy")]

    def replace(self, **changes: Any) -> Strategy:
        """A copy with other values in the named fields."""
        fields = [field.name for field in dataclasses.fields(self)]
        changes = {choose(name, fields, "strategy field"): value for name, value in changes.items()}
        return dataclasses.replace(self, **changes)

    @property
    def kind(self) -> rules.Kind:
        """`standard` (the standard's bytes), `compatible` (other bytes) or `biased` (leaks).

        Tail reuse with order=None is `biased`, as it is everywhere but in round 2. A signer's
        strategy has the order filled in.
        """
        return rules.kind(self.nonce, self.order or "z", self.mask is not None)

    @property
    def name(self) -> str:
        """The preset's name, or else the text that `as_strategy` reads back."""
        for name, preset in PRESETS.items():
            if preset == self:
                return name
        changes = self._changes()
        if type(self.mask) in MASKS.values():
            changes |= dataclasses.asdict(changes.pop("mask"))
        return ",".join(f"{field}={value}" for field, value in changes.items())

    def _changes(self) -> dict[str, Any]:
        return {
            field.name: value
            for field in dataclasses.fields(self)
            if (value := getattr(self, field.name)) != field.default
        }

    def __repr__(self) -> str:
        changes = ", ".join(f"{field}={value!r}" for field, value in self._changes().items())
        return f"Strategy({changes})"


PRESETS = MappingProxyType(
    {
        "reference": Strategy(),
        "early-eval": Strategy(early_exit="coefficient"),
        "r0-first": Strategy(order="r0"),
        "pspm": Strategy(product="pspm32"),
        "pspm-tee": Strategy(product="pspm32", order="r0", early_exit="coefficient"),
        "pspm-tee-ntt": Strategy(
            product="pspm-ntt", order="r0", early_exit="coefficient", reduction="tailored"
        ),
        "low-memory": Strategy(memory="low"),
        "minimal-memory": Strategy(memory="minimal"),
        "fastest": Strategy(product="auto", schedule="lanes"),
        "tail-reuse": Strategy(nonce="tail", order="r0"),
        "prefix-reuse": Strategy(nonce="prefix", order="r0"),
        "tail-reuse-z-first": Strategy(nonce="tail", order="z"),
    }
)
FASTEST = PRESETS["fastest"]


def as_strategy(value: Strategy | str | None) -> Strategy:
    """A Strategy from itself, None (`fastest`), or a preset and/or fields separated by commas.

    >>> as_strategy("tail-reuse, cache=sum")
    Strategy(order='r0', nonce='tail', cache='sum')
    >>> as_strategy("sigma=25").mask
    GaussianEdge(sigma=25.0)
    """
    if value is None:
        return FASTEST
    if isinstance(value, Strategy):
        return value
    if getattr(value, "kind", None) == "unknown" or (isinstance(value, str) and ":" in value):
        raise TypeError(
            "a variant has no model and no C code of its own, so it runs only in attempts, "
            "simulate, leakage, recover, compare, studies and key.signer"
        )
    if not isinstance(value, str):
        raise TypeError(f"strategy must be a name or a Strategy, not {type(value).__name__}")
    parts = split_settings(value)
    base = Strategy() if "=" in parts[0] else Strategy.preset(parts.pop(0))
    changes: dict[str, Any] = {}
    for part in parts:
        name, _, text = part.partition("=")
        field = choose(name, [*CHOICES, *MASKS], "strategy field")
        setting: object = text
        if field in MASKS:
            try:
                number = float(text)
            except ValueError:
                raise ValueError(
                    f"{field} must be a number like 0.5, with no comma; got {text.strip()!r}"
                ) from None
            field, setting = "mask", MASKS[field](number)
        if field in changes:
            raise ValueError(f"strategy {value!r} sets the {field} twice")
        changes[field] = setting
    return base.replace(**changes)
