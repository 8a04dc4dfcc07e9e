"""The pages that `--report` wrote in project.test. Sizes are checked against llvm-readelf."""

import re

from browser import BrowserTest, number_in, output_of
from selenium.webdriver import Keys

PROGRAMS = ["app", "libwork.so", "tool"]


def code_size(binary: str) -> int:
    sections = re.findall(r"PROGBITS +\w+ \w+ (\w+) \w+ +AX", output_of("llvm-readelf", "-SW", binary))
    return sum(int(size, 16) for size in sections)


def bytes_in(text: str) -> list[float]:
    """The sizes before and after."""
    return [number_in(each.replace(" k", "K")) for each in re.findall(r"[\d.]+ k?B", text)]


class ProjectTest(BrowserTest):
    def assert_is_size(self, shown: float, size: int) -> None:
        """The page gives three digits."""
        self.assertAlmostEqual(shown, size, delta=size / 199)

    def open_program(self) -> str:
        return self.text("#subject").split()[0]

    def test_it_opens_with_the_speed_and_the_sizes(self) -> None:
        self.open("project.html")
        self.assertEqual(self.each("#outcome > *", "node.id"), ["speed", "code-size", "loaded-size"])
        self.assertTrue(self.is_in_view("#speed h2"))
        self.assertEqual(self.each("#speed p"), ["1.250×, faster", "95% interval 1.250× to 1.250×, 6 paired rounds"])
        before, after = bytes_in(self.text("#code-size"))
        self.assert_is_size(after, sum(code_size(each) for each in PROGRAMS))
        self.assertGreater(bytes_in(self.text("#loaded-size"))[0], before)

    def test_a_loss_and_a_tie_are_no_gain(self) -> None:
        for page, verdict in [("guided.html", "0.800×, slower"), ("reused.html", "1.000×, within the noise")]:
            self.open(page)
            self.assertEqual((self.text("#speed .figure"), self.each("#speed .better")), (verdict, []))

    def test_a_guided_build_is_compared_with_the_plain_one(self) -> None:
        for page in ["guided.html", "reused.html"]:
            self.open(page)
            for shown, binary in zip(bytes_in(self.text("#code-size")), ["single/plain", "single/app"], strict=True):
                self.assert_is_size(shown, code_size(binary))
            self.assertIn("against the plain build", self.text("#code-size"))
            self.assertEqual(self.text("#programs:not([hidden])"), "")

    def test_without_training_there_are_sizes_and_no_speed(self) -> None:
        self.open("project.html")
        trained = self.text("#code-size")
        self.open("kept.html")
        self.assertEqual((self.each("#speed"), self.text("#code-size")), ([], trained))
        self.assertNotIn("model", self.text("body"))

    def test_each_program_has_its_own_functions(self) -> None:
        for page in ["project.html", "no-lto.html"]:
            self.open(page)
            self.assertCountEqual(self.each("#program-rows td:first-child"), PROGRAMS)
            for program, function, runs in [("tool", "shared", "3K×"), ("app", "shared", "9K×"), ("libwork.so", "work", "1×")]:
                self.click(program, "#programs")
                self.assertEqual((self.open_program(), self.each("#programs [aria-current=true] a")), (program, [program]))
                self.assertEqual(self.column("status")[function], "applied", (page, program))
                self.click(function, "#rows")
                self.assertEqual(self.drawn("after", "runs")[0], runs)
                self.assertEqual((len(self.each("#figures > *")), len(self.each("#maps svg"))), (4, 2))

    def test_addresses_and_back_keep_the_program(self) -> None:
        self.open("project.html", "program=app")
        listed = self.search("shared")
        self.press(Keys.ENTER)
        self.assertEqual(self.fragment(), "program=app&function=shared&search=shared")
        self.find(f"#program-rows tr:nth-child({self.each('#program-rows a').index('tool') + 1}) td:last-child").click()
        self.assertEqual((self.open_program(), self.fragment()), ("tool", "program=tool"))
        self.travel(-1)
        self.assertEqual((self.open_program(), self.open_function(), self.names()), ("app", "shared", listed))
        self.open("kept.html", "program=tool&function=shared")
        self.assertEqual((self.open_program(), self.drawn("after", "runs")[0]), ("tool", "3K×"))
        self.open("project.html", "program=gone&function=main")
        self.assertEqual(self.open_function(), "gone")
        self.assertIn("no profile of such a program", self.text("#detail"))

    def test_nothing_is_cut_off_on_a_phone(self) -> None:
        self.resize(360, 740)
        self.open("project.html")
        self.assertEqual(self.cut_off(), [])
