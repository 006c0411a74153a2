"""Runs piglit's OpenCL tests, and passes if exactly those of expected_failures.ini fail."""

import argparse
import bz2
import collections
import configparser
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def outcomes(results):
    """Yields each test or sub-test with its outcome. A test that goes wrong outside its sub-tests counts too."""
    for name, test in results["tests"].items():
        parts = {f"{name}@{part}": outcome for part, outcome in test["subtests"].items() if part != "__type__"}
        yield from parts.items()
        if test["result"] not in parts.values():
            yield name, test["result"]


def run(folder, *options, **settings):
    subprocess.run(["piglit", "run", "--overwrite", "--all-concurrent", "--log-level", "dummy", "--timeout", "600",
                    *options, "cl", folder], env={**os.environ, **settings}, check=True)


def read(folder):
    with bz2.open(folder / "results.json.bz2") as file:
        return dict(outcomes(json.load(file)))


def passes_under(profile, name):
    program = "@".join(name.split("@")[:2])
    with tempfile.TemporaryDirectory() as folder:
        run(folder, "--include-tests", f"^{re.escape(program)}$", SOFTCL_PROFILE=profile)
        return read(Path(folder)).get(name) == "pass"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for piglit's results, which `piglit summary html` can show")
    parser.add_argument("--judge", action="store_true", help="skip the main run, and judge the results that are there")
    arguments = parser.parse_args()
    if not arguments.judge:
        run(arguments.folder)
    found = read(arguments.folder)

    expected = configparser.ConfigParser(interpolation=None)
    expected.read_string(Path(__file__).with_name("expected_failures.ini").read_text())
    profiles = {name: expected[section].get("profile")
                for section in expected.sections() for name in expected[section]["tests"].strip().splitlines()}
    excused = set(profiles)
    failed = {name for name, outcome in found.items() if outcome not in ("pass", "skip")}
    for name in sorted(failed - excused):
        print(f"{found[name]}: {name}")
    for name in sorted(excused - failed):
        print(f"listed as a failure, but is not one: {name}")
    broken = [name for name, profile in profiles.items() if profile and not passes_under(profile, name)]
    for name in broken:
        print(f"does not pass under SOFTCL_PROFILE={profiles[name]}: {name}")
    print(", ".join(f"{count} {outcome}" for outcome, count in collections.Counter(found.values()).most_common()))
    return 0 if failed == excused and not broken and "pass" in found.values() else 1


if __name__ == "__main__":
    sys.exit(main())
