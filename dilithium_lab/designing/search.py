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
from numpy.typing import NDArray

from dilithium_lab import _progress, theory
from dilithium_lab._checks import real_number, whole_number
from dilithium_lab._partial import keeping
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.sets import lattices
from dilithium_lab.core.sets.strength import challenge_bits
from dilithium_lab.designing.front import CANDIDATE, Front
from dilithium_lab.designing.result import Design, Limits
from dilithium_lab.designing.space import Space, candidates, space, with_long_hash
from dilithium_lab.theory import hints, secrets, windows
from dilithium_lab.theory.secrets import Floats

_GRID = ("eta", "gamma1", "gamma2", "d")
_MOST_ATTEMPTS = 2**16  # no set that needs so many fits the mask counter
_ROUNDING = 1e-12


def _first_reaching(table: Floats, rows: NDArray[np.intp], wanted: Floats) -> NDArray[np.intp]:
    """A `searchsorted` in each of those rising rows, which stops at the last column."""
    found, last = np.zeros_like(rows), table.shape[1] - 1
    for bit in reversed(range(last.bit_length())):
        further = np.minimum(found + 2**bit, last)
        found = np.where(table[rows, further - 1] < wanted, further, found)
    return found


class _Search:
    def __init__(self, base: Scheme, values: Space, limits: Limits) -> None:
        self._base, self._values, self._limits = base, values, limits
        self._lwe_block, *self._sis_blocks = lattices.block_sizes(limits.security).values()
        self._omegas = np.array(values["omega"])
        self._hint_share = 1 - theory.loop(base).hint_rejection - _ROUNDING
        # The caches of one search. tau changes slowest, and then k.
        self._row = lru_cache(1024)(self._new_row)
        self._by_tau = lru_cache(1)(self._new_by_tau)
        self._by_k = lru_cache(1)(self._new_by_k)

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

    def _new_row(self, tau: int, eta: int, gamma2: int, d: int) -> hints.Row:
        scheme = self._set(tau=tau, eta=eta, gamma2=gamma2, d=d)
        return hints.Row.of(scheme, secrets.averaged_ct0(d, tau))

    def _new_by_tau(self, tau: int) -> tuple[Any, Any, Any]:
        """ln of the chances that a coefficient passes z, and r0 and ct0; and the two SIS bounds."""

        def z(eta: int, gamma1: int) -> float:
            scheme = self._set(tau=tau, eta=eta, gamma1=gamma1)
            return windows.z_window(scheme, None, secrets.averaged_cs(eta, tau)).failure()

        def r0(eta: int, gamma2: int) -> float:
            scheme = self._set(tau=tau, eta=eta, gamma2=gamma2)
            return windows.r0_window(scheme, secrets.averaged_cs(eta, tau)).failure()

        ct0 = self._over("eta gamma2 d", lambda *at: self._row(tau, *at).ct0_failure)
        return (
            np.log1p(-self._over("eta gamma1", z)),
            np.log1p(-self._over("eta gamma2", r0)) + np.log1p(-ct0),
            self._over("gamma1 gamma2 d", lambda *at: lattices.forgery_bounds(tau, *at)),
        )

    def hint_passes(self, k: int, tau: int, eta: int, gamma2: int, d: int) -> Floats:
        """The chance of passing the hint check, for each omega."""
        variance = secrets.averaged_energy_variance(k, tau)
        weights = hints.weight_pmf(k, [self._row(tau, eta, gamma2, d)], variance)
        passes = np.cumsum(weights[:N])[self._omegas]
        return np.where(passes > 1 - _ROUNDING, 1, passes)

    def _new_by_k(self, k: int, tau: int) -> Floats:
        """`hint_passes`: a row for each eta, gamma2 and d that pass r0 and ct0 often enough."""
        hopeful = N * k * self._by_tau(tau)[1].ravel() >= -math.log(_MOST_ATTEMPTS)
        table = np.zeros((len(hopeful), len(self._omegas)))
        for n, at in enumerate(product(*(self._values[name] for name in ("eta", "gamma2", "d")))):
            if hopeful[n]:
                table[n] = self.hint_passes(k, tau, *at)
        return table

    def _secure(self, k: int, l: int, tau: int) -> Any:
        """Which sets of the grid are secure enough."""

        def hides_key(eta: int) -> bool:
            return lattices.cheaper(*lattices.key_recovery(k, l, eta)).block_size >= self._lwe_block

        def easiness(bound: int) -> int:
            return -lattices.forgery(k, l, bound).block_size

        secure = self._over("eta", hides_key)
        if not secure.any() or challenge_bits(tau) < challenge_bits(self._limits.security.tau):
            return np.False_
        for n, block in enumerate(self._sis_blocks):
            bounds = self._by_tau(tau)[2][..., n]
            rising = [0, *sorted(set(bounds.ravel().tolist()))]
            too_easy = bisect.bisect(rising, -block, 1, key=easiness)
            secure = secure & (bounds <= rising[too_easy - 1])
        return secure

    def points(self, k: int, l: int, tau: int) -> NDArray[np.void]:
        """Every set of the grid that is within the limits, as a CANDIDATE."""
        limits, omegas = self._limits, self._omegas
        key = self._over("d", lambda d: self._set(k=k, d=d).public_key_bytes)
        if not (allowed := self._secure(k, l, tau) & (key <= limits.public_key)).any():
            return np.zeros(0, CANDIDATE)

        def of_allowed(table: Any) -> Any:
            return np.broadcast_to(table, allowed.shape)[allowed]

        def bare(gamma1: int) -> int:
            return self._set(k=k, l=l, gamma1=gamma1, omega=1).signature_bytes - 1

        z, later, _ = self._by_tau(tau)
        hint, rows = self._by_k(k, tau), of_allowed(np.arange(later.size).reshape(later.shape))
        chance = np.maximum(np.exp(N * of_allowed(l * z + k * later)), 0.5 / _MOST_ATTEMPTS)
        size = of_allowed(self._over("gamma1", bare))
        # The least omega that fits and rejects no more than the base's; else the most that fits.
        needed = (1 - _ROUNDING) / (chance * min(limits.attempts, _MOST_ATTEMPTS))
        most = np.searchsorted(omegas, limits.signature - size, "right") - 1
        column = np.minimum(_first_reaching(hint, rows, np.maximum(needed, self._hint_share)), most)
        fits = (most >= 0) & (hint[rows, column] >= needed)
        eta, gamma1, gamma2, d = (of_allowed(self._over(name, int))[fits] for name in _GRID)
        omega = omegas[column[fits]]
        found = np.zeros(len(omega), CANDIDATE)
        found["fields"] = np.stack(np.broadcast_arrays(k, l, eta, tau, gamma1, gamma2, d, omega), 1)
        found["signature"], found["public_key"] = size[fits] + omega, of_allowed(key)[fits]
        found["without_hints"] = 1 / chance[fits]
        found["attempts"] = found["without_hints"] / hint[rows, column][fits]
        return found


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
    They are no weaker than `security` (default: `scheme`) in any respect of `weaker_than`. If that
    needs a longer c_tilde, they are made from the published set of the same generation that has it.
    The next three arguments are upper limits. `vary` gives some fields the only values that they
    may take, as in {"k": range(3, 7), "d": 13}. docs/custom-parameters.md says how omega is chosen.
    Ctrl-C raises a KeyboardInterrupt whose `partial` is the front so far.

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
    base = with_long_hash(base, limits.security)
    values = space(base, limits.security, {} if vary is None else vary)
    search, total = _Search(base, values, limits), candidates(values)
    grids = list(product(values["tau"], values["k"], values["l"]))
    front = Front(base, values["omega"], search.hint_passes)
    searched = within = 0
    with (
        keeping(lambda _: Design(base, limits, front.points(), searched, total, within)),
        _progress.progress(total, "Searching", show=progress) as advance,
    ):
        for tau, k, l in grids:
            front.add(points := search.points(k, l, tau))
            searched, within = searched + total // len(grids), within + len(points)
            advance(total // len(grids))
    return Design(base, limits, front.points(), searched, total, within)
