"""What the packages hold."""

import re
import zipfile

import pytest
from support import call, package

PORTABLE = [".tar.xz", ".whl", ".conda"]


@pytest.fixture(scope="module", params=PORTABLE)
def unpacked(request, tree, tmp_path_factory):
    if request.param == ".tar.xz":
        return tree
    folder = tmp_path_factory.mktemp("unpacked")
    if request.param == ".whl":
        zipfile.ZipFile(package(".whl")).extractall(folder)
    else:
        call("micromamba", "package", "extract", package(".conda"), folder)
    return folder


def binaries(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.read_bytes().startswith(b"\x7fELF")]
    assert {"softcl", "libsoftcl.so", "libsoftcl-compiler.so", "softcl-compiler"} <= {path.name for path in files}
    return files


@pytest.mark.parametrize("suffix", [".deb", *PORTABLE])
def test_it_is_under_50_mb(suffix):
    assert package(suffix).stat().st_size < 50_000_000


def test_no_symbol_is_past_glibc_2_28(unpacked):
    versions = set(re.findall(r"\bGLIBC_(\S+)", call("readelf", "--version-info", "--wide", *binaries(unpacked))))
    minors = [re.match(r"2\.(\d+)", version) for version in versions]
    assert minors and all(minor and int(minor[1]) <= 28 for minor in minors), versions


def test_it_needs_only_glibc_and_its_own_files(unpacked):
    files = binaries(unpacked)
    dynamic = call("readelf", "--dynamic", *files)
    glibc = {"libc.so.6", "libm.so.6", "libdl.so.2", "librt.so.1", "libpthread.so.0", "ld-linux-x86-64.so.2"}
    assert set(re.findall(r"NEEDED.*\[(.*)\]", dynamic)) <= glibc | {path.name for path in files}
    folders = [folder for path in re.findall(r"PATH\).*\[(.*)\]", dynamic) for folder in path.split(":")]
    assert folders and all(folder.startswith("$ORIGIN/") for folder in folders)


def test_bundled_libraries_share_no_name_with_the_hosts(tree):
    for library in (tree / "lib/softcl-libraries").iterdir():
        assert call("patchelf", "--print-soname", library).strip() == library.name
        assert library.name.startswith("libsoftcl_")
        symbols = re.findall(r"(?m)^(\S+) [^A] ", call("nm", "--dynamic", "--defined-only", "--format=posix", library))
        assert symbols and all(symbol.startswith("softcl_") for symbol in symbols)


def test_it_has_the_notices(unpacked):
    notices, = (path for path in unpacked.glob("**/doc/softcl/notices") if not path.is_relative_to(unpacked / "info"))
    for name in ["llvmdev", "clangdev", "libstdcxx", "libhwloc", "sleef", "spirv-tools", "jansson", "minizip"]:
        assert any(path.stat().st_size for path in (notices / name).rglob("*") if path.is_file())
