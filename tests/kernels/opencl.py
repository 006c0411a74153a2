"""As much of OpenCL as the kernel tests need, through the system's ICD loader."""

import ctypes
import functools
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p, sizeof

LOADER = ctypes.CDLL("libOpenCL.so.1")

SPIRV_MAGIC = bytes([0x03, 0x02, 0x23, 0x07])
DEVICE_TYPE_ALL = 0xFFFFFFFF
MEMORY_FLAGS = {"READ_WRITE": 1 << 0, "WRITE_ONLY": 1 << 1, "READ_ONLY": 1 << 2, "COPY_HOST_PTR": 1 << 5}
PROGRAM_BUILD_LOG = 0x1183
QUEUE_PROPERTIES, QUEUE_SIZE, DEFAULT_ON_DEVICE = 0x1093, 0x1094, 0b1111
IMAGE_TYPES = {"3d": 0x10F2, "2d": 0x10F1, "2d_array": 0x10F3, "1d": 0x10F4, "1d_array": 0x10F5}
ORDERS = dict(zip("R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx".split(), range(0x10B0, 0x10BD)),
              sRGBA=0x10C1)
ADDRESSING = dict(zip("NONE CLAMP_TO_EDGE CLAMP REPEAT MIRRORED_REPEAT".split(), range(0x1130, 0x1135)))
FILTERS = {"NEAREST": 0x1140, "LINEAR": 0x1141}
# Each channel type's value, and the type that its bytes are written as.
CHANNELS = {
    "SNORM_INT8": (0x10D0, "char"), "SNORM_INT16": (0x10D1, "short"),
    "UNORM_INT8": (0x10D2, "uchar"), "UNORM_INT16": (0x10D3, "ushort"),
    "UNORM_SHORT_565": (0x10D4, "ushort"), "UNORM_SHORT_555": (0x10D5, "ushort"), "UNORM_INT_101010": (0x10D6, "uint"),
    "SIGNED_INT8": (0x10D7, "char"), "SIGNED_INT16": (0x10D8, "short"), "SIGNED_INT32": (0x10D9, "int"),
    "UNSIGNED_INT8": (0x10DA, "uchar"), "UNSIGNED_INT16": (0x10DB, "ushort"), "UNSIGNED_INT32": (0x10DC, "uint"),
    "HALF_FLOAT": (0x10DD, "half"), "FLOAT": (0x10DE, "float"),
}


class OpenCLError(Exception):
    pass


class ImageDescription(ctypes.Structure):
    _fields_ = [("type", c_uint), ("width", c_size_t), ("height", c_size_t), ("depth", c_size_t),
                ("layers", c_size_t), ("pitches", c_size_t * 2), ("levels_and_samples", c_uint * 2),
                ("buffer", c_void_p)]


def check(name, status):
    if status != 0:
        raise OpenCLError(f"{name} returned {status}")


def call(name, *arguments):
    check(name, getattr(LOADER, name)(*arguments))


def create(name, *arguments):
    function, status = getattr(LOADER, name), c_int()
    function.restype = c_void_p
    handle = c_void_p(function(*arguments, byref(status)))
    check(name, status.value)
    return handle


def sizes(numbers):
    return (c_size_t * len(numbers))(*numbers) if numbers else None


class Device:
    """The first device, with a context and a queue. Nothing is released: each test is a process."""

    def __init__(self):
        self.platform, self.device = c_void_p(), c_void_p()
        call("clGetPlatformIDs", 1, byref(self.platform), None)
        call("clGetDeviceIDs", self.platform, c_uint64(DEVICE_TYPE_ALL), 1, byref(self.device), None)
        self.context = create("clCreateContext", None, 1, byref(self.device), None, None)
        self.queue = create("clCreateCommandQueue", self.context, self.device, c_uint64(0))

    @functools.cache
    def build(self, source, options, constants=()):
        """Takes OpenCL C, or SPIR-V with pairs of a SpecId and a value. Returns the program, and whether it built.
        The same arguments give the same program."""
        if source.startswith(SPIRV_MAGIC):
            program = create("clCreateProgramWithIL", self.context, source, c_size_t(len(source)))
        else:
            program = create("clCreateProgramWithSource", self.context, 1, byref(c_char_p(source)), None)
        for number, value in constants:
            call("clSetProgramSpecializationConstant", program, number, c_size_t(len(value)), value)
        return program, LOADER.clBuildProgram(program, 0, None, options.encode(), None, None) == 0

    def log(self, program):
        text = ctypes.create_string_buffer(1 << 20)
        call("clGetProgramBuildInfo", program, self.device, PROGRAM_BUILD_LOG, c_size_t(len(text)), text, None)
        return text.value.decode(errors="replace")

    def buffer(self, contents, flags=("COPY_HOST_PTR",)):
        """Returns the buffer, and a function that reads it."""
        buffer = create("clCreateBuffer", self.context, c_uint64(sum(MEMORY_FLAGS[flag] for flag in flags)),
                        c_size_t(len(contents)), contents if "COPY_HOST_PTR" in flags else None)

        def read():
            out = ctypes.create_string_buffer(len(contents))
            call("clEnqueueReadBuffer", self.queue, buffer, 1, c_size_t(0), c_size_t(len(out)), out, 0, None, None)
            return out.raw

        return buffer, read

    def image(self, kind, order, channel, extent, contents):
        """Returns the image, and a function that reads it."""
        region = (extent + [1, 1])[:3]
        description = ImageDescription(IMAGE_TYPES[kind], *region, extent[-1])
        image = create("clCreateImage", self.context, c_uint64(MEMORY_FLAGS["COPY_HOST_PTR"]),
                       (c_uint * 2)(ORDERS[order], CHANNELS[channel][0]), byref(description), contents)

        def read():
            out = ctypes.create_string_buffer(len(contents))
            call("clEnqueueReadImage", self.queue, image, 1, sizes([0, 0, 0]), sizes(region), c_size_t(0), c_size_t(0),
                 out, 0, None, None)
            return out.raw

        return image, read

    def sampler(self, normalized, addressing, filtering):
        return create("clCreateSampler", self.context, int(normalized), ADDRESSING[addressing], FILTERS[filtering])

    @functools.cache
    def pipe(self, name, packet_bytes, max_packets):
        """The same arguments give the same pipe."""
        return create("clCreatePipe", self.context, c_uint64(0), packet_bytes, max_packets, None)

    def default_queue(self, size_bytes):
        properties = (c_uint64 * 5)(QUEUE_PROPERTIES, DEFAULT_ON_DEVICE, QUEUE_SIZE, size_bytes, 0)
        return create("clCreateCommandQueueWithProperties", self.context, self.device, properties)

    def launch(self, program, name, arguments, offset, global_size, local_size):
        """An argument is a handle, a value's bytes, or the size of local memory. Returns whether the kernel ran."""
        kernel, event = create("clCreateKernel", program, name.encode()), c_void_p()
        for index, argument in enumerate(arguments):
            if isinstance(argument, c_void_p):
                call("clSetKernelArg", kernel, index, c_size_t(sizeof(argument)), byref(argument))
            elif isinstance(argument, bytes):
                call("clSetKernelArg", kernel, index, c_size_t(len(argument)), argument)
            else:
                call("clSetKernelArg", kernel, index, c_size_t(argument), None)
        call("clEnqueueNDRangeKernel", self.queue, kernel, len(global_size), sizes(offset), sizes(global_size),
             sizes(local_size), 0, None, byref(event))
        return LOADER.clWaitForEvents(1, byref(event)) == 0
