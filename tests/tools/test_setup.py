"""`softcl register`, `unregister`, `doctor` and `cache`."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOFTCL = Path(os.environ["SOFTCL"])
LIBRARY = SOFTCL.parent.resolve() / "libsoftcl.so"
LIST_PLATFORMS = "import ctypes as c, sys; c.CDLL(sys.argv[1]).clGetPlatformIDs(0, None, c.byref(c.c_uint()))"


class SetupTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir="/tmp")).resolve()
        self.addCleanup(shutil.rmtree, self.folder)
        self.vendors = self.folder / "it's a folder"
        self.vendors.mkdir()
        self.environment = {"PATH": os.environ["PATH"], "SOFTCL_CACHE": "off", "OCL_ICD_VENDORS": str(self.vendors)}

    def softcl(self, *arguments, status=0, program=SOFTCL):
        process = subprocess.run([program, *arguments], env=self.environment, capture_output=True, text=True,
                                 cwd=self.folder)
        self.assertEqual(process.returncode, status, process.stdout + process.stderr)
        return process.stderr if status == 2 else process.stdout

    def problem(self, *command, **options):
        return json.loads(self.softcl("doctor", "--json", *command, status=1, **options))

    def test_the_doctors_fix_works_and_unregister_undoes_it(self):
        found = self.problem()
        self.assertIn("no readable", found["problem"])
        self.softcl(*shlex.split(found["fix"])[1:])
        self.assertEqual((self.vendors / "softcl.icd").read_text(), f"{LIBRARY}\n")
        self.assertIn("finds softcl", self.softcl("doctor"))
        self.assertIn("removed", self.softcl("unregister", self.vendors))
        self.assertIn("there is no", self.softcl("unregister", self.vendors))
        self.assertEqual(self.problem(), found)

    def test_the_doctor_tells_causes_apart(self):
        (self.vendors / "softcl.icd").write_text("/moved/libsoftcl.so\n")
        self.assertIn("'/moved/libsoftcl.so', which does not exist", self.problem()["problem"])
        (self.vendors / "softcl.icd").write_text(shutil.copy(LIBRARY, self.folder))
        self.assertIn("another copy", self.problem()["problem"])
        self.assertIn("compiler cannot be loaded", self.problem(program=shutil.copy(SOFTCL, self.folder))["problem"])
        self.assertIn("no ICD loader", self.problem("true")["problem"])
        self.assertIn("cannot run", self.softcl("doctor", "/nowhere", status=2))
        self.softcl("register", self.vendors)
        idle = "import ctypes; ctypes.CDLL('libOpenCL.so.1')"
        self.assertIn("never asked", self.problem(sys.executable, "-c", idle)["problem"])
        self.environment["OCL_ICD_VENDORS"] = "libother.so"
        self.assertIn("unset OCL_ICD_VENDORS", self.problem()["fix"])

    def test_the_doctor_names_a_list_that_hides_the_driver_from_sycl(self):
        self.softcl("register", self.vendors)
        subprocess.run(["cc", "-shared", "-x", "c", "/dev/null", "-o", self.folder / "libsycl.so.8"], check=True)
        (self.folder / "sycl.conf").write_text("# Devices\nSYCL_DEVICE_ALLOWLIST=DeviceVendorId:0x1234\n")
        program = ["--", sys.executable, "-c", "import ctypes; ctypes.CDLL('./libsycl.so.8'); "
                   "ctypes.CDLL('libOpenCL.so.1').clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))"]
        found = self.problem(*program)
        self.assertIn(f"{self.folder}/sycl.conf", found["problem"])
        self.assertIn("SYCL_DEVICE_ALLOWLIST=BackendName:opencl", found["fix"])
        self.environment["SYCL_DEVICE_ALLOWLIST"] = "BackendName:opencl"
        self.softcl("doctor", *program)

    def test_an_environment_with_a_loader_of_its_own(self):
        """As conda does, this rewrites the folder in a copy of the loader."""
        system = Path(self.problem()["loader"])
        loader = self.folder / "libOpenCL-1234.so.1"
        loader.write_bytes(system.read_bytes().replace(b"/etc/OpenCL/vendors", b"/no1/OpenCL/vendors"))
        folder = re.search(rb"[^\0]*/no1/OpenCL/vendors(?=\0)", loader.read_bytes())[0].decode()
        del self.environment["OCL_ICD_VENDORS"]
        command = ["sh", "-c", shlex.join([sys.executable, "-c", LIST_PLATFORMS, str(loader)]) + "; echo noise"]
        found = self.problem(*command)
        self.assertEqual((found["loader"], found["fix"]), (str(loader), f"softcl register {folder}"))

        self.assertIn("CONDA_PREFIX", self.softcl("register", "--conda", status=2))
        self.environment["CONDA_PREFIX"] = str(self.folder)
        self.softcl("register", "--conda")
        self.environment["OCL_ICD_VENDORS"] = str(self.folder / "etc/OpenCL/vendors")
        self.softcl("doctor", "--", *command)

    def test_the_cache_is_measured_and_only_its_entries_are_cleared(self):
        self.assertIn("no cache", self.softcl("cache"))
        cache = self.folder / "cache"
        self.environment["SOFTCL_CACHE"] = str(cache)
        self.assertEqual(json.loads(self.softcl("cache", "--json")), {"folder": str(cache), "entries": 0, "bytes": 0})
        self.problem()
        entries = list(cache.glob("*/*"))
        stranger = entries[0].with_name("notes.txt")
        stranger.touch()
        self.assertIn(f"{len(entries)} entries", self.softcl("cache", "size"))
        self.softcl("cache", "clear")
        self.assertEqual(list(cache.glob("*/*")), [stranger])

    def test_wrong_usage_is_explained(self):
        self.assertIn("one place", self.softcl("register", "--system", "here", status=2))
        self.assertIn("cannot make", self.softcl("register", "/proc/self/vendors", status=2))
        self.assertIn("'size' or 'clear'", self.softcl("cache", "purge", status=2))
        for command in "register", "unregister", "doctor", "cache":
            self.assertIn(f"example:\n  softcl {command}", self.softcl(command, "--help"))


if __name__ == "__main__":
    unittest.main()
