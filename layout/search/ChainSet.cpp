// Splices chains, keeping each node's owner and address current.

#include "layout/search/ChainSet.h"
#include "profile/support/Counts.h"

using namespace llvm;

namespace hotweave::search {

ChainSet::ChainSet(const CleanGraph &Clean)
    : Clean(Clean), Places(Clean.Nodes.size()) {
  Runs.reserve(Clean.Nodes.size());
  for (uint32_t Id = 0; Id < Clean.Nodes.size(); ++Id) {
    const CleanGraph::Node &Node = Clean.Nodes[Id];
    if (Node.Count == 0)
      continue;
    Places[Id].Owner = Runs.size();
    Runs.push_back({Id, Id, 0, Node.Span, Node.Count, Node.Size});
  }
  for (const CleanGraph::Jump &Edge : Clean.Jumps) {
    ++Runs[Places[Edge.From].Owner].Bulk;
    ++Runs[Places[Edge.To].Owner].Bulk;
  }
}

/// Returns the address after the last node.
int64_t ChainSet::renumber(uint32_t Head, uint32_t Owner, int64_t Start) {
  for (uint32_t Id = Head; Id != None; Id = Places[Id].Next) {
    Places[Id].Owner = Owner;
    Places[Id].Start = Start;
    Start += Clean.Nodes[Id].Span;
  }
  return Start;
}

void ChainSet::concatenate(const Splice &Plan, uint32_t Kept) {
  Run &First = Runs[Plan.HostChain], &Second = Runs[Plan.GuestChain];
  uint32_t Joint = First.Tail, Follower = Second.Head;
  if (Kept == Plan.HostChain) {
    First.End = renumber(Second.Head, Kept, First.End);
    First.Tail = Second.Tail;
  } else {
    Second.Begin -= First.length();
    renumber(First.Head, Kept, Second.Begin);
    Second.Head = First.Head;
  }
  Places[Joint].Next = Follower;
}

void ChainSet::rearrange(const Splice &Plan, uint32_t Kept) {
  const Run &Host = Runs[Plan.HostChain], &Visitor = Runs[Plan.GuestChain];
  uint32_t BeforeCut = Host.Head;
  while (Places[BeforeCut].Next != Plan.Cut)
    BeforeCut = Places[BeforeCut].Next;
  const uint32_t Heads[] = {Host.Head, Plan.Cut, Visitor.Head};
  const uint32_t Tails[] = {BeforeCut, Host.Tail, Visitor.Tail};
  auto [First, Second, Third] = Plan.Pieces;
  Places[Tails[First]].Next = Heads[Second];
  Places[Tails[Second]].Next = Heads[Third];
  Places[Tails[Third]].Next = None;

  Run &Joined = Runs[Kept];
  Joined.Head = Heads[First];
  Joined.Tail = Tails[Third];
  Joined.Begin = 0;
  Joined.End = renumber(Joined.Head, Kept, 0);
}

uint32_t ChainSet::apply(const Splice &Plan, ArrayRef<uint32_t> Between) {
  uint32_t Kept = Plan.HostChain, Gone = Plan.GuestChain;
  if (Runs[Kept].Bulk < Runs[Gone].Bulk)
    std::swap(Kept, Gone);
  if (Plan.Cut == None)
    concatenate(Plan, Kept);
  else
    rearrange(Plan, Kept);

  Run &Joined = Runs[Kept], &Absorbed = Runs[Gone];
  addCount(Joined.Count, Absorbed.Count);
  addCount(Joined.Size, Absorbed.Size);
  Joined.Bulk += Absorbed.Bulk;
  Joined.Inner.append(Absorbed.Inner);
  Joined.Inner.append(Between.begin(), Between.end());
  Absorbed.Head = None;
  return Kept;
}

std::vector<Chain> ChainSet::chains() const {
  std::vector<Chain> Living;
  for (const Run &Candidate : Runs) {
    if (Candidate.Head == None)
      continue;
    Chain &Copy = Living.emplace_back();
    Copy.Heat = Candidate.density();
    Copy.Nodes.reserve(Candidate.Inner.size() + 1);
    for (uint32_t Id = Candidate.Head; Id != None; Id = Places[Id].Next)
      Copy.Nodes.push_back(Id);
  }
  return Living;
}

} // namespace hotweave::search
