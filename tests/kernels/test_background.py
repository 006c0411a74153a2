"""What is compiled in the background, as the objects in SOFTCL_DUMP show it."""

import os
import struct
import tempfile
import time
import unittest
from ctypes import byref, c_size_t, sizeof
from pathlib import Path

from opencl import Device, call, create, sizes

DUMP = tempfile.TemporaryDirectory()
os.environ.update(SOFTCL_DUMP=DUMP.name, SOFTCL_RIVAL="never")


def objects(kernel):
    return len(list(Path(DUMP.name).glob(f"{kernel}.*.o")))


class Background(unittest.TestCase):
    def setUp(self):
        self.device = Device()

    def build(self, source):
        program, built = self.device.build(source.encode(), "")
        self.assertTrue(built, self.device.log(program))
        return program

    def test_a_later_launch_is_compiled_while_an_earlier_one_waits(self):
        program = self.build("".join(f"kernel void {name}(global char *p) {{ *p = 10 * *p + {digit}; }}"
                                     for digit, name in enumerate(["unused", "first", "second"])))
        buffer, read = self.device.buffer(bytes(1))
        gate = create("clCreateUserEvent", self.device.context)
        for name in b"first", b"second":
            kernel = create("clCreateKernel", program, name)
            call("clSetKernelArg", kernel, 0, c_size_t(sizeof(buffer)), byref(buffer))
            call("clEnqueueNDRangeKernel", self.device.queue, kernel, 1, None, sizes([1]), None, 1, byref(gate), None)
        while not objects("second"):
            time.sleep(0.01)
        call("clSetUserEventStatus", gate, 0)
        self.assertEqual(read(), bytes([12]))
        self.assertEqual([objects(name) for name in ("unused", "first", "second")], [0, 1, 1])

    def test_a_first_variant_that_knows_its_groups_gives_way_to_one_general_variant(self):
        program = self.build("kernel void sized(global int *p) { p[get_global_id(0)] = get_local_size(0); }")
        buffer, read = self.device.buffer(bytes(4 << 17))
        for items, size, count in (1 << 17, 64, 1), (128, 64, 1), (128, 32, 2), (128, 16, 2), (128, 64, 2):
            self.assertTrue(self.device.launch(program, "sized", [buffer], [], [items], [size]))
            self.assertEqual((read()[:512], objects("sized")), (struct.pack("i", size) * 128, count))

    def test_a_busy_kernel_gets_a_second_variant_with_the_same_results(self):
        program = self.build("""kernel void busy(global float *p) {
            float x = get_global_id(0);
            for (int i = 0; i < 1000; i++) x = sin(x) + 0.5f * x;
            p[get_global_id(0)] = x; }""")
        buffer, read = self.device.buffer(bytes(4 * 1024))
        results, launches_since = set(), 0
        while launches_since < 20:
            self.assertTrue(self.device.launch(program, "busy", [buffer], [], [1024], []))
            results.add(read())
            launches_since += objects("busy") == 2
        self.assertEqual(len(results), 1)

    def test_a_kernel_reads_ahead_in_a_large_buffer_and_past_its_end_with_the_same_results(self):
        program = self.build("""kernel void sums(global int *out, global const int2 *in) {
            int first = get_group_id(0) * get_local_size(0) * 16 + get_local_id(0);
            int2 sum = 0;
            for (int i = 0; i < 16; i++) sum += in[first + i * get_local_size(0)];
            out[get_global_id(0)] = sum.x - sum.y; }""")
        items, row = 5 << 16, struct.pack("128i", *(i * i for i in range(128)))
        expected = struct.pack("64i", *(-16 * (4 * i + 1) for i in range(64))) * (items // 64)
        (out, read), (numbers, _) = self.device.buffer(bytes(4 * items)), self.device.buffer(row * (items // 4))
        launches_since = 0
        while launches_since < 5:
            self.assertTrue(self.device.launch(program, "sums", [out, numbers], [], [items], [64]))
            self.assertTrue(read() == expected)
            launches_since += objects("sums") == 2
        self.assertTrue(any("llvm.prefetch" in path.read_text() for path in Path(DUMP.name).glob("sums.*.ll")))


if __name__ == "__main__":
    unittest.main()
