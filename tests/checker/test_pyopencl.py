"""PyOpenCL keeps program binaries in a cache of its own. The checker must report on those as it does on source."""

import os
import subprocess
import tempfile
import unittest

PROGRAM = """
import logging, sys
import pyopencl as cl
logging.basicConfig(level=logging.DEBUG, stream=sys.stdout)
context = cl.Context(cl.get_platforms()[0].get_devices())
queue, buffer = cl.CommandQueue(context), cl.Buffer(context, cl.mem_flags.READ_WRITE, 16)
program = cl.Program(context, "kernel void fill(global int *cells)\\n{ cells[get_global_id(0)] = 1; }").build()
program.fill(queue, (5,), None, buffer).wait()
"""


class PyOpenCL(unittest.TestCase):
    def test_a_binary_from_a_plain_run_gives_the_report(self):
        with tempfile.TemporaryDirectory() as home:
            environment = os.environ | {"HOME": home, "XDG_CACHE_HOME": home, "SOFTCL_CACHE": "on"}
            plain, checked = (subprocess.run([os.environ["SOFTCL"], verb, "--", "/usr/bin/python3", "-c", PROGRAM],
                                             env=environment, capture_output=True, text=True)
                              for verb in ("run", "check"))
        self.assertEqual((plain.returncode, checked.returncode), (0, 66), plain.stderr + checked.stderr)
        self.assertIn("binary cache miss", plain.stdout)
        self.assertIn("binary cache hit", checked.stdout)
        self.assertRegex(checked.stderr, r":2:\d+: error: .*'cells'.* \[bounds\]")
        self.assertIn("2 | { cells[get_global_id(0)] = 1; }", checked.stderr)


if __name__ == "__main__":
    unittest.main()
