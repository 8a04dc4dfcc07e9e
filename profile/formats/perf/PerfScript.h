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

/// The files that \p Processes finds are those of \p Recorded.
llvm::Expected<ScriptSummary> readScriptAddresses(LineReader &Lines,
                                                  Mappings &Processes,
                                                  UnboundProfile &Recorded);

/// The command that prints what that reads best, but for its input.
std::vector<std::string> perfScriptCommand(bool WithBranches);

} // namespace hotweave

#endif
