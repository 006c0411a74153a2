"""Code that is at hand serves launches that would not repay code of their own. The driver's log shows what is made."""

import os
import re
import struct
import subprocess
import sys
import unittest

from opencl import Device


def read_many_formats():
    source = b"""kernel void k(read_only image2d_t image, sampler_t sampler, global uint *out)
                 { out[get_global_id(0)] = read_imageui(image, sampler, (int2)(get_global_id(0), 0)).x; }"""
    for order, channels in ("R", 1), ("RG", 2), ("RGBA", 4):
        for channel, code in ("UNSIGNED_INT8", "B"), ("UNSIGNED_INT16", "H"), ("UNSIGNED_INT32", "I"):
            for addressing, beyond in ("CLAMP", 0), ("CLAMP_TO_EDGE", 1 + 3 * channels):
                device = Device()
                program, _ = device.build(source, "")
                pixels = struct.pack(f"{4 * channels}{code}", *range(1, 1 + 4 * channels))
                image, _ = device.image("2d", order, channel, [4, 1], pixels)
                out, read = device.buffer(bytes(20))
                sampler = device.sampler(False, addressing, "NEAREST")
                assert device.launch(program, "k", [image, sampler, out], [], [5], [])
                assert struct.unpack("5I", read()) == (*range(1, 1 + 4 * channels, channels), beyond)


def end_with_one_item():
    device = Device()
    program, _ = device.build(b"kernel void k(global int *p) { p[get_global_id(0)] += get_local_size(0); }", "")
    numbers, read = device.buffer(bytes(4 * 4096))
    for global_size, local_size in (4096, 64), (1, 1):
        assert device.launch(program, "k", [numbers], [], [global_size], [local_size])
    assert struct.unpack("4096i", read()) == (65, *[64] * 4095)


def repeat_with_other_text():
    """The first three programs simplify to the same IR, and the last differs from them only in a constant."""
    device = Device()
    for kind, factor, further in ("int", 3, ""), ("uint", 3, ""), ("uint", 3, "kernel void b() {}"), ("uint", 5, ""):
        source = f"kernel void k(global {kind} *p) {{ p[get_global_id(0)] ^= {factor}; }} {further}"
        numbers, read = device.buffer(struct.pack("20I", *range(20)))
        assert device.launch(device.build(source.encode(), "")[0], "k", [numbers], [], [20], [])
        assert struct.unpack("20I", read()) == tuple(i ^ factor for i in range(20))


def repeat_with_other_surroundings():
    """What differs here lies outside the IR by the time that it is compared: the places of arguments and of arrays."""
    device = Device()
    for count in 4, 64, 4:
        source = f"""typedef struct {{ int a[{count}]; }} big;
            kernel void k(global int *p, big first, int last) {{
                local int low[{count}], high[{count}];
                int i = get_local_id(0);
                low[i % {count}] = first.a[0], high[i % {count}] = last;
                barrier(CLK_LOCAL_MEM_FENCE);
                p[i] = low[p[i]] + 100 * high[p[i]];
            }}"""
        numbers, read = device.buffer(struct.pack("64i", *[count - 1] * 64))
        arguments = [numbers, struct.pack(f"{count}i", *[3] * count), struct.pack("i", 5)]
        assert device.launch(Device.build.__wrapped__(device, source.encode(), "")[0], "k", arguments, [], [64], [64])
        assert struct.unpack("64i", read()) == (503,) * 64


class Reuse(unittest.TestCase):
    def log(self, function):
        """Verifying would turn the sharing of objects off."""
        done = subprocess.run([sys.executable, "-B", __file__, function.__name__], capture_output=True, text=True,
                              env=os.environ | {"SOFTCL_CACHE": "off", "SOFTCL_LOG": "debug", "SOFTCL_VERIFY": "0"})
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def baselines(self, function):
        """How many arguments each one knows."""
        return [int(count) for count in re.findall(r"has baseline code that knows (\d+)", self.log(function))]

    def test_a_source_that_meets_many_formats_gets_code_for_all_of_them(self):
        known = self.baselines(read_many_formats)
        self.assertEqual([known[:8], known[-3:]], [[2] * 8, [0] * 3])

    def test_a_brief_launch_of_one_item_takes_the_code_for_groups(self):
        self.assertEqual(len(self.baselines(end_with_one_item)), 1)

    def test_only_equal_kernels_share_an_object(self):
        self.assertEqual(self.log(repeat_with_other_text).count("shares an object"), 2)
        self.assertEqual(self.log(repeat_with_other_surroundings).count("shares an object"), 1)


if __name__ == "__main__":
    globals()[sys.argv[1]]() if len(sys.argv) > 1 and sys.argv[1] in globals() else unittest.main()
