"""Four interpreters. Each trains on one script and is timed on an unrelated one."""

import shutil
from pathlib import Path

from dev.harness.toolchain import LLVM_VERSION

from .listed_sources import ListedSources
from .workload import Job, Launch

SCRIPTS = Path(__file__).parent / "scripts"


class Interpreter(ListedSources):
    suffix: str
    launcher: list[str] = []
    before_script: list[str] = []
    runs_per_unit = 2

    def _script(self, job: Job) -> Path:
        return SCRIPTS / f"{'training' if job.training else 'timing'}.{self.suffix}"

    def job_key(self, job: Job) -> object:
        return [self._script(job).read_text(), job.units * self.runs_per_unit]

    def prepare(self, job: Job, scratch: Path) -> Launch:
        script = Path(shutil.copy(self._script(job), scratch))
        runs = job.units * self.runs_per_unit
        return Launch([*self.before_script, script.name, str(runs)], self.launcher)


class Lua(Interpreter):
    name, package, suffix = "lua", "lua5.4", "lua"
    sources = ["src/*.c"]
    excluded = ["luac.c"]
    # Lua seeds its string hashes with addresses and the time, which moves its speed.
    flags = ["-DLUA_USE_POSIX", "-Dluai_makeseed(L)=1"]
    libraries = ["-lm"]


class Mujs(Interpreter):
    name, package, suffix = "mujs", "mujs", "js"
    runs_per_unit = 3
    sources = ["js*.c", "main.c", "regexp.c", "utf.c"]
    libraries = ["-lm"]


class Gawk(Interpreter):
    name, package, suffix = "gawk", "gawk", "awk"
    before_script = ["-f"]
    configure = (
        "./configure --disable-nls --disable-mpfr --disable-pma --disable-extensions "
        "--without-readline --with-libsigsegv-prefix=no"
    )
    sources = ["*.c", "support/*.c", "support/malloc/*.c"]
    # These are included by other files, or are not used.
    excluded = ["pma.c", "regcomp.c", "regexec.c", "regex_internal.c", "*-skeleton.c"]
    flags = ["-I.", "-Isupport", "-DHAVE_CONFIG_H", "-DGAWK", "-DNDEBUG"] + [
        f'-D{name}="."' for name in ["DEFPATH", "DEFLIBPATH", "SHLIBEXT", "LOCALEDIR"]
    ]
    libraries = ["-lm"]


class Perl(Interpreter):
    """The whole interpreter, without the modules that are written in C."""

    name, package, suffix = "perl", "perl", "pl"
    runs_per_unit = 3
    # Otherwise each process orders its hashes in another way.
    launcher = ["env", "PERL_HASH_SEED=1"]
    configure = (
        f"sh Configure -des -Dcc=clang-{LLVM_VERSION} -Doptimize=-O0 -Uusedl\n"
        "make bitcount.h"
    )
    sources = ["*.c"]
    # These are a tool, an optional allocator, a part of util.c, and links to other sources.
    excluded = ["generate_uudmap.c", "malloc.c", "vutil.c", "*mini.c"]
    flags = ["-DPERL_CORE", "-DPERL_IS_MINIPERL", "-DPERL_EXTERNAL_GLOB"] + [
        "-fwrapv",
        "-fno-strict-aliasing",
    ]
    libraries = ["-lm", "-lcrypt"]
