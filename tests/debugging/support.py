"""What the tests of the debugging tools share."""

import os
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
