"""Moving about the pages that page.test wrote: the keyboard, the mouse, addresses and the history."""

# Much of Selenium has no annotations.
# mypy: allow-untyped-calls

from browser import BrowserTest, number_in
from page_tests import PICK
from selenium.webdriver import ActionChains, Keys

NARROW_WINDOWS = [(360, 640), (900, 500)]


class NavigationTest(BrowserTest):
    def state(self) -> tuple[str, str, list[str]]:
        """The open function, the search, and the heading of the sorted column."""
        return self.open_function(), self.each("#search", "node.value")[0], self.each("th:not([aria-sort=none])[aria-sort]")

    def test_back_keeps_the_sort_and_the_search(self) -> None:
        self.open()
        self.click("Blocks", "#columns")
        self.search("sk")
        listed = self.search("skipped")
        self.click("slow", "#rows")
        self.click("slow", "#rows")
        self.click("removed", "#rows")
        self.search("nothing at all")
        for function in ["removed", "slow", PICK]:
            self.travel(-1)
            self.assertEqual((self.state(), self.names()), ((function, "skipped", ["Blocks"]), listed))
        self.travel(-1)
        self.assertEqual(self.state(), (PICK, "", ["Share"]))
        self.travel(2)
        self.assertEqual(self.each("#rows [aria-current=true] a"), ["slow"])

    def test_a_copied_address_gives_the_same_list(self) -> None:
        self.open()
        for title in self.each("#columns th"):
            for _ in range(2):
                self.click(title, "#columns")
                seen = self.names(), self.each("#columns th", "node.ariaSort"), self.text("#matches")
                self.open(fragment=self.fragment())
                self.assertEqual(
                    (self.names(), self.each("#columns th", "node.ariaSort"), self.text("#matches")), seen, title)
                self.assertEqual(self.each("#list", "node.scrollTop"), [0], title)

    def test_a_typed_sort_is_that_of_a_click(self) -> None:
        for sort, is_largest_first in [("saved", True), ("-saved", True), ("+saved", False), ("%2Bsaved", False)]:
            self.open(fragment=f"sort={sort}")
            saved = [number_in(each) for each in self.each("#rows .column-saved")]
            self.assertEqual(saved, sorted(saved, reverse=is_largest_first), sort)
            self.assertEqual(self.names()[0] == PICK, is_largest_first, sort)

    def test_the_arrows_go_through_every_row(self) -> None:
        self.open()
        everything = self.names()
        self.click("›", "#pager")
        everything += self.names()
        self.assertGreater(len(everything), 120)
        self.open()
        self.script("window.visited = []; document.getElementById('rows')"
                    ".addEventListener('focusin', (event) => visited.push(event.target.textContent))")
        self.press("/")
        self.find("#search").send_keys(Keys.ARROW_DOWN * (len(everything) + 2))
        self.assertEqual(self.script("return visited"), everything)
        for keys, rank in [(Keys.PAGE_UP * 3, -31), (Keys.HOME, 0), (Keys.END, -1), (Keys.PAGE_UP * 4, -41),
                           (Keys.HOME + Keys.PAGE_DOWN * 10, 100), (Keys.ARROW_UP, 99)]:
            self.press(keys)
            self.assertEqual(self.focused(), everything[rank])
            self.assertTrue(self.is_focus_in_view(), rank)

    def test_a_click_anywhere_in_a_row_opens_it(self) -> None:
        self.open()
        for row, column in enumerate(["share", "blocks", "saved", "taken", "status"], start=2):
            self.find(f"#rows tr:nth-child({row}) .column-{column}").click()
            self.assertEqual((self.open_function(), self.focused()), (self.names()[row - 1],) * 2)
        self.open("guided.html", "function=main")
        self.find("#promoted .callee .runs").click()
        self.assertEqual(self.open_function(), "usual(unsigned int)")

    def test_selecting_a_figure_opens_nothing(self) -> None:
        self.open()
        first, last = (self.find(f"#rows tr:nth-child(2) .column-{each}") for each in ["share", "status"])
        ActionChains(self.browser, duration=0).click_and_hold(first).move_to_element(last).release().perform()
        self.assertNotEqual(self.script("return getSelection().toString()"), "")
        self.assertEqual(self.open_function(), PICK)

    def test_the_focus_stays_in_view_in_a_narrow_window(self) -> None:
        ways_to_open = [
            ("#search", [Keys.ARROW_DOWN, Keys.ARROW_DOWN]),
            ("#search", [Keys.ARROW_DOWN, Keys.END]),
            ("#search", ["huge"]),
            ("#heat-after", [Keys.ARROW_RIGHT] * 6),
        ]
        for width, height in NARROW_WINDOWS:
            self.resize(width, height)
            for start, keys in ways_to_open:
                with self.subTest(width=width, start=start, keys=keys):
                    self.open()
                    self.find(start).send_keys(*keys)
                    origin = self.focused()
                    self.press(Keys.ENTER)
                    self.assertTrue(self.is_in_view("#detail h2"))
                    self.assertTrue(self.is_focus_in_view())
                    self.travel(-1)
                    self.assertEqual(self.focused(), origin)
                    self.assertTrue(self.is_focus_in_view())
                    self.travel(1)
                    self.assertTrue(self.is_in_view("#detail h2"))
                    self.assertTrue(self.is_focus_in_view())

    def test_links_that_scroll_take_the_focus_along(self) -> None:
        self.resize(*NARROW_WINDOWS[0])
        self.open()
        self.find("#verdicts a").send_keys(Keys.ENTER)
        self.assertEqual((self.focused(), self.is_focus_in_view()), ("search", True))
        self.travel(-1)
        self.assertEqual((self.focused(), self.is_focus_in_view()), (self.each("#verdicts a")[0], True))
        self.show("huge")
        self.find("#hottest button:last-child").send_keys(Keys.ENTER)
        self.assertEqual((self.each("#order-after :focus", "node.matches('.marked')"), self.is_focus_in_view()), ([True], True))

    def test_the_keyboard_alone(self) -> None:
        self.open()
        self.press("/", "skipped", Keys.ARROW_DOWN, Keys.ARROW_DOWN, Keys.ENTER)
        first, second = self.names()
        self.assertEqual((self.open_function(), self.focused()), (second, second))
        self.press(Keys.ARROW_UP, Keys.ENTER)
        self.assertEqual((self.open_function(), self.focused()), (first, first))
        self.travel(-3)
        self.assertEqual((self.open_function(), self.focused()), (PICK, "search"))

        self.press(Keys.TAB, Keys.TAB, Keys.ENTER, Keys.ENTER)
        self.assertEqual(self.focused(), "›")
        self.assertRegex(self.text("#matches"), "^101–")
        self.press(Keys.TAB, Keys.ENTER)
        self.assertEqual((self.focused(), self.fragment()), ("Function", "sort=name"))
        self.press("/", "huge", Keys.ENTER)
        self.assertEqual((self.open_function(), self.focused()), ("huge", "search"))
