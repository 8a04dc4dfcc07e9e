"""Interpreters that read a script from their input, and scripts that make them recurse.

Lua and SQLite are compiled without their own limits on depth, so that only the stack
bounds it. PostgreSQL has no limit but the stack.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from dev.harness.workspace import file_digest

from .interpreter_workloads import Lua
from .postgres_workload import Postgres
from .sqlite_workload import Sqlite
from .workload import Job, Launch, LinkCommand, SourceEdit, Workload

# Each gives a script that recurses to the given depth.
Recursions = dict[str, Callable[[int], str]]
TRAINING_DEPTH = 60

LUA_WORK = """\
local words = {}
for i = 1, 200000 do words[#words + 1] = tostring(i * 7919 % 100003) end
table.sort(words, function(a, b) return a < b end)
local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
assert(fib(27) > #table.concat(words, " "):gsub("%d+", string.reverse) % 7)
"""
SQLITE_WORK = """\
drop table if exists big;
create table big as with recursive n(i) as (select 1 union all select i + 1 from n
  where i < 100000) select i, i * 7919 % 1003 as j, hex(i) as h from n;
create index by_j on big(j);
select j, count(*), max(h) from big group by j order by 3;
"""
SQLITE_DRIVER = """\
#include "sqlite3.h"
#include <stdio.h>
int main(void) {
  sqlite3 *database;
  char *script = NULL;
  size_t size = 0;
  return getdelim(&script, &size, 0, stdin) < 0 || sqlite3_open(":memory:", &database) ||
         sqlite3_exec(database, "create table t as select 1 as a", 0, 0, 0) ||
         sqlite3_exec(database, script, 0, 0, 0);
}
"""


class Recursing(Workload):
    """Trains on ordinary work and on each recursion, which makes both hot."""

    recursions: Recursions
    # How often a unit of training repeats each recursion.
    repeats: int

    def launch(self, job: Job, scratch: Path) -> tuple[Launch, Path]:
        """Starts the ordinary work, and names the script that holds it."""
        raise NotImplementedError

    def prepare(self, job: Job, scratch: Path) -> Launch:
        launch, script = self.launch(job, scratch)
        scripts = "".join(each(TRAINING_DEPTH) for each in self.recursions.values())
        script.write_text(script.read_text() + scripts * self.repeats * job.units)
        return launch

    def job_key(self, job: Job) -> list[str]:
        scripts = [each(2) for each in self.recursions.values()]
        return [str(job.units), str(self.repeats), *scripts]

    def result(self, output: Path) -> str:
        return file_digest(output)


def _from_script(text: str, arguments: list[str], scratch: Path) -> tuple[Launch, Path]:
    script = scratch / "script"
    script.write_text(text)
    return Launch(arguments, stdin=script), script


def _lua_recursion(step: str) -> Callable[[int], str]:
    return lambda depth: (
        f"do local function f(n) if n > 0 then {step} end end "
        f"for _ = 1, {max(1, 2000 // depth)} do f({depth}) end end\n"
    )


class LuaScripts(Recursing, Lua):
    flags = [*Lua.flags, "-DLUAI_MAXCCALLS=60000"]
    repeats = 50
    recursions = {
        "pcall": _lua_recursion("assert(pcall(f, n - 1))"),
        "gsub": _lua_recursion("string.gsub('a', 'a', function() f(n - 1) end)"),
        "sort": _lua_recursion("table.sort({1, 2}, function() f(n - 1) end)"),
        "parser": lambda depth: (
            f"for _ = 1, 30 do assert(load('return {'(' * depth}1{')' * depth}')) end\n"
        ),
    }

    def launch(self, job: Job, scratch: Path) -> tuple[Launch, Path]:
        return _from_script(f"do {LUA_WORK} end\n" * job.units, ["-"], scratch)


class SqliteScripts(Recursing, Sqlite):
    name = "sqlite-scripts"
    repeats = 1500
    recursions = {
        "sum": lambda depth: f"select {'a + ' * depth}1 from t;\n",
        "or": lambda depth: f"select 1 from t where {'a > 5 or ' * depth}a;\n",
        "union": lambda depth: f"{'select a from t union all ' * depth}select 1;\n",
    }

    def _compile(
        self, more_flags: Sequence[str], edit: SourceEdit, edit_key: object
    ) -> LinkCommand:
        def use_driver(folder: Path) -> None:
            (folder / "speedtest1.c").write_text(SQLITE_DRIVER)
            edit(folder)

        limits = ["-DSQLITE_MAX_EXPR_DEPTH=0", "-DSQLITE_MAX_COMPOUND_SELECT=999999"]
        key = [SQLITE_DRIVER, edit_key]
        return super()._compile([*more_flags, *limits], use_driver, key)

    def launch(self, job: Job, scratch: Path) -> tuple[Launch, Path]:
        return _from_script(SQLITE_WORK * job.units, [], scratch)


def _postgres_function(language: str, body: str) -> Callable[[int], str]:
    return lambda depth: (
        f"create or replace function in_{language}(n int) returns int "
        f"language {language} as $${body}$$;\nselect in_{language}({depth});\n"
    )


class PostgresScripts(Recursing, Postgres):
    repeats = 100
    recursions = {
        "sum": lambda depth: f"select {'n + ' * depth}1 from generate_series(1, 2) n;\n",
        "SQL function": _postgres_function(
            "sql", "select case when n > 0 then in_sql(n - 1) + 1 else 0 end"
        ),
        "PL/pgSQL": _postgres_function(
            "plpgsql",
            "begin return case when n > 0 then in_plpgsql(n - 1) + 1 else 0 end; end",
        ),
        "JSON": lambda depth: f"select '{'[' * depth}{']' * depth}'::jsonb is null;\n",
    }

    def launch(self, job: Job, scratch: Path) -> tuple[Launch, Path]:
        launch = Postgres.prepare(self, job, scratch)
        assert launch.stdin
        return launch, launch.stdin
