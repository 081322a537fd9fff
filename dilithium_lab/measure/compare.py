"""`dl.compare`: strategies side by side, in operations, time and memory."""

import math
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from dilithium_lab._checks import whole_number
from dilithium_lab.core import footprint, scenarios, schemes
from dilithium_lab.core.batches import byte_strings
from dilithium_lab.core.keys import PrivateKey
from dilithium_lab.core.schemes import Scheme
from dilithium_lab.core.strategies import PRESETS, Strategy
from dilithium_lab.core.variant import Rule, VariantError, as_rule, by_name
from dilithium_lab.measure.tasks import Operation
from dilithium_lab.measure.timing import MOST_OPERATIONS, Timings, measure
from dilithium_lab.results import style
from dilithium_lab.results.base import Result, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.results.statistics import Estimate
from dilithium_lab.results.tables import plain, plus_minus
from dilithium_lab.simulation import Interrupted, Simulation, simulate
from dilithium_lab.simulation.result import SCENARIO_NOTES
from dilithium_lab.simulation.workload import DEFAULT_KEYS, Workload
from dilithium_lab.theory.counts import OPERATIONS
from dilithium_lab.theory.hardness import caveats

MAX_STRATEGIES = 64
_UNTIMED = Estimate(math.nan)
_KINDS = ("standard", "compatible", "biased", "unknown")
_SHOWN = ("attempts", "valid", "keccak", "aes_blocks", "ntt", "inverse_ntt", "products")


def _with_interval(name: str, estimate: tuple[float, ...]) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate[:3], strict=True))


class Comparison(Result):
    """`table` has a row for each strategy, and `simulations` its full counts, by name.

    A measured column X has its 95% interval in X_low and X_high. `speedup` is over the first row.
    After Ctrl-C the times are NaN, and the column `signatures` says how far each strategy got.

    A variant runs in Python, so its time and memory would say nothing, and are NaN; `speedup` is
    then over the first row that is timed. With a variant, every row has `valid`.
    """

    def __init__(
        self, runs: dict[str, Simulation], tasks: dict[str, Operation], times: Timings | None
    ) -> None:
        self.simulations = runs
        self._first = first = next(iter(runs.values()))
        self.scheme, baseline = first.scheme, next(iter(tasks), "")
        self._timed = times.samples(baseline) if times and tasks else 0
        self._expansion = tasks[baseline].configuration().expansion if tasks else "cached"
        with_validity = any(run.kind == "unknown" for run in runs.values())
        rows = []
        for name, run in runs.items():
            row: dict[str, Any] = {"strategy": name, "kind": run.kind, "backend": run.backend}
            for quantity in ("attempts", *["valid"] * with_validity, *OPERATIONS):
                row |= _with_interval(quantity, run.estimate(quantity))
            time = speedup = _UNTIMED
            key = workspace = math.nan
            if name in tasks:
                config = tasks[name].configuration()
                key, workspace = footprint.key_bytes(config), footprint.workspace_bytes(config)
                row["backend"] = config.backend
                if times:
                    time, speedup = times.mean(name), times.ratio(baseline, name)
            row |= _with_interval("time_us", time) | _with_interval("speedup", speedup)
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
            "caveats": caveats(self.scheme),
            "strategies": plain(self.table.reset_index()),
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
                    look = style.bars((0, 2, 1, 3)[index])
                    ax.barh(places[rows], value[rows], xerr=bars[:, rows], label=kind, **look)
            if 0 < 10 * table[name].min() < table[name].max():
                ax.set_xscale("log")
                ax.set_xlim(left=10 ** np.floor(np.log10(table[name].min() / 1.5)))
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

    def _remarks(self) -> list[str]:
        return caveats(self.scheme)

    def _summary(self) -> DataFrame:
        table = self.table
        shown = table.filter(["kind", "backend", "signatures"])
        for name in (*_SHOWN, "time_us", "speedup"):
            if name in table and table[name].any():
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


def _by_name(strategies: Iterable[Rule | str]) -> dict[str, Rule]:
    if isinstance(strategies, str) or not isinstance(strategies, Iterable):
        raise TypeError('strategies must be a list, as in ["reference", "tail-reuse"]')
    chosen = by_name(map(as_rule, strategies))
    if not 1 <= len(chosen) <= MAX_STRATEGIES:
        raise ValueError(f"give from 1 to {MAX_STRATEGIES} strategies, not {len(chosen)}")
    return chosen


def compare(
    scheme: Scheme | str,
    strategies: Iterable[Rule | str] | None = None,
    signatures: int | None = None,
    *,
    timed: int | None = None,
    scenario: int | None = None,
    packed: bool = False,
    expansion: str | None = None,
    seed: int = 0,
    keys: int = DEFAULT_KEYS,
    key: PrivateKey | None = None,
    messages: Iterable[bytes] | None = None,
    experimental: bool = False,
    workers: int | None = None,
    backend: str | None = None,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Comparison:
    """Run strategies on the same keys and messages. By default, every preset that can run.

    Operations are counted over `signatures` (by default 10,000), as by `dl.simulate`, whose `key`,
    `messages` and `experimental` apply too. Then about `timed` single signatures of each (by
    default as many, up to 3,000) are timed in turns on one core, always on throwaway inputs.
    Both are for Ravi et al.'s `scenario`, by default 2, with the key and any pool `packed` or not.
    `expansion`, the older spelling, is as for `key.signer` and leaves the counts those of the loop.

    `client` and `checkpoint` serve the counting; times are always taken here and afresh. Ctrl-C
    raises a KeyboardInterrupt whose `partial` has what was counted so far, untimed, or is None.
    """
    scheme = schemes.scheme(scheme)
    scenario, packed = scenarios.chosen(scenario, packed, expansion)
    how: dict[str, Any] = {"backend": backend, "scenario": scenario, "packed": packed}
    if strategies is None:
        presets = _possible_presets(scheme, how)
        strategies = [p for p in presets if p.kind == "standard" or experimental or key is None]
    chosen = _by_name(strategies)
    messages = None if messages is None else byte_strings(messages, "messages")
    own: dict[str, Any] = {"key": key, "messages": messages, "experimental": experimental}
    for rule in chosen.values():  # so that no strategy is refused after another has run
        signatures = Workload.of(scheme, rule, scenario=scenario, **own).count(signatures, 10_000)
    assert signatures
    timed = min(signatures, 3000) if timed is None else timed
    timed = whole_number(timed, "timed", 1, MOST_OPERATIONS)
    tasks = {
        name: Operation("sign", scheme, rule, **how)
        for name, rule in chosen.items()
        if isinstance(rule, Strategy)
    }
    running: dict[str, Any] = {"seed": seed, "keys": keys, "workers": workers, "backend": backend}
    running |= {"client": client, "checkpoint": checkpoint, "progress": progress} | own
    running["scenario"] = scenario if expansion is None else 2
    runs: dict[str, Simulation] = {}
    try:
        for name, strategy in chosen.items():
            runs[name] = simulate(scheme, signatures, strategy, **running)
        times = measure(tasks, timed, seed=int(seed), progress=progress) if tasks else Timings({})
    except (KeyboardInterrupt, VariantError) as stop:
        if begun := getattr(stop, "partial", None):
            runs[begun.strategy.name] = begun
        partial = Comparison(runs, tasks, None) if runs else None
        if isinstance(stop, VariantError):
            stop.partial = partial
            raise
        raise Interrupted(partial) from None
    return Comparison(runs, tasks, times)
