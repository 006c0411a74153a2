"""Reads a module's debug information, in each of its sets, through gdb and the checker."""

import random
import re
import unittest

from support import HERE, HOST, DebuggerCase

MODULE = (HERE.parent / "kernels/spirv/debug_information.spvasm").read_text()
KERNEL = "_ZTSZ4mainE5scale"
NEWEST, SHADER, OPENCL = "NonSemantic.Shader.DebugInfo.200", "NonSemantic.Shader.DebugInfo.100", "OpenCL.DebugInfo.100"

TO_SHADER = [(r"(set 25 \S+) \S+", r"\1"), ("%two %two", "%c2 %c2 %none %none")]
TO_OPENCL = TO_SHADER + [
    (r"(set 11( \S+){5})", r"\1 %t_pair"), ("set 12", "set 12 %t_pair"), (r".* 101 .*", ""),
    (r"(%f_(k|lambda) = .*) %none", r"\1 %\2"), (r".* 103 \S*(source|path) %n(\d+).*", r"OpLine %s_path \2 1"),
    (r".* 103 %header %n(\d+).*", r"OpLine %s_header_path \1 1"), (r"(?<= )%n(\d+)", r"!\1")]
# LLVM's translator gives a parameter's number as a literal in every set.
REWRITES = {NEWEST: [(r"(set 26( \S+){7}) %n(\d)", r"\1 !\3")], SHADER: TO_SHADER, OPENCL: TO_OPENCL}


def rewritten(text, rules):
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


class SpirvTest(DebuggerCase):
    def assemble(self, text, name=NEWEST):
        """The assembler is shown a set that it does not know, so that it takes any operands."""
        unknown = NEWEST.replace("Shader", "Nobody")
        self.write("it.cpp", "".join(re.findall(r"^; [ \d]\d  (.*\n)", MODULE, re.M)))
        self.write("it.spvasm", text.replace('"k"', f'"{KERNEL}"').replace(NEWEST, unknown))
        process = self.call("spirv-as", "it.spvasm", "-o", "it.spv")
        self.assertEqual(process.returncode, 0, process.stderr)
        module = self.folder / "it.spv"
        module.write_bytes(module.read_bytes().replace(unknown.encode(), name.encode().ljust(len(NEWEST), b"\0")))

    def test_gdb_prints_every_kind_of_variable(self):
        for name, rules in REWRITES.items():
            with self.subTest(name):
                self.assemble(rewritten(MODULE, rules), name)
                outputs = self.debug(
                    "break scale if global_id.x == 5", "break it.cpp:9 if id == 5", "break sycl::store if global_id.x",
                    "disable 3", "run", "continue", "print data[6]", "print factor", "print *pair.next",
                    "print product", "print side", "print span", "print lost", "print primes",
                    "python print(gdb.parse_and_eval('span').type.template_argument(1))", "enable 3", "continue", "bt",
                    file="it.spv", kernel=KERNEL)
                self.assertRegex(outputs[4], r"main::scale \(_arg_data=0x\w+\) at it.cpp:5\n")
                self.assertIn("it.cpp:9\n9\t    sycl::store(", outputs[5])
                self.assertRegex(outputs[8], r"= {<Base> = {low = 5}, few = 1, more = 2, next = 0x\w+}")
                self.assert_values(outputs[6:8] + outputs[9:15], "6", "3", "15", "right", "{first = 15, second = 3}",
                                   "<optimized out>", "{{2, 3}, {5, 7}}", "2")
                self.assertRegex(outputs[17], r"^#0 .*sycl::store.* at sycl.hpp:2\n"
                                              r"#1 .*operator\(\).*id=5.* at it.cpp:9\n"
                                              r"#2 .*main::scale.* at it.cpp:5\n$")

    def test_the_checker_names_the_users_line_the_variable_and_the_kernel(self):
        for name, rules in REWRITES.items():
            with self.subTest(name):
                self.assemble(rewritten(MODULE, rules + [("%long 0", "%long 1")]), name)
                self.assertRegex(self.call(HOST, "it.spv", "", 8, 8, KERNEL, CHECK="bounds").stderr,
                                 r"(?m)^it.cpp:9:\d: error: write of 4 bytes past the end of 'data' \[bounds\]\n"
                                 r" +9 \|     sycl::store.*\n.*\n.*\n"
                                 r"  in kernel main::scale, work-item \(7\).*\n(?! +in )")

    def test_a_kernel_without_debug_information_has_its_name_and_its_ids(self):
        self.assemble(rewritten(MODULE, [(r".*OpExtInst %void.*", ""), ("%long 0", "%long 1")]))
        self.assertIn("in kernel main::scale,", self.call(HOST, "it.spv", "", 8, 8, KERNEL, CHECK="bounds").stderr)
        for name in "scale", "main::scale", KERNEL:
            outputs = self.debug(f"break {name} if global_id.x == 9", "run", "print local_id.x", file="it.spv",
                                 kernel=KERNEL)
            self.assert_values(outputs[2:], "9")

    def test_a_variable_whose_type_is_a_functions_is_unknown(self):
        self.assemble(rewritten(MODULE, [("(%s_primes|%s_product) %t_\\w+", r"\1 %t_function")]))
        outputs = self.debug("break it.cpp:9", "run", "whatis primes", "whatis product", file="it.spv", kernel=KERNEL)
        self.assert_values(outputs[2:], "type = unknown", "type = unknown")

    def test_damaged_debug_information_changes_no_result(self):
        chance = random.Random(1)
        names = re.findall(r"^%\w+", MODULE, re.M) + ["%undefined", "!0", "!4294967295", ""]

        def damage(line):
            words = line[0].split()
            if chance.random() < 0.1:
                where = chance.randrange(5, len(words))
                words[where] = chance.choice(names) if where > 5 else str(chance.randrange(36))
            return " ".join(words)

        for number in range(24):
            name = list(REWRITES)[number % 3]
            self.assemble(re.sub(r".*OpExtInst %void.*", damage, rewritten(MODULE, REWRITES[name])), name)
            process = self.call(HOST, "it.spv", "", 8, 8, KERNEL, **{"DEBUG" if number % 4 else "CHECK": "1"})
            self.assertEqual(process.stdout, f"{KERNEL}: status 0, first 2\n", f"module {number}: {process.stderr}")


if __name__ == "__main__":
    unittest.main()
