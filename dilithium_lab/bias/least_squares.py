"""A secret from the skew of an edge: integer LWE, after Bootle et al. (ASIACRYPT 2018).

A coefficient of z is y + <a, s1>, where the vector a is a rotation of c. Over the whole range y
drowns the secret. But where the density of y falls, a larger |z| means a larger outward push
sign(z) <a, s1>. So on the edge the height of |z| is a multiple of that push plus noise, and least
squares gives a multiple of s1. The same holds for r0 and s2.

Nothing here reads a sample's `shift`, which is the one field that needs the secret.
"""

import math

import numpy as np

from dilithium_lab.bias.rotations import rotations
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.probes.edge_samples import Samples
from dilithium_lab.core.probes.edges import Edge, edge_window, edges_of
from dilithium_lab.core.sets.parameters import Parameters
from dilithium_lab.simulation.tallies import Tally
from dilithium_lab.theory.secrets import Floats

_SCALES = np.linspace(0.9, 1.1, 21)  # a polynomial's norm is within about 3% of the typical one


def normal_equations(scheme: Parameters, samples: Samples) -> Tally:
    """Sums from which `estimate` works, for each polynomial of s1 and s2.

    A height counts from two standard deviations of the push below the end of the range. That end
    is the bound, or gamma for a signer that goes beyond the bound, so both sums are kept.
    """
    count, start = scheme.l + scheme.k, 2 * edge_window(scheme)
    gram, moments = np.zeros((count, N, N), np.int64), np.zeros((count, 2, N), np.int64)
    beyond = np.zeros(count, np.int64)
    for edge, sign in zip(edges_of(scheme), (1, -1), strict=True):
        heights = np.abs(samples["value"]) - edge.bound + start + 1
        for j in range(edge.first, edge.first + edge.polynomials):
            chosen = (samples["polynomial"] == j) & (heights > 0)
            own, height = samples[chosen], heights[chosen]
            rows = rotations(own["c"])[np.arange(len(own)), own["index"]].astype(float)
            rows *= sign * np.sign(own["value"])[:, None]
            gram[j] = rows.T @ rows
            moments[j] = np.maximum([height, height - scheme.beta], 0) @ rows
            beyond[j] = np.count_nonzero(height > start)
    return {"gram": gram, "moments": moments, "beyond": beyond}


def estimate(scheme: Parameters, tally: Tally, edge: Edge) -> Floats:
    """The edge's secret, before rounding."""
    own = slice(edge.first, edge.first + edge.polynomials)
    moments = tally["moments"][own, int(tally["beyond"][own].any()), :, None]
    # Adding the identity matters only while there are hardly more samples than unknowns.
    solved = np.linalg.solve(tally["gram"][own] + np.eye(N), moments)[..., 0]
    # The multiple is unknown. Take the typical norm, and near it the scale that rounds best.
    sizes = np.sqrt((solved**2).mean(axis=1, keepdims=True))
    solved *= math.sqrt(scheme.eta * (scheme.eta + 1) / 3) / np.where(sizes, sizes, 1)
    roundness = np.cos(2 * np.pi * _SCALES[:, None, None] * solved).sum(axis=2)
    return np.asarray(solved * _SCALES[roundness.argmax(axis=0), None])
