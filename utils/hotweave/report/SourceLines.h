// Finds the source line of each block, in a binary's DWARF line tables.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_REPORT_SOURCELINES_H
#define HOTWEAVE_UTILS_HOTWEAVE_REPORT_SOURCELINES_H

#include "utils/hotweave/report/Arrangement.h"

namespace hotweave {

/// Gives each block of a binary the line of its first instruction that has one.
/// If the debug info is damaged, this warns and leaves some blocks without one.
llvm::Error readSourceLines(Arrangement &Code);

/// Copies lines to the blocks of \p To that have none. It goes by block ID, so
/// it skips functions whose graphs differ from the profile's in either build.
void lendSourceLines(const Arrangement &From, Arrangement &To);

} // namespace hotweave

#endif
