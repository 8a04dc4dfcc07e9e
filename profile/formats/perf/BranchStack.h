// The branch stack of one sample, as `perf script` prints it.

#ifndef HOTWEAVE_PROFILE_FORMATS_PERF_BRANCHSTACK_H
#define HOTWEAVE_PROFILE_FORMATS_PERF_BRANCHSTACK_H

#include "profile/formats/perf/Mappings.h"

namespace hotweave {

struct StackEntry {
  uint64_t From = 0, To = 0;
  bool Mispredicted = false, Taken = true;
};

/// The newest entry is first.
using BranchStack = llvm::SmallVector<StackEntry, 32>;

/// Where the stack starts in a sample's line; the line's size if it has none.
size_t findBranchStack(llvm::StringRef Line);

/// Leaves out the kernel's branches, and those that never really ran.
llvm::Expected<BranchStack> parseBranchStack(llvm::StringRef Text);

/// Counts the branches, and the straight runs between them, in their files.
void countBranchStack(llvm::ArrayRef<StackEntry> Stack,
                      const AddressSpace &Space);

/// Fails if one of the events, as `perf evlist -v` or `perf script --header`
/// describes them, recorded only some kinds of branch.
llvm::Error checkBranchFilters(llvm::StringRef Events);

/// The same, judged by the branches themselves.
llvm::Error checkStacksAreWhole(const CodeFit &Fit);

} // namespace hotweave

#endif
