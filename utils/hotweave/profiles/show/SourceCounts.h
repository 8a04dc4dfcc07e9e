// A profile's counts by the functions of the source, wherever they were
// inlined. Reviewers compare these, since each guided build inlines
// differently.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SHOW_SOURCECOUNTS_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SHOW_SOURCECOUNTS_H

#include "profile/merge/Overlap.h"

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace hotweave {

/// Counts the blocks that ran, by their probes. Nothing if no probe ran.
std::optional<Distribution> countsBySource(const Profile &Bound);

/// One line for each function, in the order of their names. Shares are rounded
/// so that another recording of the same work changes few lines.
void printStableText(const Profile &Bound, llvm::raw_ostream &Out);

} // namespace hotweave

#endif
