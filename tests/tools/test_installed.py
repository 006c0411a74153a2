"""What an install brings besides the driver: the recipes of docs/ci.md, the CMake package, the man page, completion."""

import os
import re
import shlex
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["SOFTCL"]).parent
RECIPES = (Path(__file__).resolve().parents[2] / "docs/ci.md").read_text()

# It builds only under the profile, and has a bug if asked to.
KERNEL = """#if __OPENCL_VERSION__ == 120
kernel void k(global int *p) { p[get_global_id(0) + SHIFT] = 1; }
#endif
"""


def call(command, folder=None, **environment):
    return subprocess.run(["bash", "-c", command], cwd=folder, env=os.environ | environment, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def block(language):
    return re.search(f"(?s)```{language}\n(.*?)```", RECIPES)[1]


class InstalledTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.prefix = cls.folder / "a prefix"
        subprocess.run(["cmake", "--install", BUILD, "--prefix", cls.prefix, "--strip"], check=True,
                       stdout=subprocess.DEVNULL)
        cls.commands = re.findall(r"(?m)^  ([a-z]+)  +[A-Z]", call(f"'{cls.prefix}/bin/softcl' --help").stdout)

    def test_nothing_loads_libraries_from_the_working_folder(self):
        files = [*BUILD.glob("libsoftcl*.so"), BUILD / "softcl", BUILD / "softcl-compiler"]
        listing = call(f"readelf --dynamic {shlex.join(map(str, files))}").stdout
        folders = [folder for path in re.findall(r"PATH\).*\[(.*)\]", listing) for folder in path.split(":")]
        self.assertIn("NEEDED", listing)
        self.assertEqual([folder for folder in folders if not folder.startswith(("/", "$ORIGIN"))], [])

    def make_project(self, name):
        project = self.folder / name
        project.mkdir()
        (project / "k.cl").write_text(KERNEL)
        host = shlex.quote(os.environ["SOFTCL_HOST"])
        (project / "run-tests").write_text(f"#!/bin/sh\nexec {host} '{project}/k.cl' -DSHIFT=$SHIFT 8 0 k\n")
        (project / "run-tests").chmod(0o755)
        return project

    def test_the_recipes_pass_a_sound_kernel_and_fail_a_bug(self):
        with tarfile.open(self.folder / "softcl.tar.xz", "w:xz", preset=0) as archive:
            archive.add(self.prefix, "softcl-0")
        for language in ["yaml", "dockerfile"]:
            project = self.make_project(language)
            (project / "softcl-0.tar.xz").symlink_to(self.folder / "softcl.tar.xz")
            install, test = re.findall(r"(?:- run:|RUN) (.*)", block(language))
            self.assertEqual(call(install, project).returncode, 0)
            for shift, status in [("0", 0), ("1", 66)]:
                done = call(test, project, SHIFT=shift, TMPDIR=str(project))
                self.assertEqual(done.returncode, status, done.stdout)

    def test_the_cmake_package_adds_tests(self):
        project = self.make_project("cmake")
        (project / "rules").write_text("bounds k\n")
        (project / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.16)
            project(user NONE)
            enable_testing()
            add_executable(my_tests IMPORTED)
            set_target_properties(my_tests PROPERTIES IMPORTED_LOCATION "{project}/run-tests")
            {block("cmake")}
            softcl_add_test(NAME known CHECK SUPPRESS rules PROFILE 1.2 COMMAND my_tests)
            """)
        done = call(f"cmake -B build -G Ninja '-DCMAKE_PREFIX_PATH={self.prefix}' && ctest --test-dir build", project,
                    SHIFT="1", TMPDIR=str(project))
        self.assertEqual(re.findall(r"Test +#\d: (\w+) \W+(\w+)", done.stdout),
                         [("plain", "Passed"), ("checked", "Failed"), ("known", "Passed")], done.stdout)

    def test_the_man_page_has_each_command(self):
        page = (self.prefix / "share/man/man1/softcl.1").read_text()
        self.assertEqual(re.findall(r"\.TP\n\.B (\w+)", page), self.commands)

    def complete(self, *words):
        softcl = str(self.prefix / "bin/softcl")
        line = [softcl, *words]
        return call(f"source '{self.prefix}/share/bash-completion/completions/softcl'; "
                    f"COMP_WORDS=({shlex.join(line)}); COMP_CWORD={len(words)}; "
                    f"_softcl {shlex.join([softcl, line[-1], line[-2]])}; echo ${{COMPREPLY[*]}}").stdout.split()

    def test_completion_knows_the_commands_and_their_options(self):
        self.assertEqual(self.complete(""), self.commands)
        self.assertEqual(self.complete("check", "--k"), ["--kinds", "--kernels"])
        self.assertEqual(self.complete("compile", "--emit", "a"), ["asm"])
        self.assertEqual(self.complete("check", "--", "app", "--k"), [])


if __name__ == "__main__":
    unittest.main()
