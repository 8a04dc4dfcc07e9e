"""Fails unless an expression is true of a summary that --json wrote.

In the expression, `run` is the whole summary, `programs` has the programs by their
files' names, and `recordings` has the recordings likewise.
"""

import json
import sys
from pathlib import Path

path, expression = sys.argv[1:]
run = json.loads(Path(path).read_text())
names = {
    "run": run,
    "programs": {Path(each["name"]).name: each for each in run["programs"]},
    "recordings": {Path(each["file"]).name: each for each in run["recordings"]},
}
if not eval(f"({expression})", names):
    sys.exit(f"not true: {expression}\n{json.dumps(run, indent=1)}")
