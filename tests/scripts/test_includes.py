"""scripts/check-includes.py, on small trees."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check-includes.py"


class Includes(unittest.TestCase):
    def faults(self, tree):
        """`tree` gives each file what it includes."""
        with tempfile.TemporaryDirectory() as root:
            for name, targets in tree.items():
                path = Path(root, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text("".join(f'#include "{target}"\n' for target in targets.split()))
            result = subprocess.run([sys.executable, SCRIPT, *tree], cwd=root, capture_output=True, text=True)
        self.assertEqual(result.returncode, 1 if result.stderr else 0)
        self.assertNotIn("Traceback", result.stderr)
        return result.stderr

    def assert_cycles(self, tree, *cycles):
        found = [set(line.split(": ")[1].split(" -> ")) for line in self.faults(tree).splitlines() if " -> " in line]
        self.assertCountEqual(found, cycles)

    def test_layers_pass(self):
        self.assertEqual("", self.faults({
            "icd/a/a.c": "runtime/a/a.h runtime/b/deep/b.h stdio.h",
            "runtime/a/a.h": "runtime/a/other.h runtime/b/deep/b.h",
            "runtime/a/other.h": "runtime/a/a.h",
            "runtime/b/deep/b.h": "runtime/b/b.h CL/cl.h",
            "runtime/b/b.h": ""}))

    def test_a_layer_may_not_include_a_higher_one(self):
        self.assertEqual(self.faults({"runtime/a/a.c": "stdio.h icd/b.h llvm-c/Core.h", "icd/b.h": ""}).splitlines(), [
            "runtime/a/a.c:2: runtime/ may not include icd/b.h",
            "runtime/a/a.c:3: runtime/ may not include llvm-c/Core.h"])

    def test_a_cycle_names_a_line_for_each_step(self):
        faults = self.faults({"tools/a/a.h": "tools/b/b.h", "tools/b/b.h": "", "tools/b/b.c": "stdio.h tools/a/a.h"})
        self.assertIn("tools/a/a.h:1: includes tools/b/b.h", faults)
        self.assertIn("tools/b/b.c:2: includes tools/a/a.h", faults)

    def test_a_cycle_through_others_is_found_at_any_depth(self):
        for top in ("", "tests/", "compiler/x/y/"):
            a, b, c = (top + name for name in "abc")
            self.assert_cycles({f"{a}/a.h": f"{b}/b.h", f"{b}/b.h": f"{c}/c.def", f"{c}/c.def": f"{a}/a.h"}, {a, b, c})

    def test_a_folder_counts_with_all_that_lies_under_it(self):
        self.assert_cycles({"icd/a/x/a.h": "icd/b/b.h", "icd/b/b.h": "", "icd/b/y/b.c": "icd/a/z/a.h",
                            "icd/a/z/a.h": ""}, {"icd/a", "icd/b"})

    def test_loose_files_are_a_part_of_their_folder(self):
        self.assert_cycles({"runtime/log.h": "", "runtime/context.c": "runtime/a/a.h",
                            "runtime/a/a.h": "runtime/log.h"}, {"runtime/*", "runtime/a"})

    def test_a_relative_path_hides_nothing(self):
        self.assert_cycles({"builtins/a/a.cl": "../b/b.h", "builtins/b/b.h": "../a/a.cl"}, {"builtins/a", "builtins/b"})

    def test_separate_cycles_are_all_reported(self):
        self.assert_cycles({"a/a.h": "b/b.h", "b/b.h": "a/a.h", "c/c.h": "d/d.h", "d/d.h": "c/c.h"},
                           {"a", "b"}, {"c", "d"})


if __name__ == "__main__":
    unittest.main()
