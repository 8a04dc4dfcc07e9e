"""Small Debian packages, each with the shell commands that build, test and install it.

The commands take the compiler from CC and CXX, and install under DESTDIR.
"""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Package:
    name: str
    system: str
    build: str
    test: str
    install: str
    # For --rebuild, where repeating the build would configure it again.
    rebuild: str = ""
    # Run once beforehand, and not timed.
    prepare: str = "true"
    # How often a training runs the tests, where one run is too short to record.
    repeats: int = 1
    # Debian's names for the crates that a Cargo package needs.
    crates: Sequence[str] = ()


def _autotools(
    name: str,
    tests: str = "",
    prepare: str = "true",
    repeats: int = 1,
    options: str = "",
) -> Package:
    """`tests` builds the test programs, so that they are optimised too."""
    make = f"make && {tests}" if tests else "make"
    build = " ".join(filter(None, ["./configure --prefix=/usr", options, "&&", make]))
    return Package(
        name, "Autotools", build, "make -k check", "make install", make, prepare, repeats
    )


def _cmake(name: str, source: str = ".", repeats: int = 1) -> Package:
    options = "-G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX=/usr"
    build = f"cmake -S {source} -B out {options} && ninja -C out"
    test = "ctest --test-dir out"
    return Package(name, "CMake", build, test, "ninja -C out install", repeats=repeats)


def _meson(name: str, options: str = "", repeats: int = 1) -> Package:
    setup = "meson setup out --buildtype=release --prefix=/usr -Ddefault_library=both"
    build = f"{setup} {options} && ninja -C out"
    test = "meson test -C out --num-processes 1 -t 10"
    return Package(name, "Meson", build, test, "ninja -C out install", repeats=repeats)


def _cargo(
    name: str, program: str, files: str, crates: Sequence[str], repeats: int
) -> Package:
    """Cargo's tests are programs of their own, and never run the one that is
    delivered. So that one is run on the package's files, and its output compared."""
    path = f"target/release/{program}"
    test = f'for f in {files}; do echo "OUTPUT: $f $({path} $f 2>&1 | cksum)"; done'
    install = f"install -D {path} $DESTDIR/usr/bin/{program}"
    # The lock file pins other versions than Debian's.
    prepare = "rm -f Cargo.lock"
    return Package(name, "Cargo", "", test, install, "", prepare, repeats, crates)


AUTORECONF = "autoreconf -fi"
TEST_PROGRAMS = "make check TESTS="

PACKAGES = [
    # Its source is older than clang's default dialect.
    _autotools("gperf", options="CXXFLAGS='-O2 -std=c++11'"),
    _autotools("jansson", TEST_PROGRAMS, AUTORECONF, repeats=5),
    _autotools("libyaml", TEST_PROGRAMS, AUTORECONF, repeats=10),
    _autotools("lzo2"),
    _autotools("mawk", repeats=3),
    _autotools("popt", TEST_PROGRAMS, repeats=20),
    _cmake("cjson", repeats=5),
    _cmake("cmark"),
    _cmake("expat", "expat"),
    _meson("fribidi", "-Ddocs=false"),
    _meson("serd", "-Ddocs=disabled"),
    _meson("tinyxml2", repeats=3),
    Package(
        "argon2",
        "Make",
        "make OPTTARGET=none",
        "echo -n password | ./argon2 somesalt -t 20 -m 14 -e | sed 's/^/OUTPUT: /'",
        "make install OPTTARGET=none",
    ),
    Package(
        "bzip2",
        "Make",
        'make CC="$CC" bzip2 bzip2recover',
        'make CC="$CC" test',
        'make CC="$CC" install PREFIX="$DESTDIR/usr"',
        repeats=3,
    ),
    Package(
        "clzip",
        "Make",
        './configure --prefix=/usr CC="$CC" && make',
        "make check",
        "make install",
    ),
    Package(
        "http-parser",
        "Make",
        "make library package test_fast",
        "./test_fast",
        "make install",
    ),
    Package("xxhash", "Make", "make", "make check", "make install"),
    Package(
        "zlib",
        "Make",
        "./configure --prefix=/usr && make",
        "make test",
        "make install",
        rebuild="make",
        repeats=20,
    ),
    _cargo("rust-hexyl", "hexyl", "src/*.rs doc/*", ["ansi-term", "atty", "clap-2"], 3),
    _cargo(
        "rust-xml-rs",
        "xml-analyze",
        "tests/documents/*.xml",
        ["doc-comment", "lazy-static"],
        50,
    ),
]
