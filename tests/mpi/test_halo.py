"""The halo example under Open MPI, on this machine alone."""

import os
import subprocess
import tempfile
import time
import unittest
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

HALO = Path(os.environ["OCL_ICD_VENDORS"]).parent / "examples" / "halo"
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,tcp",
          "--mca", "btl_tcp_if_include", "lo", "--mca", "oob_tcp_if_include", "lo"]


class HaloTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.cache = Path(folder.name)

    def start(self, *options, **settings):
        environment = {**os.environ, "SOFTCL_CACHE": str(self.cache), "SOFTCL_LOG": "debug", **settings}
        return subprocess.Popen([*MPIRUN, *options, HALO], env=environment, text=True, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT)

    def finish(self, mpirun, ranks):
        output = mpirun.communicate()[0]
        self.assertEqual((mpirun.returncode, output.count("its strip is right")), (0, ranks), output)
        return output

    def test_ranks_that_share_a_cache_compile_each_thing_once(self):
        def compilations(ranks):
            mpirun = self.start("-n", str(ranks), "--bind-to", "none", SOFTCL_SPECIALISE="never",
                                SOFTCL_CACHE=str(self.cache / str(ranks)))
            return self.finish(mpirun, ranks).count("running the compiler")

        # The program is compiled, and then its one kernel.
        self.assertEqual((compilations(1), compilations(4)), (2, 2))

    def test_each_ranks_threads_keep_to_its_cpu(self):
        mpirun = self.start("-n", "2", "--use-hwthread-cpus", "--bind-to", "hwthread:overload-allowed",
                            SOFTCL_LOG="error")
        cpus = defaultdict(set)
        while mpirun.poll() is None:
            with suppress(OSError):
                for rank in Path(f"/proc/{mpirun.pid}/task/{mpirun.pid}/children").read_text().split():
                    for thread in Path(f"/proc/{rank}/task").iterdir():
                        if (thread / "comm").read_text().startswith("softcl"):
                            cpus[rank] |= os.sched_getaffinity(int(thread.name)) | os.sched_getaffinity(int(rank))
            time.sleep(0.002)
        self.assertEqual(self.finish(mpirun, 2).count(": 1 compute units"), 2)
        self.assertEqual([len(used) for used in cpus.values()], [1, 1])


if __name__ == "__main__":
    unittest.main()
