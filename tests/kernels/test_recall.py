"""A process takes up the optimised code that an earlier one has cached, long before its own kernel would be hot."""

import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from opencl import Device

SOURCE = b"""kernel void busy(global float *p) {
    float x = get_global_id(0);
    for (int i = 0; i < 500; i++) x = sin(x) + 0.5f * x;
    p[get_global_id(0)] = x; }"""


def launch_and_await(object_count):
    device = Device()
    program, _ = device.build(SOURCE, "")
    buffer, read = device.buffer(bytes(4 * 512))
    for _ in range(8):
        assert device.launch(program, "busy", [buffer], [], [512], [])
        print(read().hex())
    while len(list(Path(os.environ["SOFTCL_DUMP"]).glob("busy.*.o"))) < object_count:
        time.sleep(0.01)


class Recall(unittest.TestCase):
    def test_a_short_run_gets_the_cached_variant_and_the_same_results(self):
        with tempfile.TemporaryDirectory() as folder:
            def run(object_count, **settings):
                settings.update(SOFTCL_CACHE=f"{folder}/cache", SOFTCL_DUMP=f"{folder}/{object_count}")
                return subprocess.check_output([sys.executable, "-B", __file__, str(object_count)], timeout=60,
                                               env={**os.environ, **settings})
            self.assertEqual(run(1, SOFTCL_SPECIALISE="always"), run(2))


if __name__ == "__main__":
    launch_and_await(int(sys.argv[1])) if sys.argv[1:] else unittest.main()
