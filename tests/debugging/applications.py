"""applications.py NAME [ARGUMENT...]: small applications, for the tools to be tried on. Each is a function below."""

import ctypes
import math
import os
import struct
import subprocess
import sys
from ctypes import byref, c_char_p, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "kernels"))

import opencl  # noqa: E402
from opencl import LOADER, call, create, sizes  # noqa: E402

device = opencl.Device()

SCALE = """kernel void scale(global float *out, global const float *in, float factor)
{
    size_t i = get_global_id(0);
    out[i] = in[i] * factor;
}

kernel void clear(global int *cells)
{
    cells[get_global_id(0)] = 0;
}
"""


def pack(code, values):
    values = list(values)
    return struct.pack(f"{len(values)}{code}", *values)


def buffer(code, values):
    return device.buffer(pack(code, values))[0]


def build(source, options=""):
    program, is_built = device.build(source.encode(), options)
    assert is_built, device.log(program)
    return program


def extension(name, result, *parameters):
    LOADER.clGetExtensionFunctionAddressForPlatform.restype = c_void_p
    return ctypes.CFUNCTYPE(result, *parameters)(
        LOADER.clGetExtensionFunctionAddressForPlatform(device.platform, name.encode()))


def launch(program, name, arguments, global_size, local_size=(), offset=()):
    """As opencl.Device.launch, and an argument may be an address in a list."""
    kernel = create("clCreateKernel", program, name.encode())
    for index, argument in enumerate(arguments):
        if isinstance(argument, list):
            call("clSetKernelArgSVMPointer", kernel, index, c_void_p(argument[0]))
        elif isinstance(argument, int):
            call("clSetKernelArg", kernel, index, c_size_t(argument), None)
        else:
            value = bytes(argument)
            call("clSetKernelArg", kernel, index, c_size_t(len(value)), value)
    call("clEnqueueNDRangeKernel", device.queue, kernel, len(global_size), sizes(offset), sizes(global_size),
         sizes(local_size), 0, None, None)
    LOADER.clFinish(device.queue)


def part(whole, offset, size):
    return create("clCreateSubBuffer", whole, c_uint64(0), 0x1220, sizes([offset, size]))


def svm(contents):
    LOADER.clSVMAlloc.restype = c_void_p
    address = LOADER.clSVMAlloc(device.context, c_uint64(1 | 1 << 10), c_size_t(len(contents)), 0)
    ctypes.memmove(address, contents, len(contents))
    return address


def usm(kind, contents):
    parameters = [c_void_p] * (2 if kind == "Host" else 3) + [c_size_t, c_uint, c_void_p]
    place = [] if kind == "Host" else [device.device]
    address = extension(f"cl{kind}MemAllocINTEL", c_void_p, *parameters)(device.context, *place, None, len(contents), 0,
                                                                         None)
    ctypes.memmove(address, contents, len(contents))
    return address


def scales(*factors):
    program, out, given = build(SCALE), buffer("f", [0] * 8), buffer("f", range(1, 9))
    for factor in factors:
        launch(program, "clear", [out], [8])
        launch(program, "scale", [out, given, pack("f", [float(factor)])], [8])


def two_processes():
    for factor in "2", "3":
        subprocess.run([sys.executable, "-B", __file__, "scales", factor], check=True)


def aliases():
    pool = buffer("i", range(1 << 16))
    program = build("kernel void k(global int *a, global int *b, global int *none) { a[32] = 7; b[1] = b[0] + !none; }")
    launch(program, "k", [part(pool, 40960, 256), part(pool, 40960 + 128, 256), c_void_p()], [1])


def images():
    source = """kernel void k(read_only image2d_t in, sampler_t sampler, write_only image1d_array_t out,
                              write_only image2d_t laid_over, read_only image3d_t cube)
    {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float4 texel = read_imagef(in, sampler, convert_float2(at) * 0.4f) + read_imagef(cube, (int4)(at, 1, 0));
        write_imagef(out, at, texel * GAIN);
        write_imagef(laid_over, at, texel);
    }"""
    given = device.image("2d", "RGBA", "UNORM_INT8", [4, 3], bytes(range(0, 240, 5)))[0]
    out = device.image("1d_array", "RG", "FLOAT", [4, 3], bytes(96))[0]
    cube = device.image("3d", "R", "HALF_FLOAT", [4, 3, 2], pack("e", range(24)))[0]
    description = opencl.ImageDescription(opencl.IMAGE_TYPES["2d"], 4, 3, 1, 1, (256, 0), (0, 0),
                                          buffer("f", [0] * 192))
    laid_over = create("clCreateImage", device.context, c_uint64(0), (c_uint * 2)(opencl.ORDERS["R"], 0x10DE),
                       byref(description), None)
    launch(build(source, "-DGAIN=2"), "k",
           [given, device.sampler(True, "MIRRORED_REPEAT", "LINEAR"), out, laid_over, cube], [4, 3])


def mipmaps():
    source = """#pragma OPENCL EXTENSION cl_khr_mipmap_image : enable
    kernel void k(read_only image2d_t in, sampler_t sampler, global float *out)
    {
        out[get_global_id(0)] = read_imagef(in, sampler, (float2)(0.3f), get_global_id(0) * 0.5f).x;
    }"""
    description = opencl.ImageDescription(opencl.IMAGE_TYPES["2d"], 4, 4, 1, 1, (0, 0), (3, 0))
    image = create("clCreateImage", device.context, c_uint64(0), (c_uint * 2)(opencl.ORDERS["R"], 0x10DE),
                   byref(description), None)
    for level, side in enumerate((4, 2, 1)):
        call("clEnqueueWriteImage", device.queue, image, 1, sizes([0, 0, level, 0]), sizes([side, side, 1]),
             c_size_t(0), c_size_t(0), pack("f", range(100 * level, 100 * level + side * side)), 0, None, None)
    properties = (c_uint64 * 9)(0x1152, 1, 0x1153, opencl.ADDRESSING["CLAMP_TO_EDGE"], 0x1154, opencl.FILTERS["LINEAR"],
                                0x1155, opencl.FILTERS["LINEAR"], 0)
    sampler = create("clCreateSamplerWithProperties", device.context, properties)
    launch(build(source, "-cl-std=CL2.0"), "k", [image, sampler, buffer("f", [0] * 5)], [5])


def lists():
    source = """typedef struct node { global struct node *next; long value; } node;
    typedef struct { long bias; global long *sum; } request;
    kernel void k(global node *head, request request, global long *alias)
    {
        global node *at = head;
        for (*request.sum = request.bias; at->next; at = at->next)
            *request.sum += at->value;
        at->next = head;
        alias[1] = alias[0];
    }"""
    svm(b"a secret that no pointer leads to")
    head = 0
    for value, allocate in enumerate([svm, lambda c: usm("Device", c), lambda c: usm("Host", c), svm,
                                      lambda c: usm("Shared", c)]):
        head = allocate(pack("q", [0, 0, head, value])) + 16
    total = svm(bytes(16))
    alias = create("clCreateBuffer", device.context, c_uint64(1 << 3), c_size_t(16), c_void_p(total))
    launch(build(source, "-cl-std=CL2.0"), "k", [[head], pack("q", [1000, total]), alias], [1])


def addresses():
    def addressable(contents):
        made = create("clCreateBufferWithProperties", device.context, (c_uint64 * 3)(0x5000, 1, 0), c_uint64(1 << 5),
                      c_size_t(len(contents)), contents)
        address = c_uint64()
        call("clGetMemObjectInfo", made, 0x5001, c_size_t(8), byref(address), None)
        return address.value

    program = build("kernel void k(global ulong *table) { ++*(global int *)table[0]; }")
    launch(program, "k", [buffer("Q", [addressable(pack("i", [1, 41])) + 4])], [1])


def variables():
    program = build("""global int counts[2] = {10, 20};
    global int *global cursor = &counts[1];
    kernel void k(global int *out) { *out = ++*cursor; cursor = &counts[*out % 2]; }""", "-cl-std=CL2.0")
    for _ in range(3):
        launch(program, "k", [buffer("i", [0])], [1])


def constants():
    program = build("""constant int odd[] = {1, 3}, even[] = {2, 4};
    constant int *global table = even;
    kernel void k(global int *out) { static global int calls; *out = table[1] + calls++; table = odd; }""",
                    "-cl-std=CL2.0")
    for _ in range(2):
        launch(program, "k", [buffer("i", [0])], [1])


def groups(*local_size):
    program = build("""kernel void k(global int *out, local int *shared)
    {
        shared[get_local_id(0)] = get_global_id(0) + get_max_sub_group_size();
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0) - get_global_offset(0)] = shared[get_local_size(0) - 1];
    }""", "-cl-std=CL2.0")
    launch(program, "k", [buffer("i", [0] * 512), 2048], [512], [int(size) for size in local_size], [5])


def children(count):
    device.default_queue(16384)
    program = build("""kernel void k(global int *out, int count)
    {
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(count),
                       ^{ out[get_global_id(0)] = 3; });
    }""", "-cl-std=CL2.0")
    launch(program, "k", [buffer("i", [0] * 4), pack("i", [int(count)])], [1])


def from_file(path, options=""):
    """A kernel k(global int *), in OpenCL C, or in SPIR-V with a constant whose id is 7."""
    code = Path(path).read_bytes()
    program, is_built = device.build(code, options, ((7, pack("i", [99])),) if path.endswith(".spv") else ())
    assert is_built, device.log(program)
    launch(program, "k", [buffer("i", [5] * 4)], [4])


def linked():
    def source(text):
        return create("clCreateProgramWithSource", device.context, 1, byref(c_char_p(text)), None)

    units = [source(b"int twice(int x) { return FACTOR * x; }"),
             source(b'#include "lib/twice.h"\nkernel void k(global int *out) { *out = twice(*out); }')]
    call("clCompileProgram", units[0], 0, None, b"-DFACTOR=2", 0, None, None, None, None)
    call("clCompileProgram", units[1], 0, None, b"", 1, byref(source(b"int twice(int x);")),
         byref(c_char_p(b"lib/twice.h")), None, None)
    program = create("clLinkProgram", device.context, 0, None, b"", 2, (c_void_p * 2)(*units), None, None)
    launch(program, "k", [buffer("i", [21])], [1])


def from_binary(path):
    binary = Path(path).read_bytes()
    program = create("clCreateProgramWithBinary", device.context, 1, byref(device.device), sizes([len(binary)]),
                     byref(c_char_p(binary)), None)
    call("clBuildProgram", program, 0, None, None, None, None)
    launch(program, "k", [buffer("i", [5] * 4)], [4])


def host_memory():
    cells = (ctypes.c_int * 4)()
    launch(build("kernel void k(global int *cells) { *cells = 1; }", "-cl-std=CL2.0"), "k", [[ctypes.addressof(cells)]],
           [1])


def pipes():
    launch(build("kernel void k(write_only pipe int out) { int one = 1; write_pipe(out, &one); }", "-cl-std=CL2.0"),
           "k", [device.pipe("p", 4, 4)], [1])


def bugs():
    program = build("""kernel void overrun(global int *cells, global const int *places) { cells[*places] = 1; }
    kernel void unset(global int *out, global const int *half_set) { if (half_set[get_global_id(0)]) *out = 1; }
    kernel void mapped(global int *cells) { cells[get_global_id(0)] = 1; }
    kernel void read_only_(global int *cells) { *cells = 1; }
    kernel void freed(global int *global *table) { **table = 1; }
    kernel void unset_svm(global int *half_set) { if (half_set[32]) *half_set = 1; }
    kernel void mapped_svm(global int *cells) { cells[1] = 1; }""", "-cl-std=CL2.0")
    for place in 0, 3, 4, 2:
        launch(program, "overrun", [buffer("i", [0] * 4), buffer("i", [place])], [1])
    half_set = device.buffer(bytes(8), ())[0]
    call("clEnqueueWriteBuffer", device.queue, half_set, 1, c_size_t(0), c_size_t(4), bytes(4), 0, None, None)
    launch(program, "unset", [buffer("i", [0]), half_set], [2])
    cells = buffer("i", [0] * 4)
    create("clEnqueueMapBuffer", device.queue, cells, 1, c_uint64(2), c_size_t(8), c_size_t(4), 0, None, None)
    launch(program, "mapped", [cells], [4])
    launch(program, "read_only_", [device.buffer(bytes(4), ("READ_ONLY", "COPY_HOST_PTR"))[0]], [1])
    gone = svm(bytes(4))
    LOADER.clSVMFree(device.context, c_void_p(gone))
    launch(program, "freed", [[svm(pack("Q", [gone]))]], [1])
    fine, coarse = (LOADER.clSVMAlloc(device.context, c_uint64(flags), c_size_t(256), 0) for flags in (1 | 1 << 10, 1))
    ctypes.memset(fine, 0, 64)
    launch(program, "unset_svm", [[fine]], [1])
    call("clEnqueueSVMMap", device.queue, 1, c_uint64(2), c_void_p(coarse), c_size_t(8), 0, None, None)
    launch(program, "mapped_svm", [[coarse]], [1])


def appends():
    program = build("""kernel void k(global int *list, global int *count)
    {
        float x = get_global_id(0);
        for (int i = 0; i < 200; i++)
            x = sqrt(x + i);
        list[atomic_inc(count)] = get_global_id(0) + (x < 0);
    }""")
    launch(program, "k", [buffer("i", [0] * 65536), buffer("i", [0])], [65536])


def timed(path, launches, *shape):
    """A kernel k(global float *out, global const float *in), over a global size and perhaps a local one, as in 64x8."""
    global_size, *local_size = ([int(size) for size in word.split("x")] for word in shape)
    count = math.prod(global_size)
    program = build(Path(path).read_text(), "-cl-std=CL2.0")
    (out, read), given = device.buffer(bytes(4 * count)), buffer("f", range(count))
    for _ in range(int(launches)):
        launch(program, "k", [out, given], global_size, *local_size)
    print("sum", sum(memoryview(read()).cast("f")), flush=True)


def forks():
    """The child, which starts afresh, ends as a killed process does."""
    scales(2)
    global device
    if os.fork() == 0:
        device = opencl.Device()
        timed("k.cl", 4, "4096")
        os.kill(os.getpid(), 9)
    os.wait()


def everything():
    """What tests/debugging/captures/ was made from."""
    source = """#include "gain.h"
    typedef struct node { global struct node *next; long value; } node;
    global int calls = 5;
    kernel void k(global int *whole, global int *part, read_only image2d_t image, sampler_t sampler, global node *head,
                  local int *shared, int bias)
    {
        *shared = read_imagei(image, sampler, (int2)(9, 0)).x;
        whole[32] = *shared * GAIN + bias + calls++;
        part[1] = part[0] + head->next->value;
        head->next->next = head;
    }"""
    Path("include").mkdir()
    Path("include/gain.h").write_text("#define GAIN 3\n")
    whole = buffer("i", range(64))
    image = device.image("2d", "R", "SIGNED_INT32", [2, 1], pack("i", [6, 7]))[0]
    arguments = [whole, part(whole, 128, 16), image, device.sampler(False, "CLAMP_TO_EDGE", "NEAREST"),
                 [svm(pack("q", [usm("Device", pack("q", [0, 50])), 40]))], 4, pack("i", [100])]
    for _ in range(2):
        launch(build(source, "-cl-std=CL2.0 -I include"), "k", arguments, [1], [1])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
    os._exit(0)
