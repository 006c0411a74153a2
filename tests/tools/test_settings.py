"""What the commands make of the settings and the files that users give them."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

RESULTS = Path(__file__).resolve().parent / "results" / "version-1.json"


class InputTest(unittest.TestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)
        (self.folder / "it.cl").write_text('#include "it.h"\nkernel void k(void) {}\n')
        (self.folder / "it.h").write_text("#define N 1\n")

    def softcl(self, *arguments, **settings):
        return subprocess.run([os.environ["SOFTCL"], *arguments], env=os.environ | settings, cwd=self.folder,
                              capture_output=True, text=True, errors="replace")

    def test_nonsense_stops_every_command_that_would_heed_it(self):
        program = ["--", "touch", "ran"]
        for command in (["run", *program], ["check", *program], ["gdb", *program], ["compile", "it.cl"], ["bench"],
                        ["cache", "clear"], ["cts", "."]):
            process = self.softcl(*command, SOFTCL_PROFILE="1.2,gup", SOFTCL_TIMEUOT="2")
            self.assertEqual(process.returncode, 2, command)
            self.assertIn("SOFTCL_PROFILE=1.2,gup: expected 1.1|", process.stderr)
            self.assertIn("did you mean SOFTCL_TIMEOUT?", process.stderr)
        self.assertFalse((self.folder / "ran").exists())

    def test_the_checker_is_on_under_check_however_it_was_turned_off(self):
        for value, wanted in ("Off", "1"), (" ", "1"), ("Race, bounds", "Race, bounds"):
            self.assertEqual(self.softcl("check", "printenv", "SOFTCL_CHECK", SOFTCL_CHECK=value).stdout, wanted + "\n")

    def test_a_cache_that_is_off_makes_no_folder(self):
        for value in "OFF", "0", "'off'\r", "False":
            self.assertEqual(self.softcl("compile", "it.cl", SOFTCL_CACHE=value, HOME=str(self.folder),
                                         XDG_CACHE_HOME="").returncode, 0)
        self.assertEqual(sorted(os.listdir(self.folder)), ["it.cl", "it.h"])

    def test_no_output_overwrites_an_input(self):
        (self.folder / "soft.sarif").symlink_to("it.h")
        os.link(self.folder / "it.cl", self.folder / "hard.sarif")
        for name in "it.cl", "it.h", "soft.sarif", "hard.sarif":
            before = (self.folder / name).read_text()
            for command in ["compile", "-o", name, "it.cl"], ["check", "--sarif", name, "true"]:
                process = self.softcl(*command)
                self.assertEqual((process.returncode, (self.folder / name).read_text()), (2, before), command)
                self.assertIn("overwrite", process.stderr)

    def test_an_earlier_log_is_replaced(self):
        (self.folder / "old.sarif").write_text("cut sho")
        for name in "old.sarif", "log.json", "log.json":
            self.assertEqual(self.softcl("check", "--sarif", name, "true").returncode, 1)
            self.assertIn("runs", json.loads((self.folder / name).read_text()))

    def test_a_dash_is_standard_output(self):
        self.assertTrue(self.softcl("compile", "-o", "-", "it.cl").stdout.startswith("softclPB"))
        self.assertIn("runs", json.loads(self.softcl("check", "--sarif", "-", "true").stdout))
        self.assertFalse((self.folder / "-").exists())

    def test_results_may_have_a_byte_order_mark_and_what_xml_forbids(self):
        results = json.loads(RESULTS.read_text())
        results["tests"][0] |= {"outcome": "fail", "detail": "\ufffe\u00f1\uffff\x01", "log": "\ufffe"}
        (self.folder / "in.json").write_text(json.dumps(results), encoding="utf-8-sig")
        process = self.softcl("cts", "--merge", "--out", "out", "in.json")
        self.assertEqual(process.returncode, 1, process.stderr)
        messages = [node.get("message") for node in ElementTree.parse(self.folder / "out/results.xml").iter("failure")]
        self.assertIn("\\xef\\xbf\\xbe\u00f1\\xef\\xbf\\xbf\\x01", messages)

        (self.folder / "in.json").write_text(json.dumps(results), encoding="utf-16")
        self.assertIn("save it as UTF-8", self.softcl("cts", "--merge", "--out", "out", "in.json").stderr)

    def test_the_timeline_keeps_names_in_utf_8(self):
        name = "tama\u00f1o_x" + "\u6838" * 80
        (self.folder / "it.cl").write_text(f"kernel void {name}(void) {{}}", encoding="utf-8")
        self.assertEqual(self.softcl("compile", "--emit", "ir", "it.cl", SOFTCL_TRACE="trace.json").returncode, 0)
        events = json.loads((self.folder / "trace.json").read_text(encoding="utf-8"))
        shown, = [event["name"].split()[1] for event in events if event["name"].startswith("generate ")]
        self.assertTrue(len(shown) > 50 and name.startswith(shown), shown)


if __name__ == "__main__":
    unittest.main()
