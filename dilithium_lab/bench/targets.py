"""The project's targets for speed, each beside what was measured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from dilithium_lab.bench.interface import Bulk, OneShot
from dilithium_lab.bench.peers import OURS, SCHEMES, Baseline, FromPython
from dilithium_lab.bench.settings import Settings, Table
from dilithium_lab.core.binding.native import lib
from dilithium_lab.core.binding.parts import available_cores
from dilithium_lab.results.statistics import Estimate
from dilithium_lab.timing.contest import Timings
from dilithium_lab.timing.tasks import Operation, Task

_OPERATIONS = {
    "keygen": "key generation",
    "sign": "sign, key expansion included",
    "verify": "verify, key expansion included",
    "sign_many": "sign_many, per signature",
    "verify_many": "verify_many, per signature",
}
# Times faster than the baseline, in that order. What 512 bits gain depends on the CPU.
_ON_ZEN = {
    lib.DL_BACKEND_AVX512_ZEN4: (2.4, 2.7, 2.6, 5.0, 7.0),
    lib.DL_BACKEND_AVX512_ZEN5: (3.1, 3.5, 3.2, 7.0, 7.0),
}
_OVER_BASELINE = {
    "avx512": _ON_ZEN.get(lib.dl_best_backend(), (2.8, 3.2, 3.1, 6.0, 7.0)),
    "avx2": (1.3, 1.65, 1.45, 2.8),
}
_ONE_SCHEME, _ROUND2_SCHEME = "ML-DSA-65", "Dilithium3-R2"
_BULK_PER_OPERATION = {"avx512": 5.0, "avx2": 2.5, "neon": 1.5, "ref": 0.5}  # about half a second


@dataclass(frozen=True)
class Target:
    """A limit on the geometric mean of time(first) / time(second) over pairs of tasks.

    With `difference` it is on time(first) - time(second) for one pair. `missing` says why there
    are no pairs.
    """

    what: str
    backend: str
    unit: str
    limit: float
    pairs: Sequence[tuple[Task, Task]]
    missing: str = ""
    at_most: bool = False
    difference: bool = False

    def measured(self, timings: Timings) -> Estimate:
        if self.difference:
            return timings.difference(*self.pairs[0])
        power = 1 / len(self.pairs)
        powers = {first: power for first, _ in self.pairs}
        return timings.product(powers | {second: -power for _, second in self.pairs})

    def verdict(self, measured: Estimate) -> str:
        """Whether the whole interval lies on one side of the limit."""
        if measured.low <= self.limit <= measured.high:
            return "too close to call"
        return "met" if (measured.value < self.limit) == self.at_most else "missed"

    def row(self, timings: Timings) -> dict[str, Any]:
        measured = None if self.missing else self.measured(timings)
        return {
            "target": self.what,
            "backend": self.backend,
            "unit": self.unit,
            "at_least": None if self.at_most else self.limit,
            "at_most": self.limit if self.at_most else None,
            "measured": measured,
            "verdict": f"not run: {self.missing}" if measured is None else self.verdict(measured),
        }


def baseline_for(name: str, scheme: str, settings: Settings) -> Baseline | None:
    """What an operation is compared with. The baseline has no batches, and only ML-DSA."""
    if settings.baseline is None or scheme not in SCHEMES:
        return None
    return Baseline(name.removesuffix("_many"), scheme, settings.baseline)


def _against_baseline(settings: Settings) -> Iterator[Target]:
    def pairs(name: str, backend: str) -> tuple[list[tuple[Task, Task]], str]:
        if backend not in settings.backends:
            return [], f"needs the {backend} back end"
        found: list[tuple[Task, Task]] = [
            (baseline, Operation(name, scheme, "fastest", backend, hedged=True))
            for scheme in SCHEMES
            if (baseline := baseline_for(name, scheme, settings))
        ]
        return found, "" if found else "needs the baseline (make bench)"

    for backend, limits in _OVER_BASELINE.items():
        for (name, what), limit in zip(_OPERATIONS.items(), limits, strict=False):
            yield Target(what, backend, "× faster than the baseline", limit, *pairs(name, backend))
    portable, missing = pairs("sign", "ref")
    slower = [(ours, baseline) for baseline, ours in portable]
    what = _OPERATIONS["sign"]
    yield Target(what, "ref", "× the baseline's time", 2.0, slower, missing, at_most=True)


def _from_python(settings: Settings) -> Iterator[Target]:
    best = settings.backends[0]
    pairs: list[tuple[Task, Task]] = [
        (FromPython("cryptography", "sign", scheme), FromPython(OURS, "sign", scheme, best))
        for scheme in SCHEMES
    ]
    missing = "" if best == "avx512" else "needs the avx512 back end"
    if "cryptography" not in settings.python_peers:
        missing = "needs a cryptography with ML-DSA"
    yield Target("sign from Python", "avx512", "× faster than cryptography", 2.5, pairs, missing)
    for name in ("keygen", "sign", "verify"):
        pair = OneShot(name, _ONE_SCHEME, best), Operation(name, _ONE_SCHEME, "fastest", best)
        what = f"Python's part of {name}, with the key object"
        yield Target(what, best, "µs", 2.0, [pair], at_most=True, difference=True)


def _in_bulk(settings: Settings) -> Iterator[Target]:
    best = settings.backends[0]
    size = max(64, round(settings.operations * _BULK_PER_OPERATION[best]))
    bulk = partial(Bulk, backend=best, batch=size)
    for scheme in (_ONE_SCHEME, _ROUND2_SCHEME):
        pair = bulk("sign_many", scheme), bulk("simulate", scheme)
        yield Target(f"simulate, {size:,} of {scheme}", best, "× sign_many's rate", 1.15, [pair])
    pair = bulk("sign_many", _ONE_SCHEME), bulk("sign_many", _ONE_SCHEME, threads=2)
    missing = "" if available_cores() > 1 else "needs two cores"
    yield Target(
        f"sign_many, {size:,} on two threads", best, "× one thread's rate", 1.85, [pair], missing
    )


def _tasks_of(targets: list[Target]) -> list[Task]:
    return [task for one in targets if not one.missing for pair in one.pairs for task in pair]


def tasks(settings: Settings) -> list[Task]:
    """What `table` needs to find in its timings."""
    return _tasks_of([*_against_baseline(settings), *_from_python(settings)])


def table(settings: Settings, timings: Timings) -> Table:
    """Every target. Those that take whole simulations are timed here, in a few long rounds."""
    rows = [one.row(timings) for one in (*_against_baseline(settings), *_from_python(settings))]
    in_bulk = list(_in_bulk(settings))
    long_timings = settings.measure(_tasks_of(in_bulk), rounds=2)
    rows += [one.row(long_timings) for one in in_bulk]
    title = "Targets (ratios to peers are geometric means over ML-DSA-44, 65 and 87)"
    return Table("targets", title, rows)
