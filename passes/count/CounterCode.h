// The instructions with which one processor counts.
//
// They are added after register allocation, so they may use only registers that
// are dead. LLVM does not install its targets' headers, so opcodes and
// registers are looked up by name.

#ifndef HOTWEAVE_PASSES_COUNT_COUNTERCODE_H
#define HOTWEAVE_PASSES_COUNT_COUNTERCODE_H

#include "passes/count/FrameRules.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"

namespace llvm {
class LiveRegUnits;
} // namespace llvm

namespace hotweave {

/// A place for an increment, with the dead registers that it may use.
struct CounterSpot {
  llvm::MachineBasicBlock *Block = nullptr;
  llvm::MachineBasicBlock::iterator Before;
  /// Null where none is free.
  std::array<llvm::MCRegister, 2> Scratch;
  /// Relative to the cheapest increment, which costs 1.
  double Cost = 1;
};

class CounterCode {
public:
  /// \p Target must be x86-64 or AArch64.
  static std::unique_ptr<CounterCode> create(const llvm::TargetMachine &Target);
  virtual ~CounterCode() = default;

  /// The assembly that each module needs; see runtime/Attach.c.
  virtual llvm::StringRef runtime() const = 0;
  /// Sets the Scratch and the Cost of \p Spot.
  virtual void chooseScratch(const llvm::LiveRegUnits &Live,
                             CounterSpot &Spot) const = 0;
  virtual void increment(const CounterSpot &Spot,
                         const llvm::MachineOperand &Counter,
                         FrameRules &Rules) const = 0;
  /// Notes the target of \p Call before \p Before, if it is an indirect call.
  virtual void countTarget(llvm::MachineInstr &Call,
                           llvm::MachineBasicBlock::iterator Before,
                           FrameRules &Rules) const = 0;

  /// Whether an indirect jump has to land on \p Each itself.
  virtual bool isBranchTarget(const llvm::MachineInstr &Each) const {
    return false;
  }
  /// A store between an exclusive load and its store may make that store fail
  /// every time.
  enum class Exclusive { None, Load, Store };
  virtual Exclusive exclusiveAccess(const llvm::MachineInstr &Each) const {
    return Exclusive::None;
  }

protected:
  explicit CounterCode(const llvm::TargetMachine &Target) : Target(Target) {}

  unsigned opcodeNamed(llvm::StringRef Name) const;
  llvm::MCRegister registerNamed(llvm::StringRef Name) const;
  llvm::StringRef nameOf(const llvm::MachineInstr &Each) const;
  llvm::MachineInstrBuilder build(const CounterSpot &Spot,
                                  unsigned Opcode) const;
  /// Fills the Scratch of \p Spot with those of \p Candidates that are dead.
  static void takeDead(llvm::ArrayRef<llvm::MCRegister> Candidates,
                       const llvm::LiveRegUnits &Live, CounterSpot &Spot);

private:
  const llvm::TargetMachine &Target;
};

std::unique_ptr<CounterCode> makeX86Code(const llvm::TargetMachine &Target);
std::unique_ptr<CounterCode> makeAArch64Code(const llvm::TargetMachine &Target);

} // namespace hotweave

#endif
