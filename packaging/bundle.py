"""bundle.py TOOLCHAIN TREE PREFIX: makes an installed tree need nothing but glibc.

It copies in each library of the conda environment TOOLCHAIN that the tree needs, and adds the notices. A process that
loads the driver may have its own hwloc, zlib or libstdc++, of any version. So each library and each of its symbols gets
PREFIX before its name: neither side can then bind to the other's.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from notices import write_notices

GLIBC = re.compile(r"(lib(c|m|dl|rt|pthread|util)|ld-linux[\w-]*)\.so\.\d+")
OPENED_BY_NAME = ["libsleef.so.3"]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def needs_of(file: Path) -> list[str]:
    return [name for name in output_of("patchelf", "--print-needed", file).split() if not GLIBC.fullmatch(name)]


def symbols_of(file: Path, which: str) -> set[str]:
    """Leaves out what is glibc's, and the names of versions."""
    rows = (line.split() for line in output_of("nm", "--dynamic", "--format=posix", which, file).splitlines())
    return {name.partition("@")[0] for name, kind, *_ in rows if kind != "A" and "@GLIBC_" not in name}


def find_libraries(names: list[str], folder: Path) -> dict[str, Path]:
    """The named libraries, and those that they need."""
    found: dict[str, Path] = {}
    for name in names:
        found |= {name: (folder / name).resolve(strict=True)} | find_libraries(needs_of(folder / name), folder)
    return found


class Bundle:
    def __init__(self, source: Path, folder: Path, prefix: str) -> None:
        self.source, self.folder, self.prefix = source, folder, prefix

    def private_name(self, library: str) -> str:
        return "lib" + self.prefix + library.removeprefix("lib")

    def add(self, name: str, library: Path) -> None:
        copy = self.folder / self.private_name(name)
        output_of("strip", "--strip-unneeded", "-o", copy, library)
        output_of("patchelf", "--set-soname", copy.name, copy)
        self.bind(copy, symbols_of(copy, "--defined-only"))

    def bind(self, file: Path, own_symbols: set[str]) -> None:
        """Makes the file use the bundle's copies. Its `own_symbols` are renamed too."""
        needs = needs_of(file)
        offered = {symbol for library in find_libraries(needs, self.source).values()
                   for symbol in symbols_of(library, "--defined-only")}
        symbols = own_symbols | (symbols_of(file, "--undefined-only") & offered)
        if symbols:
            with tempfile.NamedTemporaryFile("w") as table:
                table.writelines(f"{symbol} {self.prefix}{symbol}\n" for symbol in sorted(symbols))
                table.flush()
                output_of("patchelf", "--rename-dynamic-symbols", table.name, file)
        for name in needs:
            output_of("patchelf", "--replace-needed", name, self.private_name(name), file)
        # The first call blanks the old path, which is of the machine that built it.
        output_of("patchelf", "--remove-rpath", file)
        if needs:
            output_of("patchelf", "--set-rpath", f"$ORIGIN/{os.path.relpath(self.folder, file.parent)}", file)


def main(toolchain: Path, tree: Path, prefix: str) -> None:
    files = [path for path in sorted(tree.rglob("*")) if path.is_file() and is_elf(path)]
    bundle = Bundle(toolchain / "lib", tree / "lib/softcl-libraries", prefix)
    libraries = find_libraries(OPENED_BY_NAME + [name for file in files for name in needs_of(file)], bundle.source)
    bundle.folder.mkdir()
    for name, library in libraries.items():
        bundle.add(name, library)
    for file in files:
        bundle.bind(file, set())
    write_notices(toolchain, list(libraries.values()), tree / "share/doc/softcl/notices")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), sys.argv[3])
