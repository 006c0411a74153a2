#!/usr/bin/env python3
"""Runs kernel tests that are written as data, on the driver that the ICD loader finds. README.md has the format."""

import argparse
import functools
import itertools
import math
import os
import random
import re
import shlex
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import opencl

CODES = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "long": "q", "ulong": "Q",
         "half": "e", "float": "f", "double": "d"}
REALS = "efd"


class Failure(Exception):
    pass


def pack_one(code, value):
    """Integers wrap and reals round, as a conversion in the kernel would."""
    size = struct.calcsize(code)
    if code not in REALS:
        return (value % (1 << 8 * size)).to_bytes(size, "little")
    try:
        return struct.pack(code, value)
    except OverflowError:
        return struct.pack(code, math.copysign(math.inf, value))


def pack(code, values):
    return b"".join(pack_one(code, value) for value in values)


def unpack(code, contents):
    return [value for value, in struct.iter_unpack(code, contents)]


def flatten(values):
    if isinstance(values, (int, float)) or values is None:
        return [values]
    return [leaf for value in values for leaf in flatten(value)]


def rank(code, value):
    """A real's place among all those of its type."""
    place = int.from_bytes(pack_one(code, abs(value)), "little")
    return -place if value < 0 else place


def agrees(code, got, want, ulps):
    if want is None:
        return True
    if code in REALS and (math.isnan(got) or math.isnan(want)):
        return math.isnan(got) and math.isnan(want)
    if code in REALS and ulps and math.isfinite(got) and math.isfinite(want):
        return abs(rank(code, got) - rank(code, want)) <= ulps
    return pack_one(code, got) == pack_one(code, want)


def capture_output(action):
    """Returns what `action` returns, and what the process wrote to its standard output meanwhile."""
    with tempfile.TemporaryFile() as capture:
        usual = os.dup(1)
        os.dup2(capture.fileno(), 1)
        try:
            result = action()
        finally:
            os.dup2(usual, 1)
            os.close(usual)
        capture.seek(0)
        return result, capture.read().decode(errors="replace")


class Case:
    """One launch. Each do_ method carries out the directive of that name; the first check runs the kernel."""

    def __init__(self, device, source, names):
        self.device, self.source, self.names = device, source, names
        self.options, self.kernel, self.ulps = "", "k", 0
        self.flags = ["COPY_HOST_PTR"]
        self.range = {"offset": [], "global": [1], "local": []}
        self.arguments, self.constants, self.readers, self.printed = [], [], {}, None

    def values(self, text):
        return flatten(eval(f"({text}\n)", self.names))

    def numbers(self, text):
        return [number for word in text.split() for number in self.values(word)]

    def contents(self, name, type_name, text):
        contents = pack(CODES[type_name], self.values(text))
        self.names[name] = unpack(CODES[type_name], contents)
        return contents

    def do_let(self, text):
        exec(text, self.names)

    def do_options(self, text):
        self.options = text

    def do_kernel(self, text):
        self.kernel = text

    def do_offset(self, text):
        self.range["offset"] = self.numbers(text)

    def do_global(self, text):
        self.range["global"] = self.numbers(text)

    def do_local(self, text):
        self.range["local"] = self.numbers(text)

    def do_flags(self, text):
        self.flags = text.split()

    def do_buffer(self, text):
        name, type_name, values = text.split(None, 2)
        buffer, read = self.device.buffer(self.contents(name, type_name, values), self.flags)
        self.flags = ["COPY_HOST_PTR"]
        self.arguments.append(buffer)
        self.readers[name] = (CODES[type_name], read)

    def do_image(self, text):
        name, kind, order, channel, extent, values = text.split(None, 5)
        type_name = opencl.CHANNELS[channel][1]
        image, read = self.device.image(kind, order, channel, [int(size) for size in extent.split("x")],
                                        self.contents(name, type_name, values))
        self.arguments.append(image)
        self.readers[name] = (CODES[type_name], read)

    def do_sampler(self, text):
        coordinates, addressing, filtering = text.split()
        normalized = {"NORMALIZED": True, "UNNORMALIZED": False}[coordinates]
        self.arguments.append(self.device.sampler(normalized, addressing, filtering))

    def do_pipe(self, text):
        name, shape = text.split(None, 1)
        self.arguments.append(self.device.pipe(name, *self.numbers(shape)))

    def do_queue(self, text):
        self.arguments.append(self.device.default_queue(*self.values(text)))

    def do_value(self, text):
        name, type_name, values = text.split(None, 2)
        self.arguments.append(self.contents(name, type_name, values))
        if len(self.names[name]) == 1:
            self.names[name] = self.names[name][0]

    def do_scratch(self, text):
        self.arguments.extend(self.values(text))

    def do_ulps(self, text):
        self.ulps, = self.values(text)

    def do_specialize(self, text):
        number, type_name, values = text.split(None, 2)
        self.constants.append((int(number), pack(CODES[type_name], self.values(values))))

    def build(self):
        return self.device.build(self.source(self.options), self.options, tuple(self.constants))

    def launch(self, should_end_well=True):
        if self.printed is not None:
            return
        program, built = self.build()
        if not built:
            raise Failure(f"the build failed:\n{self.device.log(program)}")
        ended_well, self.printed = capture_output(lambda: self.device.launch(
            program, self.kernel, self.arguments, self.range["offset"], self.range["global"], self.range["local"]))
        # A launch that fails for want of code has not met the fault that a test may expect.
        if ended_well != should_end_well or "error:" in self.device.log(program):
            raise Failure(f"the launch {'succeeded' if ended_well else 'failed'}\n{self.device.log(program)}")

    def do_expect(self, text):
        name, values = text.split(None, 1)
        self.launch()
        code, read = self.readers[name]
        got, want = unpack(code, read()), self.values(values)
        if len(got) != len(want):
            raise Failure(f"{name} has {len(got)} elements, but {len(want)} are expected")
        wrong = [f"{name}[{i}] is {a!r}, not {b!r}" for i, (a, b) in enumerate(zip(got, want))
                 if not agrees(code, a, b, self.ulps)]
        if wrong:
            raise Failure("\n    ".join([f"{len(wrong)} of {len(got)} elements are wrong", *wrong[:10]]))

    def do_prints(self, text):
        self.launch()
        want = eval(f"({text}\n)", self.names)
        in_order = isinstance(want, str)
        if self.printed != want if in_order else sorted(self.printed.splitlines()) != sorted(want):
            raise Failure(f"the kernel printed {self.printed!r}, not {want!r}")

    def do_faults(self, _):
        self.launch(should_end_well=False)

    def do_refused(self, text):
        program, built = self.build()
        self.printed = ""
        if built or text not in self.device.log(program):
            raise Failure(f"the build should fail with {text!r}; its log is:\n{self.device.log(program)}")


def read_directives(source):
    """Returns [line number, word, text] for each directive."""
    directives = []
    for number, line in enumerate(source.decode(errors="replace").splitlines(), 1):
        line = re.sub("^;!", "//!", line)
        if line.startswith("//!  "):
            directives[-1][2] += "\n" + line[len("//! "):]
        elif match := re.match(r"//! (\S+) *(.*)", line):
            directives.append([number, *match.groups()])
    return directives


def output_of(*command):
    with tempfile.NamedTemporaryFile() as output:
        subprocess.run([*command, "-o", output.name], check=True)
        return Path(output.name).read_bytes()


def translate(path, clang, options):
    """What the driver is given: assembled SPIR-V, the source, or the SPIR-V that `clang` makes of it."""
    if path.suffix == ".spvasm":
        version = re.search(r"^; Version: (\S+)", path.read_text(), re.MULTILINE)
        return output_of("spirv-as", "--target-env", f"spv{version[1] if version else 1.0}", path)
    if clang:
        return output_of(clang, "--target=spirv64", "-O0", "-w", "-c", *shlex.split(options), path)
    return path.read_bytes()


def run_file(device, path, clang):
    text = path.read_bytes()
    source = functools.partial(translate, path, clang)
    names = {"math": math, "struct": struct, "itertools": itertools, "random": random.Random(1),
             "inf": math.inf, "nan": math.nan, "f32": lambda value: unpack("f", pack_one("f", value))[0]}
    case = Case(device, source, names)
    for number, word, rest in read_directives(text) + [[len(text.splitlines()), "again", ""]]:
        try:
            if word != "again":
                getattr(case, f"do_{word}")(rest)
            elif case.printed is None:
                raise Failure("this launch checks nothing")
            else:
                case = Case(device, source, names)
        except (Failure, opencl.OpenCLError) as failure:
            print(f"{path}:{number}: error: {failure}", file=sys.stderr)
            return False
        except Exception:
            print(f"{path}:{number}: error: this directive is not valid", file=sys.stderr)
            raise
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--as-spirv", metavar="CLANG", help="have this program compile OpenCL C to SPIR-V first")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    device = opencl.Device()
    results = [run_file(device, path, arguments.as_spirv) for path in arguments.files]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
