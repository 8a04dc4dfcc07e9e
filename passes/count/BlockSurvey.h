// Finds where in each block a counter can go.

#ifndef HOTWEAVE_PASSES_COUNT_BLOCKSURVEY_H
#define HOTWEAVE_PASSES_COUNT_BLOCKSURVEY_H

#include "passes/count/CounterCode.h"

namespace hotweave {

struct BlockSpots {
  /// Whether control may leave in the middle of the block, or arrive there
  /// twice, as at a call.
  bool HasSideExit = false;
  /// The cheapest spots before the first side exit and after the last. Without
  /// a side exit, only the Head is set.
  std::optional<CounterSpot> Head, Tail;
  /// What a counter could use on an edge that leads here. It is not set if no
  /// code may go there.
  std::optional<CounterSpot> Arrival;
};

using Survey = llvm::DenseMap<const llvm::MachineBasicBlock *, BlockSpots>;

Survey surveyBlocks(llvm::MachineFunction &MF, const CounterCode &Code);

} // namespace hotweave

#endif
