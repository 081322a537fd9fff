"""`dl.compare`: strategies side by side, in operations, time and memory."""

from __future__ import annotations

import html
import math
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import pandas as pd

from dilithium_lab._checks import whole_number
from dilithium_lab.core import footprint, schemes
from dilithium_lab.core.schemes import Scheme
from dilithium_lab.core.strategies import PRESETS, Strategy, as_strategy
from dilithium_lab.measure.tasks import Operation
from dilithium_lab.measure.timing import MOST_OPERATIONS, Timings, measure
from dilithium_lab.simulation import Simulation, simulate
from dilithium_lab.simulation.workload import DEFAULT_KEYS
from dilithium_lab.theory.counts import OPERATIONS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_STRATEGIES = 64
_SHOWN = ("attempts", "keccak", "aes_blocks", "ntt", "inverse_ntt", "products")


def _with_interval(name: str, estimate: tuple[float, ...]) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate[:3], strict=True))


def _plus_minus(value: float, low: float, high: float) -> str:
    """The value and half its interval, to two digits of the latter.

    >>> _plus_minus(84.317, 83.06, 85.57), _plus_minus(1, 1, 1)
    ('84.3 ± 1.3', '1')
    """
    margin = (high - low) / 2
    if not margin > 0:
        return f"{value:.4g}"
    places = max(0, 1 - math.floor(math.log10(margin)))
    return f"{value:.{places}f} ± {margin:.{places}f}"


class Comparison:
    """`table` has a row for each strategy, and `simulations` its full counts, by name.

    A measured column X has its 95% interval in X_low and X_high. `speedup` is over the first row.
    """

    def __init__(
        self, runs: dict[str, Simulation], tasks: dict[str, Operation], times: Timings
    ) -> None:
        self.simulations = runs
        baseline, first = next(iter(runs.items()))
        self.scheme, self._first, self._timed = first.scheme, first, times.samples(baseline)
        self._expansion = tasks[baseline].configuration().expansion
        rows = []
        for name, run in runs.items():
            config = tasks[name].configuration()
            row: dict[str, Any] = {"strategy": name, "kind": config.strategy.kind}
            row["backend"] = config.backend
            for quantity in ("attempts", *OPERATIONS):
                row |= _with_interval(quantity, run.estimate(quantity))
            row |= _with_interval("time_us", times.mean(name))
            row |= _with_interval("speedup", times.ratio(baseline, name))
            key, workspace = footprint.key_bytes(config), footprint.workspace_bytes(config)
            row |= {"key_bytes": key, "workspace_bytes": workspace, "memory_bytes": key + workspace}
            rows.append(row)
        self.table = pd.DataFrame(rows).set_index("strategy")

    def to_frame(self) -> pd.DataFrame:
        """A copy of `table`."""
        return self.table.copy()

    def to_dict(self) -> dict[str, Any]:
        """What `dilithium-lab compare --format json` prints."""
        return {
            "scheme": self.scheme.name,
            "signatures": self._first.signatures,
            "keys": self._first.keys,
            "seed": self._first.seed,
            "timed": self._timed,
            "expansion": self._expansion,
            "strategies": self.table.reset_index().to_dict("records"),
        }

    def plot(self) -> Figure:
        """Operations, time and memory, with a row for each strategy."""
        from dilithium_lab.simulation.figure import draw_comparison

        return draw_comparison(self.table, f"{self.scheme.name}, measured, with 95% intervals")

    def _caption(self) -> str:
        included = "included" if self._expansion == "online" else "left out"
        return (
            f"{self.scheme.name}, measured, with 95% intervals: counts over "
            f"{self._first.signatures:,} signatures, times over {self._timed:,} "
            f"(key expansion {included}), seed {self._first.seed}"
        )

    def _summary(self) -> pd.DataFrame:
        table = self.table
        shown = table[["kind", "backend"]].copy()
        for name in (*_SHOWN, "time_us", "speedup"):
            if table[name].any():
                columns = table[[name, f"{name}_low", f"{name}_high"]]
                shown[name] = [_plus_minus(*row) for row in columns.to_numpy()]
        shown["memory_kib"] = (table["memory_bytes"] / 1024).round(1)
        return shown.reset_index()

    def __repr__(self) -> str:
        return f"{self._caption()}\n{self._summary().to_string(index=False)}"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self._caption())}</p>{self._summary().to_html(index=False)}"


def _possible_presets(scheme: Scheme, expansion: str) -> list[Strategy]:
    Operation("sign", scheme, expansion=expansion)  # a mistyped expansion is an error
    possible = []
    for preset in PRESETS.values():
        with suppress(ValueError):
            Operation("sign", scheme, preset, expansion=expansion)
            possible.append(preset)
    return possible


def _by_name(strategies: Iterable[Strategy | str]) -> dict[str, Strategy]:
    if isinstance(strategies, str) or not isinstance(strategies, Iterable):
        raise TypeError('strategies must be a list, as in ["reference", "tail-reuse"]')
    chosen = {strategy.name: strategy for strategy in map(as_strategy, strategies)}
    if not 1 <= len(chosen) <= MAX_STRATEGIES:
        raise ValueError(f"give from 1 to {MAX_STRATEGIES} strategies, not {len(chosen)}")
    return chosen


def compare(
    scheme: Scheme | str,
    strategies: Iterable[Strategy | str] | None = None,
    signatures: int = 10_000,
    *,
    timed: int | None = None,
    expansion: str = "cached",
    seed: int = 0,
    keys: int = DEFAULT_KEYS,
    workers: int | None = None,
    backend: str | None = None,
    progress: bool = True,
) -> Comparison:
    """Run strategies on the same keys and messages. By default, every preset that can run.

    Operations are counted over `signatures`, as by `dl.simulate`. Then about `timed` single
    signatures of each (by default as many, up to 3,000) are timed in turns on one core.
    `expansion` is as for `key.signer`: "online" puts the key's expansion into the time.
    """
    scheme = schemes.scheme(scheme)
    chosen = _by_name(_possible_presets(scheme, expansion) if strategies is None else strategies)
    signatures = whole_number(signatures, "signatures", 1)
    timed = min(signatures, 3000) if timed is None else timed
    timed = whole_number(timed, "timed", 1, MOST_OPERATIONS)
    tasks = {
        name: Operation("sign", scheme, strategy, backend, expansion=expansion)
        for name, strategy in chosen.items()
    }
    runs = {
        name: simulate(
            scheme,
            signatures,
            strategy,
            seed=seed,
            keys=keys,
            workers=workers,
            backend=backend,
            progress=progress,
        )
        for name, strategy in chosen.items()
    }
    return Comparison(runs, tasks, measure(tasks, timed, seed=int(seed), progress=progress))
