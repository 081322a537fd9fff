"""A secret by least squares: integer LWE, after Bootle et al. (ASIACRYPT 2018).

A coefficient of z is y + <a, s1>, where the vector a is a rotation of c. If no check hides s1, a
regression of z on a gives it, once there is enough to drown y. And where the density of y falls at
the bound, a larger |z| means a larger outward push sign(z) <a, s1>. So on that edge the height of
|z| is a multiple of the push plus far less noise. The same holds for r0 and s2.

csrc/host/bias_equations.c adds up the sums, and reads no secret.
"""

import math

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.probes.bias_sums import Edge, rotations
from dilithium_lab.core.sets.parameters import Parameters
from dilithium_lab.simulation.tallies import Tally
from dilithium_lab.theory.bias import DETECTION_SIGMA
from dilithium_lab.theory.secrets import Floats

_SCALES = np.linspace(0.9, 1.1, 21)  # a polynomial's norm is within about 3% of the typical one


def _solved(gram: NDArray[np.int64], moments: NDArray[np.int64]) -> Floats:
    """Adding the identity matters only while there are hardly more samples than unknowns."""
    return np.asarray(np.linalg.solve(gram + np.eye(N), moments[..., None])[..., 0])


def _scaled(solved: Floats, sizes: Floats, variance: float) -> Floats:
    """The multiple is unknown. Take the typical norm, and near it the scale that rounds best."""
    solved = solved * (math.sqrt(variance) / np.where(sizes, sizes, 1))[:, None]
    roundness = np.cos(2 * np.pi * _SCALES[:, None, None] * solved).sum(axis=2)
    return np.asarray(solved * _SCALES[roundness.argmax(axis=0), None])


def estimate(scheme: Parameters, tally: Tally, edge: Edge) -> Floats:
    """The edge's secret, before rounding: each polynomial by the regression with less noise."""
    own = slice(edge.first, edge.first + edge.polynomials)
    variance = scheme.eta * (scheme.eta + 1) / 3
    start, gram = int(tally["beyond"][own].any()), tally["gram"][own]
    solved = _solved(gram, tally["moments"][own, start])
    on_edge = _scaled(solved, np.sqrt((solved**2).mean(axis=1)), variance)
    if "whole_gram" not in tally:
        return on_edge

    # Without a signal, the mean square of a solution would be that of the values over the diagonal.
    def power(squares: Floats, diagonal: Floats, solved: Floats) -> Floats:
        noise = squares * scheme.tau / N / np.maximum(diagonal, 1) ** 2
        return np.asarray((solved**2).mean(axis=1) / np.where(noise, noise, np.inf))

    whole = _solved(rotations(tally["whole_gram"]), tally["whole_moments"][own])
    squares = tally["whole_squares"][own] @ np.array([1, 2.0**20])
    whole_power = power(squares, tally["whole_gram"][0], whole)
    diagonal = np.trace(gram, axis1=1, axis2=2) / N
    edge_power = power(tally["heights"][own, start].astype(float), diagonal, solved)
    edge_power[diagonal < 4 * scheme.tau] = 0  # under four samples for each unknown
    error = math.sqrt(2 / N)
    shows = whole_power > 1 + DETECTION_SIGMA * error
    shows |= whole_power.mean() > 1 + DETECTION_SIGMA * error / math.sqrt(len(whole))
    # The multiple is 1 here, unless a check has cut the range.
    signal = (whole**2).mean(axis=1) * (1 - 1 / np.maximum(whole_power, 1 + error))
    is_cut = np.abs(signal - variance) > 3 * error * (whole**2).mean(axis=1)
    whole[is_cut] = _scaled(whole, np.sqrt(signal), variance)[is_cut]
    better = (shows & (whole_power > edge_power)) | (diagonal == 0)
    return np.where(better[:, None], whole, on_edge)
