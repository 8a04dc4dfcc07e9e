#include "layout/Evaluation.h"
#include "layout/FunctionOrder.h"
#include "layout/Planner.h"
#include "profile/Counts.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>
#include <map>

using namespace llvm;

namespace hotweave {
namespace {

constexpr uint64_t LineBytes = 64, PageBytes = 4096, FunctionAlignment = 16;
constexpr uint64_t ColdBase = uint64_t(1) << 50, LargestBlock = 1 << 20;
constexpr double CoveredShare = 0.99;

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
    Cost.CacheLines = unitsToCover(LineBytes);
    Cost.Pages = unitsToCover(PageBytes);
    return Cost;
  }

private:
  void append(const Graph::Node &Block, uint64_t &End) {
    uint64_t Begin = End;
    End += std::min(Block.Size, LargestBlock);
    if (Block.Count == 0 || End == Begin)
      return;
    for (uint64_t Line = Begin / LineBytes; Line * LineBytes < End; ++Line)
      Fetches[Line] = std::max(Fetches[Line], double(Block.Count));
  }

  uint64_t unitsToCover(uint64_t UnitBytes) const {
    std::map<uint64_t, double> ByUnit;
    double Total = 0;
    for (auto [Line, Count] : Fetches) {
      ByUnit[Line * LineBytes / UnitBytes] += Count;
      Total += Count;
    }
    auto Counts = to_vector(make_second_range(ByUnit));
    sort(Counts, std::greater<>());
    uint64_t Units = 0;
    for (double Covered = 0; Covered < CoveredShare * Total; ++Units)
      Covered += Counts[Units];
    return Units;
  }

  uint64_t HotEnd = 0, ColdEnd = ColdBase;
  std::map<uint64_t, double> Fetches;
  LayoutCost Cost;
};

} // namespace

static bool haveSameBlocks(const FunctionProfile &A, const FunctionProfile &B) {
  return std::equal(A.Blocks.begin(), A.Blocks.end(), B.Blocks.begin(),
                    B.Blocks.end(),
                    [](const auto &X, const auto &Y) { return X.Id == Y.Id; });
}

LayoutCost evaluateLayout(const Profile &Guide, const Profile &Reference) {
  std::map<std::pair<FunctionName, uint64_t>, const FunctionProfile *> Unplaced;
  for (const FunctionProfile &Function : Reference.Functions)
    if (Function.ran() && !isOpaque(Function) &&
        !(Function.Flags & FunctionProfile::Unmapped))
      Unplaced[{Function.Name, Function.graphHash()}] = &Function;

  Text Program;
  for (size_t Position : orderFunctions(Guide)) {
    const FunctionProfile &Function = Guide.Functions[Position];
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
    Program.place(Counts, planUnchanged(Counts), PageBytes);
  }
  LayoutCost Cost = Program.cost();
  Cost.HotBytes = HotBytes;
  return Cost;
}

} // namespace hotweave
