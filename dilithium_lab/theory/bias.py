"""How far a strategy's signatures are from ones that reveal nothing of s1 and s2.

An honest z is uniform in (-bound, bound), whatever c s1 is. If the mask behind an accepted
attempt has weight W(y), then z has weight W(z - e) for the coefficient e of c s1. So any slope
of W within reach of the bound shows in z, and depends on the key. The same holds for r0, with w0
for y and -c s2 for e. There the only slope is the end of w0's range, which a small beta exposes.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np

from dilithium_lab._checks import real_number, whole_number
from dilithium_lab._names import choose
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.choices.strategies import Strategy
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.results import style
from dilithium_lab.results.hints import Axes, Figure
from dilithium_lab.results.tables import Table, plain
from dilithium_lab.theory.chain import any_fails
from dilithium_lab.theory.hardness import SchemeResult
from dilithium_lab.theory.model import LoopModel, loop
from dilithium_lab.theory.secrets import Floats, Law
from dilithium_lab.theory.windows import Window, r0_window

DETECTION_SIGMA = 5.0
# Round 2's beta is below tau * eta, but c s1 exceeds it too rarely to show in a float.
_NEGLIGIBLE = 1e-14
_FRESH = {0: 1.0}
Ages = dict[int, float]  # the share of signatures whose polynomial had passed so many checks


class _Skew:
    """The density of z, or of r0, near its bound. The test takes `width` values at each end."""

    def __init__(self, window: Window, shift: Law, ages: list[Ages], tested: range, width: int):
        self._window, self._shift, self._width = window, shift, width
        self._values = 2 * window.bound - 1
        kinds = [each for i, each in enumerate(ages) if each not in ages[:i]]
        # For each kind of polynomial: how many there are, and their excess.
        self._kinds = [(ages.count(kind), self._excess(kind)) for kind in kinds]
        shares = [[ages[j] for j in tested].count(kind) / len(tested) for kind in kinds]
        self._tested = np.asarray(sum(s * e for s, (_, e) in zip(shares, self._kinds, strict=True)))
        self.count = N * len(tested) * 2 * width / self._values

    def _excess(self, ages: Ages) -> Floats:
        """The density over the uniform one, less 1, by sign, by e and by depth.

        e is positive where it points outwards. The last depth stands for all inner values.
        """
        w = self._window
        weight = sum(
            share * w.weights * w.passes**age * self._values / w.mass(age + 1)
            for age, share in ages.items()
        )
        shifts, depths = np.arange(-w.reach, w.reach + 1), np.arange(2 * w.reach + 1)
        if np.abs(np.asarray(weight)[:, : 3 * w.reach] - 1).max() <= _NEGLIGIBLE:
            return np.zeros((2, len(shifts), 1))
        places = np.maximum(2 * w.reach - 1 - depths - shifts[:, None], 0)
        excess = np.asarray(weight)[:, places] - 1
        return np.asarray(excess * (self._shift.weights[:, None] * np.abs(excess) > _NEGLIGIBLE))

    def _mean(self, of: Floats, width: int) -> float:
        """The sum over the outermost `width` values at both ends, averaged over e."""
        depths = of.shape[-1]
        multiplicity = (np.arange(depths) < width).astype(float)
        multiplicity[-1] = max(width - depths + 1, 0)
        return self._shift.mean(of.sum(axis=0) @ multiplicity) / self._values

    @property
    def distance(self) -> float:
        each = [self._mean(np.abs(excess), self._window.bound) / 2 for _, excess in self._kinds]
        counts = [count for count, _ in self._kinds]
        return any_fails(float(np.average(each, weights=counts)), N * sum(counts))

    @property
    def divergence(self) -> float:
        total = 0.0
        for count, excess in self._kinds:
            terms = (1 + excess) * np.log1p(np.maximum(excess, 1e-15 - 1)) - excess
            total += count * N * self._mean(terms, self._window.bound)
        return total

    def density(self, depths: int) -> Floats:
        profile = self._shift.weights @ self._tested.mean(axis=0)
        places = np.arange(whole_number(depths, "depths", 1, self._window.bound))
        return np.asarray(1 + profile[np.minimum(places, len(profile) - 1)])

    def moment(self, order: int) -> float:
        """The change in the sum of e^order on the edges, over the honest number there."""
        change = self._mean(self._tested * self._shift.values[:, None] ** order, self._width)
        return change * self._values / (2 * self._width)

    def edge_sigma(self, signatures: float) -> float:
        return self.moment(0) * math.sqrt(self.count * _positive(signatures, "signatures"))

    def correlation_sigma(self, signatures: float) -> float:
        squares = self._shift.moment(2) + self.moment(2)
        count = self.count * _positive(signatures, "signatures")
        return self.moment(1) * math.sqrt(count / squares) if squares else 0.0


class LeakageModel(SchemeResult):
    """Predictions for the skew of z and of r0. Get one from `dl.theory.leakage`.

    The tests look at the coefficients among the outermost `edge_width` values at each end: for z
    in the polynomials listed in `polynomials`, and for r0 in all. Members are about z and s1
    unless they say otherwise. In `to_frame`, a test that never detects a skew has infinity.
    """

    _index = "quantity"

    def __init__(self, model: LoopModel, edge_width: int | None) -> None:
        self.scheme, self.strategy = model.scheme, model.strategy
        self._strategy_name = model.strategy_name
        self._chain, self._shift, self._cs2 = model._chain, model._laws.cs1, model._laws.cs2
        if edge_width is None:
            edge_width = max(round(math.sqrt(self._shift.moment(2))), 1)
        self.edge_width = whole_number(edge_width, "edge_width", 1, self._chain.z.bound - 1)
        head_is_clean = self.strategy.nonce == "tail" and self.strategy.mask is None
        self.polynomials = range(int(head_is_clean and self.scheme.l > 1), self.scheme.l)

    @cached_property
    def _z(self) -> _Skew:
        ages: Ages = {}
        for ending, frequency in zip(self._chain.endings, self._chain.frequencies, strict=True):
            if ending.outcome == "accept":
                ages[ending.state.age] = ages.get(ending.state.age, 0) + frequency
        each = [_FRESH] + [ages] * (self.scheme.l - 1)
        return _Skew(self._chain.z, self._shift, each, self.polynomials, self.edge_width)

    @cached_property
    def _r0(self) -> _Skew:
        """Every attempt has a new polynomial of y, which is taken to make all of w new."""
        window, k = r0_window(self.scheme, self._cs2), self.scheme.k
        width = min(self.edge_width, window.bound - 1)
        return _Skew(window, self._cs2, [_FRESH] * k, range(k), width)

    @property
    def distance(self) -> float:
        """The statistical distance of one signature from an honest one, in z and r0, given the key.

        It adds the coefficients' distances, which is tight while it is small.
        """
        z, r0 = self._z.distance, self._r0.distance
        return z + r0 - z * r0

    @property
    def divergence(self) -> float:
        """The Kullback-Leibler divergence of one signature from an honest one, in nats."""
        return self._z.divergence + self._r0.divergence

    def edge_density(self, depths: int) -> Floats:
        """The density of |z| over the uniform one, from its largest value inwards."""
        return self._z.density(depths)

    @property
    def edge_count(self) -> float:
        """The mean number of coefficients on the edges in an honest signature."""
        return self._z.count

    @property
    def edge_bias(self) -> float:
        """The relative change in that number: -0.2 means a fifth fewer."""
        return self._z.moment(0)

    def edge_sigma(self, signatures: float) -> float:
        """The expected (count - mean) / sqrt(mean) on the edges. This test needs no key."""
        return self._z.edge_sigma(signatures)

    def correlation_sigma(self, signatures: float) -> float:
        """The expected sum(e) / sqrt(sum(e^2)) on the edges, where e = sign(z) c s1."""
        return self._z.correlation_sigma(signatures)

    @property
    def r0_edge_bias(self) -> float:
        """`edge_bias` for r0."""
        return self._r0.moment(0)

    def r0_edge_sigma(self, signatures: float) -> float:
        """`edge_sigma` for r0."""
        return self._r0.edge_sigma(signatures)

    def s2_sigma(self, signatures: float) -> float:
        """`correlation_sigma` for r0, where e = -sign(r0) c s2."""
        return self._r0.correlation_sigma(signatures)

    def signatures_to_detect(self, sigmas: float = 5, secret: str = "s1") -> dict[str, float]:
        """When each test for "s1" or "s2" should reach so many sigmas; infinite for never."""
        sigmas = _positive(sigmas, "sigmas")
        skew = self._z if choose(secret, ("s1", "s2"), "secret") == "s1" else self._r0
        rates = {"edge": skew.edge_sigma(1), "correlation": skew.correlation_sigma(1)}
        return {test: (sigmas / rate) ** 2 if rate else math.inf for test, rate in rates.items()}

    @property
    def _detection(self) -> dict[str, dict[str, float]]:
        s1, s2 = (self.signatures_to_detect(DETECTION_SIGMA, secret) for secret in ("s1", "s2"))
        return {"signatures_to_detect": s1, "signatures_to_detect_s2": s2}

    @property
    def _soonest(self) -> float:
        """When the first of the four tests should fire."""
        return min(min(tests.values()) for tests in self._detection.values())

    @property
    def note(self) -> str:
        """What the prediction does and does not say."""
        if self._r0.distance:
            return "z and r0 are skewed at their edges, and the skew depends on s1 and s2"
        if self.distance:
            return "z is skewed at its edges, and the skew depends on s1"
        if self.strategy.nonce == "fresh" or self.strategy.order == "z" or self.scheme.l == 1:
            return "z is exactly uniform, if the hash is a random oracle"
        return (
            "no skew if a kept polynomial does not change the chance of passing r0; "
            "that is a heuristic, not a proof"
        )

    def _data(self) -> dict[str, Any]:
        names = ("distance", "divergence", "edge_bias", "r0_edge_bias")
        numbers = {name: getattr(self, name) for name in names} | self._detection
        return {**plain(numbers), "note": self.note}

    def _tables(self) -> dict[str, Table]:
        values = {name: getattr(self, name) for name in ("distance", "divergence", "edge_bias")}
        for name, tests in self._detection.items():
            values |= {f"{name}_{test}": signatures for test, signatures in tests.items()}
        values["r0_edge_bias"] = self.r0_edge_bias
        return {"model": Table({"quantity": name, "value": x} for name, x in values.items())}

    def _caption(self) -> str:
        return f"{self.scheme.name}, {self._strategy_name}: modelled; {self.note}"

    def _draw(self, main: Axes | None) -> Figure:
        fig, (ax,) = style.figure(main=main)
        for index, (name, skew) in enumerate({"z": self._z, "r0": self._r0}.items(), start=1):
            depths = min(5 * self.edge_width, skew._window.bound)
            ax.plot(skew.density(depths), label=f"{name}, model", **style.line(index))
        style.label(ax, "depth below the largest allowed value", "density ÷ uniform density")
        return style.finish(fig, f"{self.scheme.name}, {self._strategy_name}")


def _positive(value: float, what: str) -> float:
    if not 0 < real_number(value, what) < math.inf:
        raise ValueError(f"{what} must be positive and finite, got {value}")
    return value


def honest_r0_bias(model: LoopModel, width: int) -> float:
    """The relative change that the hint check makes in the count on the edge of r0.

    A coefficient there sets a hint about half the time, far more often than others do. So it
    costs its attempt the signature when the others have used up omega. That reveals nothing of s2.
    """
    s, weights = model.scheme, model.hint_weights
    spread = math.sqrt(np.mean([law.moment(2) for law in model._laws.ct0]))
    on_edge = math.erfc((s.beta + width / 2) / (spread * math.sqrt(2))) / 2 if spread else 0.0
    elsewhere = weights @ np.arange(len(weights)) / (N * s.k)
    return float((elsewhere - on_edge) * weights[s.omega] / weights[: s.omega + 1].sum())


def leakage(
    scheme: Scheme | str,
    strategy: Strategy | str | None = None,
    key: PrivateKey | None = None,
    *,
    edge_width: int | None = None,
) -> LeakageModel:
    """The model of the skew of z and r0. `edge_width` is by default one standard deviation of c s1.

    >>> round(leakage("ML-DSA-44", "tail-reuse-z-first").edge_sigma(10**5))
    -16
    >>> leakage("ML-DSA-44", "reference").distance
    0.0
    """
    return LeakageModel(loop(scheme, strategy, key), edge_width)
