"""The nonce policies and the checks, as the records in csrc/sign define them."""

from collections.abc import Callable
from functools import partial
from itertools import count, takewhile
from typing import Any, Literal

from dilithium_lab.core.binding.native import ffi, lib

Kind = Literal["standard", "compatible", "biased"]
_KINDS: dict[int, Kind] = {
    lib.DL_KIND_STANDARD: "standard",
    lib.DL_KIND_COMPATIBLE: "compatible",
    lib.DL_KIND_BIASED: "biased",
}


def _names(name_at: Callable[[int], Any]) -> tuple[str, ...]:
    return tuple(ffi.string(name).decode() for name in takewhile(bool, map(name_at, count())))


POLICIES = _names(lib.dl_policy_name)
ORDERS = _names(lib.dl_order_name)
OUTCOMES = _names(lib.dl_outcome_name)  # "accept", and then the checks
CHECKS = OUTCOMES[1:]
CHECKS_BY_ORDER = {name: _names(partial(lib.dl_check_name, n)) for n, name in enumerate(ORDERS)}
STANDARD_ORDERS = ORDERS[: lib.DL_ORDER_R0 + 1]  # all that the model and the streaming code know
COUNTS: int = ffi.sizeof("dl_counts") // 4  # the words of a dl_counts, which has one for each check


def _strategy(policy: str, order: str, weights: Any = ffi.NULL) -> Any:
    fields = {"nonce": POLICIES.index(policy), "order": ORDERS.index(order)}
    return ffi.new("dl_strategy *", fields | {"edge_weights": weights})


def kind(policy: str, order: str, thinned: bool) -> Kind:
    """The worst kind among the three records. Raises ValueError if one of them does not say."""
    strategy = _strategy(policy, order, ffi.new("uint32_t *") if thinned else ffi.NULL)
    if (code := lib.dl_strategy_kind(strategy)) not in _KINDS:
        raise ValueError(
            f"the kind of nonce={policy!r} with order={order!r} is unknown: the records in "
            "csrc/sign must give it and a tag of their own, and keep all of the standard's checks"
        )
    return _KINDS[code]


def redraws(policy: str, order: str, l: int, outcome: str, failed_polynomial: int) -> int:
    """How many polynomials at the head of y are drawn again after that rejection."""
    strategy, code = _strategy(policy, order), OUTCOMES.index(outcome)
    return int(lib.dl_strategy_redraws(strategy, l, code, failed_polynomial))
