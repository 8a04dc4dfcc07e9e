"""PostgreSQL in single-user mode: short updates, lookups and joins."""

import functools
import hashlib
import os
import shlex
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from dev.harness.commands import Command, Run, give_to_unprivileged, run, unprivileged
from dev.harness.workspace import file_digest

from . import postgres_build
from .postgres_queries import SCHEMA, statements
from .workload import BIND_NOW, Job, Launch, LinkCommand, SourceEdit, Workload

INITDB_OPTIONS = [
    "--no-sync",
    "--no-locale",
    "--encoding=UTF8",
    "--username=bench",
    "--auth=trust",
    "--wal-segsize=1",
]
# Without exit_on_error, a failed statement would pass for a fast one.
SETTINGS = ["--fsync=off", "--exit_on_error=on", "--wal_init_zero=off"]


def _script(lines: Iterable[str]) -> str:
    return "".join(f"{line};\n" for line in lines)


@functools.cache
def _job_script(job: Job) -> str:
    return _script(statements(job))


def _server_arguments(data: Path) -> list[str]:
    return ["--single", "-D", str(data), *SETTINGS, "postgres"]


class Postgres(Workload):
    name = "postgres"

    def compile(self) -> LinkCommand:
        return self._link_command(self._build)

    def compile_with(self, flags: Sequence[str]) -> LinkCommand:
        # PostgreSQL's makefiles do not rebuild an object that is removed, so each is
        # made to look old instead.
        def outdate_objects(backend: Path) -> None:
            for stale in backend.parent.rglob("*.o"):
                os.utime(stale, (1, 1))

        return self._recompile(outdate_objects, flags, flags)

    def compile_edited(self, edit: SourceEdit, edit_key: object) -> LinkCommand:
        return self._recompile(edit, edit_key, [])

    def _recompile(
        self, edit: SourceEdit, edit_key: object, flags: Sequence[str]
    ) -> LinkCommand:
        def recompile(folder: Path) -> None:
            # The copy keeps its times, so only edited files are compiled.
            tree = folder / "tree"
            shutil.copytree(self._build / "tree", tree, symlinks=True)
            edit(tree / "src/backend")
            # PostgreSQL's makefiles add PROFILE to every compilation and link.
            goals = ["all", f"PROFILE={shlex.join(flags)}"]
            postgres_build.make(tree, "src/backend", goals, folder / "log")

        inputs = [self._build.name, edit_key]
        edited = self.workspace.step("postgres-edited-objects", inputs, recompile)
        return self._link_command(edited)

    def _link_command(self, build: Path) -> LinkCommand:
        words = postgres_build.server_link_command(build / "log")
        return LinkCommand(build / "tree/src/backend", [*words, BIND_NOW])

    @functools.cached_property
    def _build(self) -> Path:
        if unprivileged():
            self.workspace.require_open_to_others()
        return postgres_build.build(self.workspace)

    @functools.cached_property
    def _database(self) -> Path:
        """The loaded and cleanly shut down cluster that every run copies."""
        programs = self._build / "install/bin"

        def load(folder: Path) -> None:
            data, log, schema = folder / "data", folder / "log", folder / "schema.sql"
            data.mkdir()
            give_to_unprivileged(data)
            initdb: Command = [programs / "initdb", *INITDB_OPTIONS, data]
            run([*unprivileged(), *initdb], log, cwd=folder)
            schema.write_text(_script(SCHEMA))
            server: Command = [programs / "postgres", *_server_arguments(data)]
            Run([*unprivileged(), *server], log, folder, stdin=schema).complete()

        inputs = [self._build.name, INITDB_OPTIONS, SETTINGS, SCHEMA]
        return self.workspace.step("postgres-database", inputs, load) / "data"

    def job_key(self, job: Job) -> object:
        script = hashlib.sha256(_job_script(job).encode()).hexdigest()
        return [self._database.parent.name, script]

    def prepare(self, job: Job, scratch: Path) -> Launch:
        data, script = scratch / "data", scratch / "statements.sql"
        shutil.copytree(self._database, data)
        give_to_unprivileged(data)
        script.write_text(_job_script(job))
        return Launch(_server_arguments(data), unprivileged(), script)

    def result(self, output: Path) -> str:
        return file_digest(output)
