"""Runs the cases in host/, and tests how `softcl check` presents and silences what it finds on the host."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
CASES, SOFTCL = os.environ["CASES"], os.environ["SOFTCL"]
WARNINGS = {"leak", "portability", "refused-call"}
CASE = re.compile(r'^(?:CLEAN\((\w+)\)|BUG\((\w+),\s+"(.*?)",\s+"(.*?)"\))\n\{.*?^\}', re.M | re.S)


def run(*command, folder=None, **settings):
    return subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True, text=True, timeout=120)


class Cases(unittest.TestCase):
    def is_clean(self, name, **settings):
        done = run(CASES, name, **settings)
        self.assertEqual((done.returncode, done.stderr), (0, ""), settings)
        return done.stdout

    def finds(self, name, kind, words, places):
        done = run(CASES, name, SOFTCL_CHECK="1")
        level = "warning" if kind in WARNINGS else "error"
        found = set(re.findall(r": (error|warning): .*\[([\w-]+)\]$", done.stderr, re.M))
        # A call that is refused, and a case that must leave early, may add warnings to an error.
        self.assertEqual({report for report in found if report[0] in (level, "error")}, {(level, kind)}, done.stderr)
        self.assertEqual(done.returncode, 0 if kind in WARNINGS else 66, done.stderr)
        for part in words, *(place + "\n" for place in places):
            self.assertIn(part, done.stderr)

    def test_each(self):
        for path in sorted((HERE / "host").glob("*.c")):
            text = path.read_text()
            for case in CASE.finditer(text):
                clean, name, kind, words = case.groups()
                lines = enumerate(case[0].splitlines(), text.count("\n", 0, case.start()) + 1)
                with self.subTest(clean or name):
                    if clean:
                        self.is_clean(clean)
                        self.is_clean(clean, SOFTCL_CHECK="1")
                    else:
                        self.finds(name, kind, words, [f"{path.name}:{n}" for n, line in lines if "// here" in line])

    def test_only_the_named_kinds_are_looked_for(self):
        for name, kind in [("a_marker_is_no_barrier", "command-race"), ("a_sleep_is_no_wait", "host-race"),
                           ("a_result_is_read_from_svm", "mapping"), ("a_queue_that_an_event_keeps_alive", "lifetime"),
                           ("lent_memory_is_filled_after_its_buffer_is_made", "mapping")]:
            self.is_clean(name, SOFTCL_CHECK="bounds")
            self.assertIn(f"[{kind}]", run(CASES, name, SOFTCL_CHECK=kind).stderr)

    def test_kernels_that_are_not_checked_reach_their_memory(self):
        for name in ["svm_is_used_in_each_allowed_way", "a_kernel_uses_the_target_as_system_svm"]:
            for kernels in "none", "bump":
                self.is_clean(name, SOFTCL_CHECK="1", SOFTCL_CHECK_KERNELS=kernels)

    def test_a_fault_of_the_applications_own_is_not_swallowed(self):
        self.assertEqual(run(CASES, "a_wild_access_still_ends_the_process", SOFTCL_CHECK="1").returncode,
                         -signal.SIGSEGV)

    def test_a_report_comes_before_the_process_aborts(self):
        self.assertIn("[host-race]", run(CASES, "the_process_aborts_at_once", SOFTCL_CHECK="1").stderr)

    def test_what_only_a_breakpoint_sees(self):
        if run(CASES, "the_system_has_breakpoints").returncode:
            self.skipTest("the system gives this process no hardware breakpoint")
        self.finds("a_small_target_is_read", "host-race", "in a_small_target_is_read,", [])
        self.finds("a_result_is_read_from_lent_memory", "mapping", "that a command has written, without a map", [])

    def test_memory_does_not_grow_with_finished_commands(self):
        """It runs 100,000 more of them."""
        self.assertLess(int(self.is_clean("finished_commands_are_forgotten", SOFTCL_CHECK="command-race")), 500_000)

    def test_the_gpu_profile_shows_a_forgotten_map_of_svm(self):
        self.assertEqual(self.is_clean("svm_is_used_without_maps"), "6 7\n")
        self.assertEqual(self.is_clean("svm_is_used_without_maps", SOFTCL_PROFILE="gpu"), "1 0\n")
        checked = run(CASES, "svm_is_used_without_maps", SOFTCL_PROFILE="gpu", SOFTCL_CHECK="1")
        self.assertIn("[mapping]", checked.stderr)
        for name in ["svm_is_used_in_each_allowed_way", "system_calls_use_maps", "lent_memory_is_changed_while_mapped",
                     "maps_of_neighbours_end_at_different_times"]:
            self.is_clean(name, SOFTCL_PROFILE="gpu")
            self.is_clean(name, SOFTCL_PROFILE="gpu", SOFTCL_CHECK="1")


PROGRAM = """
#include "tests/checker/host/support.h"
static const char *source = "%s kernel void k(global int *p)\\n{\\n p[get_global_id(0) + %s] = 1;\\n}";
int main(void)
{
    open_device();
    cl_mem buffer = new_buffer(0, 16, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    %s
    clEnqueueNDRangeKernel(loose, kernel, 1, NULL, &(size_t){4}, NULL, ALONE);
    clEnqueueFillBuffer(loose, buffer, "", 1, 0, 16, ALONE);
    close_device();
}
"""


class Command(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def check(self, *arguments, **settings):
        return run(SOFTCL, "check", *arguments, folder=self.folder, **settings)

    def compile(self, before_kernel="", offset="1", before_launch="", *options):
        (self.folder / "my app#1.c").write_text(PROGRAM % (before_kernel, offset, before_launch))
        subprocess.run([os.environ["CC"], "-g", *options, "-D_GNU_SOURCE", f"-I{HERE.parents[1]}", "my app#1.c",
                        HERE / "host/support.c", "-o", "app", "-lOpenCL"], cwd=self.folder, check=True)

    def test_sarif_has_both_calls_and_the_test(self):
        self.compile()
        done = self.check("--sarif", "-", "./app", PYTEST_CURRENT_TEST="test_it.py::test_blur (call)")
        self.assertEqual(done.stderr.count("  in the test test_it.py::test_blur (call)\n"), 4, done.stderr)
        results = {result["ruleId"]: result for result in json.loads(done.stdout)["runs"][0]["results"]}

        def lines(locations):
            return [location["physicalLocation"]["region"]["startLine"] for location in locations]

        self.assertEqual(lines(results["bounds"]["locations"] + results["bounds"]["relatedLocations"]), [3, 13])
        race = results["command-race"]
        self.assertEqual(lines(race["locations"] + race["relatedLocations"][:2]), [14, 14, 13])
        self.assertEqual(lines(frame["location"] for frame in race["stacks"][2]["frames"])[1:], [7])
        self.assertTrue(race["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].endswith("my%20app%231.c"))
        self.assertEqual(race["properties"]["test"], "test_it.py::test_blur (call)")

    def test_an_optimised_program_under_address_sanitizer(self):
        self.compile("", "0", "", "-O2", "-fsanitize=address")
        done = self.check("./app")
        self.assertIn("my app#1.c:14: error: clEnqueueFillBuffer races with kernel k", done.stderr)
        self.assertNotIn("Sanitizer", done.stderr)

    def test_written_rules_survive_edits_elsewhere(self):
        for debug in "-g", "-g0":
            rules = self.folder / f"rules{debug}"
            rules.write_bytes(b"\xef\xbb\xbf# mine\r\nrace other")
            self.compile("", "1", "", debug)
            for count in 4, 0:
                self.assertIn(f"added {count} rules", self.check("--write-suppressions", rules, "./app").stderr)
            self.assertTrue(rules.read_bytes().startswith(b"\xef\xbb\xbf# mine\r\nrace other\n"))
            self.compile("kernel void first(void) {}\\n\\n", " 1 ", "\n\nclFlush(queue);", debug)
            done = self.check("--strict", "--suppress", rules, "./app")
            self.assertIn("0 errors, 0 warnings, 4 suppressed", done.stderr)
            self.assertEqual(done.returncode, 0)
        self.compile(offset="2", before_launch="clCreateUserEvent(context, NULL);")
        self.assertIn("1 error, 1 warning, 3 suppressed", self.check("--suppress", "rules-g", "./app").stderr)

    def test_rules_are_never_added_to_another_kind_of_file(self):
        (self.folder / "app.c").write_text("int main(void);\n")
        for path in "app.c", "missing/rules":
            done = self.check("--write-suppressions", path, "touch", "ran")
            self.assertEqual((done.returncode, path in done.stderr), (2, True))
        self.assertEqual([(path.name, path.read_text()) for path in self.folder.iterdir()],
                         [("app.c", "int main(void);\n")])

    def test_strict_fails_on_warnings_that_are_not_suppressed(self):
        self.compile()
        (self.folder / "errors").write_text("bounds\ncommand-race main *.c:14\n")
        (self.folder / "leaks").write_text("leak\n")
        self.assertEqual(self.check("--suppress", "errors", "./app").returncode, 0)
        self.assertEqual(self.check("--strict", "--suppress", "errors", "./app").returncode, 66)
        self.assertEqual(self.check("--strict", "--suppress", "errors", "--suppress", "leaks", "./app").returncode, 0)

    def test_completion_offers_the_options(self):
        script = 'source "$1"; COMP_WORDS=("$2" check --); COMP_CWORD=2; _softcl "$2" -- check; echo ${COMPREPLY[*]}'
        offered = run("bash", "-c", script, "-", HERE.parents[1] / "tools/share/softcl.bash", SOFTCL).stdout.split()
        self.assertLessEqual({"--write-suppressions", "--strict"}, set(offered))

    def test_python_with_its_own_fault_handler(self):
        (self.folder / "app.py").write_text(f"""if True:
            import os, sys, time
            sys.path.append({str(HERE.parent / "kernels")!r})
            from opencl import *
            device = Device()
            buffer, _ = device.buffer(bytes(20000))
            result = ctypes.create_string_buffer(20000)
            os.environ["PYTEST_CURRENT_TEST"] = "first"
            call("clEnqueueReadBuffer", device.queue, buffer, 0, c_size_t(0), c_size_t(20000), result, 0, None, None)
            time.sleep(0.1)
            print(result[10000])
            call("clFinish", device.queue)""")
        done = self.check(sys.executable, "-B", "-X", "faulthandler", "app.py")
        self.assertEqual((done.returncode, done.stdout), (66, "b'\\x00'\n"))
        self.assertRegex(done.stderr, r"(?s)\[host-race\].*ReadBuffer was called by Python\n  in the test first")


if __name__ == "__main__":
    unittest.main()
