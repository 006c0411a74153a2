#!/usr/bin/env python3
"""check-includes.py FILE...: checks the layers of the code, from the root of the tree.

Each file may include only what ALLOWED lets its folder use. No folder may include one that includes it, directly or
through others. That holds at every depth: among the parts of any folder, which are its sub-folders, each with all that
lies under it, and its own loose files.
"""

import graphlib
import os
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

# The first folder that a path starts with applies. Each may also include its own top folder.
ALLOWED = {
    "icd/": r"runtime/|CL/|abi/",
    "runtime/": r"CL/|abi/",
    "compiler/bridge/": r"llvm/|llvm-c/|clang/|abi/",
    "compiler/": r"llvm-c/|abi/|builtins/index\.h",
    "abi/": r"abi/",
    "builtins/": r"abi/",
    "tools/": r"CL/|abi/|icd/kernel/listing\.h"
              r"|runtime/(base/(clock\.h|opencl\.h|settings\.(h|def)|spelling\.h)|cache/cache\.h"
              r"|process/cgroup\.h|[\w/]+/exchange\.h|check/printable\.h)",
    "examples/": r"CL/",
}

LIBRARIES = re.compile(r"(CL|llvm|llvm-c|clang)/")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')


class Include(NamedTuple):
    path: str
    line: int
    target: str  # From the root of the tree, or a header of one of the LIBRARIES.


def read_includes(path: str) -> list[Include]:
    includes = []
    for number, line in enumerate(Path(path).read_text(encoding="utf-8", errors="replace").splitlines(), 1):
        if not (found := INCLUDE.match(line)):
            continue
        beside = os.path.normpath(Path(path).parent / found[1])
        target = beside if '"' in found[0] and os.path.isfile(beside) else os.path.normpath(found[1])
        if os.path.isfile(target) or LIBRARIES.match(target):
            includes.append(Include(path, number, target))
    return includes


def find_forbidden(includes: list[Include]) -> list[str]:
    faults = []
    for path, line, target in includes:
        folder = next((folder for folder in ALLOWED if path.startswith(folder)), None)
        if folder and not re.match(f"{folder.split('/')[0]}/|{ALLOWED[folder]}", target):
            faults.append(f"{path}:{line}: {folder} may not include {target}")
    return faults


def find_parts(include: Include) -> tuple[str, str]:
    """The parts that hold the two files, in the innermost folder that holds both. `a/*` is the loose files of `a`."""
    source, target = ((*Path(path).parent.parts, "*") for path in (include.path, include.target))
    depth = next((i for i, (left, right) in enumerate(zip(source, target)) if left != right), len(source))
    return "/".join(source[:depth + 1]), "/".join(target[:depth + 1])


def find_cycles(includes: list[Include]) -> list[str]:
    edges: defaultdict[str, dict[str, list[Include]]] = defaultdict(dict)
    for include in includes:
        source, target = find_parts(include)
        if source != target:
            edges[source].setdefault(target, []).append(include)
    faults: list[str] = []
    while True:
        try:
            graphlib.TopologicalSorter(edges).prepare()
            return faults
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
        steps = list(zip(cycle, cycle[1:]))
        faults.append("folders include each other: " + " -> ".join(cycle))
        for source, target in steps:
            first, *others = edges[source][target]
            more = f", as do {len(others)} more lines" if others else ""
            faults.append(f"  {first.path}:{first.line}: includes {first.target}{more}")
        # The step with the fewest includes is likely the one to mend. Other cycles show without it.
        source, target = min(steps, key=lambda step: len(edges[step[0]][step[1]]))
        del edges[source][target]


def main(paths: list[str]) -> None:
    includes = [include for path in paths for include in read_includes(path)]
    sys.exit("\n".join(find_forbidden(includes) + find_cycles(includes)) or None)


if __name__ == "__main__":
    main(sys.argv[1:])
