"""What the bias tests keep of many signatures, and the job that signs for them."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dilithium_lab.core.loop.trace import observable
from dilithium_lab.core.probes import edge_samples, edges
from dilithium_lab.core.probes.edge_samples import Samples
from dilithium_lab.core.sets.parameters import Parameters
from dilithium_lab.simulation.tallies import Tally, made_on, merge
from dilithium_lab.simulation.workload import Workload

# The names of each edge's two tables. Chunks from release 0.1.0 have only the first of z, and add
# up with later ones. So the signatures whose r0 was tallied are counted apart.
TABLES = {"z": ("edges", "edges_beyond"), "r0": ("r0_edges", "r0_edges_beyond")}
WITH_R0 = "r0_signatures"


def counted(name: str, number: int) -> Tally:
    """A tally of one number."""
    return {name: np.array([number], np.int64)}


def tally_of(scheme: Parameters, samples: Samples) -> Tally:
    """The tables of both edges."""
    tally: Tally = {}
    for edge in edges.edges_of(scheme):
        tally.update(
            zip(TABLES[edge.name], edge_samples.tables(scheme, samples, edge), strict=True)
        )
    return tally


@dataclass(frozen=True)
class BiasJob:
    """Tallies the edges of z and r0 over a workload."""

    workload: Workload

    @cached_property
    def _observed(self) -> Workload:
        return dataclasses.replace(self.workload, strategy=observable(self.workload.strategy))

    @property
    def identity(self) -> dict[str, Any]:
        depths = edges.edge_depths(self.workload.scheme)
        return {"job": "edges", "depths": depths, **self._observed.identity}

    @property
    def backend(self) -> str:
        """The one that signs, in this process."""
        return self._observed.config.backend

    def samples(self, start: int, stop: int) -> Iterator[tuple[Samples, int]]:
        """The samples of signatures start <= i < stop, in parts, each with its attempts."""
        work = self._observed
        if not work.variant:
            yield from edge_samples.from_signer(work.config, work.prefix, work.series(start, stop))
            return
        for block in work.blocks(start, stop):
            parts, attempts = [], 0
            for batch in work.rounds(block):
                attempts += len(batch)
                if len(done := batch.accepted()):
                    arrays = (done[name] for name in ("c", "z", "cs1", "u", "cs2"))
                    parts.append(edge_samples.from_arrays(work.scheme, *arrays))
            yield np.concatenate(parts), attempts

    def tally(self, start: int, stop: int) -> Tally:
        total = made_on(self.backend, stop - start) | counted(WITH_R0, stop - start)
        for samples, attempts in self.samples(start, stop):
            total = merge(
                total, tally_of(self.workload.scheme, samples) | counted("attempts", attempts)
            )
        return total
