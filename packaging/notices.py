"""Gathers the licences of what the portable packages hold, from the records of a conda environment."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

# The packages whose archives or headers become part of softcl's own files.
LINKED_IN = ["llvmdev", "clangdev", "libstdcxx", "libgcc", "spirv-headers", "xxhash", "opencl-headers"]

INTRODUCTION = """softcl holds parts of these packages of conda-forge. Each one's recipe there names its source.
Those under lib/softcl-libraries were stripped, and have a prefix on their names and their symbols.
libbacktrace and Valgrind's headers are linked in too.

"""


def cached_licences(record: dict[str, Any]) -> Path:
    folder = Path(record["link"]["source"])
    if not folder.is_dir():
        sys.exit(f"{folder} is gone from micromamba's cache: delete build/toolchain to have it installed again")
    return folder / "info/licenses"


def write_notices(toolchain: Path, libraries: list[Path], folder: Path) -> None:
    records = {record["name"]: record
               for record in (json.loads(path.read_text()) for path in toolchain.glob("conda-meta/*.json"))}
    owners = {file: name for name, record in records.items() for file in record["files"]}
    names = sorted({*LINKED_IN, *(owners[str(library.relative_to(toolchain))] for library in libraries)})
    for name in names:
        (folder / name).mkdir(parents=True)
        if (cached := cached_licences(records[name])).is_dir():
            shutil.copytree(cached, folder / name, dirs_exist_ok=True)
        for file in records[name]["files"]:
            if file.startswith("share/licenses/"):
                shutil.copy(toolchain / file, folder / name)
        if not any((folder / name).iterdir()):
            sys.exit(f"the package {name} has no licence file")
    # GCC's packages have only their exception to it.
    binutils = next(record for name, record in records.items() if name.startswith("binutils_impl"))
    shutil.copy(cached_licences(binutils) / "COPYING3", folder / "GPL-3")
    shutil.copy(Path(__file__).with_name("libbacktrace.notice"), folder / "libbacktrace")
    header = (toolchain / "include/valgrind/valgrind.h").read_text()
    (folder / "valgrind").write_text(header.partition("*/")[0] + "*/\n")
    rows = (f"{name} {records[name]['version']}: {records[name]['license']}\n" for name in names)
    (folder / "README").write_text(INTRODUCTION + "".join(rows))
