"""Our own Python interface as tasks, for what Python and threads add to the C core."""

import time
from dataclasses import dataclass

import numpy as np

from dilithium_lab.bench.peers import Call, time_calls
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.probes.stopwatch import Times
from dilithium_lab.timing.inputs import key_for, signatures_for, split
from dilithium_lab.timing.tasks import Batch


@dataclass(frozen=True)
class OneShot:
    """Builds a key object and uses it once. The work is that of a deterministic Operation."""

    name: str  # keygen, sign or verify
    scheme: str
    backend: str | None = None

    batch = None
    threads = 1

    def start(self, seed: int) -> Batch:
        scheme, backend = schemes.scheme(self.scheme), self.backend
        key = key_for(scheme, seed)
        expanded, raw = key.expanded_bytes(), key.public_key().public_bytes_raw()
        calls: dict[str, Call] = {
            "keygen": lambda message, _: scheme.keygen(message, backend=backend),
            "sign": lambda message, _: scheme.private_key(expanded, backend=backend).sign(
                message, deterministic=True
            ),
            "verify": lambda message, signature: scheme.public_key(raw, backend=backend).verify(
                signature, message
            ),
        }

        def run(joined: bytes) -> Times:
            messages = signatures = split(joined)
            if self.name == "verify":
                signatures = split(signatures_for(scheme, seed, joined), scheme.signature_bytes)
            return time_calls(calls[self.name], messages, signatures)[0]

        return run


@dataclass(frozen=True)
class Bulk:
    """One call of `sign_many` or `dl.simulate`, with all its set-up, per signature."""

    name: str
    scheme: str
    backend: str | None
    batch: int
    threads: int = 1

    def start(self, seed: int) -> Batch:
        from dilithium_lab.simulation.counting import simulate

        scheme = schemes.scheme(self.scheme)
        key = scheme.private_key(key_for(scheme, seed).expanded_bytes(), backend=self.backend)

        def run(joined: bytes) -> Times:
            messages = split(joined)
            start = time.perf_counter_ns()
            if self.name == "sign_many":
                key.sign_many(messages, deterministic=True, threads=self.threads)
            else:
                simulate(
                    scheme,
                    len(messages),
                    seed=int.from_bytes(joined[:4]),
                    workers=self.threads,
                    backend=self.backend,
                    progress=False,
                )
            return np.full(len(messages), (time.perf_counter_ns() - start) / len(messages))

        return run
