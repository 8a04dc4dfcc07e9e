// Bursts over a piece of code in this process's own memory.

#include "profile/record/trace/Burst.h"
#include "test/unit/record/Lockstep.h"
#include "gtest/gtest.h"
#include <set>

using namespace hotweave;

// The first is a loop that never stops. The second passes the instruction after
// its system call three times before it makes the call.
asm(R"(
  .pushsection .rodata
Spin:
  inc %rax; test $3, %al; jnz Spin
  jmp Spin
CallAfterThreeRounds:
  mov $3, %ecx; jmp AfterCall
1: syscall
AfterCall:
  dec %ecx; jnz AfterCall
  jmp 1b
  .zero 16
  .popsection
)");
extern "C" const uint8_t Spin[], CallAfterThreeRounds[], AfterCall[];

namespace {

class BurstTest : public testing::Test {
protected:
  void SetUp() override {
    Map.Ranges.push_back({reinterpret_cast<uintptr_t>(Spin), 64});
    Memory.reset(fetchOwnPage);
  }

  std::optional<Burst::Stop> advance(Burst &Work, const void *Code) {
    uint64_t ThreadPointer = 0;
    return Work.advance(*Processor, Map, registersAt(Code, nullptr),
                        ThreadPointer, Clock::time_point::max());
  }
  uint64_t lengthWithSeed(uint64_t Seed) {
    Burst Work(Rules, 1, Seed);
    advance(Work, Spin);
    return Work.instructions();
  }

  CodeMap Map;
  Burst::Rules Rules{TraceSettings().MaxPause};
  MemoryImage Memory;
  std::unique_ptr<Simulator> Processor =
      llvm::cantFail(Simulator::create(Memory));
};

TEST_F(BurstTest, TakesItsRandomChoicesFromTheSeed) {
  std::set<uint64_t> Lengths;
  for (uint64_t Seed = 1; Seed < 30; ++Seed) {
    uint64_t Length = lengthWithSeed(Seed * 0x9e3779b9);
    EXPECT_EQ(lengthWithSeed(Seed * 0x9e3779b9), Length);
    Lengths.insert(Length);
  }
  EXPECT_GT(Lengths.size(), 2u);
}

TEST_F(BurstTest, IsShortWherePausesAre) {
  Burst::Rules ForShortPauses(Seconds(100e-6));
  Burst Work(ForShortPauses, 1, 1);
  advance(Work, Spin);
  EXPECT_NEAR(Work.instructions(), 2000, 1);
  Tally Counts;
  EXPECT_EQ(Work.addTo(Counts), 0);
}

TEST_F(BurstTest, CountsTheThreadsEarlierArrivalsAtAStop) {
  Burst Work(Rules, 1, 1);
  std::optional<Burst::Stop> Stop = advance(Work, CallAfterThreeRounds);
  ASSERT_TRUE(Stop);
  EXPECT_EQ(Stop->Address, reinterpret_cast<uintptr_t>(AfterCall));
  EXPECT_EQ(Stop->Arrivals, 4u);
  EXPECT_EQ(Work.missStop().Arrivals, 1u);
}

TEST_F(BurstTest, HandsBackTheWeightOfABurstThatWasCutShort) {
  Tally Counts;
  Burst Whole(Rules, 1, 1), Cut(Rules, 1, 1);
  advance(Whole, Spin);
  EXPECT_EQ(Whole.addTo(Counts), 0);
  advance(Cut, CallAfterThreeRounds);
  Cut.cutShort();
  EXPECT_EQ(Cut.addTo(Counts), 1);
}

TEST_F(BurstTest, ALapMeasuresTheTimeOfAnInstruction) {
  Registers Start = registersAt(Spin, nullptr);
  Processor->load(Start, 0);
  constexpr int Steps = 1000;
  for (int Step = 0; Step < Steps; ++Step)
    Processor->run(Map.Ranges.front(), 1);
  uint64_t Reached = *Processor->stateHash();

  Processor->load(Start, 0);
  Lap Timing(*Processor, Map, Start.position().Address,
             Clock::time_point::max());
  EXPECT_DOUBLE_EQ(Timing.finish(Reached, Seconds(Steps * 10e-9))->count(),
                   10e-9);
  // A state that was not foreseen means that the thread outran the simulation.
  EXPECT_EQ(Timing.finish(Reached + 1, Lap::Length), Seconds());
}

TEST(LoopSpeeds, WeightsDownOnlyALoopThatIsSlowInEveryLap) {
  auto WeightAfter = [](std::initializer_list<double> Nanoseconds) {
    LoopSpeeds Speeds;
    for (double Lap : Nanoseconds)
      Speeds.noteLap(TracedEdge(), Seconds(Lap * 1e-9));
    return Speeds.weightOf(TracedEdge());
  };
  EXPECT_NEAR(WeightAfter({12, 10.5, 11}), 1.0 / 30, 1e-6);
  EXPECT_NEAR(WeightAfter({12, 5, 10.5, 30, 11}), 1.0 / 30, 1e-6);
  EXPECT_EQ(WeightAfter({12, 10.5}), 1);
  EXPECT_EQ(WeightAfter({12, 0, 11}), 1);
  EXPECT_EQ(WeightAfter({3, 12, 40}), 1);
  // These laps disagree, as on a busy machine, but are too slow for accidents.
  EXPECT_NEAR(WeightAfter({29, 17.5, 19, 50, 122}), 1.0 / 50, 1e-6);
  EXPECT_EQ(WeightAfter({29, 1.8, 19, 50, 122}), 1);
}

} // namespace
