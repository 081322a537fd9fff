"""From a scheme and a strategy to their footprint on an emulated core."""

import dataclasses
import functools
import math
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from dilithium_lab._checks import flag, whole_number
from dilithium_lab._names import choose
from dilithium_lab._progress import progress as progress_bar
from dilithium_lab.core.binding.parts import available_cores
from dilithium_lab.core.choices import scenarios
from dilithium_lab.core.choices.combinations import resolve
from dilithium_lab.core.choices.strategies import PRESETS, Strategy, as_strategy
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.probes import embedded
from dilithium_lab.microcontroller import cycles, toolchain, weighting
from dilithium_lab.microcontroller.boards import BOARDS, missing_tools, target_named
from dilithium_lab.microcontroller.emulation import Emulation, Event, emulate
from dilithium_lab.microcontroller.job import ADDED_BLOCKS, MATRICES, plain_job, pooled_job
from dilithium_lab.microcontroller.results import Footprint, SigningCost, Usage
from dilithium_lab.simulation.workload import MAX_SEED, Workload
from dilithium_lab.theory.hardness import caveats

_FENCE_STEP, _LARGEST_FENCE = 32, 2**20 - 32  # what five regions of the MPU can describe
_NO_CYCLES = "not available, since they need our plug-in for qemu, and a C compiler named cc: {}"
_SLICE_MARGIN = 1.02  # for the work that varies with the challenge and the mask


class Setting(NamedTuple):
    """What is emulated. The strategy is as it runs."""

    scheme: Scheme
    strategy: Strategy
    build: toolchain.Build
    scenario: int = 1
    matrix: str = "stream"
    from_seed: bool = False
    fence_bytes: int = 0
    seed: int = 0


def footprint(
    scheme: Scheme | str,
    strategy: Strategy | str = "low-memory",
    *,
    target: str = "cortex-m4",
    scenario: int = 1,
    optimization: str = "Os",
    fence_bytes: int | None = None,
    signatures: int | None = None,
    seed: int = 0,
    kernels: str | None = None,
    matrix: str = "stream",
    from_seed: bool = False,
) -> Footprint:
    """RAM, instructions, cycles and code size of key generation, signing and verification.

    Signing starts from the packed key in Ravi et al.'s `scenario` 1, from the expanded key in 2,
    and also has a pool of precomputed attempts in 3. Its cost is a mean, weighted by the model's
    counts, or by those of so many `signatures` on the host. With `fence_bytes`, the MPU allows only
    that much RAM, and FenceFault is raised if it is not enough.

    `kernels` is "tuned", the default where they can run, or "portable". A streaming strategy can
    read its `matrix` A from "flash", or keep part of it in the "signature" buffer, and can sign
    `from_seed`, with no private key.
    """
    case = checked_case(
        scheme, strategy, target, optimization, kernels, scenario, matrix, from_seed
    )
    if signatures is not None:
        signatures = whole_number(signatures, "signatures", 100)
    case = case._replace(
        fence_bytes=0 if fence_bytes is None else _fence(fence_bytes, case.build.target),
        seed=whole_number(seed, "seed", 0, MAX_SEED),
    )

    run, rule = emulated(case), cycles.RULES[case.build.target]
    cost = _signing_cost(run, case, signatures, "instructions")
    sign = _usage(_setup(run, case) + run.all("profile", "sign"))
    in_cycles = None if run.no_cycles else _signing_cost(run, case, signatures, "cycles")
    mean_cycles = round(in_cycles.mean) if in_cycles else None
    return Footprint(
        scheme=case.scheme.name,
        strategy=as_strategy(strategy).name,
        target=case.build.target,
        scenario=case.scenario,
        optimization=case.build.optimization,
        compiler=case.build.compiler,
        seed=case.seed,
        fence_bytes=case.fence_bytes or None,
        keygen=_usage(run.all("keygen")),
        sign=dataclasses.replace(sign, instructions=round(cost.mean), cycles=mean_cycles),
        verify=_usage(run.all("verify", "refuse")),
        code_bytes=cost.code_bytes,
        symmetric_code_bytes=run.first("start")["symmetric_bytes"],
        signing=cost,
        firmware=run.firmware,
        kernels=case.build.kernels,
        matrix=case.matrix,
        matrix_bytes=embedded.matrix_bytes(case.scheme) if case.matrix == "flash" else 0,
        from_seed=case.from_seed,
        cycle_model=_NO_CYCLES.format(run.no_cycles) if run.no_cycles else str(rule),
        verify_code_bytes=toolchain.verifier_bytes(case.build, case.strategy),
        longest_slice=longest_slice(run, case),
        caveats=tuple(caveats(case.scheme)),
    )


def checked_case(
    scheme: Scheme | str,
    strategy: Strategy | str | None,
    target: str,
    optimization: str = "Os",
    kernels: str | None = None,
    scenario: int = 1,
    matrix: str = "stream",
    from_seed: bool = False,
) -> Setting:
    """From settings as users give them to `footprint`."""
    chosen = schemes.scheme(scheme)
    running = resolve(strategy, chosen)
    target = target_named(target)
    scenario = scenarios.checked(scenario)
    optimization = choose(optimization, toolchain.OPTIMIZATIONS, "optimization")
    matrix = choose(matrix, MATRICES, "place for the matrix")
    _refuse_impossible(running, target, scenario)
    if (flag(from_seed, "from_seed") or matrix != "stream") and running.memory == "full":
        raise ValueError("only low-memory and minimal-memory can store A, or sign from the seed")
    build = toolchain.Build(target, optimization, _kernels(kernels, running, target))
    return Setting(chosen, _as_it_runs(running, build.kernels), build, scenario, matrix, from_seed)


def cycle_prices(case: Setting) -> dict[str, float]:
    """Modelled cycles of a signature and its operations, in the terms of theory.latency."""
    run = emulated(case)
    if run.no_cycles:
        raise FileNotFoundError(f"cycles are {_NO_CYCLES.format(run.no_cycles)}")
    attempts, outside = run.profile("cycles")
    prices = weighting.operation_prices(attempts)
    prices["signature"] += outside + sum(call["cycles"] for call in _setup(run, case))
    return prices


def block_cost(run: Emulation, metric: str) -> float:
    """Of each further 136 bytes of a message. The refused message differs only in its length."""
    return float(run.first("refuse")[metric] - run.first("verify")[metric]) / ADDED_BLOCKS


def slice_cost(run: Emulation, prices: dict[str, float]) -> float:
    """The cycles that a slice adds to its attempt. The first has no progress to check, which
    takes two blocks."""
    first = run.first("slice")
    attempt = prices["attempt"] + sum(x * first.get(name, 0) for name, x in prices.items())
    return float(first["cycles"] - attempt + 2 * block_cost(run, "cycles"))


def longest_slice(run: Emulation, case: Setting) -> Usage | None:
    """A bound on one call of dl_lowmem_sign_slice, if the strategy streams.

    The longest is an accepted attempt, since a rejected one does a part of the same work. From a
    seed it draws s1 or s2 many times, and under another key each draw may take one block more.
    """
    if not (slices := run.all("slice")):
        return None
    k, l = case.scheme.k, case.scheme.l
    draws = (k + 2) * l + 2 * k if case.from_seed else 0

    def bound(metric: str) -> int:
        longest: int = max(call[metric] for call in slices)
        return round(_SLICE_MARGIN * longest + draws * block_cost(run, metric))

    usage, most_cycles = _usage(slices), None if run.no_cycles else bound("cycles")
    return dataclasses.replace(usage, instructions=bound("instructions"), cycles=most_cycles)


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
    scheme: Scheme | str, target: str = "cortex-m4", scenario: int = 1, *, streaming: bool = False
) -> list[str]:
    """The presets that can run there and do not leak the key, or only those that stream."""
    chosen, target = schemes.scheme(scheme), target_named(target)
    scenario = scenarios.checked(scenario)
    names, reason = [], ""
    for name, preset in PRESETS.items():
        try:
            _refuse_impossible(resolve(preset, chosen), target, scenario)
        except ValueError as error:
            reason = str(error) if name == "low-memory" else reason
        else:
            wanted = preset.kind != "biased" and not (streaming and preset.memory == "full")
            names += [name] if wanted else []
    if not names:
        raise ValueError(f"no strategy can run on the {target} board: {reason}")
    return names


def _kernels(given: str | None, strategy: Strategy, target: str) -> str:
    reason = None
    if not BOARDS[target].has_dsp:
        reason = f"the tuned kernels need the DSP instructions, which {target} lacks"
    elif strategy.build == "plain" or strategy.reduction == "tailored":
        reason = "build=plain and reduction=tailored are variants of the portable kernels"
    if given is None:
        return "portable" if reason else "tuned"
    kernels = choose(given, toolchain.KERNELS, "kind of kernels")
    if reason and kernels == "tuned":
        raise ValueError(reason)
    return kernels


def _fence(fence_bytes: int, target: str) -> int:
    fence = whole_number(fence_bytes, "the fence, in bytes,", 1024, _LARGEST_FENCE)
    if fence % _FENCE_STEP:
        raise ValueError(f"the fence must be a multiple of {_FENCE_STEP} bytes, got {fence}")
    if not BOARDS[target].has_mpu:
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


def _as_it_runs(strategy: Strategy, kernels: str) -> Strategy:
    """product="auto" always exits early and, while nothing counts, checks r0 first. Saying so
    changes no work, and makes the counts describe it."""
    if strategy.product != "auto" or strategy.memory != "full":
        return strategy
    order = "r0" if strategy.nonce == "fresh" else strategy.order
    whole = kernels == "tuned" and strategy.early_exit != "coefficient"  # they form a whole product
    return strategy.replace(order=order, early_exit="polynomial" if whole else "coefficient")


def emulated(case: Setting) -> Emulation:
    """The run, which is kept for the next caller."""
    if remedy := missing_tools(case.build.target):
        raise FileNotFoundError(remedy)
    return _emulate(case)


@functools.lru_cache(maxsize=64)
def _emulate(case: Setting) -> Emulation:
    workload = Workload.of(case.scheme, case.strategy, seed=case.seed)
    job = pooled_job(workload) if case.scenario == 3 else plain_job(workload)
    job = dataclasses.replace(job, matrix=case.matrix, from_seed=case.from_seed)
    return emulate(job, case.build, case.fence_bytes)


def _setup(run: Emulation, case: Setting) -> list[Event]:
    return run.all("expand") if case.scenario == 1 else []


def _usage(calls: list[Event]) -> Usage:
    """The peak over the calls, and the cost of the first."""
    first, stack = calls[0], max(call["stack_bytes"] for call in calls)
    workspace = first["workspace_bytes"]
    return Usage(stack + workspace, stack, workspace, first["instructions"], first.get("cycles"))


def _signing_cost(
    run: Emulation, case: Setting, signatures: int | None, metric: str
) -> SigningCost:
    attempts, outside = run.profile(metric)
    prices = weighting.fit_prices(attempts, case.strategy, case.scenario == 3)
    if signatures:
        means = weighting.mean_counts(case.scheme, case.strategy, signatures, case.seed)
        source = f"the counts of {signatures:,} signatures simulated on the host"
    else:
        means = weighting.modelled_counts(case.scheme, case.strategy)
        source = "the model's mean counts"
    loop, setup = weighting.by_stage(prices, means.counts), _setup(run, case)
    stages = {"setup": sum(call[metric] for call in setup), "seed": outside, **loop}
    whole = run.all("sign")
    check_error = max(
        abs((outside + sum(weighting.by_stage(prices, call).values())) / call[metric] - 1)
        for call in whole
    )
    errors = (
        sum(loop.values()) * means.relative_error,
        weighting.fit_error(attempts, prices) * means.counts["attempts"],
    )
    return SigningCost(
        mean=sum(stages.values()),
        standard_error=math.hypot(*errors),
        stages=stages,
        check_error=check_error,
        signatures=signatures or 0,
        emulated_signatures=len(run.all("profile", "sign")),
        code_bytes=run.first("start")["code_bytes"],
        ram_bytes=_usage(setup + run.all("profile", "sign")).ram_bytes,
        method=(
            f"emulated {metric} of each stage, from {len(attempts)} attempts, weighted by "
            f"{source}; within {check_error:.2%} on {len(whole)} other signatures, emulated whole"
        ),
    )
