"""Whole calls from Python, with all their set-up: batches, simulations, arrays and variants."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from dilithium_lab.core.choices.variant import Variant
from dilithium_lab.core.loop.batch import Array, Batch
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.probes.stopwatch import Times
from dilithium_lab.simulation.bulk import attempts
from dilithium_lab.simulation.counting import simulate
from dilithium_lab.timing import tasks

WAYS = ("simulate", "attempts with y, c and z", "a variant with its own accept")


def _loose(a: Batch) -> Array:
    """Reads every norm, and accepts about half, each of which is then verified."""
    s = a.scheme
    within = (a["norm_z"] < s.gamma1 - s.beta) & (a["norm_u"] < s.gamma2)
    return within & (a["norm_ct0"] < s.gamma2) & (a["hint_weight"] <= s.omega)


@dataclass(frozen=True)
class Bulk:
    """One call of "sign_many" or one of WAYS, over its signatures or else over its attempts."""

    way: str
    scheme: str
    backend: str
    batch: int
    threads: int = 1
    per_attempt: bool = False

    def _attempts(self, signatures: int, seed: int) -> float:
        how: dict[str, Any] = {"seed": seed, "backend": self.backend}
        if self.way == WAYS[1]:
            return sum(map(len, attempts(self.scheme, signatures, fields=("y", "c", "z"), **how)))
        rule = Variant("loose r0", accept=_loose) if self.way == WAYS[2] else None
        run = simulate(self.scheme, signatures, rule, workers=self.threads, progress=False, **how)
        return run.mean_attempts * signatures

    def start(self, seed: int) -> tasks.Batch:
        scheme = schemes.scheme(self.scheme)
        key = scheme.private_key(tasks.key_for(scheme, seed).expanded_bytes(), backend=self.backend)

        def run(joined: bytes) -> Times:
            messages, start, made = tasks.split(joined), time.perf_counter_ns(), 0.0
            if self.way == "sign_many":
                key.sign_many(messages, deterministic=True, threads=self.threads)
            else:
                made = self._attempts(len(messages), int.from_bytes(joined[:4]))
            spent = time.perf_counter_ns() - start
            return np.full(len(messages), spent / (made if self.per_attempt else len(messages)))

        return run
