// Pettis-Hansen chain merging, evaluated lazily ("lazy greedy"). Pairs of
// chains wait in a priority queue under an estimate of their gain: at first an
// upper bound, later the gain last computed. A gain is computed only when its
// pair reaches the front, so a merge costs nothing for the many neighbours that
// are too cold to matter yet.

#include "layout/search/GreedyMerge.h"
#include "layout/search/SpliceFinder.h"
#include "llvm/ADT/DenseMap.h"
#include <queue>

using namespace llvm;

namespace hotweave::search {
namespace {

/// After this many gains computed without a merge, the best of them is taken.
/// Otherwise each merge at a large switch would rescore all its cases.
constexpr unsigned MaxTriesPerMerge = 32;
/// How often pairs that gained nothing get another look.
constexpr unsigned MaxRounds = 4;
/// A link with more jumps than this is slow to score, so new jumps raise its
/// priority by less. Otherwise two long chains would be rescored whenever
/// either grew.
constexpr double ShortLink = 32;

/// Two chains and the jumps between them.
struct Link {
  uint32_t A;
  uint32_t B;
  /// Empty once the link is gone.
  SmallVector<uint32_t, 4> Jumps;
  /// What the jumps would score if they all fell through.
  double Ceiling = 0;
  /// The part of Ceiling from jumps added since Plan was computed.
  double Unplanned = 0;
  /// For lazy deletion: a queue entry with an older ticket is ignored.
  uint32_t Ticket = 0;
  /// The time at which Plan was computed.
  uint32_t PlannedAt = 0;
  Splice Plan;
};

struct QueueEntry {
  double Guess;
  uint32_t LinkId;
  uint32_t Ticket;

  bool operator<(const QueueEntry &Other) const {
    return Guess != Other.Guess ? Guess < Other.Guess : LinkId > Other.LinkId;
  }
};

class Merger {
public:
  Merger(const CleanGraph &Clean, double MaxDensityRatio);
  std::vector<Chain> run();

private:
  struct ChainState {
    SmallVector<uint32_t, 4> LinkIds;
    uint32_t ChangedAt = 1;
  };

  static uint64_t pairKey(uint32_t A, uint32_t B) {
    return uint64_t(std::min(A, B)) << 32 | std::max(A, B);
  }
  bool isCurrent(const Link &Pair) const {
    return Pair.PlannedAt >=
           std::max(States[Pair.A].ChangedAt, States[Pair.B].ChangedAt);
  }
  void enqueue(uint32_t LinkId, double Guess) {
    Queue.push({Guess, LinkId, ++Links[LinkId].Ticket});
  }
  void plan(Link &Pair);
  uint32_t chooseLink();
  void merge(Link &Pair);
  void moveLink(uint32_t LinkId, uint32_t Gone, uint32_t Kept);

  double MaxDensityRatio;
  ChainSet Chains;
  SpliceFinder Finder;
  std::vector<ChainState> States;
  std::vector<Link> Links;
  DenseMap<uint64_t, uint32_t> LinkOfPair;
  std::priority_queue<QueueEntry> Queue;
  /// Advances with each merge.
  uint32_t Now = 1;
};

Merger::Merger(const CleanGraph &Clean, double MaxDensityRatio)
    : MaxDensityRatio(MaxDensityRatio), Chains(Clean), Finder(Clean, Chains),
      States(Chains.size()), LinkOfPair(Clean.Jumps.size()) {
  Links.reserve(Clean.Jumps.size());
  for (uint32_t Id = 0; Id < Clean.Jumps.size(); ++Id) {
    const CleanGraph::Jump &Edge = Clean.Jumps[Id];
    uint32_t A = Chains.place(Edge.From).Owner, B = Chains.place(Edge.To).Owner;
    if (A == B)
      continue;
    auto [Slot, IsNew] = LinkOfPair.try_emplace(pairKey(A, B), Links.size());
    if (IsNew) {
      States[A].LinkIds.push_back(Slot->second);
      States[B].LinkIds.push_back(Slot->second);
      Links.push_back({A, B});
    }
    Links[Slot->second].Jumps.push_back(Id);
    Links[Slot->second].Ceiling += Edge.FallThrough;
    Links[Slot->second].Unplanned += Edge.FallThrough;
  }
}

void Merger::plan(Link &Pair) {
  std::optional<Density> A = Chains[Pair.A].density();
  std::optional<Density> B = Chains[Pair.B].density();
  bool AreAlike = A && B && A->ratioTo(*B) <= MaxDensityRatio;
  Pair.Plan = AreAlike ? Finder.findBest(Pair.A, Pair.B, Pair.Jumps) : Splice();
  Pair.PlannedAt = Now;
  Pair.Unplanned = 0;
}

/// Returns a link with a current plan that gains, or None.
uint32_t Merger::chooseLink() {
  QueueEntry Best{0, None, 0};
  for (unsigned Tries = 0; !Queue.empty();) {
    QueueEntry Top = Queue.top();
    if (Best.LinkId != None && (Tries >= MaxTriesPerMerge || Top < Best))
      break;
    Queue.pop();
    Link &Pair = Links[Top.LinkId];
    if (Top.Ticket != Pair.Ticket || Pair.Jumps.empty())
      continue;
    if (!isCurrent(Pair)) {
      plan(Pair);
      ++Tries;
    }
    Top.Guess = Pair.Plan.Gain;
    if (Top.Guess > 0 && Best < Top)
      std::swap(Best, Top);
    if (Top.Guess > 0)
      Queue.push(Top);
  }
  return Best.LinkId;
}

void Merger::moveLink(uint32_t LinkId, uint32_t Gone, uint32_t Kept) {
  Link &Moved = Links[LinkId];
  uint32_t Other = Moved.A == Gone ? Moved.B : Moved.A;
  LinkOfPair.erase(pairKey(Gone, Other));
  auto [Slot, IsNew] = LinkOfPair.try_emplace(pairKey(Kept, Other), LinkId);
  if (IsNew) {
    Moved.A = Kept;
    Moved.B = Other;
    States[Kept].LinkIds.push_back(LinkId);
    return;
  }
  Link &Twin = Links[Slot->second];
  Twin.Jumps.append(Moved.Jumps);
  Twin.Ceiling += Moved.Ceiling;
  Moved.Jumps.clear();
  Twin.Unplanned += Moved.Ceiling;
  double Share = std::min(1.0, ShortLink / double(Twin.Jumps.size()));
  enqueue(Slot->second, Twin.Plan.Gain + Twin.Unplanned * Share);
}

void Merger::merge(Link &Pair) {
  uint32_t Kept = Chains.apply(Pair.Plan, Pair.Jumps);
  uint32_t Gone = Kept == Pair.A ? Pair.B : Pair.A;
  Pair.Jumps.clear();
  States[Kept].ChangedAt = ++Now;
  for (uint32_t LinkId : States[Gone].LinkIds)
    if (!Links[LinkId].Jumps.empty())
      moveLink(LinkId, Gone, Kept);
}

std::vector<Chain> Merger::run() {
  for (unsigned Round = 0; Round < MaxRounds; ++Round) {
    for (uint32_t Id = 0; Id < Links.size(); ++Id)
      if (!Links[Id].Jumps.empty() && !isCurrent(Links[Id]))
        enqueue(Id, Links[Id].Ceiling);
    for (uint32_t Id = chooseLink(); Id != None; Id = chooseLink())
      merge(Links[Id]);
  }
  return Chains.chains();
}

} // namespace

std::vector<Chain> mergeGreedily(const CleanGraph &Clean,
                                 double MaxDensityRatio) {
  return Merger(Clean, MaxDensityRatio).run();
}

} // namespace hotweave::search
