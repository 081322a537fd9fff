"""The sets that no other equals or beats in signature size, public key size and attempts."""

import bisect
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.designing.result import Point, scheme_of
from dilithium_lab.designing.space import FIELDS
from dilithium_lab.theory.secrets import Floats

# A Point, and its attempts if no omega were too small.
CANDIDATE = np.dtype(
    [
        ("signature", int),
        ("public_key", int),
        ("attempts", float),
        ("fields", int, len(FIELDS)),
        ("without_hints", float),
    ]
)


class Front:
    """Each candidate comes with one omega, or the front would hold every set many times over.

    With another omega it may still beat a set of the front, and then takes that one's place.
    `hint_passes(k, tau, eta, gamma2, d)` is the chance of passing the hints for each of `omegas`.
    """

    def __init__(self, base: Scheme, omegas: list[int], hint_passes: Callable[..., Floats]) -> None:
        self._base, self._omegas, self._hint_passes = base, omegas, hint_passes
        self._chosen: list[Point] = []
        self._rivals = np.zeros(0, CANDIDATE)  # those that might be unbeaten, with some omega

    def add(self, candidates: NDArray[np.void]) -> None:
        """Takes in more candidates. Only those that can run beat others."""
        if not len(candidates):
            return
        pool = np.concatenate([self._rivals, candidates])
        pool = pool[np.lexsort([pool[name] for name in ("attempts", "public_key", "signature")])]
        size, key, attempts, fewest = (
            pool[name].copy() for name in ("signature", "public_key", "attempts", "without_hints")
        )
        bare = size - pool["fields"][:, -1]
        chosen, unbeaten, rivals = [], np.ones(len(pool), bool), np.ones(len(pool), bool)
        while unbeaten[n := unbeaten.argmax()]:
            point = Point(int(size[n]), int(key[n]), float(attempts[n]), _fields(pool[n]))
            unbeaten[n] = False
            if scheme_of(self._base, point.fields):
                chosen.append(point)
                unbeaten &= (key < key[n]) | (attempts < attempts[n])
                rivals &= (key < key[n]) | (fewest <= attempts[n]) | (bare < size[n])
        self._chosen, self._rivals = chosen, pool[rivals]

    def _beating(self, point: Point) -> Iterator[Point]:
        """Each rival that is no larger, with the best omega for that."""
        pool = self._rivals
        for rival in pool[
            (pool["public_key"] <= point.public_key)
            & (pool["without_hints"] <= point.attempts)
            & (pool["signature"] - pool["fields"][:, -1] + self._omegas[0] <= point.signature)
        ]:
            k, _, eta, tau, _, gamma2, d, omega = fields = _fields(rival)
            bare = int(rival["signature"]) - omega
            fitting = bisect.bisect(self._omegas, point.signature - bare)
            passes = self._hint_passes(k, tau, eta, gamma2, d)[:fitting]
            if (fewest := float(rival["without_hints"])) <= point.attempts * passes.max():
                omega, attempts = self._omegas[passes.argmax()], fewest / float(passes.max())
                yield Point(bare + omega, int(rival["public_key"]), attempts, (*fields[:-1], omega))

    def points(self) -> tuple[Point, ...]:
        """The front, by rising signature size."""
        best = set()
        for point in self._chosen:
            able = (p for p in (point, *self._beating(point)) if scheme_of(self._base, p.fields))
            best.add(min(able, key=lambda each: (each.attempts, each)))
        return tuple(sorted(best))


def _fields(candidate: np.void) -> tuple[int, ...]:
    return tuple(candidate["fields"].tolist())
