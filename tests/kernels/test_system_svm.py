"""A kernel whose buffers are small, and which reaches a larger object of the host's through a pointer in one."""

import mmap
import struct
import unittest
from ctypes import addressof, c_char

from opencl import Device

ITEMS, FAR_BYTES = 64, 1 << 32
MAP_NORESERVE = 0x4000
SOURCE = b"""
kernel void k(global const ulong *address, global int *out)
{
    global const int *p = (global const int *)*address;
    size_t i = get_global_id(0);
    out[i] = p[2 * i] + p[2 * i + (1L << 30) + 1];
}
"""


class SystemSvm(unittest.TestCase):
    def test_loads_4_gib_apart_are_no_neighbours(self):
        row = f"{2 * ITEMS}i"
        memory = mmap.mmap(-1, FAR_BYTES + struct.calcsize(row), mmap.MAP_PRIVATE | MAP_NORESERVE)
        struct.pack_into(row, memory, 0, *[1] * 2 * ITEMS)
        struct.pack_into(row, memory, FAR_BYTES, *[100] * 2 * ITEMS)
        device = Device()
        program, built = device.build(SOURCE, "")
        self.assertTrue(built, device.log(program))
        address, _ = device.buffer(struct.pack("P", addressof(c_char.from_buffer(memory))))
        out, read = device.buffer(bytes(4 * ITEMS))
        self.assertTrue(device.launch(program, "k", [address, out], [], [ITEMS], []))
        self.assertEqual(struct.unpack(f"{ITEMS}i", read()), (101,) * ITEMS)


if __name__ == "__main__":
    unittest.main()
