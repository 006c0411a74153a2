"""A program's side of a trial: timing its tasks, checking them, and leaving the report."""

import json
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any, Callable, Iterable, NamedTuple, Optional

from .results import Outcome

REPORT = "report.json"
WARM_UP_SECONDS, TIMED_SECONDS, LEAST_TIMED_CALLS = 0.7, 0.4, 3


class Task(NamedTuple):
    name: str
    ms: float
    error: float  # How far the result is from the reference.
    tolerance: float

    @property
    def complaint(self) -> Optional[str]:
        """An error that is NaN is also wrong."""
        return None if self.error <= self.tolerance else f"off by {self.error:.2g}, where {self.tolerance:g} is allowed"


def repeat(work: Callable[[], Any]) -> tuple[float, Any]:
    """Returns the median time of `work` in milliseconds once it is warm, and its last result."""
    result = work()  # This one compiles.
    for seconds, least_calls in (WARM_UP_SECONDS, 1), (TIMED_SECONDS, LEAST_TIMED_CALLS):
        times: list[float] = []
        end = time.perf_counter() + seconds
        while (start := time.perf_counter()) < end or len(times) < least_calls:
            result = work()
            times.append(time.perf_counter() - start)
    return 1000 * median(times), result


def report(tasks: Callable[[bool], Iterable[Task]]) -> None:
    """Calls `tasks` with whether to use OpenCL."""
    outcome: Outcome = {"ms": {}, "wrong": {}}
    for task in tasks(sys.argv[1] == "opencl"):
        print(task, flush=True)
        if task.complaint:
            outcome["wrong"][task.name] = task.complaint
        else:
            outcome["ms"][task.name] = [float(f"{task.ms:.4g}")]
    Path(REPORT).write_text(json.dumps(outcome))
