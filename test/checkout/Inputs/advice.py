"""advice.py CHECKOUT: checks the `hotweave COMMAND --option` in every string of the C++ sources."""

import re
import subprocess
import sys
from functools import cache
from pathlib import Path

STRING = r'"(?:[^"\\\n]|\\.)*"'


@cache
def listed_in_help(pattern: str, *words: str) -> set[str]:
    return set(re.findall(pattern, subprocess.check_output(["hotweave", *words, "--help"], text=True)))


checked = 0
faults = []
for folder in ["layout", "passes", "plugin", "profile", "utils/hotweave"]:
    for source in sorted(Path(sys.argv[1], folder).rglob("*.cpp")):
        for literals in re.findall(rf"(?:{STRING}\s*)+", source.read_text()):
            text = "".join(piece[1:-1] for piece in re.findall(STRING, literals))
            for command, rest in re.findall(r"(?:['(]|: |  )hotweave ([a-z-]+)( [^')\\]*)", text):
                if command not in listed_in_help(r"(?m)^  ([a-z][a-z-]*) +- "):
                    faults.append(f"{source}: there is no 'hotweave {command}'")
                    continue
                for option in re.findall(r" (--?[a-z][a-z-]*)", rest.split(" -- ")[0]):
                    checked += 1
                    if option not in listed_in_help(r"(?m)^ +(--?[a-z][a-z-]*)", command):
                        faults.append(f"{source}: 'hotweave {command}' has no {option}")
assert checked >= 10, f"only {checked} options were found"
sys.exit("\n".join(faults) or None)
