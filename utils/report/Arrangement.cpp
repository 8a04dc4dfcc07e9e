#include "utils/report/Arrangement.h"
#include "layout/planning/FunctionOrder.h"
#include "profile/binding/BlockMap.h"
#include "profile/support/Counts.h"
#include "utils/profiles/BoundProfiles.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace hotweave {

static constexpr uint64_t FunctionAlignment = 16;

std::vector<Subject> subjectsOf(const Profile &Bound) {
  std::vector<Subject> Subjects;
  std::vector<double> Shares = functionShares(Bound);
  for (auto [Function, Share] : zip(Bound.Functions, Shares)) {
    if (Share == 0)
      continue;
    FlowGraph Flow = flowOf(Function);
    Plan Planned = planLayout(Flow);
    Subjects.push_back({&Function, Share, std::move(Flow), std::move(Planned)});
  }
  stable_sort(Subjects, [](auto &A, auto &B) { return A.Share > B.Share; });
  return Subjects;
}

/// Lays \p Nodes end to end from \p Address, and returns where they end.
static uint64_t pack(const FlowGraph &Flow, ArrayRef<uint32_t> Nodes,
                     uint64_t Address, Footprint &Fetches) {
  for (uint32_t Node : Nodes) {
    Fetches.add(Address, Flow.Nodes[Node].Size, Flow.Nodes[Node].Count);
    Address += std::min(Flow.Nodes[Node].Size, Footprint::LargestBlock);
  }
  return alignTo(Address, FunctionAlignment);
}

static ArrayRef<uint32_t> hotPart(const Plan &Layout) {
  return ArrayRef(Layout.Order).take_front(Layout.HotCount);
}

static void addLayout(Arrangement &Result, const FlowGraph &Flow, Plan Layout) {
  Result.Taken.push_back(takenBranches(Flow, Layout));
  addCount(Result.HotBytes, hotBytes(Flow, Layout));
  Result.Layouts.push_back(std::move(Layout));
}

static bool hasSameGraph(const PlacedFunction &Placed,
                         const FunctionProfile &Profiled) {
  return Placed.Note && llvm::equal(Placed.Note->Blocks, Profiled.Blocks,
                                    [](auto &A, auto &B) {
                                      return A.Id == B.Id &&
                                             A.Fingerprint == B.Fingerprint;
                                    });
}

/// Takes the order, sizes and addresses from the block map.
static void addAsPlaced(Arrangement &Result, const Subject &Each,
                        const PlacedFunction &Placed) {
  std::map<uint64_t, uint32_t> Unplaced;
  for (auto [Node, Block] : enumerate(Each.Function->Blocks))
    Unplaced.emplace(Block.Id, Node);
  FlowGraph Flow = Each.Flow;
  Plan Layout;
  for (auto [Position, Block] : enumerate(Placed.Blocks)) {
    auto Found = Unplaced.extract(Block.Id);
    if (!Found)
      continue;
    Graph::Node &Node = Flow.Nodes[Found.mapped()];
    Node.Size = Block.Size;
    Result.Fetches.add(Block.Address, Block.Size, Node.Count);
    Layout.Order.push_back(Found.mapped());
    Layout.HotCount += Position < Placed.EntryPartBlocks;
  }
  append_range(Layout.Order, make_second_range(Unplaced));
  if (Layout.Order.size() != Flow.Nodes.size())
    Layout = planUnchanged(Flow);
  addLayout(Result, Flow, std::move(Layout));
}

Expected<Arrangement> arrangementIn(const Binary &File,
                                    ArrayRef<Subject> Subjects,
                                    ArrayRef<Verdict> Verdicts) {
  Expected<BlockMap> Map = BlockMap::read(File);
  if (!Map)
    return Map.takeError();
  Arrangement Result;
  Result.Source = File.path().str();
  if (!File.symbols().empty()) {
    Result.Begin = File.symbols().front().Address;
    Result.End = File.symbols().back().Address + File.symbols().back().Size;
  }
  for (auto [Each, Judged] : zip_equal(Subjects, Verdicts)) {
    std::optional<size_t> Position =
        Judged.Address ? Map->find(Judged.Address) : std::nullopt;
    if (Position && hasSameGraph(Map->functions()[*Position], *Each.Function)) {
      addAsPlaced(Result, Each, Map->functions()[*Position]);
      continue;
    }
    Plan Layout = Judged.Status == Verdict::Skipped ? planUnchanged(Each.Flow)
                                                    : Each.Planned;
    if (Position)
      pack(Each.Flow, hotPart(Layout), Judged.Address, Result.Fetches);
    addLayout(Result, Each.Flow, std::move(Layout));
  }
  return Result;
}

Arrangement modelBaseline(ArrayRef<Subject> Subjects, uint64_t TextBytes) {
  Arrangement Result;
  for (const Subject &Each : Subjects)
    addLayout(Result, Each.Flow, planUnchanged(Each.Flow));
  auto Order = to_vector(seq(Subjects.size()));
  stable_sort(Order, [&](size_t A, size_t B) {
    const FunctionProfile &X = *Subjects[A].Function,
                          &Y = *Subjects[B].Function;
    return std::tie(X.File, X.Name) < std::tie(Y.File, Y.Name);
  });
  uint64_t Gap = (TextBytes - std::min(TextBytes, Result.HotBytes)) /
                 std::max<size_t>(Subjects.size(), 1);
  for (size_t Position : Order)
    Result.End = alignDown(Gap, FunctionAlignment) +
                 pack(Subjects[Position].Flow, Result.Layouts[Position].Order,
                      Result.End, Result.Fetches);
  return Result;
}

Arrangement modelOptimized(const Profile &Bound, ArrayRef<Subject> Subjects,
                           uint64_t TextBytes) {
  Arrangement Result;
  DenseMap<const FunctionProfile *, const Subject *> Unordered;
  for (const Subject &Each : Subjects) {
    addLayout(Result, Each.Flow, Each.Planned);
    Unordered[Each.Function] = &Each;
  }
  std::vector<const Subject *> Order;
  for (size_t Position : orderFunctions(Bound))
    if (const Subject *Each = Unordered.lookup(&Bound.Functions[Position])) {
      Order.push_back(Each);
      Unordered.erase(Each->Function);
    }
  for (const Subject &Each : Subjects)
    if (Unordered.contains(Each.Function))
      Order.push_back(&Each);

  for (const Subject *Each : Order)
    Result.End =
        pack(Each->Flow, hotPart(Each->Planned), Result.End, Result.Fetches);
  for (const Subject *Each : Order)
    Result.End =
        pack(Each->Flow,
             ArrayRef(Each->Planned.Order).drop_front(Each->Planned.HotCount),
             Result.End, Result.Fetches);
  Result.End = std::max(Result.End, TextBytes);
  return Result;
}

} // namespace hotweave
