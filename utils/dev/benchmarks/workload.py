"""What the experiments need to know of a program: how to link and to run it."""

import abc
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from dev.harness.commands import Command, Cost, Run
from dev.harness.workspace import Workspace

# As distributions link their packages. BOLT needs it to skip the PLT.
BIND_NOW = "-Wl,-z,now"


@dataclass(frozen=True)
class LinkCommand:
    """A ThinLTO link of finished objects; flags and `-o` are to be appended."""

    folder: Path
    words: list[str]


@dataclass(frozen=True)
class Job:
    """Training and timing differ in their inputs. A unit is about a second."""

    training: bool
    units: int = 1


TIMING = Job(training=False)


@dataclass(frozen=True)
class Launch:
    """How to start the program: `*launcher binary *arguments < stdin`."""

    arguments: list[str]
    launcher: list[str] = field(default_factory=list)
    stdin: Path | None = None


@dataclass(frozen=True)
class Execution:
    cost: Cost
    # The part of the output that every correct build must reproduce.
    result: str


# Changes the C files under a folder in place.
SourceEdit = Callable[[Path], None]


class Program(abc.ABC):
    """What recording and timing need."""

    name: str

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @property
    def title(self) -> str:
        """The name in results, which differs between two ways to run one program."""
        return self.name

    @abc.abstractmethod
    def job_key(self, job: Job) -> object:
        """A value that changes whenever the job's inputs do."""

    @abc.abstractmethod
    def prepare(self, job: Job, scratch: Path) -> Launch:
        """Sets up one run, from the same state every time."""

    @abc.abstractmethod
    def result(self, output: Path) -> str:
        """The output, without whatever may differ between two correct runs."""

    def plan(self, binary: Path, job: Job, scratch: Path, under: Command = ()) -> Run:
        launch = self.prepare(job, scratch)
        command: Command = [*launch.launcher, *under, binary, *launch.arguments]
        return Run(command, scratch / "log", scratch, launch.stdin, scratch / "output")

    def result_of(self, finished: Run) -> str:
        assert finished.stdout
        return self.result(finished.stdout)

    def execute(
        self, binary: Path, job: Job, recorder: Command = (), log: Path | None = None
    ) -> Execution:
        """Runs the job once. Setting it up is no part of the cost."""
        with self.workspace.scratch() as scratch:
            run = self.plan(binary, job, scratch)
            run = replace(run, command=[*recorder, *run.command], log=log or run.log)
            return Execution(run.complete(), self.result_of(run))


class Workload(Program):
    """A program that the benchmarks also build."""

    @abc.abstractmethod
    def compile(self) -> LinkCommand:
        """Fetches and compiles the program, unless that has been done."""

    @abc.abstractmethod
    def compile_with(self, flags: Sequence[str]) -> LinkCommand:
        """Compiles it with more flags, which the link then has too."""

    @abc.abstractmethod
    def compile_edited(self, edit: SourceEdit, edit_key: object) -> LinkCommand:
        """Compiles an edited copy of the source; `edit_key` identifies the edit."""


class FreshlyCompiled(Workload):
    """Every variant is compiled from the source, sharing no object."""

    def compile(self) -> LinkCommand:
        return self.compile_with([])

    def compile_with(self, flags: Sequence[str]) -> LinkCommand:
        return self._compile(flags, lambda folder: None, None)

    def compile_edited(self, edit: SourceEdit, edit_key: object) -> LinkCommand:
        return self._compile([], edit, edit_key)

    @abc.abstractmethod
    def _compile(
        self, more_flags: Sequence[str], edit: SourceEdit, edit_key: object
    ) -> LinkCommand: ...
