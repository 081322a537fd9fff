"""The decoy tests, which need no model of the mask.

Signatures hide s1 if z is independent of c. Then the mask y = z - c s1 has the same law as its
decoy z - c' s1, for a fresh challenge c'. So for any f, d = f(y) - f(decoy) is symmetric about 0,
and sum(d) / sqrt(sum(d^2)) is about standard normal. The same holds for w0 = r0 + c s2. With a
uniform vector as the decoy of z itself, it tests whether z has the standard's law.

csrc/host/bias_decoys.c adds up the sums for many f. A test takes the largest of its sigmas.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.bias import statistic
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.probes import bias_sums
from dilithium_lab.core.probes.bias_sums import WITH_DECOYS, WITH_LAGS, WITH_SLOPES, Edge
from dilithium_lab.core.sets.parameters import Parameters
from dilithium_lab.simulation.tallies import Tally
from dilithium_lab.theory.secrets import Floats

Sums = NDArray[Any]  # the last axis has sum(d) and sum(d^2)
# A Poisson count with a mean of 100 or more is 5 sigma off with a chance below 2e-6. A sum of
# symmetric numbers over the root of their squares has at most 3.2 times the normal tail, at any
# count, which is also below 2e-6. The four tests on the edges so leave a fifth to those here.
FALSE_ALARM = 1e-5
_ALARM = FALSE_ALARM / 5 / 22  # for each test
_TAIL = 3.2  # times the normal one, at most
_MOST_DRAWN = 2048  # points of a curve
_FEATURES = (
    "is 2 or 3 modulo 4",
    "is a multiple of 3, 5, 7, 11 or 13",
    "is a multiple of a prime from 17 to 251",
    "lies in the outer half of its range",
    "lies in the outermost sixteenth of its range",
    "lies in the innermost sixteenth of its range",
)
_SHAPES = ("is high", "is large", "is odd", "is 2 or 3 modulo 4", "is 0", "points outwards")
_NORMS = ("has a high sum", "is long", "has a large coefficient")


class Evidence(NamedTuple):
    """What one test saw. If it fires, the signatures depend on its `secret`, where it has one."""

    test: str
    secret: str | None
    samples: int
    sigma: float
    threshold: float
    words: str = ""
    enough: bool = True
    curve: tuple[str, NDArray[Any], Floats] | None = None  # an axis, its places, and their sigmas

    @property
    def outcome(self) -> str:
        """Whether it fired. It is quiet only if it could have."""
        if not self.samples:
            return "no samples"
        if not self.enough:
            return "too few samples"
        return "fired" if abs(self.sigma) >= self.threshold else "quiet"


class _View(NamedTuple):
    """Sigmas in rows. `event` says, of a row and a place, what a positive one is too much of."""

    sigmas: Floats
    axis: str
    event: Callable[[int, Any], str]
    places: NDArray[Any] | None = None  # by default 0, 1, ...
    is_plain: bool = True  # one that is not speaks only if no other fires


def _sigmas(sums: Sums) -> Floats:
    return np.asarray(sums[..., 0] / np.sqrt(np.where(sums[..., 1], sums[..., 1], 1)))


def _windows(sums: Sums, axis: str, event: str, first: int = 0, step: int = 1) -> Iterator[_View]:
    """Runs of 1, 2, 4, ... cells, which overlap by half. A cell has `step` places."""

    def view(sums: Sums, width: int, stride: int) -> _View:
        def words(_: int, at: int) -> str:
            return event.format(at if width == 1 else f"{at} to {at + width - 1}")

        return _View(_sigmas(sums), axis, words, first + stride * np.arange(len(sums)))

    yield view(sums, step, step)
    while len(sums) > 1:
        pairs = sums[:-1] + sums[1:]
        yield view(pairs, 2 * step, step)
        sums, step = np.concatenate([pairs[::2], sums[len(sums) // 2 * 2 :]]), 2 * step


def _spectrum(sums: Sums, name: str, step: int = 1) -> _View:
    waves = np.fft.rfft(sums[:, 0]) / math.sqrt(max(sums[:, 1].sum(), 1) / 2)
    waves[-1] /= math.sqrt(2)  # it is real, and so has all of the variance in one part
    sizes = np.abs([waves.real[1:], waves.imag[1:]])
    # Where a decoy often equals its mask, the high frequencies have more than their share of noise.
    noise = np.median(sizes[:, len(waves) // 2 :]) / NormalDist().inv_cdf(0.75)
    return _View(
        sizes / max(1, noise),
        "frequency",
        lambda _, frequency: f"{name} follows a pattern with the period {1 / frequency:.4g}",
        np.fft.rfftfreq(len(sums), step)[1:],
    )


def _curve(axis: str, places: NDArray[Any], sigmas: Floats) -> tuple[str, NDArray[Any], Floats]:
    """Of a long one, the largest sigma in each stretch."""
    length = -(-len(sigmas) // _MOST_DRAWN)
    stretches = np.pad(np.abs(sigmas), (0, -len(sigmas) % length)).reshape(-1, length)
    shown = np.arange(0, len(sigmas), length) + stretches.argmax(axis=1)
    return axis, places[shown], sigmas[shown]


def _at(name: str, place: int) -> str:
    return f"{name}[{place // N}, {place % N}]"


class _Side:
    """The views of z and y, or of r0 and w0. `against` is "decoy" for a mask, or "uniform"."""

    def __init__(self, scheme: Parameters, edge: Edge, tally: Tally, against: str) -> None:
        self._edge, self._tally, self._against = edge, tally, against
        self._step = 2 ** bias_sums.bin_bits(scheme, edge, against)
        self.name = edge.mask if against == "decoy" else edge.name

    def _table(self, *words: str) -> Sums:
        return self._tally[" ".join([self._edge.name, *words])]

    def _polynomial(self, name: str, number: int) -> str:
        return f"{name}[{number}]" if number < self._edge.polynomials else name

    def values(self) -> Iterator[_View]:
        sums, step = self._table(self._against, "values"), self._step
        event = f"a coefficient of {self.name} is {{}}"
        yield from _windows(sums, "value", event, 1 - len(sums) // 2 * step, step)
        if self._against == "uniform":
            yield _spectrum(sums, self.name, step)._replace(is_plain=False)

    def lattices(self) -> Iterator[_View]:
        sums = self._table("residues")
        yield _spectrum(sums, self.name)
        event = f"a coefficient of {self.name} is {{}} modulo {len(sums):,}"
        yield _View(_sigmas(sums), "residue", lambda _, residue: event.format(residue))

    def positions(self) -> Iterator[_View]:
        def view(sums: Sums, axis: str, which: Callable[[int], str]) -> _View:
            def event(row: int, place: int) -> str:
                bit = row - len(_FEATURES)
                said = _FEATURES[row] if bit < 0 else f"less 1 has bit {bit} set"
                return f"{which(place)} {said}"

            return _View(_sigmas(sums), axis, event)

        sums, name = self._table(self._against, "bits"), self.name
        yield view(sums, "position", partial(_at, name))
        sums = sums.reshape(len(sums), -1, N, 2)
        yield view(sums.sum(axis=1), "position in each polynomial", f"{name}[:, {{}}]".format)
        yield view(sums.sum(axis=2), "polynomial", f"a coefficient of {name}[{{}}]".format)

    def links(self) -> Iterator[_View]:
        def total(row: int, subset: int) -> str:
            terms = " + ".join(
                f"{name}[{i}]" for i in range(subset.bit_length()) if subset >> i & 1
            )
            return f"the sum of all of {terms} is odd" if row else f"{terms} has odd coefficients"

        name, lags = self.name, self._table(self._against, "lags")
        agree = f"coefficients of {name} at a distance of {{1}} agree in bit {{0}}"
        yield _View(_sigmas(lags), "distance", agree.format, 1 + np.arange(lags.shape[1]))
        yield _View(_sigmas(self._table(self._against, "sums")), "subset of polynomials", total)
        if self._against == "decoy":
            twins = f"coefficients of {name} at a distance of {{}} have the same size"
            yield from _windows(self._table("twins"), "distance", twins)

    def slope(self) -> Iterator[_View]:
        def event(_: int, i: int) -> str:
            return f"{self._polynomial(self._edge.name, i)} leans the way that the key moved it"

        yield _View(_sigmas(self._table("slopes")), "polynomial, and then all", event)

    def selection(self) -> Iterator[_View]:
        """Challenges may be selected by what is public: by c itself, or by c t0. That spills over
        into c s, by at most about 1 / 128 of the squared sigmas, which is allowed for."""
        public = np.append(_sigmas(self._tally["challenges"][0]), _sigmas(self._tally["ct0"]))
        spread = math.sqrt(1 + max((public**2 - 1).sum(), 0) / 128)
        name = "(c*s1)" if self._edge.name == "z" else "(-c*s2)"
        yield _View(
            _sigmas(self._table("shifts")) / spread,
            "position",
            lambda row, place: f"{_at(name, place)} {_SHAPES[row]}",
        )
        yield _View(
            _sigmas(self._table("norms")) / spread,
            "polynomial, and then all",
            lambda row, i: f"{self._polynomial(name, i)} {_NORMS[row]}",
        )

    def repeats(self) -> Evidence:
        """No two masks are alike by chance, so one repeat is enough."""
        marks = self._tally.get(f"{self._edge.name} marks", np.zeros((0, 1), np.int64))
        marks = marks[marks[:, 0] != 0]
        repeated = np.ones(marks.size, bool)
        repeated[np.unique(marks, return_index=True)[1]] = False
        so_far = np.sqrt(np.cumsum(repeated)[marks.shape[1] - 1 :: marks.shape[1]])
        words = (
            f"{repeated.sum():,} polynomials of {self.name} repeat an earlier one, or part of it"
        )
        sigma = float(so_far[-1]) if len(marks) else math.nan
        curve = _curve("signatures", np.arange(len(marks)), so_far) if sigma > 0 else None
        test, secret = f"{self.name}: repeats", self._edge.secret
        return Evidence(test, secret, len(marks), sigma, 1.0, words, curve=curve)


def _strongest(test: str, secret: str | None, samples: int, views: Iterable[_View]) -> Evidence:
    """`views` is not read without samples. Only a test that fires keeps its curve, which would
    otherwise tell more of the key than the signatures do."""
    if not samples:
        return Evidence(test, secret, 0, math.nan, math.nan)
    views = list(views)
    threshold = -NormalDist().inv_cdf(_ALARM / (2 * _TAIL * sum(v.sigmas.size for v in views)))
    peaks = [float(np.abs(view.sigmas).max()) for view in views]
    ranks = [(v.is_plain and peak >= threshold, peak) for v, peak in zip(views, peaks, strict=True)]
    view = views[ranks.index(max(ranks))]
    sigmas = np.atleast_2d(view.sigmas)
    sizes = np.abs(sigmas)
    found = Evidence(test, secret, samples, float(sigmas.flat[sizes.argmax()]), threshold)
    if abs(found.sigma) < threshold:
        return found._replace(enough=samples >= threshold**2)
    # Of places that are as good as tied, the first: a period, say, and not one of its harmonics.
    tied = sizes >= max(0.9 * sizes.max(), threshold)
    column = int(tied.any(axis=0).argmax())
    row = int(sizes[:, column].argmax())
    places = np.arange(sigmas.shape[1]) if view.places is None else view.places
    often = "more often" if sigmas[row, column] > 0 else "less often"
    than = "with a decoy challenge" if secret else "in the standard"
    words = f"{view.event(row, places[column].item())} {often} than {than}"
    return found._replace(words=words, curve=_curve(view.axis, places, sigmas[row]))


def count(tally: Tally, name: str) -> int:
    """One of a tally's counts of signatures."""
    return int(np.sum(tally.get(name, 0)))


def findings(scheme: Parameters, tally: Tally) -> Iterator[Evidence]:
    """One for each test, whether or not the tally has its tables."""

    def challenges() -> Iterator[_View]:
        for row, said in enumerate(("high", "nonzero")):
            yield from _windows(tally["challenges"][row], "position", f"c is {said} at {{}}")

    seen = dict.fromkeys(("values", "lattices", "positions", "selection"), WITH_DECOYS)
    seen |= {"links": WITH_LAGS, "slope": WITH_SLOPES}
    for edge in bias_sums.edges_of(scheme):
        value, mask = (_Side(scheme, edge, tally, against) for against in ("uniform", "decoy"))
        for side, secret, tests in (
            (value, None, ("values", "positions", "links")),
            (mask, edge.secret, tuple(seen)),
        ):
            for test in tests:
                samples = count(
                    tally, WITH_DECOYS if (side.name, test) == ("y", "links") else seen[test]
                )
                yield _strongest(f"{side.name}: {test}", secret, samples, getattr(side, test)())
        yield mask.repeats()
    yield _strongest("c: positions", None, count(tally, WITH_DECOYS), challenges())
    if statistic.TABLE in tally:
        view = _View(_sigmas(statistic.sums(tally)), "entry", "statistic(y)[{1}] is high".format)
        yield _strongest("y: statistic", "s1", count(tally, statistic.SAMPLES), [view])
