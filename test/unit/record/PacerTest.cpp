// Pacing, on made-up times.

#include "profile/record/trace/Pacer.h"
#include "profile/record/Quality.h"
#include "gtest/gtest.h"
#include <cmath>
#include <random>

using namespace hotweave;

namespace {

struct Pacing {
  double Paused = 0, Longest = 0, LastBurstAt = 0;
  unsigned Bursts = 0;
  /// Each burst weighs as much as the gap before it.
  EffectiveCount Effective;
  bool IsStarved = false;
};

/// A program that runs for \p Length seconds, whose bursts want 0.1 to 3 ms.
Pacing pace(const TraceSettings &Settings, double Length) {
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed)
  auto Chance = [&] { return Random() / 4294967296.0; };
  Pacer Pace(Settings);
  Pacing Result;
  for (double Ran = 0;;) {
    Seconds Gap = Pace.gap() * (0.5 + Chance());
    Ran += Gap.count();
    if (Ran > Length || Pace.allowedPause().count() <= 0)
      break;
    Pace.notePause(
        std::min(Seconds(1e-4 + 2.9e-3 * Chance()), Pace.allowedPause()));
    Pace.noteTurn(Gap);
    Result.LastBurstAt = Ran;
    ++Result.Bursts;
    Result.Effective.add(Gap.count());
  }
  Result.IsStarved = Pace.isStarved();
  Result.Paused = Pace.spent().count();
  Result.Longest = Pace.longestPause().count();
  return Result;
}

TEST(Pacer, UsesTheOverheadAndNoMore) {
  for (double Overhead : {0.01, 0.05, 0.4}) {
    Pacing Result = pace({Overhead, /*Tapers=*/false}, 1 / Overhead);
    EXPECT_LT(Result.Paused, 1.02);
    EXPECT_GT(Result.Paused, 0.8);
  }
}

TEST(Pacer, BoundsEachPause) {
  EXPECT_DOUBLE_EQ(pace({0.1, false, Seconds(0.001)}, 10).Longest, 0.001);
}

TraceSettings withBudget() {
  TraceSettings Settings;
  Settings.Budget = Seconds(10);
  return Settings;
}

TEST(Pacer, SpreadsTheBudgetOverALongRun) {
  Pacing Result = pace(withBudget(), 3600);
  EXPECT_LE(Result.Paused, 10);
  EXPECT_GT(Result.LastBurstAt, 3400);
}

TEST(Pacer, IsStarvedOnlyOnceALongerRunIsWorse) {
  Pacing Short = pace(withBudget(), 10), Long = pace(withBudget(), 120),
         Longer = pace(withBudget(), 240);
  EXPECT_FALSE(Short.IsStarved);
  EXPECT_TRUE(Long.IsStarved);
  EXPECT_LT(Longer.Effective.value(), Long.Effective.value());
}

TEST(Pacer, LearnsMoreFromALongerRun) {
  double Before = 0;
  for (double Length : {1, 10, 100, 1000, 10000}) {
    Pacing Result = pace({}, Length);
    EXPECT_GT(Result.Effective.value(), 2 * Before) << Length;
    EXPECT_LT(Result.Paused, 2.5 * std::sqrt(Length)) << Length;
    EXPECT_FALSE(Result.IsStarved) << Length;
    Before = Result.Effective.value();
  }
}

TEST(Pacer, LearnsSoonerFromARepetition) {
  constexpr double Length = 60;
  auto BurstsPerSecond = [](const TraceSettings &Settings) {
    Pacing Result = pace(Settings, Length);
    return Result.Effective.value() / (Length + Result.Paused);
  };
  EXPECT_GT(BurstsPerSecond(TraceSettings::forRepetition()),
            2.5 * BurstsPerSecond({}));
}

TEST(Pacer, GivesAShortRunManyBursts) { EXPECT_GT(pace({}, 0.2).Bursts, 150u); }

TEST(Pacer, BacksOffWhileOnlyOtherProgramsRun) {
  Pacer Pace({});
  Pace.notePause(Seconds(200e-6));
  Pace.noteTurn(Pace.gap());
  Seconds Dense = Pace.gap();
  for (int Turn = 0; Turn < 500; ++Turn)
    Pace.noteTurnElsewhere(Pace.gap());
  EXPECT_GT(Pace.gap(), 10 * Dense);
  Pace.notePause(Seconds(200e-6));
  Pace.noteTurn(Pace.gap());
  EXPECT_LT(Pace.gap(), 1.1 * Dense);
}

} // namespace
