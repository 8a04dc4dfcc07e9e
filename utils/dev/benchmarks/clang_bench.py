"""A bootstrap's clangs beside their peers, on files that they were not trained on."""

import argparse
import json
from pathlib import Path

from dev.bootstrap.clangs import Clangs, Setting
from dev.harness.arguments import at_least
from dev.harness.commands import Command, Failure, output_of
from dev.harness.compilations import Compilation
from dev.harness.workspace import Workspace, file_digest, write_json

from .bolt import BOLT_FLAGS
from .clang_peer import build_peers
from .comparison import Variant, print_rows, rows_of
from .experiment import processor
from .options import add_branches_argument, add_folder_arguments, add_timing_arguments, schedule_of
from .pipeline import Pipeline
from .timing import time_builds
from .workload import Job, Launch, Program


class Clang(Program):
    """Compiles one file."""

    name = "clang"

    def __init__(self, workspace: Workspace, file: Compilation, headers: str) -> None:
        super().__init__(workspace)
        self.arguments = ["-resource-dir", headers, *file.arguments("-")]

    def job_key(self, job: Job) -> list[str]:
        return self.arguments

    def prepare(self, job: Job, scratch: Path) -> Launch:
        return Launch(self.arguments)

    def result(self, output: Path) -> str:
        return file_digest(output)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("bootstrap", type=Path, help="the work folder of utils/bootstrap/run")
    add(
        "--files",
        type=at_least(1),
        default=4,
        metavar="N",
        help="compiled in each round (default: %(default)s)",
    )
    add("--pgo", action="store_true", help="also build clang with PGO, and then BOLT")
    add_branches_argument(parser)
    add_folder_arguments(parser)
    add_timing_arguments(parser)


def as_fdata(pipeline: Pipeline, profile: Path, binary: Path) -> Path:
    """The same recording, in the form that BOLT reads."""

    def convert(folder: Path) -> None:
        files: Command = ["--binary", binary, profile, "-o", folder / "clang.fdata"]
        output_of([pipeline.hotweave, "merge", *files])

    inputs = [pipeline.snapshot.name, file_digest(profile)]
    return pipeline.workspace.step("clang-fdata", inputs, convert) / "clang.fdata"


def run(options: argparse.Namespace) -> None:
    results = [
        json.loads(path.read_text())
        for path in sorted(options.bootstrap.glob("result-*.json"))
    ]
    if len({result["baseline"] for result in results}) != 1:
        raise Failure(f"{options.bootstrap} needs result-*.json, all of one baseline")
    first = results[0]
    baseline = Path(first["baseline"], "bin/clang")
    headers = output_of([baseline, "-print-resource-dir"]).strip()
    workspace = Workspace(options.work)
    files = [Compilation(**each) for each in first["checked"][: options.files]]
    programs = [Clang(workspace, file, headers) for file in files]

    pipeline = Pipeline(programs[0], options.hotweave)
    plain = pipeline.adopt(baseline, Path(first["baseline"]))
    variants = [Variant("baseline", plain), Variant("baseline again", plain)]
    for result in results:
        mode, folder = result["mode"], Path(result["relinked"])
        relinked = pipeline.adopt(folder / "bin/clang", folder)
        if result["guided"]:
            variants.append(Variant("guided", relinked, mode))
            continue
        fdata = as_fdata(pipeline, folder / "clang.hwp", baseline)
        rewritten = pipeline.bolt(baseline, fdata, BOLT_FLAGS)
        variants.append(Variant("hotweave", relinked, mode))
        variants.append(Variant("bolt", rewritten, mode))
    if options.pgo:
        clangs = Clangs(Setting(**first["setting"]), options.bootstrap, options.hotweave)
        for tool, folder in build_peers(clangs).items():
            variants.append(Variant(tool, pipeline.adopt(folder / "bin/clang", folder)))

    binaries = {variant.name: variant.build.binary for variant in variants}
    by_file = [time_builds(each, binaries, schedule_of(options)) for each in programs]
    times = {
        name: [sum(seconds) for seconds in zip(*(each[name] for each in by_file))]
        for name in binaries
    }
    rows = rows_of(variants, times, programs if options.branches else [])
    print_rows(rows)
    details = workspace.folder / "clang-compare.json"
    names = [Path(each.source).name for each in files]
    setting = {"workload": Clang.name, "processor": processor(), "files": names}
    write_json(details, {**setting, "rows": rows, "seconds": times})
    print(f"\nEvery object equalled the baseline's.\nDetails: {details}")
