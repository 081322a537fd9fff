"""From a scheme and a strategy to their footprint on an emulated core."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dilithium_lab._checks import whole_number
from dilithium_lab._progress import progress as progress_bar
from dilithium_lab.core.binding.parts import on_threads
from dilithium_lab.core.choices.strategies import Strategy, as_strategy
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.probes import embedded
from dilithium_lab.microcontroller import toolchain, weighting
from dilithium_lab.microcontroller.emulation import Emulation, Event
from dilithium_lab.microcontroller.harness import block_cost, emulate
from dilithium_lab.microcontroller.job import Job
from dilithium_lab.microcontroller.results import Footprint, Usage

_SLICE_MARGIN = 1.02  # for the work that varies with the challenge and the mask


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
    job = Job(
        scheme,
        strategy,
        target,
        optimization,
        kernels,
        scenario,
        matrix,
        from_seed,
        fence_bytes,
        seed,
    )
    sample = 0 if signatures is None else whole_number(signatures, "signatures", 100)
    run, build = emulate(job), job.build
    cost = weighting.signing_cost(run, job, sample, "instructions")
    cycles = None
    if run.has_cycles:
        cycles = round(weighting.signing_cost(run, job, sample, "cycles").mean)
    peak = _usage(weighting.setup(run, job) + run.all("profile", "sign"))
    return Footprint(
        scheme=job.scheme.name,
        strategy=as_strategy(strategy).name,
        target=build.target,
        scenario=job.scenario,
        optimization=build.optimization,
        compiler=build.compiler,
        seed=job.workload.seed,
        fence_bytes=job.fence_bytes or None,
        keygen=_usage(run.all("keygen")),
        sign=replace(peak, instructions=round(cost.mean), cycles=cycles),
        verify=_usage(run.all("verify", "refuse")),
        code_bytes=run.first("start")["code_bytes"],
        symmetric_code_bytes=run.first("start")["symmetric_bytes"],
        signing=cost,
        firmware=run.firmware,
        kernels=build.kernels,
        matrix=job.matrix,
        matrix_bytes=embedded.matrix_bytes(job.scheme) if job.matrix == "flash" else 0,
        from_seed=job.from_seed,
        cycle_model=run.cycle_model,
        verify_code_bytes=toolchain.verifier_bytes(build, build.kernel_table(job.strategy)),
        longest_slice=longest_slice(run, job),
    )


def footprints(
    cases: Sequence[tuple[Scheme | str, Strategy | str]], *, progress: bool = True, **settings: Any
) -> list[Footprint]:
    """`footprint` of each scheme and strategy, on all cores."""

    def measured(case: tuple[Scheme | str, Strategy | str]) -> Footprint:
        result = footprint(*case, **settings)
        advance(1)
        return result

    with progress_bar(len(cases), "emulating", show=progress) as advance:
        return on_threads(measured, cases)


def longest_slice(run: Emulation, job: Job) -> Usage | None:
    """A bound on one call of dl_lowmem_sign_slice, if the strategy streams.

    The longest is an accepted attempt, since a rejected one does a part of the same work. From a
    seed it draws s1 or s2 many times, and under another key each draw may take one block more.
    """
    if not (slices := run.all("slice")):
        return None
    k, l = job.scheme.k, job.scheme.l
    draws = (k + 2) * l + 2 * k if job.from_seed else 0

    def bound(metric: str) -> int:
        longest: int = max(call[metric] for call in slices)
        return round(_SLICE_MARGIN * longest + draws * block_cost(run, metric))

    cycles = bound("cycles") if run.has_cycles else None
    return replace(_usage(slices), instructions=bound("instructions"), cycles=cycles)


def _usage(calls: list[Event]) -> Usage:
    """The peak over the calls, and the cost of the first."""
    first, stack = calls[0], max(call["stack_bytes"] for call in calls)
    workspace = first["workspace_bytes"]
    return Usage(stack + workspace, stack, workspace, first["instructions"], first.get("cycles"))
