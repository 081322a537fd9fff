"""The tables of `dilithium-lab bench`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import product
from typing import Any

from dilithium_lab._names import choose
from dilithium_lab._partial import keeping
from dilithium_lab.bench import targets
from dilithium_lab.bench.bulk import WAYS, Bulk
from dilithium_lab.bench.peers import BASELINE, OURS, SCHEMES, SINGLE, FromPython
from dilithium_lab.bench.report import SECTIONS, Report
from dilithium_lab.bench.settings import Row, Settings
from dilithium_lab.core.choices.strategies import CHOICES
from dilithium_lab.core.probes.stopwatch import STAGES, kernel_names
from dilithium_lab.core.sets.beta import kind_on
from dilithium_lab.results.statistics import Estimate
from dilithium_lab.timing import profiles
from dilithium_lab.timing.contest import Timings
from dilithium_lab.timing.tasks import OPERATIONS, Kernel, Operation, Task

PERCENTILES = (50, 90, 99)
_CALLS = 3  # of each of WAYS, in each process
_PRODUCT_KERNELS = ("prepare-s", "multiply-s")
_TECHNIQUES = (
    "early_exit=polynomial",
    "early-eval",
    "r0-first",
    "pspm",
    "product=pspm64",
    "pspm-tee",
    "pspm-tee-ntt",
    "product=schoolbook",
    "product=small-ntt",
    "product=kronecker",
    "reduction=tailored",
    "schedule=lanes",
    "fastest",
    "tail-reuse",
    "tail-reuse,cache=sum",
    "prefix-reuse",
    "nonce=prefix,order=z",
    "tail-reuse-z-first",
    "p=0.5",
    "sigma=25",
    "build=plain",
    "low-memory",
    "minimal-memory",
)
# Ravi et al.'s Scenarios 2 and 3, under `reference`.
_SCENARIOS: dict[str, dict[str, Any]] = {
    "key expanded once": {"scenario": 2},
    "key expanded once, packed": {"scenario": 2, "packed": True},
    "pool, online part": {"scenario": 3},
    "packed pool, online part": {"scenario": 3, "packed": True},
}

Contender = tuple[Row, Task, Task | None]  # its labels, itself, and what it is compared with


def run(sections: Iterable[str], settings: Settings) -> Report:
    """Those sections, or all if none is named. The first three share one measurement, and agree."""
    wanted = {choose(name, SECTIONS, "section") for name in sections} or set(SECTIONS)
    in_c = list(_in_c(settings)) if "operations" in wanted else []
    from_python = list(_from_python(settings)) if "peers" in wanted else []
    ratios = targets.singly(settings) if "targets" in wanted else ()
    tasks = [task for _, task, _ in in_c + from_python]
    timings = settings.measure(tasks + [task for ratio in ratios for task in ratio.tasks])
    makers: dict[str, Callable[[Settings], Iterable[Row]]] = {
        "targets": lambda _: targets.rows(settings, timings),
        "operations": lambda _: (_timed_row(contender, timings) for contender in in_c),
        "peers": lambda _: (_timed_row(contender, timings) for contender in from_python),
        "strategies": _technique_rows,
        "kernels": _kernel_rows,
        "stages": _stage_rows,
        "lanes": _lane_rows,
        "attempts": _attempt_rows,
    }
    report = Report(settings)
    with keeping(lambda _: report if report.sections else None):
        for name in (name for name in SECTIONS if name in wanted):
            report.sections[name] = list(makers[name](settings))
    return report


def _ours(name: str, scheme: str, settings: Settings) -> Iterator[tuple[Row, Operation]]:
    """An operation under each strategy and back end, once for each back end that really runs."""
    for strategy in settings.strategies or ("fastest",):
        asked = (Operation(name, scheme, strategy, backend) for backend in settings.backends)
        for backend in dict.fromkeys(operation.configuration().backend for operation in asked):
            labels = {"scheme": scheme, "operation": name, "strategy": strategy, "backend": backend}
            yield labels, Operation(name, scheme, strategy, backend, hedged=True)


def _in_c(settings: Settings) -> Iterator[Contender]:
    for scheme, name in product(settings.schemes or SCHEMES, OPERATIONS):
        baseline = settings.baseline_for(name, scheme)
        if baseline and name in SINGLE:
            labels = {"scheme": scheme, "operation": name, "strategy": BASELINE, "backend": "avx2"}
            yield labels, baseline, baseline
        for labels, operation in _ours(name, scheme, settings):
            # Portable C has one lane, so its batches say little and take long.
            if name in SINGLE or labels["backend"] != "ref" or settings.backends == ("ref",):
                yield labels, operation, baseline


def _from_python(settings: Settings) -> Iterator[Contender]:
    for scheme, name in product(settings.schemes or SCHEMES, SINGLE):
        others = settings.python_peers if scheme in SCHEMES else {}
        yardstick = FromPython("cryptography", name, scheme) if "cryptography" in others else None
        best, labels = settings.backends[0], {"scheme": scheme, "operation": name}
        ours = FromPython(OURS, name, scheme, best)
        yield labels | {"library": f"{OURS} ({best})"}, ours, yardstick
        for library, version in others.items():
            task = FromPython(library, name, scheme)
            yield labels | {"library": f"{library} {version}"}, task, yardstick


def _timed_row(contender: Contender, timings: Timings) -> Row:
    labels, task, yardstick = contender
    samples, single = timings.samples(task), labels["operation"] in SINGLE
    row: Row = labels | {"samples": samples, "mean_us": timings.mean(task)}
    for percent in PERCENTILES:
        # A batch has no latency of its own, and a percentile needs ten samples beyond it.
        known = single and samples * (100 - percent) >= 1000
        row[f"p{percent}_us"] = timings.percentile(task, percent) if known else None
    return row | {"speedup": yardstick and timings.ratio(yardstick, task)}


def _techniques(scheme: str, settings: Settings) -> dict[str, dict[str, Operation]]:
    """Those that can run, by name and back end. Portable-only ones appear under `ref` alone."""
    names = "reference", *(settings.strategies or (*_TECHNIQUES, *_SCENARIOS))
    techniques: dict[str, dict[str, Operation]] = {}
    for name, backend in product(names, settings.backends):
        strategy, how = ("reference", _SCENARIOS[name]) if name in _SCENARIOS else (name, {})
        with suppress(ValueError):  # a default that this scheme rules out; the user's were checked
            operation = Operation("sign", scheme, strategy, backend, **how)
            if operation.configuration().backend == backend:
                techniques.setdefault(name, {})[backend] = operation
    return techniques


def _technique_rows(settings: Settings) -> Iterator[Row]:
    """One signature with the key's expansion, as in the papers, on half the usual messages."""
    for scheme in settings.schemes or ("ML-DSA-65",):
        techniques = _techniques(scheme, settings)
        tasks = [task for by_backend in techniques.values() for task in by_backend.values()]
        timings, reference = settings.measure(tasks, share=0.5), techniques["reference"]
        for name, by_backend in techniques.items():
            first = next(iter(by_backend.values()))
            config = first.configuration()
            kind = kind_on(config.scheme, "compatible" if first.pool else config.strategy.kind)
            row: Row = {"scheme": scheme, "technique": name, "kind": kind}
            for backend in settings.backends:
                operation = by_backend.get(backend)
                row[f"{backend}_us"] = operation and timings.mean(operation)
                row[f"{backend}_gain"] = operation and timings.ratio(reference[backend], operation)
            yield row


def _kernel_variants(settings: Settings) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """A label, a kernel, and further arguments for it."""
    usual = [name for name in kernel_names() if not name.endswith(("-s1", "-s2"))]
    methods = [f"product={method}" for method in CHOICES["product"]]
    for name in settings.kernels or usual:
        if name.startswith(_PRODUCT_KERNELS):
            for strategy in settings.strategies or methods:
                yield f"{name}, {strategy}", name, {"strategy": strategy}
        elif name.endswith("tailored"):
            yield name, name, {"ifma": False}
            yield f"{name}, IFMA", name, {"ifma": True}
        else:
            yield name, name, {}


def _kernel_rows(settings: Settings) -> list[Row]:
    tasks: dict[tuple[str, str], dict[str, Kernel]] = {}
    for scheme in settings.schemes or ("ML-DSA-65",):
        for (label, name, how), backend in product(_kernel_variants(settings), settings.backends):
            if backend == "avx512" or not how.get("ifma"):
                kernel = Kernel(name, scheme, backend, **how)
                if kernel.available:
                    tasks.setdefault((scheme, label), {})[backend] = kernel
    timings = settings.measure([k for row in tasks.values() for k in row.values()], share=0.5)

    def nanoseconds(kernel: Kernel | None) -> Estimate | None:
        return Estimate(*(1000 * value for value in timings.mean(kernel))) if kernel else None

    return [
        {"scheme": scheme, "kernel": label}
        | {f"{backend}_ns": nanoseconds(kernels.get(backend)) for backend in settings.backends}
        for (scheme, label), kernels in tasks.items()
    ]


def _stage_rows(settings: Settings) -> Iterator[Row]:
    for scheme, name in product(settings.schemes or ("ML-DSA-65",), ("sign", "sign_many")):
        for labels, operation in _ours(name, scheme, settings):
            times = profiles.stage_times(operation, max(1, settings.operations // 4), settings.seed)
            if total := sum(times.values()):
                shares = {f"{stage}_percent": 100 * times[stage] / total for stage in STAGES}
                yield labels | {"mean_us": total} | shares


def _lane_rows(settings: Settings) -> Iterable[Row]:
    rows: dict[tuple[str, ...], Row] = {}
    count = max(1, settings.operations // 4)
    for scheme, name in product(settings.schemes or SCHEMES, OPERATIONS):
        for labels, operation in _ours(name, scheme, settings):
            if (backend := labels["backend"]) != "ref":
                repeatable = Operation(name, scheme, operation.strategy, backend)
                share = profiles.lanes_in_use(repeatable, count, settings.seed)
                del labels["operation"]
                row = rows.setdefault(tuple(labels.values()), labels)
                row[f"{name}_percent"] = share and 100 * share
    return rows.values()


def _attempt_rows(settings: Settings) -> Iterator[Row]:
    backend = settings.backends[0]
    for scheme in settings.schemes or SCHEMES:
        ways = [Bulk(way, scheme, backend, settings.operations, per_attempt=True) for way in WAYS]
        timings = settings.measure(ways, share=_CALLS, rounds=_CALLS)
        for task in ways:
            costs = {"mean_us": timings.mean(task), "cost": timings.ratio(task, ways[0])}
            yield {"scheme": scheme, "way": task.way, "backend": backend} | costs
