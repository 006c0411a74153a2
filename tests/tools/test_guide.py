"""The files, functions and types that the pages for contributors name exist, and lie where the pages say."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = "abi", "builtins", "compiler", "icd", "runtime", "scripts", "tests", "tools"
PAGES = "".join((ROOT / "docs" / name).read_text() for name in ("architecture.md", "contributing.md"))


class Guide(unittest.TestCase):
    def test_paths_exist(self):
        paths = set(re.findall(rf"(?<![\w/-])(?:{'|'.join(FOLDERS)})/[\w/.-]*[\w/]", PAGES))
        self.assertGreater(len(paths), 50)
        self.assertEqual([path for path in sorted(paths) if not (ROOT / path).exists()], [])

    def test_functions_are_defined_in_their_files(self):
        pairs = re.findall(r"`(\w+)`\s+in\s+`([^`]+\.c)`", PAGES)
        self.assertGreater(len(pairs), 25)
        self.assertEqual([(name, path) for name, path in pairs
                          if not re.search(rf"^\w.*\b{name}[(\[]", (ROOT / path).read_text(), re.M)], [])

    def test_names_exist(self):
        code = "".join(path.read_text() for folder in FOLDERS for path in (ROOT / folder).rglob("*.[ch]"))
        self.assertEqual(set(re.findall(r"\bscl_[a-z_]+\b", PAGES)) - set(re.findall(r"\bscl_\w+", code)), set())


if __name__ == "__main__":
    unittest.main()
