"""What an engineer does with the pages that page.test wrote, in its folder.

Sizes and orders are checked against llvm-readobj, source lines against
llvm-symbolizer, and statuses against `hotweave verify`.
"""

import json
import re
from typing import NamedTuple

from browser import CELL_BYTES, BrowserTest, number_in, output_of
from selenium.webdriver import Keys

PICK, PICK_SYMBOL = "pick<3>(int)", "_Z4pickILi3EEvi"
HOSTILE = "</script><img/src=x>&amp;#%41+"


class Block(NamedTuple):
    id: int
    address: int
    size: int


def blocks_in(binary: str, symbol: str) -> list[Block]:
    [dump] = json.loads(output_of("llvm-readobj", "--elf-output-style=JSON", "--bb-addr-map", binary))
    [function] = [each["Function"] for each in dump["BBAddrMap"] if each["Function"]["Name"] == symbol]
    return [
        Block(entry["ID"], part["Base Address"] + entry["Offset"], entry["Size"])
        for part in function["BB Ranges"]
        for entry in part["BB Entries"]
    ]


def first_line_of(binary: str, block: Block) -> str:
    addresses = [hex(block.address + offset) for offset in range(block.size)]
    if not addresses:
        return ""
    answers = json.loads(output_of("llvm-symbolizer", "--output-style=JSON", "-s", "-e", binary, *addresses))
    places = [answer["Symbol"][0] for answer in answers]
    return next((f"{each['FileName']}:{each['Line']}" for each in places if each["Line"]), "")


def contrast(first: str, second: str) -> float:
    """WCAG's ratio of two colours written as rgb(R, G, B)."""

    def luminance(colour: str) -> float:
        parts = [int(each) / 255 for each in re.findall(r"\d+", colour)[:3]]
        linear = [each / 12.92 if each < 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in parts]
        return float(sum(weight * each for weight, each in zip([0.2126, 0.7152, 0.0722], linear)))

    darker, lighter = sorted([luminance(first), luminance(second)])
    return (lighter + 0.05) / (darker + 0.05)


class PageTest(BrowserTest):
    def test_totals_are_those_of_verify(self) -> None:
        self.open()
        verified = output_of("hotweave", "verify", "--profile", "p.hwp", "fast")
        totals = re.findall(r"^(\w+) +([\d.]+%) of the profile, (\d+ functions?)", verified, re.M)
        self.assertEqual(len(totals), 4)
        # Unlike `verify`, the page does not round to nothing or to all.
        shown = [
            each.replace("<0.1%", "0.0%").replace(">99.9%", "100.0%") for each in self.each("#verdicts .totals > span")]
        self.assertEqual(shown, [f"{share} {status} {number}" for status, share, number in totals])
        self.assertRegex(self.text("#figures"), r"Taken branches.*\s+>?\d+% fewer")

    def test_columns_sort_both_ways(self) -> None:
        self.open()
        for title in ["Blocks", "Share", "Saved"]:
            for direction in ["descending", "ascending"]:
                self.click(title, "#columns")
                numbers = [number_in(each) for each in self.each(f"#rows .column-{title.lower()}")]
                self.assertEqual(numbers, sorted(numbers, reverse=direction == "descending"), title)
                self.assertEqual(self.each(f"[aria-sort={direction}]"), [title])
        self.click("Saved", "#columns")
        self.assertEqual(self.names()[:3], [PICK, "edited", "huge"])
        self.click("Function", "#columns")
        self.assertEqual(self.names(), sorted(self.names(), key=str.lower))
        self.click("Status", "#columns")
        self.assertEqual(self.each("#rows .column-status")[:4], ["skipped", "skipped", "stale", "applied"])

    def test_gains_and_losses_are_in_words(self) -> None:
        self.open()
        saved = number_in(self.column("saved")[PICK])
        self.assertGreaterEqual(saved, 90000)
        self.assertRegex(self.column("taken")[PICK], r"^\d+% fewer$")
        self.assertEqual(self.column("taken")["slow"], "no change")
        self.open("reversed.html", "sort=+taken")
        self.assertEqual(number_in(self.column("saved")[PICK]), -saved)
        self.assertRegex(self.column("taken")[PICK], r" more$")
        self.assertRegex(self.each("#rows .column-taken")[0], r" more$")

    def test_an_address_opens_that_function_in_any_report(self) -> None:
        self.open()
        self.click("›", "#pager")
        far = next(name for name in self.names() if name.startswith("many<"))
        self.click(far, "#rows")
        addresses = {far: self.fragment()}
        self.search("script")
        self.click(HOSTILE, "#rows")
        addresses[HOSTILE] = self.fragment()
        addresses[PICK] = f"function={PICK_SYMBOL}"
        for page, name in [("page.html", far), ("next.html", HOSTILE), ("next.html", PICK)]:
            self.open(page, addresses[name])
            self.assertEqual(self.open_function(), name)
            self.assertTrue(self.is_in_view("#detail h2"), name)
            self.assertEqual(self.each("#rows [aria-current=true] a"), [name])
            self.assertTrue(self.is_in_view("#rows [aria-current=true] a"), name)

    def test_an_address_tells_namesakes_apart(self) -> None:
        self.open(fragment="search=twin")
        links = self.each("#rows a", "node.hash.slice(1)")
        files = []
        for link in links:
            self.open("next.html", link)
            files += re.findall(r"program\.cpp|other <b>\.c", self.text("#detail header"))
        self.assertCountEqual(files, ["program.cpp", "other <b>.c"])

    def test_an_address_that_names_nothing_says_so(self) -> None:
        self.open(fragment="function=%3Cimg%20src=x%3E&sort=nonsense&version=%")
        self.assertEqual(self.open_function(), "<img src=x>")
        self.assertIn("no such function", self.text("#detail"))
        self.assertEqual(self.names()[0], PICK)

    def test_search(self) -> None:
        self.open()
        self.assertEqual(self.search("stale"), ["edited"])
        self.assertCountEqual(self.search("Skipped"), ["slow", "removed"])
        self.assertEqual(self.search("skipped optnone"), ["slow"])
        self.assertEqual(self.search("_Z4pick"), [PICK])
        self.assertEqual(self.search("app"), [])
        self.assertEqual(self.text("#matches"), "0 functions")
        self.click("2 functions", "#verdicts")
        self.assertCountEqual(self.names(), ["slow", "removed"])
        self.click("1 function", "#verdicts ul")
        self.assertEqual(self.names(), ["edited"])

    def test_heat_maps_name_and_open_functions(self) -> None:
        self.show("slow")
        self.assertRegex(self.text("#heat-key"), f"(?s)never ran.*10% or more.*{CELL_BYTES} bytes a cell")
        self.assertEqual(len(set(self.each("#heat-key [class^=heat]", "getComputedStyle(node).backgroundColor"))), 6)
        for side, binary in [("before", "base"), ("after", "fast")]:
            self.point_at(*self.place_on_map(side, binary, "idle"), click=True)
            self.assertEqual((self.text(f"#map-{side} .tip"), self.open_function()), ("idle\nNever ran", "slow"))
            self.point_at(*self.place_on_map(side, binary, PICK_SYMBOL))
            self.assertRegex(self.text(f"#map-{side} .tip"), rf"^{re.escape(PICK)}\n[\d.]+% of fetches")
            self.point_at(*self.place_on_map(side, binary, PICK_SYMBOL), click=True)
            self.assertEqual((self.open_function(), self.fragment()), (PICK, f"function={PICK_SYMBOL}"))
            self.travel(-1)
            self.assertEqual(self.open_function(), "slow")

    def test_heat_maps_work_by_keyboard(self) -> None:
        self.show("removed")
        self.find("#map-after svg").send_keys(Keys.ARROW_RIGHT * 3, Keys.ARROW_LEFT)
        named = self.text("#map-after .tip b")
        self.press(Keys.ENTER)
        self.assertEqual(self.open_function(), named)

    def test_a_huge_function_starts_folded(self) -> None:
        self.show("huge")
        everything = [f"#{block.id}" for block in blocks_in("fast", "huge")]
        self.assertGreater(len(everything), 2000)
        self.assertTrue(self.is_in_view("#hottest h3"))
        self.assertLess(len(self.each("#order-before .block, #order-before .fold")), 250)
        shown = self.drawn("after", "id")
        folded = [number_in(each) for each in self.each("#order-after .fold")]
        self.assertLess(len(shown), 120)
        self.assertEqual(len(shown) + sum(folded), len(everything))

        self.find("#order-after .fold").send_keys(Keys.ENTER)
        self.assertEqual(len(self.drawn("after", "id")), len(shown) + folded[0])
        self.press(Keys.ENTER)
        self.assertEqual(self.drawn("after", "id"), shown)
        self.click("Unfold all")
        self.assertEqual(self.drawn("after", "id"), everything)

    def test_blocks_are_each_binarys_own(self) -> None:
        for symbol in [PICK_SYMBOL, "edited"]:
            self.show(symbol)
            for side, binary in [("before", "base"), ("after", "fast")]:
                blocks = blocks_in(binary, symbol)
                self.assertEqual(self.drawn(side, "id"), [f"#{each.id}" for each in blocks])
                self.assertEqual(self.drawn(side, "size"), [f"{each.size} B" for each in blocks])
                self.assertEqual(self.drawn(side, "source"), [first_line_of(binary, each) for each in blocks])
            self.assertNotEqual(sorted(self.drawn("before", "size")), sorted(self.drawn("after", "size")))
            self.assertGreater(len(set(self.drawn("after", "source"))), 2)
        self.assertIn("counts are carried over", self.text("#order-after"))
        self.assertAlmostEqual(number_in(self.drawn("after", "runs")[0]), 600, delta=10)

    def test_the_plan_has_the_baselines_lines(self) -> None:
        self.show("edited", "next.html")
        before, after = (dict(zip(self.drawn(side, "id"), self.drawn(side, "source"))) for side in ["before", "after"])
        self.assertEqual(before, after)
        self.assertRegex(after["#0"], r"^program\.cpp:\d+$")

    def test_a_removed_function_is_not_drawn_as_if_it_were_there(self) -> None:
        self.show("removed")
        self.assertIn("no such function", self.text("#order-after"))
        self.assertEqual([bool(each) for each in self.each(".map .chosen-cells", "node.getAttribute('d')")], [True, False])

    def test_arcs_add_up_to_the_taken_branches(self) -> None:
        self.open()
        self.wait_until(lambda: self.each("#order-before path") and self.each("#order-after path"))
        before, after = (
            sum(number_in(each.split(": ")[1]) for each in self.each(f"#order-{side} .taken title"))
            for side in ["before", "after"])
        self.assertEqual(before - after, number_in(self.column("saved")[PICK]))

    def test_nothing_is_cut_off_on_a_phone(self) -> None:
        self.resize(360, 740)
        for symbol in [HOSTILE, "edited"]:
            self.show(symbol)
            self.assertTrue(self.is_in_view("#detail h2"))
            self.assertEqual(self.cut_off(), [])

    def test_both_colour_schemes_are_readable(self) -> None:
        self.open()
        for scheme in ["light", "dark"]:
            self.prefer(scheme)
            papers = set(self.each("body, .card, [aria-current=true]", "getComputedStyle(node).backgroundColor"))
            inks = set(self.each("h1, a, .quiet, .status, .better, .block, .fold", "getComputedStyle(node).color"))
            for paper in papers:
                self.assertEqual(contrast(paper, "rgb(0, 0, 0)") < 2, scheme == "dark")
                for ink in inks:
                    self.assertGreater(contrast(paper, ink), 4.5, (ink, paper))

    def test_symbols_and_paths_stay_text(self) -> None:
        self.show(HOSTILE)
        self.assertEqual(self.open_function(), HOSTILE)
        self.assertIn(HOSTILE, self.names())
        self.assertEqual(self.each("img"), [])
        self.search("other twin")
        self.press(Keys.ENTER)
        self.assertEqual(self.drawn("after", "source"), ["other <b>.c:3"])

    def test_what_a_guide_inlined_and_promoted(self) -> None:
        self.open()
        self.assertEqual(self.text("#guide-totals, #inlined, #promoted"), "")
        self.open("guided.html")
        self.click("1 function", "#guide-totals > :nth-child(2)")
        self.assertEqual(self.names(), ["main"])
        self.click("main", "#rows")
        self.assertEqual(self.text("#promoted .callee").split("\n")[:2], ["19.8K×", "usual(unsigned int)"])
        self.assertEqual(self.text("#inlined .callee").split("\n"), ["20K×", "mix(unsigned int)"])
        self.click("usual(unsigned int)", "#promoted")
        self.assertEqual((self.open_function(), self.focused()), ("usual(unsigned int)", "detail"))
