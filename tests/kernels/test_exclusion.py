"""Atomic updates that one thread makes without a lock, beside another launch's that share their buffer."""

import os
import struct
import tempfile
import unittest
from ctypes import addressof, byref, c_size_t, c_uint, sizeof
from pathlib import Path

from opencl import Device, call, create, sizes

DUMP = tempfile.TemporaryDirectory()
os.environ.update(SOFTCL_DUMP=DUMP.name, SOFTCL_SPECIALISE="always", SOFTCL_RIVAL="1", SOFTCL_THREADS="4")

ITEMS, BINS, LAUNCHES = 1 << 16, 4, 20
SOURCE = b"""
kernel void count(global uint *bins) { atomic_inc(bins + get_global_id(0) % 4); }

kernel void retry(volatile global uint *bins)
{
    volatile global uint *bin = bins + get_global_id(0) % 4;
    for (uint seen = *bin, expected; expected = seen, (seen = atomic_cmpxchg(bin, seen, seen + 1)) != expected;) {}
}

/* A kernel that may wait keeps its locks. */
kernel void wait(volatile global uint *bins)
{
    while (bins[4]) {}
    atomic_inc(bins + get_global_id(0) % 4);
}

kernel void indirect(global ulong *address) { atomic_inc((global uint *)*address + get_global_id(0) % 4); }
"""


def goes_without_locks(kernel):
    return any("exclusive" in path.read_text() for path in Path(DUMP.name).glob(f"{kernel}.*.ll"))


class Exclusion(unittest.TestCase):
    def test_launches_on_several_queues_lose_no_update(self):
        device = Device()
        program, built = device.build(SOURCE, "")
        self.assertTrue(built, device.log(program))
        buffer, read = device.buffer(bytes(4 * (BINS + 1)))
        lanes = [(create("clCreateCommandQueueWithProperties", device.context, device.device, None),
                  create("clCreateKernel", program, name)) for name in (b"count", b"retry", b"wait")]
        for _, kernel in lanes:
            call("clSetKernelArg", kernel, 0, c_size_t(sizeof(buffer)), byref(buffer))
        for _ in range(LAUNCHES):
            for queue, kernel in lanes:
                call("clEnqueueNDRangeKernel", queue, kernel, 1, None, sizes([ITEMS]), sizes([64]), 0, None, None)
                call("clFlush", queue)
        for queue, _ in lanes:
            call("clFinish", queue)
        self.assertEqual(struct.unpack("5I", read()), (len(lanes) * LAUNCHES * ITEMS // BINS,) * BINS + (0,))
        self.assertEqual([goes_without_locks(name) for name in ("count", "retry", "wait")], [True, True, False])

    def test_memory_of_the_host_keeps_its_locks(self):
        device = Device()
        program, built = device.build(SOURCE, "")
        self.assertTrue(built, device.log(program))
        bins = (c_uint * BINS)()
        address, _ = device.buffer(struct.pack("P", addressof(bins)))
        self.assertTrue(device.launch(program, "indirect", [address], [], [ITEMS], []))
        self.assertEqual(list(bins), [ITEMS // BINS] * BINS)
        self.assertFalse(goes_without_locks("indirect"))


if __name__ == "__main__":
    unittest.main()
