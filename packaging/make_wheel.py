"""make_wheel.py TREE VERSION FOLDER: packs a bundled tree as a wheel, which installs it under the environment's prefix.

A wheel cannot know that prefix, so its .icd files hold bare names, which each loader finds beside itself:
- The loader in PyOpenCL's wheels reads pyopencl/.libs. An empty library there has the driver as its one dependency.
- A conda environment's loader reads etc/OpenCL/vendors, and lies in lib/ as the driver does.
"""

import base64
import csv
import hashlib
import io
import platform
import subprocess
import sys
import tempfile
from pathlib import Path, PurePosixPath

TAG = f"py3-none-manylinux_2_28_{platform.machine()}"
RELAY = "libsoftcl-pyopencl.so"
# From pyopencl/.libs to the driver: after `pip install --target`, and from PREFIX/lib*/python3.X/site-packages.
RELAY_PATH = "$ORIGIN/../../lib:$ORIGIN/../../../../../lib"

METADATA = """Metadata-Version: 2.1
Name: softcl
Version: {version}
Summary: An OpenCL driver for CPUs
Classifier: Operating System :: POSIX :: Linux

It compiles OpenCL C and SPIR-V to SIMD code, and runs it on every core. The manual, and the notices of the libraries
that it holds, are installed in share/doc/softcl.
"""


def build_relay(tree: Path) -> bytes:
    with tempfile.NamedTemporaryFile() as relay:
        subprocess.run(["ld", "-shared", "-s", "-o", relay.name, "-L", tree / "lib", "-lsoftcl", "-z", "noexecstack",
                        "--enable-new-dtags", "-rpath", RELAY_PATH], check=True)
        return Path(relay.name).read_bytes()


def find_markers(names: list[str]) -> list[str]:
    """pip removes a folder only if a file of the package lay directly in it. The other folders get an empty one."""
    paths = [PurePosixPath(name) for name in names]
    folders = {folder for path in paths for folder in path.parents[:-1]} - {path.parent for path in paths}
    return [f"{folder}/.softcl" for folder in sorted(folders)]


def record_of(files: dict[str, bytes], own_name: str) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, contents in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
        rows.writerow([name, f"sha256={digest}", len(contents)])
    rows.writerow([own_name, "", ""])
    return text.getvalue().encode()


def write_archive(wheel: Path, files: dict[str, bytes]) -> None:
    """zlib's deflate would leave it over 50 MB."""
    with tempfile.TemporaryDirectory() as folder:
        for name, contents in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
            path.chmod(0o755 if contents.startswith(b"\x7fELF") else 0o644)
        wheel.unlink(missing_ok=True)
        subprocess.run(["7zz", "a", "-tzip", "-mm=Deflate", "-mx=7", "-bso0", "-bsp0", wheel, *files], cwd=folder,
                       check=True)


def main(tree: Path, version: str, folder: Path) -> None:
    data = {str(path.relative_to(tree)): path.read_bytes() for path in sorted(tree.rglob("*")) if path.is_file()}
    data["etc/OpenCL/vendors/softcl.icd"] = b"libsoftcl.so\n"
    modules = {f"pyopencl/.libs/{RELAY}": build_relay(tree), "pyopencl/.libs/softcl.icd": f"{RELAY}\n".encode()}
    for part in data, modules:
        part.update(dict.fromkeys(find_markers(list(part)), b""))

    info = f"softcl-{version}.dist-info"
    files = modules | {f"softcl-{version}.data/data/{name}": contents for name, contents in data.items()}
    files[f"{info}/METADATA"] = METADATA.format(version=version).encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: softcl\nRoot-Is-Purelib: false\nTag: {TAG}\n".encode()
    files[f"{info}/RECORD"] = record_of(files, f"{info}/RECORD")
    write_archive(folder.resolve() / f"softcl-{version}-{TAG}.whl", files)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
