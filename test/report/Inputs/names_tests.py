"""How the pages that names.test and rust.test wrote name functions, and tell them apart."""

from urllib.parse import urlencode

from browser import BrowserTest, number_in, output_of
from selenium.webdriver import Keys

INSERT = "containers::Table<…>::insert<int>(…)"
LONGEST_NAME = 60


def symbols_with(word: str, binary: str) -> list[str]:
    return [each for each in output_of("llvm-nm", "-j", binary).split() if word in each and not each.endswith(".cold")]


class NamesTest(BrowserTest):
    def assert_each_link_opens_its_own(self, page: str, name: str) -> None:
        """Two rows have `name`. Their hints differ, and each one's address opens that one."""
        self.open(page)
        rows = self.each("#rows tr", "[node.querySelector('a').textContent, node.querySelector('.quiet').textContent,"
                         "node.querySelector('a').hash.slice(1)]")
        links = {hint: link for shown, hint, link in rows if shown == name}
        self.assertEqual(len(links), 2, rows)
        for hint, link in links.items():
            self.open(page, link)
            self.assertEqual(self.open_function(), name)
            self.assertEqual(self.each("#rows [aria-current=true] .column-name .quiet"), [hint])
            self.assertIn(hint, self.text("#detail header"))


class CxxNamesTest(NamesTest):
    def setUp(self) -> None:
        super().setUp()
        [self.symbol] = [each for each in symbols_with("insert", "base") if "Apple" in each]
        self.whole = output_of("llvm-cxxfilt", self.symbol).strip()
        self.assertGreater(len(self.whole), 300)

    def test_rows_headings_and_callees_are_short(self) -> None:
        self.show(self.symbol)
        self.assertEqual(self.open_function(), INSERT)
        self.assertEqual(self.each("#inlined .name"), ["containers::Table<…>::touch(…)"])
        self.assertLess(max(len(each) for each in self.names()), LONGEST_NAME)
        self.assertNotIn(self.whole, self.text("body"))

    def test_tips_are_short(self) -> None:
        self.open()
        [idle] = symbols_with("neverCalled", "base")
        for side, binary in [("before", "base"), ("after", "fast")]:
            self.point_at(*self.place_on_map(side, binary, self.symbol))
            self.assertEqual(self.text(f"#map-{side} .tip b"), INSERT)
            self.assertIn("Apple", self.text(f"#map-{side} .tip"))
        self.point_at(*self.place_on_map("before", "base", idle))
        self.assertEqual(self.text("#map-before .tip"), "neverCalled<…>(…)\nNever ran")

    def test_the_whole_name_is_there_on_demand(self) -> None:
        self.resize(360, 740)
        self.show(self.symbol)
        self.assertEqual(self.each("#rows [aria-current=true] a", "node.title"), [self.whole])
        self.find("#whole-name summary").send_keys(Keys.ENTER)
        self.assertEqual(self.text("#whole-name p").split("\n"), [self.whole, self.symbol])
        self.assertEqual(self.cut_off(), [])

    def test_the_search_sees_what_is_folded(self) -> None:
        self.open()
        self.assertEqual(self.search("containers::pear insert"), [INSERT])
        self.assertIn("Pear", self.text("#rows .column-name"))
        self.assertEqual(self.search(INSERT), [INSERT, INSERT])

    def test_links_tell_lookalikes_apart(self) -> None:
        for name in [INSERT, "Shape::~Shape()", "step"]:
            self.assert_each_link_opens_its_own("page.html", name)


class NamesakesTest(NamesTest):
    def test_each_has_its_own_heat(self) -> None:
        self.open()
        heat = {}
        for nth, source in enumerate(["left/part.c", "right/part.c"]):
            self.point_at(*self.place_on_map("before", "base", "step", nth))
            name, hint, share = self.text("#map-before .tip").split("\n")
            self.assertEqual((name, hint), ("step", source))
            heat[source] = number_in(share)
            self.point_at(*self.place_on_map("before", "base", "step", nth), click=True)
            self.assertEqual(self.fragment(), urlencode({"function": "step", "source": source}))
        self.assertGreater(heat["left/part.c"], 50 * heat["right/part.c"])

    def test_a_callee_links_to_the_one_in_its_file(self) -> None:
        for source, runs in [("left/part.c", "3K×"), ("right/part.c", "20×")]:
            self.open(fragment=urlencode({"function": "step", "source": source}))
            self.assertEqual(self.each("#inlined .runs"), [runs])
            self.click("mix", "#inlined")
            self.assertEqual(self.fragment(), urlencode({"function": "mix", "source": source}))

    def test_a_namesake_does_not_stand_in_for_one_that_is_gone(self) -> None:
        self.open("lost.html", "function=step&source=twin.c")
        self.assertIn("not in the binary", self.text("#detail header"))
        self.assertEqual(self.each("#map-after .chosen-cells", "node.getAttribute('d')"), [""])
        self.open("one.html", "function=step&source=twin.c")
        self.assertIn("no such function", self.text("#detail"))
        self.open("one.html", "function=step&source=lone.c")
        self.assertIn("lone.c", self.text("#detail header"))


class RustNamesTest(NamesTest):
    def test_both_manglings(self) -> None:
        for page, method, generic in [
            ("legacy.html", "<demo::shapes::Layered<T> as Area>::area", "demo::measure"),
            ("v0.html", "<demo::shapes::Layered<Option<…>> as Area>::area", "demo::measure<…>"),
        ]:
            self.open(page)
            self.assertIn("demo::main", self.names())
            self.assertNotRegex(" ".join(self.names()), r"\$|_ZN|_R[A-Z]|h[0-9a-f]{16}")
            self.assertEqual(self.search("as demo::shapes::area>::area"), [method, method])
            self.assert_each_link_opens_its_own(page, method)
            self.assert_each_link_opens_its_own(page, generic)
