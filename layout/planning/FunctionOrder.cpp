#include "layout/planning/FunctionOrder.h"
#include "layout/counts/Inference.h"
#include "layout/planning/Planner.h"
#include "profile/Probes.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Transforms/Utils/CodeLayout.h"
#include <map>

using namespace llvm;

namespace hotweave {

/// LLVM's search adds counts and sizes without checking, so they are scaled
/// and capped to leave it room.
static constexpr double LargestCount = 1e12;
static constexpr uint64_t LargestSize = uint64_t(1) << 30;

uint64_t callCount(const FunctionProfile &Caller, const Call &Site,
                   uint64_t BlockCount) {
  if (!Caller.EntryEstimate)
    return Site.Count;
  // Samples see no calls, but a direct one is made whenever its block runs.
  return Site.Count ? SaturatingMultiply(Site.Count, EstimatesPerRecord)
                    : BlockCount;
}

namespace {

class CallGraph {
public:
  explicit CallGraph(const Profile &Bound) {
    for (auto [Position, Function] : enumerate(Bound.Functions))
      if (Function.ran() && !(Function.Flags & FunctionProfile::OwnSection)) {
        NodeByName.emplace(Function.Name, Members.size());
        Members.push_back(Position);
      }
    for (size_t Position : Members)
      add(Bound.Functions[Position]);
  }

  std::vector<size_t> sort() {
    if (Members.empty())
      return {};
    double Scale = std::min(1.0, LargestCount / *max_element(Counts));
    for (uint64_t &Count : Counts)
      Count = std::max<uint64_t>(toCount(Count * Scale), 1);
    for (codelayout::EdgeCount &Edge : Calls)
      Edge.count = std::max<uint64_t>(toCount(Edge.count * Scale), 1);
    std::vector<size_t> Order;
    for (uint64_t Node :
         codelayout::computeCacheDirectedLayout(Sizes, Counts, Calls, Offsets))
      Order.push_back(Members[Node]);
    return Order;
  }

private:
  void add(const FunctionProfile &Function) {
    FlowGraph Flow = flowOf(Function);
    Plan Layout = planLayout(Flow);
    uint64_t Caller = Sizes.size(), Offset = 0, Hottest = 1;
    for (uint32_t Node : ArrayRef(Layout.Order).take_front(Layout.HotCount)) {
      const BlockProfile &Block = Function.Blocks[Node];
      Hottest = std::max(Hottest, Flow.Nodes[Node].Count);
      for (const Call &Site : Block.Calls) {
        auto Callee = NodeByName.find(Site.Callee);
        uint64_t Count = callCount(Function, Site, Flow.Nodes[Node].Count);
        if (Callee == NodeByName.end() || Callee->second == Caller || !Count)
          continue;
        Hottest = std::max(Hottest, Count);
        Calls.push_back({Caller, Callee->second, Count});
        Offsets.push_back(Offset + std::min(Site.Offset, LargestSize));
      }
      Offset =
          std::min(Offset + std::min(Block.Size, LargestSize), LargestSize);
    }
    Sizes.push_back(std::max<uint64_t>(Offset, 1));
    Counts.push_back(Hottest);
  }

  std::vector<size_t> Members;
  std::map<FunctionName, uint64_t> NodeByName;
  std::vector<uint64_t> Sizes, Counts, Offsets;
  std::vector<codelayout::EdgeCount> Calls;
};

} // namespace

std::vector<size_t> orderFunctions(const Profile &Bound) {
  return CallGraph(Bound).sort();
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
  // A shared name would drag its namesakes along, but it is the only handle on
  // code that the plugin never saw.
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
