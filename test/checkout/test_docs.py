"""The manual's links lead somewhere, and the files that it names exist."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def paths_in(text: str) -> list[str]:
    """The paths of the checkout that stand alone in backquotes."""
    return re.findall(r"`((?:layout|passes|plugin|profile|test|utils)/[\w./-]*)`", text)


class Docs(unittest.TestCase):
    def test_links(self) -> None:
        links = [
            (page, target)
            for page in PAGES
            for target in re.findall(r"\]\(([^):\s]+)\)", prose(page))
        ]
        self.assertTrue(links)
        broken = []
        for page, target in links:
            name, _, anchor = target.partition("#")
            file = page.parent / name if name else page
            if not file.exists() or (anchor and anchor not in anchors(file)):
                broken.append(f"{page.name}: {target}")
        self.assertEqual(broken, [])

    def test_named_files_exist(self) -> None:
        # The changelog may have to name a file that is gone.
        pages = [page for page in PAGES if page.name != "CHANGELOG.md"]
        named = [(page.name, path) for page in pages for path in paths_in(prose(page))]
        self.assertTrue(named)
        self.assertEqual([each for each in named if not (ROOT / each[1]).exists()], [])

    def test_readme_lists_every_page(self) -> None:
        readme = (ROOT / "README.md").read_text()
        pages = [str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md")]
        self.assertEqual([page for page in pages if f"]({page})" not in readme], [])

    def test_each_reliance_on_llvm_has_a_place_and_a_test(self) -> None:
        page = prose(ROOT / "docs/internals/upgrading-llvm.md")
        rows = re.findall(r"^\| (?!Hotweave relies on this).*", page, re.M)
        self.assertTrue(rows)
        for row in rows:
            with self.subTest(row):
                places, tests = map(paths_in, row.split("|")[-3:-1])
                self.assertTrue(places)
                self.assertTrue(tests)
                for test in tests:
                    self.assertRegex(test, r"^test/.*\.(test|c|cpp|ll)$")
