"""Each extended instruction of SPIR-V gives the bits of the built-in function that Clang makes it from.

The argument is Clang.
"""

import random
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import opencl
from run import translate

ITEMS = 8


def calls(names, arguments):
    return [f"{name}({arguments})" for name in names.split()]


NATIVE = "cos exp exp2 exp10 log log2 log10 recip rsqrt sin sqrt tan".split()
REAL = (calls("acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp exp2 exp10 "
              "expm1 fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi "
              "tgamma trunc degrees radians sign normalize fast_normalize length fast_length", "a")
        + calls("atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder max min "
                "step cross distance fast_distance half_divide half_powr native_divide native_powr", "a, b")
        + calls("fma mad mix bitselect", "a, b, c") + calls("ldexp pown rootn", "a, n")
        + [f"{kind}_{name}(a)" for kind in ("half", "native") for name in NATIVE]
        + [f"{call} + c" for call in calls("fract modf sincos", "a, &c")]
        + [f"{call} + convert_float4(n)" for call in ["frexp(a, &n)", "lgamma_r(a, &n)", "remquo(a, b, &n)"]]
        + ["clamp(a, -fabs(b), fabs(c))", "smoothstep(-fabs(b), fabs(c), a)", "select(a, b, n)", "as_float4(ilogb(a))",
           "nan(as_uint4(n))", "shuffle(a, as_uint4(n))", "shuffle2(a, b, as_uint4(n))", "vload4(i, floats)",
           "vload_half(i, halves)", "vload_half4(i, halves)", "(float4)(vload_half3(i, halves), 0)"]
        + [f"({call}, vload_half4(i, stored))"
           for call in calls("vstore_half4 vstore_half4_rtz vstorea_half4 vstorea_half4_rtp", "a, i, stored")
           + calls("vstore_half vstore_half_rtn", "a.x, 4 * i, stored")]
        + ["(vstore4(b, i, (global float *)stored + 64), a)", "(prefetch(floats, 1), a)"])
INTEGER = (calls("abs clz ctz popcount", "a") + calls("mad_hi mad_sat", "a, b, c")
           + calls("abs_diff add_sat hadd rhadd max min mul_hi rotate sub_sat", "a, b")
           + ["clamp(a, min(b, c), max(b, c))", "mul24(a >> 9, b >> 9)", "mad24(a >> 9, b >> 9, c)",
              "upsample(convert_SHORT(a), convert_ushort4(b))"])


def write_kernel():
    cases = [("float4", "floats", call) for call in REAL]
    cases += [(f"{u}int4", "words", call.replace("SHORT", f"{u}short4")) for call in INTEGER for u in ("", "u")]
    lines = ["kernel void k(global float *floats, global int *words, global half *halves, global half *stored,",
             "              global uint4 *out) { size_t i = get_global_id(0);"]
    for place, (kind, source, call) in enumerate(cases):
        lines.append(f"{{ global {kind} *in = (global {kind} *){source} + 3 * i;"
                     f" {kind} a = in[0], b = in[1], c = in[2]; int4 n = ((global int4 *)words)[i] >> 29;"
                     f" out[{place * ITEMS} + i] = as_uint4({f'(float4)({call})' if kind == 'float4' else call}); }}")
    return "\n".join(lines + ["}"]), [call for _, _, call in cases]


def run(device, source, count):
    program, built = device.build(source, "-cl-std=CL3.0")
    if not built:
        sys.exit(device.log(program))
    numbers, size = random.Random(1), 12 * ITEMS
    reals = [numbers.uniform(-1, 3) for _ in range(size)]
    inputs = [struct.pack(f"{size}f", *reals), numbers.randbytes(4 * size), struct.pack(f"{size}e", *reals),
              bytes(1024)]
    out, read = device.buffer(bytes(16 * ITEMS * count))
    if not device.launch(program, "k", [device.buffer(data)[0] for data in inputs] + [out], [], [ITEMS], []):
        sys.exit(device.log(program))
    return list(struct.iter_unpack(f"{4 * ITEMS}I", read()))


def main():
    text, names = write_kernel()
    device = opencl.Device()
    with tempfile.NamedTemporaryFile("w", suffix=".cl") as file:
        file.write(text)
        file.flush()
        module = translate(Path(file.name), sys.argv[1], "-cl-std=CL3.0")
    listing = subprocess.run(["spirv-dis", "-"], input=module, capture_output=True, check=True).stdout
    used = set(re.findall(rb"OpExtInst \S+ \S+ (\w+)", listing))
    results = zip(names, run(device, text.encode(), len(names)), run(device, module, len(names)))
    different = [name for name, direct, translated in results if direct != translated]
    print(f"{len(used)} instructions were used; these calls differ: {different}")
    # OpenCL.std has 162. Other tests have printf, and the three that Clang never writes.
    return bool(different) or len(used) < 158


if __name__ == "__main__":
    sys.exit(main())
