"""Where an operation's time goes, and how full it keeps Keccak's lanes."""

import numpy as np

from dilithium_lab.core.probes.stopwatch import STAGES, KernelUse, Stopwatch, watch
from dilithium_lab.timing.tasks import Operation, key_for, messages_for
from dilithium_lab.timing.worker import undisturbed

_BATCH = 20


def stage_times(operation: Operation, signatures: int, seed: int = 0) -> dict[str, float]:
    """The mean microseconds of each stage of "sign" or "sign_many". A streaming signer has none."""
    config = operation.configuration()
    if config.streams:
        return {}
    stages = Stopwatch(config, key_for(config.scheme, seed)).stages
    together, size = bool(operation.batch), operation.batch or _BATCH
    stages(messages_for(seed, -1, size), together)
    totals = [
        undisturbed(lambda messages: stages(messages, together), messages_for(seed, n, size))
        for n in range(-(-signatures // size))
    ]
    # A batch that lost the CPU charges the wait to one stage, so it counts only if all did.
    calm = [times for times, disturbed in totals if not disturbed]
    means = np.mean(calm or [times for times, _ in totals], axis=0) / size / 1000
    return dict(zip(STAGES, means.tolist(), strict=True))


def kernel_use(operation: Operation, count: int, seed: int = 0) -> tuple[KernelUse, float]:
    """The use of the kernels in `count` operations, and the nanoseconds of those operations."""
    config = operation.configuration()
    take = watch(config)
    run = operation.start(seed, config)
    take()  # the set-up's
    nanoseconds = float(run(messages_for(seed, 0, count)).sum())
    return take(), nanoseconds


def lanes_in_use(operation: Operation, count: int, seed: int = 0) -> float | None:
    """The share of lanes that hold a job. A streaming strategy has no lanes."""
    if operation.configuration().streams:
        return None
    return kernel_use(operation, operation.batch or count, seed)[0].busy_lanes
