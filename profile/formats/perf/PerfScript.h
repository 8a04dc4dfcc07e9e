// Reads the text of `perf script` into counts for the files that it maps.

#ifndef HOTWEAVE_PROFILE_FORMATS_PERF_PERFSCRIPT_H
#define HOTWEAVE_PROFILE_FORMATS_PERF_PERFSCRIPT_H

#include "profile/formats/LineReader.h"
#include "profile/formats/perf/Mappings.h"

namespace hotweave {

struct ScriptSummary {
  uint64_t Stacks = 0, Samples = 0;

  /// Plain samples count only where there are no branch stacks.
  uint64_t records() const { return Stacks != 0 ? Stacks : Samples; }
};

/// \p Processes must map addresses to files that belong to \p Recorded.
llvm::Expected<ScriptSummary> readScriptAddresses(LineReader &Lines,
                                                  Mappings &Processes,
                                                  UnboundProfile &Recorded);

/// The `perf script` command, without its input, that prints the fields that
/// readScriptAddresses needs.
std::vector<std::string> perfScriptCommand(bool WithBranches);

} // namespace hotweave

#endif
