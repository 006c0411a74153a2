"""What is made once for all the tests of the packages, outside the checkout."""

import re
import shutil

import pytest
from support import HERE, TOOLCHAIN, call, package


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """program.c, built for glibc 2.28. A loader lies beside it, and so does its kernel as SPIR-V."""
    path = tmp_path_factory.mktemp("application") / "program"
    call("gcc", "-g", HERE / "program.c", "-o", path, "-lOpenCL", "-lm")
    call("patchelf", "--set-rpath", "$ORIGIN", path)
    shutil.copy(TOOLCHAIN / "lib/libOpenCL.so.1", path.parent)
    kernel = re.search(r'(?s)\*source = (".*?");\n', (HERE / "program.c").read_text())[1]
    call("clang", "-x", "cl", "-target", "spirv64", "-O0", "-c", "-", "-o", f"{path}.spv", input=eval(f"({kernel})"))
    return path


@pytest.fixture(scope="session")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a moved folder")
    call("tar", "--extract", "--file", package(".tar.xz"), "--directory", folder, "--strip-components=1")
    return folder


@pytest.fixture(scope="session")
def conda(tmp_path_factory):
    """A conda environment that has PyOpenCL, and no driver."""
    folder = tmp_path_factory.mktemp("conda") / "environment"
    call("micromamba", "create", "--yes", "--quiet", "--prefix", folder, "--override-channels", "--channel",
         "conda-forge", "pyopencl", "pip")
    return folder
