// Orders functions so that callers and callees share cache lines and pages.

#ifndef HOTWEAVE_LAYOUT_PLANNING_FUNCTIONORDER_H
#define HOTWEAVE_LAYOUT_PLANNING_FUNCTIONORDER_H

#include "layout/counts/Inference.h"
#include "layout/planning/CallGraphSort.h"

namespace hotweave {

/// How often \p Site, in a block that ran \p BlockCount times, was called.
uint64_t callCount(const FunctionProfile &Caller, const Call &Site,
                   uint64_t BlockCount);

/// The calls among the functions that ran and may be moved, which are numbered
/// in the profile's order.
CallGraph callGraphOf(const Profile &Bound);

/// The positions in Bound.Functions of those functions, in their best order.
std::vector<size_t> orderFunctions(const Profile &Bound);

/// The order file cannot name a function that shares its name with another, or
/// whose name has changed. The plugin defines this symbol in such a function,
/// and the linker discards it after ordering.
std::string orderMarker(const FunctionName &Name);

/// The order's last symbol. It marks functions that a guide calls hot but the
/// profile lacks, as when the recorded build had inlined them everywhere.
constexpr llvm::StringLiteral GuidedMarker = ".Lhotweave.guided";

/// Whether the order file names \p Function by \p Symbol.
bool isOrderedBySymbol(const FunctionProfile &Function, llvm::StringRef Symbol);

/// Writes the order as lld's `--symbol-ordering-file` reads it.
void writeOrderFile(const Profile &Bound, llvm::raw_ostream &Out);

} // namespace hotweave

#endif
