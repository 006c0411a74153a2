"""Reduces the image of an X-ray detector with pyFAI. The time includes the image's upload."""

from typing import Any, Iterator

import numpy as np
from pyFAI.azimuthalIntegrator import AzimuthalIntegrator  # type: ignore[import]

from ..task import Task, repeat, report
from .data import relative_error

# The numbers of bins, how pixels are split between bins, and the algorithm.
METHODS = [("1D by sparse matrix, 1 megapixel", [1000], "bbox", "csr"),
           ("2D by sparse matrix, 1 megapixel", [500, 360], "bbox", "csr"),
           ("1D by histogram, 1 megapixel", [1000], "no", "histogram")]


def tasks(uses_opencl: bool) -> Iterator[Task]:
    integrator = AzimuthalIntegrator(dist=0.2, poni1=0.09, poni2=0.08, detector="Pilatus1M", wavelength=1e-10)
    rings = 50 + 1000 * np.cos(40 * integrator.twoThetaArray()) ** 20
    image = np.random.default_rng(0).poisson(rings).astype(np.int32)
    for title, bins, splitting, algorithm in METHODS:
        def integrate(implementation: str) -> Any:
            function = integrator.integrate1d if len(bins) == 1 else integrator.integrate2d
            result = function(image, *bins, method=(splitting, algorithm, implementation))
            if result.method.impl_lower != implementation:
                raise RuntimeError(f"pyFAI used {result.method.impl_lower} in place of {implementation}")
            return result.intensity

        ms, found = repeat(lambda: integrate("opencl" if uses_opencl else "cython"))
        yield Task(title, ms, relative_error(found, integrate("cython")), 1e-3)


if __name__ == "__main__":
    report(tasks)
