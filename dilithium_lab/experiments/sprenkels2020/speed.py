"""Table 2: the mean cost of a signature, with the key's expansion included."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dilithium_lab import microcontroller, theory
from dilithium_lab.experiments.claims.findings import Finding, Result, emulated, timed
from dilithium_lab.experiments.lab import Lab, cost, cost_unit, emulation_method
from dilithium_lab.experiments.sprenkels2020.common import SCHEMES, VERSIONS
from dilithium_lab.results import statistics
from dilithium_lab.results.statistics import Rounds
from dilithium_lab.timing.contest import Timings, measure
from dilithium_lab.timing.profiles import stage_times
from dilithium_lab.timing.singly import attempts_of
from dilithium_lab.timing.tasks import Operation

_ON_X86 = VERSIONS | {
    "our default": "fastest",
    "our default, updated": "fastest,nonce=tail,order=r0",
}
_ON_BOARDS = VERSIONS | {"updated": "tail-reuse,cache=sum"}
# The paper's Cortex-M3 has too little RAM for Dilithium5.
_BOARDS = {"Cortex-M4": SCHEMES, "Cortex-M3": SCHEMES[:2]}

X86_REASON = (
    "Reuse saves mask sampling and forward transforms, and their share of a signature depends "
    "on the CPU and on the kernels."
)
_BOARD_REASON = (
    "We emulate portable C. The paper counts cycles of assembly, in which "
    "Keccak and the transforms have other shares."
)


def _at_mean_attempts(lab: Lab, task: Operation, times: Timings, label: object) -> Rounds:
    """Each round's mean time, less what its luck with the number of attempts explains.

    The two versions draw different masks, so that luck would not cancel in their ratio.
    """
    means = np.array(times.rounds(label))
    attempts = attempts_of(task, times, label, seed=lab.seed).reshape(len(means), -1).mean(axis=1)
    excess = attempts - theory.loop(task.scheme, task.strategy).mean_attempts
    adjusted = means - np.polyfit(excess, means, 1)[0] * excess
    return Rounds(tuple(adjusted.tolist()), times.samples(label))


def _timed(lab: Lab) -> Iterator[Finding]:
    cells = [(scheme, version) for scheme in SCHEMES for version in _ON_X86]
    if missing := lab.lacking("avx2"):
        yield from (Finding(s, f"AVX2 {v}", method="timed", missing=missing) for s, v in cells)
        return
    tasks = {(s, v): Operation("sign", s, _ON_X86[v], "avx2") for s, v in cells}
    signatures = lab.size(quick=1500, paper=30_000)
    times = measure(tasks, signatures, seed=lab.seed, progress=lab.scale == "paper")
    for cell in cells:
        time = _at_mean_attempts(lab, tasks[cell], times, cell)
        scheme, version = cell
        computed = ""
        if version == "updated":
            computed = _where_reuse_saves(lab, tasks[scheme, "baseline"], tasks[cell])
        yield timed(
            scheme,
            f"AVX2 {version}",
            measured=time,
            backend="avx2",
            reason=X86_REASON,
            computed=computed,
        )


def _emulated(lab: Lab, board: str) -> tuple[list[Finding], list[microcontroller.Footprint]]:
    cells = [(scheme, version) for scheme in _BOARDS[board] for version in _ON_BOARDS]
    if missing := microcontroller.missing_tools():
        return [
            Finding(s, f"{board} {v}", method="emulated", missing=missing) for s, v in cells
        ], []
    footprints = lab.emulate([(s, _ON_BOARDS[v]) for s, v in cells], target=board.lower())
    findings = [
        emulated(
            scheme,
            f"{board} {version}",
            measured=cost(footprint, "sign", 1000),
            backend=footprint.target,
            unit=f"k {cost_unit(footprint)}",
            reason=_BOARD_REASON,
        )
        for (scheme, version), footprint in zip(cells, footprints, strict=True)
    ]
    return findings, footprints


def _where_reuse_saves(lab: Lab, old: Operation, new: Operation) -> str:
    before, after = (stage_times(task, 400, lab.seed) for task in (old, new))
    total = sum(before.values())
    shares = [
        f"{name} goes from {before[stage] / total:.0%} to {after[stage] / total:.0%}"
        for name, stage in (("drawing masks", "mask"), ("the commitment", "commit"))
    ]
    return f"As shares of the baseline's time in 400 signatures, {shares[0]}, and {shares[1]}."


def _rows(findings: list[Finding]) -> Iterator[dict[str, object]]:
    baselines = {(f.scheme, f.backend): f.estimate for f in findings if "baseline" in f.quantity}
    for finding in findings:
        if not (finding.estimate and (baseline := baselines[finding.scheme, finding.backend])):
            continue
        platform, version = finding.quantity.split(" ", 1)
        gain = statistics.ratio(baseline, finding.estimate)
        gains = (1.0,) * 3 if version == "baseline" else (gain.value, *gain.interval(0.05))
        strategy = (_ON_X86 if platform == "AVX2" else _ON_BOARDS)[version]
        yield {
            "scheme": finding.scheme,
            "platform": platform,
            "version": version,
            "cost": round(finding.estimate.value, 1),
            "unit": finding.unit,
            **{
                name: round(100 * (value - 1), 1)
                for name, value in zip(("speed-up (%)", "95% low", "95% high"), gains, strict=True)
            },
            "cache (KiB)": theory.cache_bytes(finding.scheme, strategy) // 1024,
        }


def table2(lab: Lab) -> Result:
    """Timed on AVX2, and emulated on the two boards."""
    findings, footprints = [*_timed(lab)], []
    for board in _BOARDS:
        on_board, more = _emulated(lab, board)
        findings += on_board
        footprints += more
    boards = f" The boards run our portable C. {emulation_method(footprints)}" if footprints else ""
    rows = pd.DataFrame(_rows(findings))
    return Result(
        findings,
        tables={"The cost of a signature": rows} if len(rows) else {},
        method=(
            "The baseline is the reference strategy, and the update is tail reuse, both on the "
            "sequential loop and with the key expanded for every signature. As in the paper, AVX2 "
            "caches every product and the boards cache the tail's sum. AVX2 is timed here, with "
            "our default strategy beside it, and each time is regressed to the exact mean number "
            f"of attempts. A speed-up is old / new - 1.{boards}"
        ),
    )
