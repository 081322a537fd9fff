"""`dl.compare`: strategies side by side, in operations, time and memory."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Unpack

import numpy as np

from dilithium_lab._checks import flag, whole_number
from dilithium_lab._partial import keeping
from dilithium_lab.core.choices.strategies import PRESETS, Strategy
from dilithium_lab.core.choices.variant import Rule, as_rule, by_name
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.results import style
from dilithium_lab.results.base import frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.results.statistics import Estimate
from dilithium_lab.results.tables import Table, plain, plus_minus
from dilithium_lab.simulation.counting import CountingJob
from dilithium_lab.simulation.result import SCENARIO_NOTES, Simulation
from dilithium_lab.simulation.run import Options, Run, with_options
from dilithium_lab.theory.counts import OPERATIONS
from dilithium_lab.theory.hardness import SchemeResult
from dilithium_lab.timing.contest import Timings, measure
from dilithium_lab.timing.tasks import Operation

MAX_STRATEGIES, _MOST_TIMED = 64, 10**7
_UNTIMED = Estimate(math.nan)
_SERIES = {"standard": 0, "compatible": 2, "biased": 1, "unknown": 3}  # the style of each kind
_SHOWN = ("attempts", "valid", "keccak", "aes_blocks", "ntt", "inverse_ntt", "products")


def _with_interval(name: str, estimate: tuple[float, ...]) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate[:3], strict=True))


class Comparison(SchemeResult):
    """`table` has a row for each strategy, and `simulations` its full counts, by name.

    A measured column X has its 95% interval in X_low and X_high. `speedup` is over the first row.
    After Ctrl-C the times are NaN, and the column `signatures` says how far each strategy got.

    A variant runs in Python, so its time and memory would say nothing, and are NaN; `speedup` is
    then over the first row that is timed. With a variant, every row has `valid`, and a count
    that its own functions make unknown is NaN.
    """

    def __init__(
        self, runs: dict[str, Simulation], tasks: dict[str, Operation], times: Timings | None
    ) -> None:
        self.simulations = runs
        self._first = first = next(iter(runs.values()))
        self.scheme, baseline = first.scheme, next(iter(tasks), "")
        self._timed = times.samples(baseline) if times and tasks else 0
        kept = "packed" if tasks and tasks[baseline].packed else "cached"
        self._expansion = "online" if tasks and tasks[baseline].scenario == 1 else kept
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
                key, workspace = config.key_bytes, config.workspace_bytes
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

    def _data(self) -> dict[str, Any]:
        return {
            "scheme": self.scheme.name,
            "signatures": self._first.signatures,
            "keys": self._first.keys,
            "seed": self._first.seed,
            "timed": self._timed,
            "scenario": self._first.scenario,
            "expansion": self._expansion,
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
            bars = np.array([value - table[f"{name}_low"], table[f"{name}_high"] - value]).clip(0)
            for kind, series in _SERIES.items():
                if (rows := (table["kind"] == kind).to_numpy()).any():
                    look = style.bars(series)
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

    def _caveats(self) -> list[str]:
        backends = self.table["backend"]
        others = backends[backends != backends.iloc[0]].items()
        unlike = ", ".join(f"{name} on {backend}" for name, backend in others)
        found = super()._caveats() + [f"Run on {backends.iloc[0]}, but {unlike}."] * bool(unlike)
        for name, run in self.simulations.items():
            found += [f"{name}: {why}" for why in dict.fromkeys(run._unknown.values())]
        return found

    def _records(self) -> Table:
        return Table(self.table)

    def _tables(self) -> dict[str, Table]:
        table = self.table
        shown = table.filter(["kind", "backend", "signatures"])
        for name in (*_SHOWN, "time_us", "speedup"):
            if name in table and table[name].any():
                columns = table[[name, f"{name}_low", f"{name}_high"]]
                shown[name] = [plus_minus(*row) for row in columns.to_numpy()]
        shown["memory_kib"] = (table["memory_bytes"] / 1024).round(1)
        return {"strategies": Table(shown)}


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


@with_options
def compare(
    scheme: Scheme | str,
    strategies: Iterable[Rule | str] | None = None,
    signatures: int | None = None,
    *,
    timed: int | None = None,
    scenario: int = 2,
    packed: bool = False,
    **options: Unpack[Options],
) -> Comparison:
    """Run strategies on the same keys and messages. By default, every preset that can run.

    Operations are counted over `signatures` (by default 10,000), as by `dl.simulate`. Then about
    `timed` single signatures of each (by default as many, up to 3,000) are timed in turns on one
    core: always here, afresh and on throwaway inputs. Both are for Ravi et al.'s `scenario`, with
    the key and any pool `packed` or not. A `partial` result is untimed.
    """
    scheme, run = schemes.scheme(scheme), Run(**options)
    how: dict[str, Any] = {
        "backend": run.backend,
        "scenario": scenario,
        "packed": flag(packed, "packed"),
    }
    if strategies is None:
        allowed = run.experimental or run.key is None
        strategies = [p for p in _possible_presets(scheme, how) if allowed or p.kind == "standard"]
    # All are checked before any runs.
    workloads = [run.workload(scheme, rule, scenario) for rule in _by_name(strategies).values()]
    count = workloads[0].count(signatures, 10_000)
    timed = whole_number(min(count, 3000) if timed is None else timed, "timed", 1, _MOST_TIMED)
    tasks = {
        work.rule.name: Operation("sign", scheme, work.strategy, **how)
        for work in workloads
        if not work.variant
    }
    runs: dict[str, Simulation] = {}

    def partial(begun: Simulation | None) -> Comparison | None:
        counted = runs | ({begun.strategy.name: begun} if begun else {})
        return Comparison(counted, tasks, None) if counted else None

    with keeping(partial):
        for work in workloads:
            runs[work.rule.name] = run.result(work, count, CountingJob, Simulation)
        times = measure(tasks, timed, seed=workloads[0].seed, progress=run.progress)
    return Comparison(runs, tasks, times)
