"""Copies an unbound recording, and gives its files another quality.

Usage: rate.py BURSTS COVERAGE [END-OF-PATH] < RECORDING > COPY
"""

import sys
import zlib


def rated(recording: str, bursts: int, coverage: float, ending: str = "") -> str:
    header, *lines, _ = recording.splitlines()
    for number, line in enumerate(lines):
        fields = line.split(" ")
        if fields[0] == "file" and line.endswith(ending):
            fields[2:4] = str(bursts), str(round(coverage * 1e6))
            lines[number] = " ".join(fields)
    checksum = zlib.crc32("".join(lines).encode())
    return "\n".join([header, *lines, f"end {checksum:08x}\n"])


if __name__ == "__main__":
    bursts, coverage, *ending = sys.argv[1:]
    print(rated(sys.stdin.read(), int(bursts), float(coverage), *ending), end="")
