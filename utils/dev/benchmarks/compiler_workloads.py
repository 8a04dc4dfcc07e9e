"""Two small compilers, one in C and one in C++, each run once for each input file."""

from pathlib import Path

from dev.harness.workspace import file_digest

from .interpreter_workloads import Lua, Mujs
from .listed_sources import ListedSources
from .sqlite_workload import Sqlite
from .workload import Job, Launch


class Tcc(ListedSources):
    """Trains on the source of Lua and MuJS, and is timed on SQLite's."""

    name, package = "tcc", "tcc"
    configure = "./configure --triplet=x86_64-linux-gnu"
    sources = ["tcc.c", "libtcc.c", "tccpp.c", "tccgen.c", "tccelf.c", "tccasm.c"] + [
        "tccrun.c",
        "i386-asm.c",
        "x86_64-*.c",
    ]
    flags = ["-DONE_SOURCE=0", "-DTCC_TARGET_X86_64", "-fno-strict-aliasing"] + [
        '-DCONFIG_TRIPLET="x86_64-linux-gnu"'
    ]
    libraries = ["-lm", "-ldl", "-lpthread"]

    def job_key(self, job: Job) -> list[str]:
        if not job.training:
            return [str(Sqlite(self.workspace).amalgamation() / "sqlite3.c")] * 4
        lua = sorted(Lua(self.workspace).tree.glob("src/*.c"))
        mujs = sorted(Mujs(self.workspace).tree.glob("js*.c"))
        return [str(source) for source in lua + mujs] * 2 * job.units

    def prepare(self, job: Job, scratch: Path) -> Launch:
        headers = self.tree / "include"
        return Launch([f"-I{headers}", "-w", "-c", *self.job_key(job)])

    def result(self, output: Path) -> str:
        return " ".join(map(file_digest, sorted(output.parent.glob("*.o"))))


# re2c takes one file at a time. A test file's first line holds its options.
EACH_FILE = """\
for file; do
  options=$(sed -n '1s/^.. re2c $INPUT -o $OUTPUT//p' "$file")
  "$PROGRAM" $options --no-generation-date -i "$file" 2>/dev/null
done
"""


class Re2c(ListedSources):
    """Trains on PHP's scanners, and is timed on a parser of dates."""

    name, package = "re2c", "re2c"
    compiler = "clang++"
    configure = "./configure --disable-golang --disable-rust"
    sources = ["src/**/*.cc", "bootstrap/src/**/*.cc"]
    # The archive has one generated file twice.
    excluded = ["src/test/*/*", "bootstrap/src/msg/ver_to_vernum.cc"]
    flags = ["-std=c++11", "-I.", "-Ibootstrap", '-DRE2C_STDLIB_DIR="."']

    def job_key(self, job: Job) -> list[str]:
        lexers = self.tree / "test/real_world"
        files = sorted(lexers.glob("php*scanner*.re" if job.training else "parse_date_?.re"))
        return [str(each) for each in files] * (8 * job.units)

    def prepare(self, job: Job, scratch: Path) -> Launch:
        script = f"PROGRAM=$1; shift\n{EACH_FILE}"
        return Launch(self.job_key(job), ["sh", "-ec", script, "sh"])
