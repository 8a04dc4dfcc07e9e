"""damage_binary.py BINARY PROFILE [COUNT]: a damaged binary never ends a merge by a signal.

Every field of each table's section header is damaged, then seeded bytes of the other headers.
"""

import random
import struct
import subprocess
import sys
from pathlib import Path

TABLE_TYPES = {2: "SYMTAB", 4: "RELA", 11: "DYNSYM"}
# The type, offset, size, link and entry size of a section header.
FIELDS = [4, 27, 32, 40, 56]

sound = Path(sys.argv[1]).read_bytes()
(sections,) = struct.unpack_from("<Q", sound, 40)
(count,) = struct.unpack_from("<H", sound, 60)
headers = [sections + 64 * index for index in range(count)]
tables = [header for header in headers if sound[header + 4] in TABLE_TYPES and sound[header + 7] == 0]
assert len(tables) >= 4

chance = random.Random(1)
edits = [(table + field, 255) for table in tables for field in FIELDS] + [(table + 56, 0) for table in tables]
for _ in range(int(sys.argv[3]) if len(sys.argv) > 3 else 60):
    position = chance.choice([chance.randrange(2000), chance.randrange(sections, len(sound))])
    edits.append((position, chance.choice([0, 1, 2, 4, 9, 11, 128, 255])))

refused = 0
for position, value in edits:
    Path("damaged").write_bytes(sound[:position] + bytes([value]) + sound[position + 1 :])
    words = ["hotweave", "merge", "--binary", "damaged", "-o", "/dev/null", sys.argv[2]]
    result = subprocess.run(words, stderr=subprocess.PIPE, text=True, errors="replace", timeout=60)
    failure = f"byte {position} set to {value}: status {result.returncode}\n{result.stderr}"
    assert result.returncode in (0, 1) and "LLVM ERROR" not in result.stderr, failure
    assert result.returncode == 0 or "damaged" in result.stderr, failure
    refused += result.returncode
assert refused >= 4 * len(tables), refused
