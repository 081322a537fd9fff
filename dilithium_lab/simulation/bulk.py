"""`dl.attempts`: every attempt of many signatures, as arrays."""

from collections.abc import Iterable, Iterator

import numpy as np

from dilithium_lab.core.choices.variant import Rule
from dilithium_lab.core.loop.batch import ALWAYS, Batch, field
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.simulation.workload import DEFAULT_KEYS, Workload

_FIRST = 8  # signatures, from which the size of the next batch is learnt
_MOST = 1024
_BATCH_BYTES = 24 * 2**20


def _gathered(work: Workload, indices: range, names: list[str]) -> Batch:
    """Those signatures, or the first few if they take far too many attempts. The rows are sorted by
    signature and then by attempt."""
    rounds, size = [], 0
    for a in work.rounds(indices):
        rounds.append({name: a[name] for name in names})
        size += sum(values.nbytes for values in rounds[-1].values())
        if size > 2 * _BATCH_BYTES and len(indices) > 1:
            rounds.clear()
            return _gathered(work, indices[: len(indices) // 8 or 1], names)
    places = [values["signature"] - indices.start for values in rounds]
    lengths = np.bincount(np.concatenate(places))
    starts, total = np.cumsum(lengths) - lengths, int(lengths.sum())
    fields = {}
    for name, first in rounds[0].items():
        fields[name] = np.empty((total, *first.shape[1:]), first.dtype)
        for attempt, (values, place) in enumerate(zip(rounds, places, strict=True)):
            fields[name][starts[place] + attempt] = values[name]
    return Batch(work.scheme, fields)


def _batches(work: Workload, signatures: int, names: list[str]) -> Iterator[Batch]:
    start, size = 0, _FIRST
    while indices := range(start, min(start + size, signatures)):
        batch = _gathered(work, indices, names)
        made = int(batch["signature"][-1]) + 1 - start
        fitting = made * _BATCH_BYTES // sum(batch[name].nbytes for name in names)
        start, size = start + made, max(1, min(fitting, 16 * made, _MOST))
        yield batch


def attempts(
    scheme: Scheme | str,
    signatures: int | None = None,
    strategy: Rule | str | None = None,
    *,
    fields: Iterable[str] | str = (),
    seed: int = 0,
    keys: int = DEFAULT_KEYS,
    key: PrivateKey | None = None,
    messages: Iterable[bytes] | None = None,
    experimental: bool = False,
    backend: str | None = None,
) -> Iterator[Batch]:
    """Every attempt of the signatures that `dl.simulate` makes from the same arguments.

    Each `dl.Batch` has whole signatures, in order, and under 50 MB unless one needs more. It has
    "signature", "attempt" and "outcome", and the `fields`, which alone are computed.
    Signature i is under throwaway key i mod `keys`, unless you give your own `key`, which the
    values then give away. `messages` stands in for `signatures`.

    >>> batch = next(attempts("ML-DSA-44", 2, fields=("y", "cs1", "z"), seed=1))
    >>> batch["z"].shape[1:], np.array_equal(batch["z"], batch["y"] + batch["cs1"])
    ((4, 256), True)
    """
    work = Workload.of(
        scheme,
        strategy,
        seed=seed,
        keys=keys,
        backend=backend,
        key=key,
        messages=messages,
        experimental=experimental,
    )
    wanted = map(field, [fields] if isinstance(fields, str) else fields or ())
    return _batches(work, work.count(signatures), list(dict.fromkeys([*ALWAYS, *wanted])))
