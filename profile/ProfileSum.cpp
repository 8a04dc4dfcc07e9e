// Every field is combined by a commutative, associative rule: counts by a
// saturating sum, sets and flags by union, measurements and probes by maximum,
// and file names and block orders by taking the least.

#include "profile/ProfileSum.h"
#include "profile/support/Counts.h"
#include "profile/support/Sorting.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <numeric>
#include <utility>

using namespace llvm;

namespace hotweave {
namespace {

template <typename T> void moveOnto(std::vector<T> &To, std::vector<T> &From) {
  To.insert(To.end(), std::make_move_iterator(From.begin()),
            std::make_move_iterator(From.end()));
}

void keepLarger(uint64_t &Value, uint64_t Other) {
  Value = std::max(Value, Other);
}

/// Sums functions and puts them in canonical ("tidy") form, noting whether a
/// count saturates.
class FunctionFolder {
public:
  explicit FunctionFolder(bool &Saturated) : Saturated(Saturated) {}

  void tidy(FunctionProfile &Function) {
    sortDistinct(Function.Aliases);
    llvm::erase(Function.Aliases, Function.Name);
    sortDistinct(Function.Symbols);
    llvm::erase(Function.Symbols, Function.Name.Name);
    sortDistinct(Function.Origins);
    foldRepeatedBlocks(Function.Blocks);
    for (BlockProfile &Block : Function.Blocks)
      tidy(Block);
  }

  /// Both functions are tidy and have the same graph.
  void fold(FunctionProfile &Into, FunctionProfile &From) {
    moveOnto(Into.Aliases, From.Aliases);
    moveOnto(Into.Symbols, From.Symbols);
    moveOnto(Into.Origins, From.Origins);
    if (Into.File.empty() || (!From.File.empty() && From.File < Into.File))
      Into.File = From.File;
    Into.Flags |= From.Flags;
    add(Into.EntryCount, From.EntryCount);
    keepLarger(Into.EntryEstimate, From.EntryEstimate);
    if (std::lexicographical_compare(
            From.Blocks.begin(), From.Blocks.end(), Into.Blocks.begin(),
            Into.Blocks.end(),
            [](const BlockProfile &A, const BlockProfile &B) {
              return A.Id < B.Id;
            }))
      std::swap(Into.Blocks, From.Blocks);
    moveOnto(Into.Blocks, From.Blocks);
    tidy(Into);
    Into.Blocks.shrink_to_fit();
  }

  void scaleAndClearEstimates(FunctionProfile &Function, uint64_t Weight) {
    multiply(Function.EntryCount, Weight);
    Function.EntryEstimate = 0;
    for (BlockProfile &Block : Function.Blocks) {
      for (Successor &Edge : Block.Successors) {
        multiply(Edge.Count, Weight);
        Edge.Estimate = 0;
      }
      for (Call &Site : Block.Calls)
        multiply(Site.Count, Weight);
      for (Sample &Site : Block.Samples)
        multiply(Site.Count, Weight);
    }
  }

private:
  void add(uint64_t &Total, uint64_t Count) {
    Saturated |= addCount(Total, Count);
  }

  void multiply(uint64_t &Count, uint64_t Weight) {
    if (__builtin_mul_overflow(Count, Weight, &Count)) {
      Count = MaxCount;
      Saturated = true;
    }
  }

  void tidy(BlockProfile &Block) {
    sortAndFold(
        Block.Successors, [](const Successor &Edge) { return Edge.Id; },
        [&](Successor &Into, const Successor &From) {
          keepLarger(Into.Probability, From.Probability);
          add(Into.Count, From.Count);
          keepLarger(Into.Estimate, From.Estimate);
        });
    sortAndFold(
        Block.Calls,
        [](const Call &Site) { return std::tie(Site.Offset, Site.Callee); },
        [&](Call &Into, const Call &From) { add(Into.Count, From.Count); });
    sortAndFold(
        Block.Samples, [](const Sample &Site) { return Site.Offset; },
        [&](Sample &Into, const Sample &From) { add(Into.Count, From.Count); });
  }

  /// Folds the blocks that share an ID into the first of them.
  static void foldRepeatedBlocks(std::vector<BlockProfile> &Blocks) {
    std::vector<size_t> Places(Blocks.size());
    std::iota(Places.begin(), Places.end(), 0);
    llvm::stable_sort(Places, [&](size_t A, size_t B) {
      return Blocks[A].Id < Blocks[B].Id;
    });
    sortAndFold(
        Places, [&](size_t Place) { return Blocks[Place].Id; },
        [&](size_t Into, size_t From) { fold(Blocks[Into], Blocks[From]); });
    if (Places.size() == Blocks.size())
      return;
    llvm::sort(Places);
    for (size_t I = 0; I < Places.size(); ++I)
      if (Places[I] != I)
        Blocks[I] = std::move(Blocks[Places[I]]);
    Blocks.resize(Places.size());
  }

  static void fold(BlockProfile &Into, BlockProfile &From) {
    keepLarger(Into.Size, From.Size);
    keepLarger(Into.Instructions, From.Instructions);
    keepLarger(Into.Fingerprint, From.Fingerprint);
    Into.Flags |= From.Flags;
    if (Into.Probes < From.Probes)
      Into.Probes = std::move(From.Probes);
    moveOnto(Into.Successors, From.Successors);
    moveOnto(Into.Calls, From.Calls);
    moveOnto(Into.Samples, From.Samples);
  }

  bool &Saturated;
};

} // namespace

void ProfileMerger::absorb(Profile Input) {
  for (const std::string &Id : Input.BuildIds)
    Result.Sum.BuildIds.push_back(StringRef(Id).lower());
  sortDistinct(Result.Sum.BuildIds);
  moveOnto(Result.Sum.Events, Input.Events);
  sortDistinct(Result.Sum.Events);
  addRecordings(Result.Sum.Recordings, Input.Recordings);

  FunctionFolder Folder(Result.Saturated);
  for (FunctionProfile &Function : Input.Functions) {
    // The function is tidied first, because its graph hash depends on the order
    // of its successors.
    Folder.tidy(Function);
    auto [Slot, IsNew] =
        Functions.try_emplace({Function.Name, Function.graphHash()});
    if (IsNew)
      Slot->second = std::move(Function);
    else
      Folder.fold(Slot->second, Function);
  }
}

void ProfileMerger::add(Profile Input, uint64_t Weight) {
  FunctionFolder Folder(Result.Saturated);
  for (FunctionProfile &Function : Input.Functions)
    Folder.scaleAndClearEstimates(Function, Weight);
  for (RecordingSummary &Recording : Input.Recordings)
    Recording.Weight = SaturatingMultiply(Recording.Weight, Weight);
  absorb(std::move(Input));
}

MergedProfile ProfileMerger::finish() {
  std::vector<FunctionProfile> &Sorted = Result.Sum.Functions;
  Sorted.reserve(Functions.size());
  for (FunctionProfile &Function : make_second_range(Functions)) {
    if (!Sorted.empty() && Sorted.back().Name == Function.Name)
      Result.Conflicts.push_back(Function.Name);
    Sorted.push_back(std::move(Function));
  }
  sortDistinct(Result.Conflicts);
  Functions.clear();
  return std::exchange(Result, {});
}

bool canonicalize(Profile &Bound) {
  ProfileMerger Merger;
  Merger.absorb(std::move(Bound));
  MergedProfile Merged = Merger.finish();
  Bound = std::move(Merged.Sum);
  return Merged.Saturated;
}

} // namespace hotweave
