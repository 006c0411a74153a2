"""`softcl compile`, and SOFTCL_BUILD_OPTIONS."""

import re
import unittest

from support import HOST, SOFTCL, Case

TWO = """#include "value.h"
kernel void first(global int *p) { *p = VALUE; }
kernel void second(global float *p) { p[get_global_id(0)] += 1; }
"""

COSTS = """int look_up(global int *table, int key) { return table[key]; }
kernel void costly(global int *keys, global int *table, global int *counts)
{
    int key = keys[get_global_id(0)];
    int value = look_up(table, key) + look_up(table, key * 7);
    while (value > 1)
        value = value % 2 ? 3 * value + 1 : value / 2;
    table[key] = value;
    atomic_inc(counts + key);
}
kernel void plain(global float *p, int n) { for (int i = 0; i < n; i++) p[get_global_id(0) + i * n] += 1; }
"""


class CompileTest(Case):
    def setUp(self):
        super().setUp()
        self.source = self.write('a "b"/two.cl', TWO)
        self.write('a "b"/value.h', "#ifndef VALUE\n#define VALUE 12345\n#endif\n")

    def compile(self, *arguments, **settings):
        return self.call(SOFTCL, "compile", *arguments, **settings)

    def test_diagnostics_name_the_file_and_set_the_status(self):
        process = self.compile(self.source)
        self.assertEqual((process.returncode, process.stdout, process.stderr), (0, "", ""))
        process = self.compile("-o", "out.bin", self.source, "--", "-D", "VALUE=no such")
        self.assertEqual(process.returncode, 1)
        self.assertRegex(process.stderr, '^a "b"/two.cl:2:41: error: ')
        self.assertFalse((self.folder / "out.bin").exists())

    def test_a_binary_loads_in_an_application(self):
        self.assertEqual(self.compile(self.source, "-o", "out.bin", "--", "-DVALUE=sizeof(\"a b\")").returncode, 0)
        self.assertIn("status 0, first 4", self.call(HOST, "out.bin", "", 1, 1, "first").stdout)

    def test_an_explanation_names_each_costly_line_once(self):
        self.write("costs.cl", COSTS)
        process = self.compile("--explain", "costs.cl")
        self.assertEqual((process.returncode, process.stderr), (0, ""))
        remarks = [line for line in process.stdout.splitlines() if not line.startswith("  ")]
        self.assertEqual([re.sub(r":\d+: ([^:]*):.*", r" \1", line) for line in remarks],
                         ["kernel costly:", "costs.cl:1 gather", "costs.cl:6 divergent loop", "costs.cl:8 scatter",
                          "costs.cl:9 per-lane loop",
                          "kernel plain: no gather, scatter, per-lane loop or divergent loop"])

    def test_an_explanation_ends_with_the_plan_and_its_rivals_by_cost(self):
        self.write("costs.cl", COSTS)
        lines = self.compile("--explain", "--kernels", "plain", "costs.cl").stdout.splitlines()
        rows = [line.split() for line in lines if re.match(r"    \S+ +\d", line)]
        self.assertEqual(lines[1], f"  plan: {rows[0][0]}, because it costs least")
        costs = [float(row[1]) for row in rows]
        self.assertEqual((len(costs), costs), (3, sorted(costs)))
        self.assertIn("  1 x store: consecutive", lines)

    def test_ir_and_assembly_are_those_of_the_chosen_kernels(self):
        self.assertRegex(self.compile("--emit", "ir", self.source).stdout,
                         r"(?s)^; kernel first\n.*i32 12345.*; kernel second\n.*fadd <\d+ x float>")
        assembly = self.compile("--emit=asm", "--kernels", "f*", self.source).stdout
        self.assertRegex(assembly, r"(?s)^// kernel first\n.*scl\.entry:.*12345")
        self.assertNotIn("second", assembly)

    def test_wrong_usage_says_what_is_wrong(self):
        for arguments, reason in [([], "name a file"), (["missing.cl"], "cannot read missing.cl"),
                                  (["."], "cannot read ."), (["--emit=elf", self.source], "binary, ir or asm"),
                                  (["--emit=ir", "--kernels=third", self.source], "no kernel that matches"),
                                  (["-o", "missing/out", self.source], "cannot write missing/out"),
                                  ([self.source, "--", "-fly"], "unknown option: -fly")]:
            process = self.compile(*arguments)
            self.assertEqual(process.returncode, 2, arguments)
            self.assertIn(reason, process.stderr)

    def test_control_characters_in_a_name_do_not_reach_the_terminal(self):
        self.write("odd.cl", '#line 1 "a\\033[31m.cl"\n#warning odd\n' + COSTS)
        process = self.compile("--explain", "odd.cl")
        self.assertIn("a?[31m.cl:1:", process.stderr)
        self.assertIn("a?[31m.cl:2:", process.stdout)

    def test_the_output_never_replaces_the_source(self):
        (self.folder / "link.cl").symlink_to(self.source)
        for output in [self.source, "link.cl"]:
            process = self.compile("-o", output, self.source)
            self.assertEqual((process.returncode, "would overwrite" in process.stderr), (2, True))
            self.assertEqual((self.folder / self.source).read_text(), TWO)

    def test_the_output_never_replaces_a_header(self):
        header = self.folder / 'a "b"/value.h'
        before = header.read_text()
        for form in ["--emit=binary", "--emit=asm"]:
            process = self.compile(form, "-o", header, self.source)
            self.assertEqual((process.returncode, "would overwrite" in process.stderr), (2, True))
            self.assertEqual(header.read_text(), before)

    def test_a_dash_stands_for_standard_output(self):
        self.assertIn("; kernel ", self.compile("--emit=ir", "-o", "-", self.source).stdout)
        self.assertFalse((self.folder / "-").exists())

    def test_output_that_is_lost_fails_the_command(self):
        for arguments in [["--help"], ["--version"], ["compile", "--help"], ["compile", "--emit=ir", self.source]]:
            process = self.call("sh", "-c", '"$@" >/dev/full', "sh", SOFTCL, *arguments)
            self.assertEqual((process.returncode, process.stderr.count("cannot write the output")), (2, 1), arguments)

    def test_options_are_appended_to_an_applications_own(self):
        self.write("it.cl", "kernel void k(global int *p) { *p = A + B; }")
        process = self.call(HOST, "it.cl", "-DA=1 -DB=1", 1, 1, "k", BUILD_OPTIONS="-UB -DB=20")
        self.assertIn("first 21", process.stdout)


if __name__ == "__main__":
    unittest.main()
