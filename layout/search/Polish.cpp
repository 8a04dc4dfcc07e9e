// Or-opt local search, as for the asymmetric travelling salesman problem: the
// one move exchanges two adjacent segments of a chain (A B C D becomes A C B
// D), which takes three cuts. A taken jump that could fall through gives two of
// them, after its source and before its target, and the third goes where the
// fewest fall-throughs are lost. Cut N lies before the chain's Nth node.

#include "layout/search/Polish.h"
#include "layout/search/ChainSet.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave::search {
namespace {

/// A pass is quadratic, so a chain with more jumps than this is left alone.
constexpr size_t MaxJumpsToPolish = 1024;
constexpr unsigned MaxPasses = 3;
/// How many third cuts are scored exactly.
constexpr size_t MaxCutsTried = 4;
/// A move may lose about this share of its fall-through score and still gain,
/// by making other jumps shorter.
constexpr double Slack = 0.2;

class Polisher {
public:
  explicit Polisher(const CleanGraph &Clean)
      : Clean(Clean), Position(Clean.Nodes.size()) {}

  void polish(MutableArrayRef<uint32_t> ChainNodes, ArrayRef<uint32_t> Inner) {
    Nodes = ChainNodes;
    Jumps = Inner;
    measure();
    bool Improved = true;
    for (unsigned Pass = 0; Improved && Pass < MaxPasses; ++Pass) {
      Improved = false;
      for (uint32_t Id : Jumps)
        Improved |= tryToFallThrough(Clean.Jumps[Id]);
    }
  }

private:
  using Cuts = std::array<uint32_t, 3>;
  struct RankedCut {
    double Promise;
    uint32_t Distance;
    uint32_t Cut;
  };

  /// What an edge gains by falling through, over the shortest jump.
  static double premium(const CleanGraph::Jump &Edge) {
    return Edge.FallThrough - Edge.Near;
  }
  void measure();
  void rankThirdCuts(uint32_t AfterSource, uint32_t BeforeTarget,
                     double Needed);
  double gainOf(Cuts Swap) const;
  bool tryToFallThrough(const CleanGraph::Jump &Edge);

  const CleanGraph &Clean;
  MutableArrayRef<uint32_t> Nodes;
  ArrayRef<uint32_t> Jumps;
  /// By node.
  std::vector<uint32_t> Position;
  /// For each cut: its address, the premium of the fall-through that it would
  /// break (Bond), and that of the fall-throughs that it would create
  /// (Promise).
  SmallVector<int64_t, 32> Address;
  SmallVector<double, 32> Bond, Promise;
  SmallVector<RankedCut, 32> Ranked;
};

void Polisher::measure() {
  Address.assign(1, 0);
  for (uint32_t I = 0; I < Nodes.size(); ++I) {
    Position[Nodes[I]] = I;
    Address.push_back(Address.back() + Clean.Nodes[Nodes[I]].Span);
  }
  Bond.assign(Address.size(), 0);
  for (uint32_t Id : Jumps) {
    const CleanGraph::Jump &Edge = Clean.Jumps[Id];
    if (Position[Edge.From] + 1 == Position[Edge.To])
      Bond[Position[Edge.To]] += premium(Edge);
  }
}

void Polisher::rankThirdCuts(uint32_t AfterSource, uint32_t BeforeTarget,
                             double Needed) {
  Promise.assign(Bond.size(), 0);
  for (uint32_t Id : Jumps) {
    const CleanGraph::Jump &Edge = Clean.Jumps[Id];
    uint32_t From = Position[Edge.From] + 1, To = Position[Edge.To];
    if (From == BeforeTarget)
      Promise[To] += premium(Edge);
    if (To == AfterSource)
      Promise[From] += premium(Edge);
  }

  auto [Low, High] = std::minmax(AfterSource, BeforeTarget);
  Ranked.clear();
  auto Consider = [&](uint32_t Cut, uint32_t Distance) {
    if (Promise[Cut] - Bond[Cut] > Needed)
      Ranked.push_back({Promise[Cut] - Bond[Cut], Distance, Cut});
  };
  if (BeforeTarget < AfterSource) {
    for (uint32_t Cut = Low + 1; Cut < High; ++Cut)
      Consider(Cut, std::min(Cut - Low, High - Cut));
  } else {
    for (uint32_t Cut = Nodes.front() == EntryNode ? 1 : 0; Cut < Low; ++Cut)
      Consider(Cut, Low - Cut);
    for (uint32_t Cut = High + 1; Cut < Bond.size(); ++Cut)
      Consider(Cut, Cut - High);
  }
  size_t Kept = std::min(Ranked.size(), MaxCutsTried);
  std::partial_sort(Ranked.begin(), Ranked.begin() + Kept, Ranked.end(),
                    [](const RankedCut &A, const RankedCut &B) {
                      return std::tie(B.Promise, A.Distance, A.Cut) <
                             std::tie(A.Promise, B.Distance, B.Cut);
                    });
  Ranked.truncate(Kept);
}

double Polisher::gainOf(Cuts Swap) const {
  auto ShiftOf = [&](uint32_t At) -> int64_t {
    if (At < Swap[0] || At >= Swap[2])
      return 0;
    return Address[At < Swap[1] ? Swap[2] : Swap[0]] - Address[Swap[1]];
  };
  double Gain = 0;
  for (uint32_t Id : Jumps) {
    const CleanGraph::Jump &Edge = Clean.Jumps[Id];
    uint32_t From = Position[Edge.From], To = Position[Edge.To];
    if (int64_t Change = ShiftOf(To) - ShiftOf(From)) {
      int64_t Gap = Address[To] - Address[From + 1];
      Gain += Clean.score(Edge, Gap + Change) - Clean.score(Edge, Gap);
    }
  }
  return Gain;
}

bool Polisher::tryToFallThrough(const CleanGraph::Jump &Edge) {
  uint32_t AfterSource = Position[Edge.From] + 1;
  uint32_t BeforeTarget = Position[Edge.To];
  // This is Lin and Kernighan's gain criterion. A move that gains has some new
  // fall-through that beats the one it replaces, so only such edges need to be
  // tried as starting points.
  double Margin = premium(Edge) * (1 + Slack) - Bond[AfterSource];
  if (AfterSource == BeforeTarget || Edge.To == EntryNode || Margin <= 0)
    return false;

  rankThirdCuts(AfterSource, BeforeTarget, Bond[BeforeTarget] - Margin);
  Cuts Best = {};
  double BestGain = 0;
  for (const RankedCut &Third : Ranked) {
    Cuts Swap = {AfterSource, BeforeTarget, Third.Cut};
    llvm::sort(Swap);
    if (double Gain = gainOf(Swap); Gain > BestGain) {
      Best = Swap;
      BestGain = Gain;
    }
  }
  if (BestGain == 0)
    return false;
  std::rotate(Nodes.begin() + Best[0], Nodes.begin() + Best[1],
              Nodes.begin() + Best[2]);
  measure();
  return true;
}

} // namespace

void polishChains(const CleanGraph &Clean, MutableArrayRef<Chain> Chains) {
  std::vector<uint32_t> Owner(Clean.Nodes.size());
  for (uint32_t Id = 0; Id < Chains.size(); ++Id)
    for (uint32_t Node : Chains[Id].Nodes)
      Owner[Node] = Id;
  std::vector<SmallVector<uint32_t>> Inner(Chains.size());
  for (uint32_t Id = 0; Id < Clean.Jumps.size(); ++Id) {
    const CleanGraph::Jump &Edge = Clean.Jumps[Id];
    if (Edge.From != Edge.To && Owner[Edge.From] == Owner[Edge.To])
      Inner[Owner[Edge.From]].push_back(Id);
  }

  Polisher Worker(Clean);
  for (uint32_t Id = 0; Id < Chains.size(); ++Id)
    if (Chains[Id].Nodes.size() > 2 && Inner[Id].size() <= MaxJumpsToPolish)
      Worker.polish(Chains[Id].Nodes, Inner[Id]);
}

} // namespace hotweave::search
