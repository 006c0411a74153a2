#!/usr/bin/env python3
"""Runs generated kernels on the scalar engine and on the vector engine, and compares their results bit for bit.

The seeds take turns at the vector engine's settings: tiers, instruction sets and shapes of gang.
"""

import argparse
import hashlib
import os
import struct
import subprocess
import sys
from pathlib import Path
from random import Random

from expressions import INPUT_WORDS
from kernels import COUNTERS, SLOTS, Writer

sys.path.append(str(Path(__file__).parent.parent / "kernels"))

LIMIT = {"SOFTCL_TIMEOUT": "60"}  # A kernel that hangs is then a difference, with its seed.
HOT = {"SOFTCL_SPECIALISE": "always"}
SETTINGS = [
    {}, HOT, {"SOFTCL_CPU": "avx2"}, HOT | {"SOFTCL_CPU": "avx2"}, HOT | {"SOFTCL_CPU": "sse2"},
    {"SOFTCL_GANG": "4x2,row"}, HOT | {"SOFTCL_GANG": "8x2,tile"}, {"SOFTCL_GANG": "4x4,tile"},
    HOT | {"SOFTCL_GANG": "8x2,flat"}, {"SOFTCL_GANG": "1x1,row"}, {"SOFTCL_GANG": "32x1,row"},
    {"SOFTCL_GANG": "1x2,row"}, HOT | {"SOFTCL_GANG": "1x4,row"},
    *(HOT | {"SOFTCL_RIVAL": str(number)} for number in range(1, 7)),
    HOT | {"SOFTCL_GANG": "1x1,row"},
]


def run_here(seeds, source):
    """Prints a line for each seed, with a digest of each output."""
    from opencl import Device

    device, random = Device(), Random(0)
    noise = random.randbytes(8 * INPUT_WORDS)
    reals = struct.pack(f"{INPUT_WORDS}f", *(random.uniform(-4, 4) for _ in range(INPUT_WORDS)))
    inputs = [device.buffer(contents)[0] for contents in (noise, noise, noise, noise, reals)]
    for seed in seeds:
        writer = Writer(seed)
        case = writer.case()
        program, built = device.build((source or case.source).encode(), case.options)
        if not built:
            sys.exit(f"seed {seed} does not build:\n{device.log(program)[:2000]}")
        outputs = [device.buffer(bytes(4 * count)) for count in [SLOTS * case.items] * 4 + [COUNTERS]]
        arguments = [buffer for buffer, _ in outputs] + inputs
        arguments += [device.buffer(struct.pack("i", seed % 10) * case.items)[0]]
        arguments += [struct.pack("i", value) for value in case.scalars] + [4 * writer.group] * writer.sees_groups
        if not device.launch(program, "k", arguments, case.offset, case.global_size, case.local_size):
            sys.exit(f"seed {seed} does not run:\n{device.log(program)[:2000]}")
        print(seed, *(hashlib.sha256(read()).hexdigest()[:8] for _, read in outputs), flush=True)


def run_elsewhere(seeds, settings, source=""):
    """Settings are read once, so each needs a process. Returns a line for each seed."""
    lines, environment = [], LIMIT | os.environ | settings
    while len(lines) < len(seeds):
        command = [sys.executable, "-B", __file__, "--from-input", "--here", *map(str, seeds[len(lines):])]
        done = subprocess.run(command, env=environment, input=source, capture_output=True, text=True)
        lines += done.stdout.splitlines()
        if done.returncode:
            lines.append(f"status {done.returncode} with {settings['SOFTCL_ENGINE']}: {done.stderr}")
    return lines


def count_differences(seeds):
    differences = 0
    for turn, settings in enumerate(SETTINGS):
        share = [seed for seed in seeds if seed % len(SETTINGS) == turn]
        expected = run_elsewhere(share, settings | {"SOFTCL_ENGINE": "scalar"})
        found = run_elsewhere(share, settings | {"SOFTCL_ENGINE": "vector"})
        for seed, scalar, vector in zip(share, expected, found):
            if scalar != vector:
                differences += 1
                shown = " ".join(f"{name}={value}" for name, value in settings.items())
                print(f"seed {seed} ({shown}):\n  scalar {scalar}\n  vector {vector}", flush=True)
    return differences


def shrink(seed):
    """Deletes lines, and runs of them, for as long as the kernel builds and the engines still disagree."""
    settings = SETTINGS[seed % len(SETTINGS)]

    def disagree(lines):
        scalar, = run_elsewhere([seed], settings | {"SOFTCL_ENGINE": "scalar"}, "".join(lines))
        return not scalar.startswith("status") and [scalar] != run_elsewhere(
            [seed], settings | {"SOFTCL_ENGINE": "vector"}, "".join(lines))

    lines, at = Writer(seed).case().source.splitlines(keepends=True), 0
    while at < len(lines):
        end = at + 1
        while "".join(lines[at:end]).count("{") > "".join(lines[at:end]).count("}"):
            end += 1
        # Without its returns, its barriers and its first stores to local memory, a kernel would be free to disagree.
        is_needed = lines[at].startswith(("}", "return", "barrier", "cells[slot] = s"))
        if not is_needed and disagree(lines[:at] + lines[end:]):
            del lines[at:end]
        else:
            at += 1
    return "".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="how many kernels")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one kernel and its launch")
    parser.add_argument("--here", type=int, nargs="+", metavar="SEED",
                        help="run with the current settings, and print digests")
    parser.add_argument("--from-input", action="store_true",
                        help="with --here: take the source from standard input, if any")
    parser.add_argument("--shrink", type=int, metavar="SEED",
                        help="print a shorter kernel on which the engines disagree")
    options = parser.parse_args()
    if options.show is not None:
        case = Writer(options.show).case()
        print(f"// global {case.global_size}, local {case.local_size}, offset {case.offset}, n {case.scalars}, "
              f"{case.options}\n{case.source}")
    elif options.here:
        run_here(options.here, options.from_input and sys.stdin.read())
    elif options.shrink is not None:
        print(shrink(options.shrink))
    else:
        differences = count_differences(range(options.first, options.first + options.count))
        print(f"{options.count - differences} of {options.count} kernels agree")
        sys.exit(differences > 0)


if __name__ == "__main__":
    main()
