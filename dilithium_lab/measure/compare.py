"""`dl.compare`: strategies side by side, in operations, time and memory."""

import math
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from dilithium_lab._checks import whole_number
from dilithium_lab.core import footprint, scenarios, schemes
from dilithium_lab.core.schemes import Scheme
from dilithium_lab.core.strategies import PRESETS, Strategy, as_strategy
from dilithium_lab.measure.tasks import Operation
from dilithium_lab.measure.timing import MOST_OPERATIONS, Timings, measure
from dilithium_lab.results import style
from dilithium_lab.results.base import Result, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.results.statistics import Estimate
from dilithium_lab.results.tables import plus_minus
from dilithium_lab.simulation import Interrupted, Simulation, simulate
from dilithium_lab.simulation.result import SCENARIO_NOTES
from dilithium_lab.simulation.workload import DEFAULT_KEYS
from dilithium_lab.theory.counts import OPERATIONS

MAX_STRATEGIES = 64
_UNTIMED = Estimate(math.nan)
_KINDS = ("standard", "compatible", "biased")
_SHOWN = ("attempts", "keccak", "aes_blocks", "ntt", "inverse_ntt", "products")


def _with_interval(name: str, estimate: tuple[float, ...]) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate[:3], strict=True))


class Comparison(Result):
    """`table` has a row for each strategy, and `simulations` its full counts, by name.

    A measured column X has its 95% interval in X_low and X_high. `speedup` is over the first row.
    After Ctrl-C the times are NaN, and the column `signatures` says how far each strategy got.
    """

    def __init__(
        self, runs: dict[str, Simulation], tasks: dict[str, Operation], times: Timings | None
    ) -> None:
        self.simulations = runs
        baseline, first = next(iter(runs.items()))
        self.scheme, self._first, self._timed = (
            first.scheme,
            first,
            times.samples(baseline) if times else 0,
        )
        self._expansion = tasks[baseline].configuration().expansion
        rows = []
        for name, run in runs.items():
            config = tasks[name].configuration()
            row: dict[str, Any] = {"strategy": name, "kind": config.strategy.kind}
            row["backend"] = config.backend
            for quantity in ("attempts", *OPERATIONS):
                row |= _with_interval(quantity, run.estimate(quantity))
            row |= _with_interval("time_us", times.mean(name) if times else _UNTIMED)
            row |= _with_interval("speedup", times.ratio(baseline, name) if times else _UNTIMED)
            key, workspace = footprint.key_bytes(config), footprint.workspace_bytes(config)
            row |= {"key_bytes": key, "workspace_bytes": workspace, "memory_bytes": key + workspace}
            rows.append(row if times else row | {"signatures": run.signatures})
        self.table = frame(rows).set_index("strategy")

    def to_frame(self) -> DataFrame:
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
            "scenario": 1 if self._expansion == "online" else self._first.scenario,
            "expansion": self._expansion,
            "strategies": self.table.reset_index().to_dict("records"),
        }

    def _draw(self, main: Axes | None) -> Figure:
        """Operations, time and memory, with a row for each strategy."""
        table, title = self.table, f"{self.scheme.name}, measured, with 95% intervals"
        stream = "aes_blocks" if table["aes_blocks"].any() else "keccak"
        panels = {
            "attempts": "attempts",
            stream: "AES blocks" if stream == "aes_blocks" else "Keccak permutations",
            "inverse_ntt": "inverse NTTs",
            "products": "products with c",
            "time_us": "time (µs)",
            "memory_kib": "key and workspace (KiB)",
        }
        memory = table["memory_bytes"] / 1024
        table = table.assign(memory_kib=memory, memory_kib_low=memory, memory_kib_high=memory)
        fig, axes = style.figure(2, 3, height=2 + 0.4 * len(table), sharey=True, main=main)
        places = np.arange(len(table))
        for ax, (name, label) in zip(axes, panels.items(), strict=True):
            value = table[name].to_numpy()
            bars = np.array(
                style.reach(
                    table.assign(low=table[f"{name}_low"], high=table[f"{name}_high"]), name
                )
            )
            for index, kind in enumerate(_KINDS):
                if (rows := (table["kind"] == kind).to_numpy()).any():
                    look = style.bars((0, 2, 1)[index])
                    ax.barh(places[rows], value[rows], xerr=bars[:, rows], label=kind, **look)
            if value.min() > 0 and value.max() > 10 * value.min():
                ax.set_xscale("log")
                ax.set_xlim(left=10 ** np.floor(np.log10(value.min() / 1.5)))
            style.label(ax, label)
        mixed = table["backend"].nunique() > 1
        names = table.index + " (" + table["backend"] + ")" if mixed else table.index
        axes[0].set_yticks(places, [style.literal(name) for name in names])
        axes[0].invert_yaxis()
        where = "" if mixed else f", on {table['backend'].iloc[0]}"
        return style.finish(fig, f"{title}: one signature{where}")

    def _caption(self) -> str:
        included = "included" if self._expansion == "online" else "left out"
        return (
            f"{self.scheme.name}, measured, with 95% intervals: counts over "
            f"{self._first.signatures:,} signatures, times over {self._timed:,} "
            f"(key expansion {included}), seed {self._first.seed}"
            + SCENARIO_NOTES[self._first.scenario]
        )

    def _summary(self) -> DataFrame:
        table = self.table
        shown = table[["kind", "backend", *([] if self._timed else ["signatures"])]].copy()
        for name in (*_SHOWN, "time_us", "speedup"):
            if table[name].any():
                columns = table[[name, f"{name}_low", f"{name}_high"]]
                shown[name] = [plus_minus(*row) for row in columns.to_numpy()]
        shown["memory_kib"] = (table["memory_bytes"] / 1024).round(1)
        return shown.reset_index()


def _possible_presets(scheme: Scheme, how: dict[str, Any]) -> list[Strategy]:
    Operation("sign", scheme, **how)  # what rules out every preset is an error
    possible = []
    for preset in PRESETS.values():
        with suppress(ValueError):
            Operation("sign", scheme, preset, **how)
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
    scenario: int | None = None,
    packed: bool = False,
    expansion: str | None = None,
    seed: int = 0,
    keys: int = DEFAULT_KEYS,
    workers: int | None = None,
    backend: str | None = None,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Comparison:
    """Run strategies on the same keys and messages. By default, every preset that can run.

    Operations are counted over `signatures`, as by `dl.simulate`. Then about `timed` single
    signatures of each (by default as many, up to 3,000) are timed in turns on one core.
    Both are for Ravi et al.'s `scenario`, by default 2, with the key and any pool `packed` or not.
    `expansion`, the older spelling, is as for `key.signer` and leaves the counts those of the loop.

    `client` and `checkpoint` serve the counting; times are always taken here and afresh. Ctrl-C
    raises a KeyboardInterrupt whose `partial` has what was counted so far, untimed, or is None.
    """
    scheme = schemes.scheme(scheme)
    scenario, packed = scenarios.chosen(scenario, packed, expansion)
    how: dict[str, Any] = {"backend": backend, "scenario": scenario, "packed": packed}
    chosen = _by_name(_possible_presets(scheme, how) if strategies is None else strategies)
    signatures = whole_number(signatures, "signatures", 1)
    timed = min(signatures, 3000) if timed is None else timed
    timed = whole_number(timed, "timed", 1, MOST_OPERATIONS)
    tasks = {name: Operation("sign", scheme, strategy, **how) for name, strategy in chosen.items()}
    running: dict[str, Any] = {"seed": seed, "keys": keys, "workers": workers, "backend": backend}
    running |= {"client": client, "checkpoint": checkpoint, "progress": progress}
    running["scenario"] = scenario if expansion is None else 2
    runs: dict[str, Simulation] = {}
    try:
        for name, strategy in chosen.items():
            runs[name] = simulate(scheme, signatures, strategy, **running)
        times = measure(tasks, timed, seed=int(seed), progress=progress)
    except KeyboardInterrupt as stop:
        if begun := getattr(stop, "partial", None):
            runs[begun.strategy.name] = begun
        raise Interrupted(Comparison(runs, tasks, None) if runs else None) from None
    return Comparison(runs, tasks, times)
