"""Computer vision with OpenCV, on a UMat against a Mat. Pictures stay on the device."""

import os
from typing import Any, Callable, Iterator

import cv2  # type: ignore[import]
import numpy as np

from ..task import Task, repeat, report
from .data import relative_error, scene

TILT = np.array([[1.02, 0.04, -60], [0.01, 1.05, -50], [0, 2e-5, 1]])


def tasks(uses_opencl: bool) -> Iterator[Task]:
    # Without the first, OpenCV takes no CPU. Without the second, it hides an error by running its own code.
    os.environ.update(OPENCV_OPENCL_DEVICE=":CPU:0", OPENCV_OPENCL_RAISE_ERROR="1")
    colour = (255 * scene(1920, 1080)).astype(np.uint8)
    grey = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)
    frames = [grey[shift:shift + 360, shift:shift + 640].copy() for shift in (0, 2)]
    # The last number is the tolerance. In an edge map, one pixel that differs in 400 already makes 0.05.
    operations: list[tuple[str, Callable[..., Any], list[Any], float]] = [
        ("Gaussian blur, 1080p", lambda a: cv2.GaussianBlur(a, (9, 9), 2), [colour], 0.01),
        ("Perspective warp, 1080p", lambda a: cv2.warpPerspective(a, TILT, (1920, 1080)), [colour], 0.01),
        ("Canny edges, 1080p", lambda a: cv2.Canny(a, 60, 150), [grey], 0.05),
        ("Farnebäck optical flow, 360p",
         lambda a, b: cv2.calcOpticalFlowFarneback(a, b, None, 0.5, 3, 15, 3, 5, 1.2, 0), frames, 0.05),
    ]
    for title, operation, pictures, tolerance in operations:
        cv2.ocl.setUseOpenCL(uses_opencl)
        if cv2.ocl.useOpenCL() != uses_opencl:
            raise RuntimeError("OpenCV did not accept the device")
        operands = [cv2.UMat(picture) for picture in pictures] if uses_opencl else pictures

        def work() -> Any:
            result = operation(*operands)
            if uses_opencl:
                cv2.ocl.finish()
            return result

        ms, result = repeat(work)
        found = result.get() if uses_opencl else result
        cv2.ocl.setUseOpenCL(False)
        yield Task(title, ms, relative_error(found, operation(*pictures)), tolerance)


if __name__ == "__main__":
    report(tasks)
