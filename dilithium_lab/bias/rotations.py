"""Products with a challenge, as the linear maps that they are."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dilithium_lab.core.binding.limits import N


def rotations(a: NDArray[Any]) -> NDArray[Any]:
    """For each polynomial a, a view of the matrix M with M @ b = a * b modulo X^256 + 1.

    >>> x = np.eye(256, dtype=int)
    >>> (rotations(x[1]) @ x[255])[:2].tolist()  # X * X^255 = -1
    [-1, 0]
    """
    return sliding_window_view(np.concatenate([-a[..., 1:], a], axis=-1), N, axis=-1)[..., ::-1]
