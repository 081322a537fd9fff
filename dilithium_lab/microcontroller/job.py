"""What the firmware is asked to do, as C source, and the bytes that it must arrive at."""

import hashlib
import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from dilithium_lab.core.binding.errors import AttemptsExceeded
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.probes import embedded
from dilithium_lab.simulation.workload import Workload

MATRICES = ("stream", "flash", "signature")  # where the streaming code takes A from

ADDED_BLOCKS = 16  # of SHAKE256, to the message that is refused

_PROFILED_ATTEMPTS = 24  # at least, in the signatures that are measured stage by stage
_WHOLE_SIGNATURES = 2
_LONGEST = 8  # attempts; a longer signature would take time and show nothing new
_POOLED_SIGNATURES = 6  # profiled; a pool's attempts cannot be chosen by the message


@dataclass(frozen=True)
class FirmwareJob:
    """A throwaway key, messages, and the host's signatures. The first `profiled` go by stage.

    A streaming strategy also makes the signature `sliced` in slices, from its `mu`.
    """

    config: Configuration
    key: PrivateKey
    messages: list[bytes]
    signatures: list[bytes]
    profiled: int
    pool_entries: int = 0
    pool_seed: bytes | None = None
    sliced: int = 0
    mu: bytes = b""
    matrix: str = "stream"
    from_seed: bool = False


def plain_job(workload: Workload) -> FirmwareJob:
    """The workload's first short signatures. A trace always runs the full-memory loop."""
    key = workload.key(0)
    signer = key.signer(workload.strategy, experimental=True, max_attempts=_LONGEST)
    messages, traces = [], []
    attempts = profiled = 0
    for message in map(workload.message, itertools.count()):
        try:
            traces.append(signer.trace(message))
        except AttemptsExceeded:
            continue
        messages.append(message)
        if attempts < _PROFILED_ATTEMPTS:
            attempts, profiled = attempts + len(traces[-1]), profiled + 1
        if len(messages) == profiled + _WHOLE_SIGNATURES:
            break
    # The shortest that is resumed at all, since resuming takes time too.
    sliced = min(range(len(traces)), key=lambda n: (len(traces[n]) < 2, len(traces[n])))
    signatures, mu = [each.signature for each in traces], key.public_key().mu(messages[sliced])
    return FirmwareJob(workload.config, key, messages, signatures, profiled, sliced=sliced, mu=mu)


def pooled_job(workload: Workload) -> FirmwareJob:
    """Signatures from about the smallest pool that does not run out."""
    key = workload.key(0)
    signer = key.signer(workload.strategy, experimental=True)
    messages = [workload.message(n) for n in range(_POOLED_SIGNATURES + _WHOLE_SIGNATURES)]
    seed = hashlib.shake_256(workload.prefix).digest(64)
    for entries in range(_PROFILED_ATTEMPTS + 8, 400, 4):
        if signatures := embedded.sign_from_seeded_pool(signer, entries, seed, messages):
            return FirmwareJob(
                workload.config, key, messages, signatures, _POOLED_SIGNATURES, entries, seed
            )
    raise ValueError(
        f"{workload.scheme.name} takes too many attempts for a pool on the emulated board"
    )


def _array(values: Iterable[int] | None, kind: str = "uint8_t") -> str:
    items = ",".join(map(str, values or ()))
    return f"(const {kind}[]){{{items}}}" if items else "NULL"


def _struct(fields: Mapping[str, object]) -> str:
    return "{" + ",\n".join(f".{name} = {value}" for name, value in fields.items()) + "}"


def source(job: FirmwareJob, fence_bytes: int, kernel_table: str) -> str:
    """The definition of `job` in csrc/cortexm/harness.h."""
    config, prefix = job.config, job.config.empty_prefix
    strategy, edge_weights = embedded.strategy_fields(config)
    public_key = job.key.public_key().public_bytes_raw()
    stored = embedded.stored_matrix(config.scheme, public_key) if job.matrix == "flash" else None

    def message(data: bytes) -> str:
        return f"{{{_array(prefix)}, {len(prefix)}, {_array(data)}, {len(data)}, 0}}"

    fields = {
        "params": _struct(embedded.params_fields(config.scheme)),
        "strategy": _struct({**strategy, "edge_weights": _array(edge_weights, "uint32_t")}),
        "kernels": "NULL" if config.streams else f"&{kernel_table}",
        "seed": _array(job.key.private_bytes_raw()),
        "public_key": _array(public_key),
        "private_key": _array(job.key.expanded_bytes()),
        "matrix": _array(stored),
        "matrix_in_signature": int(job.matrix == "signature"),
        "from_seed": int(job.from_seed),
        "signature": _array(job.signatures[0]),
        "lengthened": message(job.messages[0] + bytes(136 * ADDED_BLOCKS)),
        "sliced": _struct({"data": _array(job.mu), "data_bytes": len(job.mu), "is_mu": 1}),
        "messages": f"(const dl_message[]){{{','.join(map(message, job.messages))}}}",
        "message_count": len(job.messages),
        "profiled": job.profiled,
        "pool_entries": job.pool_entries,
        "pool_seed": _array(job.pool_seed),
        "fence_bytes": fence_bytes,
    }
    return f'#include "cortexm/harness.h"\nconst harness_job job = {_struct(fields)};\n'
