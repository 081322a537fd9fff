"""Which strategies cannot run on which schemes, and why."""

from dilithium_lab.core.choices.rules import STANDARD_ORDERS
from dilithium_lab.core.choices.strategies import Strategy, as_strategy
from dilithium_lab.core.sets.parameters import Parameters

STREAMING_MAX_TAU = 60  # DL_LOWMEM_MAX_TAU


def resolve(value: Strategy | str | None, scheme: Parameters) -> Strategy:
    """The strategy as it runs on `scheme`, with its order filled in.

    Raises ValueError, with the reason, if the combination is impossible there. With full memory
    every combination of a known kind runs on every scheme.
    """
    strategy = as_strategy(value)
    if strategy.order is None:
        strategy = strategy.replace(order="r0" if scheme.generation == "round2" else "z")
    _ = strategy.kind
    if strategy.memory != "full" and (
        reason := _why_scheme_cannot_stream(scheme) or _why_strategy_cannot_stream(strategy)
    ):
        raise ValueError(f"memory={strategy.memory!r} cannot run on {scheme.name}: {reason}")
    return strategy


def _why_scheme_cannot_stream(scheme: Parameters) -> str | None:
    if scheme.generation == "round2":
        return "the streaming code is for round 3 and ML-DSA, not for round 2"
    if scheme.aes:
        return "the streaming code reads A and y from SHAKE, and has no room for an AES key"
    if scheme.tau > STREAMING_MAX_TAU:
        return f"its challenge of 68 bytes holds a tau of at most {STREAMING_MAX_TAU}"
    return None


def _why_strategy_cannot_stream(strategy: Strategy) -> str | None:
    if strategy.product.startswith("pspm"):
        return (
            f"product={strategy.product!r} needs tables of 2 KiB or more; "
            "use small-ntt, kronecker or schoolbook"
        )
    if strategy.order not in STANDARD_ORDERS:
        return "the streaming code has only the standard's checks"
    if strategy.mask is not None:
        return "the streaming code draws only the standard mask"
    if strategy.reduction != "montgomery":
        return f"the streaming code has no {strategy.reduction} reduction"
    if strategy.build != "unrolled":
        return f"the streaming code has no {strategy.build} build"
    return None
