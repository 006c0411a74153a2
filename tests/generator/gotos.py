#!/usr/bin/env python3
"""Writes kernels whose loops have several entries, and compares both engines with the same text compiled as C.

A kernel is a state machine in gotos, whose states may hold further machines. A machine's choices are the same for a
whole group, for a sub-group or for nobody, and its states have the barriers and sub-group calls that this allows.
"""

import argparse
import ctypes
import hashlib
import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from compare import HOT, LIMIT, SETTINGS

GROUPS = 2
ITEM, SUB_GROUP, GROUP = range(3)
STATE = ["a", "s", "g"]  # At each level, a variable that so many work-items agree on.


class Writer:
    def __init__(self, seed):
        self.random, self.count = Random(seed), 0
        self.size = self.pick(1, 7, 16, 32, 40, 64, 64)
        self.top = self.pick(ITEM, ITEM, SUB_GROUP, GROUP, GROUP)
        self.has_sub_groups = self.top == SUB_GROUP or self.random.random() < 0.4
        self.detours = []

    def pick(self, *choices):
        return self.random.choice(choices)

    def name(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def condition(self, level):
        return f"{STATE[self.random.randint(level, GROUP) if self.random.random() < 0.2 else level]} >> " \
               f"{self.random.randrange(3, 20)} & {self.pick(1, 1, 3)}"

    def work(self):
        return self.pick(f"a = a * 1664525 + {self.random.randrange(1 << 30)};", "b += a >> 3; a = a * 5 + b;",
                         "table[a >> 7 & 3] += b; a = a * 69069 + table[b & 3];",
                         "for (uint i = 0; i < (a >> 9 & 3); i++) b = b * 3 + i; a = a * 9 + 1;",
                         "if (a & 64) b ^= a; a = a * 22695477 + 1;")

    def meeting(self, level):
        wait, choices = "barrier(CLK_LOCAL_MEM_FENCE);", []
        if level == GROUP:
            choices += [f"cells[me] = a; {wait} a += cells[(me + {self.pick(1, 5, 17)}) % get_local_size(0)]; {wait}",
                        "b += work_group_reduce_add(a);"]
        if level >= SUB_GROUP and self.has_sub_groups:
            choices += ["a += sub_group_reduce_add(a >> 4);", "b ^= sub_group_broadcast(a, 0);",
                        "a += sub_group_any((a & 0x1f00) == 0) ? 3 : 8;"]
        return self.random.choice(choices) if choices else ""

    def jump(self, target, level):
        """Some work-items may get there by way of code that all such jumps share."""
        if level == ITEM or self.random.random() > 0.2:
            return f"goto {target};"
        self.detours.append(target)
        return f"{{ if ({self.condition(ITEM)}) {{ back = {len(self.detours)}; goto detour; }} goto {target}; }}"

    def choice(self, labels, level):
        def jump():
            return self.jump(self.random.choice(labels), level)

        if self.random.random() < 0.3:
            cases = " ".join(f"case {n}: {jump()}" for n in self.random.sample(range(4), self.pick(2, 3)))
            return f"switch ({STATE[level]} >> 11 & 3) {{ {cases} }}"
        return f"if ({self.condition(level)}) {jump()} {jump() if self.random.random() < 0.4 else ''}"

    def state(self, label, level, depth):
        parts = [f"{label}: {self.work()}"]
        if level > ITEM and self.random.random() < 0.2:
            parts.append(f"if (({self.condition(ITEM)}) && spare-- > 0) goto {label};")
        if self.random.random() < 0.5:
            parts.append(self.meeting(level))
        if depth and self.random.random() < 0.2:
            parts.append(self.machine(self.pick(level, ITEM), depth - 1))
        return " ".join(parts + [f"{STATE[i]} = {STATE[i]} * 1103515245 + 12345;" for i in range(level + 1)])

    def machine(self, level, depth):
        labels = [self.name("state") for _ in range(self.pick(2, 3, 4, 5, 6, 8, 12 if depth == 2 else 3))]
        fuel, end = self.name("fuel"), self.name("end")
        text = f"{{ int {fuel} = {self.pick(5, 12, 30) if depth == 2 else 4};\n{self.choice(labels, level)}\n"
        for label in labels:
            text += f"{self.state(label, level, depth)}\nif (--{fuel} < 0) goto {end}; {self.choice(labels, level)}\n"
        return f"{text}}} {end}: ;\n"

    def source(self, name):
        body = self.machine(self.top, 2)
        if self.top == ITEM and self.random.random() < 0.5:
            body = f"for (uint round = 0; round < 2; round++) {{\n{body}{self.meeting(self.pick(SUB_GROUP, GROUP))} }}"
        returns = " ".join(f"case {i + 1}: goto {target};" for i, target in enumerate(self.detours))
        # A compiler cannot tell that all of a group read the same here.
        agreed = self.pick("get_group_id(0)", "data[get_global_id(0)] >> 24")
        return (f"kernel void {name}(global uint *data)\n{{\nlocal uint cells[{self.size}];\n"
                "uint me = get_local_id(0), a = data[get_global_id(0)], b = 1, back = 0, table[4] = {1, 2, 3, 4};\n"
                f"uint g = ((uint)({agreed}) + {self.random.randrange(99)}) * 2654435761u;\n"
                f"uint s = g + {'get_sub_group_id() * 2246822519u' if self.has_sub_groups else 0};\nint spare = 9;\n"
                f"{body}\ndata[get_global_id(0)] = a + 3 * b + table[a & 3];\nreturn;\n"
                f"detour: {self.work()} switch (back) {{ {returns} }}\n}}\n")

    def inputs(self):
        words = [i // self.size << 24 | i * 2654435761 % (1 << 24) for i in range(GROUPS * self.size)]
        return struct.pack(f"{len(words)}I", *words)


def line(seed, result):
    return f"{seed} {hashlib.sha256(result).hexdigest()[:16]}"


def run_on_host(seeds):
    with tempfile.TemporaryDirectory() as folder:
        source = '#include "host.h"\n' + "".join(Writer(seed).source(f"k{seed}") for seed in seeds)
        subprocess.run([os.environ.get("CC", "cc"), "-w", "-shared", "-fPIC", f"-I{Path(__file__).parent}", "-x", "c",
                        "-", "-o", f"{folder}/kernels.so"], input=source, text=True, check=True)
        library = ctypes.CDLL(f"{folder}/kernels.so")
    lines = {}
    for seed in seeds:
        writer = Writer(seed)
        data = ctypes.create_string_buffer(writer.inputs(), len(writer.inputs()))
        library.launch(getattr(library, f"k{seed}"), data, GROUPS, writer.size)
        lines[seed] = line(seed, data.raw)
    return lines


def run_here(seeds):
    from opencl import Device

    device = Device()
    for seed in seeds:
        writer = Writer(seed)
        program, built = device.build(writer.source("k").encode(), "-w -cl-std=CL3.0")
        buffer, read = device.buffer(writer.inputs())
        if not built or not device.launch(program, "k", [buffer], [], [GROUPS * writer.size], [writer.size]):
            sys.exit(device.log(program)[:2000])
        print(line(seed, read()), flush=True)


def find_differences(seeds, settings, expected):
    lines = []
    while len(lines) < len(seeds):
        done = subprocess.run([sys.executable, "-B", __file__, "--here", *map(str, seeds[len(lines):])],
                              env=LIMIT | os.environ | settings, capture_output=True, text=True)
        lines += done.stdout.splitlines() + [f"status {done.returncode}: {done.stderr}"] * bool(done.returncode)
    wrong = {seed: found for seed, found in zip(seeds, lines) if found != expected[seed]}
    for seed, found in wrong.items():
        print(f"seed {seed} ({' '.join(map('='.join, settings.items()))}): {found}", flush=True)
    return set(wrong)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="how many kernels")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one kernel")
    parser.add_argument("--here", type=int, nargs="+", metavar="SEED",
                        help="run with the current settings, and print digests")
    options = parser.parse_args()
    if options.show is not None:
        print(f"// local {Writer(options.show).size}\n{Writer(options.show).source('k')}")
    elif options.here:
        run_here(options.here)
    else:
        seeds = range(options.first, options.first + options.count)
        expected, vector = run_on_host(seeds), {"SOFTCL_ENGINE": "vector"}
        wrong = find_differences(seeds, {"SOFTCL_ENGINE": "scalar"}, expected)
        wrong |= find_differences(seeds, vector, expected)
        for turn, settings in enumerate(SETTINGS):
            wrong |= find_differences(seeds[(turn - seeds[0]) % len(SETTINGS)::len(SETTINGS)], settings | HOT | vector,
                                      expected)
        print(f"{len(seeds) - len(wrong)} of {len(seeds)} kernels agree with the host")
        sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
