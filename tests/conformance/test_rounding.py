"""The rounding functions over all of Z_q."""

import hashlib

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.core.binding.limits import Q

# C2SP/CCTV (commit 1e3d2860), ML-DSA/accumulated: twelve decimal lines for each r.
FIELD_OPERATIONS = "f930663417278156ab05d940294a77210a809c924d8ab63ec72f4526247602c7"
BOTH_GAMMA2 = ["ML-DSA-44", "ML-DSA-65"]
STRETCH = 2**15


def stretches():
    """All of Z_q as batches of polynomials, each with the number of values that are not filler."""
    for start in range(0, Q, STRETCH):
        r = np.arange(start, start + STRETCH, dtype=np.int32) % Q
        yield r.reshape(-1, 256), min(STRETCH, Q - start)


def rounded(r, backend):
    """Power2Round, then for each gamma2 Decompose and UseHint(1, r)."""
    results = [*dl.kernels.power2round(r, backend=backend)]
    for name in BOTH_GAMMA2:
        results += dl.kernels.decompose(name, r, backend=backend)
        results.append(dl.kernels.use_hint(name, np.ones_like(r), r, backend=backend))
    return results


def test_a_hint_moves_down_when_the_low_part_is_zero(backend):
    zero, one = np.zeros(256, int), np.ones(256, int)
    assert set(dl.kernels.use_hint("ML-DSA-44", one, zero, backend=backend)) == {43}
    assert set(dl.kernels.use_hint("ML-DSA-65", one, zero, backend=backend)) == {15}


@pytest.mark.slow
def test_the_portable_kernels_give_the_published_digest():
    # Looking up each number's line is many times quicker than printing 10^8 numbers.
    lowest = -(Q // 2)
    lines = np.char.add(np.arange(lowest, Q).astype("S8"), b"\n")
    digest = hashlib.shake_128()
    for r, count in stretches():
        r1, r0, *by_gamma2 = rounded(r, "ref")
        centred = np.where(r > Q // 2, r - Q, r)
        columns = [centred, abs(centred), r1, r0 % Q]
        for high, low, hinted in (by_gamma2[:3], by_gamma2[3:]):
            columns += [high, hinted, low, abs(low)]
        numbers = np.stack(columns, axis=-1).reshape(-1, 12)[:count]
        digest.update(lines.take(numbers - lowest).tobytes().translate(None, b"\0"))
    assert digest.hexdigest(32) == FIELD_OPERATIONS


@pytest.mark.slow
def test_the_vector_kernels_equal_the_portable_ones_everywhere(vector_backend):
    for r, _ in stretches():
        assert np.array_equal(rounded(r, vector_backend), rounded(r, "ref"))
