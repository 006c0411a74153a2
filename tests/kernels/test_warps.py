"""Kernels that rely on a warp's work-items running in step, under SOFTCL_PROFILE=warp32 and warp64."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RUN = Path(__file__).with_name("run.py")

# Each work-item adds what its neighbour held before the same statement, so any other order gives other sums.
SCAN = """//! global 256
//! local {local}
//! buffer data int range(256)
//! expect data [sum(range(i - i % {size}, i + 1)) for i in range(256)]
void add({qualifier} int *cells, int me, int distance)
{{
    if (me % {size} >= distance)
        cells[me] += cells[me - distance]; {report}
}}
kernel void k(global int *data)
{{
    local int cells[256];
    int me = get_local_id(0) + get_local_size(0) * get_local_id(1), at = me + get_group_id(0) * 128;
    cells[me] = data[at];
    for (int distance = 1; distance < {size}; distance *= 2)
        add(cells, me, distance);
    data[at] = cells[me];
}}
"""

ROTATION = """//! global 8 16
//! local 8 16
//! buffer data int range(128)
//! buffer sizes int [0] * 128
//! options -cl-std=CL2.0
//! expect data [i - i % {size} + (i + 3) % {size} for i in range(128)]
//! expect sizes [{size}] * 128
kernel void k(global int *data, global int *sizes)
{{
    int me = get_local_linear_id();
    for (int i = 0; i < 3; i++)
        data[me] = data[me - me % {size} + (me + 1) % {size}];
    sizes[me] = get_max_sub_group_size();
}}
"""

ACROSS_WARPS = """//! global 64
//! local 64
//! buffer data int range(64)
kernel void k(global int *data)
{
    local int cells[64];
    int me = get_local_id(0);
    cells[me] = me;
    if (me >= 32)
        data[me] = cells[me - 32]; //! reports race
}
"""


def scan(size, qualifier="volatile local"):
    return SCAN.format(size=size, local=128, qualifier=qualifier, report="")


class Warps(unittest.TestCase):
    def run_kernel(self, source, *arguments, **settings):
        with tempfile.NamedTemporaryFile("w", suffix=".cl") as file:
            file.write(source)
            file.flush()
            return subprocess.run([sys.executable, "-B", RUN, *arguments, file.name], env=os.environ | settings,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def assert_passes(self, *arguments, **settings):
        done = self.run_kernel(*arguments, **settings)
        self.assertEqual(done.returncode, 0, done.stdout)

    def test_lanes_see_each_others_stores_in_program_order(self):
        modes = [{"SOFTCL_ENGINE": "scalar"}, {"SOFTCL_ENGINE": "vector"}, {"SOFTCL_SHUFFLE": "7"},
                 {"SOFTCL_ENGINE": "vector", "SOFTCL_SPECIALISE": "always", "SOFTCL_CPU": "avx2"}]
        for size in 32, 64:
            for mode in modes:
                for source in scan(size), scan(size, "local"), ROTATION.format(size=size):
                    with self.subTest(size=size, **mode):
                        self.assert_passes(source, SOFTCL_PROFILE=f"warp{size}", **mode)

    def test_it_combines_with_other_profiles(self):
        for profile in "1.2,warp32", "gpu,warp32", "warp32,webcl", "warp32,warp64":
            with self.subTest(profile):
                self.assert_passes(scan(32), SOFTCL_PROFILE=profile)

    def test_without_it_the_result_differs(self):
        self.assertNotEqual(self.run_kernel(scan(32), SOFTCL_ENGINE="scalar").returncode, 0)

    def test_the_checker_takes_only_a_warp_to_be_in_order(self):
        self.assert_passes(scan(32), "--check", SOFTCL_PROFILE="warp32")
        self.assert_passes(ACROSS_WARPS, "--check", SOFTCL_PROFILE="warp32")
        self.assertIn("race", self.run_kernel(scan(32), "--check").stdout)


if __name__ == "__main__":
    unittest.main()
