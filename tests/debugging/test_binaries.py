"""A binary from an application's own cache, under another profile and under the checker."""

import unittest

from support import HOST, SOFTCL, Case


def kernel(body, before=""):
    return f"{before}\nkernel void k(global int *p)\n{{\n    {body}\n}}\n"


PROFILES = "", "3.0", "2.0", "1.2", "1.1", "minimal", "minimal,1.2", "gpu"
PROGRAMS = {
    "plain": (kernel("*p = 7;"), ""),
    "double": (kernel("double d = *p; *p = d + 7;"), ""),
    "printf": (kernel('printf(""); *p = 7;'), ""),
    "language": (kernel("*p = 7;"), "-cl-std=CL2.0"),
    "collective": (kernel("*p = work_group_reduce_add(7);"), "-cl-std=CL3.0"),
    "long long": (kernel("*p = (*p + 49ULL) / 7;"), ""),
    "comparison": (kernel("*p = 7 * (0 <= *p <= 1);"), ""),
    "folded call": (kernel("int never = 0; *p = never ? absent() : 7;", "int absent(void);"), ""),
    "assembly": (kernel('__asm__ volatile("" ::: "memory"); *p = 7;'), ""),
    "bytes after a NUL": (kernel("*p = 7;") + "\0junk", ""),
    "limit": (kernel("*p = table[*p];", "constant int table[20000] = {7};"), ""),
}


class BinaryTest(Case):
    def make(self, source, *options, **settings):
        process = self.call(SOFTCL, "compile", "-o", "it.bin", self.write("it.cl", source), "--", *options, **settings)
        self.assertEqual(process.returncode, 0, process.stderr)

    def result(self, file, options="", **settings):
        """What the kernel stores, or None if the program does not build."""
        output = self.call(HOST, file, options, 1, 1, "k", **settings).stdout
        return int(output.split()[-1]) if "status 0" in output else None

    def test_a_binary_builds_where_its_source_does(self):
        refusals = 0
        for name, (source, options) in PROGRAMS.items():
            self.make(source, *options.split(), CACHE="seen")
            for profile in PROFILES:
                wanted = self.result("it.cl", options, PROFILE=profile, CACHE="other")
                refusals += wanted is None
                for cache in "seen", "unseen":
                    with self.subTest(name=name, profile=profile, cache=cache):
                        self.assertEqual(self.result("it.bin", PROFILE=profile, CACHE=cache), wanted)
        self.assertGreater(refusals, 40)

    def test_a_text_that_is_at_hand_sees_the_present_macros(self):
        source = kernel("*p = VALUE;", '#include "value.h"')
        for options, cache in (["-g"], "off"), ([], "cache"):
            self.write("include/value.h", "#ifdef cl_khr_fp64\n#define VALUE 64\n#else\n#define VALUE 32\n#endif\n")
            self.make(source, "-Iinclude", *options, CACHE=cache)
            self.write("include/value.h", "#error changed\n")
            self.assertEqual([self.result("it.bin", PROFILE=profile, CACHE=cache) for profile in ("", "minimal")],
                             [64, 32])

    def test_a_binary_without_a_verdict_or_its_text_is_invalid(self):
        self.make(kernel("*p = 7;", "// " + "long " * 60000), CACHE="cache")
        self.assertEqual(self.result("it.bin"), 7)
        self.assertEqual(self.result("it.bin", PROFILE="1.2", CACHE="cache"), 7)
        self.assertIn("CL_INVALID_BINARY", self.call(HOST, "it.bin", "", 1, 1, "k", PROFILE="1.2", LOG="error").stderr)

    def test_the_checker_shows_the_text_once_this_machine_has_seen_it(self):
        self.make(kernel("p[1] = 7;"))
        self.write("it.cl", "another\n" * 5)
        report = self.call(HOST, "it.bin", "", 1, 1, "k", CHECK="1", CACHE="cache").stderr
        self.assertRegex(report, r"<binary>/\w+/it.cl:4:10: error: .*'p'")
        self.assertNotIn(" | ", report.partition("note: the launch was enqueued here")[0])

        self.call(SOFTCL, "compile", self.write("it.cl", kernel("p[1] = 7;")), CACHE="cache")
        self.write("it.cl", "another\n" * 5)
        self.assertIn("4 |     p[1] = 7;", self.call(HOST, "it.bin", "", 1, 1, "k", CHECK="1", CACHE="cache").stderr)


if __name__ == "__main__":
    unittest.main()
