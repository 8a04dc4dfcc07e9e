"""Paired ratios and their intervals."""

import random
import unittest
from unittest import mock

from dev.benchmarks import paired_statistics
from dev.benchmarks.paired_statistics import Estimate, share_of_gain, speedup


def noisy(seconds, draws, rounds=21, noise=0.03):
    return [seconds * draws.lognormvariate(0, noise) for _ in range(rounds)]


class SpeedupTest(unittest.TestCase):
    def test_drift_shared_by_a_round_cancels(self):
        drift = [1, 8, 2, 16, 4, 32]
        self.assertEqual(speedup([2 * t for t in drift], drift), Estimate(2, 2, 2))

    def test_is_the_median_of_ratios_not_the_ratio_of_medians(self):
        reference = [1, 2, 3, 4, 5, 6, 7]
        candidate = [2, 4, 6, 8, 1, 1, 1]
        self.assertEqual(speedup(reference, candidate).value, 0.5)

    def test_one_stalled_run_moves_nothing(self):
        self.assertEqual(speedup([3] * 21, [2] * 20 + [200]), Estimate(1.5, 1.5, 1.5))

    def test_interval_is_that_of_the_median(self):
        # A resampled median of 1..21 is at most 6 with probability 0.018, and
        # at most 7 with probability 0.056.
        self.assertEqual(speedup(range(1, 22), [1] * 21), Estimate(11, 7, 15))

    def test_interval_covers_the_true_ratio(self):
        draws = random.Random(1)
        with mock.patch.object(paired_statistics, "RESAMPLES", 400):
            found = [speedup(noisy(1.3, draws), noisy(1, draws)) for _ in range(200)]
        covered = sum(each.low <= 1.3 <= each.high for each in found)
        self.assertTrue(180 <= covered <= 198, covered)

    def test_repeats(self):
        draws = random.Random(2)
        times = noisy(2, draws), noisy(1, draws)
        self.assertEqual(speedup(*times), speedup(*times))

    def test_refuses_too_few_or_unpaired_rounds(self):
        self.assertRaisesRegex(ValueError, "at least 6", speedup, [1] * 5, [1] * 5)
        self.assertRaises(ValueError, speedup, [1] * 7, [1] * 6)


class ShareOfGainTest(unittest.TestCase):
    def test_compares_what_each_adds_to_one(self):
        share = share_of_gain([6] * 7, [3] * 7, [4] * 7)
        self.assertEqual(share, Estimate(0.5, 0.5, 0.5))

    def test_a_slow_down_is_negative(self):
        self.assertEqual(share_of_gain([6] * 7, [3] * 7, [8] * 7).value, -0.25)

    def test_rounds_are_resampled_together(self):
        draws = random.Random(3)
        baseline, best = noisy(2, draws), noisy(1, draws)
        self.assertEqual(share_of_gain(baseline, best, best), Estimate(1, 1, 1))

    def test_has_no_value_without_a_clear_gain(self):
        best = [0.9, 1.1, 0.9, 1.1, 0.9, 1.1, 0.9]
        self.assertIsNone(share_of_gain([1] * 7, best, [0.5] * 7))
