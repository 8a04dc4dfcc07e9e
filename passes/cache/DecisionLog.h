// The questions that one module put to the profile, and the answers. Build
// systems call this a verifying trace: if another profile gives the same
// answers, it would give the same object.

#ifndef HOTWEAVE_PASSES_CACHE_DECISIONLOG_H
#define HOTWEAVE_PASSES_CACHE_DECISIONLOG_H

#include "layout/planning/Decision.h"

namespace hotweave {

class DecisionLog {
public:
  explicit DecisionLog(const ModuleFacts &Module);

  void add(const FunctionFacts &Function, const Decision &Made);
  /// Whether no function was found in the profile.
  bool isPlain() const { return IsPlain; }
  std::string encode() const;

private:
  std::string Bytes;
  /// Each function's graph, kept as a `.hwp` file so that no field is lost.
  Profile Graphs;
  bool IsPlain = true;
};

/// The object that \p Reader, which may be null, would give in place of \p
/// Object, which was compiled as the encoded \p Log says. Only labels in its
/// notes differ. Nothing if the code would differ, or on any doubt.
std::optional<std::string> replayDecisions(llvm::StringRef Log,
                                           llvm::StringRef Object,
                                           const HwpReader *Reader,
                                           const DecisionSettings &Settings);

} // namespace hotweave

#endif
