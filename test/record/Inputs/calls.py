"""calls.py PROFILE CHECK...: checks how often an fdata file has functions entered.

A check is `name` (at all), `name=COUNT`, or `first/second=LOW..HIGH`.
"""

import sys
from collections import Counter

entries = Counter()
for line in open(sys.argv[1]):
    fields = line.split()
    if len(fields) == 8 and fields[5] == "0":
        entries[fields[4]] += int(fields[7])
    elif len(fields) == 4:
        entries[fields[1]] += int(fields[3])

for check in sys.argv[2:]:
    subject, _, wanted = check.partition("=")
    if ".." in wanted:
        first, second = subject.split("/")
        low, high = map(float, wanted.split(".."))
        holds = entries[second] and low <= entries[first] / entries[second] <= high
    else:
        holds = entries[subject] == int(wanted) if wanted else entries[subject] > 0
    if not holds:
        sys.exit(f"{check} fails: {dict(entries)}")
