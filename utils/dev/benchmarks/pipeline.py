"""The steps from objects to an optimised binary, by Hotweave or by BOLT."""

import json
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from dev.harness.commands import Command, Cost, Failure, output_of, run
from dev.harness.snapshot import COMMAND, snapshot_hotweave
from dev.harness.toolchain import compiler_release, llvm_tool
from dev.harness.workspace import Workspace, file_digest, write_json

from . import bolt
from .workload import Execution, Job, LinkCommand, Program

# As a Training's mode: the counts of BOLT's own instrumentation.
BOLT_COUNTS = "bolt"


@dataclass(frozen=True)
class Build:
    binary: Path
    # What it cost to make the binary from the objects or, for BOLT, from the baseline.
    cost: Cost

    def after(self, earlier: "Build") -> "Build":
        """This build, with the cost of an earlier build that it needed added."""
        return Build(self.binary, _total([earlier.cost, self.cost]))


def stripped_bytes(binary: Path) -> int:
    """Leaves out the block map and relocations, which nobody need ship."""
    with tempfile.NamedTemporaryFile() as copy:
        output_of([llvm_tool("llvm-strip"), binary, "-o", copy.name])
        return Path(copy.name).stat().st_size


@dataclass(frozen=True)
class Training:
    mode: str
    units: int
    options: Sequence[str] = ()
    # Sampling is random, so another take number gives another recording.
    take: int = 1


@dataclass(frozen=True)
class Recording:
    binary: Path
    fdata: Path
    plain_seconds: float
    added_seconds: float


@dataclass(frozen=True)
class BoundProfile:
    hwp: Path
    cost: Cost


class Pipeline:
    def __init__(self, workload: Program, hotweave_build: Path) -> None:
        self.workload = workload
        self.workspace = workload.workspace
        self.snapshot = snapshot_hotweave(self.workspace, hotweave_build)
        self.hotweave = self.snapshot / COMMAND

    def link(
        self,
        label: str,
        objects: LinkCommand,
        profile: BoundProfile | None = None,
        options: Sequence[str] = (),
        link_flags: Sequence[str] = (),
    ) -> Build:
        """Links with what `hotweave flags OPTIONS` gives, then `link_flags`."""

        def link(folder: Path) -> None:
            log, flags = folder / "log", folder / "flags.rsp"
            query: Command = [self.hotweave, "flags", "--response-file", flags]
            if profile:
                query = [*query, "--profile", profile.hwp]
            if profile or "--guide" in options:
                query = [*query, "--order-file", folder / "order.txt"]
            costs = [profile.cost] if profile else []
            costs.append(run([*query, *options], log))
            output = ["-o", str(folder / self.workload.name)]
            command = [*objects.words, f"@{flags}", *link_flags, *output]
            costs.append(run(command, log, cwd=objects.folder))
            save_cost(folder, costs)

        inputs = [
            self.snapshot.name,
            compiler_release(),
            asdict(objects),
            profile and file_digest(profile.hwp),
            options,
            link_flags,
        ]
        folder = self.workspace.step(self._name(label), inputs, link)
        recipe = [str(objects.folder), objects.words, options, link_flags]
        write_json(folder / "link.json", [*recipe, profile and str(profile.hwp)])
        return self._load_build(folder)

    def counting_twin(self, binary: Path) -> Build:
        """Links a result of link() again, with counters."""
        recipe = json.loads(binary.with_name("link.json").read_text())
        folder, words, options, link_flags, hwp = recipe
        objects = LinkCommand(Path(folder), words)
        profile = BoundProfile(Path(hwp), Cost(0, 0)) if hwp else None
        return self.link("counting", objects, profile, [*options, "--count"], link_flags)

    def instrument_with_bolt(self, binary: Path) -> Build:
        def instrument(folder: Path) -> None:
            output, log = folder / self.workload.name, folder / "log"
            save_cost(folder, [bolt.instrument(binary, output, log)])

        inputs = [*map(file_digest, [llvm_tool("llvm-bolt"), binary])]
        folder = self.workspace.step(self._name("instrumented"), inputs, instrument)
        return self._load_build(folder)

    def bolt(self, binary: Path, fdata: Path, flags: Sequence[str]) -> Build:
        def rewrite(folder: Path) -> None:
            output = folder / self.workload.name
            save_cost(folder, [bolt.rewrite(binary, fdata, flags, output)])

        inputs = [*map(file_digest, [llvm_tool("llvm-bolt"), binary, fdata]), flags]
        folder = self.workspace.step(self._name("bolt"), inputs, rewrite)
        return self._load_build(folder)

    def record(self, binary: Path, training: Training) -> Recording:
        """A recording is reused for an equal binary, even after Hotweave changes."""
        job = Job(training=True, units=training.units)

        def record(folder: Path) -> None:
            plain = self.workload.execute(binary, job)
            recorded = self._run_recorded(binary, training, job, folder)
            if recorded.result != plain.result:
                raise Failure(f"{binary}: output differs while it is recorded")
            seconds = [plain.cost.seconds, recorded.cost.seconds]
            write_json(folder / "seconds.json", seconds)

        inputs = [file_digest(binary), asdict(training), self.workload.job_key(job)]
        name = self._name(f"{training.mode}-recording")
        folder = self.workspace.step(name, inputs, record)
        plain, recorded = json.loads((folder / "seconds.json").read_text())
        return Recording(binary, folder / "profile.fdata", plain, recorded - plain)

    def _run_recorded(
        self, binary: Path, training: Training, job: Job, folder: Path
    ) -> Execution:
        """Leaves fdata that fits `binary` in `folder`, whichever build has to run."""
        fdata, log = folder / "profile.fdata", folder / "log"
        if training.mode == BOLT_COUNTS:
            instrumented = self.instrument_with_bolt(binary).binary
            bolt.forget_counts(instrumented)
            execution = self.workload.execute(instrumented, job, log=log)
            bolt.sum_counts(instrumented, fdata, log)
            return execution
        counts = training.mode == "exact"
        program = self.counting_twin(binary).binary if counts else binary
        output = fdata.with_suffix(".hwp") if counts else fdata
        record: Command = [self.hotweave, "record", "--mode", training.mode]
        recorder = [*record, *training.options, "--binary", program, "-o", output, "--"]
        execution = self.workload.execute(program, job, recorder, log)
        if counts:
            run([self.hotweave, "merge", "--binary", binary, output, "-o", fdata], log)
        return execution

    def bind(self, recording: Recording) -> BoundProfile:
        def merge(folder: Path) -> None:
            files: Command = [
                "--binary",
                recording.binary,
                recording.fdata,
                "-o",
                folder / "profile.hwp",
            ]
            save_cost(folder, [run([self.hotweave, "merge", *files], folder / "log")])

        digests = map(file_digest, [recording.binary, recording.fdata])
        inputs = [self.snapshot.name, *digests]
        folder = self.workspace.step(self._name("profile"), inputs, merge)
        return BoundProfile(folder / "profile.hwp", load_cost(folder))

    def adopt(self, binary: Path, made_in: Path) -> Build:
        """Takes in a binary whose cost another script left in `made_in`."""

        def copy(folder: Path) -> None:
            shutil.copy(binary, folder / self.workload.name)
            save_cost(folder, [load_cost(made_in)])

        inputs = file_digest(binary)
        return self._load_build(self.workspace.step(self._name("copy"), inputs, copy))

    def verify(self, profile: BoundProfile, build: Build) -> Any:
        """What `hotweave verify` finds, however little of the profile applied."""
        options = ["--json", "--min-share", "0", "--profile", str(profile.hwp)]
        return json.loads(output_of([self.hotweave, "verify", *options, build.binary]))

    def _name(self, label: str) -> str:
        return f"{self.workload.name}-{label}"

    def _load_build(self, folder: Path) -> Build:
        return Build(folder / self.workload.name, load_cost(folder))


def _total(costs: Sequence[Cost]) -> Cost:
    seconds = sum(cost.seconds for cost in costs)
    return Cost(seconds, max(cost.peak_bytes for cost in costs))


def save_cost(folder: Path, costs: Sequence[Cost]) -> None:
    write_json(folder / "cost.json", _total(costs))


def load_cost(folder: Path) -> Cost:
    return Cost(**json.loads((folder / "cost.json").read_text()))
