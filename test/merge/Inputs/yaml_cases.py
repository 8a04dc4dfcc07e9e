import re

from support import GOOD, MergeCase, bolt_yaml, function, squeeze

PROFILE = bolt_yaml()
PROBES = "        probes: [ { blx: 3, call: [ 4 ] } ]\n    inline_tree: [ { g: 0 }, { cs: 2 } ]\n"


def with_table(profile, guid):
    return profile.replace("...\n", f"pseudo_probe_desc:\n  gs: [ {guid} ]\n...\n")


def names(text):
    return re.findall(r"- name: +(\S+)", text)


class Sums(MergeCase):
    def test_whole_output(self):
        self.assertEqual(
            squeeze(self.merged(PROFILE, PROFILE)), squeeze(bolt_yaml(function(count=2)))
        )

    def test_call_site_with_two_targets(self):
        profile = bolt_yaml(function(calls=[(2, 3), (3, 4)]), function("g", 2), function("h", 3))
        self.assertIn(
            "[ { off: 0x4, fid: 2, cnt: 6 }, { off: 0x4, fid: 3, cnt: 8 } ]",
            self.merged(profile, profile),
        )

    def test_functions_are_renumbered(self):
        first = bolt_yaml(function("f", 7, calls=[(9, 1)]), function("g", 9))
        second = bolt_yaml(function("g", 7), function("f", 9, calls=[(7, 2)]))
        expected = bolt_yaml(function("f", 1, 2, calls=[(2, 3)]), function("g", 2, 2))
        self.assertEqual(squeeze(self.merged(first, second)), squeeze(expected))

    def test_unlisted_callee_gets_nobody_s_name(self):
        out = self.merged(bolt_yaml(function("f", 5, calls=[(1, 1)])))
        self.assertEqual(squeeze(out), squeeze(bolt_yaml(function("f", 2, calls=[(1, 1)]))))

    def test_versions_of_a_function_stay_apart(self):
        inputs = [PROFILE, bolt_yaml(function(hash="0xB"))]
        self.assertEqual(names(self.warned(inputs, "function 'f' has different")), ["f", "f"])

    def test_samples(self):
        text = bolt_yaml(
            function(extra="        events: 1500\n"),
            profile_flags="[ sample ]",
            profile_events="cycles",
        )
        out = squeeze(self.merged(text, text))
        self.assertIn("[ sample ] profile-origin: perf profile-events: cycles", out)
        self.assertIn("events: 3000", out)

    def test_weights_and_saturation(self):
        self.write(a=PROFILE)
        self.assertEqual(self.merge("--weighted-input=3,a"), self.merge("a", "a", "a"))
        out = self.warned([bolt_yaml(function(count=2**64 - 1)), PROFILE], "counts saturated")
        self.assertEqual(squeeze(out), squeeze(bolt_yaml(function(count=2**63 - 1))))

    def test_names_beyond_ascii(self):
        once = self.merged(bolt_yaml(function("'größe'")))
        twice = self.merged(once, bolt_yaml(function("größe")))
        self.assertEqual(names(twice), ['"gr\\xF6\\xDFe"'])

    def test_unused_keys_survive(self):
        text = with_table(bolt_yaml(function(extra=PROBES), new_key="{ a: 1 }"), "0xAB")
        out = squeeze(self.merged(text, PROFILE, text))
        for part in squeeze(PROBES), "new-key: { a: 1 }", "pseudo_probe_desc: { gs: [ 0xAB ] }":
            self.assertIn(part, out)


class Releases(MergeCase):
    def test_15_gets_the_documented_defaults(self):
        old = (
            "---\nheader:          \n  profile-version: 1\n  binary-name:     app\n"
            "  profile-flags:   [ lbr ]\nfunctions:       \n"
            "  - name:            'h/1(*2)'\n    fid: 3\n    hash: 0x00000000000000AB\n"
            "    exec: 1\n    nblocks: 1\n    blocks:          \n      - bid: 0\n"
            "        insns: 1\n        calls: [ { off: 0x00000004, fid: 0, cnt: \n"
            "                   36, mis: 29 } ]\n...\n"
        )
        out = squeeze(self.merged(old, old))
        self.assertIn(
            "binary-build-id: '<unknown>' profile-flags: [ lbr ] profile-origin: '' "
            "profile-events: '' dfs-order: true hash-func: std-hash",
            out,
        )
        self.assertIn("name: 'h/1(*2)'", out)
        self.assertIn("insns: 1 calls: [ { off: 0x4, fid: 0, cnt: 72, mis: 58 } ]", out)

    def test_19_probes(self):
        probes = "pseudo_probes: [ { guid: 0x1, id: 1, type: 0 } ] guid: 0x1"
        text = bolt_yaml(function(extra="        " + probes.replace("] ", "]\n    ") + "\n"))
        self.assertIn(probes, squeeze(self.merged(text, text)))

    def test_forms_of_the_clean_file(self):
        clean = self.merged(PROFILE)
        for text in [
            PROFILE.replace("lbr", "brstack"),
            PROFILE.replace("\n", "\r\n"),
            PROFILE.replace("\n", "\n\n"),
            PROFILE.removeprefix("---\n"),
            PROFILE.removeprefix("---\n").removesuffix("...\n"),
            PROFILE.rstrip(),
            PROFILE.replace("ab12", "AB12"),
            "\ufeff" + PROFILE,
            "# a comment\n" + PROFILE,
        ]:
            self.assertEqual(self.merged(text), clean)

    def test_layouts_that_bolt_does_not_write(self):
        parts = [function(name, fid, extra=PROBES) for fid, name in enumerate("fgh", 1)]
        clean = self.merged(bolt_yaml(*parts))
        for odd in [
            parts[1].replace("name: g", 'name: "\\x67" # a comment'),
            parts[1].replace("[ { bid: 1, cnt: 1 } ]", "\n        - bid: 1\n          cnt: 1"),
            parts[1].replace("    nblocks", "\n    nblocks"),
            parts[1].replace("exec: 1", "exec:\n      1"),
        ]:
            self.assertEqual(self.merged(bolt_yaml(parts[0], odd, parts[2])), clean)

    def test_joined_files(self):
        self.assertEqual(self.merged(PROFILE * 2), self.merged(PROFILE, PROFILE))


class Conflicts(MergeCase):
    def test_headers(self):
        for other, pattern in [
            ({"hash_func": "std-hash"}, "hash-func xxh3 but 'b' has hash-func std-hash"),
            ({"hash_func": None}, "hash-func xxh3 but 'b' has hash-func std-hash"),
            ({"dfs_order": "true"}, "dfs-order false but 'b' has dfs-order true"),
            ({"binary_build_id": "cd34"}, "build ID ab12 but 'b' has build ID cd34"),
            ({"profile_flags": "[ sample ]"}, "branch records but 'b' has no_lbr .*\\.hwp"),
        ]:
            self.refused([PROFILE, bolt_yaml(**other)], "'a' has " + pattern)

    def test_builds_when_asked(self):
        other = bolt_yaml(binary_build_id="cd34")
        out = self.merged(other, PROFILE, options=["--allow-mixed-builds"])
        self.assertEqual(out, self.merged(PROFILE, PROFILE))

    def test_unknown_build_goes_with_any(self):
        out = self.merged(bolt_yaml(binary_build_id="'<unknown>'"), PROFILE)
        self.assertEqual(out, self.merged(PROFILE, PROFILE))

    def test_events(self):
        for flags in "[ lbr ]", "[ sample ]":
            inputs = [bolt_yaml(profile_flags=flags, profile_events=e) for e in "xy"]
            self.refused(inputs, "'a' has the event x but 'b' has the event y")
            out = self.merged(*inputs, options=["--allow-mixed-events"])
            self.assertIn("profile-events: 'x y'", squeeze(out))

    def test_blocks(self):
        other = PROFILE.replace("insns: 3", "insns: 4")
        self.refused([PROFILE, other], "'insns' of block 0 in function 'f' differs", ["-j1"])

    def test_unused_keys(self):
        inputs = [with_table(PROFILE, guid) for guid in (1, 2)]
        self.refused(inputs, "'pseudo_probe_desc' differs between 'a' and 'b'", ["-j1"])

    def test_with_fdata(self):
        self.refused([PROFILE, GOOD], "'a' has YAML but 'b' has fdata.*--binary")
        self.refused([GOOD, PROFILE], "'a' has fdata but 'b' has YAML.*--binary")


class Damage(MergeCase):
    def around(self, middle):
        return bolt_yaml(function("f", 1), middle, function("h", 3))

    def test_one_function(self):
        sound = function("g", 2)
        for broken, line, cause in [
            (sound.replace("exec: 1", "exec: -1"), 25, "'exec' is '-1'"),
            (sound.replace("    fid: 2\n", ""), 22, "'fid' is missing"),
            (sound + "    fid: 4\n", 32, "'fid' is repeated"),
            (sound.replace("insns: 3", "insns: 3: 4"), 29, "lines 22 to 31 are left out"),
        ]:
            out = self.damaged(self.around(broken), line, cause, 1, PROFILE)
            self.assertEqual(names(out), ["f", "h"])

    def test_edge_to_no_block(self):
        text = self.around(function("g", 2).replace("bid: 1", "bid: 2"))
        out = self.damaged(text, 31, "'bid' is 2 but 'nblocks' is 2", 1, PROFILE)
        self.assertEqual((names(out), out.count("succ:")), (["f", "g", "h"], 2))

    def test_open_quote_owns_up_to_all_that_it_swallows(self):
        text = self.around(function("'g", 2))
        out = self.damaged(text, 42, "lines 22 to 42 are left out", 1, PROFILE)
        self.assertEqual(names(out), ["f"])

    def test_text_before_the_profile(self):
        out = self.damaged("```yaml\n" + self.around(""), 1, "invalid YAML", 1, PROFILE)
        self.assertEqual(names(out), ["f", "h"])

    def test_bad_header(self):
        text = bolt_yaml(function("g"), hash_func="md5")
        self.assertEqual(names(self.damaged(text, 3, "'hash-func'", 2, PROFILE)), ["f"])
