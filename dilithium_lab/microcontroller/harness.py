"""A job for the harness of csrc/cortexm, as C source, and the bytes that it must arrive at."""

import hashlib
import itertools
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from dilithium_lab.core.binding.errors import AttemptsExceeded
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.probes import embedded
from dilithium_lab.microcontroller import toolchain
from dilithium_lab.microcontroller.boards import missing_tools
from dilithium_lab.microcontroller.emulation import (
    CLOCK_TOLERANCE,
    Emulation,
    EmulationError,
    run_program,
)
from dilithium_lab.microcontroller.job import Job
from dilithium_lab.simulation.workload import Workload

_ON_CORE = (*toolchain.CORE, "cortexm/on_core.c", "cortexm/main.c")
_ON_STREAMING = (*toolchain.STREAMING, "cortexm/on_streaming.c", "cortexm/main.c")
_ADDED_BLOCKS = 16  # of SHAKE256, to the message that is refused
_PROFILED_ATTEMPTS = 24  # at least, in the signatures that are measured stage by stage
_WHOLE_SIGNATURES = 2  # the last ones, which are not
_LONGEST = 8  # attempts; a longer signature would take time and show nothing new
_POOLED_SIGNATURES = 6  # profiled; a pool's attempts cannot be chosen by the message


class _Signed(NamedTuple):
    """On the host. A streaming strategy also makes the signature `sliced` in slices."""

    messages: list[bytes]
    signatures: list[bytes]
    sliced: int = 0
    pool_entries: int = 0
    pool_seed: bytes = b""


def emulate(job: Job) -> Emulation:
    """Build and run the job. Raises EmulationError unless every output equals the host's."""
    if remedy := missing_tools(job.build.target):
        raise FileNotFoundError(remedy)
    key, files = job.workload.key(0), _ON_CORE if job.strategy.memory == "full" else _ON_STREAMING
    signed = (_from_pool if job.scenario == 3 else _short_signatures)(job.workload, key)
    run = run_program(_source(job, key, signed), job.build, files, job.fence_bytes)
    _compare_with_host(run, key, signed)
    return run


def block_cost(run: Emulation, metric: str) -> float:
    """Of each further 136 bytes of a message. The refused message differs only in its length."""
    return float(run.first("refuse")[metric] - run.first("verify")[metric]) / _ADDED_BLOCKS


def _short_signatures(workload: Workload, key: PrivateKey) -> _Signed:
    """The workload's first ones. A trace always runs the full-memory loop."""
    signer = key.signer(workload.strategy, experimental=True, max_attempts=_LONGEST)
    messages, traces = [], []
    for message in map(workload.message, itertools.count()):
        with suppress(AttemptsExceeded):
            traces.append(signer.trace(message))
            messages.append(message)
        if sum(map(len, traces[:-_WHOLE_SIGNATURES])) >= _PROFILED_ATTEMPTS:
            break
    # The shortest that is resumed at all, since resuming takes time too.
    sliced = min(range(len(traces)), key=lambda n: (len(traces[n]) < 2, len(traces[n])))
    return _Signed(messages, [each.signature for each in traces], sliced)


def _from_pool(workload: Workload, key: PrivateKey) -> _Signed:
    """From about the smallest one that does not run out."""
    signer = key.signer(workload.strategy, experimental=True)
    messages = [workload.message(n) for n in range(_POOLED_SIGNATURES + _WHOLE_SIGNATURES)]
    seed = hashlib.shake_256(workload.prefix).digest(64)
    for entries in range(_PROFILED_ATTEMPTS + 8, 400, 4):
        if signatures := embedded.sign_from_seeded_pool(signer, entries, seed, messages):
            return _Signed(messages, signatures, pool_entries=entries, pool_seed=seed)
    raise ValueError(f"{key.scheme.name} takes too many attempts for a pool on the emulated board")


def _array(values: Iterable[object], kind: str = "uint8_t") -> str:
    items = ",".join(map(str, values))
    return f"(const {kind}[]){{{items}}}" if items else "NULL"


def _struct(fields: Mapping[str, object]) -> str:
    return "{" + ",\n".join(f".{name} = {value}" for name, value in fields.items()) + "}"


def _source(job: Job, key: PrivateKey, signed: _Signed) -> str:
    """The definition of `job` in csrc/cortexm/harness.h."""
    config, table = job.workload.config, job.build.kernel_table(job.strategy)
    params, strategy, edge_weights = embedded.fields_of(config)
    prefix, public_key = config.empty_prefix, key.public_key().public_bytes_raw()
    stored = embedded.stored_matrix(job.scheme, public_key) if job.matrix == "flash" else b""
    mu = b"" if signed.pool_entries else key.public_key().mu(signed.messages[signed.sliced])

    def message(data: bytes) -> str:
        return f"{{{_array(prefix)}, {len(prefix)}, {_array(data)}, {len(data)}, 0}}"

    fields = {
        "params": _struct(params),
        "strategy": _struct({**strategy, "edge_weights": _array(edge_weights, "uint32_t")}),
        "kernels": f"&{table}" if table else "NULL",
        "seed": _array(key.private_bytes_raw()),
        "public_key": _array(public_key),
        "private_key": _array(key.expanded_bytes()),
        "matrix": _array(stored),
        "matrix_in_signature": int(job.matrix == "signature"),
        "from_seed": int(job.from_seed),
        "signature": _array(signed.signatures[0]),
        "lengthened": message(signed.messages[0] + bytes(136 * _ADDED_BLOCKS)),
        "sliced": _struct({"data": _array(mu), "data_bytes": len(mu), "is_mu": 1}),
        "messages": _array(map(message, signed.messages), "dl_message"),
        "message_count": len(signed.messages),
        "profiled": len(signed.messages) - _WHOLE_SIGNATURES,
        "pool_entries": signed.pool_entries,
        "pool_seed": _array(signed.pool_seed),
        "fence_bytes": job.fence_bytes,
    }
    return f'#include "cortexm/harness.h"\nconst harness_job job = {_struct(fields)};\n'


def _compare_with_host(run: Emulation, key: PrivateKey, signed: _Signed) -> None:
    start, signatures = run.first("start"), [each.hex() for each in signed.signatures]
    keys = key.public_key().public_bytes_raw() + key.expanded_bytes()
    agrees = {
        "counted a loop of known length wrongly": (
            abs(start["instructions"] - start["expected_instructions"]) <= CLOCK_TOLERANCE
        ),
        "generated other keys than the host": run.first("keygen")["output"] == keys.hex(),
        "made other signatures than the host": (
            [event["output"] for event in run.all("profile", "sign")] == signatures
        ),
        "made another signature in slices": all(
            last["output"] == signatures[signed.sliced] for last in run.all("slice")[-1:]
        ),
        "refused a valid signature": run.first("verify")["status"] == 0,
        "accepted a signature of another message": run.first("refuse")["status"] != 0,
    }
    if wrong := [what for what, holds in agrees.items() if not holds]:
        raise EmulationError(f"the emulated board {', and '.join(wrong)}", run.firmware)
