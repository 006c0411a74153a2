"""Develops raw photographs with darktable's default modules. The time is that of its pixel pipeline."""

import re
import struct
import subprocess
from pathlib import Path
from statistics import median
from typing import Iterator

import numpy as np

from ..task import Task, report
from .data import Array, relative_error, scene

WIDTH, HEIGHT, PHOTOGRAPHS = 2048, 1536, 4
BYTE, TEXT, SHORT, LONG, FRACTION, SIGNED_FRACTION = 1, 2, 3, 4, 5, 10


def raw_photograph() -> bytes:
    """A DNG file: a TIFF header, the sensor's Bayer mosaic, the tags' long values, and the tags."""
    y, x = np.ogrid[:HEIGHT, :WIDTH]
    mosaic: bytes = (scene(WIDTH, HEIGHT)[y, x, y % 2 + x % 2] ** 2 * 40000).astype("<u2").tobytes()
    xyz_to_camera = [3241, -1537, -499, -969, 1876, 42, 56, -204, 1057]
    tags = {
        "NewSubfileType": (254, LONG, [0]), "ImageWidth": (256, LONG, [WIDTH]), "ImageLength": (257, LONG, [HEIGHT]),
        "BitsPerSample": (258, SHORT, [16]), "Compression": (259, SHORT, [1]),
        "PhotometricInterpretation": (262, SHORT, [32803]), "Make": (271, TEXT, [*b"Test\0"]),
        "Model": (272, TEXT, [*b"Camera\0"]), "StripOffsets": (273, LONG, [8]), "SamplesPerPixel": (277, SHORT, [1]),
        "RowsPerStrip": (278, LONG, [HEIGHT]), "StripByteCounts": (279, LONG, [len(mosaic)]),
        "CFARepeatPatternDim": (33421, SHORT, [2, 2]), "CFAPattern": (33422, BYTE, [0, 1, 1, 2]),
        "DNGVersion": (50706, BYTE, [1, 4, 0, 0]), "WhiteLevel": (50717, LONG, [65535]),
        "ColorMatrix1": (50721, SIGNED_FRACTION, [part for each in xyz_to_camera for part in (each, 1000)]),
        "AsShotNeutral": (50728, FRACTION, [1] * 6), "CalibrationIlluminant1": (50778, SHORT, [21]),
    }
    body, directory = mosaic, struct.pack("<H", len(tags))
    for tag, kind, numbers in tags.values():
        value = np.array(numbers, {BYTE: "u1", TEXT: "u1", SHORT: "<u2"}.get(kind, "<i4")).tobytes()
        if len(value) > 4:
            body, value = body + value + bytes(len(value) % 2), struct.pack("<I", 8 + len(body))
        count = len(numbers) // 2 if kind in (FRACTION, SIGNED_FRACTION) else len(numbers)
        directory += struct.pack("<HHI4s", tag, kind, count, value)
    return struct.pack("<2sHI", b"II", 42, 8 + len(body)) + body + directory + bytes(4)


def export(source: str, folder: str, uses_opencl: bool) -> str:
    """Returns the log."""
    options = ["--conf", "opencl=true", "-d", "opencl"] if uses_opencl else ["--disable-opencl"]
    command = ["darktable-cli", source, f"{folder}/$(FILE_NAME).pfm", "--core", "-d", "perf", *options]
    log = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True, errors="replace")
    print(log)
    return log


def accept_cpu_device() -> None:
    """darktable writes a line of settings for each device that it meets, and marks a CPU as disabled there."""
    path = Path.home() / ".config/darktable/darktablerc"
    if not path.exists() or "\ncldevice_v" not in path.read_text():
        subprocess.run(["darktable-cltest"])
    lines = path.read_text().splitlines()
    for number, line in enumerate(lines):
        key, _, value = line.partition("=")
        if key.startswith("cldevice_v") and len(fields := value.split()) > 8:
            fields[7:9] = "0", "1.0"  # Not disabled, and already benchmarked.
            lines[number] = f"{key}={' '.join(fields)}"
    path.write_text("\n".join(lines) + "\n")


def pixels(path: str) -> Array:
    return np.frombuffer(Path(path).read_bytes().split(b"\n", 3)[-1], "<f4")


def tasks(uses_opencl: bool) -> Iterator[Task]:
    Path("raw").mkdir()
    photograph = raw_photograph()
    for number in range(PHOTOGRAPHS):
        Path(f"raw/{number}.dng").write_bytes(photograph)
    export("raw/0.dng", "wanted", False)
    if uses_opencl:
        accept_cpu_device()
    log = export("raw", "found", uses_opencl)
    if uses_opencl and (log.count("`demosaic' on GPU") < PHOTOGRAPHS or re.search(r"fall(ing)? ?back", log)):
        raise RuntimeError("darktable did not use the driver throughout")
    _, *seconds = map(float, re.findall(r"pixel pipeline processing took ([\d.]+)", log))
    error = relative_error(pixels(f"found/{PHOTOGRAPHS - 1}.pfm"), pixels("wanted/0.pfm"))
    yield Task("Develop a raw file of 3 megapixels", 1000 * median(seconds), error, 0.01)


if __name__ == "__main__":
    report(tasks)
