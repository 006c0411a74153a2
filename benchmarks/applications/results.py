"""The form of results.json, and the figures that follow from it."""

from statistics import geometric_mean, median
from typing import Optional, TypedDict

SOFTCL, NATIVE = "softcl", "native"


class Outcome(TypedDict, total=False):
    """What one contender made of one program. It has `failure`, or else the other two."""
    failure: str
    ms: dict[str, list[float]]  # By task, a time for each round. Only tasks that were right in every round are here.
    wrong: dict[str, str]  # By task, what was wrong.


class ProgramResults(TypedDict):
    name: str
    version: str
    native: Optional[str]
    outcomes: dict[str, Outcome]  # By contender.


class Machine(TypedDict):
    cpu: str
    family: str
    simd: str
    cores: int
    settings: dict[str, str]


class Results(TypedDict):
    version: int
    machine: Machine
    rounds: int
    drivers: dict[str, str]  # Each one's version. softcl is first.
    programs: list[ProgramResults]


def contenders(results: Results) -> list[str]:
    return [*results["drivers"], NATIVE]


def excuse(program: ProgramResults, contender: str) -> Optional[str]:
    """The word that stands in place of a contender's figure, if it has none."""
    outcome = program["outcomes"].get(contender)
    return "none" if outcome is None else "failed" if "failure" in outcome else "wrong" if outcome["wrong"] else None


def program_ms(program: ProgramResults, contender: str) -> Optional[float]:
    """The geometric mean over the tasks, so that the longest does not decide alone."""
    if excuse(program, contender):
        return None
    return geometric_mean(median(rounds) for rounds in program["outcomes"][contender]["ms"].values())


def lead(program: ProgramResults, others: list[str]) -> Optional[float]:
    """How many times as fast softcl is as the fastest of `others` that got the program right."""
    ours = program_ms(program, SOFTCL)
    theirs = [ms for other in others if (ms := program_ms(program, other))]
    return min(theirs) / ours if ours and theirs else None
