"""entries.py PROFILE NAME=COUNT...: checks how often functions were entered."""

import json
import subprocess
import sys

shown = subprocess.check_output(["hotweave", "show", "--json", "--top=999", sys.argv[1]])
entries = {each["name"]: each["entries"] for each in json.loads(shown)["hottest"]}
for check in sys.argv[2:]:
    name, count = check.split("=")
    if entries.get(name, 0) != int(count):
        sys.exit(f"{check} fails: {entries}")
