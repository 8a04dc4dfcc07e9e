// Records what the layout pass asked about each function of a module, and what
// the profile decided. If another profile makes the same decisions, it would
// give the same code, so the cached object can be reused. Build systems call
// such a record a verifying trace.

#ifndef HOTWEAVE_PASSES_CACHE_DECISIONLOG_H
#define HOTWEAVE_PASSES_CACHE_DECISIONLOG_H

#include "layout/planning/Decision.h"

namespace hotweave {

class DecisionLog {
public:
  explicit DecisionLog(const ModuleFacts &Module);

  void add(const FunctionFacts &Function, const Decision &Made);
  /// Whether the profile had none of the module's functions.
  bool isPlain() const { return IsPlain; }
  std::string encode() const;

private:
  std::string Bytes;
  /// Each function's graph. It is stored in the `.hwp` format, which already
  /// covers every field.
  Profile Graphs;
  bool IsPlain = true;
};

/// Checks whether \p Object, which was compiled with the decisions in \p Log,
/// is also right for the profile \p Reader, which may be null. If so, returns
/// the object with its notes updated to name the new profile. Returns nothing
/// if the code would differ, or if anything cannot be read.
std::optional<std::string> replayDecisions(llvm::StringRef Log,
                                           llvm::StringRef Object,
                                           const HwpReader *Reader,
                                           const DecisionSettings &Settings);

} // namespace hotweave

#endif
