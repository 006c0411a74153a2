"""Kernels that fault or hang, in a process that lives on."""

import importlib.util
import itertools
import signal
import sys
import unittest

from support import HERE, HOST, SOFTCL, Case

FAILED = "status -5"
HANDLED = 42


class FaultTest(Case):
    def host(self, *kernels, items=1024, local=64, through=(), **settings):
        return self.call(*through, HOST, HERE / "faulty.cl", "", items, local, *kernels, **settings)

    def assert_contained(self, kernel, message, **arguments):
        process = self.host(kernel, kernel, "fine", **arguments)
        self.assertEqual(process.returncode, 0, process.stderr)
        self.assertEqual(process.stdout.count(f"{kernel}: {FAILED}"), 2, process.stdout)
        self.assertIn("fine: status 0, first 7", process.stdout)
        self.assertEqual(len(process.stderr.splitlines()), 2, process.stderr)
        self.assertRegex(process.stderr, f"^softcl: kernel {kernel} failed: {message}")
        return process

    def test_a_wild_store_names_the_group_the_address_and_the_buffer(self):
        for engine in ["scalar", "vector"]:
            process = self.assert_contained(
                "wild", r"work-group \(5\) touched the invalid address 0x[0-9a-f]+, \d+ bytes before ", ENGINE=engine)
            self.assertEqual(process.stdout.count("still said\n"), 2)

    def test_groups_that_ran_as_one_are_named_as_a_range(self):
        self.assert_contained("unaware", rf"one of the work-groups \(\d+\.\.\d+\) touched .*, {2 ** 42} bytes before "
                              r"buffer 'data' \(4194304 bytes at 0x", items=1 << 20, ENGINE="scalar")

    def test_each_kind_of_fault_is_contained(self):
        kinds = {"beyond_all": "(far outside all memory|invalid address)", "smash": "(its stack|private memory)",
                 "past_local": "after the group's local memory", "bad_string": "address 0x8,"}
        for (kernel, message), engine in itertools.product(kinds.items(), ["scalar", "vector"]):
            with self.subTest(kernel=kernel, engine=engine):
                self.assert_contained(kernel, f".*{message}", items=1, local=1, ENGINE=engine)

    def test_an_earlier_handler_keeps_kernel_faults_unless_asked(self):
        self.assertEqual(self.host("+handler", "wild").returncode, HANDLED)
        self.assertIn(FAILED, self.host("+handler", "wild", FAULTS="always").stdout)
        self.assertIn(FAILED, self.host("+handler", "wild", through=[SOFTCL, "run", "--"]).stdout)
        self.assertEqual(self.host("wild", FAULTS="never").returncode, -signal.SIGSEGV)

    def test_a_waiting_thread_may_block_every_signal(self):
        process = self.host("+block", "fine", *["beyond_all"] * 20, items=1, local=1)
        self.assertEqual((process.returncode, process.stdout.count(FAILED)), (0, 20))

    def test_a_fault_outside_a_kernel_is_never_ours(self):
        self.assertEqual(self.host("wild", "+crash").returncode, -signal.SIGSEGV)
        self.assertEqual(self.host("+handler", "wild", "+crash", FAULTS="always").returncode, HANDLED)

    def test_pytest_lives_through_a_fault(self):
        self.write("test_it.py", f"""
import sys
sys.path.insert(0, {str(HERE.parent / "kernels")!r})
import opencl

def test_fault():
    device = opencl.Device()
    program, _ = device.build(open({str(HERE / "faulty.cl")!r}, "rb").read(), "")
    buffer, _ = device.buffer(bytes(4096))
    assert not device.launch(program, "wild", [buffer], [], [1024], [64])
    assert device.launch(program, "fine", [buffer], [], [1024], [64])
""")
        python = sys.executable if importlib.util.find_spec("pytest") else "/usr/bin/python3"
        pytest = [python, "-B", "-m", "pytest", "-q"]
        self.assertEqual(self.call(*pytest).returncode, -signal.SIGSEGV)
        self.assertIn("1 passed", self.call(SOFTCL, "run", "--", *pytest).stdout)

    def test_a_launch_that_hangs_runs_out_of_time(self):
        for kernel, engine in itertools.product(["hang", "chatter"], ["scalar", "vector"]):
            with self.subTest(kernel=kernel, engine=engine):
                self.assert_contained(kernel, r".* had not ended after SOFTCL_TIMEOUT \(0.5 s\)", ENGINE=engine,
                                      TIMEOUT="0.5", FAULTS="never")

    def test_a_timeout_that_makes_no_sense_is_ignored(self):
        process = self.host("fine", TIMEOUT="soon")
        self.assertIn("status 0", process.stdout)
        self.assertEqual(process.stderr, "softcl: ignoring SOFTCL_TIMEOUT=soon: expected SECONDS\n")


if __name__ == "__main__":
    unittest.main()
