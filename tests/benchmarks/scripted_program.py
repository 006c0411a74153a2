"""A program for the benchmark of applications, which does in each round what the file `script` in its home says."""

import os
import signal
from pathlib import Path

from benchmarks.applications.task import Task, report


def tasks(uses_opencl):
    home = Path.home()
    step, *rest = (home / "script").read_text().split()
    (home / "script").write_text(" ".join(rest))
    with (home.parent / "turns").open("a") as turns:
        drivers = [path.read_text().strip() for path in Path(os.environ["OCL_ICD_VENDORS"]).iterdir()]
        print(home.name, uses_opencl, *drivers, file=turns)
    yield Task("steady", 1, 0, 0)
    if step == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    elif step == "raise":
        raise RuntimeError("no <device>")
    elif step == "leave":
        os._exit(0)
    elif step == "hang":
        signal.pause()
    ms, _, error = step.partition("~")
    yield Task("scripted", float(ms), float(error or 0), 0.5)


report(tasks)
