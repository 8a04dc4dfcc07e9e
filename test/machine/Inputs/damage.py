"""Gives the subcommands damaged and endless input.

It runs in a folder with the binaries `base` and `fast`, and the profile of
`base` as `p.fdata` and `p.hwp`.
"""

import random
import resource
import struct
import subprocess
import unittest
from pathlib import Path

BLOCK_MAP_TYPE = 0x6FFF4C0A
PROFILE_READERS = [
    "show {}",
    "check {}",
    "merge {} -o out.hwp",
    "merge --binary base {} -o out.hwp",
    "diff p.hwp {}",
    "evaluate --profile {} --reference p.hwp",
    "report --profile {} -o out.html",
    "verify --profile {} fast",
    "verify --guide {} fast",
    "flags --profile {}",
    "flags --guide {}",
    "optimize --profile {} -- clang -flto=thin pick.o -o out",
]
BINARY_READERS = [
    "merge --binary {} p.fdata -o out.hwp",
    "merge --binary {} p.hwp -o out.fdata",
    "verify --profile p.hwp {}",
    "verify --guide p.hwp {}",
    "report --profile p.hwp --binary {} -o out.html",
    "report --profile p.hwp --optimized {} -o out.html",
]


def run(line: str) -> tuple[int, str]:
    """Runs a shell command. The limits turn a runaway into a signal."""

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 26, 1 << 26))

    done = subprocess.run(line, shell=True, capture_output=True, preexec_fn=limit)
    return done.returncode, (done.stdout + done.stderr).decode(errors="replace")


def own_sections(binary: bytes) -> tuple[range, range]:
    """Where the block map and the notes lie in the file."""
    (table,) = struct.unpack_from("<Q", binary, 40)
    count, names = struct.unpack_from("<HH", binary, 60)
    headers = [struct.unpack_from("<IIQQQQ", binary, table + 64 * i) for i in range(count)]
    [block_map] = [each for each in headers if each[1] == BLOCK_MAP_TYPE]
    [notes] = [
        each for each in headers if binary.startswith(b".debug.hotweave\0", headers[names][4] + each[0])
    ]
    return range(block_map[4], sum(block_map[4:])), range(notes[4], sum(notes[4:]))


def write_patched(name: str, offset: int, patch: bytes) -> None:
    binary = bytearray(Path(name).read_bytes())
    binary[offset : offset + len(patch)] = patch
    Path("bad").write_bytes(binary)


class Damage(unittest.TestCase):
    def refuses(self, line: str, message: str) -> None:
        status, output = run(line)
        self.assertEqual(status, 1, f"{line}\n{output}")
        self.assertRegex(output, message, line)

    def test_sound_input_passes(self) -> None:
        for command in PROFILE_READERS[:7]:
            self.assertEqual(run("hotweave " + command.format("p.hwp"))[0], 0, command)
        self.assertEqual(run("cat p.hwp | hotweave verify --profile /dev/stdin fast")[0], 0)

    def test_unknown_versions_are_named(self) -> None:
        block_map, notes = own_sections(Path("base").read_bytes())
        for version in 1, 6:
            write_patched("base", block_map[0], bytes([version]))
            for command in BINARY_READERS:
                self.refuses(
                    "hotweave " + command.format("bad"),
                    f"bad: the block map has version {version}; .* reads versions 2 to 5",
                )
        write_patched("base", notes[8], b"\x63")
        self.refuses("hotweave verify --profile p.hwp bad", "bad: section .*: version 99 is unknown")

    def test_false_size_of_a_compressed_section(self) -> None:
        subprocess.run(["llvm-objcopy", "--compress-debug-sections", "fast", "packed"], check=True)
        for section in own_sections(Path("packed").read_bytes()):
            write_patched("packed", section[8], struct.pack("<Q", 1 << 60))
            self.refuses("hotweave verify --profile p.hwp bad", "bad: .*impossible size")

    def test_random_damage_to_the_map_and_the_notes(self) -> None:
        chance = random.Random(1)
        patches = [b"\0", b"\x7f", b"\xff", b"\xff" * 4 + b"\x0f", b"\xff" * 9 + b"\x01"]
        refusals = 0
        for _ in range(150):
            name = chance.choice(["base", "fast"])
            offset = chance.choice(chance.choice(own_sections(Path(name).read_bytes())))
            patch = chance.choice([*patches, chance.randbytes(1), chance.randbytes(3)])
            write_patched(name, offset, patch)
            line = "hotweave " + chance.choice(BINARY_READERS).format("bad")
            status, output = run(line)
            self.assertIn(status, (0, 1), f"{line}, with {patch!r} at {offset} of {name}\n{output}")
            refusals += "damaged block map" in output or "section .debug.hotweave" in output
        self.assertGreater(refusals, 20)

    def test_endless_binary(self) -> None:
        for command in BINARY_READERS:
            self.refuses("hotweave " + command.format("/dev/zero"), "/dev/zero")

    def test_endless_profile(self) -> None:
        for command in PROFILE_READERS:
            self.refuses(f"cat p.hwp /dev/zero | hotweave {command.format('/dev/stdin')}", "/dev/stdin")
        for command in "show {}", "check {}", "verify --profile {} fast":
            self.refuses("hotweave " + command.format("/dev/zero"), "/dev/zero")
        huge = r"printf '\211HWP\r\n\032\n\001\377\377\377\377\377\177'"
        self.refuses(f"({huge}; cat /dev/zero) | hotweave show /dev/stdin", "exceed the limit")

    def test_endless_text(self) -> None:
        for source in "yes", "yes ''", "cat p.fdata; yes", "echo ---; yes", "echo ---; yes '#'":
            self.refuses(f"({source}) | hotweave merge - -o out.fdata", "damaged or blank; giving up")


unittest.main()
