// Describes a machine function as a FunctionProfile, so that it can be compared
// with a recorded one.

#ifndef HOTWEAVE_PASSES_MACHINE_DESCRIBE_H
#define HOTWEAVE_PASSES_MACHINE_DESCRIBE_H

#include "profile/Profile.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace hotweave {

/// The graph and fingerprints of \p MF, whose blocks must have IDs, in their
/// present order. Sizes are rough, and there are no counts.
FunctionProfile describeFunction(const llvm::MachineFunction &MF);

} // namespace hotweave

#endif
