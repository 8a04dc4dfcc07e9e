// The ledger, on made-up records.

#include "profile/record/trace/Ledger.h"
#include "gtest/gtest.h"

using namespace hotweave;

namespace {

constexpr pid_t Process = 10, Busy = 11, Light = 12;

Clock::time_point at(int64_t Microseconds) {
  return Clock::time_point(std::chrono::microseconds(Microseconds));
}

class LedgerTest : public testing::Test {
protected:
  void note(size_t Cpu, RingRecord::Kind What, pid_t Thread, int64_t Time) {
    ThreadSample Taken{0, Process, Thread, at(Time)};
    Threads.note(Cpu, {What, Process, Thread, at(Time), &Taken});
  }
  void run(pid_t Thread, int64_t From, int64_t To) {
    note(0, RingRecord::SwitchedIn, Thread, From);
    note(0, RingRecord::WentToSleep, Thread, To);
  }
  ThreadSample sampleThen(RingRecord::Kind Switch, int64_t Delay) {
    note(0, RingRecord::Sampled, Busy, 1000);
    note(0, Switch, Busy, 1000 + Delay);
    return Threads.takeSamples(0).back();
  }
  std::optional<Pick> drawAt(int64_t Time) {
    Threads.endRound(at(Time));
    return Threads.draw([](pid_t) { return true; }, Random);
  }

  Ledger Threads{2};
  std::mt19937_64 Random{1}; // NOLINT(bugprone-random-generator-seed)
};

TEST_F(LedgerTest, AThreadIsStillUntilItRunsOnAnyProcessor) {
  ThreadSample Taken = sampleThen(RingRecord::Preempted, 5);
  note(1, RingRecord::SwitchedIn, Light, 1010);
  EXPECT_TRUE(Threads.isStill(Taken));
  note(1, RingRecord::SwitchedIn, Busy, 1100);
  EXPECT_FALSE(Threads.isStill(Taken));
}

TEST_F(LedgerTest, AThreadThatRanOnAfterItsSampleIsNotStill) {
  EXPECT_FALSE(Threads.isStill(sampleThen(RingRecord::Preempted, 500)));
  EXPECT_FALSE(Threads.isStill(sampleThen(RingRecord::WentToSleep, 5)));
}

TEST_F(LedgerTest, LostRecordsLeaveNothingCertain) {
  ThreadSample Taken = sampleThen(RingRecord::Preempted, 5);
  std::shared_ptr<ProcessFacts> Facts = Threads.factsOf(Process);
  note(1, RingRecord::Overflowed, 0, 1100);
  EXPECT_FALSE(Threads.isStill(Taken));
  EXPECT_NE(Threads.factsOf(Process), Facts);
}

TEST_F(LedgerTest, FactsLastUntilTheCodeChanges) {
  std::shared_ptr<ProcessFacts> Facts = Threads.factsOf(Process);
  run(Busy, 0, 100);
  EXPECT_EQ(Threads.factsOf(Process), Facts);
  note(0, RingRecord::CodeChanged, Busy, 200);
  EXPECT_NE(Threads.factsOf(Process), Facts);
}

TEST_F(LedgerTest, RepeatedRecordsCountOnce) {
  for (auto [What, Time] :
       {std::pair(RingRecord::SwitchedIn, 0), {RingRecord::Preempted, 100}})
    for (int Copy = 0; Copy < 2; ++Copy)
      note(0, What, Busy, Time);
  EXPECT_DOUBLE_EQ(Threads.ran(Busy).count(), 100e-6);
}

TEST_F(LedgerTest, DrawsInProportionToProcessorTime) {
  constexpr int64_t Rounds = 2000, Length = 1000;
  unsigned Wins = 0;
  for (int64_t Start = 0; Start < Rounds * Length; Start += Length) {
    run(Busy, Start, Start + 300);
    run(Light, Start + 300, Start + 400);
    std::optional<Pick> Picked = drawAt(Start + Length);
    ASSERT_TRUE(Picked);
    ASSERT_NEAR(Picked->Weight.count(), 400e-6, 1e-9);
    Wins += Picked->Thread == Busy;
  }
  EXPECT_NEAR(Wins, 0.75 * Rounds, 0.04 * Rounds);
  EXPECT_FALSE(drawAt((Rounds + 1) * Length));
}

TEST_F(LedgerTest, AYoungThreadStandsForThoseThatCameAndWent) {
  Threads.beginRound(at(0), at(950));
  for (pid_t Thread = 100; Thread < 110; ++Thread) {
    int64_t Start = (Thread - 100) * 100;
    note(0, RingRecord::Started, Thread, Start);
    note(0, RingRecord::SwitchedIn, Thread, Start);
    if (Thread < 109)
      note(0, RingRecord::Ended, Thread, Start + 99);
  }
  std::optional<Pick> Picked = drawAt(960);
  ASSERT_TRUE(Picked);
  EXPECT_EQ(Picked->Thread, 109);
  EXPECT_NEAR(Picked->Weight.count(), 960e-6, 1e-9);
}

TEST_F(LedgerTest, EachPartOfTheFirstCensusSharesTheProcessorsAnew) {
  std::vector<CensusEntry> Entries;
  for (int64_t Start : {0, 1000, 2000}) {
    for (int Number = 0; Number < 5; ++Number)
      Entries.push_back({{Process, pid_t(100 + Entries.size()), true},
                         Seconds(1),
                         1,
                         at(Start)});
    Threads.noteCensus(Entries, at(Start + 1));
    Threads.beginRound(at(Start), at(Start + 1000));
    std::optional<Pick> Picked = drawAt(Start + 1000);
    ASSERT_TRUE(Picked);
    EXPECT_NEAR(Picked->Weight.count(), 2 * 1000e-6, 1e-9);
  }
}

TEST_F(LedgerTest, ACensusGivesRatesForTheRoundsUntilTheNext) {
  auto Count = [&](double BusyRan, double LightRan, int64_t Time) {
    Threads.noteCensus({{{Process, Busy}, Seconds(BusyRan), 1, at(Time)},
                        {{Process, Light}, Seconds(LightRan), 1, at(Time)}},
                       at(Time));
  };
  Count(5, 7, 0);
  Count(5.3, 7, 1000000);
  for (int64_t Start = 1000000; Start < 1005000; Start += 1000) {
    Threads.beginRound(at(Start), at(Start + 1000));
    std::optional<Pick> Picked = drawAt(Start + 1000);
    ASSERT_TRUE(Picked);
    EXPECT_EQ(Picked->Thread, Busy);
    EXPECT_NEAR(Picked->Weight.count(), 300e-6, 1e-9);
  }
  Threads.noteCensus({}, at(2000000));
  EXPECT_FALSE(Threads.isAlive(Busy));
}

} // namespace
