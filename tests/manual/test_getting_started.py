"""Follows docs/getting-started.md: saves each file that it shows, runs each command, and compares the output."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

PAGE = (Path(__file__).resolve().parents[2] / "docs/getting-started.md").read_text()
BUILD = Path(os.environ["SOFTCL"]).parent


class GettingStarted(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def follow(self, heading, *path, **settings):
        """Returns the commands' exit statuses. In the output that the page shows, `...` stands for any text."""
        section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
        project = self.folder / "project"
        project.mkdir()
        for name, text in re.findall(r"(?s)this as `(\S+)`:\n\n```\w+\n(.*?)```", section):
            (project / name).write_text(text)
        environment = os.environ | settings | {"PATH": os.pathsep.join(map(str, [*path, os.environ["PATH"]])),
                                               "XDG_CACHE_HOME": str(self.folder / "cache")}
        statuses = []
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$`].*\n)*)", section):
            done = subprocess.run(["bash", "-c", command], cwd=project, env=environment, text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            print(f"$ {command}\n{done.stdout}")
            for line in shown.splitlines():
                self.assertRegex(done.stdout, "(?m)^" + ".*".join(map(re.escape, line.split("..."))) + "$")
            statuses.append(done.returncode)
        return statuses

    def test_pyopencl(self):
        self.assertEqual(self.follow("PyOpenCL", BUILD, "/usr/bin"), [0, 0, 66])

    def test_sycl(self):
        prefix = Path(os.environ["ICPX"]).parents[1]
        self.assertEqual(self.follow("SYCL", BUILD, prefix / "bin", CONDA_PREFIX=str(prefix)), [0, 0])

    def test_cmake(self):
        prefix = self.folder / "prefix"
        subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True, stdout=subprocess.DEVNULL)
        self.assertEqual(self.follow("A CMake project", prefix / "bin"), [0, 0])


if __name__ == "__main__":
    unittest.main()
