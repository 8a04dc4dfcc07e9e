#include "layout/planning/FunctionOrder.h"
#include "layout/counts/Inference.h"
#include "layout/planning/Planner.h"
#include "profile/Probes.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/StringExtras.h"
#include <map>

using namespace llvm;

namespace hotweave {

uint64_t callCount(const FunctionProfile &Caller, const Call &Site,
                   uint64_t BlockCount) {
  if (!Caller.EntryEstimate)
    return Site.Count;
  // Samples do not show calls, but a direct call runs as often as its block.
  return Site.Count ? SaturatingMultiply(Site.Count, EstimatesPerRecord)
                    : BlockCount;
}

static std::vector<size_t> movableFunctions(const Profile &Bound) {
  std::vector<size_t> Positions;
  for (auto [Position, Function] : enumerate(Bound.Functions))
    if (Function.ran() && !(Function.Flags & FunctionProfile::OwnSection))
      Positions.push_back(Position);
  return Positions;
}

/// Adds the node for \p Function, and its calls. Only its hot part counts.
static void addFunction(const FunctionProfile &Function,
                        const std::map<FunctionName, uint32_t> &NodeByName,
                        CallGraph &Calls) {
  FlowGraph Flow = flowOf(Function);
  Plan Layout = planLayout(Flow);
  uint32_t Caller = Calls.Nodes.size();
  uint64_t Size = 0, Hottest = 1;
  for (uint32_t Node : ArrayRef(Layout.Order).take_front(Layout.HotCount)) {
    const BlockProfile &Block = Function.Blocks[Node];
    Hottest = std::max(Hottest, Flow.Nodes[Node].Count);
    for (const Call &Site : Block.Calls) {
      auto Callee = NodeByName.find(Site.Callee);
      uint64_t Count = callCount(Function, Site, Flow.Nodes[Node].Count);
      if (Callee == NodeByName.end() || Callee->second == Caller || !Count)
        continue;
      Hottest = std::max(Hottest, Count);
      Calls.Edges.push_back({Caller, Callee->second, Count});
      Calls.CallOffsets.push_back(SaturatingAdd(Size, Site.Offset));
    }
    addCount(Size, Block.Size);
  }
  Calls.Nodes.push_back({std::max<uint64_t>(Size, 1), Hottest});
}

CallGraph callGraphOf(const Profile &Bound) {
  std::vector<size_t> Positions = movableFunctions(Bound);
  std::map<FunctionName, uint32_t> NodeByName;
  for (auto [Node, Position] : enumerate(Positions))
    NodeByName.emplace(Bound.Functions[Position].Name, Node);
  CallGraph Calls;
  for (size_t Position : Positions)
    addFunction(Bound.Functions[Position], NodeByName, Calls);
  return Calls;
}

std::vector<size_t> orderFunctions(const Profile &Bound) {
  std::vector<size_t> Positions = movableFunctions(Bound), Order;
  for (uint32_t Node : sortCallGraph(callGraphOf(Bound)))
    Order.push_back(Positions[Node]);
  return Order;
}

std::string orderMarker(const FunctionName &Name) {
  return ".Lhotweave." + utohexstr(Name.hash(), /*LowerCase=*/true);
}

/// lld trims each line and takes `#` for a comment.
static bool fitsOnALine(StringRef Symbol) {
  return !Symbol.empty() && Symbol == Symbol.trim() &&
         Symbol.find_first_of("\n\r#") == StringRef::npos;
}

bool isOrderedBySymbol(const FunctionProfile &Function, StringRef Symbol) {
  // lld moves every function of a given name, so a shared name is avoided. For
  // code that the plugin never compiled there is no marker to use instead.
  bool WasSeen = !Function.Blocks.empty() && Function.Blocks[0].Fingerprint;
  bool IsShared = WasSeen && (Function.Flags & FunctionProfile::SharesName);
  return fitsOnALine(Symbol) && (is_contained(Function.Symbols, Symbol) ||
                                 (Symbol == Function.Name.Name && !IsShared));
}

void writeOrderFile(const Profile &Bound, raw_ostream &Out) {
  for (size_t Position : orderFunctions(Bound)) {
    const FunctionProfile &Function = Bound.Functions[Position];
    for (const std::string &Symbol : Function.Symbols)
      if (isOrderedBySymbol(Function, Symbol))
        Out << Symbol << '\n';
    if (isOrderedBySymbol(Function, Function.Name.Name))
      Out << Function.Name.Name << '\n';
    Out << orderMarker(Function.Name) << '\n';
  }
  if (any_of(Bound.Functions, [](const FunctionProfile &Each) {
        return hasProbes(Each.Blocks);
      }))
    Out << GuidedMarker << '\n';
}

} // namespace hotweave
