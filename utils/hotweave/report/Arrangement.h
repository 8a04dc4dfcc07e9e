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
  /// How much of this is the binary's own.
  enum Basis {
    /// Its blocks, which are the profile's too.
    Read,
    /// Its blocks, with counts carried over from an earlier version.
    Rematched,
    /// Its place only: the blocks are the profile's, which no longer fit.
    Unmatched,
    /// Nothing: the binary has no such function, and it has no addresses.
    Missing,
    /// Nothing: there is no binary.
    Modelled,
  };

  Basis Origin = Modelled;
  /// In layout order.
  std::vector<ArrangedBlock> Blocks;
  /// Blocks from here on are in the cold part.
  size_t HotCount = 0;
  /// The edges that ran, between positions in Blocks.
  std::vector<Graph::Edge> Edges;
  double Taken = 0;
  /// The bytes of the part that holds the entry.
  uint64_t HotBytes = 0;
};

struct Arrangement {
  /// One for each subject.
  std::vector<ArrangedFunction> Functions;
  /// The program's code.
  uint64_t Begin = 0, End = 0;
  /// The binary that was read; null if this is a model.
  std::unique_ptr<Binary> File;
};

/// Reads the subjects out of a binary, where \p Verdicts found them.
llvm::Expected<Arrangement> arrangementIn(std::unique_ptr<Binary> File,
                                          llvm::ArrayRef<Subject> Subjects,
                                          llvm::ArrayRef<Verdict> Verdicts);

/// The compiler's block order, with the functions by source file and name,
/// spread evenly over at least \p TextBytes.
Arrangement modelBaseline(llvm::ArrayRef<Subject> Subjects, uint64_t TextBytes);

/// The planned layouts in the planned order, in at least \p TextBytes.
Arrangement modelOptimized(const Profile &Bound,
                           llvm::ArrayRef<Subject> Subjects,
                           uint64_t TextBytes);

} // namespace hotweave

#endif
