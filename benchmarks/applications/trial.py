"""Runs a program on each contender in turn, each time in a new process, and gathers what it reports."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from .results import Outcome
from .task import REPORT

ROOT = Path(__file__).resolve().parents[2]
LIMIT_SECONDS = 600.0


class Contender(NamedTuple):
    name: str
    home: Path  # Holds its caches from run to run.
    libraries: list[Path]  # The driver, and then what to preload. Native code has none.

    def prepare(self) -> dict[str, str]:
        """Returns an environment in which a program sees no other driver, and none of the user's own files."""
        vendors = self.home / "vendors"
        vendors.mkdir(parents=True, exist_ok=True)
        (self.home / ".cache").mkdir(exist_ok=True)
        if self.libraries:
            (vendors / "driver.icd").write_text(f"{self.libraries[0]}\n")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "OCL_ICD_"))}
        return inherited | {"HOME": str(self.home), "OCL_ICD_VENDORS": str(vendors), "LC_ALL": "C.UTF-8",
                            "LD_PRELOAD": ":".join(map(str, self.libraries[1:])),
                            "PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path])}


def run_once(module: str, contender: Contender, limit_seconds: float) -> Outcome:
    environment = contender.prepare()
    log = contender.home / f"{module.rpartition('.')[2]}.log"
    with tempfile.TemporaryDirectory() as folder, log.open("w") as output:
        command = [sys.executable, "-B", "-m", module, "opencl" if contender.libraries else "native"]
        with subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output,
                              stderr=output, start_new_session=True) as process:
            try:
                status = process.wait(limit_seconds)
            except subprocess.TimeoutExpired:
                return {"failure": f"it took over {limit_seconds:g} s"}
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        report = Path(folder, REPORT)
        if status == 0 and report.exists():
            outcome: Outcome = json.loads(report.read_text())
            return outcome
    if status < 0:
        return {"failure": f"it ended with {signal.Signals(-status).name}"}
    lines = log.read_text(errors="replace").strip().splitlines()
    return {"failure": lines[-1] if status and lines else f"it gave no result, and status {status}"}


def merge(earlier: Outcome, latest: Outcome) -> Outcome:
    """A failure or a wrong result in any round discards the times of the others."""
    if "failure" in latest:
        return latest
    wrong = latest["wrong"] | earlier["wrong"]
    return {"ms": {task: earlier["ms"].get(task, []) + ms for task, ms in latest["ms"].items() if task not in wrong},
            "wrong": wrong}


def compare(module: str, contenders: list[Contender], rounds: int,
            limit_seconds: float = LIMIT_SECONDS) -> dict[str, Outcome]:
    """Contenders take turns, so that a slow minute of the machine's does not fall on one of them alone."""
    outcomes: dict[str, Outcome] = {contender.name: {"ms": {}, "wrong": {}} for contender in contenders}
    for number in range(1, rounds + 1):
        for contender in contenders:
            if "failure" not in outcomes[contender.name]:
                print(f"{module.rpartition('.')[2]}, round {number} of {rounds}: {contender.name}", file=sys.stderr)
                outcomes[contender.name] = merge(outcomes[contender.name], run_once(module, contender, limit_seconds))
    return outcomes
