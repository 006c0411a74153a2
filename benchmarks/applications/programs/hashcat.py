"""Searches for a password of our own making with hashcat, which has no code without OpenCL.

It is given two hashes. It must find the password that comes early in its search, and must not find the other, which
keeps it busy until its time is up.
"""

import hashlib
import json
import subprocess
from pathlib import Path
from typing import Iterator

from ..task import Task, report

EARLY, ABSENT, MASK, SECONDS = "cbaaaaaa", "NOT-THIS", "?l" * 8, 3
ABORTED_BY_RUNTIME = 4
ALGORITHMS = [("sha1", "SHA-1", 100), ("sha512", "SHA-512", 1700)]


def tasks(uses_opencl: bool) -> Iterator[Task]:
    for algorithm, title, mode in ALGORITHMS:
        early, absent = (hashlib.new(algorithm, word.encode()).hexdigest() for word in (EARLY, ABSENT))
        Path("hashes").write_text(f"{early}\n{absent}\n")
        found = Path("found")
        found.write_text("")
        search = subprocess.run(
            ["hashcat", "-m", str(mode), "-a", "3", "-D", "1", "--optimized-kernel-enable", "--markov-disable",
             f"--runtime={SECONDS}", "--status", "--status-timer=1", "--status-json", "--quiet", "--potfile-disable",
             "--restore-disable", "--hwmon-disable", "--outfile=found", "hashes", MASK],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        print(search.stdout, flush=True)
        if search.returncode != ABORTED_BY_RUNTIME:
            raise RuntimeError(f"hashcat ended with status {search.returncode}")
        status = json.loads([line for line in search.stdout.splitlines() if line.startswith("{")][-1])
        mistakes = set(found.read_text().split()) ^ {f"{early}:{EARLY}"}
        yield Task(f"{title}, 10 million passwords", 1e10 / status["devices"][0]["speed"], len(mistakes), 0)


if __name__ == "__main__":
    report(tasks)
