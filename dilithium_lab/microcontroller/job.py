"""What is to be emulated: a user's settings, checked."""

from typing import Any

from dilithium_lab._checks import flag, whole_number
from dilithium_lab._names import choose
from dilithium_lab.core.choices import scenarios
from dilithium_lab.core.choices.combinations import resolve
from dilithium_lab.core.choices.strategies import PRESETS, Strategy
from dilithium_lab.core.operations import schemes
from dilithium_lab.microcontroller import toolchain
from dilithium_lab.microcontroller.boards import BOARDS, target_named
from dilithium_lab.simulation.run import Run

_MATRICES = ("stream", "flash", "signature")  # where the streaming code takes A from
_FENCE_STEP, _LARGEST_FENCE = 32, 2**20 - 32  # what five regions of the MPU can describe


class Job:
    """From the arguments of `dl.footprint`. The strategy is as it runs, and no fence is 0."""

    def __init__(
        self,
        scheme: schemes.Scheme | str,
        strategy: Strategy | str,
        target: str = "cortex-m4",
        optimization: str = "Os",
        kernels: str | None = None,
        scenario: int = 1,
        matrix: str = "stream",
        from_seed: bool = False,
        fence_bytes: int | None = None,
        seed: int = 0,
    ) -> None:
        self.scheme, target = schemes.scheme(scheme), target_named(target)
        strategy = resolve(strategy, self.scheme)
        optimization = choose(optimization, toolchain.OPTIMIZATIONS, "optimization")
        self.build = toolchain.Build(target, optimization, _kernels(kernels, strategy, target))
        self.strategy = _as_it_runs(strategy, self.build.kernels)
        self.matrix = choose(matrix, _MATRICES, "place for the matrix")
        self.from_seed = flag(from_seed, "from_seed")
        self.fence_bytes = 0 if fence_bytes is None else _fence(fence_bytes, target)
        self.workload = Run(seed=seed).workload(self.scheme, self.strategy)
        self.scenario = scenarios.checked(scenario, strategy)
        if strategy.memory != "full" and scenario > 1:
            raise ValueError(
                f"scenario {scenario} needs the expanded key, which a streaming signer never holds"
            )
        if strategy.memory == "full" and (self.from_seed or self.matrix != "stream"):
            raise ValueError("only low-memory and minimal-memory can store A or sign from the seed")
        if strategy.memory == "full" and target == "cortex-m0":
            raise ValueError("the cortex-m0 board's 16 KiB run only low-memory and minimal-memory")


def runnable_presets(scheme: schemes.Scheme | str, **settings: Any) -> list[str]:
    """The presets that do not leak the key, and can run with those settings of a Job."""
    names, refusals = [], {}
    for name in (name for name, preset in PRESETS.items() if preset.kind != "biased"):
        try:
            Job(scheme, name, **settings)
            names.append(name)
        except ValueError as refusal:
            refusals[name] = refusal
    if not names:
        raise ValueError(f"no strategy can run with these settings: {refusals['low-memory']}")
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


def _as_it_runs(strategy: Strategy, kernels: str) -> Strategy:
    """product="auto" always exits early and, while nothing counts, checks r0 first. Saying so
    changes no work, and makes the counts describe it."""
    if strategy.product != "auto" or strategy.memory != "full":
        return strategy
    order = "r0" if strategy.nonce == "fresh" else strategy.order
    whole = kernels == "tuned" and strategy.early_exit != "coefficient"  # they form a whole product
    return strategy.replace(order=order, early_exit="polynomial" if whole else "coefficient")
