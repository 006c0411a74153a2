"""SOFTCL_SHUFFLE."""

import os
import unittest

from support import HOST, SOFTCL, Case

LUCKY = """
kernel void groups(global int *p) { if (get_local_id(0) == 0) *p = get_group_id(0); }
kernel void items(global int *p) { barrier(CLK_GLOBAL_MEM_FENCE); if (get_group_id(0) == 0) *p = get_local_id(0); }
kernel void lanes(global int *p) { int id = get_global_id(0); if (sub_group_any(id == 0)) *p = id; }
kernel void unset_local(global int *p) { volatile local int x[4]; if (get_global_id(0) == 0) *p = x[1]; }
kernel void unset_private(global int *p) { int x; if (get_global_id(0) == 0) *p = x; }
"""

SOUND = """
kernel void sound(global int *p)
{
    local int ids[64];
    int me = get_local_id(0);
    ids[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    int wrong = ids[63 - me] != 63 - me;
    wrong |= work_group_scan_exclusive_add(me) != me * (me - 1) / 2;
    wrong |= sub_group_scan_inclusive_add(1) != get_sub_group_local_id() + 1;
    wrong |= work_group_scan_inclusive_max(me) != me;
    atomic_add(p, wrong ? 1000000 : 1);
}
"""

SEEDS = [str(seed) for seed in range(5)]


class ShuffleTest(Case):
    def outputs(self, *command):
        """Each line of the output, as it is under each seed."""
        runs = [self.call(*command, SHUFFLE=seed, CACHE=str(self.folder / "cache")) for seed in SEEDS + SEEDS[:1]]
        self.assertEqual([(run.returncode, run.stderr) for run in runs], [(0, "")] * len(runs))
        self.assertEqual(runs[0].stdout, runs[-1].stdout)
        return list(zip(*(run.stdout.splitlines() for run in runs)))

    def test_what_is_left_open_varies_with_the_seed_alone(self):
        kernels = ["groups", "items", "lanes", "unset_local", "unset_private"]
        lines = self.outputs(HOST, self.write("lucky.cl", LUCKY), "-cl-std=CL3.0", 1024, 64, *kernels)
        self.assertEqual([line[0].split(",")[0] for line in lines if len(set(line)) > 2],
                         [f"{kernel}: status 0" for kernel in kernels])

    def test_independent_commands_and_fresh_buffers_vary_and_ordered_commands_do_not(self):
        unordered, ordered, fresh, unwaited = self.outputs(os.environ["SOFTCL_ORDERS"])
        self.assertGreater(len(set(unordered)), 2)
        self.assertEqual({"".join(sorted(line)) for line in unordered}, {"01234567"})
        self.assertEqual(set(ordered), {"01234567"})
        self.assertEqual(len(set(fresh)), len(SEEDS))
        self.assertEqual(set(unwaited), {"complete"})

    def test_a_sound_kernel_gives_one_result_and_no_report(self):
        command = HOST, self.write("sound.cl", SOUND), "-cl-std=CL3.0", 256, 64, "sound"
        self.assertEqual(set(*self.outputs(*command)), {"sound: status 0, first 256"})
        checked = self.call(SOFTCL, "check", "--", *command, SHUFFLE="7")
        self.assertEqual((checked.returncode, checked.stdout), (0, "sound: status 0, first 256\n"), checked.stderr)


if __name__ == "__main__":
    unittest.main()
