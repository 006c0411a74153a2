"""The command, the settings, the docs and the tests all have the kinds of abi/bug_kinds.def."""

import json
import os
import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOFTCL = os.environ["SOFTCL"]
LEVELS = dict(re.findall(r'^SCL_BUG\(\w+, "(.*?)", (\w+)', (ROOT / "abi/bug_kinds.def").read_text(), re.M))
ERRORS = [name for name, level in LEVELS.items() if level != "WARNING"]
OPTIONAL = [name for name, level in LEVELS.items() if level == "OPTIONAL"]


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


class Kinds(unittest.TestCase):
    def test_the_manual_has_a_row_for_each(self):
        page = (ROOT / "docs/checker.md").read_text()
        self.assertCountEqual(re.findall(r"^\| `([a-z][a-z-]*)` \|", page, re.M), LEVELS)

    def test_the_manual_says_which_must_be_asked_for(self):
        for page in "checker.md", "settings.md":
            listed, = re.findall(r"`1` stands for all but ([^.]*?)(?:\.|, `all`)", (ROOT / "docs" / page).read_text())
            self.assertEqual(re.findall("`(.*?)`", listed), OPTIONAL, page)

    def test_help_and_completion_offer_the_errors(self):
        text = output_of(SOFTCL, "check", "--help")
        self.assertEqual(re.findall(r"^  ([a-z-]+): ", text, re.M), ERRORS)
        self.assertIn(f"all but {', '.join(OPTIONAL)} (", text)
        script = ('source "$1"; COMP_WORDS=("$2" check --kinds ""); COMP_CWORD=3; '
                  '_softcl "$2" "" --kinds; echo ${COMPREPLY[*]}')
        self.assertEqual(output_of("bash", "-c", script, "-", ROOT / "tools/share/softcl.bash", SOFTCL).split(), ERRORS)

    def test_only_errors_can_be_asked_for(self):
        for name in LEVELS:
            done = subprocess.run([SOFTCL, "check", "--kinds", name, "true"], capture_output=True)
            self.assertEqual(done.returncode, 1 if name in ERRORS else 2, name)

    def test_sarif_has_a_rule_for_each(self):
        run, = json.loads(output_of(SOFTCL, "check", "--sarif", "-", "true"))["runs"]
        self.assertEqual([rule["id"] for rule in run["tool"]["driver"]["rules"]], list(LEVELS))

    def test_each_error_has_a_case(self):
        cases = "".join(path.read_text() for path in (ROOT / "tests/checker").rglob("*.cl"))
        hosts = "".join(path.read_text() for path in (ROOT / "tests/checker/host").glob("*.c"))
        self.assertLessEqual(set(ERRORS), {*re.findall(r"//! reports (\S+)", cases),
                                           *re.findall(r'^BUG\(\w+,\s+"(.*?)"', hosts, re.M)})


if __name__ == "__main__":
    unittest.main()
