"""The results as Markdown."""

import re
from statistics import geometric_mean, median
from typing import Optional

from .results import NATIVE, SOFTCL, Outcome, ProgramResults, Results, contenders, excuse, lead


def figure(number: float) -> str:
    """Three significant digits, or all that a whole number has."""
    return f"{number:,.0f}" if number >= 99.95 else f"{number:#.3g}"


def markdown(header: list[str], text_columns: int, rows: list[list[str]]) -> str:
    head, *body = (f"| {' | '.join(cells)} |\n" for cells in [header, *rows])
    return "".join([head, "|---" * text_columns, "|--:" * (len(header) - text_columns), "|\n", *body])


def caption(results: Results) -> str:
    machine = results["machine"]
    drivers = ", ".join(f"{name} {version}" for name, version in results["drivers"].items())
    settings = "".join(f", {name}={value}" for name, value in machine["settings"].items())
    return (f"{machine['cpu']} (family {machine['family']}, {machine['simd']}), cores: {machine['cores']}, "
            f"rounds: {results['rounds']}{settings}. Drivers: {drivers}.\n")


def leads(results: Results) -> str:
    """softcl's speed as a multiple of each other contender's, program by program."""
    peers = list(results["drivers"])[1:]
    columns = [(peer, [peer]) for peer in peers]
    if len(peers) > 1:
        columns.append(("the faster driver", peers))
    columns.append(("native code", [NATIVE]))

    def cell(program: ProgramResults, others: list[str]) -> str:
        if ratio := lead(program, others):
            return f"{ratio:.2f}x"
        return f"softcl: {word}" if (word := excuse(program, SOFTCL)) else excuse(program, others[0]) or ""

    def mean(others: list[str]) -> str:
        ratios = [ratio for program in results["programs"] if (ratio := lead(program, others))]
        return f"{geometric_mean(ratios):.2f}x (of {len(ratios)})" if ratios else "none"

    rows = [[f"{program['name']} {program['version']}", program["native"] or "none",
             *(cell(program, others) for _, others in columns)] for program in results["programs"]]
    rows.append(["geometric mean", "", *(mean(others) for _, others in columns)])
    return markdown(["program", "its native code", *(f"against {title}" for title, _ in columns)], 2, rows)


def time_cell(outcome: Optional[Outcome], task: str) -> str:
    if outcome is None:
        return "none"
    if "failure" in outcome:
        return "failed"
    return "wrong" if task in outcome["wrong"] else figure(median(outcome["ms"][task]))


def times(results: Results) -> str:
    rows = []
    for program in results["programs"]:
        outcomes = program["outcomes"]
        tasks = dict.fromkeys(task for each in outcomes.values() for task in [*each.get("ms", {}),
                                                                              *each.get("wrong", {})])
        rows += [[program["name"], task, *(time_cell(outcomes.get(name), task) for name in contenders(results))]
                 for task in list(tasks) or ["all"]]
    return markdown(["program", "task", *(f"{name}, ms" for name in contenders(results))], 2, rows)


def problems(results: Results, contender: str) -> list[str]:
    found = []
    for program in results["programs"]:
        outcome, where = program["outcomes"].get(contender, {}), f"{program['name']} on {contender}"
        if "failure" in outcome:
            text = re.sub(r"[\\`*_<>\[\]&]", r"\\\g<0>", outcome["failure"])
            found.append(f"- {where} failed: {text}\n")
        found += [f"- {where} is wrong in \"{task}\": {why}.\n" for task, why in outcome.get("wrong", {}).items()]
    return found


def page(results: Results) -> str:
    notes = "".join(line for name in contenders(results) for line in problems(results, name))
    parts = [caption(results), "How many times as fast softcl is:\n", leads(results), times(results), notes]
    return "\n".join(filter(None, parts))
