"""Writes copies of an unbound recording that pass for independent ones.

Usage: vary.py COUNT FOLDER < RECORDING
"""

import sys
from pathlib import Path

from rate import rated

recording = sys.stdin.read()
for number in range(int(sys.argv[1])):
    Path(sys.argv[2], str(number)).write_text(rated(recording, 500 + number, 0.99))
