"""Copies an ELF program, and damages its DWARF 5.

Usage: damage.py PROGRAM COPY unknown-form|endless-list|SEED
"""

import random
import shutil
import struct
import sys
from pathlib import Path

DW_LNCT_PATH, DW_FORM_FLAG_PRESENT, NO_SUCH_FORM = 1, 0x19, 0x7F
# In a line table, the bytes before the list of fields that each folder has.
HEADER_BYTES = 30
DWARF_SECTIONS = [".debug_line", ".debug_info", ".debug_abbrev", ".debug_line_str", ".debug_str_offsets"]


def sections_in(image: bytearray) -> dict[str, range]:
    [table] = struct.unpack_from("<Q", image, 0x28)
    entry_size, count, names_index = struct.unpack_from("<HHH", image, 0x3A)
    headers = [struct.unpack_from("<I20xQQ", image, table + index * entry_size) for index in range(count)]
    names = image[headers[names_index][1]:]
    return {names[name:].split(b"\0", 1)[0].decode(): range(start, start + size) for name, start, size in headers}


def main() -> None:
    program, copy, how = sys.argv[1:]
    image = bytearray(Path(program).read_bytes())
    sections = sections_in(image)
    first_table = sections[".debug_line"].start
    second_table = first_table + 4 + struct.unpack_from("<I", image, first_table)[0]
    start = second_table + HEADER_BYTES
    if how == "unknown-form":
        damage = bytes([1, DW_LNCT_PATH, NO_SUCH_FORM])
    elif how == "endless-list":
        damage = bytes([1, DW_LNCT_PATH, DW_FORM_FLAG_PRESENT]) + b"\xff" * 8 + b"\x0f"
    else:
        chance = random.Random(int(how))
        section = sections[chance.choice(DWARF_SECTIONS)]
        start = chance.choice(section)
        damage = chance.randbytes(min(chance.randint(1, 9), section.stop - start))
    image[start:start + len(damage)] = damage
    Path(copy).write_bytes(image)
    shutil.copymode(program, copy)


main()
