"""The inputs that programs share, and how results are compared."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def scene(width: int, height: int) -> Array:
    """An RGB picture between 0 and 1 that has what a photograph has: gradients, sharp edges, texture and grain."""
    random = np.random.default_rng(0)
    y, x = np.ogrid[:height, :width]
    picture = np.empty((height, width, 3), np.float32)
    picture[:] = (0.3 + 0.2 * x / width + 0.2 * y / height)[..., None]
    for left, top, side in (random.random((300, 3)) * (width, height, height / 8)).astype(int):
        picture[top:top + side, left:left + 2 * side] = random.uniform(0.15, 0.85, 3)
    picture += (0.05 * np.sin(x / 5) * np.sin(y / 7))[..., None]
    return np.clip(picture + 0.01 * random.standard_normal(picture.shape, np.float32), 0, 1)


def relative_error(found: ArrayLike, wanted: ArrayLike) -> float:
    """The root mean square of the difference, as a share of that of `wanted`."""
    reference = np.asarray(wanted, np.float64)
    return float(np.sqrt(np.square(np.asarray(found, np.float64) - reference).sum() / np.square(reference).sum()))
