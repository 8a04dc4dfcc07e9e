// Which registers and memory an instruction reads and writes, so that the
// simulator can follow unknown values through it.
//
// The rule is conservative: if any input is unknown, so is every output.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_DATAFLOW_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_DATAFLOW_H

#include "profile/binary/Targets.h"
#include "profile/record/trace/simulator/x86/Machine.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"

namespace hotweave::x86 {

/// A set of registers. Its lowest bits go by Slot, where Flags stands for all
/// flags but the carry. The constants below name the other bits.
using RegisterSet = unsigned __int128;

constexpr uint64_t bitOf(unsigned Place) { return uint64_t(1) << Place; }

/// INC and DEC set the other flags and leave this one.
constexpr uint64_t CarryBit = bitOf(31);
constexpr uint64_t AllFlags = bitOf(Flags) | CarryBit;
/// The x87 and MMX registers together. They never become known.
constexpr uint64_t X87Bit = bitOf(33);
/// AVX-512's eight mask registers.
constexpr unsigned FirstMaskBit = 40;
/// Each of the 32 vector registers has one bit for its XMM part and another for
/// the rest, which SSE instructions leave alone.
constexpr unsigned FirstXmmBit = 64, FirstUpperBit = 96;

constexpr uint64_t AllGeneral = bitOf(GeneralRegisters) - 1;
constexpr uint64_t SegmentBases = bitOf(FsBase) | bitOf(GsBase);
constexpr RegisterSet AllVectors = ~RegisterSet(0) << FirstMaskBit | X87Bit;

/// The flags that an instruction with this condition code reads.
constexpr uint64_t flagsTestedBy(unsigned Condition) {
  constexpr unsigned Below = 1, BelowOrEqual = 3;
  if (Condition / 2 == Below)
    return CarryBit;
  return Condition / 2 == BelowOrEqual ? AllFlags : bitOf(Flags);
}

struct DataFlow {
  RegisterSet Reads = 0, Writes = 0;
  /// Those of Writes that keep nothing of their former value.
  RegisterSet Replaces = 0;
  bool Loads = false, Stores = false;
};

class DataFlowReader {
public:
  explicit DataFlowReader(const TargetTools &Tools);

  /// The registers of a memory operand's address must have been removed.
  DataFlow read(const llvm::MCInst &Decoded, bool HasMemoryOperand) const;
  /// The size in bytes of its memory operand, or the widest possible.
  uint8_t operandWidth(const llvm::MCInst &Decoded);

private:
  struct RegisterPart {
    RegisterSet Bits = 0;
    /// Whether writing it leaves nothing of the former value under Bits.
    bool IsWhole = false;
  };

  void classifyRegisters();

  const TargetTools &Tools;
  std::unique_ptr<llvm::MCInstPrinter> IntelPrinter;
  /// By LLVM's register number.
  std::vector<RegisterPart> Parts;
  /// By opcode; zero until it is first needed.
  std::vector<uint8_t> Widths;
};

inline bool startsWithAny(llvm::StringRef Name,
                          llvm::ArrayRef<llvm::StringLiteral> Prefixes) {
  return llvm::any_of(Prefixes, [&](llvm::StringRef Prefix) {
    return Name.starts_with(Prefix);
  });
}

} // namespace hotweave::x86

#endif
