"""The coefficients of z and r0 that lie near their bounds, from the signer or from arrays."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.core.binding.arrays import Polys
from dilithium_lab.core.binding.errors import failure
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.binding.native import ffi, lib
from dilithium_lab.core.binding.parts import KEYS_PER_CALL
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.operations.keys import Signer
from dilithium_lab.core.probes.edges import Edge, Table, edge_depths, edges_of
from dilithium_lab.core.sets.parameters import Parameters

# dl_edge_sample, which csrc/host/bias.h describes.
SAMPLE = np.dtype(
    [*((name, np.int32) for name in ("polynomial", "index", "value", "shift")), ("c", np.int8, N)]
)
Samples = NDArray[Any]


def from_signer(
    config: Configuration, stem: bytes, series: Iterable[tuple[Signer, range]]
) -> Iterator[tuple[Samples, int]]:
    """Samples and attempts, in parts, from signing stem || le64(i) for each i under its signer."""
    prefix, series = config.empty_prefix, iter(series)
    # `part` keeps the handles alive: a thread that races for one may get its own.
    while part := [(s, s._key(), indices) for s, indices in islice(series, KEYS_PER_CALL)]:
        signers, keys, messages = [], [], []
        for signer, handle, indices in part:
            signers += [lib.dl_key_signer(handle)] * len(indices)
            keys += [ffi.from_buffer("uint8_t[]", signer._expanded)] * len(indices)
            messages += [stem + index.to_bytes(8, "little") for index in indices]
        edges = ffi.new("dl_edges *", {"depths": edge_depths(config.scheme)})
        texts = (prefix, len(prefix), b"".join(messages), len(stem) + 8, len(messages))
        try:
            if status := lib.dl_edges_add(edges, signers, keys, *texts):
                raise failure(status)
            content = ffi.buffer(edges.samples, edges.count * SAMPLE.itemsize)[:]
        finally:
            lib.dl_edges_free(edges)
        yield np.frombuffer(content, SAMPLE), int(edges.attempts)


def from_arrays(
    scheme: Parameters, c: Polys, z: Polys, cs1: Polys, u: Polys, cs2: Polys
) -> Samples:
    """The same for a batch of signatures, where u = w0 - c s2. Values may be out of bounds."""
    parts = []
    for edge, values, product, sign in zip(
        edges_of(scheme), (z, u), (cs1, cs2), (1, -1), strict=True
    ):
        flat = np.flatnonzero(np.abs(values) >= edge.bound - edge_depths(scheme))
        at = signature, polynomial, index = np.unravel_index(flat, values.shape)
        part = np.empty(len(flat), SAMPLE)
        part["polynomial"], part["index"], part["c"] = edge.first + polynomial, index, c[signature]
        part["value"], part["shift"] = values[at], sign * product[at]
        parts.append(part)
    return np.concatenate(parts)


def on_edge(samples: Samples, edge: Edge) -> Samples:
    """Those of z, or those of r0."""
    place = samples["polynomial"] - edge.first
    return samples[(place >= 0) & (place < edge.polynomials)]  # type: ignore[no-any-return]


def tables(scheme: Parameters, samples: Samples, edge: Edge) -> tuple[Table, Table]:
    """The tables that `edge_statistics` takes. The second is only as long as it needs to be."""
    own = on_edge(samples, edge)
    depth = np.maximum(edge.bound - 1 - np.abs(own["value"]), -1 - scheme.beta)
    push = np.sign(own["value"]) * own["shift"].astype(np.int64)
    reach = -int(depth.min(initial=0))
    table = np.zeros((3, edge.polynomials, reach + edge_depths(scheme)), np.int64)
    for power, plane in enumerate(table):
        np.add.at(plane, (own["polynomial"] - edge.first, reach + depth), push**power)
    return table[..., reach:], table[..., :reach][..., ::-1]
