"""Prints vectors, constants, images and the shape of the range in a real gdb."""

import re
import sys
import unittest

from support import HERE, DebuggerCase

RUNNER = HERE.parent / "kernels/run.py"


class ValuesTest(DebuggerCase):
    def assert_prints(self, expected, **options):
        outputs = self.debug("tbreak values.cl:15", "run", *expected, kernel="values",
                             file=HERE / "values.cl", options="-cl-std=CL2.0", **options)
        self.assertIn("values.cl:15\n", outputs[1])
        self.assert_values(outputs[2:], *expected.values())

    def test_components_have_their_names(self):
        self.assert_prints({
            "print v.x": "1", "print v.xy": "{1, 2}", "p v.s3": "4", "p v.wzyx": "{4, 3, 2, 1}", "p v.hi.y": "4",
            "p v.gb": "{2, 3}", "p three.z": "1", "p three.xxz": "{3, 3, 1}", "p wide.sF": "1099511627776",
            "p/x wide.s8a": "{0x8, 0xa}", "p wide.hi.odd": "{9, 11, 13, 1099511627776}", "p v[1]": "2",
            "p several[dot.x - 5].zw": "{-3, -4}", "p pointer->colour.w + dot.x": "14", "p (v + v).y * 1.5": "6",
            "p -v.x": "-1", "p v.x > 0 && v.y > 0": "1", "p v.x > 0 && v.y < 0": "0", "p v.lo * 2": "{2, 4}",
            "p local_id.x": "0", 'p sizeof "v.x"': "4", "p v.y = 9": "9", "p v": "{1, 9, 3, 4}", "p $.y": "9",
            "p three.w": "A vector of 3 has no component .w.",
            "p nothing.x": 'No symbol "nothing" in current context.'})

    def test_vectors_of_bytes_are_numbers(self):
        self.assert_prints({"print bytes": "{1, 65, 200, 0}", "print bytes.zy": "{200, 65}", "print bytes.y": "65"})
        self.assert_prints({"print bytes": "{1, 65, 200, 0}"}, gdb=["gdb", "-iex", "set breakpoint pending on"],
                           DEBUG="1")

    def test_constants_print_even_if_no_code_reads_them(self):
        self.assert_prints({"print primes": "{2, 3, 5}", "print unread": "{1.5, 2.5}", "print inner": "{9, 8, 7}",
                            "print counters": "{7, 8}", "print num_groups": "77", "print softcl_num_groups.x": "4"})

    def stop_in(self, text, condition, *commands):
        """Stops on the line that says "here"."""
        self.write("it.cl", text)
        line = text[:text.index("// here")].count("\n") + 1
        outputs = self.debug_program([sys.executable, "-B", RUNNER, "it.cl"], f"tbreak k.cl:{line} if {condition}",
                                     "run", *commands)
        self.assertIn("// here", outputs[1])
        return outputs[2:]

    def test_the_range_and_the_sub_group_are_as_the_kernel_sees_them(self):
        names = ["sub_group_id", "sub_group_local_id", "sub_group_size"]
        triples = ["global_size", "local_size", "global_offset", "num_groups"]
        calls = [f"get_{name}()" for name in names] + [f"get_{name}({d})" for name in triples for d in range(3)]
        for body in ", ".join(calls), "1, 2, 4, 10, 8, 1, 5, 4, 1, 3, 2, 0, 2, 2, 1":
            outputs = self.stop_in(
                "//! options -cl-std=CL3.0\n//! global 10 8\n//! local 5 4\n//! offset 3 2\n//! buffer out int [0]\n"
                f"//! expect out [0]\nkernel void k(global int *out)\n{{\n    int own[] = {{{body}}};\n"
                "    own[0] += *out; // here\n}\n", "global_id.x == 11 && global_id.y == 9", "print own",
                f"print {{{', '.join(names + [f'{name}.{axis}' for name in triples for axis in 'xyz'])}}}")
            self.assert_values(outputs, *["{1, 2, 4, 10, 8, 1, 5, 4, 1, 3, 2, 0, 2, 2, 1}"] * 2)

    def test_an_image_has_its_size_its_format_and_its_texels(self):
        outputs = self.stop_in(
            "//! image picture 2d RG UNSIGNED_INT16 3x2 range(12)\n//! buffer out int [0]\n//! expect out [3]\n"
            "kernel void k(read_only image2d_t picture, global int *out)\n{\n"
            "    *out = get_image_width(picture); // here\n}\n", "1", "with print elements 4 -- print picture",
            "print $texel(picture, 2, 1)", "print $texel(picture, 2, 1).y", "print $texel(picture, 3, 0)", "bt")
        self.assert_values(outputs[:3], "image2d_t of 3 by 2, CL_RG, CL_UNSIGNED_INT16 = {(0, 0) = {0, 1, 0, 1}, "
                           "(1, 0) = {2, 3, 0, 1}, (2, 0) = {4, 5, 0, 1}, (0, 1) = {6, 7, 0, 1}...}",
                           "{10, 11, 0, 1}", "11")
        self.assertIn("has no texel (3, 0)", outputs[3])
        self.assertIn("k (picture=image2d_t of 3 by 2, CL_RG, CL_UNSIGNED_INT16 = {...}, out=", outputs[4])

    def test_a_texel_is_what_the_kernel_reads(self):
        images = [("1d", "BGRA UNORM_INT8 3", "range(100, 112)", "f", "2"),
                  ("1d_array", "A SNORM_INT16 2x2", "[1, 2, 3, -9000]", "f", "1, 1"),
                  ("2d", "RGB UNORM_SHORT_565 1x2", "[0, 0xabcd]", "f", "0, 1"),
                  ("2d", "RGB UNORM_INT_101010 1x1", "[0x29abcdef]", "f", "0, 0"),
                  ("2d", "sRGBA UNORM_INT8 1x1", "[5, 100, 200, 100]", "f", "0, 0"),
                  ("2d_array", "LUMINANCE HALF_FLOAT 1x2x2", "[1, 2, -2.5, 4]", "f", "0, 0, 1"),
                  ("3d", "RA SIGNED_INT8 2x1x2", "range(-8, 0)", "i", "1, 0, 1")]
        place = {0: "{}", 1: "(int2)({})", 2: "(int4)({}, 0)"}
        outputs = self.stop_in(
            "".join(f"//! image i{n} {kind} {form} {values}\n" for n, (kind, form, values, *_) in enumerate(images)) +
            "//! buffer out int [0]\n//! expect out [1]\nkernel void k(" +
            "".join(f"image{kind}_t i{n}, " for n, (kind, *_) in enumerate(images)) + "global int *out)\n{\n" +
            "".join(f"    {'float' if suffix == 'f' else 'int'}4 t{n} = "
                    f"read_image{suffix}(i{n}, {place[at.count(',')].format(at)});\n"
                    for n, (*_, suffix, at) in enumerate(images)) + "    *out = 1; // here\n}\n", "1",
            *(f"print {what}" for n, (*_, at) in enumerate(images) for what in (f"t{n}", f"$texel(i{n}, {at})")))
        colours = [[float(number) for number in re.search("{(.*)}", output)[1].split(",")] for output in outputs]
        self.assertEqual(len(colours), 2 * len(images))
        for image, read, shown in zip(images, colours[::2], colours[1::2]):
            for wanted, found in zip(read, shown):
                self.assertAlmostEqual(wanted, found, 3, image)


if __name__ == "__main__":
    unittest.main()
