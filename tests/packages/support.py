"""What the tests of the packages share: the files, and what every installation must be able to do."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
TOOLCHAIN = CHECKOUT / "build/toolchain"
ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "SOFTCL_CACHE": "off", "PYTHONDONTWRITEBYTECODE": "1"}

PYOPENCL = """
import numpy, pyopencl, pyopencl.array, pyopencl.clmath
platform, = (platform for platform in pyopencl.get_platforms() if platform.name == "softcl")
queue = pyopencl.CommandQueue(pyopencl.Context(platform.get_devices()))
numbers = numpy.arange(1000.0)
total = pyopencl.array.sum(pyopencl.clmath.sin(pyopencl.array.to_device(queue, numbers))).get()
assert abs(total - numpy.sin(numbers).sum()) < 1e-9
"""


def package(suffix):
    path, = (CHECKOUT / "build/package").glob(f"softcl[-_]*{suffix}")
    return path


def call(*command, status=0, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=900, **options)
    assert done.returncode == status, done.stdout
    return done.stdout


def without_checkout(home):
    """Returns a way to run commands that find the checkout empty, and have no setting but those that they are given."""
    def run(*command, status=0):
        return call("unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec env "$@"',
                    CHECKOUT, *command, status=status, cwd=home, env=ENVIRONMENT | {"HOME": str(home)})
    return run


def as_root(*command, **options):
    return call(*([] if os.geteuid() == 0 else ["sudo"]), *command, **options)


def try_installation(run, softcl, program):
    """`run` takes settings and then a command, as env does."""
    for compiler in "process", "library":
        assert "right" in run(f"SOFTCL_COMPILER={compiler}", softcl, "run", "--", program, "0")
        assert "right" in run(f"SOFTCL_COMPILER={compiler}", softcl, "run", "--", program, "0", f"{program}.spv")
    run(softcl, "check", "--", program, "0")
    report = run(softcl, "check", "--", program, "1", status=66)
    assert "[bounds]" in report and "program.c:" in report
    # The command's own libraries read and write these.
    run(softcl, "capture", "--kernel", "k", "-o", f"{program}.zip", "--", program, "0")
    run(softcl, "replay", f"{program}.zip")
    # The baseline is read before the suite is looked for.
    assert "cannot open the suite's folder" in run(softcl, "cts", "-c", f"{program}.absent", status=2)


def listing(folder):
    return {path for path in folder.rglob("*") if "conda-meta" not in path.parts}
