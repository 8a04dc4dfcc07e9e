// A profile as the optimiser needs it: how often each block of the unoptimised
// program ran, wherever its copies are, and where its indirect calls went.

#ifndef HOTWEAVE_LAYOUT_GUIDE_GUIDECOUNTS_H
#define HOTWEAVE_LAYOUT_GUIDE_GUIDECOUNTS_H

#include "profile/Profile.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"
#include <map>

namespace hotweave {

/// The counts of one version of one function, by block number.
struct GuidedFunction {
  struct Block {
    uint32_t Hash = 0;
    uint64_t Count = 0;
  };
  /// A block's number, and a position among its indirect calls.
  using Site = std::pair<uint32_t, uint32_t>;

  /// Only the key is set if the recorded build had version 2 notes.
  ProbeOrigin Origin;
  /// A block that the optimiser removed everywhere is missing.
  std::map<uint32_t, Block> Blocks;
  /// An empty name stands for targets outside the binary.
  std::map<Site, std::map<FunctionName, uint64_t>> Targets;
  /// Whether it is on a cycle of calls that ran.
  bool Recurses = false;
};

/// The fields of LLVM's ProfileSummary, for all of a guide's counts.
struct GuideTotals {
  struct Cutoff {
    uint32_t Share = 0;
    uint64_t MinCount = 0, Blocks = 0;
  };

  std::vector<Cutoff> Cutoffs;
  uint64_t Sum = 0, Max = 0, MaxInternal = 0, MaxEntry = 0;
  uint32_t Blocks = 0, Functions = 0;
};

/// A distributed job has only a part: see GuideParts.h. So a pass may look up
/// the functions of its module, but must not go through all functions().
class GuideCounts {
public:
  /// Scales the counts to one total, whatever the length of the recording.
  /// Fails if no probe ran.
  static llvm::Expected<GuideCounts> from(const Profile &Bound);

  /// By Probe::Function; only those that ran.
  const std::map<uint64_t, GuidedFunction> &functions() const {
    return Functions;
  }
  /// The keys of all recorded functions and versions that have this name, but
  /// for the hashes in it.
  llvm::ArrayRef<uint64_t> keysNamed(llvm::StringRef Name) const;
  /// The functions that a call which was recorded to reach \p Target may be
  /// promoted to. There are several if the linker gave them one address, and
  /// none if the plugin did not compile the target.
  llvm::ArrayRef<FunctionName> functionsAt(const FunctionName &Target) const;
  /// Whether \p Symbol is among the functionsAt of any target, hashes aside.
  bool isCallTarget(llvm::StringRef Symbol) const;
  /// The targets of an indirect call that its counts alone would promote.
  std::vector<std::pair<const FunctionName *, uint64_t>>
  usualTargets(uint64_t Key, GuidedFunction::Site Site) const;
  const GuideTotals &totals() const { return Totals; }
  /// The count from which a block or call is worth making larger for speed.
  uint64_t hotCount() const { return HotCount; }
  /// What one recorded branch counts as.
  double scale() const { return Scale; }
  /// Equal for guides with the same counts. Binaries store it, so covering
  /// more would make `verify` reject the guide of one that was built earlier.
  uint64_t hash() const { return Hash; }

private:
  friend class GuideParts;

  void resolveTargets(const Profile &Bound);
  void summarize();

  std::map<uint64_t, GuidedFunction> Functions;
  llvm::StringMap<std::vector<uint64_t>> KeysByName;
  std::map<FunctionName, std::vector<FunctionName>> FunctionsAt;
  llvm::StringSet<> TargetNames;
  GuideTotals Totals;
  uint64_t HotCount = 0;
  double Scale = 0;
  uint64_t Hash = 0;
};

/// How many of a call's hot targets earn a comparison. \p Descending has their
/// counts, and \p Total counts all calls made there.
size_t targetsWorthTesting(llvm::ArrayRef<uint64_t> Descending, uint64_t Total);

/// The hottest blocks that make up this many millionths of all counts are hot,
/// unless they are too many: see MaxHotBlocks in GuideCounts.cpp.
constexpr uint32_t HotShare = 999000;

} // namespace hotweave

#endif
