"""Times Debian's programs on softcl, on other drivers and on native code, and checks every result."""

import argparse
import json
import re
import sys
from pathlib import Path

from . import catalogue, machine, table
from .results import NATIVE, SOFTCL, Results
from .trial import ROOT, Contender, compare


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmarks/applications/run", description=__doc__, allow_abbrev=False,
                                     epilog="--peers installs Intel's runtime and PoCL with micromamba, and adds both.")
    parser.add_argument("--driver", nargs="+", action="append", default=[], metavar=("NAME LIBRARY", "PRELOAD"),
                        help="another driver, and any libraries that must be loaded before the program's own")
    parser.add_argument("--softcl", default=ROOT / "build/libsoftcl.so", metavar="LIBRARY",
                        help="default: build/libsoftcl.so")
    parser.add_argument("--only", default="", metavar="REGEX", help="only the programs whose names match")
    parser.add_argument("--rounds", type=int, default=3, metavar="N", help="default: 3")
    parser.add_argument("--output", type=Path, default=ROOT / "build/applications", metavar="DIR",
                        help="where the results and the caches go; default: build/applications")
    parser.add_argument("--redraw", type=Path, metavar="JSON", help="time nothing, and report an earlier run")
    arguments = parser.parse_args()

    try:
        arguments.programs = [each for each in catalogue.PROGRAMS if re.search(arguments.only, each.name, re.I)]
    except re.error as error:
        parser.error(f"--only {arguments.only}: {error}")
    if not arguments.programs:
        parser.error(f"--only {arguments.only} matches none of {', '.join(each.name for each in catalogue.PROGRAMS)}")
    if arguments.rounds < 1:
        parser.error(f"--rounds ({arguments.rounds}) must be at least 1")
    names = [SOFTCL, NATIVE]
    for name, *libraries in arguments.driver:
        if not libraries or name in names or not re.fullmatch(r"\w[\w.+-]*", name):
            parser.error(f"--driver {name}: give a one-word name other than {', '.join(names)}, and then a library")
        names.append(name)
    return arguments


def measure(arguments: argparse.Namespace) -> Results:
    homes = arguments.output.resolve() / "homes"
    drivers = [Contender(name, homes / name, [Path(library).absolute() for library in libraries])
               for name, *libraries in [[SOFTCL, arguments.softcl], *arguments.driver]]
    results: Results = {"version": 1, "machine": machine.describe(), "rounds": arguments.rounds,
                        "drivers": {driver.name: machine.driver_version(driver) for driver in drivers}, "programs": []}
    for program in arguments.programs:
        contenders = drivers + ([Contender(NATIVE, homes / NATIVE, [])] if program.native else [])
        results["programs"].append({"name": program.name, "version": machine.package_version(program.package),
                                    "native": program.native,
                                    "outcomes": compare(program.module, contenders, arguments.rounds)})
    return results


def main() -> int:
    arguments = parse()
    from . import chart  # Not before, so that --help needs no matplotlib.

    try:
        results = json.loads(arguments.redraw.read_bytes()) if arguments.redraw else measure(arguments)
        arguments.output.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        print(f"benchmarks/applications/run: {error}", file=sys.stderr)
        return 2
    (arguments.output / "results.json").write_text(json.dumps(results, indent=1) + "\n")
    (arguments.output / "results.md").write_text(table.page(results))
    chart.draw(results, arguments.output / "results.svg")
    print(table.page(results))
    print(f"This, the chart and the JSON are in {arguments.output}.")
    return 1 if table.problems(results, SOFTCL) else 0


if __name__ == "__main__":
    sys.exit(main())
