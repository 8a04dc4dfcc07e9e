"""The links of the cluster benchmark, and what is measured inside them."""

import json
import os
import re
import shlex
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from dev.harness import slurm
from dev.harness.commands import JOBS, Command, Cost, Run, run
from dev.harness.workspace import Workspace, file_digest, write_json

from .workload import LinkCommand

# Each node has a slot for every core, so that a core has work while Slurm starts
# the next job.
SLOTS = JOBS

# Logs the time, and the status lines of its parent and grandparent. It starts no
# process for that, so it adds little to a launch.
OBSERVER = """\
#!/bin/sh
read now rest </proc/uptime
read parent </proc/$PPID/stat
read grandparent </proc/$(set -- ${parent##*) }; echo $2)/stat
echo "$now|$parent|$grandparent" >>"${0%/*}/launches"
exec "$@"
"""


def _uptime() -> float:
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def _processor_seconds(status_line: str) -> float:
    """Of all threads, without children."""
    user, kernel = status_line.rpartition(") ")[2].split()[11:13]
    return (int(user) + int(kernel)) / os.sysconf("SC_CLK_TCK")


def _write_observer(folder: Path) -> Path:
    path = folder / "observer"
    path.write_text(OBSERVER)
    path.chmod(0o755)
    return path


def _launches(folder: Path) -> list[list[str]]:
    return [line.split("|") for line in (folder / "launches").read_text().splitlines()]


@dataclass(frozen=True)
class JobsReport:
    # Elapsed: until the first job is launched, and from the end of the last.
    seconds_before: float
    seconds_after: float
    # The rest are processor times. The linker's is that before its final link.
    flags_seconds: float
    linker_seconds: float
    distributor_seconds: float
    launcher_seconds: float
    retries: int
    # In the order of launching.
    job_seconds: list[float]


@dataclass(frozen=True)
class Link:
    folder: Path

    @property
    def output(self) -> Path:
        return self.folder / "output"

    @property
    def cost(self) -> Cost:
        """With that of `hotweave flags`."""
        flags, link = self._costs()
        return Cost(
            flags.seconds + link.seconds,
            link.peak_bytes,
            flags.processor_seconds + link.processor_seconds,
        )

    def jobs(self) -> JobsReport:
        flags, link = self._costs()
        start, end = json.loads((self.folder / "span.json").read_text())
        launches = _launches(self.folder)
        distributor, linker = map(_processor_seconds, launches[-1][1:])
        lines = (self.folder / "jobs").read_text()
        found = re.findall(r"^([\d.]+) ([\d.]+) .*job-(\d+)\.sh$", lines, re.M)
        by_number = {int(n): float(user) + float(kernel) for user, kernel, n in found}
        return JobsReport(
            seconds_before=flags.seconds + float(launches[0][0]) - start,
            seconds_after=end - (self.folder / "jobs").stat().st_mtime,
            flags_seconds=flags.processor_seconds,
            linker_seconds=linker,
            distributor_seconds=distributor,
            launcher_seconds=link.processor_seconds - linker - distributor,
            retries=(self.folder / "log").read_text().count("trying again"),
            job_seconds=[round(by_number[job], 2) for job in sorted(by_number)],
        )

    def _costs(self) -> list[Cost]:
        costs = json.loads((self.folder / "costs.json").read_text())
        return [Cost(**each) for each in costs]


class ClusterLinks:
    """Each link is a step of its own, so an interrupted run resumes."""

    def __init__(
        self, workspace: Workspace, hotweave: Path, objects: LinkCommand, guide: Path
    ) -> None:
        self.workspace, self.hotweave = workspace, hotweave
        self.objects, self.guide = objects, guide

    def plain(self) -> Link:
        def link(folder: Path) -> None:
            cost = run(self._command(folder), folder / "log", self.objects.folder)
            write_json(folder / "costs.json", [Cost(0, 0), cost])

        return Link(self.workspace.step("cluster-plain", self.objects, link))

    def thin_link(self) -> float:
        """The processor time that lld needs without Hotweave to get to its jobs."""

        def link(folder: Path) -> None:
            # The observer then runs `false`, which ends the link.
            stop = [f"-fthinlto-distributor={_write_observer(folder)}"]
            command = [*self._command(folder), *stop, "-Xthinlto-distributor=false"]
            Run(command, folder / "log", self.objects.folder).start().wait()

        folder = self.workspace.step("cluster-thin-link", self.objects, link)
        return _processor_seconds(_launches(folder)[0][1])

    def in_process(self, number: int) -> Link:
        return self._step("local", number, lambda folder: self._link(folder, [], []))

    def through_slurm(self, number: int, kill: bool = False) -> Link:
        def link(folder: Path) -> None:
            timer = ["time", "--append", f"--output={folder}/jobs", "--format=%U %S %C"]
            launcher = [str(_write_observer(folder)), *slurm.LAUNCHER.split(), *timer]
            options = ["--distributor", "--launcher", shlex.join(launcher)]
            options += ["--jobs", str(SLOTS * len(slurm.NODES))]
            with slurm.running_cluster(SLOTS) as cluster:
                if kill:
                    threading.Thread(
                        target=_kill_half_way, args=(cluster, folder), daemon=True
                    ).start()
                self._link(folder, options, cluster.inside(slurm.ALLOCATE))

        return self._step("killed" if kill else "slurm", number, link)

    def _step(self, name: str, number: int, make: Callable[[Path], None]) -> Link:
        inputs = [self.hotweave, self.objects, file_digest(self.guide), number]
        return Link(self.workspace.step(f"cluster-{name}", inputs, make))

    def _command(self, folder: Path) -> Command:
        return [*self.objects.words, "-o", Link(folder).output]

    def _link(self, folder: Path, options: Sequence[str], prefix: Command) -> None:
        log, flags = folder / "log", folder / "flags.rsp"
        files: Command = ["--guide", self.guide, "--profile", self.guide]
        files = [*files, "--order-file", folder / "order.txt", "--response-file", flags]
        costs = [run([self.hotweave, "flags", *files, *options], log)]
        start = _uptime()
        command = [*prefix, *self._command(folder), f"@{flags}"]
        costs.append(run(command, log, self.objects.folder))
        # Each is by the clock of what it is compared with.
        write_json(folder / "span.json", [start, time.time()])
        write_json(folder / "costs.json", costs)


def _kill_half_way(cluster: slurm.Cluster, folder: Path) -> None:
    """Half way is when half of the jobs are done."""
    while cluster.daemons:
        time.sleep(0.2)
        total = re.search(r"of (\d+) jobs done", (folder / "log").read_text())
        done = folder / "jobs"
        count = done.read_text().count("\n") if done.exists() else 0
        if total and count * 2 >= int(total[1]):
            cluster.kill(slurm.NODES[1])
            return
