// A profile as the optimiser needs it: how often each block of the unoptimised
// program ran, wherever its copies are, and where its indirect calls went.

#ifndef HOTWEAVE_LAYOUT_GUIDE_GUIDE_H
#define HOTWEAVE_LAYOUT_GUIDE_GUIDE_H

#include "profile/Profile.h"
#include "llvm/ADT/StringMap.h"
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

  /// Only the key is set in a guide from release 0.1.
  ProbeOrigin Origin;
  /// A block that the optimiser removed everywhere is missing.
  std::map<uint32_t, Block> Blocks;
  /// An empty name stands for targets outside the binary.
  std::map<Site, std::map<FunctionName, uint64_t>> Targets;
};

class Guide {
public:
  /// Scales the counts to one total, whatever the length of the recording.
  /// Fails if no probe ran.
  static llvm::Expected<Guide> from(const Profile &Bound);

  /// By Probe::Function; only those that ran.
  const std::map<uint64_t, GuidedFunction> &functions() const {
    return Functions;
  }
  /// The keys of all recorded functions and versions that have this name, but
  /// for the hashes in it.
  llvm::ArrayRef<uint64_t> keysNamed(llvm::StringRef Name) const;
  /// The count from which a block or call is worth making larger for speed.
  uint64_t hotCount() const { return HotCount; }
  /// What one recorded branch counts as.
  double scale() const { return Scale; }
  /// Equal for guides with the same counts.
  uint64_t hash() const { return Hash; }

private:
  void addTargets(const FunctionProfile &Function,
                  llvm::ArrayRef<double> Counts);
  void summarize();

  std::map<uint64_t, GuidedFunction> Functions;
  llvm::StringMap<std::vector<uint64_t>> KeysByName;
  uint64_t HotCount = 0;
  double Scale = 0;
  uint64_t Hash = 0;
};

/// Blocks are hot if they and hotter ones make up this much of a million runs,
/// unless that is too many: see MaxHotBlocks in Guide.cpp.
constexpr uint32_t HotShare = 999000;

} // namespace hotweave

#endif
