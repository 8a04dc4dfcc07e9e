// Where a profile's blocks lie in one build of a program, and what that costs.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_REPORT_ARRANGEMENT_H
#define HOTWEAVE_UTILS_HOTWEAVE_REPORT_ARRANGEMENT_H

#include "layout/guide/GuideEffects.h"
#include "layout/planning/Planner.h"
#include "utils/hotweave/verify/Verification.h"

namespace hotweave {

/// A function of the profile, with the layout that the profile asks for.
struct Subject {
  const FunctionProfile *Function;
  double Share;
  FlowGraph Flow;
  Plan Planned;
  GuideEffects Effects;
};

/// The functions with counts, hottest first.
std::vector<Subject> subjectsOf(const Profile &Bound);

struct SourceLine {
  /// Null if the line is unknown. Blocks of one file share its path.
  std::shared_ptr<const std::string> Path;
  uint32_t Number = 0;
};

struct ArrangedBlock {
  uint64_t Id = 0;
  uint64_t Address = 0;
  uint64_t Size = 0;
  uint64_t Count = 0;
  SourceLine Line;
};

/// One subject in one build.
struct ArrangedFunction {
  /// Where the blocks and their addresses come from.
  enum Basis {
    /// The binary has the function, with the same graph as in the profile.
    Read,
    /// The function has changed. The blocks are the binary's, and stale
    /// matching has carried the counts over to them.
    Rematched,
    /// The function has changed too much to match. The profile's blocks are
    /// laid end to end from its address in the binary.
    Unmatched,
    /// The binary lacks the function. The profile's blocks have no addresses.
    Missing,
    /// There is no binary, so the addresses are made up.
    Modelled,
  };

  Basis Origin = Modelled;
  /// In layout order.
  std::vector<ArrangedBlock> Blocks;
  /// The blocks at this position and after it are in the cold part.
  size_t HotCount = 0;
  /// The edges that ran, between positions in Blocks.
  std::vector<Graph::Edge> Edges;
  /// How many branches inside the function were taken.
  double Taken = 0;
  /// The bytes of the part that holds the entry.
  uint64_t HotBytes = 0;
};

struct Arrangement {
  /// One for each subject.
  std::vector<ArrangedFunction> Functions;
  /// The range of addresses that holds the program's code.
  uint64_t Begin = 0, End = 0;
  /// The binary that was read; null if this is a model.
  std::unique_ptr<Binary> File;
};

/// Reads the subjects out of a binary, where \p Verdicts found them.
Arrangement arrangementIn(std::unique_ptr<Binary> File, const BlockMap &Map,
                          llvm::ArrayRef<Subject> Subjects,
                          llvm::ArrayRef<Verdict> Verdicts);

/// Stands in for a missing baseline. Blocks keep the compiler's order.
/// Functions are sorted by source file and name, and are spread evenly over at
/// least \p TextBytes.
Arrangement modelBaseline(llvm::ArrayRef<Subject> Subjects, uint64_t TextBytes);

/// Stands in for a missing optimised binary. Blocks and functions are in the
/// planned order, and the code takes at least \p TextBytes.
Arrangement modelOptimized(const Profile &Bound,
                           llvm::ArrayRef<Subject> Subjects,
                           uint64_t TextBytes);

} // namespace hotweave

#endif
