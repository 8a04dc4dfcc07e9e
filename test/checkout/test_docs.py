"""Every link between the manual's pages leads to a file and a heading."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


class Docs(unittest.TestCase):
    def test_links(self) -> None:
        links = [
            (page, target)
            for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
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
