#!/usr/bin/env python3
"""Compiles every launch's program in the kernel tests to assembly, at a level that the machine need not have."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from run import read_directives

REGISTERS = {"avx2": "%ymm", "avx512": "%zmm"}


def option_sets(path):
    """The options of the launches that should build."""
    sets, options, refused = set(), "", False
    for _, word, text in read_directives(path.read_bytes()) + [[0, "again", ""]]:
        if word == "options":
            options = text
        refused |= word == "refused"
        if word == "again":
            if not refused:
                sets.add(options)
            options, refused = "", False
    return sorted(sets)


def main():
    softcl, level = sys.argv[1:]
    listings = []
    for path in sorted(Path(__file__).parent.rglob("*.cl")):
        for options in option_sets(path):
            command = [softcl, "compile", "--emit", "asm", path, "--", *shlex.split(options)]
            listings.append(subprocess.check_output(command, env=os.environ | {"SOFTCL_CPU": level}, text=True))
    wide = sum(REGISTERS[level] in listing for listing in listings)
    print(f"{len(listings)} programs compiled, {wide} of them with {REGISTERS[level]} registers")
    return 0 if wide else 1


if __name__ == "__main__":
    sys.exit(main())
