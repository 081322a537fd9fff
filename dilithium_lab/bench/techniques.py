"""Each signing technique's gain over the `reference` strategy, on each back end."""

from collections.abc import Iterator
from typing import Any

from dilithium_lab.bench.settings import Row, Settings
from dilithium_lab.core.sets.beta import kind_on
from dilithium_lab.timing.tasks import Operation

_STRATEGIES = (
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

Techniques = dict[str, dict[str, Operation]]  # by name, then by back end


def _operations(scheme: str, settings: Settings) -> Techniques:
    """Those that can run. Portable-only techniques appear under `ref` alone."""
    arguments: dict[str, dict[str, Any]] = {
        name: {"strategy": name} for name in settings.strategies or _STRATEGIES
    }
    if not settings.strategies:
        arguments |= {name: {"strategy": "reference", **how} for name, how in _SCENARIOS.items()}
    arguments = {"reference": {"strategy": "reference"}, **arguments}
    techniques: Techniques = {}
    for name, how in arguments.items():
        for backend in settings.backends:
            try:
                operation = Operation("sign", scheme, backend=backend, **how)
            except ValueError:  # a default that this scheme rules out; the user's were checked
                continue
            if operation.configuration().backend == backend:
                techniques.setdefault(name, {})[backend] = operation
    return techniques


def rows(settings: Settings) -> Iterator[Row]:
    """One signature with the key's expansion, as in the papers, on half the usual messages."""
    for scheme in settings.schemes or ("ML-DSA-65",):
        techniques = _operations(scheme, settings)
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
