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

/// Each form that is interpreted, on values at the ends of each width's range.
/// The flags that it defines are copied to a register, where they are compared.
TEST(Lockstep, ComputesAsTheProcessorDoes) {
  expectLockstep(
      [] {
        static long Word;
        const long Pairs[][2] = {{0, 0},
                                 {-1, 1},
                                 {INT64_MAX, 1},
                                 {INT64_MIN, 0x7f},
                                 {0x1234567f7fff7f7f, 0x0f01},
                                 {0x180008080, -0x7ffffff1},
                                 {0x0f, 0x7edcba9880000000}};
        for (auto [Left, Right] : Pairs)
          asm volatile(R"(
            .macro try last, text:vararg
              mov %%rsi, %%rax; mov %%rsi, (%%rbx); \text
              mov (%%rbx), %%rcx; sets %%al; setz %%al; setc %%al; setp %%al
              \last
            .endm
            .macro forms op, a, d
              try "seto %%al", \op %%\d, %%\a
              try "seto %%al", \op $-3, %%\a
              try "seto %%al", \op (%%rbx), %%\d
              try "seto %%al", \op %%\d, (%%rbx)
              try "seto %%al", \op $0x71, (%%rbx)
            .endm
            .macro width s, a, d
              forms add\s, \a, \d; forms sub\s, \a, \d; forms cmp\s, \a, \d
              forms and\s, \a, \d; forms or\s, \a, \d; forms xor\s, \a, \d
              forms test\s, \a, \d
              try lahf, add\s %%\d, %%\a
              try "seto %%al", inc\s (%%rbx)
              try "seto %%al", dec\s %%\a
              try lahf, inc\s %%\a
              try lahf, dec\s (%%rbx)
              try lahf, mov\s %%\d, (%%rbx)
              try lahf, mov\s $-2, (%%rbx)
              try "seto %%al", xor\s %%\a, %%\a
            .endm
            mov %%rdi, %%rdx; width b, al, dl
            mov %%rdi, %%rdx; width w, ax, dx
            mov %%rdi, %%rdx; width l, eax, edx
            mov %%rdi, %%rdx; width q, rax, rdx
            .irp op, shl, shr, sar
              try "seto %%al", \op %%eax
              try nop, \op $31, %%eax
              try nop, \op $37, %%rax
              try nop, \op $32, %%eax
            .endr
            add $-0x12345, %%rax; cmp $0x80000000, %%eax; add %%dh, %%al
            movsbl %%sil, %%eax; movswq %%di, %%rax; movslq (%%rbx), %%rax
            movzbl %%sil, %%eax; movzwl %%di, %%eax; movzbl %%dh, %%eax
            mov $-5, %%rax; movabs $0x8000000180000002, %%rax
            cmp %%rsi, %%rdi; cmovl %%esi, %%eax; cmova (%%rbx), %%rax
            setle %%al; setb %%ah
            .purgem try; .purgem forms; .purgem width
          )"
                       :
                       : "S"(Left), "D"(Right), "b"(&Word)
                       : "rax", "rcx", "rdx", "memory");
      },
      7 * 4 * 41 * 7);
}

/// SSE instructions run on just their own registers, and AVX ones on all.
TEST(Lockstep, KeepsOneVectorStateForSseAndAvx) {
  if (!__builtin_cpu_supports("avx2"))
    GTEST_SKIP() << "this processor has no AVX2";
  LockstepResult Result = expectLockstep(
      [] {
        asm volatile(R"(
          mov $7, %%eax; vmovd %%eax, %%xmm9; vpbroadcastd %%xmm9, %%ymm2
          paddd %%xmm9, %%xmm2; vextracti128 $1, %%ymm2, %%xmm9
          vpmulld %%xmm2, %%xmm9, %%xmm9; movd %%xmm9, %%ecx; vzeroupper
          jrcxz 1f; 1:
        )" ::
                         : "rax", "rcx", "xmm2", "xmm9");
      },
      8);
  EXPECT_EQ(Result.StopsForValues, 0u);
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
  EXPECT_EQ(STOPS_FOR_VALUES("ucomisd %%xmm1, %%xmm2; seta %%cl; jrcxz 1f"),
            1u);
  EXPECT_EQ(
      STOPS_FOR_VALUES("ucomisd %%xmm1, %%xmm2; cmova %%eax, %%ecx; jrcxz 1f"),
      1u);
  EXPECT_EQ(STOPS_FOR_VALUES(
                "movq %%xmm2, %%rax; movsbl %%al, %%ecx; shl $3, %%ecx; js 1f"),
            1u);
  EXPECT_EQ(STOPS_FOR_VALUES(
                "movq %%xmm2, %%rax; add %%eax, (%%rbx); incl (%%rbx); js 1f"),
            1u);
  EXPECT_EQ(STOPS_FOR_VALUES("fldz; fld1; fcomip; fstp %%st; ja 1f"), 1u);
}

TEST(Lockstep, MakesNoStopForWhatItCanWorkOut) {
  EXPECT_EQ(STOPS_FOR_VALUES("movq %%xmm2, %%rcx; xor %%ecx, %%ecx; jrcxz 1f"),
            0u);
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
    for (;;)
      if (Simulator::StepResult Result = Processor->run(AllCode, 100).Ending;
          Result >= Simulator::NeedsValue)
        return Result;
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

TEST_F(Simulation, DecodesAFileOnceAndOtherCodeEveryTime) {
  constexpr uint8_t Nop = 0x90, Halt = 0xf4, Breakpoint = 0xcc;
  uint8_t Code[32] = {};
  auto Runs = [&](uint8_t First, uint64_t RegionSize, uint64_t File) {
    Code[0] = First;
    Processor->load(pointingAtStack(Code), 0);
    CodeRegion Region = {Processor->address(), RegionSize, File, 0, Code};
    return Processor->run(Region, 1).Instructions == 1;
  };
  EXPECT_TRUE(Runs(Nop, 0, 0));
  EXPECT_FALSE(Runs(Halt, 0, 0));
  EXPECT_FALSE(Runs(Breakpoint, sizeof Code, 1));
  EXPECT_TRUE(Runs(Nop, sizeof Code, 1));
  EXPECT_TRUE(Runs(Halt, sizeof Code, 1));
  EXPECT_FALSE(Runs(Halt, sizeof Code, 2));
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
    uint8_t Code[16];
    std::generate(Code, std::end(Code), std::ref(Random));
    llvm::copy(Openings[Round % std::size(Openings)], Code);
    ASSERT_TRUE(Processor->load(pointingAtStack(Code), 0));
    CodeRegion Unnamed = {Processor->address(), 0, 0, 0, Code};
    Ran += Processor->run(Unnamed, 1).Instructions;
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
