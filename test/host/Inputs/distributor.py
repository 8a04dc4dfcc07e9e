"""A build farm of one: runs the jobs that lld describes, and logs them."""

import json
import subprocess
import sys

with open(sys.argv[-1]) as file, open("jobs.log", "w") as log:
    work = json.load(file)
    for job in work["jobs"]:
        command = work["common"]["args"] + job["args"]
        print(*command, file=log)
        subprocess.run(command, check=True)
