#include "utils/hotweave/measure/Interval.h"
#include "gtest/gtest.h"
#include <numeric>

using namespace hotweave;

static std::tuple<double, double, double> ranksOf(unsigned Count) {
  std::vector<double> Falling(Count);
  std::iota(Falling.rbegin(), Falling.rend(), 1);
  Interval Found = medianOf(Falling);
  return {Found.Low, Found.Median, Found.High};
}

// The ranks at which a two-sided sign test has a level of at most 5%.
TEST(Interval, EndsAtTheSignTestsRanks) {
  EXPECT_EQ(ranksOf(MinRounds), std::tuple(1, 3.5, 6));
  EXPECT_EQ(ranksOf(9), std::tuple(2, 5, 8));
  EXPECT_EQ(ranksOf(15), std::tuple(4, 8, 12));
  EXPECT_EQ(ranksOf(100), std::tuple(40, 50.5, 61));
  EXPECT_EQ(ranksOf(MaxRounds), std::tuple(469, 500.5, 532));
}
