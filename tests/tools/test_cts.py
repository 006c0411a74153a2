"""`softcl cts`, on small suites made of fake_suite_program.sh."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
SOFTCL = os.environ["SOFTCL"]


class SuiteTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="it's a suite "))
        self.addCleanup(shutil.rmtree, self.folder)
        self.root = self.folder / "suite" / "test_conformance"
        self.root.mkdir(parents=True)
        self.diary = self.folder / "diary"
        self.diary.touch()
        self.environment = {**os.environ, "FAKE_DIARY": str(self.diary)}

    def add(self, command, *subtests, listed=True):
        program = self.root / command.split()[0]
        program.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(HERE / "fake_suite_program.sh", program)
        (program.parent / "subtests").write_text("".join(f"{name}\n" for name in subtests))
        if listed:
            self.list_line("full", f"Title of {command},{command}")

    def list_line(self, which, line):
        with open(self.root / f"opencl_conformance_tests_{which}.csv", "a") as file:
            file.write(f"# A remark, with a comma\r\n\r\n{line}\r\n")

    def start(self, *arguments):
        return subprocess.Popen([SOFTCL, "cts", *arguments], cwd=self.folder, env=self.environment, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def cts(self, status, *arguments):
        process = self.start(*arguments)
        output = process.communicate()[0]
        self.assertEqual(process.returncode, status, output)
        return output

    def results(self, out="softcl-cts"):
        return {test["name"]: test for test in json.loads((self.folder / out / "results.json").read_text())["tests"]}

    def outcomes(self, out="softcl-cts"):
        return {name: test["outcome"] for name, test in self.results(out).items()}

    def starts(self):
        return [line[len("start "):] for line in self.diary.read_text().splitlines() if line.startswith("start")]

    def await_start(self, name):
        deadline = time.monotonic() + 60
        while not any(line.endswith(name) for line in self.starts()):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)


class PlanTest(SuiteTest):
    def test_the_lists_variants_and_unlisted_programs_are_covered(self):
        self.add("images/read/test_read", "1D")
        self.list_line("full", "CL_DEVICE_TYPE_CPU, Linear,images/read/test_read use_pitches LINEAR all")
        self.list_line("full", "Sharing,gl/test_gl")
        self.add("extensions/new/test_new", "one", listed=False)
        self.assertIn("not built: gl", self.cts(0, "suite", "--jobs", "1", "--", "small_images"))
        self.assertEqual(list(self.results()), ["images/read/1D", "images/read:use_pitches,LINEAR/1D",
                                                "extensions/new/one"])
        self.assertEqual(self.starts()[1], "./test_read -w use_pitches LINEAR 1D small_images")

    def test_quick_is_wimpy_and_follows_the_quick_lists_wildcards(self):
        self.add("sizes/test_sizes", "full_1", "quick_1", listed=False)
        self.list_line("full", "Sizes,sizes/test_sizes full*")
        self.list_line("quick", "Sizes,sizes/test_sizes quick*")
        self.cts(0, "suite")
        self.cts(0, "suite/test_conformance", "--full")
        self.assertEqual(self.starts(), ["./test_sizes -w quick_1", "./test_sizes full_1"])

    def test_an_installed_suite_has_its_programs_in_one_folder(self):
        self.add("test_basic", "one", listed=False)
        self.list_line("full", "Basic,basic/test_basic")
        self.assertEqual(self.cts(0, "suite", "--list"), "basic/one\n")

    def test_conversions_are_split_without_a_gap(self):
        self.add("conversions/test_conversions", "conversions")
        self.cts(0, "suite", "--jobs", "1")
        ranges = [[int(word) for word in line.split()[2:]] for line in self.starts()]
        self.assertGreater(len(ranges), 50)
        self.assertEqual([first for first, *_ in ranges], [0] + [first + count for first, count in ranges[:-1]])
        self.assertEqual(len(ranges[-1]), 1)

    def test_only_and_skip_choose(self):
        self.add("api/test_api", "a1", "a2", "b1")
        self.assertEqual(self.cts(0, "suite", "--list", "--only", "^api/a", "--skip", "2$"), "api/a1\n")

    def test_what_is_not_a_suite_is_explained(self):
        self.assertIn("No such file", self.cts(2, "nowhere"))
        self.assertIn("holds no conformance suite", self.cts(2, "."))
        self.list_line("full", "Basic,basic/test_basic")
        self.assertIn("none of its programs", self.cts(2, "suite"))

    def test_wrong_options_are_explained(self):
        for arguments, complaint in [(["--shard", "3/2"], "past the last"), (["--shard", "2"], "I/N"),
                                     (["--jobs", "0"], "from 1"), (["--only", "("], "not a regular expression"),
                                     (["--icd", "nowhere.so"], "nowhere.so"), (["--out"], "a value must follow"),
                                     (["--memory", "8"], "such as 8G"), (["--memory", "lots"], "such as 8G"),
                                     (["another"], "one folder")]:
            self.assertIn(complaint, self.cts(2, "suite", *arguments))


class RunTest(SuiteTest):
    def test_outcomes_are_told_apart(self):
        self.add("a/test_a", "passes", "fails", "skips", "crashes", "vanishes")
        self.add("broken/test_broken")
        output = self.cts(1, "suite")
        self.assertEqual(self.outcomes(), {"a/passes": "pass", "a/fails": "fail", "a/skips": "skip",
                                           "a/crashes": "crash", "a/vanishes": "fail", "broken/list": "fail"})
        self.assertIn("FAILED: 1 pass, 1 skip, 3 fail, 1 crash", output)
        self.assertIn("no such extension", self.results()["a/skips"]["log"])

    def test_a_hang_times_out(self):
        self.add("a/test_a", "hangs")
        self.cts(1, "suite", "--timeout", "1")
        self.assertEqual(self.outcomes(), {"a/hangs": "timeout"})

    def test_a_failure_has_its_log_and_a_command_that_repeats_it(self):
        self.add("a/test_a", "fails", "floods")
        (self.folder / "other.so").touch()
        (self.folder / "other.icd").write_text(f"{self.folder}/other.so\n")
        self.assertIn("softcl-cts/logs/a.floods.log", self.cts(1, "suite", "--icd", "other.icd"))
        repeated = subprocess.run(self.results()["a/fails"]["command"], shell=True, env=self.environment,
                                  capture_output=True)
        self.assertIn(f"on {self.folder}/other.so\nlimits: none\n</pre>".encode(), repeated.stdout)
        self.assertRegex(self.results()["a/floods"]["log"], r"(?s)^Compute Device.*bytes left out.*\n100000\n$")
        self.assertEqual(len((self.folder / "softcl-cts/logs/a.floods.log").read_text().splitlines()), 100002)

    def test_output_stays_text_in_every_format(self):
        self.add("a/test_a", "fails", "passes<b>", "skips", "crashes")
        self.cts(1, "suite", "--note", "<i>mine")
        spelled = "</pre><script>alert(1)</script> ]]> & \\x1b[1m \\xff\\x00 the cause"
        self.assertIn(spelled, self.results()["a/fails"]["log"])
        junit = ElementTree.parse(self.folder / "softcl-cts/results.xml")
        self.assertIn(spelled, junit.find("*/*/failure").text)
        self.assertEqual([junit.find("testsuite").get(key) for key in ("tests", "failures", "errors", "skipped")],
                         ["4", "1", "1", "1"])
        page = (self.folder / "softcl-cts/results.html").read_text()
        self.assertIn("the cause", page)
        self.assertNotRegex(page, '<script|<b>|<i>|class="headline green')

    def test_a_run_in_which_nothing_ran_is_not_green(self):
        self.add("a/test_a", "skips")
        for arguments in [], ["--only", "nothing"]:
            self.assertIn("nothing ran", self.cts(1, "suite", *arguments))
            self.assertIsNotNone(ElementTree.parse(self.folder / "softcl-cts/results.xml").find("*/*/error"))

    def test_jobs_overlap_but_tests_sized_by_memory_run_alone(self):
        self.add("api/test_api", "min_max_one", "min_max_two")
        self.add("a/test_a", "hangs", "passes")
        self.environment["FAKE_SECONDS"] = "0.2"
        self.cts(1, "suite", "--jobs", "3", "--timeout", "3", "--memory", "3G")
        steps = [f"{line.split()[0]} {line.split()[-1]}" for line in self.diary.read_text().splitlines()]
        self.assertEqual(steps[2:], ["end passes", "start min_max_one", "end min_max_one", "start min_max_two",
                                     "end min_max_two"])

    def test_an_interrupted_run_resumes_and_repeats_nothing(self):
        self.add("a/test_a", "fails", "hangs", "passes")
        for number in signal.SIGINT, signal.SIGTERM:
            process = self.start("suite", "--jobs", "1")
            self.await_start("hangs")
            self.assertIn("another run is using", self.cts(2, "suite"))
            process.send_signal(number)
            self.assertIn("the run was interrupted", process.communicate()[0])
            self.assertEqual(process.returncode, 128 + number)
            self.assertEqual(self.outcomes(), {"a/fails": "fail", "a/hangs": "not-run", "a/passes": "not-run"})
            self.diary.write_text("")
        with open(self.folder / "softcl-cts/journal", "a") as journal:
            journal.write('\n{"name":"a/passes","outco')

        self.assertIn("differs in 'mode'", self.cts(2, "suite", "--full"))
        self.diary.with_suffix(".go").touch()
        self.cts(1, "suite", "--jobs", "1")
        self.assertEqual(self.starts(), ["./test_a -w hangs", "./test_a -w passes"])
        self.assertEqual(self.outcomes(), {"a/fails": "fail", "a/hangs": "pass", "a/passes": "pass"})
        self.assertIn("the cause", self.results()["a/fails"]["log"])

    def test_fresh_discards_an_interrupted_run(self):
        self.add("a/test_a", "passes")
        (self.folder / "softcl-cts").mkdir()
        (self.folder / "softcl-cts/journal").write_text('{"mode": "full"}\n')
        self.assertIn("--fresh", self.cts(2, "suite"))
        self.cts(0, "suite", "--fresh")


class DemandsTest(SuiteTest):
    def logged(self, name, label):
        log = (self.folder / "softcl-cts/logs" / f"{name.replace('/', '.')}.log").read_text()
        return log.split(f"{label}: ")[1].splitlines()[0].strip()

    def limits(self, *arguments):
        """Those that each sub-test saw, which must be what the results record."""
        self.cts(0, "suite", *arguments)
        seen = {}
        for name, test in self.results().items():
            seen[name.split("/")[-1]] = limits = self.logged(name, "limits")
            users = self.environment.get("SOFTCL_LIMITS", "none").strip()
            self.assertEqual(test.get("settings", {}).get("SOFTCL_LIMITS", users), limits)
        return seen

    def add_sized(self):
        self.add("allocations/test_allocations", "buffer")
        self.add("images/fill/test_fill", "3D")
        self.add("basic/test_basic", "async_copy_global_to_local2D", "hiloeo")

    def test_a_quick_run_lowers_the_limits_of_the_programs_that_size_themselves(self):
        self.add_sized()
        limits = self.limits()
        self.assertIn("global_mem=256M", limits["buffer"])
        self.assertIn("image3d=", limits["3D"])
        self.assertIn("local_mem=16K", limits["async_copy_global_to_local2D"])
        self.assertEqual(limits["hiloeo"], "none")
        self.assertRegex(self.cts(0, "suite"), r"basic +2 pass in .*; 1 with lower limits")
        self.assertIn("local_mem=16K", (self.folder / "softcl-cts/results.html").read_text())
        for spelled in set(limits.values()) - {"none"}:
            subprocess.run([SOFTCL, "run", "--", "true"], env=self.environment | {"SOFTCL_LIMITS": spelled}, check=True)

    def test_a_full_run_only_fits_the_device_in_memory_and_lets_the_copies_run(self):
        self.add_sized()
        limits = self.limits("--full", "--memory", "7 GiB")
        self.assertEqual([limits["buffer"], limits["3D"]], ["global_mem=2048M", "none"])
        self.assertIn("local_mem=16K", limits["async_copy_global_to_local2D"])
        self.environment["SOFTCL_PROFILE"] = "minimal"
        self.assertEqual(self.limits("--full", "--memory", "7G")["buffer"], "none")

    def test_the_users_limits_have_the_last_word_unless_nothing_would_be_tested(self):
        self.add_sized()
        self.environment["SOFTCL_LIMITS"] = ' "image3d=2048" '
        self.assertRegex(self.limits()["3D"], "^image2d=.*,image3d=2048$")
        self.environment["SOFTCL_LIMITS"] = "max_alloc=1G,local_mem=48K"
        limits = self.limits("--memory", "7G")
        self.assertEqual(limits["buffer"], "global_mem=2048M,max_alloc=1G,local_mem=48K")
        self.assertRegex(limits["async_copy_global_to_local2D"], "local_mem=48K.*local_mem=16K")
        self.environment["SOFTCL_LIMITS"] = "off"
        self.assertNotIn("off", self.limits()["3D"])

    def test_another_driver_gets_no_limits(self):
        self.add_sized()
        (self.folder / "other.so").touch()
        self.assertEqual(set(self.limits("--icd", "other.so").values()), {"none"})

    def test_only_the_sub_tests_whose_host_threads_race_run_on_one_cpu(self):
        def cpus(*arguments):
            self.cts(0, "suite", *arguments)
            return [(test.get("cpus"), int(self.logged(name, "cpus"))) for name, test in self.results().items()]

        self.add("c11_atomics/test_c11_atomics", "svm_atomic_fetch_add", "svm_atomic_fetch_and", "atomic_fetch_add")
        (self.folder / "other.so").touch()
        unpinned = (None, len(os.sched_getaffinity(0)))
        self.assertEqual(cpus(), [(1, 1), unpinned, unpinned])
        self.assertEqual(cpus("--icd", "other.so"), [unpinned] * 3)

    def test_the_command_that_repeats_a_sub_test_on_one_cpu_names_an_allowed_one(self):
        self.add("c11_atomics/test_c11_atomics", "svm_atomic_fetch_add")
        self.environment["FAKE_ATOMICS"] = "fail"
        allowed = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, allowed)
        os.sched_setaffinity(0, {max(allowed)})
        self.cts(1, "suite")
        self.assertIn(f" taskset --cpu-list {max(allowed)} ./",
                      self.results()["c11_atomics/svm_atomic_fetch_add"]["command"])

    def test_no_more_run_at_once_than_the_memory_allows(self):
        self.add("a/test_a", "one", "two", "three")
        self.assertIn("running 1 at once", self.cts(0, "suite", "--jobs", "500", "--memory", "1.5G"))
        self.assertEqual([line.split()[0] for line in self.diary.read_text().splitlines()], ["start", "end"] * 3)

    def test_what_overflows_the_memory_together_runs_again_alone(self):
        self.add("a/test_a", "holds_1300", "holds_800")
        self.environment["FAKE_CROWD"] = "3"
        process = self.start("suite", "--jobs", "2", "--memory", "2G")
        deadline = time.monotonic() + 120
        while len(self.starts()) < 2 or self.is_running("holds_1300"):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)
        with self.diary.open("a") as diary:
            diary.write("start release\n")
        self.assertIn("PASSED: 2 pass", process.communicate()[0])
        self.assertEqual([line.split()[-1] for line in self.starts()[2:]], ["release", "holds_1300"])

    def is_running(self, name):
        return Path("/proc", (self.root / "a" / f"{name}.pid").read_text().strip()).exists()

    def test_what_overflows_the_memory_alone_fails(self):
        self.add("a/test_a", "holds_100", "passes")
        self.environment["FAKE_CROWD"] = "9"
        self.assertIn("more than the 64 MiB of memory", self.cts(1, "suite", "--memory", "64M"))
        self.assertEqual(self.outcomes(), {"a/holds_100": "fail", "a/passes": "pass"})
        self.assertGreaterEqual(self.results()["a/holds_100"]["memory_mib"], 64)
        self.assertGreater(self.results()["a/holds_100"]["cpu_seconds"], 0)

    def test_the_child_of_another_thread_counts(self):
        self.add("a/test_a", "spawns")
        self.assertIn("more than the 64 MiB of memory", self.cts(1, "suite", "--memory", "64M"))

    def test_the_cpu_time_of_orphans_counts(self):
        self.add("a/test_a", "delegates")
        self.cts(0, "suite")
        self.assertGreaterEqual(self.results()["a/delegates"]["cpu_seconds"], 0.19)


class ResultsTest(SuiteTest):
    def test_shards_merge_and_a_missing_one_is_not_green(self):
        self.add("a/test_a", *[f"passes{i}" for i in range(7)])
        for shard in "123":
            self.cts(0, "suite", "--shard", f"{shard}/3", "--out", shard)
        self.assertEqual(len(set(self.starts())), 7)
        self.assertIn("some shards are missing", self.cts(1, "--merge", "1/results.json", "3/results.json"))
        self.assertIn("PASSED: 7 pass", self.cts(0, "--merge", "softcl-cts/results.json", "2/results.json"))
        self.assertIn("already has a/passes0", self.cts(2, "--merge", "1/results.json", "1/results.json"))
        other = json.loads((self.folder / "2/results.json").read_text()) | {"driver": "libother.so"}
        (self.folder / "other.json").write_text(json.dumps(other))
        self.assertIn("differ in 'driver'", self.cts(2, "--merge", "1/results.json", "other.json"))
        self.cts(0, "suite", "--shard", "2/3", "--out", "2", "--full")
        self.assertIn("differ in 'mode'", self.cts(2, "--merge", "1/results.json", "2/results.json"))

    def test_a_baseline_fails_only_on_regressions(self):
        self.add("a/test_a", "passes", "fails", "skips")
        self.cts(1, "suite", "--out", "old")
        baseline = json.loads((self.folder / "old/results.json").read_text())
        for name, before, status, line in [
            ("a/passes", "fail", 0, "changed    a/passes: fail -> pass"),
            ("a/fails", "crash", 0, "changed    a/fails: crash -> fail"),
            ("a/fails", "pass", 1, "regression a/fails: pass -> fail"),
            ("a/fails", None, 1, "regression a/fails: absent -> fail"),
            ("a/skips", "pass", 1, "regression a/skips: pass -> skip"),
        ]:
            tests = [{**test, "outcome": before} if test["name"] == name else test for test in baseline["tests"]]
            (self.folder / "baseline.json").write_text(json.dumps({**baseline, "tests": [
                test for test in tests if test["outcome"]]}))
            output = self.cts(status, "suite", "--baseline", "baseline.json")
            self.assertIn(line, output)
            self.assertIn("FAILED", output)

    def test_compare_takes_the_baseline_that_comes_with_softcl(self):
        self.add("basic/test_basic", "hiloeo", "bufferreadwriterect")
        self.assertIn("0 changed", self.cts(0, "suite", "-c"))
        self.add("api/test_api", "fails")
        self.assertIn("regression api/fails: absent -> fail", self.cts(1, "suite", "--compare"))

    def test_a_known_fault_of_the_suite_has_its_reason_and_is_still_a_failure(self):
        self.add("basic/test_basic", "bufferreadwriterect")
        self.environment["FAKE_COMPLAINT"] = "clEnqueueCopyBufferRect: CL_MEM_COPY_OVERLAP: they overlap"
        shown = [self.cts(1, "suite"), *((self.folder / f"softcl-cts/results.{kind}").read_text()
                                         for kind in ("xml", "html"))]
        for text in shown:
            self.assertIn("A known fault of the suite. It checks a random copy", text)
        self.assertEqual(self.outcomes(), {"basic/bufferreadwriterect": "fail"})
        self.environment["FAKE_COMPLAINT"] = "byte 5 differs"
        self.assertNotIn("known fault", self.cts(1, "suite"))

    def test_damaged_results_are_explained_before_anything_runs(self):
        self.add("a/test_a", "passes")
        good = (HERE / "results" / "version-1.json").read_text()
        for text, complaint in [(good[:300], "is damaged, or is not JSON: line"), ("[]", "does not hold results"),
                                (good.replace('"version": 1', '"version": 99'), "needs a later softcl"),
                                (good.replace('"crash"', '"green"'), "known outcome"),
                                (good.replace('"tests"', '"rests"'), "tests"),
                                (good.replace("a/skips", "a/fails"), "the same name")]:
            (self.folder / "bad.json").write_text(text)
            self.assertIn(complaint, self.cts(2, "suite", "--baseline", "bad.json"))
        self.assertIn("nowhere.json", self.cts(2, "--merge", "nowhere.json"))
        self.assertEqual(self.starts(), [])

    def test_version_1_opens_whole(self):
        fixture = HERE / "results" / "version-1.json"
        self.assertIn("1 pass, 1 skip, 1 fail, 1 crash, 1 timeout, 1 not-run", self.cts(1, "--merge", fixture))
        saved = json.loads((self.folder / "softcl-cts/results.json").read_text())
        self.assertEqual(saved, {**json.loads(fixture.read_text()), "merged": True})


if __name__ == "__main__":
    unittest.main()
