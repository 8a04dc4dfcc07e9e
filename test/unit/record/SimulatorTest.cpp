// The simulator against the processor itself: a child is single-stepped, and
// every register must be what the simulator said.

#include "profile/record/trace/Processor.h"
#include "gtest/gtest.h"
#include <cmath>
#include <csignal>
#include <random>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace hotweave;

namespace {

volatile double Sink;
thread_local volatile long PerThread;

class SimulatorTest : public testing::Test {
protected:
  void SetUp() override {
    if (llvm::Error Cause = Simulator::create(Memory).moveInto(Processor))
      GTEST_SKIP() << llvm::toString(std::move(Cause));
    Child = fork();
    if (Child == 0)
      _exit(ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0);
    int Status = 0;
    waitpid(std::exchange(Child, 0), &Status, 0);
    if (Status != 0)
      GTEST_SKIP() << "ptrace is forbidden here";
  }

  void TearDown() override {
    if (Child > 0) {
      kill(Child, SIGKILL);
      waitpid(Child, nullptr, 0);
    }
  }

  /// Leaves the child stopped before \p Body, which ends in a system call.
  void start(void (*Body)()) {
    TearDown();
    Child = fork();
    if (Child == 0) {
      ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
      asm volatile("int3");
      Body();
      asm volatile("syscall" : : "a"(SYS_exit));
    }
    waitpid(Child, nullptr, 0);
    Memory.reset(Child, {});
    ASSERT_TRUE(Processor->load(Child, *Registers::read(Child)));
  }

  Simulator::Outcome simulateOne() {
    uint8_t Code[Simulator::WindowSize] = {};
    Memory.read(Processor->address(), Code, sizeof Code);
    return Processor->step(Code);
  }

  Simulator::Outcome simulateToEnd() {
    for (;;)
      if (Simulator::Outcome Result = simulateOne();
          Result == Simulator::AtSystemCall || Result == Simulator::Stuck)
        return Result;
  }

  void expectLockstep(void (*Body)(), unsigned FewestSteps) {
    start(Body);
    for (unsigned Steps = 0;; ++Steps) {
      uint64_t At = Processor->address();
      Simulator::Outcome Result = simulateOne();
      ASSERT_NE(Result, Simulator::Stuck) << std::hex << At;
      if (Result == Simulator::AtSystemCall) {
        EXPECT_EQ(Processor->pendingCall().Number, SYS_exit);
        EXPECT_GE(Steps, FewestSteps);
        return;
      }
      // LLVM decodes LOCK as an instruction of its own.
      if (uint8_t First = 0; Memory.read(At, &First, 1) && First == 0xf0 &&
                             Processor->address() == At + 1)
        simulateOne();
      std::optional<Registers> Real;
      do {
        ptrace(PTRACE_SINGLESTEP, Child, nullptr, nullptr);
        waitpid(Child, nullptr, 0);
        Real = Registers::read(Child);
      } while (Real && Real->Values.rip == At);
      ASSERT_TRUE(Real &&
                  Processor->fingerprint() == Processor->fingerprintOf(*Real))
          << std::hex << At;
    }
  }

  MemoryImage Memory;
  std::unique_ptr<Simulator> Processor;
  pid_t Child = 0;
};

TEST_F(SimulatorTest, FollowsTheCLibrary) {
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

TEST_F(SimulatorTest, DecidesEveryCondition) {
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

TEST_F(SimulatorTest, HandlesTheStackStringsAndPageEnds) {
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

TEST_F(SimulatorTest, LeavesTheThreadAsItWas) {
  Sink = 1;
  start([] { Sink = 2; });
  uint64_t Start = Processor->address();
  ASSERT_EQ(simulateToEnd(), Simulator::AtSystemCall);
  double Value = 0;
  Memory.read(reinterpret_cast<uintptr_t>(&Sink), &Value, sizeof Value);
  EXPECT_EQ(Value, 2);
  Memory.reset(Child, {});
  Memory.read(reinterpret_cast<uintptr_t>(&Sink), &Value, sizeof Value);
  EXPECT_EQ(Value, 1);
  EXPECT_EQ(Sink, 1);
  EXPECT_EQ(Registers::read(Child)->Values.rip, Start);
}

/// A burst that saw torn memory may jump into anything.
TEST_F(SimulatorTest, SurvivesArbitraryBytes) {
  const std::string Openings[] = {
      "",         "\x48",         "\x66",     "\x67", "\x0f",
      "\xf3\x0f", "\x66\x0f\x38", "\x0f\x01", "\xc5", "\xc4\xe2",
      "\x62\xf1", "\x62\xf4",     "\xd5",     "\x8f"};
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed)
  start([] {});
  Registers State = *Registers::read(Child);
  State.Values.rax = State.Values.rbx = State.Values.rsi = State.Values.rdi =
      State.Values.rsp;
  State.Values.rcx = 3;
  PerThread = 42;
  constexpr unsigned Rounds = 20000;
  unsigned Ran = 0;
  for (unsigned Round = 0; Round < Rounds; ++Round) {
    uint8_t Code[Simulator::WindowSize];
    std::generate(Code, std::end(Code), std::ref(Random));
    llvm::copy(Openings[Round % std::size(Openings)], Code);
    ASSERT_TRUE(Processor->load(Child, State));
    Ran += Processor->step(Code) != Simulator::Stuck;
  }
  EXPECT_GT(Ran, Rounds / 10);
  EXPECT_EQ(PerThread, 42);
}

#define STOPS_AT(Text)                                                         \
  start([] { asm volatile(Text); });                                           \
  EXPECT_EQ(simulateToEnd(), Simulator::Stuck) << (Text)

TEST_F(SimulatorTest, StopsAtFaultsAndAtWhatItCannotContain) {
  STOPS_AT("xor %ecx, %ecx; div %ecx");
  STOPS_AT("xor %ecx, %ecx; mov (%rcx), %eax");
  STOPS_AT("ud2");
  STOPS_AT("int3");
  STOPS_AT("int $0x80");
  STOPS_AT("hlt");
  STOPS_AT("std");
  STOPS_AT("pushfq");
  STOPS_AT("wrfsbase %rax");
  STOPS_AT("mov %ax, %fs");
  STOPS_AT("mov %rsp, %rbx; xlat");
  STOPS_AT("mov %rsp, %rdi; maskmovdqu %xmm0, %xmm1");
  STOPS_AT("mov %rsp, %rdi; scasb");
  STOPS_AT("bts %rax, (%rsp)");
  STOPS_AT("vpgatherdd %xmm0, (%rsp,%xmm1), %xmm2");
}

TEST_F(SimulatorTest, SaysWhereTheThreadGoesOnOnlyIfItWill) {
  STOPS_AT("pause; mov %rsp, %rdi; scasb");
  EXPECT_EQ(Processor->positionAfter().value_or(Position()).Address,
            Processor->address() + 1);
  STOPS_AT("int $0x80");
  EXPECT_FALSE(Processor->positionAfter());
  STOPS_AT("ud2");
  EXPECT_FALSE(Processor->positionAfter());
  STOPS_AT("1: loop 1b");
  EXPECT_FALSE(Processor->positionAfter());
}

} // namespace
