#!/usr/bin/env python3
"""Runs one kernel test under the checker, with every kind on.

A case under clean/ must give no report. Any other must give exactly one, on a line that ends in `// KIND`, and the
report must hold whatever follows `// KIND: ` on any such line.
"""

import os
import re
import subprocess
import sys
from pathlib import Path


def main():
    case = Path(sys.argv[1])
    marks = {number: mark for number, line in enumerate(case.read_text().splitlines(), 1)
             if (mark := re.search(rf"\S +// ({case.parent.name})(?:: (.*))?$", line))}
    done = subprocess.run([sys.executable, "-B", Path(__file__).parent.parent / "kernels/run.py", case],
                          env=os.environ | {"SOFTCL_CHECK": "1,arithmetic"}, stderr=subprocess.PIPE, text=True)
    print(done.stderr)
    reports = re.findall(r":(\d+):\d+: error: .*\[(\w+)\]$", done.stderr, re.M)
    if case.parent.name == "clean":
        assert not reports and done.returncode == 0
        return
    (line, kind), = reports
    assert int(line) in marks and kind == case.parent.name and done.returncode == 66
    # A report quotes its lines, marks and all.
    said = re.sub(r"^ *\d+ \| .*$", "", done.stderr, flags=re.M)
    for mark in marks.values():
        assert (mark[2] or "") in said, mark[2]


if __name__ == "__main__":
    main()
