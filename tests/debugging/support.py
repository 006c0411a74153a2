"""What the tests of the debugging tools share."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

SOFTCL = Path(os.environ["SOFTCL"])
HOST = Path(os.environ["SOFTCL_HOST"])
HERE = Path(__file__).resolve().parent


class Case(unittest.TestCase):
    """Each test runs in a folder of its own, which is also where the driver saves sources."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return name

    def start(self, *command, **settings):
        environment = {**os.environ, "OCL_ICD_VENDORS": str(SOFTCL.parent / "vendors"), "SOFTCL_CACHE": "off",
                       "TMPDIR": str(self.folder), **{f"SOFTCL_{name}": value for name, value in settings.items()}}
        return subprocess.Popen([str(word) for word in command], env=environment, cwd=self.folder, text=True,
                                errors="replace", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                stderr=subprocess.PIPE)

    def call(self, *command, **settings):
        with self.start(*command, **settings) as process:
            try:
                output, errors = process.communicate(timeout=100)
            finally:
                process.kill()
        return subprocess.CompletedProcess(command, process.returncode, output, errors)


class DebuggerCase(Case):
    def debug(self, *commands, kernel="sum", file=HERE / "subject.cl", options="", items=64, **settings):
        return self.debug_program([HOST, file, options, items, 16, *kernel.split()], *commands, **settings)

    def debug_program(self, program, *commands, gdb=(SOFTCL, "gdb"), **settings):
        """Returns what each command printed."""
        arguments = [word for command in commands for word in ("-ex", "echo <next>", "-ex", command)]
        process = self.call("sh", "-c", '"$@" 2>&1', "sh", *gdb, "-nx", "-batch", *arguments,
                            "--" if gdb[0] == SOFTCL else "--args", *program, **settings)
        self.assertNotIn("Python Exception", process.stdout)
        return process.stdout.split("<next>")[1:]

    def assert_values(self, outputs, *values):
        self.assertEqual([re.sub(r"^\$\d+ = ", "", output.strip()) for output in outputs], list(values))
