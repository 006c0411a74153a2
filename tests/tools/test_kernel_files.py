"""The benchmark, the test runner and docs/kernel-files.md agree on the language of `//!` lines."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/kernels"))
import run  # noqa: E402

SOFTCL = os.environ["SOFTCL"]
PAGE = (ROOT / "docs/kernel-files.md").read_text()
EVERY_LAUNCH_DIRECTIVE = """
//! options -DBASE=31
//! kernel digest
//! global 4 2
//! local 2 1
//! offset 10 20
//! in uchar 16 0 256
//! in half 8 -2 2
//! in float 4 -1 1
//! in double 2 0 1e-3
//! in uint 4 0 4294967296
//! ascending int 4 -5 100
//! image 3 2
//! int 77
//! scratch 8
//! out uint 1
//! tolerance 1e-3
kernel void digest(global uint *a, global uint *b, global uint *c, global uint *d, global uint *e, global uint *f,
                   read_only image2d_t image, int number, local int *cells, global uint *out)
{
    if (get_global_id(0) != 13 || get_global_id(1) != 21)
        return;
    uint sum = number + get_local_size(0) + *out;
    for (int i = 0; i < 4; i++)
        sum = (((((sum * BASE + a[i]) * BASE + b[i]) * BASE + c[i]) * BASE + d[i]) * BASE + e[i]) * BASE + f[i];
    printf("digest %u %.3v4hlf\\n", sum, read_imagef(image, (int2)(2, 1)));
}
"""


class KernelFiles(unittest.TestCase):
    def start(self, source, *command):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "own.cl").write_text(source)
            return subprocess.run([SOFTCL, *command, "own.cl"], cwd=folder, capture_output=True, text=True)

    def bench(self, source):
        return self.start(source, "bench", "--alone", "--seconds=0.001")

    def runner(self, source, *options):
        return self.start(source, "run", "--", sys.executable, "-B", ROOT / "tests/kernels/run.py", *options)

    def test_the_page_and_the_runner_have_every_directive(self):
        sections = re.split(r"^## .*", PAGE, flags=re.M)[1:]
        cells = [" ".join(re.findall(r"^\| (`.*?) \|", text, re.M)) for text in sections]
        listed = [set(re.findall(r"`([a-z-]+)", text)) for text in cells]
        for words, reader in zip(listed, ["read_", "skip", "refuse"]):
            tabled = {word for word, name in run.DIRECTIVES.items() if name.startswith(reader)}
            self.assertEqual(words - {"image"}, tabled - {"image"})
        self.assertEqual({name[3:].replace("_", "-") for name in dir(run.Case) if name.startswith("do_")} | {"again"},
                         set(run.DIRECTIVES))

    def test_the_page_has_an_example_that_serves_both(self):
        example = re.search(r"```c\n(.*?)```", PAGE, re.S)[1]
        self.assertEqual((self.bench(example).returncode, self.runner(example).returncode), (0, 0))
        self.assertEqual(self.runner(example.replace("2 * x", "3 * x")).returncode, 1)
        self.assertEqual(self.runner("//! tolerance 1\n" + example.replace("2 * x", "3 * x")).returncode, 0)

    def test_both_give_a_kernel_the_same_launch(self):
        line, = set(self.bench(EVERY_LAUNCH_DIRECTIVE).stderr.splitlines())
        self.assertRegex(line, "^digest")
        source = EVERY_LAUNCH_DIRECTIVE + f"//! prints [\n//!     {line!r}]\n"
        self.assertEqual((self.bench(source).returncode, self.runner(source).stderr), (0, ""))

    def test_the_benchmark_refuses_what_only_a_test_can_set_up(self):
        done = self.bench("//! global 1\n//! buffer data int 0\n")
        self.assertEqual(done.returncode, 2)
        self.assertIn("cannot use the line '//! buffer data int 0'", done.stderr)

    def test_reports_must_be_as_marked(self):
        for index, mark, status in [(1, "//! reports bounds past the end", 0), (0, "", 0), (1, "", 1),
                                    (0, "//! reports bounds", 1), (1, "//! reports race", 1),
                                    (1, "//! reports bounds before the start", 1), (1, "\n; //! reports bounds", 1)]:
            source = f"//! out int 1\nkernel void k(global int *p) {{\np[{index}] = 1; {mark}\n}}\n"
            self.assertEqual(self.runner(source, "--check").returncode, status, source)


if __name__ == "__main__":
    unittest.main()
