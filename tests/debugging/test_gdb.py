"""Drives a real gdb through kernels."""

import os
import re
import shutil
import unittest

from support import HERE, HOST, SOFTCL, DebuggerCase


class GdbTest(DebuggerCase):
    def test_plain_gdb_breaks_by_line_and_prints_every_kind_of_variable(self):
        outputs = self.debug(
            "set breakpoint pending on", "break sum.cl:19 if global_id.x == 37 && me == 5", "run", "bt",
            "print local_id", "print group_id.x", "print data[37]", "print digits", "print unit", "print four",
            "print four[1]", "print tile[2]@2", "print primes", gdb=["gdb"], DEBUG="1")
        self.assertIn("19\t    int other = tile[15 - me];", outputs[2])
        self.assertRegex(outputs[3], r"^#0  sum \(data=0x\w+\) at .*/sum.cl:19\n")
        self.assertNotIn("??", outputs[3])
        self.assert_values(outputs[4:], "{x = 5, y = 0, z = 0}", "2", "37", "{5, 1, 2}",
                           "{count = 3, centre = {0.5, 1.5}}", "{5, 6, 7, 8}", "6", "{102, 105}", "{2, 3, 5}")

    def test_functions_are_found_by_name_and_the_backtrace_is_the_kernels(self):
        outputs = self.debug("break sum if local_id.x == 3", "run", "break scale if group_id.x == 1", "disable 1",
                             "continue", "bt", "finish", "print data[0]")
        self.assertRegex(outputs[1], r"sum \(data=0x\w+\) at .*/sum.cl:14\n")
        self.assertRegex(outputs[5], r"^#0  .*scale \(x=16, by=\.\.\.\) at .*/sum.cl:7\n"
                                     r"#1  .*sum \(data=0x\w+\) at .*/sum.cl:17\n$")
        self.assertIn("sum.cl:17", outputs[6])
        self.assert_values(outputs[7:], "51")

    def test_next_stays_with_its_work_item_though_others_meet_the_breakpoint(self):
        outputs = self.debug("break sum.cl:18", "run", "continue", "next", "next", "print me", "print other",
                             "continue", "print global_id.x")
        self.assertIn("19\t", outputs[3])
        self.assert_values(outputs[5:7] + outputs[8:], "1", "42", "16")

    def test_no_step_leaves_the_kernel(self):
        for step, settings in [("next", {}), ("next", {"CHECK": "1"}), ("step 5", {}), ("finish", {})]:
            outputs = self.debug("tbreak sum.cl:20 if global_id.x == 3", "run", step, step, step, "bt", "work-item 4",
                                 "continue", **settings)
            self.assertRegex(outputs[2], r"(^|\n)21\t}\n$")
            self.assertIn("Work-item (3, 0, 0) is at the kernel's end", outputs[4])
            self.assertRegex(outputs[5], r"^#0 .*sum \(data=0x\w+\) at .*/sum.cl:21\n$")
            self.assertIn("Work-item (4, 0, 0)", outputs[6])
            self.assertIn("sum: status 0", outputs[7])

    def test_work_item_refuses_what_is_no_number(self):
        for output in self.debug("break sum.cl:17", "run", "work-item foo", "work-item unit", "work-item 1+")[2:]:
            self.assertIn("A global id is made of numbers", output)

    def test_work_item_shows_one_that_waits_and_runs_to_one_that_has_not_started(self):
        outputs = self.debug("break sum.cl:17 if global_id.x == 20", "run", "work-item 18", "print digits", "bt",
                             "work-item 20", "print me", "work-item 23", "print four[0]", "work-item 17", "next",
                             "print global_id.x", "work-item 16", "work-item 3", "work-item 64", "work-item 50",
                             "delete", "continue")
        self.assertRegex(outputs[2], r"Work-item \(18, 0, 0\), \(2, 0, 0\) of group \(1, 0, 0\), is waiting.\n.*\n18\t")
        self.assertRegex(outputs[4], r"^#\d+ .*sum \(data=0x\w+\) at .*/sum.cl:18\n$")
        self.assertRegex(outputs[7], r"\(23, 0, 0\).* is running.\n.*\n17\t")
        self.assertIn("19\t", outputs[10])
        self.assert_values([outputs[i] for i in (3, 6, 8, 11, 12, 13, 14)], "{2, 1, 2}", "4", "7", "17",
                           "Work-item (16, 0, 0) has ended.", "Work-item (3, 0, 0) has ended.",
                           "The launch has no work-item (64, 0, 0).")
        self.assertRegex(outputs[15], r"\(50, 0, 0\).* is running.\n.*\n19\t")
        self.assertIn("sum: status 0, first 51", outputs[17])

    def test_info_work_items_says_where_each_waits(self):
        outputs = self.debug("break sum.cl:17 if global_id.x == 18", "break sum.cl:19 if global_id.x == 18", "run",
                             "work-item 17", "info work-items", "print me", "continue", "info work-items")
        rows = [re.split("  +", row.strip()) for row in outputs[4].splitlines()]
        self.assertEqual(rows[:5], [["Global id", "Local id", "State"],
                                    ["(16, 0, 0)", "(0, 0, 0)", "waiting in sum at sum.cl:18"],
                                    ["*", "(17, 0, 0)", "(1, 0, 0)", "waiting in sum at sum.cl:18"],
                                    ["(18, 0, 0)", "(2, 0, 0)", "running in sum at sum.cl:17"],
                                    ["(19, 0, 0)", "(3, 0, 0)", "not started"]])
        self.assertEqual(len(rows), 17)
        self.assert_values(outputs[5:6], "1")
        self.assertEqual(re.findall(r"\)  +(\w+)", outputs[7]), ["ended"] * 2 + ["running"] + ["waiting"] * 13)
        outputs = self.debug("info work-items", "break sum.cl:26 if local_id.x", "run", "info work-items",
                             kernel="plain")
        self.assertIn("not running a kernel", outputs[0])
        self.assertEqual(re.findall(r"\)  +(\w+)", outputs[3]), ["ended", "running"] + ["not"] * 14)

    def test_other_work_items_do_not_stop_on_the_way_to_a_distant_one(self):
        """gdb would need many minutes to pass over a breakpoint for each."""
        outputs = self.debug(
            "break sum.cl:19 if me && (group_id.x >= 31250 && 3 == local_id.x)", "run", "print global_id.x",
            "work-item 1900005", "info breakpoints", "delete", "continue", items=1 << 21)
        self.assert_values(outputs[2:3], "500003")
        self.assertRegex(outputs[3], r"Work-item \(1900005, 0, 0\), \(5, 0, 0\) of group .* is running.\n.*\n19\t")
        self.assertRegex(outputs[4], "keep y")
        self.assertIn("sum: status 0, first 51", outputs[6])

    def test_breakpoints_last_into_a_new_run_unless_they_were_disabled(self):
        outputs = self.debug("break sum.cl:15", "run", "break sum.cl:17", "break sum.cl:19 if global_id.x == 40",
                             "disable 1 2", "continue", "run", "print global_id.x")
        self.assertIn("19\t", outputs[6])
        self.assert_values(outputs[7:], "40")

    def test_no_condition_misses_a_work_item(self):
        conditions = {"global_id.x == 3 || global_id.x == 40": [3, 40], "global_id.x > 61": [62, 63],
                      "local_id.x <= 0 && group_id.x < 2": [0, 16], "!(global_id.x >= 1)": [0], "global_id.x < 0": [],
                      "global_id.x == 2 + 3": [5], "global_id.x == 010": [8], "me == 1 && (group_id.x == 0x3)": [49],
                      "global_id.x == 7 && me ? 0 : global_id.x == 9": [9],
                      "++$count % 64 == 34 && global_id.x == 33": [33]}
        self.write("commands", "".join(
            f'break sum.cl:{17 + n % 2 * 2} if {condition}\ncommands\nsilent\nprintf "hit {n} %d\\n", global_id.x\n'
            "continue\nend\n" for n, condition in enumerate(conditions)))
        for chosen in range(len(conditions)), [1, 2, 4, 7], [9]:
            others = [f"delete {n + 1}" for n in range(len(conditions)) if n not in chosen]
            output = self.debug("set $count = 0", "source commands", *others, "run", kernel="sum sum")[-1]
            for n, (condition, ids) in enumerate(conditions.items()):
                self.assertEqual(re.findall(rf"hit {n} (\d+)", output), [str(i) for i in ids * 2 * (n in chosen)],
                                 condition)

    def test_a_kernel_keeps_its_own_names_and_stops_at_a_fault(self):
        outputs = self.debug("tbreak sum.cl:27 if global_id == 5", "run", "print softcl_global_id.x", "work-item 8",
                             "continue", "print global_id", kernel="plain")
        self.assertRegex(outputs[3], r"\(8, 0, 0\).*\n.*\n29\t")
        self.assertRegex(outputs[4], r"(?s)SIGSEGV.*sum.cl:28\n")
        self.assert_values([outputs[2], outputs[5]], "5", "40")

    def test_the_checker_stops_at_the_line_of_a_bug_that_would_not_fault(self):
        self.write("it.cl", "kernel void sum(global int *p)\n{\n    int i = get_global_id(0);\n    p[i + 1] = i;\n}\n")
        outputs = self.debug("run", "print i", "print global_id.x", "bt", file="it.cl", CHECK="bounds")
        self.assertRegex(outputs[0], r"(?s)sum.cl:4:\d+: error: .*\[bounds\].*sum.cl:4\n4\t    p\[i \+ 1\] = i;\n$")
        self.assert_values(outputs[1:3], "63", "63")
        self.assertRegex(outputs[3], r"^#\d+ .*sum \(p=0x\w+\) at .*/sum.cl:4\n$")

    def debug_binary(self, *options, **settings):
        self.write("include/twice.h", "int twice(int x)\n{\n    return 2 * x;\n}\n")
        self.write("work/it.cl", '#include "twice.h"\nkernel void sum(global int *p) { *p = twice(21); }\n')
        process = self.call(SOFTCL, "compile", "-o", "it.bin", "work/it.cl", "--", "-Iinclude", *options, **settings)
        self.assertEqual(process.returncode, 0)
        shutil.rmtree(self.folder / "include")
        return self.debug("break twice.h:3", "run", "up", file="it.bin", **settings)

    def test_a_binary_keeps_its_text_with_g_or_in_the_cache(self):
        for outputs in self.debug_binary("-g"), self.debug_binary(CACHE="cache"):
            self.assertRegex(outputs[1], r"twice \(x=21\) at .*/include/twice.h:3\n3\t    return 2 \* x;")
            self.assertIn("work/it.cl:2\n2\tkernel void sum", outputs[2])

    def test_a_binary_keeps_its_lines_and_variables_without_its_text(self):
        outputs = self.debug_binary()
        self.assertRegex(outputs[1], r"twice \(x=21\) at .*<binary>/\w+/twice.h:3\n")
        self.assertRegex(outputs[2], r"sum \(p=0x\w+\) at .*<binary>/\w+/it.cl:2\n")
        self.assertNotIn("return", outputs[1])

    def test_a_line_directive_or_an_option_names_the_file(self):
        source = "kernel void sum(global int *p)\n{\n    *p = 1;\n}\n"
        self.write("real.cl", source)
        self.write("prefixed.cl", '\n\n#line 1 "real.cl"\n' + source)
        for file, options in [("real.cl", "-s real.cl"), ("prefixed.cl", "")]:
            outputs = self.debug("break real.cl:3", "run", file=file, options=options)
            self.assertIn("real.cl:3\n3\t    *p = 1;", outputs[1])

    def test_a_spirv_module_has_its_lines(self):
        self.write("it.cl", "first\nsecond\n")
        self.write("it.spvasm", """
            OpCapability Addresses OpCapability Kernel OpMemoryModel Physical64 OpenCL OpEntryPoint Kernel %k "sum"
            %file = OpString "it.cl" %void = OpTypeVoid %int = OpTypeInt 32 0 %one = OpConstant %int 1
            %pointer = OpTypePointer CrossWorkgroup %int %signature = OpTypeFunction %void %pointer
            %k = OpFunction %void None %signature %out = OpFunctionParameter %pointer %start = OpLabel
            OpLine %file 1 1 %old = OpLoad %int %out OpLine %file 2 1 OpStore %out %one OpReturn OpFunctionEnd""")
        self.assertEqual(self.call("spirv-as", "it.spvasm", "-o", "it.spv").returncode, 0)
        self.assertIn("it.cl:2\n2\tsecond", self.debug("break it.cl:2 if global_id.x == 9", "run", file="it.spv")[1])

    def test_sources_are_not_saved_where_another_user_could_change_them(self):
        shared = self.folder / f"softcl-{os.geteuid()}"
        shared.mkdir()
        shared.chmod(0o777)
        process = self.call(HOST, HERE / "subject.cl", "", 64, 16, "sum", DEBUG="1")
        self.assertIn("status 0", process.stdout)
        self.assertIn("cannot save a program's source", process.stderr)
        self.assertEqual(list(shared.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
