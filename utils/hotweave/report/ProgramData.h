// Turns the facts on one program into the JSON that the page's scripts draw.
// page/types.d.ts describes that data.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_REPORT_PROGRAMDATA_H
#define HOTWEAVE_UTILS_HOTWEAVE_REPORT_PROGRAMDATA_H

#include "utils/hotweave/report/Comparison.h"
#include "llvm/Support/JSON.h"

namespace hotweave {

/// Calls \p OnDetail with each subject's FunctionDetail in turn, so that they
/// need not all be in memory at once. Returns the program's Overview.
llvm::json::Value
describeProgram(const Comparison &Facts,
                llvm::function_ref<void(const llvm::json::Value &)> OnDetail);

} // namespace hotweave

#endif
