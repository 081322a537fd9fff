"""The main ratios: over the baseline and `cryptography`, and what Python and threads add."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from dilithium_lab.bench.bulk import Bulk
from dilithium_lab.bench.peers import ONE_SHOT, OURS, SCHEMES, SINGLE, FromPython
from dilithium_lab.bench.settings import Row, Settings
from dilithium_lab.core.binding.parts import thread_count
from dilithium_lab.timing.contest import Timings
from dilithium_lab.timing.tasks import Operation, Task

_OPERATIONS = {
    "keygen": "key generation",
    "sign": "sign, key expansion included",
    "verify": "verify, key expansion included",
    "sign_many": "sign_many, per signature",
    "verify_many": "verify_many, per signature",
}
_ONE_SCHEME, _ROUND2_SCHEME = "ML-DSA-65", "Dilithium3-R2"
_BULK_PER_OPERATION = {"avx512": 5.0, "avx2": 2.5, "neon": 1.5, "ref": 0.5}  # about half a second


class Ratio(NamedTuple):
    """The geometric mean of time(first) / time(second) over pairs; in µs, their difference."""

    target: str
    backend: str
    unit: str
    pairs: Sequence[tuple[Task, Task]]
    needs: str = ""  # if it cannot be run

    @property
    def tasks(self) -> list[Task]:
        return [] if self.needs else [task for pair in self.pairs for task in pair]

    def row(self, timings: Timings) -> Row:
        row = {"target": self.target, "backend": self.backend, "unit": self.unit}
        if self.needs:
            return row | {"measured": None, "note": f"not run: needs {self.needs}"}
        if self.unit == "µs":
            return row | {"measured": timings.difference(*self.pairs[0]), "note": None}
        powers = {task: (-1) ** n / len(self.pairs) for n, task in enumerate(self.tasks)}
        return row | {"measured": timings.product(powers), "note": None}


def singly(settings: Settings) -> Iterator[Ratio]:
    """Those whose tasks the sections `operations` and `peers` time too."""
    needs, best = "" if settings.baseline else "the baseline (make bench)", settings.backends[0]
    for backend in settings.backends:
        for name, what in list(_OPERATIONS.items())[: 3 if backend == "ref" else None]:
            pairs: list[tuple[Task, Task]] = [
                (baseline, Operation(name, scheme, "fastest", backend, hedged=True))
                for scheme in SCHEMES
                if (baseline := settings.baseline_for(name, scheme))
            ]
            yield Ratio(what, backend, "× faster than the baseline", pairs, needs)
    pairs = [
        (FromPython("cryptography", "sign", scheme), FromPython(OURS, "sign", scheme, best))
        for scheme in SCHEMES
    ]
    needs = "" if "cryptography" in settings.python_peers else "a cryptography with ML-DSA"
    yield Ratio("sign from Python", best, "× faster than cryptography", pairs, needs)
    for name in SINGLE:
        in_c = Operation(name, _ONE_SCHEME, "fastest", best)
        pairs = [(FromPython(ONE_SHOT, name, _ONE_SCHEME, best), in_c)]
        yield Ratio(f"Python's part of {name}, with the key object", best, "µs", pairs)


def _in_bulk(settings: Settings) -> Iterator[Ratio]:
    best = settings.backends[0]
    size = max(64, round(settings.operations * _BULK_PER_OPERATION[best]))
    bulk = partial(Bulk, backend=best, batch=size)
    for scheme in (_ONE_SCHEME, _ROUND2_SCHEME):
        pair = bulk("sign_many", scheme), bulk("simulate", scheme)
        yield Ratio(f"simulate, {size:,} of {scheme}", best, "× sign_many's rate", [pair])
    pair = bulk("sign_many", _ONE_SCHEME), bulk("sign_many", _ONE_SCHEME, threads=2)
    needs = "" if thread_count() > 1 else "two cores"
    yield Ratio(f"sign_many, {size:,} on two threads", best, "× one thread's rate", [pair], needs)


def rows(settings: Settings, timings: Timings) -> list[Row]:
    """`timings` are of `singly`. Whole simulations are timed here, in a few long rounds."""
    in_bulk = list(_in_bulk(settings))
    longer = settings.measure((task for ratio in in_bulk for task in ratio.tasks), rounds=2)
    return [one.row(timings) for one in singly(settings)] + [one.row(longer) for one in in_bulk]
