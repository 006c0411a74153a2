"""SOFTCL_TRACE, and the names that perf gets."""

import json
import os
import re
import unittest
from pathlib import Path

from support import HERE, HOST, SOFTCL, Case

BUSY = """
kernel void busy(global uint *data)
{
    uint x = data[get_global_id(0)];
    for (int i = 0; i < 100000; i++)
        x = x * x + i;
    data[get_global_id(0)] = x;
}
kernel void \\u00e9clair(global int *data) { *data = 1; }
"""


class TimingTest(Case):
    def command(self, *kernels):
        return [HOST, self.write("busy.cl", BUSY), "", 1 << 14, 0, *kernels]

    def events(self):
        return json.loads((self.folder / "trace.json").read_text())

    def test_a_trace_has_calls_builds_commands_and_workers(self):
        self.write("trace.json", "an earlier trace, which is longer " * 10000)
        self.assertEqual(self.call(*self.command("busy", "éclair"), TRACE="trace.json", THREADS="2").returncode, 0)
        events = self.events()

        def find(category, name, phase="X"):
            return [e for e in events if (e.get("cat"), e["name"], e["ph"]) == (category, name, phase)]

        def inside(inner, start, end):
            return start <= inner["ts"] and inner["ts"] + inner["dur"] <= end + 1

        (call,), (build,) = find("api", "clBuildProgram"), find("build", "compile")
        self.assertTrue(inside(build, call["ts"], call["ts"] + call["dur"]))
        self.assertEqual(len(find("api", "clEnqueueNDRangeKernel")), 2)
        self.assertEqual(len(find("api", "clReleaseProgram")), 1)
        self.assertTrue(find("build", "generate busy"))
        (begin,), (end,) = find("command", "busy", "b"), find("command", "busy", "e")
        self.assertEqual((begin["id2"], begin["args"]["status"]), (end["id2"], 0))
        self.assertEqual(len(find("command", "READ_BUFFER", "b")), 2)
        workers = find("worker", "busy")
        self.assertEqual(len({event["tid"] for event in workers}), 2)
        self.assertTrue(all(inside(event, begin["ts"], end["ts"]) for event in workers))
        self.assertLessEqual({event["tid"] for event in workers}, {e["tid"] for e in events if e["ph"] == "M"})

    def test_calls_carry_their_arguments(self):
        self.call(HOST, self.write("busy.cl", BUSY), '-DQUOTE="\\""', 256, 64, "éclair", "absent", TRACE="trace.json")
        calls = [(event["name"], event["args"]) for event in self.events() if event.get("cat") == "api"]
        first = dict(reversed(calls))
        launch, argument, buffer = first["clEnqueueNDRangeKernel"], first["clSetKernelArg"], first["clCreateBuffer"]
        self.assertEqual([launch[key] for key in ("kernel_name", "work_dim", "global_work_size", "local_work_size",
                                                  "global_work_offset", "result")], ["éclair", 1, [256], [64], None, 0])
        self.assertEqual(int.from_bytes(bytes.fromhex(argument["arg_value"]), "little"), int(buffer["result"], 16))
        self.assertEqual(first["clBuildProgram"]["options"], '-DQUOTE="\\""')
        self.assertEqual(first["clGetEventInfo"]["event"], launch["event"])
        self.assertIsNone([arguments for name, arguments in calls if name == "clCreateKernel"][-1]["result"])

    def test_every_entry_point_has_a_signature(self):
        tables = "".join((HERE.parents[1] / "icd" / name).read_text()
                         for name in ("dispatch/entry_points.def", "base/extensions.def"))
        names = set(re.findall(r"^SCL_\w*ENTRY\(.*?\b(cl[A-Z]\w+)", tables, re.M))
        self.assertGreater(len(names), 150)
        signatures = (SOFTCL.parent / "icd/signatures.inc").read_text()
        self.assertEqual(names - set(re.findall(r'{"(\w+)"', signatures)), set())

    def test_processes_that_run_at_once_share_the_file(self):
        os.mkfifo(self.folder / "late.cl")
        with self.start(HOST, "late.cl", "", 64, 0, "busy", TRACE="trace.json") as first:
            with open(self.folder / "late.cl", "w") as source:
                self.call(*self.command("busy"), TRACE="trace.json")
                source.write(BUSY)
            first.communicate()
        self.assertEqual(len({event["pid"] for event in self.events() if event["name"] == "clBuildProgram"}), 2)

    def test_a_trace_that_cannot_be_written_costs_one_line(self):
        process = self.call(*self.command("éclair"), TRACE="missing/trace.json")
        self.assertIn("status 0", process.stdout)
        self.assertRegex(process.stderr, "^softcl: SOFTCL_TRACE: cannot write missing/trace.json: [^\n]*\n$")

    def test_a_trace_keeps_out_of_a_file_that_took_its_descriptor(self):
        process = self.call(*self.command("+reopen", "éclair"), TRACE="trace.json")
        self.assertIn("SOFTCL_TRACE: cannot write", process.stderr)
        self.assertEqual((self.folder / "own").read_text(), "")

    def test_the_map_for_perf_is_written_only_on_request(self):
        for settings in [{}, {"PERF": "1"}]:
            with self.start(*self.command("éclair"), **settings) as process:
                process.communicate()
            path = Path(f"/tmp/perf-{process.pid}.map")
            self.addCleanup(path.unlink, missing_ok=True)
            self.assertEqual(path.exists(), bool(settings))
        self.assertRegex(path.read_text(), "^[0-9a-f]+ [0-9a-f]+ éclair\n$")

    def test_perf_names_the_kernel_and_annotates_its_lines(self):
        record = ["perf", "record", "--no-buildid-cache", "-e", "cpu-clock:u", "-o", "samples", "--"]
        if self.call(*record, "true").returncode != 0:
            self.skipTest("perf may not sample here")
        self.call(*record, *self.command("busy"))
        for process in set(self.call("perf", "script", "-i", "samples", "-F", "pid").stdout.split()):
            self.addCleanup(Path(f"/tmp/perf-{process}.map").unlink, missing_ok=True)
        report = self.call("perf", "report", "-i", "samples", "--stdio", "--sort", "symbol")
        self.assertRegex(report.stdout, r"% +\[\.\] busy\b")
        listing = self.call("perf", "annotate", "-i", "samples", "--stdio", "--print-line", "busy").stdout
        self.assertRegex(listing, r"\d +busy\.cl:6\n")
        self.assertIn("x = x * x + i;", listing)


if __name__ == "__main__":
    unittest.main()
