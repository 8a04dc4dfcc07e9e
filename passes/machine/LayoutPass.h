// The machine pass: matches each function to its profile and lays it out.

#ifndef HOTWEAVE_PASSES_MACHINE_LAYOUTPASS_H
#define HOTWEAVE_PASSES_MACHINE_LAYOUTPASS_H

#include "passes/host/Session.h"

namespace llvm {
class TargetMachine;
class TargetPassConfig;
} // namespace llvm

namespace hotweave {

class LinkCache;

/// Turns the block map on and schedules the pass. It runs after LLVM's own
/// outliner and splitter, so that both work as in the profiled build.
void addLayoutPass(llvm::TargetMachine &Machine, llvm::TargetPassConfig &Config,
                   const Session &Shared, const LinkCache *Cache);

} // namespace hotweave

#endif
