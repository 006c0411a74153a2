"""PyOpenCL's arrays and algorithms, against NumPy, which uses one core. Arrays stay on the device."""

from typing import Any, Callable, Iterator

import numpy as np
import pyopencl as cl  # type: ignore[import]
from pyopencl import algorithm, array, clmath

from ..task import Task, repeat, report
from .data import Array, relative_error


def tasks(uses_opencl: bool) -> Iterator[Task]:
    random = np.random.default_rng(0)
    reals = random.standard_normal(4_000_000, np.float32)
    counts = random.integers(0, 10, 4_000_000, np.int32)
    keys = random.integers(0, 1 << 32, 500_000, np.uint32)
    if uses_opencl:
        context = cl.create_some_context(interactive=False)
        queue = cl.CommandQueue(context)
        sort = algorithm.RadixSort(context, "unsigned *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    # The input, the work in NumPy, the same in PyOpenCL, and the tolerance.
    operations: list[tuple[str, Array, Callable[[Any], Any], Callable[[Any], Any], float]] = [
        ("Logistic function, 4 million floats", reals, lambda x: 1 / (1 + np.exp(-x)),
         lambda x: 1 / (1 + clmath.exp(-x)), 1e-6),
        ("Minimum, 4 million floats", reals, np.min, array.min, 0),
        ("Running sum, 4 million integers", counts, lambda x: np.cumsum(x, dtype=np.int32), array.cumsum, 0),
        ("Sort, 500,000 integers", keys, np.sort, lambda x: sort(x)[0][0], 0),
    ]
    for title, data, with_numpy, with_pyopencl, tolerance in operations:
        if uses_opencl:
            operand = array.to_device(queue, data)
            ms, (result, _) = repeat(lambda: (with_pyopencl(operand), queue.finish()))
            found = result.get()
        else:
            ms, found = repeat(lambda: with_numpy(data))
        yield Task(title, ms, relative_error(found, with_numpy(data)), tolerance)


if __name__ == "__main__":
    report(tasks)
