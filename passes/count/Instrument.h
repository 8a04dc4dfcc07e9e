// Adds counters to a function's machine code.
//
// This happens after the function has been described for its note, so a
// counting build has the blocks and the block IDs of the same build without
// counters. profile/counting/CountGraph.h has the method.

#ifndef HOTWEAVE_PASSES_COUNT_INSTRUMENT_H
#define HOTWEAVE_PASSES_COUNT_INSTRUMENT_H

#include "passes/count/CounterCode.h"
#include "profile/counting/CountTable.h"

namespace hotweave {

/// What remains to be written when the function is printed.
struct CountedFunction {
  CountTable Table;
  /// To be defined at the function's first counter.
  llvm::MCSymbol *Counters = nullptr;
  /// The block of each of Table.Insertions, and the label at its start.
  std::vector<std::pair<const llvm::MachineBasicBlock *, llvm::MCSymbol *>>
      Labels;
};

struct CountSettings {
  /// See EdgeSplitter.
  bool MayMoveCode = false;
  /// For testing: choose the edges at random, and forgo free registers at
  /// random, so that the rare ways to count are used too.
  std::optional<uint64_t> RandomSeed;
};

/// Returns nothing for a function that must stay as it is.
std::optional<CountedFunction> instrument(llvm::MachineFunction &MF,
                                          const CounterCode &Code,
                                          const CountSettings &Settings);

} // namespace hotweave

#endif
