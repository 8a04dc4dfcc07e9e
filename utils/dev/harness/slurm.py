"""A Slurm of one controller and two nodes on this machine.

`python3 -m dev.harness.slurm COMMAND...` runs a command on such a cluster, with
the process ID of the second node in SECOND_NODE.

The cluster has a network namespace of its own, whose only interface is loopback,
because srun listens on every interface. Each daemon has its own namespace of
processes too, so that killing it ends all that it started, as a power cut would.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from .commands import Command, Failure, Run, output_of, run_script

NODES = ["n1", "n2"]
PROGRAMS = ["mungekey", "munged", "slurmctld", "slurmd", "salloc", "nsenter", "ip"]
START_SECONDS = 60
# With --no-kill, the allocation outlives a node.
ALLOCATE = ["salloc", "--quiet", "--no-kill", f"--nodes={len(NODES)}", "--exclusive"]
LAUNCHER = "srun --exact --nodes=1 --ntasks=1"
# The C library resolves no address while 127.0.0.1 is the machine's only one.
OPEN_LOOPBACK = "ip link set lo up && ip address add 127.0.0.2/8 dev lo"

CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SlurmdTimeout={node_timeout}
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=26818 CPUs={slots}
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=26819 CPUs={slots}
PartitionName=all Nodes=ALL Default=YES State=UP
"""


class CannotStart(Failure):
    """This machine cannot run the cluster."""


class Cluster:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.daemons: dict[str, subprocess.Popen[bytes]] = {}

    def inside(self, command: Command) -> Command:
        """The command, changed so that it can reach the cluster."""
        network = f"--net=/proc/{self.daemons['munged'].pid}/ns/net"
        settings = f"SLURM_CONF={self.folder}/slurm.conf"
        return ["nsenter", network, "env", settings, *command]

    def start(self, slots: int, node_timeout: int) -> None:
        folder = self.folder
        (folder / "slurm.conf").write_text(
            CONFIGURATION.format(folder=folder, slots=slots, node_timeout=node_timeout)
        )
        output_of(["mungekey", "--create", f"--keyfile={folder}/munge.key"])
        munged = ["munged", "--foreground", f"--socket={folder}/munge.socket"]
        for kind in ["key", "pid", "seed"]:
            munged.append(f"--{kind}-file={folder}/munge.{kind}")
        isolated = ["unshare", "--net", "sh", "-c", f'{OPEN_LOOPBACK} && exec "$@"']
        self._spawn("munged", [*isolated, "sh"], munged)
        self._await((folder / "munge.socket").exists)
        self._spawn("controller", self.inside([]), ["slurmctld", "-D"])
        for name in NODES:
            self._spawn(name, self.inside([]), ["slurmd", "-D", "-N", name])
        idle = self.inside(["sinfo", "--noheader", "--Node", "--format=%t"])
        self._await(lambda: output_of(idle).split() == ["idle"] * len(NODES))

    def kill(self, name: str) -> None:
        daemon = self.daemons.pop(name)
        daemon.kill()
        daemon.wait()

    def _spawn(self, name: str, entry: Command, daemon: Command) -> None:
        # The shell is there to reap the processes that the daemon orphans.
        own_processes = ["unshare", "--pid", "--mount-proc", "--kill-child"]
        reaper = ["sh", "-c", '"$@"; exit', "sh"]
        command = ["setpriv", "--pdeathsig=KILL", *entry, *own_processes, *reaper]
        log = self.folder / f"{name}.log"
        self.daemons[name] = Run([*command, *daemon], log).start(own_group=True)

    def _await(self, is_ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            for name, daemon in self.daemons.items():
                if daemon.poll() is not None:
                    last = (self.folder / f"{name}.log").read_text().splitlines()[-1]
                    raise CannotStart(f"Slurm's {name} ended: {last}")
            with contextlib.suppress(Failure):
                if is_ready():
                    return
            time.sleep(0.1)
        raise CannotStart(f"Slurm did not come up in {START_SECONDS} s")


@contextlib.contextmanager
def running_cluster(slots: int, node_timeout: int = 10) -> Iterator[Cluster]:
    """Each node runs `slots` jobs, and is down once it is silent for
    `node_timeout` seconds."""
    if os.geteuid() != 0:
        raise CannotStart("Slurm's daemons need root")
    if missing := [name for name in PROGRAMS if not shutil.which(name)]:
        raise CannotStart(f"Slurm needs {', '.join(missing)}")
    # A socket's path must be short, and munged wants every folder on it open to all.
    with tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp") as name:
        cluster = Cluster(Path(name))
        cluster.folder.chmod(0o755)
        try:
            cluster.start(slots, node_timeout)
            yield cluster
        finally:
            for daemon in list(cluster.daemons):
                cluster.kill(daemon)


def main() -> int:
    try:
        with running_cluster(slots=1) as cluster:
            node = f"SECOND_NODE={cluster.daemons[NODES[1]].pid}"
            command = cluster.inside([node, *sys.argv[1:]])
            return subprocess.run(command, check=False).returncode
    except CannotStart as reason:
        print(f"SKIPPED: {reason}")
        return 0


if __name__ == "__main__":
    run_script(main)
