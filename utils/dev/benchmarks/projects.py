"""Projects that are built, trained and tested by their own commands."""

import gzip
import lzma
import os
import shutil
from abc import ABC, abstractmethod
from pathlib import Path

from dev.harness.commands import JOBS, Command, Run
from dev.harness.workspace import Workspace

from .debian_source import CRATE_REGISTRY, fetch_crates, fetch_source, unpack

MEGABYTE = 1_000_000


class Project(ABC):
    """Commands run in the tree, and find their inputs in its parent folder."""

    package: str
    # The words before Hotweave's options, and those after `--`.
    tool: Command = ["hotweave", "build"]
    build: Command
    train: str
    measure: str
    metric: Command = []

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.archive = fetch_source(workspace, self.package)

    @abstractmethod
    def add_inputs(self, tree: Path, log: Path) -> None: ...

    def before_measuring(self, tree: Path) -> None:
        """Most projects need nothing."""

    @abstractmethod
    def test(self, tree: Path, log: Path, env: dict[str, str]) -> None: ...


class Xz(Project):
    package = "xz-utils"
    build = ["sh", "-c", f"./configure && make -j{JOBS}"]
    train = "src/xz/xz -T1 < ../training | src/xz/xz -d | cmp - ../training"
    measure = "src/xz/xz -T1 < ../timing | src/xz/xz -d | cmp - ../timing"

    def add_inputs(self, tree: Path, log: Path) -> None:
        own = lzma.decompress(self.archive.read_bytes())
        other = gzip.decompress(fetch_source(self.workspace, "redis").read_bytes())
        (tree.parent / "training").write_bytes(own)
        (tree.parent / "timing").write_bytes(other[: 3 * MEGABYTE])

    def test(self, tree: Path, log: Path, env: dict[str, str]) -> None:
        Run(["make", f"-j{JOBS}", "check"], log, tree, env=env).complete()


# Usage: sh load.sh CLIENT OPTION...; prints the rate over all of its tests.
REDIS_LOAD = """\
set -e
client=$1 && shift
folder=$(mktemp -d)
src/redis-server --port 0 --unixsocket "$folder/socket" --dir "$folder" --save '' >&2 &
server=$!
trap 'kill $server; wait $server; rm -r "$folder"' EXIT
until [ -S "$folder/socket" ]; do kill -0 $server; sleep 0.02; done
"$client" -s "$folder/socket" --csv "$@" > "$folder/rates"
awk -F '"' 'NR > 1 { time += 1 / $4 } END { print (NR - 1) / time, "requests a second" }' \\
  "$folder/rates"
"""


class Redis(Project):
    package = "redis"
    build = ["make", f"-j{JOBS}"]
    train = "sh ../load.sh src/redis-benchmark -n 150000 -P 8 -r 5000 -d 16 -t " + (
        "ping,set,get,incr,lpush,rpop,sadd,hset,zadd,zpopmin,lrange_100,mset"
    )
    measure = "sh ../load.sh ../client -n 200000 -P 32 -r 1000 -t " + (
        "set,get,rpush,lpop,hset,zadd"
    )
    metric = ["--metric", "([0-9.e+]+) requests a second"]

    def add_inputs(self, tree: Path, log: Path) -> None:
        (tree.parent / "load.sh").write_text(REDIS_LOAD)

    def before_measuring(self, tree: Path) -> None:
        # Both servers meet one client, though that is optimised too.
        shutil.copy(tree / "src/redis-benchmark", tree.parent / "client")

    def test(self, tree: Path, log: Path, env: dict[str, str]) -> None:
        # Some tests listen on every address, so they get a network of their own.
        unshare = ["unshare", "-n" if os.geteuid() == 0 else "-rn", "sh", "-c"]
        # Its bounds on latency fail on a busy machine.
        script = "ip link set lo up && ./runtest --clients 6 --no-latency"
        Run([*unshare, script], log, tree, env=env).complete()


RIPGREP_CRATES = """bstr clap-2 grep ignore lazy-static log num-cpus regex serde
serde-derive serde-json termcolor walkdir""".split()

# Debian lacks jemallocator, which only a build for musl would compile.
CARGO_CONFIG = """\
source.crates-io.replace-with = "debian"
source.debian.directory = "{registry}"
patch.crates-io.jemallocator.path = "jemallocator"
net.offline = true
"""


def _searches(folder: str, *searches: str) -> str:
    rg = "target/release/rg -j1 --no-ignore-parent"
    return " && ".join(f"{rg} {search} {folder} | cksum" for search in searches)


class Ripgrep(Project):
    package = "rust-ripgrep"
    tool = ["cargo", "hotweave"]
    build = []
    train = "for _ in 1 2 3 4 5 6 7 8; do {}; done".format(
        _searches(
            "../training",
            "-n malloc",
            "-i 'error|warning|failed'",
            "-w -C2 '[a-z]+Command'",
            r"-o '\w+_\w+\('",
            "-c -v '^$'",
            "-l -t c TODO",
        )
    )
    measure = _searches(
        "../timing/",
        "-n unsafe",
        "-i 'panic|unreachable'",
        "-w -A1 '[A-Z][a-z]+Error'",
        r"-o 'fn \w+'",
    )

    def _download_crates(self, folder: Path) -> None:
        registry = fetch_crates(RIPGREP_CRATES, folder)
        # Debian took out this unused feature, but ripgrep's manifest names it.
        manifest = next(registry.glob("grep-0*/Cargo.toml"))
        features = "[features]\n"
        manifest.write_text(
            manifest.read_text().replace(features, features + "simd-accel = []\n")
        )

    def add_inputs(self, tree: Path, log: Path) -> None:
        crates = self.workspace.step("crates", RIPGREP_CRATES, self._download_crates)
        registry = crates / CRATE_REGISTRY
        above = tree.parent
        (above / "timing").symlink_to(registry)
        unpack(fetch_source(self.workspace, "redis"), above / "training", log)
        for name in [".cargo", "jemallocator/src"]:
            (above / name).mkdir(parents=True)
        (above / ".cargo/config.toml").write_text(
            CARGO_CONFIG.format(registry=registry)
        )
        (above / "jemallocator/src/lib.rs").touch()
        (above / "jemallocator/Cargo.toml").write_text(
            '[package]\nname = "jemallocator"\nversion = "0.3.2"\n'
        )
        # It pins other versions than Debian's.
        (tree / "Cargo.lock").unlink()

    def test(self, tree: Path, log: Path, env: dict[str, str]) -> None:
        # The suite runs the rg beside it, which Cargo would build anew.
        target = tree.parent / "suite"
        compile_suite: Command = ["cargo", "test", "--no-run", "--test=integration"]
        Run([*compile_suite, "--target-dir", target], log, tree, env=env).complete()
        (target / "debug/rg").unlink()
        shutil.copy(tree / "target/release/rg", target / "debug/rg")
        suites = target.glob("debug/deps/integration-*")
        suite = next(path for path in suites if not path.suffix)
        Run([suite], log, tree, env=env).complete()


PROJECTS: dict[str, type[Project]] = {"xz": Xz, "redis": Redis, "ripgrep": Ripgrep}
