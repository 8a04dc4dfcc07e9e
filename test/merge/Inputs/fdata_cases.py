from support import EDGE, GOOD, MergeCase

RECORD = f"{EDGE} 0 1234\n"
LARGEST = 2**63 - 1


class Sums(MergeCase):
    def test_mispredictions(self):
        for second in 1, 2:
            out = self.merged(f"{EDGE} 1 10\n", f"{EDGE} {second} 5\n")
            self.assertEqual(out, f"{EDGE} {1 + second} 15\n")

    def test_spellings_of_one_key(self):
        lines = [
            "1 f 1A 1 g 0 0 1\n",
            "1 f 1a 1 g 0 0 1\n",
            "1 f 01a 1 g 00 0 1\n",
            "1  f  1a  1 g 0  0  1\n",
            "  1\tf\t1a 1 g 0 0 1\n",
            "2 f 1a 2 g 0 0 1\n",
        ]
        self.assertEqual(self.merged(*lines), "1 f 1a 1 g 0 0 6\n")
        self.assertEqual(self.merged("".join(lines * 2)), "1 f 1a 1 g 0 0 12\n")

    def test_escapes(self):
        out = self.merged("1 a\\ b 0 1 c\\\\ 0 0 1\n", "1 \\a\\ b 0 1 c\\\\ 0 0 2\n")
        self.assertEqual(out, "1 a\\ b 0 1 c\\\\ 0 0 3\n")

    def test_memory_records_come_last(self):
        out = self.merged("4 a 0 3 [unknown] ff 2\n" + RECORD, "5 a 0 3 [unknown] FF 3\n")
        self.assertEqual(out, RECORD + "4 a 0 3 [unknown] ff 5\n")

    def test_saturation(self):
        for first, second in (2**64 - 1, 2), (LARGEST, 1):
            inputs = [f"{EDGE} {n} {n}\n" for n in (first, second)]
            out = self.warned(inputs, "counts saturated at 2\\^63 - 1")
            self.assertEqual(out, f"{EDGE} {LARGEST} {LARGEST}\n")
        out = self.merged(f"{EDGE} 0 {LARGEST - 1}\n", f"{EDGE} 0 1\n")
        self.assertEqual(out, f"{EDGE} 0 {LARGEST}\n")

    def test_weights(self):
        self.write(a=f"{EDGE} 1 10\n")
        self.assertEqual(self.merge("a", "--weighted-input=3,a"), f"{EDGE} 4 40\n")
        out, err = self.hotweave("merge", f"--weighted-input={2**63},a")
        self.assertEqual(out, f"{EDGE} {LARGEST} {LARGEST}\n")
        self.assertIn("saturated", err)
        for wrong in "0,a", "-1,a", "1.5,a", "a", "2,":
            _, err = self.hotweave("merge", f"--weighted-input={wrong}", status=2)
            self.assertIn("WEIGHT,FILE", err)


class Harmless(MergeCase):
    def test_forms_of_the_clean_file(self):
        for clean in GOOD + RECORD, "no_lbr cycles:u:\nboltedcollection\n1 f 0 1\n":
            for text in [
                clean.replace("\n", "\r\n"),
                "\n" + clean.replace("\n", "\n\n"),
                "\ufeff" + clean,
                clean.replace("\n", " \n"),
                clean.replace("no_lbr", "NO_LBR"),
            ]:
                self.assertEqual(self.merged(text), clean)
                self.hotweave("check", "a")


class Damage(MergeCase):
    def test_cut_last_line(self):
        for rest, missing in [
            ("1 fo", "offset"),
            ("1 f 30", "place kind"),
            (f"{EDGE} 0", "count"),
        ]:
            out = self.damaged(RECORD + rest, 2, f"cut off.* ends before.* {missing}", 1)
            self.assertEqual(out, GOOD + RECORD)

    def test_no_final_line_feed(self):
        for count in "12", "1234":
            out = self.damaged(f"{EDGE} 0 {count}", 1, "no line feed", 0)
            self.assertEqual(out, f"{GOOD}{EDGE} 0 {count}\n")

    def test_any_part_of_a_record_glued_to_a_whole_one(self):
        glued = "".join(RECORD[:size] + RECORD for size in range(1, len(RECORD)))
        out = self.damaged(glued + RECORD, 1, "", len(RECORD) - 1)
        self.assertEqual(out, GOOD + RECORD)

    def test_first_line_lost_its_start(self):
        for size in range(2, len(RECORD) - 1):
            self.assertEqual(self.damaged(RECORD[size:] + RECORD, 1, "", 1), GOOD + RECORD)

    def test_empty_file(self):
        for other in GOOD, "boltedcollection\n" + GOOD, "no_lbr cycles\n1 f 0 1\n":
            for text in "", "no_lbr instructions\n":
                self.assertEqual(self.damaged(text, 1, "no records", 0, other), other)

    def test_no_record_at_all(self):
        self.refused(["", "1 f"], "no input holds a record")

    def test_nul_tail(self):
        for size in 4096, 5 << 20:
            self.assertEqual(self.damaged(RECORD + "\0" * size, 2, "NUL", 0), GOOD + RECORD)

    def test_nuls_before_a_record(self):
        out = self.damaged("\0" * 9 + RECORD + RECORD, 1, "NUL", 1)
        self.assertEqual(out, GOOD + RECORD)

    def test_count_out_of_range(self):
        for count, cause in (2**64, "64-bit"), (-1, "'-1' is not a valid count"):
            out = self.damaged(f"{RECORD}{EDGE} 0 {count}\n", 2, cause, 1)
            self.assertEqual(out, GOOD + RECORD)

    def test_bare_carriage_returns(self):
        self.assertEqual(self.damaged((RECORD * 2).replace("\n", "\r"), 1, "bare CR", 1), GOOD)

    def test_lost_header(self):
        self.assertEqual(self.damaged("1 f 0 1\n", 1, "needs a 'no_lbr'", 1), GOOD)

    def test_foreign_files(self):
        for text, cause in (b"\x7fELF\2", "ELF"), (RECORD.encode("utf-16"), "UTF-16"):
            self.assertEqual(self.damaged(text, 1, cause, 0), GOOD)


class Headers(MergeCase):
    CYCLES = "no_lbr cycles\n1 f 0 1\n"
    INSTRUCTIONS = "no_lbr instructions\n1 f 0 1\n"

    def test_event_is_kept(self):
        summed = "no_lbr cycles\n1 f 0 2\n"
        self.assertEqual(self.merged(self.CYCLES, self.CYCLES), summed)
        self.assertEqual(self.merged(self.CYCLES * 2), summed)
        self.assertEqual(self.warned([self.CYCLES, "no_lbr\n1 f 0 1\n"], ".*unnamed"), summed)

    def test_different_events(self):
        inputs = [self.CYCLES, self.INSTRUCTIONS]
        self.refused(inputs, "'a' has the event cycles but 'b' has the event instructions")
        out = self.merged(*inputs, options=["--allow-mixed-events"])
        self.assertEqual(out, "no_lbr cycles instructions\n1 f 0 2\n")

    def test_samples_and_branches(self):
        self.refused([self.CYCLES, GOOD], "'a' has no_lbr .* 'b' has branch .*\\.hwp")

    def test_bolted_and_plain(self):
        self.refused(["boltedcollection\n" + GOOD, GOOD], "'a' has a 'bolted.* 'b' has no")

    def test_both_orders(self):
        out = self.merged(
            "boltedcollection\nno_lbr\n1 f 0 1\n", "no_lbr\nboltedcollection\n1 f 0 1\n"
        )
        self.assertEqual(out, "no_lbr\nboltedcollection\n1 f 0 2\n")

    def test_conflicts_within_joined_files(self):
        self.refused([self.CYCLES + self.INSTRUCTIONS], "a:3: .*joined")
        self.refused([GOOD + self.CYCLES], "a:2: .*joined")
        self.refused([GOOD + "boltedcollection\n" + GOOD], "a:2: .*joined")
