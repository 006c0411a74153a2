#!/usr/bin/env python3
"""check-includes.py FILE...: checks that each file includes only what docs/architecture.md lets its folder use."""

import re
import sys
from pathlib import Path

# The first folder that a path starts with applies. Each may also include its own top folder.
ALLOWED = {
    "icd/": r"runtime/|CL/|abi/",
    "runtime/": r"CL/|abi/",
    "compiler/bridge/": r"llvm/|llvm-c/|clang/|abi/",
    "compiler/": r"llvm-c/|abi/|builtins/index\.h",
    "abi/": r"abi/",
    "builtins/": r"abi/",
    "tools/": r"CL/|abi/|icd/kernel/listing\.h"
              r"|runtime/(base/(opencl\.h|settings\.(h|def))|cache/cache\.h|check/(exchange\.h|printable\.h))",
    "examples/": r"CL/",
}

ROOTS = "abi|icd|runtime|compiler|builtins|tools|tests|CL|llvm|llvm-c|clang"
INCLUDE = re.compile(rf'\s*#\s*include\s*["<]((?:{ROOTS})/[^">]+)')


def find_faults(path: str) -> list[str]:
    folder = next((folder for folder in ALLOWED if path.startswith(folder)), None)
    if folder is None:
        return []
    allowed = re.compile(f"{folder.split('/')[0]}/|{ALLOWED[folder]}")
    return [f"{path}:{number}: {folder} may not include {found[1]}"
            for number, line in enumerate(Path(path).read_text(encoding="utf-8").splitlines(), 1)
            if (found := INCLUDE.match(line)) and not allowed.match(found[1])]


if __name__ == "__main__":
    sys.exit("\n".join(fault for path in sys.argv[1:] for fault in find_faults(path)) or None)
