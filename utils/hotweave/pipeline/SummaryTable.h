// The table that says what became of each program, and the advice that follows.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_SUMMARYTABLE_H
#define HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_SUMMARYTABLE_H

#include "utils/hotweave/pipeline/Maker.h"

namespace hotweave {

void printTable(std::vector<const Program *> Rows, llvm::raw_ostream &Out);
/// What the table has beside the shares, for a program that stands alone.
void printFigures(const Program &Only, llvm::raw_ostream &Out);

/// The table's words for what became of it.
std::string describeResult(const Program &Each);

/// Whether so much was edited that a new recording would make it faster.
bool needsNewRecording(const Program &Each);

} // namespace hotweave

#endif
