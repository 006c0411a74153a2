"""What one process learns of a kernel, the next starts with. The driver's log shows which code each one loads."""

import os
import re
import select
import struct
import subprocess
import sys
import tempfile
import unittest

from opencl import Device

LARGE, SMALL = 1 << 17, 1 << 15
LOOP = "for (int j = 0; j < 32; j++) x = x * 3 + n;"
STRAIGHT = "x = x * 3 + n;" * 32


def launch(body, items, *values):
    """Launches with each value of `n`. After a value of 0, it repeats the one before until standard input closes."""
    device, items = Device(), int(items)
    source = f"kernel void k(global uint *p, uint n) {{ uint x = get_global_id(0); {body} p[get_global_id(0)] = x; }}"
    program, _ = device.build(source.encode(), "")
    buffer, read = device.buffer(bytes(4 * items))
    for last, n in zip([0, *map(int, values)], map(int, values)):
        while True:
            assert device.launch(program, "k", [buffer, struct.pack("I", n or last)], [], [items], [])
            if n or select.select([sys.stdin], [], [], 0)[0]:
                break
        sums = struct.unpack(f"{items // 64}I", memoryview(read()).cast("I")[::64].tobytes())
        assert sums == tuple((i * 3**32 + (n or last) * (3**32 // 2)) % 2**32 for i in range(0, items, 64))
    os._exit(0)


class History(unittest.TestCase):
    def setUp(self):
        if self.id().rpartition(".test_")[2] in os.environ.get("SKIPPED_TESTS", "").split():
            self.skipTest("an emulator cannot run it")
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.settings = {**os.environ, "SOFTCL_CACHE": folder.name, "SOFTCL_LOG": "debug"}

    def run_process(self, *values, body=LOOP, items=LARGE, until=None, **settings):
        """Returns the log. With `until`, the last value is repeated until a line matches that."""
        command = [sys.executable, "-B", __file__, body, *map(str, [items, *values, *[0] * bool(until)])]
        with subprocess.Popen(command, env=self.settings | settings, stdin=subprocess.PIPE, stderr=subprocess.PIPE,
                              text=True) as process:
            log = ""
            for line in process.stderr:
                log += line
                if until and re.search(until, line):
                    process.stdin.close()
        self.assertEqual(process.returncode, 0, log)
        return log

    def assert_loads_only(self, log, pattern):
        self.assertNotIn("compiler", log)
        self.assertRegex(";".join(re.findall(r"kernel (.* code .*)", log)), f"^{pattern}$")

    def test_a_later_process_loads_only_the_winner(self):
        log = self.run_process(5, until="no rival left")
        self.assertRegex(log, "wins|loses")
        winner = ["k", *re.findall(r"kernel (.*) wins", log)][-1]
        log = self.run_process(*[5] * 20)
        self.assert_loads_only(log, f"{winner} has optimised code that knows 1 arguments")
        self.assertNotRegex(log, "wins|loses")

    def test_a_tournament_goes_on_where_it_stopped(self):
        played = re.findall(r"(k as .*) (?:wins|loses)", self.run_process(5, until="wins|loses"))
        log = self.run_process(5, until="no rival left")
        self.assertTrue(played)
        self.assertFalse(set(played) & set(re.findall(r"(k as .*) (?:wins|loses)", log)))

    def test_a_rival_can_be_named_and_timing_turned_off(self):
        self.assertRegex(self.run_process(5, SOFTCL_SPECIALISE="always", SOFTCL_RIVAL="2"), "k as .* has optimised")
        self.assertNotIn("k as", self.run_process(5, until="no rival left", SOFTCL_RIVAL="never"))

    def test_code_that_no_process_lives_to_see_is_waited_for(self):
        self.assertNotIn("optimised", self.run_process(5, body=STRAIGHT))
        self.run_process(5, body=STRAIGHT, SOFTCL_COMPILER_MIB="1")
        self.assertTrue(any("optimised" in self.run_process(5, body=STRAIGHT) for _ in range(5)))
        self.assert_loads_only(self.run_process(5, body=STRAIGHT), "k has optimised code that knows 1 arguments")

    def test_short_runs_add_up(self):
        body = STRAIGHT + "x += (uint)(sin((float)(x & 7)) * 0.4f + 0.5f);"
        self.assertTrue(any("optimised" in self.run_process(*[5] * 40, body=body, items=SMALL) for _ in range(60)))

    def test_an_integer_that_changes_between_processes_is_no_longer_assumed(self):
        self.settings["SOFTCL_RIVAL"] = "never"
        self.run_process(5, until="no rival left")
        self.assertIn("optimised code that knows 0", self.run_process(6, until="no rival left"))
        self.assert_loads_only(self.run_process(7, 8, 9), "k has optimised code that knows 0 arguments")
        self.assert_loads_only(self.run_process(5), "k has optimised code that knows 1 arguments")

    def test_an_integer_that_settles_down_is_known_again(self):
        log = self.run_process(1, 2, 3, until="optimised code that knows 1", SOFTCL_RIVAL="never")
        self.assertIn("optimised code that knows 0", log)


if __name__ == "__main__":
    launch(*sys.argv[1:]) if len(sys.argv) > 3 else unittest.main()
