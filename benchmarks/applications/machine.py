"""What a run's figures depend on: the CPU, the settings, and the versions of drivers and programs."""

import os
import re
import subprocess
import sys
from pathlib import Path

from .results import Machine
from .trial import Contender

VERSION_QUERY = "import pyopencl; print(pyopencl.get_platforms()[0].get_devices()[0].driver_version)"


def describe() -> Machine:
    cpu = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    flags = cpu.get("flags", "").split()
    return {"cpu": cpu.get("model name", os.uname().machine),
            "family": cpu.get("cpu family", "unknown"),
            "simd": "AVX-512" if "avx512f" in flags else "AVX2" if "avx2" in flags else "no AVX2",
            "cores": len(os.sched_getaffinity(0)),
            "settings": {name: value for name, value in os.environ.items() if name.startswith("SOFTCL_")}}


def driver_version(driver: Contender) -> str:
    """Raises OSError if the driver offers no device."""
    for library in driver.libraries:
        library.stat()
    query = subprocess.run([sys.executable, "-c", VERSION_QUERY], env=driver.prepare(), capture_output=True, text=True)
    if query.returncode:
        raise OSError(f"{driver.libraries[0]} offers no OpenCL device:\n{query.stderr.strip()}")
    return query.stdout.strip()


def package_version(package: str) -> str:
    """The version that the program's makers gave it, without Debian's additions."""
    version = subprocess.check_output(["dpkg-query", "--show", "--showformat=${source:Upstream-Version}", package])
    return version.decode().partition("+")[0]
