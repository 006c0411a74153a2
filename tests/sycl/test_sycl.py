"""Builds SYCL programs with DPC++, and runs them plainly, under the checker and under gdb."""

import functools
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOFTCL, ICPX = os.environ["SOFTCL"], Path(os.environ["ICPX"])
FOLDER = tempfile.TemporaryDirectory()
SUBJECTS = HERE / "subjects.cpp"
LINES = {mark: number for number, line in enumerate(SUBJECTS.read_text().splitlines(), 1)
         for mark in re.findall(r"; +// (\w+)$", line)}


def tearDownModule():
    FOLDER.cleanup()


@functools.lru_cache(maxsize=None)
def build(source, *options):
    program = Path(FOLDER.name) / (source.stem + "".join(options))
    subprocess.run([ICPX, "-fsycl", *options, f"-Wl,-rpath,{ICPX.parents[1]}/lib", source, "-o", program], check=True)
    return program


def softcl(*arguments, **settings):
    environment = {**os.environ, "SOFTCL_CACHE": "off", **{f"SOFTCL_{name}": value for name, value in settings.items()}}
    return subprocess.run([SOFTCL, *map(str, arguments)], env=environment, text=True, timeout=300,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


class SyclTest(unittest.TestCase):
    def test_the_features_work_with_any_options(self):
        for options in [], ["-O0", "-g"], ["-O1", "-fsycl-device-code-split=per_kernel"], ["-O3", "-ffast-math"]:
            for engine in "vector", "scalar":
                with self.subTest(options=options, engine=engine):
                    process = softcl("run", "--", build(HERE / "features.cpp", *options), ENGINE=engine)
                    self.assertEqual((process.returncode, process.stdout), (0, "from the device: 12\n"))

    def test_the_features_give_the_checker_no_error(self):
        for options in [], ["-O0", "-g"]:
            with self.subTest(options):
                process = softcl("check", "--", build(HERE / "features.cpp", *options), THREADS="3")
                self.assertEqual(process.returncode, 0, process.stdout)
                self.assertRegex(process.stdout, r"softcl check: 0 errors, .* \d\d launches checked")

    def test_the_benchmark_computes_what_the_host_does(self):
        process = softcl("run", "--", build(HERE.parents[1] / "benchmarks/sycl/kernels.cpp"))
        self.assertEqual((process.returncode, process.stdout.count(" ms\n")), (0, 6), process.stdout)

    def test_bugs_are_reported_on_their_lines(self):
        bugs = [("overrun 8", "end of 'values'", "shift"), ("overrun 5001", "end of 'values'", "shift"),
                ("accessor", "past the end of 'cells'", "spread"), ("atomic", "past the end of 'bins'", "count"),
                ("array", "end of 'table'", "look_up"), ("race", "write of 'tile' races with a read", "mirror")]
        for level in "-O0", "-O2":
            for words, message, kernel in bugs:
                with self.subTest(level=level, bug=words):
                    report = softcl("check", "--", build(SUBJECTS, level, "-g"), *words.split()).stdout
                    self.assertRegex(report, rf"subjects.cpp:{LINES[words.split()[0]]}:\d+: error: .*{message}")
                    self.assertIn(f"in kernel {kernel},", report)
                    self.assertIn("softcl check: 1 error,", report)
                    self.assertEqual(words == "race", f"subjects.cpp:{LINES['rival']}:" in report)
                    in_kernel = report.partition("note: the launch was enqueued here")[0].rpartition("\n")[0]
                    self.assertIn("in kernel", in_kernel)
                    self.assertNotIn(".hpp", in_kernel)
                    self.assertRegex(report, r"NDRangeKernel was called by .*\n(    from .*\n)*?.*subjects.cpp")

    def test_gdb_breaks_on_a_kernel_and_a_line_and_prints_variables(self):
        always = {"digits": "{4, 30, 6}", "side": "right", "product": "12", "global_id.x": "3"}
        unoptimised = {"range": "{low = 31, high = 2.5}", "factor": "3", "data[4]": "40", "at": "sycl::id = 3"}
        for level, values in ("-O0", {**always, **unoptimised}), ("-O2", always):
            commands = ["tbreak weigh", f"break subjects.cpp:{LINES['variables']} -force-condition if global_id.x == 3",
                        "run", "continue", *(f"print {name}" for name in values)]
            output = softcl("gdb", "-nx", "-batch", "-iex", f"add-auto-load-safe-path {ICPX.parents[1]}",
                            *(word for command in commands for word in ("-ex", command)),
                            "--", build(SUBJECTS, level, "-g"), "variables", 3).stdout
            self.assertRegex(output, r"Temporary breakpoint 1, weigh \(_arg_data=0x\w+, _arg_factor=3\)")
            self.assertEqual(re.findall(r"^\$\d+ = (.*)", output, re.M), list(values.values()), output)


if __name__ == "__main__":
    unittest.main()
