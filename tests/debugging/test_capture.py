"""`softcl capture`, `softcl replay` and `softcl check --capture`."""

import json
import os
import re
import shutil
import struct
import sys
import unittest
import zipfile

from support import HERE, SOFTCL, Case

APPLICATION = sys.executable, "-B", HERE / "applications.py"
FIXTURES = sorted((HERE / "captures").glob("*.zip"))
EQUAL = "the outputs equal the captured ones"

SPECIALISED = """OpCapability Addresses
OpCapability Kernel
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "k"
OpDecorate %given SpecId 7
%void = OpTypeVoid
%int = OpTypeInt 32 0
%pointer = OpTypePointer CrossWorkgroup %int
%type = OpTypeFunction %void %pointer
%given = OpSpecConstant %int 1
%k = OpFunction %void None %type
%out = OpFunctionParameter %pointer
%entry = OpLabel
OpStore %out %given
OpReturn
OpFunctionEnd
"""


class CaptureCase(Case):
    def try_capture(self, *application, kernel="k", launch=1, **settings):
        return self.call(SOFTCL, "capture", "--kernel", kernel, "--launch", launch, "-o", "c.zip", "--", *APPLICATION,
                         *application, **settings)

    def capture(self, *application, **options):
        run = self.try_capture(*application, **options)
        self.assertEqual(run.returncode, 0, run.stderr)
        self.manifest = json.loads(self.member("manifest.json"))
        return run

    def member(self, name):
        with zipfile.ZipFile(self.folder / "c.zip") as archive:
            return archive.read(name)

    def contents(self, name, moment, code):
        block, = (block for block in self.manifest["memory"] if block.get("name") == name)
        return [value for value, in struct.iter_unpack(code, self.member(block[moment]))]

    def replay(self, *options, status=0, path="c.zip", **settings):
        run = self.call(SOFTCL, "replay", *options, path, **settings)
        self.assertEqual(run.returncode, status, run.stdout + run.stderr)
        return run

    def another_driver(self):
        """A copy, which the command drives as it does any other: through the API alone."""
        folder = self.folder / "other"
        if not folder.exists():
            folder.mkdir()
            shutil.copy(SOFTCL.parent / "libsoftcl.so", folder)
            for name in "libsoftcl-compiler.so", "softcl-compiler":
                (folder / name).symlink_to(SOFTCL.parent / name)
        return "--icd", folder / "libsoftcl.so"

    def assert_replays(self, **settings):
        for options in (), self.another_driver():
            run = self.replay(*options, **settings)
            self.assertIn(EQUAL, run.stdout)
            self.assertEqual(run.stderr, "")

    def edit(self, old, new):
        source = self.member("program/0.cl").decode()
        self.assertIn(old, source)
        return "--source", self.write("edited.cl", source.replace(old, new))

    def rewrite(self, change_manifest=lambda manifest: None, source=FIXTURES[0], **members):
        with zipfile.ZipFile(source) as archive:
            contents = {name: archive.read(name) for name in archive.namelist()}
        manifest = json.loads(contents["manifest.json"])
        change_manifest(manifest)
        with zipfile.ZipFile(self.folder / "c.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in {**contents, "manifest.json": json.dumps(manifest), **members}.items():
                if data is not None:
                    archive.writestr(name, data)


class Choosing(CaptureCase):
    def test_the_nth_matching_launch_is_saved_for_its_owner_alone(self):
        run = self.capture("scales", 2, 3, 4, kernel="sc*", launch=2)
        self.assertEqual(self.contents("out", "before", "f"), [0] * 8)
        self.assertEqual(self.contents("out", "after", "f"), list(range(3, 27, 3)))
        self.assertIn(b"out[i] = in[i] * factor;", self.member("program/0.cl"))
        self.assertEqual((self.folder / "c.zip").stat().st_mode & 0o777, 0o600)
        self.assertRegex(run.stderr, r"(?s)launch of scale .*the source.*buffer out: 32 bytes, before and after\n"
                                     r"  buffer in: 32 bytes\n")
        self.assertEqual(os.listdir(self.folder), ["c.zip"])
        self.assertRegex(self.replay().stdout, r"scale took [\d.]+ [num]s on ")

    def test_launches_are_counted_across_processes(self):
        self.capture("two_processes", kernel="scale", launch=2)
        self.assertEqual(self.contents("out", "after", "f")[0], 3)

    def test_a_miss_lists_the_kernels_and_leaves_an_older_file(self):
        self.write("c.zip", "older")
        for options, message in ({}, "no launch matched 'k'"), ({"kernel": "clear", "launch": 3}, "only 2 matched"):
            run = self.try_capture("scales", 1, 2, **options)
            self.assertEqual(run.returncode, 1)
            self.assertIn(message, run.stderr)
            self.assertIn("\n  clear (2 times)\n  scale (2 times)\n", run.stderr)
        self.assertEqual((self.folder / "c.zip").read_text(), "older")

    def test_wrong_usage_runs_nothing(self):
        for options, message in ((["-o", "c.zip"], "--kernel"), (["--kernel", "k"], "-o"),
                                 (["--kernel", "k", "-o", "c.zip", "--launch", "0"], "from 1"),
                                 (["--kernel", "k", "-o", "absent/c.zip"], "No such file")):
            run = self.call(SOFTCL, "capture", *options, "touch", "ran")
            self.assertEqual((run.returncode, os.listdir(self.folder)), (2, []))
            self.assertIn(message, run.stderr)

    def test_a_launch_that_ends_the_process_is_saved(self):
        self.write("k.cl", "kernel void k(global int *out) { *(volatile global int *)(long)*out = 1; }")
        run = self.try_capture("from_file", "k.cl", FAULTS="never")
        self.assertEqual(run.returncode, 128 + 11)
        self.assertIn("has no outputs", run.stderr)
        self.assertIn("invalid address 0x5", self.replay(status=1).stderr)


class Contents(CaptureCase):
    def test_sub_buffers_that_alias_keep_only_their_stretch(self):
        self.capture("aliases")
        self.assertEqual(self.manifest["memory"][0]["bytes"], 384)
        self.assertEqual(self.contents(None, "after", "i")[32:34], [7, 8])
        self.assert_replays()
        self.assertIn("b[1] is 9, and was 8", self.replay(*self.edit("!none", "2"), status=1).stdout)

    def test_images_and_samplers(self):
        self.capture("images")
        self.assert_replays()
        edited = self.edit("laid_over, at, texel", "laid_over, at, at.y == 2 ? 0 : texel")
        output = self.replay(*edited, status=1).stdout
        self.assertRegex(output, r"image laid_over .*: 4 of \d+ elements differ.*\n  texel \(0, 2, 0\) is 0, and")
        self.assertNotIn("image out", output)

    def test_mipmaps(self):
        self.capture("mipmaps")
        self.assertEqual(self.contents("out", "after", "f")[4], 200)
        self.assert_replays()

    def test_pointers_inside_svm_usm_and_arguments(self):
        self.capture("lists")
        kinds = sorted(block["kind"] for block in self.manifest["memory"])
        self.assertEqual(kinds, ["buffer", "svm", "svm", "svm", "usm-device", "usm-host", "usm-shared"])
        self.assert_replays()
        output = self.replay(*self.edit(".bias;", ".bias + 1;"), status=1).stdout
        self.assertIn("alias[1] is 1011, and was 1010", output)
        self.assertIn("svm (memory", self.replay(*self.edit("next = head", "next = at"), status=1).stdout)

    def test_buffers_that_are_known_by_their_addresses(self):
        self.capture("addresses")
        self.assertEqual(self.contents(None, "after", "i"), [1, 42])
        self.assert_replays()

    def test_variables_and_the_pointers_between_them(self):
        self.capture("variables", launch=3)
        self.assertEqual(self.contents("counts", "before", "i"), [10, 22])
        self.assert_replays()
        self.replay(*self.edit("global int counts", "global int earlier = 1;\nglobal int counts"))
        self.assertIn("variable cursor", self.replay(*self.edit("*out % 2", "0"), status=1).stdout)

    def test_static_variables_and_pointers_to_constants(self):
        self.capture("constants")
        self.replay()

    def test_local_memory_an_offset_and_the_size_that_the_driver_chose(self):
        self.capture("groups", THREADS="1")
        self.assert_replays(THREADS="4")

    def test_the_profile_applies_unless_the_user_sets_another(self):
        self.capture("groups", 64, PROFILE="warp64")
        self.assert_replays()
        self.replay(status=1, PROFILE="warp32")

    def test_atomic_operations_keep_their_order(self):
        self.capture("appends", THREADS="4")
        self.assertTrue(self.contents("list", "after", "i") == list(range(65536)))
        self.assertIn("it ran on one thread", self.replay().stdout)

    def test_children(self):
        self.capture("children", 4)
        self.assertEqual(self.contents("out", "after", "i"), [3] * 4)
        self.assert_replays()

    def test_spirv_with_a_specialisation_constant(self):
        self.call("spirv-as", "--target-env", "spv1.2", self.write("k.spvasm", SPECIALISED), "-o", "k.spv")
        self.capture("from_file", "k.spv")
        self.assertEqual(self.member("memory/0.after")[0], 99)
        self.assert_replays()
        self.replay("--source", self.write("k.cl", "kernel void k(global int *out) { *out = 99; }"))

    def test_headers_that_are_gone_or_have_changed(self):
        self.write("k.cl", '#include "a.h"\n#include <deep/b.h>\n#include "d.h"\n'
                           "kernel void k(global int *out) { out[get_global_id(0)] = A + B + D; }")
        for name, text in {"a.h": "#define A 1", "near/deep/b.h": '#include "c.h"', "near/deep/c.h": "#define B 20",
                           "far/d.h": "#define D 300"}.items():
            self.write(name, text + "\n")
        self.capture("from_file", "k.cl", f"-I near -I {self.folder}/far/")
        self.assertEqual(self.contents("out", "after", "i"), [321] * 4)
        self.write("a.h", "#define A 2\n")
        shutil.rmtree(self.folder / "near")
        shutil.rmtree(self.folder / "far")
        self.assert_replays()

    def test_a_linked_program(self):
        self.capture("linked")
        self.assert_replays()
        edited = self.write("k.cl", '#include "lib/twice.h"\nkernel void k(global int *out) { *out = twice(1); }')
        self.assertIn("out[0] is 2, and was 42", self.replay("--source", edited, status=1).stdout)

    def test_a_binary_whose_source_is_not_at_hand(self):
        self.call(SOFTCL, "compile", "-o", "k.bin", self.write("k.cl", "kernel void k(global int *out) { *out = 9; }"))
        self.assertIn("as a binary", self.capture("from_binary", "k.bin").stderr)
        self.replay()

    def test_what_cannot_be_saved_is_named(self):
        self.assertIn("(cells) points to the host's own memory", self.capture("host_memory").stderr)
        self.assertIn("(cells) is null", self.replay(status=1).stderr)
        self.assertIn("(out) is a pipe", self.capture("pipes").stderr)
        self.assertIn("is a pipe", self.replay(status=2).stderr)


class Comparing(CaptureCase):
    def test_differences_are_named_and_ulps_forgive_them(self):
        self.capture("scales", 2, kernel="scale")
        edited = self.edit("in[i] * factor", "as_float(as_int(in[i] * factor) + (i > 0 ? 3 : 0))")
        self.assertIn("buffer out (memory 0): 7 of 8 elements differ, by up to 3 ulps\n"
                      "  out[1] is 4.00000143, and was 4\n", self.replay(*edited, status=1).stdout)
        self.replay(*edited, "--ulps", 2, status=1)
        self.assertIn("within 3 ulps", self.replay(*edited, "--ulps", 3).stdout)
        self.replay(*self.edit("in[i] * factor", "NAN"), "--ulps", 2**40, status=1)

    def test_ulps_forgive_no_integer_unless_it_is_said_to_be_a_real(self):
        for parameter, status in ("int", 1), ("uchar", 0):
            self.write("k.cl", f"kernel void k(global {parameter} *out) {{ *(global float *)out = 1.0f; }}")
            self.capture("from_file", "k.cl")
            edited = *self.edit("1.0f", "0.99999994f"), "--ulps", 1
            self.replay(*edited, status=1)
            self.replay(*edited, "--as", "float", status=status)

    def test_a_write_to_an_input_is_a_difference(self):
        self.capture("scales", 2, kernel="scale")
        edited = self.edit("* factor;", "* factor; ((global float *)in)[i] = 1;")
        self.assertIn("buffer in (memory 1): 7 of 8", self.replay(*edited, status=1).stdout)

    def test_each_repeat_starts_from_the_captured_memory(self):
        self.capture("variables", launch=2)
        self.assertIn("at best of 3", self.replay("--repeat", 3).stdout)

    def test_an_edited_source_that_does_not_fit(self):
        self.capture("scales", 2, kernel="scale")
        for old, new, message in (("factor;", "factr;", "undeclared identifier"), ("scale", "other", "no kernel scale"),
                                  ("float factor", "double factor", "does not take argument 2 (factor)")):
            self.assertIn(message, self.replay(*self.edit(old, new), status=1).stderr)

    def test_other_options(self):
        self.capture("images")
        self.replay("--options", "-DGAIN=2 -cl-std=CL3.0")
        self.assertIn("image out", self.replay("--options", "-DGAIN=3", status=1).stdout)

    def test_a_source_as_an_editor_saves_it(self):
        self.capture("scales", 2, kernel="scale")
        (self.folder / "k.cl").write_bytes(b"\xef\xbb\xbf" + self.member("program/0.cl").replace(b"\n", b"\r\n"))
        self.replay("--source", "k.cl")


class OtherTools(CaptureCase):
    @staticmethod
    def errors(run):
        return re.findall(r"\.cl:(\d+:\d+: error: .*)", run.stderr)

    def test_each_error_is_repeated_by_its_capture_alone(self):
        run = self.call(SOFTCL, "check", "--capture", "made/here", *APPLICATION, "bugs")
        self.assertEqual(run.returncode, 66)
        paths = re.findall(r"to repeat it: softcl check --kinds \S+ softcl replay (\S+)", run.stderr)
        self.assertEqual(paths, [f"made/here/{name}.1.zip" for name in ("overrun", "unset", "mapped", "read_only_",
                                                                        "freed", "unset_svm", "mapped_svm")])
        self.assertEqual(len(os.listdir(self.folder / "made/here")), len(paths))
        shutil.rmtree(self.folder / f"softcl-{os.geteuid()}")
        for path, error in zip(paths, self.errors(run), strict=True):
            again = self.call(SOFTCL, "check", SOFTCL, "replay", path)
            self.assertEqual((again.returncode, self.errors(again)), (66, [error]), again.stderr)
            self.assertIn("1 error, 0 warnings", again.stderr)

    def test_a_childs_error_saves_its_parent_and_no_file_is_replaced(self):
        self.write("k.1.zip", "older")
        run = self.call(SOFTCL, "check", "--capture", ".", *APPLICATION, "children", 5)
        path, = re.findall(r"softcl replay (\S+)", run.stderr)
        self.assertEqual(self.errors(self.call(SOFTCL, "check", SOFTCL, "replay", path)), self.errors(run))
        self.assertEqual((self.folder / "k.1.zip").read_text(), "older")

    def test_a_clean_or_suppressed_launch_saves_nothing(self):
        run = self.call(SOFTCL, "check", "--capture", "out", "--suppress", self.write("known", "bounds\n"),
                        *APPLICATION, "children", 5)
        self.assertEqual((run.returncode, os.listdir(self.folder / "out")), (0, []), run.stderr)

    def test_gdb_stops_in_a_replay(self):
        self.capture("scales", 2, kernel="scale")
        run = self.call(SOFTCL, "gdb", "-batch", "-ex", "break scale.cl:4 if global_id.x == 6", "-ex", "run",
                        "-ex", "print in[i]", "--", SOFTCL, "replay", "c.zip")
        self.assertIn("$1 = 7", run.stdout)


class Format(CaptureCase):
    def test_captures_of_every_version_replay(self):
        self.assertEqual(len(FIXTURES), 1)
        for path in FIXTURES:
            self.assertIn(EQUAL, self.replay(path=path).stdout)

    def test_the_page_names_every_key(self):
        def keys(value):
            if isinstance(value, dict):
                return set(value).union(*map(keys, value.values()))
            return set().union(*map(keys, value)) if isinstance(value, list) else set()

        self.capture("everything", launch=2)
        page = (HERE.parents[1] / "docs/captures.md").read_text()
        self.assertEqual({key for key in keys(self.manifest) if f"`{key}`" not in page}, set())

    def assert_refused(self, message, path="c.zip"):
        run = self.replay(status=2, path=path)
        self.assertRegex(run.stderr, rf"^softcl: cannot replay .*{re.escape(message)}.*\n$")

    def test_what_is_no_archive(self):
        whole = FIXTURES[0].read_bytes()
        for contents in b"", b"kernel void k() {}", whole[:len(whole) // 2]:
            (self.folder / "c.zip").write_bytes(contents)
            self.assert_refused("not a ZIP archive")
        os.mkfifo(self.folder / "fifo")
        self.assert_refused("not a regular file", "fifo")
        self.assert_refused("No such file", "absent")

    def test_a_flipped_bit(self):
        with zipfile.ZipFile(FIXTURES[0]) as original, zipfile.ZipFile(self.folder / "c.zip", "w") as stored:
            for name in original.namelist():
                stored.writestr(name, original.read(name))
        (self.folder / "c.zip").write_bytes((self.folder / "c.zip").read_bytes().replace(b"GAIN 3", b"GAIN 2"))
        self.assert_refused("program/0.0.h is damaged: its checksum is wrong")

    def test_members_that_do_not_fit(self):
        for members, message in (({"manifest.json": None}, "lacks the member manifest.json"),
                                 ({"manifest.json": "{\n,"}, "not JSON: line 2"),
                                 ({"manifest.json": "[]"}, "not that of a capture"),
                                 ({"manifest.json": " " * (65 << 20)}, "has 65.0 MiB; the limit is 64.0 MiB"),
                                 ({"memory/0.before": "short"}, "has 5 bytes, where the manifest says 256")):
            self.rewrite(**members)
            self.assert_refused(message)

    def test_manifests_that_make_no_sense(self):
        def at(*path, **changes):
            def change(value):
                for key in path:
                    value = value[key]
                value.update(changes)
            return change

        for change, message in ((at(version=2), "version 2, and this release reads version 1"),
                                (at(kernel=5), "kernel is not a string"),
                                (at(settings={"SOFTCL_TRACE": "out"}), "SOFTCL_TRACE is not a setting of the device"),
                                (at("range", local=[1, 1]), "local is not a list of 1 sizes"),
                                (at("memory", 0, bytes=1 << 50), "the limit on this machine"),
                                (at("memory", 0, after="memory/0.before"), "named twice"),
                                (at("memory", 0, before="/etc/passwd"), "lacks the member /etc/passwd"),
                                (at("memory", 1, offset=250), "memory[1].offset (250) is not within 0 to 240"),
                                (at("memory", 1, parent=1), "memory[1].parent cannot hold it"),
                                (at("memory", 2, "image", size=[2, 2, 1]), "is not the size of its image"),
                                (at("arguments", 0, memory=99), "arguments[0].memory names no buffer"),
                                (at("arguments", 6, value="abc"), "not pairs of hexadecimal digits"),
                                (at("arguments", 0, kind="\x1b[2J"), "unknown word '?[2J'")):
            self.rewrite(change)
            self.assert_refused(message)

    def test_no_path_in_it_is_written_to(self):
        names = "../../../escaped.h", "../../../../escaped.h", f"{self.folder}/escaped.h"
        self.rewrite(lambda manifest: manifest["program"]["units"][0]["headers"].extend(
            {"name": name, "file": name} for name in names), **dict.fromkeys(names, "text"))
        self.assertEqual(self.call(SOFTCL, "check", SOFTCL, "replay", "c.zip").returncode, 0)
        self.assert_replays()
        self.assertEqual([*self.folder.rglob("escaped.h"), *self.folder.parent.glob("escaped.h")], [])

    def test_a_manifest_as_an_editor_saves_it(self):
        with zipfile.ZipFile(FIXTURES[0]) as archive:
            self.rewrite(**{"manifest.json": b"\xef\xbb\xbf" + archive.read("manifest.json").replace(b"\n", b"\r\n")})
        self.replay()


if __name__ == "__main__":
    unittest.main()
