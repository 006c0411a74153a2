"""The checker with whole programs: the host's side of memory, binaries, exit statuses, and `softcl check`."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

KERNELS = Path(__file__).resolve().parent.parent / "kernels"
PRELUDE = f"""
import sys
sys.path.append({str(KERNELS)!r})
from opencl import *
device = Device()
def run(source, *arguments, items=4, options="", name="k"):
    program, built = device.build(source.encode(), options)
    assert built, device.log(program)
    assert device.launch(program, name, arguments, [], [items], [])
def map_buffer(buffer, flags, offset, size):
    return create("clEnqueueMapBuffer", device.queue, buffer, 1, c_uint64(flags), c_size_t(offset), c_size_t(size),
                  0, None, None)
def unmap(buffer, pointer):
    call("clEnqueueUnmapMemObject", device.queue, buffer, pointer, 0, None, None)
READ, WRITE = 1, 2
FILL = "kernel void k(global int *p) {{ p[get_global_id(0)] = 1; }}"
COPY = "kernel void k(global int *to, global int *from) {{ to[get_global_id(0)] = from[get_global_id(0)]; }}"
buffer, _ = device.buffer(bytes(16))
fresh, _ = device.buffer(bytes(16), ["READ_WRITE"])
"""
SECOND_QUEUE = 'create("clCreateCommandQueue", device.context, device.device, c_uint64(0))\n'
OVERRUN = "run(FILL, buffer, items=5)\n"


class Programs(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def program(self, text, name="program.py"):
        (self.folder / name).write_text(PRELUDE + textwrap.dedent(text))
        return [sys.executable, "-B", name]

    def start(self, command, **settings):
        return subprocess.run(command, cwd=self.folder, env=os.environ | settings, capture_output=True, text=True)

    def finds(self, text, *expected, status=66, check="1"):
        done = self.start(self.program(text), SOFTCL_CHECK=check)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual(done.stderr.count(": error: "), bool(expected), done.stderr)
        for part in expected:
            self.assertIn(part, done.stderr)
        return done.stderr

    def is_silent(self, text, check="1"):
        return self.finds(text, status=0, check=check)

    def check(self, *arguments):
        return self.start([os.environ["SOFTCL"], "check", *arguments])

    def test_a_bug_is_reported_once_and_keeps_a_failing_status(self):
        self.finds(OVERRUN * 3 + "sys.exit(3)", "[bounds]", status=3)

    def test_only_the_named_kinds_are_reported(self):
        self.is_silent(OVERRUN, check="race,access")
        self.is_silent("run('kernel void k(global int *p) { p[get_global_id(0)] /= (int)get_global_id(0); }', buffer)")
        self.assertIn("SOFTCL_CHECK", self.is_silent("run(FILL, buffer)", check="bounds,typo"))

    def test_a_buffer_is_set_where_it_was_written(self):
        write = ("call('clEnqueueWriteBuffer', device.queue, fresh, 1, c_size_t(0), c_size_t({0}), bytes({0}), "
                 "0, None, None)\n")
        self.finds(write.format(12) + "run(COPY, buffer, fresh)", "from 'from'", "the index is 3", "1 work-item in all")
        self.is_silent(write.format(16) + "run(COPY, buffer, fresh)")
        self.is_silent("run(FILL, fresh); run(COPY, buffer, fresh)")
        fill_map = "at = map_buffer(fresh, WRITE, 0, 16); ctypes.memset(at, 1, {}); unmap(fresh, at)\n".format
        self.is_silent(fill_map(16) + "run(COPY, buffer, fresh)")
        self.finds(fill_map(12) + "run(COPY, buffer, fresh)", "the index is 3", "1 work-item in all")
        self.finds("unmap(fresh, map_buffer(fresh, READ, 0, 16)); run(COPY, buffer, fresh)", "[uninitialized]")

    def test_a_copy_of_unset_bytes_is_unset(self):
        self.finds("""
            call("clEnqueueCopyBuffer", device.queue, fresh, buffer, c_size_t(0), c_size_t(8), c_size_t(4),
                 0, None, None)
            run(COPY, fresh, buffer)""", "the index is 2")

    def test_mapped_bytes_are_the_hosts(self):
        self.finds("map_buffer(buffer, READ, 8, 4); run(FILL, buffer)", "the host has mapped [access]",
                   "the index is 2")
        self.finds("map_buffer(buffer, WRITE, 0, 16); run(COPY, fresh, buffer)", "mapped for writing [access]")
        self.is_silent("map_buffer(buffer, READ, 0, 16); run(COPY, fresh, buffer)")
        self.is_silent("map_buffer(buffer, WRITE, 12, 4); run(FILL, buffer, items=3)")

    def test_a_kernel_too_large_to_inline_is_checked(self):
        case = KERNELS / "engine/calls_past_the_inlining_budget.cl"
        done = self.start([sys.executable, "-B", KERNELS / "run.py", case], SOFTCL_CHECK="1")
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_the_screen_proves_parts_of_one_buffer_apart(self):
        source = "kernel void k(global int *restrict a, global int *restrict b) { a[get_global_id(0)] = b[%s]; }"
        done = self.start(self.program(f"run({source % 3!r}, buffer, buffer, items=2)"), SOFTCL_CHECK="1",
                          SOFTCL_LOG="info")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("the screen cannot prove", done.stderr)
        in_place = f"run({source % 'get_global_id(0)'!r}, buffer, buffer)"
        self.assertIn("despite restrict", self.is_silent(in_place))

    def test_the_screen_follows_a_sampler_in_a_half_written_image(self):
        program = """
            shape, reals = ImageDescription(IMAGE_TYPES["2d"], 8, 1), (c_uint * 2)(ORDERS["R"], CHANNELS["FLOAT"][0])
            image = create("clCreateImage", device.context, c_uint64(1), reals, byref(shape), None)
            run("kernel void k(write_only image2d_t to) { write_imagef(to, (int2)(get_global_id(0), 0), 1); }", image)
            run("constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;"
                "kernel void k(global float *out, image2d_t from) {"
                "out[get_global_id(0)] = read_imagef(from, edge, (float2)(get_global_id(0) + %s, 7)).x; }",
                buffer, image)
            """
        for shift in "-2.5f", "0.9f":
            done = self.start(self.program(program % shift), SOFTCL_CHECK="1", SOFTCL_LOG="info")
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertNotIn("the screen cannot prove", done.stderr)
        self.finds(program % "1.f", "[uninitialized]")

    def test_no_screen_risks_undoing_the_updates_of_another_queue(self):
        count = """run("kernel void k(global int *p) { atomic_inc(p); }", buffer)"""
        for before, expected in ("", False), (SECOND_QUEUE, True):
            done = self.start(self.program(before + count), SOFTCL_CHECK="1", SOFTCL_LOG="info")
            self.assertEqual((done.returncode, "the screen cannot prove" in done.stderr), (0, expected), done.stderr)

    def test_two_arguments_that_share_bytes_race(self):
        self.finds("run(COPY.replace('from[get_global_id(0)]', 'from[3 - get_global_id(0)]'), buffer, buffer)",
                   "[race]")

    def test_one_buffer_for_two_restrict_parameters(self):
        copy = "run(COPY.replace('*', '*restrict '), {}, buffer)".format
        self.assertIn("despite restrict [portability]", self.is_silent(copy("buffer")))
        reads_back = "COPY.replace('}', 'to[get_global_id(0)] += from[get_global_id(0)]; }')"
        self.finds(copy("buffer").replace("COPY", reads_back), "despite restrict [access]")
        self.assertNotIn("restrict", self.is_silent(copy("fresh")))

    def test_shared_virtual_memory(self):
        setup = """
            LOADER.clSVMAlloc.restype = c_void_p
            shared = LOADER.clSVMAlloc(device.context, c_uint64(0), c_size_t(16), 0)
            table, _ = device.buffer(shared.to_bytes(8, "little"))
            FOLLOW = "kernel void k(global ulong *table) { ((global int *)*table)[get_global_id(0)] = 1; }"
        """
        self.is_silent(setup + "    run(FOLLOW, table)")
        self.finds(setup + "    run(FOLLOW, table, items=5)", "past the end of a shared allocation")
        self.finds(setup + "    LOADER.clSVMFree(device.context, c_void_p(shared)); run(FOLLOW, table)",
                   "has been freed [bounds]")

    def test_files_have_the_names_that_the_source_gives(self):
        self.finds("""run('#line 40 "blur.cl"\\n' + FILL, buffer, items=5)""", "blur.cl:40:", "   40 | kernel void k(")
        self.finds("run(FILL, buffer, items=5, options='-s kernels/fill.cl')", "kernels/fill.cl:1:",
                   "    1 | kernel void k(")
        saved = self.finds(OVERRUN, "k.cl:1:").split(":")[0]
        self.assertIn("kernel void k(", Path(saved).read_text())

    def test_control_characters_in_a_name_do_not_reach_the_terminal(self):
        self.finds(r'''run(r'#line 1 "é€\033[31m\n\x7f\302\233.cl"' + "\n" + FILL, buffer, items=5)''',
                   "é€?[31m????.cl:1:")

    def test_the_same_line_of_two_files_is_two_bugs(self):
        self.assertEqual(self.start(self.program("""
            run('kernel void k(global int *p) {\\n#line 7 "a.cl"\\np[4] = 1;\\n#line 7 "b.cl"\\np[5] = 1; }', buffer)
            """), SOFTCL_CHECK="1").stderr.count("[bounds]"), 2)

    def test_programs_from_one_template_share_a_report_but_two_lines_of_one_do_not(self):
        printed = self.start(self.program("""
            for blank_lines in range(3):
                run("\\n" * blank_lines + "kernel void k(global int *p) {\\np[4] = 1;\\np[4] = 1;\\n}", buffer)
            run("kernel void k(global int *p) {\\np[5] = 1;\\n}", buffer)
            """), SOFTCL_CHECK="1").stderr
        self.assertEqual(printed.count("[bounds]"), 3, printed)

    def test_kernels_that_one_header_defines_share_a_report(self):
        (self.folder / "body.h").write_text("kernel void NAME(global int *p) { p[4] = 1; }")
        self.finds("""
            for name in "first", "second":
                run(f'#define NAME {name}\\n#include "body.h"', buffer, name=name)
            """, "in kernel first")

    def test_two_indices_on_one_line_that_miss_on_opposite_sides_are_two_bugs(self):
        copy_from = "run(COPY.replace('from[get_global_id(0)]', '{}'), fresh, buffer)".format
        printed = self.start(self.program(copy_from("from[get_global_id(0) + 1] + from[get_global_id(0) - 1]")),
                             SOFTCL_CHECK="1").stderr
        self.assertEqual((printed.count("past the end of 'from'"), printed.count("before the start of 'from'")), (1, 1))
        self.finds(copy_from("from[3 * get_global_id(0) - 1]"), "[bounds]")

    def test_each_launch_of_a_command_buffer_is_checked_before_the_next(self):
        setup = """
            LOADER.clGetExtensionFunctionAddressForPlatform.restype = c_void_p
            def extension(name, *arguments):
                address = LOADER.clGetExtensionFunctionAddressForPlatform(device.platform, name.encode())
                return ctypes.CFUNCTYPE(c_void_p)(address)(*arguments)
            commands = c_void_p(extension("clCreateCommandBufferKHR", 1, byref(device.queue), None, None))
            def record(source, *arguments, items=4):
                kernel = create("clCreateKernel", device.build(source.encode(), "")[0], b"k")
                for index, argument in enumerate(arguments):
                    call("clSetKernelArg", kernel, index, c_size_t(8), byref(argument))
                extension("clCommandNDRangeKernelKHR", commands, None, None, kernel, 1, None, byref(c_size_t(items)),
                          None, 0, None, None, None)
            def replay():
                extension("clFinalizeCommandBufferKHR", commands)
                for _ in range(3):
                    extension("clEnqueueCommandBufferKHR", 0, None, commands, 0, None, None)
                    call("clFinish", device.queue)
            """
        self.is_silent(setup + "record(FILL, fresh); record(COPY, buffer, fresh); replay()")
        self.finds(setup + "record(FILL, buffer, items=5); replay()", "[bounds]")

    def test_a_binary_made_without_the_checker_gives_the_same_report(self):
        self.addCleanup(os.environ.update, SOFTCL_CACHE="off")
        os.environ["SOFTCL_CACHE"] = "cache"
        self.assertEqual(0, self.start(self.program("""
            program, _ = device.build(FILL.encode(), "")
            size, binary = c_size_t(), ctypes.create_string_buffer(1 << 20)
            call("clGetProgramInfo", program, 0x1165, c_size_t(8), byref(size), None)
            call("clGetProgramInfo", program, 0x1166, c_size_t(8), byref(c_void_p(ctypes.addressof(binary))), None)
            open("fill.bin", "wb").write(binary.raw[:size.value])""")).returncode)
        from_source = self.finds(OVERRUN, "[bounds]").split("softcl: warning")[0]
        self.finds("""
            binary = open("fill.bin", "rb").read()
            program = create("clCreateProgramWithBinary", device.context, 1, byref(device.device),
                             byref(c_size_t(len(binary))), byref(c_char_p(binary)), None)
            call("clBuildProgram", program, 0, None, None, None, None)
            device.launch(program, "k", [buffer], [], [5], [])""", from_source)

    def test_refused_calls_and_leaks_are_warnings(self):
        printed = self.is_silent("""
            LOADER.clEnqueueReadBuffer(device.queue, buffer, 1, c_size_t(8), c_size_t(16), bytes(16), 0, None, None)
            call("clReleaseMemObject", fresh)""")
        self.assertRegex(printed, r"warning: clEnqueueReadBuffer: CL_INVALID_VALUE: .*\[refused-call\]")
        self.assertIn("warning: 1 memory object was never released: 16 bytes [leak]", printed)

    def test_the_command_gathers_from_workers_whose_output_is_hidden(self):
        worker = " ".join(self.program(OVERRUN))
        done = self.check("--sarif", "out.sarif", "--", "sh", "-c",
                          f"({worker} & {worker}; wait) >/dev/null 2>&1; true")
        self.assertEqual((done.returncode, done.stderr.count(": error: ")), (66, 1), done.stderr)
        self.assertRegex(done.stderr, r"1 error, \d+ warnings, 0 suppressed; 2 launches checked\n$")
        result = json.loads((self.folder / "out.sarif").read_text())["runs"][0]["results"][0]
        self.assertEqual((result["ruleId"], result["level"]), ("bounds", "error"))
        self.assertEqual(result["locations"][0]["physicalLocation"]["region"]["startLine"], 1)

    def start_leaving_behind(self, text):
        """What `text` starts goes on when the standard input is closed."""
        command = self.program("import subprocess\n" + text)
        return subprocess.Popen([os.environ["SOFTCL"], "check", *command], cwd=self.folder, text=True,
                                stdin=subprocess.PIPE, stderr=subprocess.PIPE)

    def test_the_command_waits_for_a_checked_process_that_outlives_its_parent(self):
        late = self.program("print(flush=True); sys.stdin.read()\n" + OVERRUN, "late.py")
        with self.start_leaving_behind(f"subprocess.Popen({late}, stdout=subprocess.PIPE).stdout.readline()") as run:
            self.assertIn("waiting for processes", run.stderr.readline())
            run.stdin.close()
            self.assertIn("softcl check: 1 error", run.stderr.read())
        self.assertEqual(run.returncode, 66)

    def test_the_command_warns_of_a_daemon_and_ends_without_it(self):
        with self.start_leaving_behind("run(FILL, buffer); subprocess.Popen(['cat'])") as run:
            self.assertIn("left processes running", run.stderr.readline())
            self.assertEqual(run.wait(), 0)

    def test_the_commands_exit_statuses(self):
        self.assertEqual(self.check(*self.program("run(FILL, buffer)")).returncode, 0)
        self.assertEqual(self.check(*self.program("run(FILL, buffer); sys.exit(5)")).returncode, 5)
        self.assertEqual(self.check(*self.program(OVERRUN + "import os; os.abort()")).returncode, 66)
        self.assertEqual(self.check(*self.program(OVERRUN + "import os; os._exit(0)")).returncode, 66)
        self.assertEqual(self.check("no-such-program").returncode, 127)
        self.assertEqual(self.check("--kinds", "typo", "true").returncode, 2)
        idle = self.check("true")
        self.assertEqual((idle.returncode, "nothing was checked" in idle.stderr), (1, True))

    def test_the_sarif_file_never_replaces_an_input(self):
        (self.folder / "rules").write_text("race")
        (self.folder / "no-rules").write_text("# race")
        command = self.program(OVERRUN)
        for victim in ["rules", "no-rules", "program.py"]:
            before = (self.folder / victim).read_text()
            done = self.check("--sarif", f"./{victim}", "--suppress", "rules", "--suppress", "no-rules", *command)
            self.assertEqual((done.returncode, "would overwrite" in done.stderr), (2, True), done.stderr)
            self.assertEqual((self.folder / victim).read_text(), before)

    def test_kernels_that_are_not_checked_still_set_their_buffers(self):
        done = self.check("--kernels", "k*", *self.program("""
            run(FILL.replace(" k(", " fill("), fresh, name="fill")
            run(COPY, buffer, fresh)"""))
        self.assertEqual((done.returncode, "1 launch checked" in done.stderr), (0, True), done.stderr)

    def test_suppressions(self):
        def check_with(rules):
            (self.folder / "rules").write_bytes(rules)
            return self.check("--suppress", "rules", *self.program(OVERRUN))

        for rules in [b"bounds", b"\xef\xbb\xbf# known\r\nbounds k 1 # why\r\n", b"* k* k.cl:1",
                      b"race\nbounds * *.cl:*", b"# known\rrace\rbounds k\r"]:
            done = check_with(rules)
            self.assertEqual((done.returncode, "1 suppressed" in done.stderr), (0, True), done.stderr)
        for rules in [b"", b"race", b"bounds other", b"bounds k 2", b"bounds k other.cl:1"]:
            self.assertEqual(check_with(rules).returncode, 66)
        for rules, complaint in [(b"\nbound", "rules:2:"), (b"bounds k one", "rules:1:"),
                                 ("bounds".encode("utf-16"), "UTF-16")]:
            done = check_with(rules)
            self.assertEqual((done.returncode, complaint in done.stderr), (2, True), done.stderr)


if __name__ == "__main__":
    unittest.main()
