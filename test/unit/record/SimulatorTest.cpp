// The simulator against the processor itself. Every value that it takes for
// known must be the real one, though it starts with no vector register.

#include "test/unit/record/Lockstep.h"
#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"
#include <asm/perf_regs.h>
#include <cmath>
#include <random>

using namespace hotweave;

namespace {

volatile double Sink;
thread_local volatile long PerThread;

LockstepResult expectLockstep(void (*Body)(), unsigned FewestSteps) {
  LockstepResult Result = runInLockstep(Body);
  EXPECT_EQ(Result.FailedAt, 0u) << std::hex << Result.FailedAt;
  EXPECT_GE(Result.Steps, FewestSteps);
  return Result;
}

TEST(Lockstep, FollowsTheCLibrary) {
  auto Body = [] {
    static char Text[3000], Copy[3000];
    int Size = snprintf(Text, sizeof Text, "%ld %.9g %Lf", ++PerThread,
                        std::exp(Sink + 1.5), 1.0L / (Sink + 3));
    memset(Text + Size, 'x', 2500);
    memmove(Copy + 1, Text, strlen(Text) + 1);
    Sink =
        strtod(strchr(Copy + 1, ' '), nullptr) + (strcmp(Text, Copy + 1) != 0);
    Sink = Sink > 4 ? 0 : std::sin(Sink);
  };
  Body();
  expectLockstep(Body, 1000);
}

TEST(Lockstep, DecidesEveryCondition) {
  expectLockstep(
      [] {
        for (long Left : {0L, 1L, -1L, INT64_MIN, INT64_MAX})
          for (long Right : {0L, 3L, -1L})
            asm volatile(
                ".irp c, o,no,b,ae,e,ne,be,a,s,ns,p,np,l,ge,le,g,rcxz\n"
                "cmp %1, %0; j\\c 1f; adc %%rdx, %%rdx; 1:\n"
                ".endr"
                :
                : "r"(Left), "c"(Right)
                : "rdx");
      },
      15 * 17 * 2);
}

TEST(Lockstep, HandlesTheStackStringsAndPageEnds) {
  expectLockstep(
      [] {
        alignas(4096) static char Pages[8192];
        char *Start = Pages + 4093;
        asm volatile(R"(
          lea -128(%%rsp), %%rsp
          movabs $0x1122334455667788, %%rax
          mov %%rax, (%%rbx); mov 1(%%rbx), %%rdx; mov %%ah, %%dl
          lock xadd %%rdx, (%%rbx); lock cmpxchg %%ecx, (%%rbx)
          xchg %%rax, (%%rbx)
          mov %%rbx, %%rsi; lea 3(%%rbx), %%rdi; mov $40, %%ecx; rep movsb
          mov 33(%%rbx), %%rdx
          mov $5, %%ecx; rep stosq; stosw; movsl; mov -9(%%rdi), %%rdx
          push $-7; push (%%rsp); push %%rsp; pop %%rsp; pop %%rdx; pop %%rcx
          push %%rbp; mov %%rsp, %%rbp; and $-64, %%rsp; leave
          lea -1(%%rdx,%%rcx,8), %%esi; lea 1f(%%rip), %%rdi
          push %%rdi; call *(%%rsp); jmp 2f
          1: rep ret
          2: mov %%fs:0, %%rdx; lea 136(%%rsp), %%rsp
          xor %%edx, %%edx; div %%rsi; bswap %%rax; bt %%rcx, %%rax; setc %%dl
        )"
                     :
                     : "b"(Start)
                     : "rax", "rcx", "rdx", "rsi", "rdi", "memory");
      },
      35);
}

/// The text starts with values in XMM1 and XMM2 that the simulator has not
/// seen, since a refused instruction makes it forget every vector register.
#define STOPS_FOR_VALUES(Text)                                                 \
  expectLockstep(                                                              \
      [] {                                                                     \
        static char Space[128];                                                \
        asm volatile("mov $5, %%eax; cvtsi2sd %%eax, %%xmm1;"                  \
                     "pcmpeqd %%xmm2, %%xmm2; mov %%rbx, %%rdi; scasb;" Text   \
                     "; 1:"                                                    \
                     :                                                         \
                     : "b"(Space)                                              \
                     : "rax", "rcx", "rdi", "xmm1", "xmm2", "memory");         \
      },                                                                       \
      5)                                                                       \
      .StopsForValues

TEST(Lockstep, NeverBranchesOnAnUnknownValue) {
  EXPECT_EQ(STOPS_FOR_VALUES("ucomisd %%xmm1, %%xmm1; jp 1f; nop"), 1u);
  EXPECT_EQ(
      STOPS_FOR_VALUES("movq %%xmm1, %%rax; lea 1(%%rax), %%rcx; jrcxz 1f"),
      1u);
  EXPECT_EQ(STOPS_FOR_VALUES("movq %%xmm2, (%%rbx); cmpb $0, 7(%%rbx); je 1f"),
            1u);
  EXPECT_EQ(STOPS_FOR_VALUES("movq %%xmm2, %%rax; mov 1(%%rbx,%%rax), %%cl"),
            1u);
  EXPECT_EQ(STOPS_FOR_VALUES(
                "movq %%xmm2, %%rax; mov $0, %%al; test %%eax, %%eax; je 1f"),
            1u);
  EXPECT_EQ(STOPS_FOR_VALUES("ucomisd %%xmm1, %%xmm2; inc %%eax; jc 1f"), 1u);
  EXPECT_EQ(STOPS_FOR_VALUES("fldz; fld1; fcomip; fstp %%st; ja 1f"), 1u);
}

TEST(Lockstep, MakesNoStopForWhatItCanWorkOut) {
  EXPECT_EQ(STOPS_FOR_VALUES("addsd %%xmm1, %%xmm2; dec %%eax; jne 1f"), 0u);
  EXPECT_EQ(STOPS_FOR_VALUES("pxor %%xmm1, %%xmm1; movsd (%%rbx), %%xmm2; "
                             "ucomisd %%xmm1, %%xmm2; ja 1f"),
            0u);
  EXPECT_EQ(STOPS_FOR_VALUES("movq %%xmm2, (%%rbx); cmpb $0, 8(%%rbx); je 1f"),
            0u);
  EXPECT_EQ(
      STOPS_FOR_VALUES(
          "movq %%xmm2, (%%rbx); movq $0, (%%rbx); cmpb $0, (%%rbx); je 1f"),
      0u);
  EXPECT_EQ(STOPS_FOR_VALUES("ucomisd %%xmm1, %%xmm2; inc %%eax; jne 1f"), 0u);
}

TEST(Lockstep, KeepsTheUpperHalfUnknownAfterAnSseInstruction) {
  if (!__builtin_cpu_supports("avx2"))
    GTEST_SKIP() << "this processor has no AVX2";
  EXPECT_EQ(
      STOPS_FOR_VALUES("pxor %%xmm1, %%xmm1; vptest %%ymm1, %%ymm1; je 1f"),
      1u);
  EXPECT_EQ(STOPS_FOR_VALUES(
                "vpxor %%xmm1, %%xmm1, %%xmm1; vptest %%ymm1, %%ymm1; je 1f"),
            0u);
  EXPECT_EQ(STOPS_FOR_VALUES("vzeroupper; ptest %%xmm2, %%xmm2; je 1f"), 1u);
}

TEST(Lockstep, LearnsTheThreadPointerFromTheProgram) {
  LockstepResult Result = runInLockstep(
      [] {
        asm volatile(".rept 5; mov %%fs:0, %%rax; mov %%fs:40, %%rax; .endr" ::
                         : "rax");
      },
      /*KnowsThreadPointer=*/false);
  EXPECT_EQ(Result.FailedAt, 0u);
  EXPECT_EQ(Result.StopsForThread, 1u);
}

/// Simulation alone, of code that must not really run.
class Simulation : public testing::Test {
protected:
  void SetUp() override { Memory.reset(fetchOwnPage); }

  Registers pointingAtStack(const void *Code) {
    Registers State = registersAt(Code, &Stack[Stack.size() / 2]);
    for (int Name :
         {PERF_REG_X86_AX, PERF_REG_X86_BX, PERF_REG_X86_SI, PERF_REG_X86_DI})
      State.Values[Name] = State.position().Stack;
    State.Values[PERF_REG_X86_CX] = 3;
    return State;
  }

  Simulator::StepResult simulateToObstacle(const void *Code) {
    Processor->load(pointingAtStack(Code), 0);
    for (;;) {
      uint8_t Window[Simulator::WindowSize] = {};
      Memory.read(Processor->address(), Window, sizeof Window);
      if (Simulator::StepResult Result = Processor->step(Window);
          Result >= Simulator::NeedsValue)
        return Result;
    }
  }

  std::vector<uint8_t> Stack = std::vector<uint8_t>(1 << 14);
  MemoryImage Memory;
  std::unique_ptr<Simulator> Processor =
      llvm::cantFail(Simulator::create(Memory));
};

/// Assembles the text as data, and simulates it.
#define OUTCOME_OF(Text)                                                       \
  simulateToObstacle([] {                                                      \
    const void *Code = nullptr;                                                \
    asm("lea 9f(%%rip), %0; .pushsection .rodata; 9:" Text                     \
        "; ud2; .zero 16; .popsection"                                         \
        : "=r"(Code));                                                         \
    return Code;                                                               \
  }())

TEST_F(Simulation, WritesOnlyToItsCopy) {
  ASSERT_EQ(OUTCOME_OF("movb $7, (%%rsp); syscall"), Simulator::NeedsThread);
  uint8_t &Real = Stack[Stack.size() / 2], Copy = 0;
  Memory.read(reinterpret_cast<uintptr_t>(&Real), &Copy, 1);
  EXPECT_EQ(Copy, 7);
  EXPECT_EQ(Real, 0);
}

TEST_F(Simulation, TakesAnAbsentPageForUnknown) {
  Memory.reset([&](uint64_t Address, uint8_t *To) {
    bool IsStack =
        Address - reinterpret_cast<uintptr_t>(Stack.data()) < Stack.size();
    return IsStack ? MemoryImage::Unknown : fetchOwnPage(Address, To);
  });
  EXPECT_EQ(OUTCOME_OF("cmpb $0, (%%rsp); je 1f; 1: syscall"),
            Simulator::NeedsValue);
  EXPECT_EQ(OUTCOME_OF("ret"), Simulator::NeedsValue);
  EXPECT_EQ(OUTCOME_OF("push $0; cmpb $0, (%%rsp); je 1f; 1: syscall"),
            Simulator::NeedsThread);
}

/// A burst that saw torn memory may jump into anything.
TEST_F(Simulation, SurvivesArbitraryBytes) {
  const std::string Openings[] = {
      "",         "\x48",         "\x66",     "\x67", "\x0f",
      "\xf3\x0f", "\x66\x0f\x38", "\x0f\x01", "\xc5", "\xc4\xe2",
      "\x62\xf1", "\x62\xf4",     "\xd5",     "\x8f", "\xf0"};
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed)
  PerThread = 42;
  constexpr unsigned Rounds = 20000;
  unsigned Ran = 0;
  for (unsigned Round = 0; Round < Rounds; ++Round) {
    uint8_t Code[Simulator::WindowSize];
    std::generate(Code, std::end(Code), std::ref(Random));
    llvm::copy(Openings[Round % std::size(Openings)], Code);
    ASSERT_TRUE(Processor->load(pointingAtStack(Code), 0));
    Ran += Processor->step(Code) < Simulator::NeedsValue;
  }
  EXPECT_GT(Ran, Rounds / 10);
  EXPECT_EQ(PerThread, 42);
}

TEST_F(Simulation, IsStuckWhereTheThreadMayGoElsewhere) {
  for (Simulator::StepResult Result :
       {OUTCOME_OF("xor %%ecx, %%ecx; div %%ecx; syscall"),
        OUTCOME_OF("xor %%ecx, %%ecx; mov (%%rcx), %%eax; syscall"),
        OUTCOME_OF("int3; syscall"), OUTCOME_OF("int $0x80; syscall"),
        OUTCOME_OF("hlt; syscall"), OUTCOME_OF("1: loop 1b; syscall")})
    EXPECT_EQ(Result, Simulator::Stuck);
  EXPECT_EQ(OUTCOME_OF("mov $59, %%eax; syscall"), Simulator::Leaves);
}

TEST_F(Simulation, LeavesToTheThreadWhatItCannotContain) {
  for (Simulator::StepResult Result :
       {OUTCOME_OF("std"), OUTCOME_OF("pushfq"), OUTCOME_OF("wrfsbase %%rax"),
        OUTCOME_OF("mov %%ax, %%fs"), OUTCOME_OF("xlat"),
        OUTCOME_OF("maskmovdqu %%xmm0, %%xmm1"),
        OUTCOME_OF("bts %%rax, (%%rsp)"),
        OUTCOME_OF("vpgatherdd %%xmm0, (%%rsp,%%xmm1), %%xmm2"),
        OUTCOME_OF("mov %%gs:8, %%rax"), OUTCOME_OF("scasb")})
    EXPECT_EQ(Result, Simulator::NeedsThread);
  EXPECT_EQ(Processor->suspend()->Rendezvous.Address, Processor->address() + 1);
}

} // namespace
