// LLVM's descriptions of the processors whose code we decode.

#ifndef HOTWEAVE_PROFILE_BINARY_TARGETS_H
#define HOTWEAVE_PROFILE_BINARY_TARGETS_H

namespace llvm {
class Target;
class Triple;
} // namespace llvm

namespace hotweave {

/// Registers the target on first use. Null unless it is x86-64 or AArch64.
const llvm::Target *findTarget(const llvm::Triple &Machine);

} // namespace hotweave

#endif
