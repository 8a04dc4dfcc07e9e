"""No folder includes or imports one that, however indirectly, depends on it."""

import ast
import graphlib
import re
import unittest
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOP_FOLDERS = ["layout", "passes", "plugin", "profile", "utils"]

# A file and the file or package that it uses, both relative to the checkout.
Use = tuple[Path, Path]


def includes() -> Iterator[Use]:
    for top in TOP_FOLDERS:
        for path in sorted((ROOT / top).rglob("*")):
            if path.suffix in (".cpp", ".h"):
                for header in re.findall(r'^#include "(.+)"', path.read_text(), re.M):
                    if (ROOT / header).is_file():
                        yield path.relative_to(ROOT), Path(header)


def imports() -> Iterator[Use]:
    for path in sorted(ROOT.glob("utils/*/**/*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            modules = []
            if isinstance(node, ast.Import):
                modules = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                modules = [node.module]
            for module in modules:
                package = Path("utils", *module.split(".")[:-1], "__init__.py")
                if (ROOT / package).is_file():
                    yield path.relative_to(ROOT), package


def find_cycle(uses: Iterable[Use], depth: int) -> list[str]:
    """The uses that form a cycle among folders, each cut to `depth` parts."""
    examples = {}
    users = defaultdict(set)
    for user, used in uses:
        source, target = user.parent.parts[:depth], used.parent.parts[:depth]
        if source != target:
            users[target].add(source)
            examples[source, target] = f"{user} uses {used}"
    try:
        graphlib.TopologicalSorter(users).prepare()
    except graphlib.CycleError as error:
        folders = error.args[1]
        return [examples[step] for step in zip(folders, folders[1:])]
    return []


class Folders(unittest.TestCase):
    def check(self, uses: list[Use]) -> None:
        self.assertTrue(uses)
        for depth in range(1, max(len(user.parts) for user, _ in uses)):
            cycle = find_cycle(uses, depth)
            self.assertFalse(cycle, "\n".join(["a cycle of folders:", *cycle]))

    def test_includes_run_one_way(self) -> None:
        self.check(list(includes()))

    def test_imports_run_one_way(self) -> None:
        self.check(list(imports()))

    def test_a_cycle_is_found(self) -> None:
        pairs = [("a/x/1", "b/2"), ("b/2", "c/3"), ("c/3", "a/y/4")]
        uses = [(Path(user), Path(used)) for user, used in pairs]
        self.assertEqual(len(find_cycle(uses, 1)), 3)
        self.assertEqual(find_cycle(uses, 2), [])
