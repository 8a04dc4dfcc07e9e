// Writes the report: a fixed page, and the data that its scripts draw.
// page/types.d.ts describes that data.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_REPORT_PAGE_H
#define HOTWEAVE_UTILS_HOTWEAVE_REPORT_PAGE_H

#include "utils/hotweave/report/Comparison.h"

namespace hotweave {

void writePage(const Comparison &Facts, llvm::raw_ostream &Out);

} // namespace hotweave

#endif
