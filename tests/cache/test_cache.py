"""The disk cache, seen from separate processes that build a kernel and check its result."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

RUNNER = Path(__file__).resolve().parent.parent / "kernels" / "run.py"
LIBRARY = Path(os.environ["OCL_ICD_VENDORS"]).parent / "libsoftcl.so"


class CacheTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.cache = self.folder / "deep" / "cache"
        self.environment = {**os.environ, "SOFTCL_CACHE": str(self.cache), "SOFTCL_LOG": "debug"}

    def run_kernel(self, *names, **popen):
        return subprocess.run([sys.executable, "-B", RUNNER, *names], cwd=self.folder, env=self.environment,
                              capture_output=True, text=True, **popen)

    def write_kernel(self, name="k.cl", expected=7, head="#define V 7", options=""):
        (self.folder / name).write_text(f"{head}\n//! options {options}\n//! buffer out int 0\n"
                                        f"//! expect out {expected}\nkernel void k(global int *out) {{ *out = V; }}\n")
        return name

    def compiles(self, preexec_fn=None, **kernel):
        """Whether a process that gets the right result has loaded the compiler."""
        process = self.run_kernel(self.write_kernel(**kernel), preexec_fn=preexec_fn)
        self.assertEqual(process.returncode, 0, process.stderr)
        return "loading the compiler" in process.stderr

    def entries(self):
        return [path for path in self.cache.rglob("*") if path.is_file()]

    def test_a_hit_needs_no_compiler_and_entries_are_private(self):
        self.assertEqual([self.compiles(), self.compiles()], [True, False])
        self.assertEqual({path.stat().st_mode & 0o077 for path in [self.cache, *self.cache.rglob("*")]}, {0})

    def test_off_keeps_nothing(self):
        self.environment.update(SOFTCL_CACHE="off", XDG_CACHE_HOME=str(self.folder), HOME=str(self.folder))
        self.assertEqual([self.compiles(), self.compiles()], [True, True])
        self.assertEqual(os.listdir(self.folder), ["k.cl"])

    def test_the_default_folder_follows_xdg(self):
        del self.environment["SOFTCL_CACHE"]
        self.environment["XDG_CACHE_HOME"] = str(self.folder)
        self.cache = self.folder / "softcl"
        self.compiles()
        self.assertTrue(self.entries())

    def test_options_and_settings_are_part_of_the_key(self):
        self.compiles(head="", options="-DV=7")
        self.assertTrue(self.compiles(head="", options="-DV=8", expected=8))
        for setting, value in [("SOFTCL_ENGINE", "scalar"), ("SOFTCL_CPU", "sse2"), ("SOFTCL_PROFILE", "1.2")]:
            self.environment[setting] = value
            self.assertTrue(self.compiles(head="", options="-DV=7"), setting)

    def test_a_changed_a_new_and_a_removed_header_are_seen(self):
        kernel = {"head": '#include "v.h"', "options": "-I first -I second"}
        for name in "first", "second":
            (self.folder / name).mkdir()
        (self.folder / "second/v.h").write_text("#define V 1")
        self.assertEqual([self.compiles(expected=1, **kernel), self.compiles(expected=1, **kernel)], [True, False])
        (self.folder / "second/v.h").write_text("#define V 2")
        self.compiles(expected=2, **kernel)
        (self.folder / "first/v.h").write_text("#define V 3")
        self.compiles(expected=3, **kernel)
        (self.folder / "first/v.h").unlink()
        self.compiles(expected=2, **kernel)

    def test_a_file_that_was_only_asked_about_is_seen(self):
        head = '#if __has_include("flag.h")\n#define V 1\n#else\n#define V 0\n#endif'
        self.compiles(head=head, expected=0)
        (self.folder / "flag.h").touch()
        self.compiles(head=head, expected=1)
        (self.folder / "flag.h").unlink()
        self.compiles(head=head, expected=0)

    def write_files(self, **texts):
        for name, text in texts.items():
            (self.folder / name).mkdir()
            (self.folder / name / "v.h").write_text(text)

    def point(self, link, target):
        (self.folder / link).unlink(missing_ok=True)
        (self.folder / link).symlink_to(target)

    def test_an_include_folder_that_was_the_same_as_another_is_seen(self):
        self.write_files(last="#define V 1", other="#define V 2")
        (self.folder / "empty").mkdir()
        kernel = {"head": "#include <v.h>", "options": "-I empty -I link -I last"}
        self.point("link", "empty")
        self.assertEqual([self.compiles(expected=1, **kernel), self.compiles(expected=1, **kernel)], [True, False])
        self.point("link", "other")
        self.compiles(expected=2, **kernel)

    def test_pragma_once_follows_a_link(self):
        text = "#pragma once\n#ifdef V\n#undef V\n#define V 2\n#else\n#define V 1\n#endif\n"
        self.write_files(first=text, copy=text)
        head = '#include "first/v.h"\n#include "link.h"'
        for target, expected in ("first/v.h", 1), ("copy/v.h", 2), ("first/v.h", 1):
            self.point("link.h", target)
            self.compiles(head=head, expected=expected)

    def test_a_folder_that_becomes_a_header_is_seen(self):
        self.write_files(last="#define V 1")
        (self.folder / "first/v.h").mkdir(parents=True)
        kernel = {"head": "#include <v.h>", "options": "-I first -I last"}
        self.compiles(expected=1, **kernel)
        (self.folder / "first/v.h").rmdir()
        (self.folder / "first/v.h").write_text("#define V 2")
        self.compiles(expected=2, **kernel)

    def test_a_copy_of_the_working_folder_is_a_hit(self):
        self.write_files(headers="#define V 7")
        self.compiles(head='#include "headers/v.h"')
        shutil.copytree(self.folder / "headers", self.folder / "copy/headers")
        self.folder /= "copy"
        self.assertFalse(self.compiles(head='#include "headers/v.h"'))

    def test_a_build_that_reads_the_time_is_made_anew(self):
        for macro in "__DATE__", "__TIME__":
            head = f"#define V ({macro}[0] > 0)"
            self.assertEqual([self.compiles(head=head, expected=1) for _ in range(2)], [True, True], macro)
        self.write_files(headers="constant char stamp[] = __TIMESTAMP__;\n#define V stamp[23] - '0'")
        for year in 1, 2:
            os.utime(self.folder / "headers/v.h", (0, (year + 0.5) * 365 * 86400))
            self.compiles(head='#include "headers/v.h"', expected=year)
        head = '#pragma GCC dependency "headers/v.h"\n#define V 7'
        self.assertEqual([self.compiles(head=head), self.compiles(head=head)], [True, True])
        head = "#define UNUSED __TIME__\n#define V 7"
        self.assertEqual([self.compiles(head=head), self.compiles(head=head)], [True, False])

    def test_damage_is_a_miss_and_is_repaired(self):
        self.compiles()
        other = self.entries()[0].read_bytes()
        for damage in [lambda data: data[:len(data) // 2], lambda data: b"", lambda data: other,
                       lambda data: data[:-100] + bytes([data[-100] ^ 1]) + data[-99:]]:
            for entry in self.entries():
                entry.write_bytes(damage(entry.read_bytes()))
            self.assertEqual([self.compiles(), self.compiles()], [True, False])

    def test_what_others_can_write_is_not_loaded(self):
        self.compiles()
        self.cache.chmod(0o777)
        self.assertTrue(self.compiles())
        self.cache.chmod(0o700)
        self.assertFalse(self.compiles())
        for shard in self.cache.iterdir():
            shard.chmod(0o777)
        self.assertTrue(self.compiles())
        for entry in self.entries():
            entry.parent.chmod(0o700)
            entry.chmod(0o666)
        self.assertTrue(self.compiles())

    def test_processes_that_start_together_compile_each_thing_once(self):
        self.environment["SOFTCL_COMPILER"] = "process"
        name = self.write_kernel()
        with ThreadPoolExecutor(4) as pool:
            processes = list(pool.map(self.run_kernel, [name] * 4))
        self.assertEqual([process.returncode for process in processes], [0] * 4)
        jobs = sum(process.stderr.count("running the compiler") for process in processes)
        self.assertEqual(jobs + 1, len(self.entries()))  # One entry is the source.

    def test_a_killed_writers_draft_is_taken_over(self):
        self.compiles()
        entries = self.entries()
        for entry in entries:
            entry.rename(entry.with_suffix(".draft")).write_bytes(b"x" * 100000)
        self.assertEqual([self.compiles(), self.compiles()], [True, False])
        self.assertCountEqual(self.entries(), entries)

    def test_no_home_and_a_folder_that_cannot_be_made_do_no_harm(self):
        self.environment["SOFTCL_CACHE"] = "/proc/self/softcl"
        self.assertTrue(self.compiles())
        self.environment = {name: self.environment[name] for name in ("OCL_ICD_VENDORS", "SOFTCL_LOG")}
        self.assertEqual([self.compiles(), self.compiles()], [True, True])
        self.assertEqual(os.listdir(self.folder), ["k.cl"])

    def test_a_limit_on_file_sizes_is_not_hit(self):
        self.compiles(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600)))
        self.assertEqual(self.entries(), [])

    def test_it_stays_within_its_size_and_removes_only_its_own_files(self):
        self.environment["SOFTCL_CACHE_MIB"] = "1"
        self.compiles()
        strangers = [shard / "notes.txt" for shard in self.cache.iterdir()]
        for stranger in strangers:
            stranger.touch()
            os.utime(stranger, (0, 0))
        names = [self.write_kernel(f"k{i}.cl", i, f"#define V {i}") for i in range(200)]
        self.assertEqual(self.run_kernel(*names).returncode, 0)
        self.assertLessEqual(sum(entry.stat().st_blocks * 512 for entry in self.entries()), 1 << 20)
        self.assertTrue(all(stranger.exists() for stranger in strangers))
        self.assertFalse(self.compiles(head="#define V 199", expected=199))

    def test_a_missing_compiler_fails_the_build_with_a_log(self):
        self.environment["OCL_ICD_VENDORS"] = shutil.copy(LIBRARY, self.folder)
        process = self.run_kernel(self.write_kernel())
        self.assertEqual(process.returncode, 1)
        self.assertRegex(process.stderr, "the compiler cannot be loaded: .*libsoftcl-compiler.so")


if __name__ == "__main__":
    unittest.main()
