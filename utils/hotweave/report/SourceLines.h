// Finds the source line of each block, in a binary's DWARF line tables.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_REPORT_SOURCELINES_H
#define HOTWEAVE_UTILS_HOTWEAVE_REPORT_SOURCELINES_H

#include "utils/hotweave/report/Arrangement.h"

namespace hotweave {

/// Gives each block of a binary the line of its first instruction that has one.
/// Damaged debug info costs lines and a warning, but not the report.
void readSourceLines(Arrangement &Code);

/// Lends lines to the blocks of \p To that have none, where both builds have
/// the profile's blocks.
void lendSourceLines(const Arrangement &From, Arrangement &To);

} // namespace hotweave

#endif
