// Tries joining two chains end to end, and cutting one (the host) in two to
// arrange its parts around the other (the guest). Only jumps between those
// three pieces change their score. Cuts are pruned as in branch and bound: one
// pass over the host gives each an optimistic estimate of its gain, and only
// those that could beat the best so far are scored exactly.

#include "layout/search/SpliceFinder.h"
#include "llvm/ADT/STLExtras.h"
#include <utility>

using namespace llvm;

namespace hotweave::search {
namespace {

/// A host with more jumps than this is only ever joined at its ends.
constexpr size_t MaxJumpsToCut = 1024;
/// How many of a host's most promising cuts are scored exactly.
constexpr size_t MaxCutsTried = 16;

/// Three pieces have six orders. The two that are missing here leave the host
/// whole, and tryConcatenation covers them.
constexpr std::array<Arrangement, 4> Arrangements = {{{Front, Guest, Back},
                                                      {Back, Front, Guest},
                                                      {Guest, Back, Front},
                                                      {Back, Guest, Front}}};

} // namespace

void SpliceFinder::tryConcatenation(uint32_t HostId, uint32_t GuestId) {
  if (Chains[GuestId].Head == EntryNode)
    return;
  int64_t Shift = Chains[HostId].End - Chains[GuestId].Begin;
  double Gain = 0;
  for (uint32_t Id : Crossing) {
    const CleanGraph::Jump &Edge = Clean.Jumps[Id];
    bool Leaves = Chains.place(Edge.From).Owner == HostId;
    Gain += Clean.score(Edge, Chains.gap(Edge) + (Leaves ? Shift : -Shift));
  }
  if (Gain > Best.Gain)
    Best = {HostId, GuestId, None, {Front, Back, Guest}, Gain};
}

/// Fills Cuts with those that might beat Best, most promising first.
void SpliceFinder::rankCuts(uint32_t HostId, uint32_t GuestId) {
  const ChainSet::Run &Host = Chains[HostId], &Visitor = Chains[GuestId];
  double Anywhere = 0;
  for (uint32_t Id : Host.Inner) {
    const CleanGraph::Jump &Edge = Clean.Jumps[Id];
    if (Chains.place(Edge.From).Next == Edge.To)
      Promise[Edge.To] -= Edge.FallThrough - Edge.Near;
    else if (Edge.From == Host.Tail && Edge.To == Host.Head &&
             Host.Head != EntryNode)
      Anywhere += Edge.FallThrough;
  }
  for (uint32_t Id : Crossing) {
    const CleanGraph::Jump &Edge = Clean.Jumps[Id];
    Anywhere += Edge.Near;
    if (Edge.To != Visitor.Head && Edge.From != Visitor.Tail)
      continue;
    // Find the cut that lets this jump fall through. If the jump touches an end
    // of the host, every cut allows that.
    uint32_t Cut =
        Edge.To == Visitor.Head ? Chains.place(Edge.From).Next : Edge.To;
    if (Cut == None || Cut == Host.Head)
      Anywhere += Edge.FallThrough - Edge.Near;
    else
      Promise[Cut] += Edge.FallThrough - Edge.Near;
  }

  Cuts.clear();
  for (uint32_t Node = Chains.place(Host.Head).Next; Node != None;
       Node = Chains.place(Node).Next) {
    double Total = Anywhere + std::exchange(Promise[Node], 0);
    if (Total > Best.Gain)
      Cuts.push_back({Total, Node});
  }
  llvm::sort(Cuts, [](const RankedCut &A, const RankedCut &B) {
    return A.Promise != B.Promise ? A.Promise > B.Promise : A.Node < B.Node;
  });
}

void SpliceFinder::tryCut(uint32_t HostId, uint32_t GuestId, uint32_t Cut) {
  const ChainSet::Run &Host = Chains[HostId], &Visitor = Chains[GuestId];
  int64_t CutAddress = Chains.place(Cut).Start;
  const int64_t Begins[] = {Host.Begin, CutAddress, Visitor.Begin};
  const int64_t Ends[] = {CutAddress, Host.End, Visitor.End};
  int64_t Shifts[Arrangements.size()][3];
  for (size_t I = 0; I < Arrangements.size(); ++I) {
    int64_t Address = 0;
    for (Piece Part : Arrangements[I]) {
      Shifts[I][Part] = Address - Begins[Part];
      Address += Ends[Part] - Begins[Part];
    }
  }

  double Gains[Arrangements.size()] = {};
  auto Move = [&](const CleanGraph::Jump &Edge, Piece From, Piece To) {
    int64_t Gap = Chains.gap(Edge);
    double Old = From == Guest || To == Guest ? 0 : Clean.score(Edge, Gap);
    for (size_t I = 0; I < Arrangements.size(); ++I)
      Gains[I] +=
          Clean.score(Edge, Gap + Shifts[I][To] - Shifts[I][From]) - Old;
  };
  auto SideOf = [&](uint32_t Node) {
    return Chains.place(Node).Start < CutAddress ? Front : Back;
  };
  for (uint32_t Id : Host.Inner) {
    const CleanGraph::Jump &Edge = Clean.Jumps[Id];
    if (SideOf(Edge.From) != SideOf(Edge.To))
      Move(Edge, SideOf(Edge.From), SideOf(Edge.To));
  }
  for (uint32_t Id : Crossing) {
    const CleanGraph::Jump &Edge = Clean.Jumps[Id];
    if (Chains.place(Edge.From).Owner == HostId)
      Move(Edge, SideOf(Edge.From), Guest);
    else
      Move(Edge, Guest, SideOf(Edge.To));
  }

  for (size_t I = 0; I < Arrangements.size(); ++I) {
    Piece Leader = Arrangements[I].front();
    bool DisplacesEntry = (Host.Head == EntryNode && Leader != Front) ||
                          (Visitor.Head == EntryNode && Leader != Guest);
    if (!DisplacesEntry && Gains[I] > Best.Gain)
      Best = {HostId, GuestId, Cut, Arrangements[I], Gains[I]};
  }
}

void SpliceFinder::tryCuts(uint32_t HostId, uint32_t GuestId) {
  const ChainSet::Run &Host = Chains[HostId];
  if (Host.Head == Host.Tail ||
      Host.Inner.size() + Crossing.size() > MaxJumpsToCut)
    return;
  rankCuts(HostId, GuestId);
  for (const RankedCut &Cut : ArrayRef(Cuts).take_front(MaxCutsTried))
    if (Cut.Promise > Best.Gain)
      tryCut(HostId, GuestId, Cut.Node);
}

Splice SpliceFinder::findBest(uint32_t A, uint32_t B,
                              ArrayRef<uint32_t> Between) {
  Crossing = Between;
  Best = {};
  // A tie goes to the splice that was tried first, so try the input's order
  // first.
  if (Chains[B].Head < Chains[A].Head)
    std::swap(A, B);
  tryConcatenation(A, B);
  tryConcatenation(B, A);
  tryCuts(A, B);
  tryCuts(B, A);
  return Best;
}

} // namespace hotweave::search
