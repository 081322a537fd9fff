"""The rare events that `find` knows, and the modelled chance that a message reaches each."""

import math
from collections.abc import Iterable

import numpy as np

from dilithium_lab._names import choose_each
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.theory import LoopModel

REJECTIONS = {"z_reject": "z", "r0_reject": "r0", "ct0_reject": "ct0", "h_reject": "hint"}
BOUNDARIES = (
    "z_eq_bound",
    "z_bound_minus1",
    "r0_eq_bound",
    "r0_bound_minus1",
    "h_eq_omega",
    "h_omega_plus1",
    "empty_hint_row",
    "makehint_plus_gamma2",
    "makehint_minus_gamma2_w1_zero",
    "makehint_minus_gamma2_w1_nonzero",
)
_IN_A_REJECTED_ATTEMPT = {*REJECTIONS, "z_eq_bound", "r0_eq_bound", "h_omega_plus1"}
OF_ONE_ATTEMPT = (*REJECTIONS, *BOUNDARIES)
EVENTS = ("attempts", "longest", "benchmark", *OF_ONE_ATTEMPT)
_SHORT_NAMES = {outcome: event for event, outcome in REJECTIONS.items()}


def named(events: str | Iterable[str]) -> list[str]:
    """The events, each once, from names that may be separated by commas.

    >>> named("hint, Z-eq-bound")
    ['h_reject', 'z_eq_bound']
    """
    if not (chosen := choose_each(events, [*EVENTS, *_SHORT_NAMES, "boundaries"], "event")):
        raise ValueError(f"no event is given; choose from {', '.join(EVENTS)}")
    return list(dict.fromkeys(_SHORT_NAMES.get(name, name) for name in chosen))


def _widened(bound: int, step: int, polynomials: int) -> float:
    """The relative change in a norm check's chance of passing when its bound moves by `step`."""
    return math.expm1(N * polynomials * math.log1p(2 * step / (2 * bound - 1)))


def _per_acceptance(event: str, model: LoopModel) -> float:
    """How many attempts have the event, for each that is accepted."""
    scheme, weights = model.scheme, model.hint_weights
    weights = weights / weights[: scheme.omega + 1].sum()
    allowed = weights[: scheme.omega + 1]
    z_bound, r0_bound = scheme.gamma1 - scheme.beta, scheme.gamma2 - scheme.beta
    # w0 - c s2 is uniform, so it meets a given edge whenever c t0 exceeds beta in that direction.
    spread = math.sqrt(scheme.tau / 3) * 2 ** (scheme.d - 1)
    on_edge = N * scheme.k * math.erfc(scheme.beta / spread / math.sqrt(2)) / 2 / (2 * r0_bound - 1)
    w1_zero = 2 * scheme.gamma2 / (Q - 1)
    rows_missed = scheme.k * (1 - 1 / scheme.k) ** np.arange(len(allowed))
    rates = {event: model.rejections[outcome] for event, outcome in REJECTIONS.items()} | {
        "z_eq_bound": _widened(z_bound, 1, scheme.l),
        "z_bound_minus1": -_widened(z_bound, -1, scheme.l),
        "r0_eq_bound": _widened(r0_bound, 1, scheme.k),
        "r0_bound_minus1": -_widened(r0_bound, -1, scheme.k),
        "h_eq_omega": allowed[-1],
        "h_omega_plus1": weights[scheme.omega + 1],
        "empty_hint_row": allowed @ np.minimum(rows_missed, 1),
        "makehint_plus_gamma2": on_edge,
        "makehint_minus_gamma2_w1_zero": on_edge * w1_zero,
        "makehint_minus_gamma2_w1_nonzero": on_edge * (1 - w1_zero),
    }
    return float(rates[event])


def chance(event: str, model: LoopModel, min_attempts: int = 1) -> float:
    """The chance that a message has the event and at least so many attempts."""
    long_enough = float(model.sf(min_attempts - 1))
    if event == "attempts":
        return long_enough
    rate = _per_acceptance(event, model)
    if event not in _IN_A_REJECTED_ATTEMPT:
        return long_enough * min(rate, 1)
    # It must be absent from the first min_attempts - 1 rejections, and from the geometric rest.
    share = min(rate / (model.mean_attempts - 1), 1 - 1e-16)
    return long_enough * -math.expm1((min_attempts - 1) * math.log1p(-share) - math.log1p(rate))
