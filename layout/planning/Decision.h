// Everything that a profile decides about a function that is being compiled.
//
// The layout pass learns about the profile through this alone. So the link's
// cache can put the same questions to a new profile, and if the answers are the
// same, so is the code.

#ifndef HOTWEAVE_LAYOUT_PLANNING_DECISION_H
#define HOTWEAVE_LAYOUT_PLANNING_DECISION_H

#include "layout/matching/FunctionMatcher.h"
#include "layout/planning/Planner.h"

namespace hotweave {

/// What the compiler knows about a function. None of it depends on the profile.
struct FunctionFacts {
  std::string Symbol;
  FunctionProfile Present;
  /// Why its blocks must stay as they are, if they must.
  std::optional<Outcome> Obstacle;
  PlanSettings Limits;
  /// Whether the source puts it in a named section.
  bool HasOwnSection = false;
  /// Whether a guide set its branch weights, and whether the guide calls it
  /// hot.
  bool IsGuided = false, IsHotByGuide = false;
};

struct ModuleFacts {
  std::string Source;
  /// The symbols of everything that the module defines or declares.
  std::vector<std::string> Symbols;
};

struct DecisionSettings {
  /// The linker is given an order file, so hot functions need no section.
  bool HasOrderFile = false;
  bool Split = true;
  bool AlignLoops = true;
};

/// The fields of a function's note that say what was matched. They change no
/// code.
struct MatchLabel {
  Outcome Result = Outcome::NoProfileGiven;
  uint64_t ProfileName = 0, ProfileCounts = 0;

  auto key() const { return std::tie(Result, ProfileName, ProfileCounts); }
  bool operator==(const MatchLabel &O) const { return key() == O.key(); }
  bool operator<(const MatchLabel &O) const { return key() < O.key(); }
};

struct Decision {
  enum Section { Unchanged, Text, HotText };

  MatchLabel Label;
  /// Set if blocks move; Favoured is then what favouredTargets() gives.
  std::optional<Plan> Layout;
  std::vector<uint32_t> Favoured;
  Section Place = Unchanged;
  /// A symbol to define at the function's start; may be empty.
  std::string Marker;

  /// Equal for decisions that give the same code, whatever their counts were.
  uint64_t codeHash() const;
};

constexpr uint32_t NoFavouredTarget = UINT32_MAX;

/// For each node that ends in both a conditional and a plain jump, the hotter
/// target. Giving it the conditional jump saves a branch on the hot path.
std::vector<uint32_t> favouredTargets(const FlowGraph &Flow,
                                      const Plan &Layout);

/// The decision for a function whose profile is known. It has no marker.
Decision decideByMatch(const FunctionFacts &Function, const Match &Found,
                       const DecisionSettings &Settings);

/// Decides for the functions of one module.
class Decider {
public:
  /// \p Reader is null if there is no profile.
  Decider(const HwpReader *Reader, DecisionSettings Settings,
          ModuleFacts Module)
      : Reader(Reader), Settings(Settings), Module(std::move(Module)) {}

  llvm::Expected<Decision> decide(const FunctionFacts &Function);

private:
  llvm::Expected<Match> match(const FunctionFacts &Function);

  const HwpReader *Reader;
  DecisionSettings Settings;
  ModuleFacts Module;
  /// Found when first needed.
  std::optional<std::vector<FunctionProfile>> Orphans;
};

} // namespace hotweave

#endif
