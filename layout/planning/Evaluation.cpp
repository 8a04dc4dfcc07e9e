#include "layout/planning/Evaluation.h"
#include "layout/planning/Footprint.h"
#include "layout/planning/FunctionOrder.h"
#include "layout/planning/Planner.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>
#include <map>

using namespace llvm;

namespace hotweave {
namespace {

constexpr uint64_t FunctionAlignment = 16, ColdBase = uint64_t(1) << 50;

/// Places functions one after another and counts the fetches from each line.
class Text {
public:
  void place(FlowGraph Counts, const Plan &Layout, uint64_t Alignment) {
    HotEnd = alignTo(HotEnd, Alignment);
    ColdEnd = alignTo(ColdEnd, FunctionAlignment);
    for (auto [Position, Node] : enumerate(Layout.Order))
      append(Counts.Nodes[Node], Position < Layout.HotCount ? HotEnd : ColdEnd);
    Cost.TakenBranches += takenBranches(Counts, Layout);
    for (Graph::Edge &Jump : Counts.Edges)
      Jump.Count = toCount(std::sqrt(Jump.Count));
    Cost.DampedTakenBranches += takenBranches(Counts, Layout);
  }

  uint64_t hotEnd() const { return HotEnd; }

  LayoutCost cost() {
    Cost.CacheLines = Fetches.unitsToCover(Footprint::LineBytes);
    Cost.Pages = Fetches.unitsToCover(Footprint::PageBytes);
    return Cost;
  }

private:
  void append(const Graph::Node &Block, uint64_t &End) {
    Fetches.add(End, Block.Size, Block.Count);
    End += std::min(Block.Size, Footprint::LargestBlock);
  }

  uint64_t HotEnd = 0, ColdEnd = ColdBase;
  Footprint Fetches;
  LayoutCost Cost;
};

} // namespace

static bool haveSameBlocks(const FunctionProfile &A, const FunctionProfile &B) {
  return std::equal(A.Blocks.begin(), A.Blocks.end(), B.Blocks.begin(),
                    B.Blocks.end(),
                    [](const auto &X, const auto &Y) { return X.Id == Y.Id; });
}

LayoutCost evaluateLayout(const Profile &Judged, const Profile &Reference) {
  std::map<std::pair<FunctionName, uint64_t>, const FunctionProfile *> Unplaced;
  for (const FunctionProfile &Function : Reference.Functions)
    if (Function.ran() && !isOpaque(Function) &&
        !(Function.Flags & FunctionProfile::Unmapped))
      Unplaced[{Function.Name, Function.graphHash()}] = &Function;

  Text Program;
  for (size_t Position : orderFunctions(Judged)) {
    const FunctionProfile &Function = Judged.Functions[Position];
    Plan Layout = planLayout(flowOf(Function));
    auto Truth = Unplaced.find({Function.Name, Function.graphHash()});
    if (Truth == Unplaced.end() || !haveSameBlocks(Function, *Truth->second)) {
      Program.place(FlowGraph(Function), Layout, FunctionAlignment);
      continue;
    }
    Program.place(flowOf(*Truth->second), Layout, FunctionAlignment);
    Unplaced.erase(Truth);
  }
  uint64_t HotBytes = Program.hotEnd();
  for (const FunctionProfile *Function : make_second_range(Unplaced)) {
    FlowGraph Counts = flowOf(*Function);
    Program.place(Counts, planUnchanged(Counts), Footprint::PageBytes);
  }
  LayoutCost Cost = Program.cost();
  Cost.HotBytes = HotBytes;
  return Cost;
}

} // namespace hotweave
