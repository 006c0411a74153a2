"""`softcl` itself, and `softcl run`."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOFTCL = Path(os.environ["SOFTCL"])
KERNELS = Path(__file__).resolve().parent.parent / "kernels"

# Prints the type of the device that it gets for each type among its arguments.
ASK_FOR_DEVICES = """
import sys
from ctypes import CDLL, byref, c_size_t, c_uint64, c_void_p
api, platform, device, found = CDLL("libOpenCL.so.1"), c_void_p(), c_void_p(), c_uint64()
api.clGetPlatformIDs(1, byref(platform), None)
for kind in sys.argv[1:]:
    failed = api.clGetDeviceIDs(platform, c_uint64(int(kind)), 1, byref(device), None)
    print("none" if failed or api.clGetDeviceInfo(device, 0x1000, c_size_t(8), byref(found), None) else found.value)
"""


def softcl(*arguments, program=SOFTCL, **environment):
    return subprocess.run([program, *arguments], env={**os.environ, **environment}, capture_output=True, text=True)


class RunTest(unittest.TestCase):
    def test_the_program_gets_this_driver_whatever_was_set(self):
        process = softcl("run", "--", sys.executable, "-B", KERNELS / "run.py", KERNELS / "printf" / "scalars.cl",
                         OCL_ICD_VENDORS="/nowhere", OCL_ICD_FILENAMES="/nowhere/libother.so", SOFTCL_LOG="debug")
        self.assertEqual(process.returncode, 0, process.stderr)
        self.assertIn("softcl: ", process.stderr)

    def test_sycl_is_shown_every_opencl_device_unless_the_user_has_a_list(self):
        for command in "run", "check":
            show = [command, "--", "printenv", "SYCL_DEVICE_ALLOWLIST"]
            self.assertEqual(softcl(*show).stdout, "BackendName:opencl\n")
            self.assertEqual(softcl(*show, SYCL_DEVICE_ALLOWLIST="DeviceType:cpu").stdout, "DeviceType:cpu\n")

    def test_a_program_that_asks_only_for_a_gpu_is_told_so(self):
        def ask(*types, **environment):
            done = softcl("run", "--", sys.executable, "-c", ASK_FOR_DEVICES, *map(str, types), **environment)
            return done.stdout.splitlines(), done.stderr

        cpu, gpu, accelerator = 2, 4, 8
        found, advice = ask(gpu)
        self.assertEqual(found, ["none"])
        self.assertRegex(advice, r"\A[^\n]*only for a GPU[^\n]*SOFTCL_DEVICE_TYPE=any\n\Z")
        self.assertEqual(ask(gpu, cpu), (["none", "2"], ""))
        self.assertEqual(ask(), ([], ""))
        self.assertEqual(ask(gpu, SOFTCL_ADVICE="0"), (["none"], ""))
        self.assertEqual(ask(cpu, accelerator, gpu, SOFTCL_DEVICE_TYPE="any"), (["2"] * 3, ""))

    def test_the_status_is_the_programs(self):
        self.assertEqual(softcl("run", "sh", "-c", "exit 41").returncode, 41)
        self.assertEqual(softcl("run", "--", "sh", "-c", "kill -TERM $$").returncode, -signal.SIGTERM)
        self.assertEqual(softcl("run", "--", "/nowhere/program").returncode, 127)
        self.assertEqual(softcl("run", "--", "/").returncode, 126)

    def test_the_programs_options_are_its_own(self):
        self.assertEqual(softcl("run", "printf", "%s|", "--help", "a b").stdout, "--help|a b|")

    def test_wrong_usage_is_explained(self):
        for arguments, complaint in [([], "usage:"), (["walk"], "'walk' is not a command"), (["run"], "name a program"),
                                     (["run", "--fast", "true"], "unknown option --fast")]:
            process = softcl(*arguments)
            self.assertEqual((process.returncode, process.stdout), (2, ""))
            self.assertIn(complaint, process.stderr)

    def test_help_lists_commands_and_settings(self):
        self.assertRegex(softcl("--help").stdout, r"(?s)run .*cts .*SOFTCL_ENGINE=scalar\|vector")
        for command in "run", "cts":
            self.assertIn(f"example:\n  softcl {command}", softcl(command, "--help").stdout)

    def test_a_command_without_its_driver_says_so(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "bin").mkdir()
            process = softcl("run", "true", program=shutil.copy(SOFTCL, Path(folder, "bin")))
        self.assertEqual(process.returncode, 2)
        self.assertIn("libsoftcl.so is in neither", process.stderr)


if __name__ == "__main__":
    unittest.main()
