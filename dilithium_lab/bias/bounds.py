"""A secret from bounds on its products with the challenges, which a user's model of a leak gives.

Each finite bound is an inequality <row, secret> >= limit, where the row is a rotation of c or of
-c. Nearly all hold with room to spare. So only those with the least slack at the estimate so far
are kept, and the next estimate is a centre of what they allow.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, sparse, special

from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.loop.batch import Array, Batch
from dilithium_lab.core.probes.bias_sums import products, rotations
from dilithium_lab.core.sets.parameters import Parameters
from dilithium_lab.simulation.chunks import Driver
from dilithium_lab.simulation.tallies import Tally, made_on, merge
from dilithium_lab.simulation.user_code import UserCode
from dilithium_lab.simulation.workload import Workload
from dilithium_lab.theory.secrets import Floats

Observer = Callable[[Batch], tuple[ArrayLike, ArrayLike]]
# `serial` breaks ties, so that the same bounds are kept however the work is cut up.
_BOUND = np.dtype([("serial", "i8"), ("slack", "f8"), ("limit", "f8"), ("row", "i1", N)])
_NONE = np.empty(0, _BOUND)
_KEPT = 16 * N  # for each polynomial
_NEAR = 2 * N  # so many bounds are near enough to push the estimate
_PARTS = 256  # an estimate is in these parts of 1, so that its products are exact


def ends_of(scheme: Parameters, secret: str) -> tuple[int, int]:
    """The least and the greatest value of a coefficient."""
    half = 2 ** (scheme.d - 1)
    return (1 - half, half) if secret == "t0" else (-scheme.eta, scheme.eta)


def verifier(a: Batch) -> tuple[Floats, Floats]:
    """What a signature shows of c t0: the verifier has u + c t0, and knows the bound on u."""
    s, seen = a.scheme, a["u"] + a["ct0"]
    room = np.where(a["outcome"] == "accept", s.gamma2 - s.beta - 1, np.inf)[:, None, None]
    return seen - room, seen + room


def _observed(observe: Observer, a: Batch, shape: tuple[int, ...]) -> list[Array]:
    given = observe(a)
    try:
        low, high = (np.broadcast_to(bound, shape) for bound in given)
    except (TypeError, ValueError):
        raise ValueError(f"observe must give (low, high), which broadcast to {shape}") from None
    if {low.dtype.kind, high.dtype.kind} - set("iuf") or not (low <= high).all():
        raise ValueError("observe must give numbers with low <= high, and no NaN; infinity will do")
    return [low, high]


def _tightest(*parts: Array) -> Array:
    bounds = np.concatenate(parts)
    return bounds[np.lexsort((bounds["serial"], bounds["slack"]))[:_KEPT]]


@dataclass(frozen=True)
class Bounds:
    """An estimate, and for each polynomial the most slack that a bound may have to be kept."""

    workload: Workload
    observe: UserCode
    estimate: Floats
    cuts: Floats

    @property
    def identity(self) -> dict[str, Any]:
        """Nothing is stored, but this says whose code runs."""
        return {"observe": self.observe, **self.workload.identity}

    def tally(self, start: int, stop: int) -> Tally:
        """The bounds of each polynomial, under its number and cut into a tally's words."""
        work, cuts = self.workload, np.minimum(self.cuts, np.finfo(float).max)
        found = [[_NONE] for _ in cuts]
        guess = np.rint(self.estimate * _PARTS).astype(np.int32)
        for a in (a for block in work.blocks(start, stop) for a in work.rounds(block)):
            middle = products(a["c"], guess) / _PARTS
            low, high = _observed(self.observe.value, a.view(), middle.shape)
            attempts = a["signature"].astype(np.int64) << 16 | a["attempt"]
            for sign, limits, slack in ((1, low, middle - low), (-1, high, high - middle)):
                for i, parts in enumerate(found):
                    close = np.flatnonzero((slack[:, i] <= cuts[i]) & (slack[:, i] > -np.inf))
                    n, j = np.divmod(close, N)
                    serial = (attempts[n] * N + j) * 2 + (sign < 0)
                    order = np.lexsort((serial, slack[n, i, j]))[:_KEPT]
                    n, j, new = n[order], j[order], np.empty(len(order), _BOUND)
                    new["serial"], new["slack"] = serial[order], slack[n, i, j]
                    new["limit"] = sign * limits[n, i, j].astype(float)
                    new["row"] = sign * rotations(a["c"][n].astype(np.int8))[np.arange(len(n)), j]
                    parts.append(new)
                    if sum(map(len, parts)) >= 2 * _KEPT:
                        parts[:] = [_tightest(*parts)]
                        cuts[i] = parts[0]["slack"][-1]
        kept = {str(i): _tightest(*parts).view(np.int64) for i, parts in enumerate(found)}
        return kept | made_on(work.config.backend, stop - start)


def _centre(bounds: Array, start: Floats, ends: tuple[int, int]) -> Floats:
    """Each bound pushes with a force that fades with its slack, and stays finite if it is broken.

    That lands nearer the secret than a corner of the allowed region, as a linear program gives.
    """
    rows = sparse.csr_array(bounds["row"]).astype(float)

    def cost(x: Floats, limits: Floats) -> tuple[float, Floats]:
        closeness = limits - rows @ x
        return np.logaddexp(0, closeness).sum(), -(special.expit(closeness) @ rows)

    for _ in range(3):
        slack = np.sort(rows @ start - bounds["limit"])
        near = min(_NEAR, len(slack) // 2)
        reach = np.sort(np.abs(slack))[near]
        if len(slack) >= _KEPT:  # the force must have faded where bounds were dropped
            reach = min(reach, (slack[_KEPT - 1] - slack[near]) / (_KEPT / _NEAR - 1))
        reach = max(reach, 0.05)
        spare = max(slack[near] - reach, 0)  # which all have, if the bounds are generous
        limits = (bounds["limit"] + spare) / reach
        box = optimize.Bounds(*np.divide(ends, reach))
        found = optimize.minimize(cost, start / reach, (limits,), "L-BFGS-B", True, bounds=box)
        start = found.x * reach
    return np.rint(start * _PARTS) / _PARTS


def estimates(
    work: Workload, driver: Driver, stages: Iterable[range], observe: Observer, secret: str
) -> Iterator[tuple[int, Tally, Floats, list[Array]]]:
    """After each stage: the count so far, its back ends, the estimate and the kept bounds."""
    polynomials = work.scheme.l if secret == "s1" else work.scheme.k
    estimate, kept, made = np.zeros((polynomials, N)), [_NONE] * polynomials, Tally()
    for stage in stages:
        cuts = [some["slack"].max() if len(some) == _KEPT else np.inf for some in kept]
        job = Bounds(work, UserCode("observe", observe), estimate.copy(), np.array(cuts))
        new = [_NONE] * polynomials
        for _, tally, _ in driver.in_order(job, stage):
            new = [_tightest(some, tally.pop(str(i)).view(_BOUND)) for i, some in enumerate(new)]
            made = merge(made, tally)
        # The bounds that held the last estimate in place are dropped only after the next.
        for i, some in enumerate(new):
            if len(bounds := np.concatenate([kept[i], some])):
                estimate[i] = _centre(bounds, estimate[i], ends_of(work.scheme, secret))
                bounds["slack"] = bounds["row"] @ estimate[i] - bounds["limit"]
                kept[i] = _tightest(bounds)
        yield stage.stop, made, estimate, kept


def broken_by(secret: Array, kept: list[Array]) -> int:
    """How many of those bounds the secret does not obey."""
    pairs = zip(kept, secret.astype(np.int64), strict=True)
    return sum(int((bounds["row"] @ s < bounds["limit"]).sum()) for bounds, s in pairs)
