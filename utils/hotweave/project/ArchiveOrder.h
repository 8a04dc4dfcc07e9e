// Finds a symbol that lld and GNU ld take from different libraries.
//
// GNU ld looks for a symbol only in the libraries that follow the file that
// needs it. lld prefers an earlier archive that has it, a "backward reference".

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_ARCHIVEORDER_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_ARCHIVEORDER_H

#include "utils/hotweave/project/LinkInterface.h"

namespace hotweave {

/// Options that make lld write to \p Report why it took each archive member.
Words optionsToReportExtractions(const std::string &Report);

/// Fails if the linker's \p Job has made a backward reference where GNU ld, in
/// the link that gave \p Plain, took the symbol from a later library.
llvm::Error requireSameDefinitions(const Words &Job, const std::string &Report,
                                   const LinkInterface &Plain);

} // namespace hotweave

#endif
