"""Taken branches, counted on a loop whose number of them is known."""

import platform
import shutil
import subprocess
import unittest

from dev.benchmarks.branch_counts import taken_branches
from test_timing import Scripts, WorkspaceCase

# Each trip takes a call, a jump and the loop's branch, but not `js`.
LOOP = """
.globl main
.type main, @function
main: mov $TRIPS, %ecx
1:    call leaf
      jmp 2f
      ud2
2:    dec %ecx
      js 3f
      jnz 1b
      xor %eax, %eax
      ret
3:    ud2
.size main, . - main
.type leaf, @function
leaf: ret
.size leaf, . - leaf
"""


@unittest.skipUnless(shutil.which("valgrind"), "needs valgrind")
@unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64")
class BranchCountTest(WorkspaceCase):
    def count(self, trips):
        binary = self.folder / f"loop-{trips}"
        source = LOOP.replace("TRIPS", str(trips))
        command = ["clang", "-fuse-ld=lld", "-xassembler", "-", "-o", binary]
        subprocess.run(command, input=source, text=True, check=True)
        return taken_branches([Scripts(self.workspace)], [binary])[0]

    def test_counts_jumps_and_calls_but_no_fall_through(self):
        self.assertAlmostEqual(self.count(90000) - self.count(10000), 240000, delta=200)
