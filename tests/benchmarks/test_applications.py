"""The benchmark of applications takes turns, never times what went wrong, and gives the manual its figures."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))
from benchmarks.applications import table  # noqa: E402
from benchmarks.applications.trial import Contender, compare  # noqa: E402


def program(name, **outcomes):
    """An outcome is given as a time for each of its tasks."""
    for contender, given in outcomes.items():
        if isinstance(given, list):
            outcomes[contender] = {"ms": {f"task {i}": [ms / 2, ms, ms * 9] for i, ms in enumerate(given)}, "wrong": {}}
    return {"name": name, "version": "1", "native": "C" if "native" in outcomes else None, "outcomes": outcomes}


def page(*programs):
    machine = {"cpu": "CPU", "family": "1", "simd": "AVX2", "cores": 2, "settings": {}}
    return table.page({"version": 1, "machine": machine, "rounds": 3, "programs": programs,
                       "drivers": {"softcl": "1", "A": "2", "B": "3"}}).splitlines()


class Trials(unittest.TestCase):
    def compare(self, rounds, limit_seconds=60, **scripts):
        with tempfile.TemporaryDirectory() as folder:
            contenders = [Contender(name, Path(folder, name), [] if name == "native" else [Path(f"/{name}.so")])
                          for name in scripts]
            for contender in contenders:
                contender.home.mkdir()
                (contender.home / "script").write_text(scripts[contender.name])
            outcomes = compare("scripted_program", contenders, rounds, limit_seconds)
            turns = Path(folder, "turns")
            self.turns = turns.read_text().splitlines() if turns.exists() else []
        return outcomes

    def test_contenders_take_turns_and_each_sees_only_its_driver(self):
        outcomes = self.compare(2, a="3 4", b="5 6", native="7 8")
        self.assertEqual(self.turns, ["a True /a.so", "b True /b.so", "native False"] * 2)
        self.assertEqual(outcomes["b"], {"ms": {"steady": [1, 1], "scripted": [5, 6]}, "wrong": {}})

    def test_a_result_that_is_wrong_in_any_round_has_no_time(self):
        for outcome in self.compare(2, first="3~0.6 3", last="3 3~0.6", nan="3~nan 3").values():
            self.assertEqual((outcome["ms"], list(outcome["wrong"])), ({"steady": [1, 1]}, ["scripted"]))

    def test_a_failure_discards_the_times_and_is_not_repeated(self):
        self.assertEqual(self.compare(3, a="3 crash 3", b="raise 3 3", c="leave 3 3"),
                         {"a": {"failure": "it ended with SIGKILL"}, "b": {"failure": "RuntimeError: no <device>"},
                          "c": {"failure": "it gave no result, and status 0"}})
        self.assertEqual([turn[0] for turn in self.turns], ["a", "b", "c", "a"])

    def test_a_hang_is_ended(self):
        self.assertEqual(self.compare(1, 0.5, a="hang"), {"a": {"failure": "it took over 0.5 s"}})


class Tables(unittest.TestCase):
    def test_a_lead_is_a_geometric_mean_of_medians(self):
        lines = page(program("P", softcl=[1, 100], A=[4, 100], B=[9, 100], native=[1, 25]),
                     program("Q", softcl=[1], A=[32], B=[8]))
        self.assertIn("| P 1 | C | 2.00x | 3.00x | 2.00x | 0.50x |", lines)
        self.assertIn("| geometric mean |  | 8.00x (of 2) | 4.90x (of 2) | 4.00x (of 2) | 0.50x (of 1) |", lines)
        self.assertIn("| Q | task 0 | 1.00 | 32.0 | 8.00 | none |", lines)

    def test_what_went_wrong_is_shown_and_has_no_part_in_a_lead(self):
        wrong = {"ms": {"task 0": [0.1]}, "wrong": {"task 1": "off by 2"}}
        lines = page(program("P", softcl=[1, 1], A=wrong, B=[5, 5]),
                     program("Q", softcl={"failure": "no <device>"}, A=[1], B=[1]))
        self.assertIn("| P 1 | none | wrong | 5.00x | 5.00x | none |", lines)
        self.assertIn("| Q 1 | none" + " | softcl: failed" * 4 + " |", lines)
        self.assertIn("| geometric mean |  | none | 5.00x (of 1) | 5.00x (of 1) | none |", lines)
        self.assertIn("| P | task 1 | 1.00 | wrong | 5.00 | none |", lines)
        self.assertIn('- P on A is wrong in "task 1": off by 2.', lines)
        self.assertIn(r"- Q on softcl failed: no \<device\>", lines)

    def test_the_manual_shows_the_stored_run(self):
        results = json.loads((ROOT / "docs/performance.json").read_text())
        self.assertIn(table.leads(results), (ROOT / "README.md").read_text())
        for part in table.leads(results), table.times(results):
            self.assertIn(part, (ROOT / "docs/performance.md").read_text())


class Options(unittest.TestCase):
    def test_bad_options_are_refused(self):
        for options, reason in [("--only (", "missing )"), ("--only doom", "matches none of CLBlast"),
                                ("--rounds 0", "at least 1"), ("--driver A", "then a library"),
                                ("--driver native a.so", "other than softcl, native"),
                                ("--driver ../A a.so", "one-word")]:
            done = subprocess.run([sys.executable, "-B", "-m", "benchmarks.applications", *options.split()], cwd=ROOT,
                                  capture_output=True, text=True)
            self.assertEqual(done.returncode, 2, options)
            self.assertIn(reason, done.stderr)


if __name__ == "__main__":
    unittest.main()
