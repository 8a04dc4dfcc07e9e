"""Fetches a package's upstream source from Debian, changing no system file."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from dev.harness.commands import Failure, output_of, progress, run
from dev.harness.workspace import Workspace

CRATE_REGISTRY = "usr/share/cargo/registry"


def fetch_source(workspace: Workspace, package: str) -> Path:
    """Returns the upstream archive of the newest version that can be had."""
    folder = workspace.step(
        f"{package}-source",
        package,
        lambda folder: _download(workspace, package, folder),
    )
    return next(folder.glob("*.orig.tar.*z*"))


def fetch_crates(names: Sequence[str], folder: Path) -> Path:
    """Unpacks Debian's crates and all that they need. Returns their registry."""
    packages = [f"librust-{name}-dev" for name in names]
    nothing_installed = "-oDir::State::status=/dev/null"
    plan = ["apt-get", "install", "-s", "--no-install-recommends", *packages]
    lines = output_of([*plan, nothing_installed]).splitlines()
    wanted = [line.split()[1] for line in lines if line.startswith("Inst librust")]
    run(["apt-get", "download", *wanted], folder / "log", folder)
    for package in folder.glob("*.deb"):
        run(["dpkg-deb", "--extract", package, folder], folder / "log")
    return folder / CRATE_REGISTRY


def unpack(archive: Path, folder: Path, log: Path) -> None:
    """Leaves out the archive's top folder, if it has one."""
    folder.mkdir()
    tops = {Path(name).parts[:1] for name in output_of(["tar", "-tf", archive]).split("\n")}
    depth = int(len(tops - {()}) == 1)
    options = [f"--strip-components={depth}", "--no-same-owner", "--no-same-permissions"]
    run(["tar", "-xf", archive, "-C", folder, *options], log)


def _source_list() -> str:
    """One deb-src line for each Debian archive that the machine installs from."""
    line = "deb-src $(REPO_URI) $(RELEASE) main"
    filters = ["Identifier: Packages", "Origin: Debian", "Component: main"]
    lines = output_of(["apt-get", "indextargets", "--format", line, *filters])
    if not lines.strip():
        raise Failure("apt knows no Debian archive; run apt-get update")
    return "".join(sorted(set(lines.splitlines(keepends=True))))


def _options_for(apt: Path) -> list[str]:
    """They make apt keep all of its state in the folder `apt`."""
    return [
        f"-oDir::Etc::sourcelist={apt / 'sources.list'}",
        f"-oDir::Etc::sourceparts={apt / 'parts'}",
        f"-oDir::State::lists={apt / 'lists'}",
        f"-oDir::Cache={apt / 'cache'}",
        # This file turns off the hooks that would tidy the system's own cache.
        f"-c{apt / 'apt.conf'}",
    ]


def _fetch_lists(apt: Path) -> None:
    for name in ["lists/partial", "cache", "parts"]:
        (apt / name).mkdir(parents=True)
    (apt / "sources.list").write_text(_source_list())
    (apt / "apt.conf").write_text("#clear APT::Update;\n")
    run(["apt-get", *_options_for(apt), "update"], apt / "log")


def _download(workspace: Workspace, package: str, folder: Path) -> None:
    log = folder / "log"
    private = _options_for(workspace.step("source-lists", date.today(), _fetch_lists))
    # Rows are "package | version | archive", newest first.
    rows = output_of(["apt-cache", *private, "madison", package]).splitlines()
    for version in dict.fromkeys(row.split("|")[1].strip() for row in rows):
        source = ["source", "--download-only", "--tar-only", f"{package}={version}"]
        try:
            run(["apt-get", *private, *source], log, cwd=folder)
            return
        except Failure:
            progress(f"{package} {version} is listed but cannot be fetched")
            for partial in folder.glob("*.tar.*"):
                partial.unlink()
    raise Failure(f"no version of {package} could be fetched; see {log}")
