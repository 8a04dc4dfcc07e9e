// The simulator for x86-64.
//
// It interprets the common integer instructions, and what changes the
// instruction pointer or reaches memory without naming it: branches, the stack
// and string moves. Any other instruction is executed out of line, as a
// debugger does when it steps over a breakpoint: the Translator encodes it
// again, and the Machine runs that copy. So every vector extension is exact,
// with no code here for any of them. If an instruction has an unknown input,
// its outputs become unknown.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_X86SIMULATOR_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_X86SIMULATOR_H

#include "profile/record/trace/simulator/x86/CodeCache.h"

namespace hotweave::x86 {

class X86Simulator final : public Simulator {
public:
  X86Simulator(std::unique_ptr<TargetTools> Tools,
               std::unique_ptr<Machine> NewHost, MemoryImage &Memory)
      : Host(std::move(NewHost)), Operand(Host->operand()), Memory(Memory),
        Code(std::move(Tools), *Host, Memory) {}

  bool load(const Registers &Real, uint64_t ThreadPointer) override;
  Stretch runStraight(const CodeRegion &Region, uint32_t Limit);
  std::unique_ptr<Suspension> suspend() override;
  bool resume(const Suspension &Waiting, const Registers &Real) override;

  uint64_t threadPointer() const override { return State[FsBase]; }
  std::optional<uint64_t> stateHash() const override;
  bool agreesWith(const Registers &Real) const override;

private:
  using Content = MemoryImage::Content;

  StepResult perform(const Instruction &Next);
  StepResult jump(const Instruction &Next);
  StepResult returnFromCall();
  bool computeInRegister(const Instruction &Next);
  bool computeInMemory(const Instruction &Next);
  bool moveIf(const Instruction &Next);
  bool runNatively(const Instruction &Next);
  StepResult runString(const Instruction &Next);
  Content readWord(uint64_t Place, size_t Width, uint64_t &Value);
  bool writeWord(uint64_t Place, size_t Width, uint64_t Value, bool IsKnown);
  Content evaluate(const Instruction &Next, uint64_t &Value);
  bool isKnown(uint64_t Bits) const { return !(uint64_t(Unknown) & Bits); }
  void markKnown(uint64_t Bits, bool IsKnown) {
    Unknown = (Unknown & ~RegisterSet(Bits)) | (IsKnown ? 0 : Bits);
  }
  void setFlags(uint8_t Which, uint64_t Value, bool IsKnown);
  bool assign(uint8_t Register, uint64_t Value, Content Found);
  bool push(uint64_t Value, bool IsKnown);
  bool pop(uint8_t Register);

  std::unique_ptr<Machine> Host;
  uint8_t *const Operand;
  MemoryImage &Memory;
  CodeCache Code;
  /// Where the last instruction notes the one at Address; null if it cannot.
  uint32_t *Link = nullptr;

  RegisterSet Unknown = 0;
  /// After NeedsThread, the instruction for the thread to run; else null.
  const Instruction *Delegated = nullptr;
};

} // namespace hotweave::x86

#endif
