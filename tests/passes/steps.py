"""steps.py LOWER FILECHECK [GLOB]: shows that each step of the compiler has a test which fails without it.

The files in steps/ hold a case for each step. A case starts with a line `=== PHASE/NAME WORD...`, whose words go to
lower.c. Then come a kernel `k`, or with the word `ir` the IR to run only that step on, and FileCheck's lines for the
IR that the step leaves. The case must pass, and must fail when the step is switched off.

A step that only plans leaves no IR of its own. Its case has the word `step=PHASE/NAME`, for a later step to look after.
"""

import fnmatch
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def read_cases():
    text = "".join(path.read_text() for path in sorted(Path(__file__).with_name("steps").iterdir()))
    return [(heading.split()[0], heading.split()[1:], body)
            for heading, body in re.findall(r"^=== (.*?)\n(.*?)(?=^=== |\Z)", text, re.M | re.S)]


def list_steps(lower, folder):
    (folder / "empty.cl").write_text("kernel void k(void) {}")
    log = subprocess.run([lower, folder / "empty.cl", "step=none"], capture_output=True, text=True).stderr
    return set(re.findall(r"^[\w-]+/[\w-]+$", log, re.M))


def find_fault(lower, filecheck, folder, step, words, body):
    case = folder / ("case.ll" if "ir" in words else "case.cl")
    case.write_text(body)
    looks_later = any(word.startswith("step=") for word in words)
    words = [word for word in words if word != "ir"] + ([] if looks_later else [f"step={step}"])
    for skip in [], [f"skip={step}"]:
        made = subprocess.run([lower, case, *words, *skip], capture_output=True, text=True)
        if made.returncode:
            # A later step cannot run without what it requires.
            return None if skip and looks_later else made.stderr[:300] or "the compiler crashed"
        checked = subprocess.run([filecheck, "--dump-input=never", case], input=made.stdout, capture_output=True,
                                 text=True)
        if not skip and checked.returncode:
            return checked.stderr
        if skip and not checked.returncode:
            return "its case passes without it"
    return None


def main(lower, filecheck, pattern="*"):
    cases = read_cases()
    with tempfile.TemporaryDirectory() as name:
        steps = list_steps(lower, Path(name))
        faults = [f"{step}: no case" for step in sorted(steps - {step for step, _, _ in cases})]
        for step, words, body in cases:
            fault = fnmatch.fnmatch(step, pattern) and find_fault(lower, filecheck, Path(name), step, words, body)
            faults += [f"{step}: {fault}"] if fault else []
    print(*faults, f"{len(steps)} steps, {len(faults)} faults", sep="\n")
    return bool(faults) or not steps


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
