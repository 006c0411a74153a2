"""The wheel and the conda package, installed, used by PyOpenCL, and removed."""

import shutil
from contextlib import contextmanager

from support import PYOPENCL, call, listing, package, try_installation, without_checkout


@contextmanager
def wheel_in(prefix):
    pip = [prefix / "bin/python", "-B", "-m", "pip"]
    before = listing(prefix)
    call(*pip, "install", "--no-index", package(".whl"))
    yield
    call(*pip, "uninstall", "--yes", "softcl")
    assert listing(prefix) == before


def make_virtual_environment(conda, folder):
    call(conda / "bin/python", "-B", "-m", "venv", "--system-site-packages", folder)
    return folder


def test_the_wheel_alone(conda, program, tmp_path):
    prefix = make_virtual_environment(conda, tmp_path / "an environment")
    with wheel_in(prefix):
        try_installation(without_checkout(tmp_path), prefix / "bin/softcl", program)


def test_the_wheel_beside_pyopencl_laid_out_as_its_wheel_is(conda, tmp_path):
    """That wheel has its loader in pyopencl/.libs, patched to read that folder. This one is told to by a variable."""
    prefix = make_virtual_environment(conda, tmp_path / "an environment")
    pyopencl = next(prefix.glob("lib/python3*/site-packages")) / "pyopencl"
    shutil.copytree(next(conda.glob("lib/python3*/site-packages/pyopencl")), pyopencl)
    (pyopencl / ".libs").mkdir()
    call("patchelf", "--remove-rpath", shutil.copy(conda / "lib/libOpenCL.so.1", pyopencl / ".libs"))
    module, = pyopencl.glob("_cl.*.so")
    call("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/.libs", module)
    with wheel_in(prefix):
        without_checkout(tmp_path)(f"OCL_ICD_VENDORS={pyopencl}/.libs", prefix / "bin/python", "-c", PYOPENCL)


def test_the_wheel_in_a_conda_environment(conda, tmp_path):
    with wheel_in(conda):
        without_checkout(tmp_path)(conda / "bin/python", "-c", PYOPENCL)


def test_the_conda_package(conda, program, tmp_path):
    run = without_checkout(tmp_path)
    run(conda / "bin/python", "-c", PYOPENCL, status=1)
    before = listing(conda)
    # micromamba's cache would hold on to an earlier build of the same name.
    micromamba = ["env", f"CONDA_PKGS_DIRS={tmp_path}/cache", "micromamba"]
    call(*micromamba, "install", "--yes", "--prefix", conda, package(".conda"))
    run(conda / "bin/python", "-c", PYOPENCL)
    try_installation(run, conda / "bin/softcl", program)
    call(*micromamba, "remove", "--yes", "--prefix", conda, "--force", "softcl")
    assert listing(conda) <= before
