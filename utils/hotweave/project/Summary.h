// The table that says what became of each program of a build.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_SUMMARY_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_SUMMARY_H

#include "utils/hotweave/project/BuiltProgram.h"
#include "llvm/Support/raw_ostream.h"

namespace hotweave {

void printSummary(const BuiltPrograms &Programs, llvm::raw_ostream &Out);

/// Whether the program follows a profile or a guide.
bool isOptimized(const Program &Each);

} // namespace hotweave

#endif
