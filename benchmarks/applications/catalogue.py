"""The programs that are timed. `run` installs their packages."""

from typing import NamedTuple, Optional


class Program(NamedTuple):
    name: str
    package: str  # Debian's, for the version.
    native: Optional[str]  # What a user would run without OpenCL.

    @property
    def module(self) -> str:
        return f"{__package__}.programs.{self.name.lower()}"


PROGRAMS = [
    Program("CLBlast", "libclblast1", "OpenBLAS"),
    Program("darktable", "darktable", "its CPU code"),
    Program("FFmpeg", "ffmpeg", "its software filters"),
    Program("hashcat", "hashcat", None),
    Program("OpenCV", "python3-opencv", "its CPU code"),
    Program("OpenMM", "python3-simtk", "its CPU platform"),
    Program("pyFAI", "python3-pyfai", "its Cython code"),
    Program("PyOpenCL", "python3-pyopencl", "NumPy"),
]
