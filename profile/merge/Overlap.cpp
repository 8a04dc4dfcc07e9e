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

/// The name that all formats and builds share: no `/1`, `.cold` or `.llvm.N`.
static StringRef baseName(StringRef Name) {
  Name = Name.split('/').first.split("(*").first;
  Name.consume_back(".cold");
  return stableName(Name);
}

void Distribution::add(StringRef Function, uint64_t Record, uint64_t Count) {
  if (Count == 0)
    return;
  auto Known = Functions.find(Function);
  if (Known == Functions.end())
    Known = Functions.emplace(Function, 0).first;
  Known->second += Count;
  Records[Record] += Count;
  Total += Count;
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
  for (const auto &[Name, Share] : Shares) {
    Result.FunctionOverlap += std::min(Share.Before, Share.After);
    if (Share.Before != Share.After)
      Result.Changes.push_back({Name.str(), Share.Before, Share.After});
  }
  auto Size = [](const Change &C) { return std::abs(C.After - C.Before); };
  sort(Result.Changes, [&](const Change &A, const Change &B) {
    return Size(A) != Size(B) ? Size(A) > Size(B) : A.Name < B.Name;
  });
  return Result;
}

} // namespace hotweave
