"""What each nonce policy and mask distribution saves, against how soon it shows a skew."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dilithium_lab import _progress, theory
from dilithium_lab.bias.leakage import Leakage, leakage
from dilithium_lab.core import schemes
from dilithium_lab.core.combinations import resolve
from dilithium_lab.core.edges import DETECTION_SIGMA
from dilithium_lab.core.schemes import Scheme
from dilithium_lab.core.strategies import Strategy, as_strategy
from dilithium_lab.measure.tasks import Operation
from dilithium_lab.measure.timing import measure
from dilithium_lab.simulation.chunks import Interrupted
from dilithium_lab.simulation.workload import DEFAULT_KEYS

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

SHORTCUTS = (
    "reference",
    "tail-reuse",
    "prefix-reuse",
    "nonce=prefix,order=z",
    "tail-reuse-z-first",
    *(f"p={p}" for p in (0, 0.25, 0.5, 0.9)),
    *(f"sigma={sigma}" for sigma in (10, 25, 50, 100)),
)
_MOST_TIMED = 10_000  # signatures for each strategy, which leaves an error near 1%


@dataclass(frozen=True, repr=False)
class Tradeoff:
    """A `Leakage` for each strategy, and the share of `reference`'s time that it saved."""

    results: tuple[Leakage, ...]
    time_saved: tuple[tuple[float, float, float], ...] | None  # value, low, high

    def to_list(self) -> list[dict[str, Any]]:
        """A row for each strategy, ready for JSON. None stands for never, or for not timed."""
        untimed = [(None, None, None)] * len(self.results)
        names = ("time_saved", "time_saved_low", "time_saved_high")
        return [
            _row(result) | dict(zip(names, saved, strict=True))
            for result, saved in zip(self.results, self.time_saved or untimed, strict=True)
        ]

    def to_frame(self) -> pd.DataFrame:
        """`to_list` as a table."""
        import pandas as pd

        return pd.DataFrame(self.to_list()).set_index("strategy")

    def plot(self) -> Figure:
        """The saving against the number of signatures at which a skew shows."""
        from dilithium_lab.bias.figures import draw_tradeoff

        return draw_tradeoff(self)

    def __repr__(self) -> str:
        return repr(self.to_frame())

    def _repr_html_(self) -> str:
        return self.to_frame().to_html()


def _hashing(model: theory.LoopModel) -> float:
    return model.operations["aes_blocks" if model.scheme.aes else "keccak"]


def _row(result: Leakage) -> dict[str, Any]:
    model, baseline = (theory.loop(result.scheme, s) for s in (result.strategy, "reference"))
    modelled = min(result.model.signatures_to_detect(DETECTION_SIGMA).values())
    sigma = max(abs(result.edge_sigma), abs(result.correlation_sigma))
    measured = result.signatures * (DETECTION_SIGMA / sigma) ** 2 if sigma else None
    facts = result.to_dict()
    kept = ("strategy", "kind", "scheme", "signatures", "backend", "verdict")
    return {
        **{name: facts[name] for name in kept},
        "edge_sigma": result.edge_sigma,
        "correlation_sigma": result.correlation_sigma,
        "excluded_bias": result.excluded_bias,
        "signatures_to_skew": measured if result.verdict == "biased" else None,
        "model_signatures_to_skew": modelled if modelled < math.inf else None,
        "model_distance": result.model.distance,
        "model_attempts_saved": 1 - model.mean_attempts / baseline.mean_attempts,
        "model_hashing_saved": 1 - _hashing(model) / _hashing(baseline),
    }


def _time_saved(
    scheme: Scheme,
    strategies: list[Strategy],
    count: int,
    backend: str | None,
    seed: int,
    show: bool,
) -> tuple[tuple[float, float, float], ...]:
    tasks = {
        strategy: Operation("sign", scheme, strategy, backend, expansion="cached")
        for strategy in (Strategy(), *strategies)
    }
    timings = measure(tasks, min(count, _MOST_TIMED), seed=int(seed), progress=show)
    ratios = (timings.ratio(strategy, Strategy()) for strategy in strategies)
    return tuple((1 - ratio.value, 1 - ratio.high, 1 - ratio.low) for ratio in ratios)


def leakage_tradeoff(
    scheme: Scheme | str,
    signatures: int = 100_000,
    strategies: Iterable[Strategy | str] = SHORTCUTS,
    *,
    timed: bool = True,
    seed: int = 0,
    keys: int = DEFAULT_KEYS,
    workers: int | None = None,
    backend: str | None = None,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Tradeoff:
    """`dl.leakage` for each strategy, with what it saves against `reference`.

    The default strategies cover every nonce policy and mask distribution. Times are those of
    single signatures with an expanded key; `timed=False` leaves only the modelled savings.
    Ctrl-C raises a KeyboardInterrupt whose `partial` has the finished strategies, untimed.
    """
    scheme = schemes.scheme(scheme)
    if isinstance(strategies, str | Strategy):
        strategies = [strategies]
    if not (chosen := list(dict.fromkeys(map(as_strategy, strategies)))):
        raise ValueError("strategies is empty")
    for strategy in chosen:
        resolve(strategy, scheme)
    running: dict[str, Any] = {"seed": seed, "keys": keys, "workers": workers, "backend": backend}
    running |= {"client": client, "checkpoint": checkpoint, "progress": progress}
    results = []
    try:
        with _progress.progress(len(chosen), "Strategies", show=progress) as advance:
            for strategy in chosen:
                results.append(leakage(scheme, signatures, strategy, **running))
                advance(1)
        count = results[0].signatures
        saved = _time_saved(scheme, chosen, count, backend, seed, progress) if timed else None
    except KeyboardInterrupt:
        raise Interrupted(Tradeoff(tuple(results), None) if results else None) from None
    return Tradeoff(tuple(results), saved)
