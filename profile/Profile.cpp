#include "profile/Profile.h"
#include "profile/support/Counts.h"
#include "profile/support/StableHash.h"

using namespace llvm;

namespace hotweave {

uint64_t FunctionName::hash() const {
  return StableHash().add(Name).add(Source).value();
}

uint64_t BlockProfile::sampleCount() const {
  uint64_t Total = 0;
  for (const Sample &Site : Samples)
    addCount(Total, Site.Count);
  return Total;
}

uint64_t FunctionProfile::sampleCount() const {
  uint64_t Total = 0;
  for (const BlockProfile &Block : Blocks)
    addCount(Total, Block.sampleCount());
  return Total;
}

uint64_t FunctionProfile::branchCount() const {
  uint64_t Total = EntryCount;
  for (const BlockProfile &Block : Blocks) {
    for (const Successor &Edge : Block.Successors)
      addCount(Total, Edge.Count);
    for (const Call &Site : Block.Calls)
      addCount(Total, Site.Count);
  }
  return Total;
}

uint64_t FunctionProfile::graphHash() const {
  uint64_t Sum = 0;
  for (const BlockProfile &Block : Blocks) {
    StableHash Hash;
    Hash.add(Block.Id).add(Block.Fingerprint);
    for (const Successor &Edge : Block.Successors)
      Hash.add(Edge.Id);
    Sum += Hash.value();
  }
  return Sum;
}

uint64_t FunctionProfile::countsHash() const {
  StableHash Hash;
  Hash.add(graphHash()).add(EntryCount).add(EntryEstimate);
  for (const BlockProfile &Block : Blocks) {
    Hash.add(Block.sampleCount());
    for (const Successor &Edge : Block.Successors)
      Hash.add(Edge.Count).add(Edge.Estimate);
  }
  return Hash.value();
}

bool FunctionProfile::ran() const {
  return EntryEstimate != 0 || branchCount() != 0 || sampleCount() != 0;
}

StringRef stableName(StringRef Symbol) {
  auto [Name, Suffix] = Symbol.rsplit(".llvm.");
  bool IsNumber = !Suffix.empty() &&
                  Suffix.find_first_not_of("0123456789") == StringRef::npos;
  return IsNumber && !Name.empty() ? Name : Symbol;
}

} // namespace hotweave
