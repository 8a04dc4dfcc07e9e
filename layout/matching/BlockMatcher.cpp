// Blocks with a probe or a fingerprint that occurs once in each version are
// anchors. From them the match spreads along edges, with looser and looser
// tests, until a block's place in the graph is all that pairs it.

#include "layout/matching/BlockMatcher.h"
#include "layout/counts/Inference.h"
#include "layout/matching/Fingerprint.h"
#include "profile/Probes.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <array>
#include <cmath>
#include <map>

using namespace llvm;

namespace hotweave {

static constexpr uint64_t Whole = ~uint64_t(0), PlaceOnly = 0;

bool haveSameGraph(const FunctionProfile &Old, const FunctionProfile &New) {
  auto OldNodes = nodesById(Old);
  if (Old.Blocks.empty() || Old.Blocks.size() != New.Blocks.size() ||
      (Old.Flags & FunctionProfile::Unmapped) ||
      any_of(New.Blocks,
             [&](auto &Block) { return !OldNodes.count(Block.Id); }))
    return false;
  return Old.Blocks.front().Fingerprint == 0 ||
         Old.graphHash() == New.graphHash();
}

static std::map<std::pair<uint32_t, uint32_t>, uint64_t>
countsByEnds(const FlowGraph &Flow) {
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> Counts;
  for (const Graph::Edge &Jump : Flow.Edges)
    Counts[{Jump.From, Jump.To}] = Jump.Count;
  return Counts;
}

FlowGraph copyCounts(const FunctionProfile &Old, const FunctionProfile &New) {
  FlowGraph From = flowOf(Old), To(New);
  auto OldNodes = nodesById(Old);
  auto Counts = countsByEnds(From);
  auto OldNode = [&](uint32_t Node) { return OldNodes[New.Blocks[Node].Id]; };
  To.EntryCount = From.EntryCount;
  for (auto [Position, Node] : enumerate(To.Nodes))
    Node = From.Nodes[OldNode(Position)];
  for (Graph::Edge &Jump : To.Edges)
    Jump.Count = Counts[{OldNode(Jump.From), OldNode(Jump.To)}];
  return To;
}

BlockMatch::BlockMatch(const FunctionProfile &Old, const FunctionProfile &New)
    : Old(Old), New(New), OldFlow(flowOf(Old)), NewFlow(New),
      NewOf(Old.Blocks.size(), None), OldOf(New.Blocks.size(), None) {
  if (Old.Blocks.empty() || New.Blocks.empty())
    return;
  pair(0, 0);
  pairByProbes();
  NodeList AllOld = to_vector<4>(seq<uint32_t>(NewOf.size()));
  NodeList AllNew = to_vector<4>(seq<uint32_t>(OldOf.size()));
  pairUnique(AllOld, AllNew, Whole);
  pairNeighbours(Whole);
  pairUnique(AllOld, AllNew, fingerprint::References);
  for (Likeness Mask : {Whole, fingerprint::References, fingerprint::Opcodes})
    pairNeighbours(Mask);
  pairNeighbours(PlaceOnly);
  pairInOrder(Whole);
  pairInOrder(fingerprint::References);
  for (Likeness Mask : {fingerprint::Opcodes, PlaceOnly})
    pairNeighbours(Mask);
}

void BlockMatch::pair(uint32_t OldNode, uint32_t NewNode) {
  NewOf[OldNode] = NewNode;
  OldOf[NewNode] = OldNode;
  Paired.push_back(OldNode);
}

/// A different guide changes much of a function's machine code, but few of its
/// probes, so probes are the first anchors. The rest of a probe's key changes
/// with any edit, and with what the link makes private.
void BlockMatch::pairByProbes() {
  std::map<Probe, std::array<SmallVector<uint32_t, 1>, 2>> Holders;
  for (auto [Version, Function] : enumerate(std::array{&Old, &New}))
    for (auto [Node, Block] : enumerate(Function->Blocks))
      for (const Probe &Each : Block.Probes)
        Holders[{nameInProbeKey(Each.Function), Each.Label}][Version].push_back(
            Node);
  for (auto &[Was, Is] : make_second_range(Holders))
    if (Was.size() == 1 && Is.size() == 1 && NewOf[Was[0]] == None &&
        OldOf[Is[0]] == None)
      pair(Was[0], Is[0]);
}

namespace {

/// The unpaired nodes of both versions, by the masked part of the fingerprint.
struct Lookalikes
    : std::map<uint64_t, std::array<SmallVector<uint32_t, 1>, 2>> {
  void add(unsigned Version, const FunctionProfile &Function, uint32_t Node,
           uint64_t Mask) {
    uint64_t Key = Function.Blocks[Node].Fingerprint & Mask;
    if (Key || Mask == PlaceOnly)
      (*this)[Key][Version].push_back(Node);
  }
};

} // namespace

void BlockMatch::pairUnique(const NodeList &OldNodes, const NodeList &NewNodes,
                            Likeness Mask) {
  Lookalikes Groups;
  for (uint32_t Node : OldNodes)
    if (NewOf[Node] == None)
      Groups.add(0, Old, Node, Mask);
  for (uint32_t Node : NewNodes)
    if (OldOf[Node] == None)
      Groups.add(1, New, Node, Mask);
  for (auto &[OldGroup, NewGroup] : make_second_range(Groups))
    if (OldGroup.size() == 1 && NewGroup.size() == 1)
      pair(OldGroup.front(), NewGroup.front());
}

void BlockMatch::pairNeighbours(Likeness Mask) {
  auto Around = [](const FlowGraph &Flow, uint32_t Node, bool Forward) {
    NodeList Nodes;
    for (uint32_t Jump : Forward ? Flow.Out[Node] : Flow.In[Node])
      Nodes.push_back(Forward ? Flow.Edges[Jump].To : Flow.Edges[Jump].From);
    return Nodes;
  };
  // The list grows as the match spreads.
  for (size_t Next = 0; Next != Paired.size();) {
    uint32_t Node = Paired[Next++];
    for (bool Forward : {true, false}) {
      NodeList OldNodes = Around(OldFlow, Node, Forward);
      NodeList NewNodes = Around(NewFlow, NewOf[Node], Forward);
      for (Likeness Test :
           {Whole, fingerprint::References, fingerprint::Opcodes, PlaceOnly}) {
        pairUnique(OldNodes, NewNodes, Test);
        if (Test == Mask)
          break;
      }
    }
  }
}

/// Pairs blocks that look alike by their order, the first with the first and so
/// on, if both versions have the same number of them.
void BlockMatch::pairInOrder(Likeness Mask) {
  Lookalikes Groups;
  for (uint32_t Node = 0; Node < NewOf.size(); ++Node)
    if (NewOf[Node] == None)
      Groups.add(0, Old, Node, Mask);
  for (uint32_t Node = 0; Node < OldOf.size(); ++Node)
    if (OldOf[Node] == None)
      Groups.add(1, New, Node, Mask);
  for (auto &[OldGroup, NewGroup] : make_second_range(Groups))
    if (OldGroup.size() == NewGroup.size())
      for (auto [OldNode, NewNode] : zip(OldGroup, NewGroup))
        pair(OldNode, NewNode);
}

bool BlockMatch::isRecognised(uint32_t OldNode) const {
  if (NewOf[OldNode] == None)
    return false;
  const std::vector<Probe> &Probes = Old.Blocks[OldNode].Probes;
  if (!Probes.empty() && Probes == New.Blocks[NewOf[OldNode]].Probes)
    return true;
  uint64_t Was = Old.Blocks[OldNode].Fingerprint;
  uint64_t Changed = Was ^ New.Blocks[NewOf[OldNode]].Fingerprint;
  return !(Changed & fingerprint::Opcodes) ||
         ((Was & fingerprint::References) &&
          !(Changed & fingerprint::References));
}

double BlockMatch::quality() const {
  // A long block changes with any edit, so size counts by its logarithm.
  double Ran = 0, Recognised = 0;
  for (auto [Node, Block] : enumerate(Old.Blocks))
    if (OldFlow.Nodes[Node].Count) {
      double Weight = std::log2(1.0 + Block.Instructions);
      Ran += Weight;
      Recognised += isRecognised(Node) ? Weight : 0;
    }
  return Ran > 0 ? Recognised / Ran : 0;
}

double BlockMatch::similarity() const {
  size_t Recognised =
      count_if(Paired, [&](uint32_t Node) { return isRecognised(Node); });
  return double(Recognised) / std::max(NewOf.size(), OldOf.size());
}

FlowGraph BlockMatch::transferCounts() const {
  FlowGraph Flow = NewFlow;
  Flow.EntryCount = OldFlow.EntryCount;
  std::vector<bool> NodeIsKnown, EdgeIsKnown;
  for (auto [Node, Was] : zip(Flow.Nodes, OldOf)) {
    NodeIsKnown.push_back(Was != None);
    if (Was == None)
      continue;
    Node.Count = OldFlow.Nodes[Was].Count;
    if (isRecognised(Was) && Node.Size)
      Node.Size = OldFlow.Nodes[Was].Size;
  }
  auto Counts = countsByEnds(OldFlow);
  for (Graph::Edge &Jump : Flow.Edges) {
    auto Was = Counts.find({OldOf[Jump.From], OldOf[Jump.To]});
    EdgeIsKnown.push_back(Was != Counts.end());
    Jump.Count = Was != Counts.end() ? Was->second : 0;
  }

  bool SameShape = !is_contained(NodeIsKnown, false) &&
                   !is_contained(EdgeIsKnown, false) &&
                   Flow.Edges.size() == OldFlow.Edges.size();
  if (!SameShape)
    completeFlow(Flow, NodeIsKnown, EdgeIsKnown);
  return Flow;
}

bool BlockMatch::sharesProbes() const {
  return ownProbeKey(Old) != 0 && ownProbeKey(Old) == ownProbeKey(New);
}

} // namespace hotweave
