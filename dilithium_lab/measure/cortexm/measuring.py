"""From a scheme and a strategy to their footprint on an emulated core."""

import functools
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from dilithium_lab._checks import whole_number
from dilithium_lab._names import choose, normalise
from dilithium_lab._progress import progress as progress_bar
from dilithium_lab.core import scenarios, schemes
from dilithium_lab.core.batches import available_cores
from dilithium_lab.core.combinations import resolve
from dilithium_lab.core.schemes import Scheme
from dilithium_lab.core.strategies import PRESETS, Strategy, as_strategy
from dilithium_lab.measure.cortexm import toolchain, weighting
from dilithium_lab.measure.cortexm.emulation import Emulation, Event, emulate
from dilithium_lab.measure.cortexm.job import plain_job, pooled_job
from dilithium_lab.measure.cortexm.results import Footprint, SigningCost, Usage
from dilithium_lab.simulation.workload import MAX_SEED, Workload

_FENCE_STEP, _LARGEST_FENCE = 32, 2**20 - 32  # what five regions of the MPU can describe


def footprint(
    scheme: Scheme | str,
    strategy: Strategy | str = "low-memory",
    *,
    target: str = "cortex-m4",
    scenario: int = 1,
    optimization: str = "Os",
    fence_bytes: int | None = None,
    signatures: int = 4000,
    seed: int = 0,
) -> Footprint:
    """RAM, instructions and code size of key generation, signing and verification under qemu.

    Signing starts from the packed key in Ravi et al.'s `scenario` 1, from the expanded key in 2,
    and also has a pool of precomputed attempts in 3. Its instructions are a mean, weighted by the
    counts of `signatures` signatures on the host. With `fence_bytes`, the MPU allows only that much
    RAM, and FenceFault is raised if it is not enough.
    """
    chosen = schemes.scheme(scheme)
    running = _as_it_runs(resolve(strategy, chosen))
    target = _target(target)
    scenario = scenarios.checked(scenario)
    optimization = choose(optimization, toolchain.OPTIMIZATIONS, "optimization")
    signatures = whole_number(signatures, "signatures", 100)
    seed = whole_number(seed, "seed", 0, MAX_SEED)
    fence = 0 if fence_bytes is None else _fence(fence_bytes, target)
    _refuse_impossible(running, target, scenario)
    if remedy := toolchain.missing_tools():
        raise FileNotFoundError(remedy)

    run = _emulate(chosen, running, seed, scenario == 3, target, optimization, fence)
    means = weighting.mean_counts(chosen, running, signatures, seed)
    setup = run.all("expand") if scenario == 1 else []
    sign = _usage(setup + run.all("profile", "sign"))
    prices = weighting.fit_prices(run.profile()[0], running, scenario == 3)
    cost = _signing_cost(run, prices, means, setup, signatures, sign.ram_bytes)
    return Footprint(
        scheme=chosen.name,
        strategy=as_strategy(strategy).name,
        target=target,
        scenario=scenario,
        optimization=optimization,
        compiler=toolchain.compiler(),
        seed=seed,
        fence_bytes=fence or None,
        keygen=_usage(run.all("keygen")),
        sign=Usage(sign.ram_bytes, sign.stack_bytes, sign.workspace_bytes, round(cost.mean)),
        verify=_usage(run.all("verify", "refuse")),
        code_bytes=cost.code_bytes,
        symmetric_code_bytes=run.first("start")["symmetric_bytes"],
        signing=cost,
        firmware=run.firmware,
    )


def signing_cost(
    scheme: Scheme | str, strategy: Strategy | str = "reference", **settings: Any
) -> SigningCost:
    """The mean cost of signing. The settings are those of `footprint`."""
    return footprint(scheme, strategy, **settings).signing


def footprints(
    cases: Iterable[tuple[Scheme | str, Strategy | str]], *, progress: bool = True, **settings: Any
) -> list[Footprint]:
    """`footprint` of each scheme and strategy, on all cores."""
    cases = list(cases)
    results = []
    pool = ThreadPoolExecutor(available_cores())
    try:
        with progress_bar(len(cases), "emulating", show=progress) as advance:
            for result in pool.map(lambda case: footprint(*case, **settings), cases):
                results.append(result)
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def runnable_presets(
    scheme: Scheme | str, target: str = "cortex-m4", scenario: int = 1
) -> list[str]:
    """The presets that do not leak the key, and that can run there."""
    chosen, target = schemes.scheme(scheme), _target(target)
    scenario = scenarios.checked(scenario)
    names, reason = [], ""
    for name, preset in PRESETS.items():
        try:
            _refuse_impossible(resolve(preset, chosen), target, scenario)
        except ValueError as error:
            reason = str(error) if name == "low-memory" else reason
        else:
            names += [name] if preset.kind != "biased" else []
    if not names:
        raise ValueError(f"no strategy can run on the {target} board: {reason}")
    return names


def _target(name: str) -> str:
    """The full name, for which one such as m4 will do."""
    short = isinstance(name, str) and normalise(f"cortex{name}") in map(normalise, toolchain.BOARDS)
    return choose(f"cortex-{name}" if short else name, toolchain.BOARDS, "target")


def _fence(fence_bytes: int, target: str) -> int:
    fence = whole_number(fence_bytes, "the fence, in bytes,", 1024, _LARGEST_FENCE)
    if fence % _FENCE_STEP:
        raise ValueError(f"the fence must be a multiple of {_FENCE_STEP} bytes, got {fence}")
    if not toolchain.BOARDS[target].has_mpu:
        raise ValueError(f"the {target} board has no MPU to fence its RAM with")
    return fence


def _refuse_impossible(strategy: Strategy, target: str, scenario: int) -> None:
    if target == "cortex-m0" and strategy.memory == "full":
        raise ValueError(
            "the cortex-m0 board has 16 KiB of RAM, so it runs only low-memory and minimal-memory"
        )
    if scenario > 1 and strategy.memory != "full":
        raise ValueError(
            f"scenario {scenario} needs the expanded key, which a streaming strategy never holds"
        )
    if scenario == 3 and strategy.nonce != "fresh":
        raise ValueError("scenario 3 precomputes whole attempts, so it cannot reuse a nonce")


def _as_it_runs(strategy: Strategy) -> Strategy:
    """product="auto" always exits early and, while nothing counts, checks r0 first. Saying so
    changes no work, and makes the counts describe it."""
    if strategy.product != "auto" or strategy.memory != "full":
        return strategy
    order = "r0" if strategy.nonce == "fresh" else strategy.order
    return strategy.replace(order=order, early_exit="coefficient")


@functools.lru_cache(maxsize=64)
def _emulate(
    scheme: Scheme,
    strategy: Strategy,
    seed: int,
    pooled: bool,
    target: str,
    optimization: str,
    fence_bytes: int,
) -> Emulation:
    workload = Workload.of(scheme, strategy, seed=seed)
    job = pooled_job(workload) if pooled else plain_job(workload)
    return emulate(job, target, optimization, fence_bytes)


def _usage(calls: list[Event]) -> Usage:
    """The peak over the calls, and the instructions of the first."""
    stack, workspace = max(call["stack_bytes"] for call in calls), calls[0]["workspace_bytes"]
    return Usage(stack + workspace, stack, workspace, calls[0]["instructions"])


def _signing_cost(
    run: Emulation,
    prices: weighting.Prices,
    means: weighting.MeanCounts,
    setup: list[Event],
    signatures: int,
    ram_bytes: int,
) -> SigningCost:
    attempts, outside = run.profile()
    loop = weighting.by_stage(prices, means.counts)
    stages = {"setup": sum(call["instructions"] for call in setup), "seed": outside, **loop}
    whole = run.all("sign")
    check_error = max(
        abs((outside + sum(weighting.by_stage(prices, call).values())) / call["instructions"] - 1)
        for call in whole
    )
    return SigningCost(
        mean=sum(stages.values()),
        standard_error=sum(loop.values()) * means.relative_error,
        stages=stages,
        check_error=check_error,
        signatures=signatures,
        emulated_signatures=len(run.all("profile", "sign")),
        code_bytes=run.first("start")["code_bytes"],
        ram_bytes=ram_bytes,
        method=(
            f"emulated instructions of each stage, from {len(attempts)} attempts, weighted by the "
            f"counts of {signatures:,} signatures simulated on the host; within {check_error:.2%} "
            f"on {len(whole)} other signatures, emulated whole"
        ),
    )
