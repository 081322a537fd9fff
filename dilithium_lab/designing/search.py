"""`dl.design`: the cheapest parameter sets that are as secure as a named one.

Each cost and each estimate depends on only a few fields. So it is computed once for each
combination of those, and broadcast over a grid of all candidates with the same k, l and tau.
"""

import bisect
import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from dilithium_lab import _progress, theory
from dilithium_lab._checks import real_number, whole_number
from dilithium_lab._partial import keeping
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.designing.result import Design, Limits, Point
from dilithium_lab.designing.space import Space, candidates, space
from dilithium_lab.theory import hardness, hints, secrets, windows
from dilithium_lab.theory.chain import all_pass
from dilithium_lab.theory.secrets import Floats

_GRID = ("eta", "gamma1", "gamma2", "d")
_MOST_ATTEMPTS = 2**16  # no set that needs so many fits the mask counter


class _Search:
    def __init__(self, base: Scheme, values: Space, limits: Limits) -> None:
        self._base, self._values, self._limits = base, values, limits
        self._target = theory.security(limits.security)
        self._omegas = np.array(values["omega"])
        self._hint_share = 1 - theory.loop(base).hint_rejection - 1e-12
        # One search's caches. The last holds the tables of one k and tau, which l does not change.
        self._laws = lru_cache(1024)(self._new_laws)
        self._largest_bounds = lru_cache(None)(self._new_largest_bounds)
        self._later_checks = lru_cache(1024)(self._new_later_checks)

    def _set(self, **fields: int) -> Scheme:
        """The base with other fields, unchecked: those that do not matter may be at odds."""
        beta = fields.get("tau", self._base.tau) * fields.get("eta", self._base.eta)
        changes: dict[str, Any] = {"beta": beta, **fields}
        return dataclasses.replace(self._base, **changes)

    def _over(self, fields: str, function: Callable[..., Any]) -> Any:
        """A function of some of the grid's fields, as an array that broadcasts over the others."""
        names = fields.split()
        table = np.array([function(*at) for at in product(*(self._values[n] for n in names))])
        shape = [len(self._values[name]) if name in names else 1 for name in _GRID]
        return table.reshape(*shape, *table.shape[1:])

    def _new_laws(self, tau: int, eta: int, d: int) -> secrets.Secrets:
        return secrets.averaged(self._set(tau=tau, eta=eta, d=d))

    def _new_largest_bounds(self, k: int, l: int) -> list[int]:
        """For forgery and for strong forgery, the largest SIS bound that is hard enough."""

        def easiness(bound: int) -> int:
            return -hardness.forgery(k, l, bound).block_size

        wanted = (self._target.sis, self._target.sis_strong)
        return [bisect.bisect(range(1, Q), -attack.block_size, key=easiness) for attack in wanted]

    def _new_later_checks(self, k: int, tau: int, eta: int, gamma2: int, d: int) -> Floats:
        """The chance of passing r0 and ct0, and then that of passing the hints, for each omega."""
        scheme = self._set(k=k, tau=tau, eta=eta, gamma2=gamma2, d=d)
        laws = secrets.for_rows(self._laws(tau, eta, d), scheme)
        r0 = all_pass(windows.r0_window(scheme, laws.cs2).failure(), N * k)
        ct0 = all_pass(hints.ct0_failure(scheme, laws), N * k)
        if r0 * ct0 < 1 / _MOST_ATTEMPTS:
            return np.zeros(1 + len(self._omegas))
        return np.append(r0 * ct0, np.cumsum(hints.weight_pmf(scheme, laws))[self._omegas])

    def _allowed(self, k: int, l: int, tau: int) -> Any:
        """Which sets of the grid are secure enough, and have a short enough public key."""

        def hides_key(eta: int) -> bool:
            cheaper = hardness.cheaper(*hardness.key_recovery(k, l, eta))
            return cheaper.block_size >= self._target.lwe.block_size

        allowed = self._over("eta", hides_key) & (self._key_bytes(k) <= self._limits.public_key)
        if not allowed.any() or hardness.challenge_bits(tau) < self._target.challenge_bits:
            return np.False_
        bounds = self._over("gamma1 gamma2 d", lambda *at: hardness.forgery_bounds(tau, *at))
        return allowed & (bounds <= self._largest_bounds(k, l)).all(axis=-1)

    def _key_bytes(self, k: int) -> Any:
        return self._over("d", lambda d: self._set(k=k, d=d).public_key_bytes)

    def points(self, k: int, l: int, tau: int) -> list[Point]:
        """Every set of the grid that is within the limits."""
        if not (allowed := self._allowed(k, l, tau)).any():
            return []

        def passes_z(eta: int, gamma1: int) -> float:
            scheme, laws = self._set(tau=tau, eta=eta, gamma1=gamma1), self._laws(tau, eta, 10)
            return all_pass(windows.z_window(scheme, None, laws.cs1).failure(), N * l)

        def of_allowed(table: Any) -> Any:
            return np.broadcast_to(table, allowed.shape + table.shape[len(_GRID) :])[allowed]

        def shortest(gamma1: int) -> int:
            return self._set(k=k, l=l, gamma1=gamma1, omega=1).signature_bytes

        # From here on there is a row for each allowed set, and a column for each omega.
        later = of_allowed(self._over("eta gamma2 d", lambda *at: self._later_checks(k, tau, *at)))
        hint = later[:, 1:]
        chance = (of_allowed(self._over("eta gamma1", passes_z)) * later[:, 0])[:, None] * hint
        size = of_allowed(self._over("gamma1", shortest))[:, None] + self._omegas - 1
        fits = size <= self._limits.signature
        fits &= chance * min(self._limits.attempts, _MOST_ATTEMPTS) >= 1 - 1e-12

        # The least omega that fits and rejects no more than the base's; else the most that fits.
        good = fits & (hint >= self._hint_share)
        most = fits.shape[1] - 1 - fits[:, ::-1].argmax(axis=1)
        column = np.where(good.any(axis=1), good.argmax(axis=1), most)
        at = np.flatnonzero(fits.any(axis=1)), column[fits.any(axis=1)]
        grid = of_allowed(self._over(" ".join(_GRID), lambda *fields: fields))[at[0]].tolist()
        costs = size[at], of_allowed(self._key_bytes(k))[at[0]], 1 / chance[at]
        return [
            Point(signature, key, attempts, (k, l, eta, tau, gamma1, gamma2, d, omega))
            for signature, key, attempts, (eta, gamma1, gamma2, d), omega in zip(
                *(each.tolist() for each in costs), grid, self._omegas[at[1]].tolist(), strict=True
            )
        ]


def _front(base: Scheme, points: list[Point]) -> list[Point]:
    """The points that can run, and that no other such point equals or beats in all three costs."""
    kept: list[Point] = []
    fewest: dict[int, float] = {}  # the attempts of what is kept, by the size of the public key
    for point in sorted(points):
        if any(key <= point.public_key and n <= point.attempts for key, n in fewest.items()):
            continue
        if point.runs_on(base):
            kept.append(point)
            fewest[point.public_key] = point.attempts
    return kept


def design(
    scheme: Scheme | str = "ML-DSA-44",
    *,
    security: Scheme | str | None = None,
    signature_bytes: int | None = None,
    public_key_bytes: int | None = None,
    mean_attempts: float | None = None,
    vary: Mapping[str, Iterable[int] | int] | None = None,
    progress: bool = True,
) -> Design:
    """The Pareto front of signature bytes, public key bytes and modelled mean attempts.

    The candidates are custom sets made from `scheme`, with beta = tau * eta so that none leaks.
    They are no weaker than `security` (default: `scheme`) in any estimate of `dl.theory.security`.
    The next three arguments are upper limits. `vary` gives some fields the only values that they
    may take, as in {"k": range(3, 7), "d": 13}. Of the values of omega that meet the limits, each
    set gets the least at which the hint check rejects no more often than it does in `scheme`, or
    else the largest. Ctrl-C raises a KeyboardInterrupt whose `partial` is the front so far.

    >>> front = design("ML-DSA-44", signature_bytes=2420, vary={"k": 4, "eta": 2, "d": 13})
    >>> front[-1]
    dl.scheme('ML-DSA-44')
    """
    base = schemes.scheme(scheme)
    attempts = math.inf if mean_attempts is None else real_number(mean_attempts, "mean_attempts")
    if not attempts >= 1:
        raise ValueError(f"mean_attempts must be at least 1, got {mean_attempts}")
    sizes = {"signature_bytes": signature_bytes, "public_key_bytes": public_key_bytes}
    signature, key = (math.inf if n is None else whole_number(n, w, 1) for w, n in sizes.items())
    limits = Limits(
        base if security is None else schemes.scheme(security), signature, key, attempts
    )
    values = space(base, limits.security, {} if vary is None else vary)
    search, total = _Search(base, values, limits), candidates(values)
    grids = list(product(values["k"], values["tau"], values["l"]))
    front: list[Point] = []
    searched = within = 0
    with (
        keeping(lambda _: Design(base, limits, tuple(front), searched, total, within)),
        _progress.progress(total, "Searching", show=progress) as advance,
    ):
        for k, tau, l in grids:
            if points := search.points(k, l, tau):
                front, within = _front(base, front + points), within + len(points)
            searched += total // len(grids)
            advance(total // len(grids))
    return Design(base, limits, tuple(front), searched, total, within)
