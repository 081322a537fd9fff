"""How far a strategy's signatures are from ones that reveal nothing of s1.

An honest z is uniform in (-bound, bound), whatever c s1 is. If the mask behind an accepted
attempt has weight W(y), then z has weight W(z - e) for the coefficient e of c s1. So any slope
of W within reach of the bound shows in z, and depends on the key.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np

from dilithium_lab._checks import real_number, whole_number
from dilithium_lab.core.keys import PrivateKey
from dilithium_lab.core.limits import N
from dilithium_lab.core.schemes import Scheme
from dilithium_lab.core.strategies import Strategy
from dilithium_lab.results import style
from dilithium_lab.results.base import Result, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.theory.chain import any_fails
from dilithium_lab.theory.model import LoopModel, loop
from dilithium_lab.theory.secrets import Floats

# Round 2's beta is below tau * eta, but c s1 exceeds it too rarely to show in a float.
_NEGLIGIBLE = 1e-14


class LeakageModel(Result):
    """Predictions for the skew of z. Get one from `dl.theory.leakage`.

    Both tests look at the coefficients of z among the outermost `edge_width` values at each end,
    in the polynomials listed in `polynomials`.
    """

    def __init__(self, model: LoopModel, edge_width: int | None) -> None:
        self.scheme, self.strategy = model.scheme, model.strategy
        self._strategy_name = model.strategy_name
        self._chain, self._shift = model._chain, model._laws.cs1
        self._values = 2 * self._chain.z.bound - 1
        if edge_width is None:
            edge_width = max(round(math.sqrt(self._shift.moment(2))), 1)
        self.edge_width = whole_number(edge_width, "edge_width", 1, self._chain.z.bound - 1)
        head_is_clean = self.strategy.nonce == "tail" and self.strategy.mask is None
        self.polynomials = range(int(head_is_clean and self.scheme.l > 1), self.scheme.l)

    def _excess(self, ages: dict[int, float]) -> Floats:
        """The density of z over the uniform one, less 1, by sign of z, by e and by depth.

        e is positive where it points outwards. The last depth stands for all inner values.
        """
        z = self._chain.z
        weight = sum(
            share * z.weights * z.passes**age * self._values / z.mass(age + 1)
            for age, share in ages.items()
        )
        shifts, depths = np.arange(-z.reach, z.reach + 1), np.arange(2 * z.reach + 1)
        places = np.maximum(2 * z.reach - 1 - depths - shifts[:, None], 0)
        excess = np.asarray(weight)[:, places] - 1
        return np.asarray(excess * (self._shift.weights[:, None] * np.abs(excess) > _NEGLIGIBLE))

    @cached_property
    def _by_polynomial(self) -> list[Floats]:
        chain = self._chain
        ages: dict[int, float] = {}
        for ending, frequency in zip(chain.endings, chain.frequencies, strict=True):
            if ending.outcome == "accept":
                ages[ending.state.age] = ages.get(ending.state.age, 0) + frequency
        return [self._excess({0: 1})] + [self._excess(ages)] * (self.scheme.l - 1)

    def _mean(self, of: Floats, width: int) -> float:
        """The sum over the outermost `width` values at both ends, averaged over e."""
        depths = of.shape[-1]
        multiplicity = (np.arange(depths) < width).astype(float)
        multiplicity[-1] = max(width - depths + 1, 0)
        return self._shift.mean(of.sum(axis=0) @ multiplicity) / self._values

    @cached_property
    def _tested(self) -> Floats:
        return np.asarray(np.mean([self._by_polynomial[j] for j in self.polynomials], axis=0))

    @property
    def distance(self) -> float:
        """The statistical distance of one signature from an honest one, given the key.

        It adds the coefficients' distances, which is tight while it is small.
        """
        bound = self._chain.z.bound
        each = [self._mean(np.abs(excess), bound) / 2 for excess in self._by_polynomial]
        return any_fails(float(np.mean(each)), N * self.scheme.l)

    @property
    def divergence(self) -> float:
        """The Kullback-Leibler divergence of one signature from an honest one, in nats."""
        total = 0.0
        for excess in self._by_polynomial:
            terms = (1 + excess) * np.log1p(np.maximum(excess, 1e-15 - 1)) - excess
            total += N * self._mean(terms, self._chain.z.bound)
        return total

    def edge_density(self, depths: int) -> Floats:
        """The density of |z| over the uniform one, from its largest value inwards."""
        profile = self._shift.weights @ self._tested.mean(axis=0)
        places = np.arange(whole_number(depths, "depths", 1, self._chain.z.bound))
        return np.asarray(1 + profile[np.minimum(places, len(profile) - 1)])

    @property
    def edge_count(self) -> float:
        """The mean number of coefficients on the edges in an honest signature."""
        return N * len(self.polynomials) * 2 * self.edge_width / self._values

    @property
    def edge_bias(self) -> float:
        """The relative change in that number: -0.2 means a fifth fewer."""
        return self._edge_moment(0)

    def _edge_moment(self, order: int) -> float:
        """The change in the sum of e^order on the edges, over the honest number there."""
        change = self._mean(self._tested * self._shift.values[:, None] ** order, self.edge_width)
        return change * self._values / (2 * self.edge_width)

    def edge_sigma(self, signatures: float) -> float:
        """The expected (count - mean) / sqrt(mean) on the edges. This test needs no key."""
        return self.edge_bias * math.sqrt(self.edge_count * _positive(signatures, "signatures"))

    def correlation_sigma(self, signatures: float) -> float:
        """The expected sum(e) / sqrt(sum(e^2)) on the edges, where e = sign(z) c s1."""
        squares = self._shift.moment(2) + self._edge_moment(2)
        count = self.edge_count * _positive(signatures, "signatures")
        return self._edge_moment(1) * math.sqrt(count / squares) if squares else 0.0

    def signatures_to_detect(self, sigmas: float = 5) -> dict[str, float]:
        """When each test is expected to reach so many sigmas; infinite if no skew is predicted."""
        sigmas = _positive(sigmas, "sigmas")
        rates = {"edge": self.edge_sigma(1), "correlation": self.correlation_sigma(1)}
        return {test: (sigmas / rate) ** 2 if rate else math.inf for test, rate in rates.items()}

    @property
    def note(self) -> str:
        """What the prediction does and does not say."""
        if self.distance:
            return "z is skewed at its edges, and the skew depends on s1"
        if self.strategy.nonce == "fresh" or self.strategy.order == "z" or self.scheme.l == 1:
            return "z is exactly uniform, if the hash is a random oracle"
        return (
            "no skew if a kept polynomial does not change the chance of passing r0; "
            "that is a heuristic, not a proof"
        )

    def to_dict(self) -> dict[str, Any]:
        """The predictions, ready for JSON: None stands for never."""
        needed = self.signatures_to_detect()
        return {
            "distance": self.distance,
            "divergence": self.divergence,
            "edge_bias": self.edge_bias,
            "signatures_to_detect": {k: n if n < math.inf else None for k, n in needed.items()},
            "note": self.note,
        }

    def to_frame(self) -> DataFrame:
        """The numbers of `to_dict`. A test that never detects a skew has infinity."""
        values = {name: getattr(self, name) for name in ("distance", "divergence", "edge_bias")}
        values |= {f"signatures_to_detect_{k}": n for k, n in self.signatures_to_detect().items()}
        return frame({"quantity": list(values), "value": list(values.values())}, "quantity")

    def _caption(self) -> str:
        return f"{self.scheme.name}, {self._strategy_name}: modelled; {self.note}"

    def _draw(self, main: Axes | None) -> Figure:
        fig, (ax,) = style.figure(main=main)
        ax.plot(self.edge_density(5 * self.edge_width), label="model", **style.line(1))
        style.label(ax, "depth: γ₁ − β − 1 − |z|", "density of |z| ÷ uniform density")
        return style.finish(fig, f"{self.scheme.name}, {self._strategy_name}")


def _positive(value: float, what: str) -> float:
    if not 0 < real_number(value, what) < math.inf:
        raise ValueError(f"{what} must be positive and finite, got {value}")
    return value


def leakage(
    scheme: Scheme | str,
    strategy: Strategy | str | None = None,
    key: PrivateKey | None = None,
    *,
    edge_width: int | None = None,
) -> LeakageModel:
    """The model of the skew of z. `edge_width` is by default one standard deviation of c s1.

    >>> round(leakage("ML-DSA-44", "tail-reuse-z-first").edge_sigma(10**5))
    -16
    >>> leakage("ML-DSA-44", "reference").distance
    0.0
    """
    return LeakageModel(loop(scheme, strategy, key), edge_width)
