// Orders functions so that callers and callees share cache lines and pages.

#ifndef HOTWEAVE_LAYOUT_PLANNING_FUNCTIONORDER_H
#define HOTWEAVE_LAYOUT_PLANNING_FUNCTIONORDER_H

#include "layout/counts/Inference.h"

namespace hotweave {

/// How often \p Site, in a block that ran \p BlockCount times, was called.
uint64_t callCount(const FunctionProfile &Caller, const Call &Site,
                   uint64_t BlockCount);

/// Positions in Bound.Functions of those that ran and may be moved.
std::vector<size_t> orderFunctions(const Profile &Bound);

/// A symbol that the plugin defines in a function which its own name does not
/// pick out: a namesake, or one whose name has changed. The linker discards it.
std::string orderMarker(const FunctionName &Name);

/// Ends the order. It marks the functions that a guide calls hot and the
/// profile lacks, as when the recorded build had inlined them everywhere.
constexpr llvm::StringLiteral GuidedMarker = ".Lhotweave.guided";

/// Whether the order file names \p Function by \p Symbol.
bool isOrderedBySymbol(const FunctionProfile &Function, llvm::StringRef Symbol);

/// Writes the order as lld's `--symbol-ordering-file` reads it.
void writeOrderFile(const Profile &Bound, llvm::raw_ostream &Out);

} // namespace hotweave

#endif
