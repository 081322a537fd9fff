"""The model of the signing loop, for a scheme, a strategy and perhaps one key."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dilithium_lab._checks import flag, real_number
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.choices.combinations import resolve
from dilithium_lab.core.choices.rules import CHECKS
from dilithium_lab.core.choices.strategies import Strategy, as_strategy
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.keys import PrivateKey, private_key_of
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.sets import beta
from dilithium_lab.results import style
from dilithium_lab.results.hints import Axes, Figure
from dilithium_lab.results.tables import Table
from dilithium_lab.theory import hints as hint_checks
from dilithium_lab.theory import secrets, sizes, windows
from dilithium_lab.theory.attempts import Attempts, Probability, logarithm, probability
from dilithium_lab.theory.chain import Chain, all_pass, any_fails
from dilithium_lab.theory.counts import OPERATIONS, STAGES, count
from dilithium_lab.theory.hardness import SchemeResult, security
from dilithium_lab.theory.secrets import Floats, Secrets

_RAREST = 1e-6  # of the tail that is drawn
_QUANTILES = (0.5, 0.9, 0.95, 0.99)


@dataclass(frozen=True)
class KeySpread:
    """Standard deviations over keys."""

    hint_rejection: float
    mean_attempts: float


def _counts_of_attempts(attempts: ArrayLike) -> Floats:
    # As a Python object, an int beyond 64 bits would make an array of no numeric type.
    array = np.asarray(real_number(attempts, "attempts") if type(attempts) is int else attempts)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"attempts must be numbers, not {type(attempts).__name__}")
    if np.isnan(array).any():
        raise ValueError("attempts must not be NaN")
    return array.astype(float)


def _plain(result: Floats) -> Any:
    return result if result.ndim else float(result)


class LoopModel(SchemeResult):
    """Predictions for the signing loop. Get one from `dl.theory.loop`.

    Counts are means for one signature, in the loop alone, and are named as in `dl.simulate`.
    """

    _index = "quantity"

    def __init__(
        self, scheme: Scheme, strategy: Strategy, laws: Secrets, keys: str, hints: bool
    ) -> None:
        self.scheme = scheme
        self.strategy = resolve(strategy, scheme)
        self.strategy_name = strategy.name  # as it was given, before its order was filled in
        self.keys = keys  # which keys it describes, in words
        self._given, self._laws, self._hints = strategy, laws, hints
        self._chain = Chain(
            scheme,
            self.strategy,
            windows.z_window(scheme, strategy.mask, laws.cs1),
            windows.r0_window(scheme, laws.cs2).failure(),
            float(np.mean([row.ct0_failure for row in self._rows])) if hints else 0.0,
            float(self.hint_weights[scheme.omega + 1 :].sum()) if hints else 0.0,
        )
        if (1 - self.ct0_rejection) * (1 - self.hint_rejection) < 1e-9:
            raise ValueError("this key could hardly ever sign: its t0 is too large")

    @property
    def p_z(self) -> float:
        """The chance that a fresh mask passes the z check."""
        return all_pass(self._chain.z.failure(), N * self.scheme.l)

    @property
    def p_r0(self) -> float:
        """The chance of passing the r0 check."""
        return all_pass(self._chain.r0, N * self.scheme.k)

    @property
    def ct0_rejection(self) -> float:
        """The chance that c t0 is too large, once z and r0 have passed."""
        return any_fails(self._chain.ct0, N * self.scheme.k)

    @property
    def hint_rejection(self) -> float:
        """The chance of more than omega hints, once the other three checks have passed."""
        return self._chain.hint

    @cached_property
    def _rows(self) -> list[hint_checks.Row]:
        return [hint_checks.Row.of(self.scheme, law) for law in self._laws.ct0]

    @property
    def hint_weights(self) -> Floats:
        """The chances of 0, 1, 2, ... hints, once the other three checks have passed."""
        return hint_checks.weight_pmf(self.scheme.k, self._rows, self._laws.energy_variance)

    @property
    def acceptance(self) -> float:
        """The share of all attempts that are accepted."""
        return 1 / self.mean_attempts

    @property
    def mean_attempts(self) -> float:
        """The mean number of attempts, the accepted one included."""
        return float(self._chain.visits[0].sum())

    @property
    def std_attempts(self) -> float:
        """The standard deviation of the number of attempts."""
        visits, mean = self._chain.visits, self.mean_attempts
        return math.sqrt(2 * visits[0] @ visits.sum(axis=1) - mean - mean**2)

    @cached_property
    def _attempts(self) -> Attempts:
        return Attempts(self._chain.transitions)

    def pmf(self, attempts: ArrayLike) -> Any:
        """The chance of exactly so many attempts: a float, or an array for an array."""
        return _plain(self._attempts.pmf(_counts_of_attempts(attempts)))

    def cdf(self, attempts: ArrayLike) -> Any:
        """The chance of at most so many attempts."""
        return _plain(0.0 - np.expm1(self._attempts.log_sf(_counts_of_attempts(attempts))))

    def sf(self, attempts: ArrayLike) -> Any:
        """The chance of more than so many attempts. Unlike 1 - cdf, it is accurate when tiny."""
        return _plain(np.exp(self._attempts.log_sf(_counts_of_attempts(attempts))))

    def quantile(self, s: Probability) -> int:
        """The fewest attempts that suffice with probability s. Close to 1, use `budget`."""
        return self.budget(1 - probability(s, "s"))

    def budget(self, miss: Probability) -> int:
        """The fewest attempts that are exceeded with probability at most `miss`.

        >>> loop("ML-DSA-65").budget(1e-9), loop("ML-DSA-65").budget(2**-256)
        (96, 820)
        """
        return self._attempts.budget(logarithm(probability(miss, "miss")))

    @property
    def rejections(self) -> dict[str, float]:
        """Rejections by each check. An attempt counts for the first check that it fails."""
        outcomes = np.array([ending.outcome for ending in self._chain.endings])
        return {cause: float(self._chain.frequencies[outcomes == cause].sum()) for cause in CHECKS}

    @property
    def rejection_shares(self) -> dict[str, float]:
        """Each check's share of the rejections, in this strategy's order of the checks."""
        rejections = self.rejections
        return {cause: count / sum(rejections.values()) for cause, count in rejections.items()}

    @cached_property
    def _counts(self) -> Floats:
        """Indexed by ending, stage and operation."""
        return count(self._chain)

    @property
    def stage_operations(self) -> dict[str, dict[str, float]]:
        """`operations` by stage. An offline pool does "mask" and "commit" beforehand."""
        means = np.tensordot(self._chain.frequencies, self._counts, 1).tolist()
        return {
            stage: dict(zip(OPERATIONS, row, strict=True))
            for stage, row in zip(STAGES, means, strict=True)
        }

    @property
    def operations(self) -> dict[str, float]:
        """Mask polynomials, permutations, transforms, products and coefficients."""
        stages = self.stage_operations.values()
        return {name: sum(stage[name] for stage in stages) for name in OPERATIONS}

    @property
    def redrawn(self) -> dict[int, float]:
        """Attempts that draw 1, 2, ... l new mask polynomials."""
        counts = dict.fromkeys(range(1, self.scheme.l + 1), 0.0)
        for state, visits in zip(self._chain.states, self._chain.visits[0].tolist(), strict=True):
            counts[state.redrawn] += visits
        return counts

    @property
    def redrawn_per_attempt(self) -> float:
        """The mean number of new mask polynomials in an attempt."""
        return sum(new * count for new, count in self.redrawn.items()) / self.mean_attempts

    @property
    def lifetimes(self) -> list[float]:
        """For each polynomial of y, the mean number of attempts that one draw of it serves."""
        counts = list(self.redrawn.values())
        return [self.mean_attempts / sum(counts[j:]) for j in range(self.scheme.l)]

    def for_key_quantile(self, quantile: float) -> LoopModel:
        """The model for a key that is slower than that share of keys, through a larger t0.

        >>> [round(loop("ML-DSA-44").for_key_quantile(q).mean_attempts, 2) for q in (0.05, 0.95)]
        [4.33, 4.4]
        """
        quantile = float(probability(quantile, "quantile"))
        laws = secrets.at_quantile(self.scheme, quantile)
        keys = f"a key at quantile {quantile:.12g}"
        return LoopModel(self.scheme, self._given, laws, keys, self._hints)

    @cached_property
    def key_spread(self) -> KeySpread:
        """How much keys differ through t0, by Gauss-Hermite quadrature over its norm.

        Under a biased strategy s1 matters a little too; only `loop(key=...)` includes that.
        """
        nodes, weights = np.polynomial.hermite_e.hermegauss(7)
        models = [self.for_key_quantile(math.erfc(-node / math.sqrt(2)) / 2) for node in nodes]
        values = np.array([[model.hint_rejection, model.mean_attempts] for model in models])
        deviations = values - np.average(values, axis=0, weights=weights)
        return KeySpread(*np.sqrt(np.average(deviations**2, axis=0, weights=weights)).tolist())

    @property
    def _kind(self) -> str:
        return beta.kind_on(self.scheme, self.strategy.kind)

    def _data(self) -> dict[str, Any]:
        def named(*names: str) -> dict[str, Any]:
            return {name: getattr(self, name) for name in names}

        return {
            "source": "model",
            "scheme": self.scheme.name,
            "strategy": self.strategy_name,
            "kind": self._kind,
            "keys": self.keys,
            **named("p_z", "p_r0", "ct0_rejection", "hint_rejection"),
            **named("acceptance", "mean_attempts", "std_attempts"),
            "quantiles": {str(s): self.quantile(s) for s in _QUANTILES},
            "key_spread": vars(self.key_spread).copy(),
            **named("rejection_shares", "operations", "redrawn_per_attempt", "lifetimes"),
            "bytes": self._bytes(),
        }

    def _records(self) -> Table:
        """The main predictions, under the names that `Simulation.to_frame` gives them."""
        values = {"attempts": self.mean_attempts, "p_z": self.p_z, "p_r0": self.p_r0}
        values |= {"hint_rejection": self.hint_rejection, **self.operations}
        return Table({"quantity": name, "value": value} for name, value in values.items())

    def _tables(self) -> dict[str, Table]:
        """Those of a simulation, by the same names; then the sizes and the security."""
        main = [r for r in self._records().records if r["value"] or r["quantity"] not in OPERATIONS]
        main += [
            {"quantity": name, "value": getattr(self, name)}
            for name in ("redrawn_per_attempt", "ct0_rejection", "std_attempts")
        ]
        ended = {"accept": 1.0, **self.rejections}.items()
        outcomes = ({"outcome": name, "share": n / self.mean_attempts} for name, n in ended)
        quantiles = ({"signatures": f"{s:.1%}", "attempts": self.quantile(s)} for s in _QUANTILES)
        tables = {
            "summary": Table(main),
            "outcomes": Table(outcomes, "Outcomes of the attempts"),
            "quantiles": Table(quantiles, "Attempts that suffice"),
        }
        if self.strategy.nonce != "fresh":
            lifetimes = ({"polynomial": j, "mean": mean} for j, mean in enumerate(self.lifetimes))
            tables["lifetimes"] = Table(lifetimes, "Attempts that a mask polynomial serves")
        sized = ({"object": name, "bytes": size} for name, size in self._bytes().items())
        tables["bytes"] = Table(sized, "Sizes")
        tables["security"] = security(self.scheme)._table(None)
        tables["security"].title = "Security, by the core-SVP estimate"
        return tables

    def _bytes(self) -> dict[str, int]:
        s = self.scheme
        return {
            "public_key": s.public_key_bytes,
            "private_key": s.private_key_bytes,
            "signature": s.signature_bytes,
            "pool_entry": sizes.pool_bytes(s),
            "packed_pool_entry": sizes.pool_bytes(s, packed=True),
            "nonce_cache": sizes.cache_bytes(s, self._given),
        }

    def _remarks(self) -> list[str]:
        return security(self.scheme)._remarks()

    def plot(self, *others: LoopModel | Axes | None, ax: Axes | None = None) -> Figure:
        """The distribution of attempts and the causes of rejection, beside any other models'."""
        return self._plot(ax, *others)

    def _draw(self, main: Axes | None, *others: LoopModel) -> Figure:
        if not all(isinstance(other, LoopModel) for other in others):
            raise TypeError("plot takes axes, and other models from dl.theory.loop")
        models = [self, *others]
        fig, (tail, causes) = style.figure(1, 2, main=main)
        width = 0.8 / len(models)
        for index, model in enumerate(models):
            attempts = np.arange(model.budget(_RAREST) + 1)
            tail.semilogy(
                attempts, model.sf(attempts), label=_name(model, models), **style.line(index)
            )
            rejections = model.rejections
            places = np.arange(len(rejections)) - 0.4 + (index + 0.5) * width
            bars = causes.bar(places, list(rejections.values()), width, **style.bars(index))
            causes.bar_label(
                bars, fmt="%.2g", fontsize=6, rotation=90 if len(models) > 1 else 0, padding=2
            )
        tail.set(ylim=(_RAREST, 1.5), xlim=(0, None))
        tail.locator_params("x", integer=True)
        causes.set_xticks(range(len(rejections)), list(rejections))
        causes.margins(y=0.12)
        style.label(tail, "attempts n", "P(more than n attempts)", "Attempts (model)")
        style.label(causes, "first check to fail", "rejections per signature", "Rejections (model)")
        return style.finish(fig, columns=min(len(models), 2))

    def _caption(self) -> str:
        return f"{self.scheme.name}, {self.strategy_name} ({self._kind}): modelled, {self.keys}"


def _name(model: LoopModel, models: list[LoopModel]) -> str:
    """The scheme, and whatever else tells the model from the others."""
    parts = [model.scheme.name]
    for field in ("strategy_name", "keys"):
        if len(models) == 1 or len({getattr(other, field) for other in models}) > 1:
            parts.append(getattr(model, field))
    return style.literal(f"{', '.join(parts)}: mean {model.mean_attempts:.2f}")


def loop(
    scheme: Scheme | str,
    strategy: Strategy | str | None = None,
    key: PrivateKey | None = None,
    *,
    hints: bool = True,
) -> LoopModel:
    """The model of signing, averaged over keys or for one private key.

    `hints=False` leaves out the ct0 and hint checks' rejections, as most papers do.

    >>> [round(loop(f"ML-DSA-{level}").mean_attempts, 3) for level in (44, 65, 87)]
    [4.361, 5.138, 3.906]
    """
    scheme = schemes.scheme(scheme)
    strategy, hints = as_strategy(strategy), flag(hints, "hints")
    if key is None:
        return LoopModel(scheme, strategy, secrets.averaged(scheme), "averaged over keys", hints)
    laws = secrets.of_key(scheme, private_key_of(scheme, key).expanded_bytes())
    return LoopModel(scheme, strategy, laws, "one key", hints)
