import unittest

from dev.benchmarks.cluster_bench import makespan


class Makespan(unittest.TestCase):
    def test_each_job_takes_the_first_free_core(self) -> None:
        self.assertEqual(makespan([5, 3, 3, 1], 2), 6)
        self.assertEqual(makespan([1, 3, 3, 5], 2), 8)

    def test_the_longest_job_is_the_limit(self) -> None:
        self.assertEqual(makespan([5, 3, 3, 1], 1000), 5)
