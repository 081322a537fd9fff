"""`dl.attempts`: every attempt of many signatures, as arrays."""

from collections.abc import Iterable, Iterator

import numpy as np

from dilithium_lab.core.choices.variant import Rule
from dilithium_lab.core.loop.batch import ALWAYS, Array, Batch, field
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.simulation.run import Run
from dilithium_lab.simulation.workload import DEFAULT_KEYS, Workload

_FIRST = 8  # signatures, from which the size of the next batch is learnt
_MOST = 1024  # keys that are held at once
_BATCH_BYTES = 24 * 2**20


def _joined(parts: list[dict[str, Array]]) -> dict[str, Array]:
    """Their rows by signature. Each one's attempts stay in order. It empties the parts."""
    order = np.argsort(np.concatenate([part["signature"] for part in parts]), kind="stable")
    return {name: np.concatenate([p.pop(name) for p in parts])[order] for name in list(parts[0])}


def _batches(work: Workload, signatures: int, names: list[str]) -> Iterator[Batch]:
    start, size, most = 0, _FIRST, _MOST * (8 if work.keys <= _MOST else 1)
    while indices := range(start, min(start + size, signatures)):
        parts, held, unfinished = [], 0, 0
        for a in work.rounds(indices):
            parts.append({name: a.computed(name) for name in names})
            held += sum(values.nbytes for values in parts[-1].values())
            if held > 2 * _BATCH_BYTES and len(indices) > 1:  # far too many attempts
                size = len(indices) // 8 or 1
                break
            unfinished += int(np.sum(a["_attempt"] == 0)) - len(a.accepted())
            if not unfinished:
                batch = Batch(work.scheme, _joined(parts) if parts[1:] else parts[0])
                made = int(batch["signature"][-1]) + 1 - start
                was_cut = made < len(indices) and held <= _BATCH_BYTES  # by the driver itself
                fitting = most if was_cut else made * _BATCH_BYTES // held
                size = max(1, min(fitting, 16 * len(indices), most))
                start, parts, held = start + made, [], 0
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
    run = Run(
        seed=seed, keys=keys, key=key, messages=messages, experimental=experimental, backend=backend
    )
    work = run.workload(scheme, strategy)
    wanted = map(field, [fields] if isinstance(fields, str) else fields or ())
    return _batches(work, work.count(signatures), list(dict.fromkeys([*ALWAYS, *wanted])))
