"""in_cgroup.py PARENT: records a new cgroup into all.unbound, until it is removed."""

import subprocess
import sys
import tempfile
from pathlib import Path

from watchers import tracing_child

group = Path(tempfile.mkdtemp(prefix="hotweave-test-", dir=sys.argv[1]))
words = ["hotweave-record", "-o", "all.unbound", f"--cgroup={group}", "--overhead=100"]
with subprocess.Popen(words) as recorder:
    try:
        tracing_child(recorder.pid)
        with subprocess.Popen(["./Outside", "200"]):
            for program in ["./First", "./Second"]:
                script = f'echo $$ > "$0/cgroup.procs" && exec {program} 150'
                subprocess.run(["sh", "-c", script, group], check=True)
    finally:
        group.rmdir()
sys.exit(recorder.returncode)
