"""Dense linear algebra with CLBlast, untuned, against OpenBLAS. Operands stay on the device."""

import ctypes
from ctypes import c_double, c_float, c_int, c_size_t, c_void_p
from typing import Iterator, Union

import numpy as np
import pyopencl as cl  # type: ignore[import]

from ..task import Task, repeat, report
from .data import Array, relative_error

# Both libraries take CBLAS's arguments in its order, and number these alike.
ROW_MAJOR, AS_IS = c_int(101), c_int(111)
Argument = Union[c_int, c_float, c_double, int, Array]


def on_openblas(routine: str, arguments: list[Argument], output: Array) -> tuple[float, Array]:
    function = getattr(ctypes.CDLL("libopenblas.so.0"), f"cblas_{routine}")
    converted = [each.ctypes if isinstance(each, np.ndarray) else each for each in arguments]
    return repeat(lambda: function(*converted))[0], output


def on_clblast(routine: str, arguments: list[Argument], output: Array) -> tuple[float, Array]:
    function = getattr(ctypes.CDLL("libclblast.so.1"), f"CLBlast{routine.capitalize()}")
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    buffers = {id(each): cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=each)
               for each in arguments if isinstance(each, np.ndarray)}
    converted: list[object] = []
    for each in arguments:
        if isinstance(each, np.ndarray):
            converted += [c_void_p(buffers[id(each)].int_ptr), c_size_t(0)]  # An offset follows each buffer.
        else:
            converted.append(c_size_t(each) if isinstance(each, int) else each)

    def call() -> None:
        if status := function(*converted, ctypes.pointer(c_void_p(queue.int_ptr)), None):
            raise RuntimeError(f"CLBlast's {routine} returned {status}")
        queue.finish()

    ms, _ = repeat(call)
    cl.enqueue_copy(queue, output, buffers[id(output)])
    return ms, output


def tasks(uses_opencl: bool) -> Iterator[Task]:
    run = on_clblast if uses_opencl else on_openblas
    random = np.random.default_rng(0)
    products: list[tuple[str, Union[type[c_float], type[c_double]], int, float]] = [
        ("sgemm", c_float, 1200, 1e-5), ("dgemm", c_double, 600, 1e-13)]
    for routine, real, n, tolerance in products:
        a, b, c = random.standard_normal((3, n, n)).astype(real)
        ms, c = run(routine, [ROW_MAJOR, AS_IS, AS_IS, n, n, n, real(1), a, n, b, n, real(0), c, n], c)
        yield Task(f"{routine.upper()}, side {n:,}", ms, relative_error(c, a.astype(float) @ b), tolerance)

    n = 4000
    a, (x, y) = random.standard_normal((n, n), np.float32), random.standard_normal((2, n), np.float32)
    ms, y = run("sgemv", [ROW_MAJOR, AS_IS, n, n, c_float(1), a, n, x, 1, c_float(0), y, 1], y)
    yield Task(f"SGEMV, side {n:,}", ms, relative_error(y, a.astype(float) @ x), 1e-5)


if __name__ == "__main__":
    report(tasks)
