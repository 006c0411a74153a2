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


def softcl(*arguments, program=SOFTCL, **environment):
    return subprocess.run([program, *arguments], env={**os.environ, **environment}, capture_output=True, text=True)


class RunTest(unittest.TestCase):
    def test_the_program_gets_this_driver_whatever_was_set(self):
        process = softcl("run", "--", sys.executable, "-B", KERNELS / "run.py", KERNELS / "printf" / "scalars.cl",
                         OCL_ICD_VENDORS="/nowhere", OCL_ICD_FILENAMES="/nowhere/libother.so", SOFTCL_LOG="debug")
        self.assertEqual(process.returncode, 0, process.stderr)
        self.assertIn("softcl: ", process.stderr)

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
