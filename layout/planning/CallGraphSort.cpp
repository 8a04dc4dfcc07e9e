// A lazy greedy search. Pairs of chains wait in a priority queue under the gain
// that they had when they were last scored. A merge mostly lowers the gains of
// its neighbours, so a pair is scored again only when it reaches the front.

#include "layout/planning/CallGraphSort.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include <cmath>
#include <queue>

using namespace llvm;

namespace hotweave {
namespace {

/// The model's cache has 16 entries of this many bytes.
constexpr double CacheEntryBytes = 2048;
/// The weight of cache misses beside that of the calls' distances.
constexpr double MissWeight = 0.25;
/// This also bounds the cost of a merge, and how often a call is scored.
constexpr size_t MaxFunctionsInChain = 128;
/// A pair is merged if its new gain is at least this share of the gain that it
/// was queued under. Insisting on the very best pair would score every callee
/// of a large caller again after each merge.
constexpr double GoodEnough = 0.97;
/// How many times the pairs that gained nothing are tried, as their chains
/// grow.
constexpr unsigned Rounds = 3;

struct FunctionChain {
  /// Empty once the chain has been merged into another.
  SmallVector<uint32_t, 2> Functions;
  SmallVector<uint32_t, 2> Links;
  double Size = 0, Count = 0;

  double density() const { return Count / Size; }
};

bool fitTogether(const FunctionChain &A, const FunctionChain &B) {
  return A.Functions.size() + B.Functions.size() <= MaxFunctionsInChain;
}

/// Two chains and the calls between them, in either direction.
struct Link {
  /// The chains, in the order that gained more when the link was last scored.
  uint32_t First, Second;
  /// Empty once the link is gone.
  SmallVector<uint32_t, 2> Calls;
  /// The gain of the link's valid entry in the queue, or zero if it has none.
  double QueuedGain = 0;
};

struct QueueEntry {
  double Gain;
  uint32_t LinkId;

  bool operator<(const QueueEntry &Other) const {
    return Gain != Other.Gain ? Gain < Other.Gain : LinkId > Other.LinkId;
  }
};

/// The distance to the power of -1/4. Unlike pow, sqrt rounds in the same way
/// in every C library.
double closeness(double Distance) {
  return 1 / std::sqrt(std::sqrt(std::max(std::abs(Distance), 0.1)));
}

class Sorter {
public:
  explicit Sorter(const CallGraph &Input);
  std::vector<uint32_t> run();

private:
  struct Place {
    uint32_t Chain;
    double Start;
  };

  static uint64_t pairKey(uint32_t A, uint32_t B) {
    return uint64_t(std::min(A, B)) << 32 | std::max(A, B);
  }
  double expectedMisses(double Count, double Size) const;
  double score(Link &Pair) const;
  void enqueue(uint32_t LinkId, double Gain);
  void moveLink(uint32_t LinkId, uint32_t Gone, uint32_t Kept);
  void merge(Link &Pair);
  void mergeWhileGaining();

  const CallGraph &Input;
  std::vector<Place> Places;
  std::vector<FunctionChain> Chains;
  std::vector<Link> Links;
  DenseMap<uint64_t, uint32_t> LinkOfPair;
  std::priority_queue<QueueEntry> Queue;
  double TotalSize = 0, TotalCount = 0;
};

Sorter::Sorter(const CallGraph &Input)
    : Input(Input), LinkOfPair(Input.Edges.size()) {
  for (auto [Id, Function] : enumerate(Input.Nodes)) {
    Places.push_back({uint32_t(Id), 0});
    Chains.push_back({{uint32_t(Id)},
                      {},
                      std::max<double>(Function.Size, 1),
                      std::max<double>(Function.Count, 1)});
    TotalSize += Chains.back().Size;
    TotalCount += Chains.back().Count;
  }
  for (auto [Id, Call] : enumerate(Input.Edges)) {
    if (Call.From == Call.To || Call.Count == 0)
      continue;
    auto [Slot, IsNew] =
        LinkOfPair.try_emplace(pairKey(Call.From, Call.To), Links.size());
    if (IsNew) {
      Chains[Call.From].Links.push_back(Slot->second);
      Chains[Call.To].Links.push_back(Slot->second);
      Links.push_back({Call.From, Call.To});
    }
    Links[Slot->second].Calls.push_back(Id);
  }
}

/// Code misses the cache if none of the last 16 fetches was from its entry.
double Sorter::expectedMisses(double Count, double Size) const {
  double Miss = std::max(1 - Count / Size * CacheEntryBytes / TotalCount, 0.0);
  for (unsigned Power = 1; Power < 16; Power *= 2)
    Miss *= Miss;
  return Count * Miss;
}

/// Puts the pair's chains in the better order, and returns the gain of joining
/// them.
double Sorter::score(Link &Pair) const {
  const FunctionChain &A = Chains[Pair.First], &B = Chains[Pair.Second];
  if (!fitTogether(A, B))
    return 0;
  double Forward = 0, Backward = 0, Calls = 0;
  for (uint32_t Id : Pair.Calls) {
    const Graph::Edge &Call = Input.Edges[Id];
    double Gap = Places[Call.To].Start - Places[Call.From].Start -
                 double(Input.CallOffsets[Id]);
    double Direction = Places[Call.From].Chain == Pair.First ? 1 : -1;
    Forward += Call.Count * closeness(Gap + Direction * A.Size);
    Backward += Call.Count * closeness(Gap - Direction * B.Size);
    Calls += Call.Count;
  }
  if (Backward > Forward || (Backward == Forward && Pair.Second < Pair.First))
    std::swap(Pair.First, Pair.Second);

  // Chains that stay apart are taken to lie at opposite ends of the program.
  double Nearer = std::max(Forward, Backward) - Calls * closeness(TotalSize);
  double FewerMisses = expectedMisses(A.Count, A.Size) +
                       expectedMisses(B.Count, B.Size) -
                       expectedMisses(A.Count + B.Count, A.Size + B.Size);
  // Dividing by the size lets small functions take the nearest places.
  return (Nearer + MissWeight * FewerMisses) / std::min(A.Size, B.Size);
}

void Sorter::enqueue(uint32_t LinkId, double Gain) {
  Links[LinkId].QueuedGain = std::max(Gain, 0.0);
  if (Gain > 0)
    Queue.push({Gain, LinkId});
}

/// Attaches a link of the chain \p Gone to \p Kept, which has absorbed it.
void Sorter::moveLink(uint32_t LinkId, uint32_t Gone, uint32_t Kept) {
  Link &Moved = Links[LinkId];
  uint32_t Other = Moved.First == Gone ? Moved.Second : Moved.First;
  LinkOfPair.erase(pairKey(Gone, Other));
  // Chains only grow, so these two will never fit together.
  if (!fitTogether(Chains[Kept], Chains[Other]))
    return Moved.Calls.clear();
  auto [Slot, IsNew] = LinkOfPair.try_emplace(pairKey(Kept, Other), LinkId);
  if (IsNew) {
    Moved.First = Kept;
    Moved.Second = Other;
    Chains[Kept].Links.push_back(LinkId);
    return;
  }
  // Both chains had calls with Other. Together they may gain more than either
  // did, so this link cannot wait under its old gain.
  Link &Twin = Links[Slot->second];
  Twin.Calls.append(Moved.Calls);
  Moved.Calls.clear();
  enqueue(Slot->second, score(Twin));
}

void Sorter::merge(Link &Pair) {
  FunctionChain &First = Chains[Pair.First], &Second = Chains[Pair.Second];
  // The chain with more links lives on (union by size), so few links move.
  uint32_t Kept = Pair.First, Gone = Pair.Second;
  if (First.Links.size() < Second.Links.size())
    std::swap(Kept, Gone);

  for (uint32_t Function : Second.Functions)
    Places[Function].Start += First.Size;
  for (uint32_t Function : Chains[Gone].Functions)
    Places[Function].Chain = Kept;
  First.Functions.append(Second.Functions);
  if (Kept == Pair.Second)
    Second.Functions = std::move(First.Functions);
  Chains[Kept].Size += Chains[Gone].Size;
  Chains[Kept].Count += Chains[Gone].Count;

  Pair.Calls.clear();
  FunctionChain Absorbed = std::exchange(Chains[Gone], {});
  for (uint32_t LinkId : Absorbed.Links)
    if (!Links[LinkId].Calls.empty())
      moveLink(LinkId, Gone, Kept);
}

void Sorter::mergeWhileGaining() {
  while (!Queue.empty()) {
    QueueEntry Top = Queue.top();
    Queue.pop();
    Link &Pair = Links[Top.LinkId];
    if (Pair.Calls.empty() || Pair.QueuedGain != Top.Gain)
      continue;
    if (double Gain = score(Pair); Gain >= GoodEnough * Top.Gain)
      merge(Pair);
    else
      enqueue(Top.LinkId, Gain);
  }
}

std::vector<uint32_t> Sorter::run() {
  for (unsigned Round = 0; Round < Rounds; ++Round) {
    for (auto [Id, Pair] : enumerate(Links))
      if (!Pair.Calls.empty())
        enqueue(Id, score(Pair));
    mergeWhileGaining();
  }

  erase_if(Chains,
           [](const FunctionChain &Each) { return Each.Functions.empty(); });
  stable_sort(Chains, [](const FunctionChain &A, const FunctionChain &B) {
    return A.density() > B.density();
  });
  std::vector<uint32_t> Order;
  for (const FunctionChain &Each : Chains)
    append_range(Order, Each.Functions);
  return Order;
}

} // namespace

std::vector<uint32_t> sortCallGraph(CallGraph Calls) {
  Calls.raiseNodeCounts();
  return Sorter(Calls).run();
}

} // namespace hotweave
