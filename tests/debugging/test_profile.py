"""`softcl profile`."""

import html.parser
import json
import re
import shlex
import sys
import unittest

from support import HERE, SOFTCL, Case

APPLICATION = sys.executable, "-B", HERE / "applications.py"

# Line 9 is the one in question.
FRAME = """%s
kernel void k(global float *out, global const float *in)
{
    int i = get_global_id(0);
    float x = in[i] + 2, y = 1;
    for (int trip = 0; trip < 4000; trip++) {
        y += trip;

        %s
    }
    out[i] = x + y;
}
"""
DIVIDES = "x = 3 / (1 + 5 / sqrt(x + 7 / x));"

TRANSPOSE = """kernel void k(global float *out, global const float *in)
{
    local float tile[32][32 + PADDING];
    int x = get_local_id(0), y = get_local_id(1), side = get_global_size(0);
    tile[y][x] = in[get_global_id(1) * side + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * 32 + y) * side + get_group_id(1) * 32 + x] = tile[x][y];
}
"""


class ProfileCase(Case):
    def profile(self, *options, status=0, **settings):
        self.process = self.call(SOFTCL, "profile", "--json", "profile.json", *options, **{"THREADS": "2", **settings})
        self.assertEqual(self.process.returncode, status, self.process.stderr)
        self.report = json.loads((self.folder / "profile.json").read_text())
        return {kernel["title"]: kernel for kernel in self.report["kernels"]}

    def timed(self, source, launches, *shape, options=(), **settings):
        return self.profile(*options, *APPLICATION, "timed", self.write("k.cl", source), launches, *shape,
                            **{"SPECIALISE": "always", "RIVAL": "never", "VERIFY": "1", **settings})["k"]

    def counted(self, body, *shape, **settings):
        source = body if "kernel" in body else \
            f"kernel void k(global float *out, global const float *in)\n{{ int i = get_global_id(0);\n{body}\n}}"
        kernel = self.timed(source, 1, *shape, options=["--gpu"], **settings)
        return kernel.get("counts"), {line["line"]: line["gpu"] for line in kernel["lines"] if "gpu" in line}


class Sampling(ProfileCase):
    def assert_first(self, kernel, line):
        self.assertGreater(kernel["samples"], 5)
        self.assertEqual(kernel["lines"][0]["line"], line, self.process.stderr)
        self.assertGreater(kernel["lines"][0]["share"], 0.5)

    def test_the_dear_line_comes_first(self):
        kernel = self.timed(FRAME % ("", DIVIDES), 6, 16384)
        self.assert_first(kernel, 9)
        self.assertEqual((kernel["count"], kernel["work_items"]), (6, 6 * 16384))
        self.assertEqual(kernel["optimised_samples"], kernel["samples"])
        self.assertRegex(self.process.stderr, r"(?s)compiling\n.*transfers\n.* 6  kernel k\n.*"
                                              r"optimised code.*\n +\d+\.\d%  k\.cl:9 +" + re.escape(DIVIDES))
        self.assertEqual({part["name"]: part["count"] for part in self.report["transfers"]["parts"]},
                         {"COPY_HOST_PTR": 2, "READ_BUFFER": 1})
        self.assertIn("generate", [part["name"] for part in self.report["compiling"]["parts"]])

    def test_so_it_does_in_the_baseline_tier_and_on_fibers(self):
        source = FRAME % ("", DIVIDES + " if (trip == 9) barrier(CLK_LOCAL_MEM_FENCE);")
        self.assert_first(self.timed(source, 4, 16384, SPECIALISE="never"), 9)
        self.assert_first(self.timed(source, 2, 1024, ENGINE="scalar"), 9)

    def test_so_it_does_in_a_loop_whose_body_the_code_generator_moves(self):
        self.assert_first(self.timed("""kernel void k(global float *out, global const float *in)
        {
            float x = in[get_global_id(0)] + 2, y = x;
            for (int trip = 0; trip < 4000 && y < 1e30f; trip++) {
                y += 1;
                %s
            }
            out[get_global_id(0)] = x + y;
        }""" % DIVIDES, 6, 16384), 6)

    def test_a_function_keeps_its_own_lines_whether_or_not_it_is_inlined(self):
        for attribute in "", "__attribute__((noinline))":
            function = f"{attribute} float f(float x) {{ {DIVIDES * 8} return x; }}"
            self.assert_first(self.timed(FRAME % (function, "x = f(x) + f(y);"), 1, 4096), 1)

    def test_time_in_the_math_library_goes_to_the_line_that_calls_it(self):
        kernel = self.timed(FRAME % ("", "x = tgamma(x) * 1e-40f + 2;"), 1, 4096)
        self.assert_first(kernel, 9)
        self.assertRegex(self.process.stderr, r"k\.cl:9 .*\[.*math library\]")

    def test_remarks_stand_beside_their_lines(self):
        kernel = self.timed("""kernel void k(global float *out, global const float *in)
        {
            int i = get_global_id(0), n = get_global_size(0);
            float x = in[(int)in[i] * 7 % n];
            while (x > 1) x /= 2;
            out[(int)(x * 1000)] = x;
            if (x > 0.7f)
                atomic_xchg((global int *)out + (int)(x * 999), i);
        }""", 1, 4096, GANG="8x1,row")
        remarks = {line["line"]: [remark["kind"] for remark in line["remarks"]] for line in kernel["lines"]}
        self.assertEqual({line: kinds for line, kinds in remarks.items() if kinds},
                         {4: ["gather"], 5: ["idle lanes"], 6: ["scatter"], 7: ["idle lanes"], 8: ["per-lane loop"]})

    def test_lines_do_not_change_the_code(self):
        kernels = sorted((HERE.parents[1] / "tools/bench/kernels").glob("*.cl"))[::6]
        self.assertGreater(len(kernels), 4)
        for tool in "run", "profile":
            for path in kernels:
                self.call(SOFTCL, tool, SOFTCL, "compile", "--emit", "asm", "-o", f"{path.stem}.{tool}", path)
        for path in kernels:
            plain, with_lines = ((self.folder / f"{path.stem}.{tool}").read_text() for tool in ("run", "profile"))
            self.assertEqual((".loc" in plain, ".loc" in with_lines), (False, True))
            self.assertEqual(*(re.findall(r"^\t[a-z].*", text, re.M) for text in (plain, with_lines)), path)

    def test_every_process_counts_even_one_that_is_killed(self):
        self.assertEqual(self.profile(*APPLICATION, "two_processes")["scale"]["count"], 2)
        self.write("k.cl", FRAME % ("", DIVIDES * 3))
        kernels = self.profile(*APPLICATION, "forks")
        self.assertEqual(set(kernels), {"k", "scale", "clear"})
        self.assert_first(kernels["k"], 9)

    def test_kernels_of_one_name_in_different_programs_stay_apart(self):
        run = shlex.join(map(str, APPLICATION)) + " timed"
        self.write("cheap.cl", FRAME % ("", ""))
        self.write("dear.cl", FRAME % ("", DIVIDES))
        kernels = self.profile("sh", "-c", f"{run} cheap.cl 1 64; {run} dear.cl 2 4096")
        self.assertEqual({title: kernel["count"] for title, kernel in kernels.items()}, {"k": 2, "k #2": 1})

    def test_a_replay_can_be_profiled(self):
        self.call(SOFTCL, "capture", "--kernel", "k", "-o", "c.zip", *APPLICATION, "timed",
                  self.write("k.cl", FRAME % ("", DIVIDES)), 1, 16384)
        (self.folder / "k.cl").unlink()
        kernel = self.profile(SOFTCL, "replay", "--repeat", 4, "c.zip")["k"]
        self.assert_first(kernel, 9)
        self.assertEqual(kernel["lines"][0]["text"].strip(), DIVIDES)

    def test_statuses(self):
        self.profile("true", status=1)
        self.assertIn("launched no kernel", self.process.stderr)
        self.profile("sh", "-c", "exit 7", status=7)
        for options in ["-o", "absent/page.html"], ["-o", "same", "--json", "same"]:
            self.assertEqual(self.call(SOFTCL, "profile", *options, "touch", "ran").returncode, 2)
        self.assertFalse((self.folder / "ran").exists())


class Counting(ProfileCase):
    def test_a_transpose_with_and_without_padding(self):
        warps = 64 * 64 // 32
        for padding, conflicts in (0, 31 * warps), (1, 0):
            counts, lines = self.counted(TRANSPOSE.replace("PADDING", str(padding)), "64x64", "32x32")
            both = {"global_accesses": warps, "uncoalesced_accesses": 0, "sectors": 4 * warps,
                    "needed_sectors": 4 * warps, "local_accesses": warps, "branches": 0, "divergent_branches": 0}
            self.assertEqual(lines, {5: {**both, "bank_conflicts": 0}, 7: {**both, "bank_conflicts": conflicts}})
            self.assertEqual([counts[key] for key in ("exact", "global_bytes_read", "global_bytes_written",
                                                      "local_bytes", "float_operations")],
                             [True, 16384, 16384, 32768, 0])
            self.assertEqual("k.cl:7: 3968 bank conflicts in 128 local accesses" in self.process.stderr, not padding)

    def test_a_transpose_without_a_tile(self):
        self.counted("float x = in[get_global_id(1) * 64 + i];\nout[i * 64 + get_global_id(1)] = x;", "64x64", "32x8")
        self.assertEqual(re.findall(r"k\.cl:\d+: .*", self.process.stderr),
                         ["k.cl:4: 128 of 128 global accesses uncoalesced, with 4096 sectors where 512 would do"])

    def test_broadcasts_vectors_and_strides(self):
        _, lines = self.counted("local float4 cells[64]; float x = in[0];\n"
                                "cells[i % 64] = vload4(i % 32, in);\n"
                                "barrier(CLK_LOCAL_MEM_FENCE); x += ((local float *)cells)[5];\n"
                                "x += ((local float *)cells)[i % 64 * 2];\n"
                                "out[i] = x;", 128, 64)
        self.assertEqual({line: (gpu["sectors"], gpu["bank_conflicts"]) for line, gpu in lines.items()},
                         {3: (4, 0), 4: (64, 0), 5: (0, 0), 6: (0, 4), 7: (16, 0)})

    def test_branches_are_matched_trip_by_trip(self):
        counts, lines = self.counted("for (int trip = 0; trip < in[4]; trip++)\n"
                                     "if (trip % 2 == i % 2)\n"
                                     "out[i] = out[i] * 3 + 1;\n"
                                     "if (i < 40) out[i] = 0;", 64, 64)
        self.assertEqual({line: (gpu["divergent_branches"], gpu["branches"]) for line, gpu in lines.items()},
                         {3: (0, 10), 4: (8, 8), 5: (0, 0), 6: (1, 2)})
        self.assertEqual(lines[5]["global_accesses"], 2 * 8)
        self.assertEqual(counts["float_operations"], 64 * 2 * 2)

    def test_counting_changes_no_result_and_prints_nothing_twice(self):
        source = """global int calls;
        typedef struct { float x[3]; } triple;
        kernel void k(global float *out, global const float *in)
        {
            int i = get_global_id(0);
            if (atomic_inc(&calls) == 0)
                printf("first\\n");
            global triple *own = (global triple *)out + i / 3;
            triple next = *own;
            next.x[2] += work_group_reduce_add(1);
            if (i % 3 == 0)
                *own = next;
        }"""
        for options in ["--gpu"], ["-o", "page.html"]:
            kernel = self.timed(source, 2, 3072, 96, options=options)
            self.assertEqual(self.process.stdout, f"first\nsum {2 * 96 * 1024}.0\n")
            self.assertGreater(kernel["counts"]["global_bytes_written"], 0)

    def test_a_dry_run_reads_what_it_has_written(self):
        counts, _ = self.counted("volatile global float *cell = out + i; *cell = 3; while (*cell > 0) *cell -= 1;", 32)
        self.assertEqual(counts["global_bytes_written"], 32 * 4 * 4)

    def test_a_group_that_waits_for_a_later_one_is_given_up(self):
        for waiting in "", "atomic_inc(flag + 1)":
            counts, _ = self.counted("volatile global int *flag = (global int *)out;\n"
                                     f"if (i) atomic_xchg(flag, 1); else while (!*flag) {waiting};", 2, 1)
            self.assertIsNone(counts)
            self.assertIn("could not be counted", self.process.stderr)

    def test_images_and_pointers(self):
        for application in "images", "lists":
            self.assertTrue(self.profile("--gpu", *APPLICATION, application)["k"]["counts"]["exact"])


class Page(ProfileCase):
    def test_it_stands_alone_and_text_stays_text(self):
        hostile = "</td><script>alert(1)</script> &amp; <img src=x>"
        source = '#line 1 "<b>\'.cl"\n' + FRAME % (f"// {hostile}", DIVIDES)
        kernel = self.timed(source, 2, 16384, options=["-o", "page.html", "env", f"NAME={hostile}"])
        tags, texts, parser = [], [], html.parser.HTMLParser()
        parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
        parser.handle_data = texts.append
        parser.feed((self.folder / "page.html").read_text())
        self.assertEqual({tag for tag, _ in tags} & {"script", "img", "link", "b", "svg", "circle"}, {"svg", "circle"})
        self.assertEqual({attributes.get("href", attributes.get("src")) for _, attributes in tags}, {None, "#kernel0"})
        self.assertIn(f"// {hostile}", texts)
        self.assertIn("<b>'.cl", "".join(texts))
        self.assertIn(("div", {"style": f"width:{100 * kernel['lines'][0]['share']:.1f}%"}), tags)
        # Each work-item does the same, so an estimate from any of them is right.
        self.assertEqual(kernel["counts"]["float_operations"], 2 * 16384 * (2 + 4000 * 7))
        self.assertLess(kernel["counts"]["counted_work_items"], 2 * 16384)


if __name__ == "__main__":
    unittest.main()
