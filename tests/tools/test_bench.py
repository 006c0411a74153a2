"""`softcl bench`."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOFTCL = Path(os.environ["SOFTCL"])
HEAD = "//! global 64\n//! in float 64 1 2\n//! out float 64\n"
SIGNATURE = "kernel void k(global float *in, global float *out)"


class BenchTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def bench(self, *arguments, source=None, **settings):
        if source:
            (self.folder / "own.cl").write_text(source)
        return subprocess.run([SOFTCL, "bench", "--seconds=0.01", *arguments, *["own.cl"] * bool(source)],
                              env={**os.environ, "OCL_ICD_VENDORS": str(self.folder), **settings},
                              cwd=self.folder, capture_output=True, text=True)

    def test_every_kernel_agrees_between_the_engines(self):
        process = self.bench("--json")
        self.assertEqual((process.returncode, process.stderr), (0, ""))
        kernels = json.loads(process.stdout)["kernels"]
        self.assertGreaterEqual(len(kernels), 33)

    def test_installed_drivers_are_compared_and_a_broken_one_is_passed_over(self):
        shutil.copy(SOFTCL.parent / "libsoftcl.so", self.folder / "libtwin.so")
        (self.folder / "libsoftcl-compiler.so").symlink_to(SOFTCL.parent / "libsoftcl-compiler.so")
        (self.folder / "a.icd").write_text(f"{self.folder}/libtwin.so\n")
        (self.folder / "b.icd").write_text("/nowhere/libgone.so\n")
        (self.folder / "c.icd").write_text(f"{SOFTCL.parent}/libsoftcl.so\n")
        source = HEAD + SIGNATURE + " { out[get_global_id(0)] += in[0]; }"
        process = self.bench("--json", source=source)
        self.assertEqual(process.returncode, 0)
        self.assertIn("own.cl on libgone.so: ", process.stderr)
        results = json.loads(process.stdout)
        own, twin, gone = results["kernels"][0]["trials"]
        self.assertIn("failure", gone)
        self.assertAlmostEqual(results["summary"]["run_geomean"] * own["run_ms"] / twin["run_ms"], 1, places=3)
        self.assertRegex(self.bench(source=source).stdout, r"\nown.cl( +[\d.]+){4} +failed( +[\d.]+x){2}\n\nrun_geo")

    def test_early_launches_are_those_of_a_second_process_with_the_firsts_cache(self):
        source = HEAD + SIGNATURE + " { out[get_global_id(0)] = in[0]; }"
        arguments = "--early", "--icd", SOFTCL.parent / "libsoftcl.so"
        process = self.bench(*arguments, "--json", source=source, SOFTCL_LOG="debug", SOFTCL_SPECIALISE="never",
                             TMPDIR=str(self.folder))
        results = json.loads(process.stdout)
        own, twin = results["kernels"][0]["trials"]
        self.assertAlmostEqual(results["summary"]["early_geomean"] * own["early_ms"] / twin["early_ms"], 1, places=3)
        # Each process loads code. Only the reference's and each driver's first start a compiler before they do.
        self.assertEqual(process.stderr.count("has baseline code"), 5)
        self.assertEqual(process.stderr.count("loading the compiler"), 3)
        self.assertEqual(os.listdir(self.folder), ["own.cl"])
        self.assertRegex(self.bench(*arguments, source=source).stdout, r"early\nown.cl( +[\d.]+){6}( +[\d.]+x){3}\n")

    def test_a_wrong_result_fails_unless_it_is_within_the_tolerance(self):
        drifts = SIGNATURE + " { out[get_global_id(0)] = in[get_global_id(0)] += 1e-6f; }"
        process = self.bench(source=HEAD + drifts)
        self.assertEqual((process.returncode, process.stderr), (1, "softcl: own.cl on softcl: the results are wrong\n"))
        self.assertEqual(self.bench(source=HEAD + "//! tolerance 0.5\n" + drifts).returncode, 0)

    def test_what_cannot_be_used_is_named(self):
        for arguments, source, reason in [
                ([], HEAD + "//! out quad 4\n", "cannot use the line '//! out quad 4'"),
                ([], HEAD + "//! local 0\n", "cannot use the line"), ([], "//! global 1\n", "needs a line"),
                ([], HEAD + "no C", "the build failed"), (["--only", "("], None, "regular expression"),
                (["--only", "nothing_of_the_kind"], None, "no kernel"), (["--seconds=x"], None, "--seconds")]:
            process = self.bench(*arguments, source=source)
            self.assertEqual(process.returncode, 2, reason)
            self.assertIn(reason, process.stderr)


if __name__ == "__main__":
    unittest.main()
