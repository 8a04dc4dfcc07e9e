"""What the pages that page.test wrote claim, for each kind of profile and each missing binary."""

import re

from browser import BrowserTest, number_in
from page_tests import PICK, PICK_SYMBOL


class ProfileTest(BrowserTest):
    def assert_all_numbers_are_sound(self) -> None:
        self.assertNotRegex(self.text("main"), r"NaN|∞|Infinity|undefined|null|\b0×")
        self.assertEqual([each for each in self.each("main [style], main [d]", "node.outerHTML") if "NaN" in each], [])

    def test_a_plan_claims_nothing(self) -> None:
        for page in ["plan.html", "next.html"]:
            self.show(PICK_SYMBOL, page)
            self.script("scrollTo(0, 0)")
            self.assertTrue(self.is_in_view("#plan b"))
            self.assertIn("plan", self.browser.title)
            self.assertEqual([each.startswith("would be ") for each in self.each("#figures .figure")], [True] * 4)
            self.assertEqual(self.text("#detail .totals").count("would be"), 2)
            self.assertNotRegex(self.text("body"), r"\b(Saved|After\n|New order|What took effect|applied|Speed)")
            self.assertEqual(set(self.each("#rows .column-status")), {"planned"})
            self.assertEqual(set(self.each("#figures .better", "getComputedStyle(node).color")),
                             set(self.each("h1", "getComputedStyle(node).color")))
        self.open("plan.html")
        self.assertIn("a model", self.text("#map-before"))
        self.assertIn("Cold part, to be moved", self.text("#order-after"))
        self.assertNotIn("Cold part", self.text("#order-before"))
        self.assertEqual(set(self.drawn("after", "source")), {""})
        self.assertIn("Density", self.each("#chains li")[0])

    def test_a_result_is_no_plan(self) -> None:
        self.open()
        self.assertNotRegex(self.text("body"), "would (be|save)|is a plan|model")
        self.assertRegex(self.text("#code-size"), "kB, against base$")

    def test_figures_against_a_modelled_baseline_say_so(self) -> None:
        self.open("no-baseline.html")
        self.assertEqual(["against a model" in each for each in self.each("#figures h2")], [False, False, True, True])
        self.assertIn("no plain build", self.text("#code-size"))
        self.assertNotRegex(self.text("#outcome"), "larger|smaller|no change")

    def test_a_block_that_never_ran_says_so(self) -> None:
        self.show(PICK_SYMBOL)
        for side in ["before", "after"]:
            self.assertEqual(set(self.each(f"#order-{side} .block.heat-0 .runs")), {"never ran"})
            self.assertNotIn("never ran", self.each(f"#order-{side} .block:not(.heat-0) .runs"))
        self.assert_all_numbers_are_sound()

    def test_a_stale_function(self) -> None:
        self.open()
        self.click("1 function", "#verdicts .totals")
        self.assertEqual(self.column("status"), {"edited": "stale"})
        self.click("edited", "#rows")
        self.assertRegex(self.text("#detail header"), r"stale: \w+")
        self.assertIn("counts are carried over", self.text("#order-after"))
        self.assertGreater(len(self.drawn("after", "id")), len(self.drawn("before", "id")))
        # Its IDs mean other blocks in the two builds, so none is marked in both.
        self.find("#order-after .block").click()
        self.assertEqual([len(self.each(f"#order-{side} .marked")) for side in ["before", "after"]], [0, 1])
        self.assert_all_numbers_are_sound()

    def test_functions_that_got_worse(self) -> None:
        self.open()
        self.assertEqual(self.text("#losses"), "")
        self.open("reversed.html")
        self.assertRegex(self.text("#figures .worse"), r"^[\d.K]+(% more|× as many)")
        self.find("#losses a").click()
        self.assertIn(PICK, self.names())
        self.assertEqual(number_in(self.text("#losses a")), len(self.names()))
        self.assertEqual(len(self.each("#rows .column-taken .worse")), len(self.names()))
        self.assertLess(max(number_in(each) for each in self.each("#rows .column-saved")), 0)
        self.assertRegex(self.text("#detail .totals"), r"Taken branches [\d.K]+(% more|× as many| more)")
        self.assert_all_numbers_are_sound()

    def test_a_thin_recording_and_an_ample_one(self) -> None:
        self.open("thin.html")
        self.assertRegex(self.text("#recording"), r"(?s)is thin.*\b4 independent bursts")
        self.assertTrue(self.is_in_view("#recording .doubtful"))
        self.open("ample.html")
        self.assertRegex(self.text("#recording"), r"(?s)is enough.*99\.8% of execution.*96% agreement.*5,000 independent")

    def test_counts_from_plain_samples_are_no_numbers_of_runs(self) -> None:
        self.show("edited", "sampled.html")
        self.assertRegex(self.text("#recording"), r"(?s)samples\. Counts on this page are estimates.*its counts alone")
        self.wait_until(lambda: self.each("#order-after path"))
        tips = self.each(".block:not(.heat-0) .runs", "node.title") + self.each(".edges title")
        self.assertEqual({"estimated from samples" in each for each in tips}, {True})
        self.assert_all_numbers_are_sound()

    def test_counts_past_2_to_the_53(self) -> None:
        for symbol, short in [(PICK_SYMBOL, "9.01e15"), ("slow", "1.84e19")]:
            self.show(symbol, "vast.html")
            self.assertEqual(self.drawn("after", "runs")[0], f"{short}×")
            self.assertEqual(self.each("#order-after .runs", "node.title")[0], f"about {short} times")
            self.assertIsNone(re.search(r"(,\d{3}){3}", self.text("main")))
            self.assert_all_numbers_are_sound()
        self.assertGreater(number_in(self.column("saved")[PICK]), 2**52)
        self.show("edited", "vast.html")
        self.assertEqual(self.each("#order-after .runs", "node.title")[0], "600 times")
        self.assertEqual(self.column("share")["edited"], "<0.01%")
        self.resize(360, 740)
        self.show(PICK_SYMBOL, "vast.html")
        self.assertEqual(self.cut_off(), [])
