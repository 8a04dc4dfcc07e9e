// A branch or call counts for the function that it leaves.

#include "profile/merge/Overlap.h"
#include "profile/support/StableHash.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace hotweave {
namespace {
enum RecordKind { EdgeKind, CallKind, SampleKind, AccessKind };
} // namespace

/// The hottest functions that together have this share of the counts are hot.
static constexpr double HotShare = 0.95;
/// Chance alone moves a function across that line, but seldom by this factor.
static constexpr double HeatRatio = 5;

/// The name that all formats and builds share: no `/1`, `.cold` or `.llvm.N`.
static StringRef baseName(StringRef Name) {
  Name = Name.split('/').first.split("(*").first;
  Name.consume_back(".cold");
  return stableName(Name);
}

void Distribution::add(StringRef Function, uint64_t Record, double Count) {
  if (Count == 0)
    return;
  auto Known = Functions.find(Function);
  if (Known == Functions.end())
    Known = Functions.emplace(Function, 0).first;
  Known->second += Count;
  Records[Record] += Count;
  Total += Count;
}

void Distribution::rename(function_ref<std::string(StringRef)> NewName) {
  for (const auto &[Name, Count] : std::exchange(Functions, {}))
    Functions[NewName(Name)] += Count;
}

Distribution::Distribution(const RawProfile &Raw)
    : Naming(Raw.hasSamples() ? "sample offsets" : "branch offsets") {
  auto Add = [&](RecordKind Kind, Place From, Place To, uint64_t Count) {
    StableHash Key;
    Key.add(Kind).add(From.Name).add(From.Offset).add(To.Name).add(To.Offset);
    const Place &Owner = From.InSymbol ? From : To;
    add(Owner.InSymbol ? baseName(Owner.Name) : Place().Name, Key.value(),
        Count);
  };
  Raw.forEachBranch(
      [&](const BranchRecord &R) { Add(EdgeKind, R.From, R.To, R.Count); });
  Raw.forEachSample(
      [&](const SampleRecord &R) { Add(SampleKind, R.At, R.At, R.Count); });
  Raw.forEachAccess([&](const MemoryRecord &R) {
    Add(AccessKind, R.Instruction, R.Data, R.Count);
  });
}

Distribution::Distribution(const YamlProfile &Whole)
    : Naming(Whole.Header.DepthFirstOrder ? "depth-first" : "address order") {
  Naming += Whole.Header.HasSamples ? " samples" : " branches";
  DenseMap<uint64_t, StringRef> Names;
  for (const YamlFunction &Function : Whole.Functions)
    Names[Function.Id] = Function.Name;

  for (const YamlFunction &Function : Whole.Functions) {
    StringRef Name = baseName(Function.Name);
    add(Name, StableHash().add(Function.Name).value(),
        Function.ExternalEntries);
    for (const YamlBlock &Block : Function.Blocks) {
      auto Key = [&](RecordKind Kind) {
        return StableHash().add(Kind).add(Function.Name).add(Block.Id);
      };
      add(Name, Key(SampleKind).value(), Block.Events);
      for (const YamlEdge &Edge : Block.Successors)
        add(Name, Key(EdgeKind).add(Edge.Target).value(), Edge.Count);
      for (const YamlCall &Site : Block.Calls)
        add(Name,
            Key(CallKind)
                .add(Site.Offset)
                .add(Names.lookup(Site.Callee))
                .value(),
            Site.Count);
    }
  }
}

Distribution::Distribution(const Profile &Bound) {
  bool HasBranches = false;
  for (const FunctionProfile &Function : Bound.Functions) {
    HasBranches |= Function.branchCount() != 0;
    StringRef Name = Function.Name.Name;
    StableHash Owner = StableHash().add(Name).add(Function.Name.Source);
    for (const BlockProfile &Block : Function.Blocks) {
      auto Key = [&](RecordKind Kind) {
        return StableHash(Owner).add(Kind).add(Block.Id);
      };
      add(Name, Key(SampleKind).value(), Block.sampleCount());
      for (const Successor &Edge : Block.Successors)
        add(Name, Key(EdgeKind).add(Edge.Id).value(), Edge.Count);
      for (const Call &Site : Block.Calls)
        add(Name, Key(CallKind).add(Site.Callee.Name).value(), Site.Count);
    }
  }
  Naming = HasBranches ? "bound branches" : "bound samples";
}

double Distribution::leastHotShare() const {
  auto Counts = to_vector(make_second_range(Functions));
  sort(Counts, std::greater<>());
  double Left = HotShare * Total;
  for (double Count : Counts) {
    Left -= Count;
    if (Left <= 0)
      return Count / Total;
  }
  return 0;
}

Distribution::Comparison
Distribution::compare(const Distribution &After) const {
  Comparison Result;
  if (Naming == After.Naming) {
    Result.RecordOverlap = 0;
    for (auto [Key, Count] : Records)
      if (auto Other = After.Records.find(Key); Other != After.Records.end())
        *Result.RecordOverlap +=
            std::min(Count / Total, Other->second / After.Total);
  }

  std::map<StringRef, Change> Shares;
  for (const auto &[Name, Count] : Functions)
    Shares[Name].Before = Count / Total;
  for (const auto &[Name, Count] : After.Functions)
    Shares[Name].After = Count / After.Total;
  double HotBefore = leastHotShare(), HotAfter = After.leastHotShare();
  for (const auto &[Name, Share] : Shares) {
    bool WasHot = Share.Before >= HotBefore, IsHot = Share.After >= HotAfter;
    bool ChangesHeat =
        WasHot != IsHot && (IsHot ? Share.After >= HeatRatio * Share.Before
                                  : Share.Before >= HeatRatio * Share.After);
    Result.FunctionOverlap += std::min(Share.Before, Share.After);
    if (Share.Before != Share.After)
      Result.Changes.push_back(
          {Name.str(), Share.Before, Share.After, ChangesHeat});
  }
  auto Size = [](const Change &C) { return std::abs(C.After - C.Before); };
  sort(Result.Changes, [&](const Change &A, const Change &B) {
    return Size(A) != Size(B) ? Size(A) > Size(B) : A.Name < B.Name;
  });
  return Result;
}

} // namespace hotweave
