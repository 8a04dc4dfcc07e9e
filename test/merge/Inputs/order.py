import random
from collections import Counter

from support import MergeCase, bolt_yaml, function

FILES = [f"p{number}" for number in range(20)]


class Order(MergeCase):
    def check_any_way(self, draw):
        """Returns the one result of every order, grouping and thread count."""
        expected = self.merge("--jobs=1", *FILES)
        for jobs in 1, 2, 3, 8, 100:
            shuffled = draw.sample(FILES, len(FILES))
            self.assertEqual(self.merge(f"--jobs={jobs}", *shuffled), expected)
            cut = draw.randrange(1, 10)
            self.merge("-o", "part", *shuffled[:cut])
            self.merge("-o", "part", "part", *shuffled[cut:10])
            self.merge("-o", "rest", *shuffled[10:])
            self.assertEqual(self.merge("rest", "part"), expected)
        return expected

    def test_fdata(self):
        draw, counts, missed = random.Random(1), Counter(), Counter()
        places = [(name, at) for name in ["f", "f/1", "G", "f.cold"] for at in range(0, 300, 23)]
        for name in FILES:
            lines = []
            for _ in range(500):
                key = draw.choice(places) + draw.choice(places)
                count = draw.getrandbits(40)
                counts[key] += count
                missed[key] += count % 3
                lines.append("1 %s %x 1 %s %x %d %d\n" % (*key, count % 3, count))
            self.write(**{name: "".join(lines)})
        expected = "".join(
            "1 %s %x 1 %s %x %d %d\n" % (*key, missed[key], counts[key]) for key in sorted(counts)
        )
        self.assertEqual(self.check_any_way(draw), expected)

    def test_yaml(self):
        draw = random.Random(2)
        for name in FILES:
            functions = [
                function(
                    letter,
                    fid,
                    draw.randrange(1, 99),
                    calls=[(draw.randrange(9), draw.randrange(99)) for _ in range(3)],
                )
                for letter, fid in zip(draw.sample("abcdefgh", 4), draw.sample(range(1, 9), 4))
            ]
            header = {
                "binary_name": draw.choice(["app", "/srv/app"]),
                "profile_origin": draw.choice(["perf", "instrumentation", "''"]),
                "profile_events": draw.choice(["cycles", "''"]),
            }
            self.write(**{name: bolt_yaml(*functions, **header)})
        self.assertIn("'instrumentation; perf'", self.check_any_way(draw))

    def test_messages_come_in_the_order_of_the_inputs(self):
        self.write(**{name: "1 f 0 1 g 0 0 1\n" * (999 - 50 * n) + "1 f" for n, name in enumerate(FILES)})
        _, err = self.hotweave("merge", "--jobs=8", *FILES)
        self.assertEqual([line.split(":")[2].strip() for line in err.splitlines()[:-1]], FILES)

    def test_more_records_than_a_thread_keeps(self):
        lines = [f"1 f {n:x} 1 g 0 0 1\n" for n in range(1_100_000)]
        self.write(a="".join(lines))
        expected = "".join(lines).replace("1\n", "3\n")
        self.assertTrue(self.merge("--jobs=2", "a", "a", "a") == expected)
