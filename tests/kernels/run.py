#!/usr/bin/env python3
"""Runs kernel tests that are written as data, on the driver that the ICD loader finds.

docs/kernel-files.md has the format.
"""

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
TABLE = Path(__file__).resolve().parents[2] / "tools/bench/directives.def"
DIRECTIVES = dict(re.findall(r'^SCL_DIRECTIVE\("(.*)", (\w+)\)', TABLE.read_text(), re.MULTILINE))
CHECKER_STATUS = 66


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


def seeded_values(index, count, low, high, ascends=False):
    """Those that the benchmark gives argument `index`, from the generator that POSIX defines for erand48."""
    state, value = index << 16 | 0x5eed, 0.0
    for _ in range(int(count)):
        state = (0x5deece66d * state + 11) % 2**48
        value = (value if ascends else 0) + low + state / 2**48 * (high - low)
        yield value


def agrees(code, got, want, ulps, tolerance):
    if want is None:
        return True
    if code in REALS and (math.isnan(got) or math.isnan(want)):
        return math.isnan(got) and math.isnan(want)
    if code in REALS and tolerance and math.isfinite(want) and abs(got - want) <= tolerance * max(1, abs(want)):
        return True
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
        self.options, self.kernel, self.ulps, self.tolerance = "", "k", 0, 0
        self.flags = ["COPY_HOST_PTR"]
        self.range = {"offset": [], "global": [1], "local": []}
        self.arguments, self.constants, self.readers, self.printed = [], [], {}, None

    def values(self, text):
        return flatten(eval(f"({text}\n)", self.names))

    def reals(self, text):
        return [number for word in text.split() for number in self.values(word)]

    def numbers(self, text):
        return [int(number) for number in self.reals(text)]

    def contents(self, name, type_name, values):
        contents = pack(CODES[type_name], values)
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

    def next_name(self):
        return f"arg{len(self.arguments)}"

    def add_buffer(self, name, type_name, values):
        buffer, read = self.device.buffer(self.contents(name, type_name, values), self.flags)
        self.flags = ["COPY_HOST_PTR"]
        self.arguments.append(buffer)
        self.readers[name] = (CODES[type_name], read)

    def do_buffer(self, text):
        name, type_name, values = text.split(None, 2)
        self.add_buffer(name, type_name, self.values(values))

    def do_in(self, text, ascends=False):
        type_name, numbers = text.split(None, 1)
        values = seeded_values(len(self.arguments), *self.reals(numbers), ascends)
        self.add_buffer(self.next_name(), type_name, values if CODES[type_name] in REALS else map(math.floor, values))

    def do_ascending(self, text):
        self.do_in(text, ascends=True)

    def do_out(self, text):
        type_name, count = text.split()
        self.add_buffer(self.next_name(), type_name, [0] * self.numbers(count)[0])

    def do_int(self, text):
        self.do_value(f"{self.next_name()} int int({text})")

    def do_image(self, text):
        if len(text.split()) == 2:
            width, height = self.numbers(text)
            channels = map(math.floor, seeded_values(len(self.arguments), 4 * width * height, 0, 256))
            self.add_image(self.next_name(), "2d", "RGBA", "UNORM_INT8", f"{width}x{height}", channels)
        else:
            *shape, values = text.split(None, 5)
            self.add_image(*shape, self.values(values))

    def add_image(self, name, kind, order, channel, extent, values):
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
        self.arguments.append(self.contents(name, type_name, self.values(values)))
        if len(self.names[name]) == 1:
            self.names[name] = self.names[name][0]

    def do_scratch(self, text):
        self.arguments.extend(self.values(text))

    def do_ulps(self, text):
        self.ulps, = self.values(text)

    def do_tolerance(self, text):
        self.tolerance, = self.values(text)

    def do_reports(self, _):
        """check_file compares these, once the process has ended."""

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
                 if not agrees(code, a, b, self.ulps, self.tolerance)]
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
        elif match := re.search(r"//! (\S+)\s*(.*)", line):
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
            if word not in DIRECTIVES:
                raise Failure(f"there is no directive '{word}'")
            if word != "again":
                getattr(case, f"do_{word.replace('-', '_')}")(rest)
            elif case.printed is None and not os.environ.get("SOFTCL_CHECK"):
                raise Failure("this launch checks nothing")
            else:
                case.launch()
                case = Case(device, source, names)
        except (Failure, opencl.OpenCLError) as failure:
            print(f"{path}:{number}: error: {failure}", file=sys.stderr)
            return False
        except Exception:
            print(f"{path}:{number}: error: this directive is not valid", file=sys.stderr)
            raise
    return True


def check_file(path, clang):
    """Runs it in another process, with every kind of the checker on."""
    marks = [(number, *text.partition(" ")[::2]) for number, word, text in read_directives(path.read_bytes())
             if word == "reports"]
    done = subprocess.run([sys.executable, "-B", __file__, *(["--as-spirv", clang] if clang else []), path],
                          env=os.environ | {"SOFTCL_CHECK": "all"}, stderr=subprocess.PIPE, text=True)
    reports = re.findall(r":(\d+):\d+: (?:error|warning): .*\[([\w-]+)\]$", done.stderr, re.MULTILINE)
    # A report quotes its lines, marks and all.
    said = re.sub(r"^ *\d+ \| .*$", "", done.stderr, flags=re.MULTILINE)
    places = {(str(number), kind) for number, kind, _ in marks}
    has_error = re.search(r":\d+:\d+: error: ", said)
    if (len(reports) == bool(marks) and set(reports) <= places and all(text in said for _, _, text in marks)
            and done.returncode == (CHECKER_STATUS if has_error else 0)):
        return True
    print(f"{done.stderr}{path}: error: the status is {done.returncode}; the marks are {marks}", file=sys.stderr)
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--as-spirv", metavar="CLANG", help="have this program compile OpenCL C to SPIR-V first")
    parser.add_argument("--check", action="store_true", help="run under the checker, and compare its reports")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    run = check_file if arguments.check else functools.partial(run_file, opencl.Device())
    results = [run(path, arguments.as_spirv) for path in arguments.files]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
