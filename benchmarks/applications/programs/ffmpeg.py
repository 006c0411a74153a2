"""Filters video with FFmpeg. The time is for a frame, with its upload, its download and its way through a pipe."""

import subprocess
from pathlib import Path
from typing import Iterator

import numpy as np

from ..task import Task, repeat, report
from .data import scene

# Each filter has a twin whose name ends in _opencl. The twins treat the frame's border differently.
FILTERS = [("Box blur, 1080p", "boxblur", "luma_radius=4:luma_power=1", 1920, 1080),
           ("Sobel edges, 1080p", "sobel", "scale=1", 1920, 1080),
           ("Denoise by non-local means, 360p", "nlmeans", "s=3:r=9", 640, 360)]
BORDER = 16
# As a root mean square, in levels of 255. Where one twin rounds and the other truncates, it is 0.7.
TOLERANCE = 0.8


def command(width: int, height: int, graph: str, *options: str) -> list[str]:
    """Filters the frame in frame.rgb without end, and writes YUV 4:2:0."""
    return ["ffmpeg", "-loglevel", "error", *options, "-f", "rawvideo", "-pixel_format", "rgb24",
            "-video_size", f"{width}x{height}", "-i", "frame.rgb",
            "-filter:v", f"format=yuv420p,loop=loop=-1:size=1,{graph},format=yuv420p", "-f", "rawvideo"]


def time_frames(arguments: list[str], frame_bytes: int) -> tuple[float, bytes]:
    with subprocess.Popen([*arguments, "-flush_packets", "1", "pipe:"], stdout=subprocess.PIPE,
                          pipesize=1 << 20) as ffmpeg:
        def read() -> bytes:
            assert ffmpeg.stdout
            if len(frame := ffmpeg.stdout.read(frame_bytes)) < frame_bytes:
                raise RuntimeError(f"ffmpeg ended with status {ffmpeg.wait()}")
            return frame

        try:
            return repeat(read)
        finally:
            ffmpeg.kill()


def tasks(uses_opencl: bool) -> Iterator[Task]:
    for title, name, parameters, width, height in FILTERS:
        Path("frame.rgb").write_bytes((255 * scene(width, height)).astype(np.uint8).tobytes())
        software = command(width, height, f"{name}={parameters}")
        opencl = command(width, height, f"hwupload,{name}_opencl={parameters},hwdownload",
                         "-init_hw_device", "opencl=device:0.0", "-filter_hw_device", "device")
        reference = subprocess.check_output([*software, "-frames:v", "1", "pipe:"])
        ms, frame = time_frames(opencl if uses_opencl else software, len(reference))
        found, wanted = (np.frombuffer(each, np.uint8, width * height).reshape(height, width)
                         [BORDER:-BORDER, BORDER:-BORDER] for each in (frame, reference))
        yield Task(title, ms, float(np.sqrt(np.square(found.astype(float) - wanted).mean())), TOLERANCE)


if __name__ == "__main__":
    report(tasks)
