#include "utils/hotweave/report/Arrangement.h"
#include "layout/counts/Inference.h"
#include "layout/matching/FunctionMatcher.h"
#include "layout/planning/Footprint.h"
#include "layout/planning/FunctionOrder.h"
#include "profile/binding/BlockMap.h"
#include "profile/support/Counts.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"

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
    Subjects.push_back({&Function, Share, std::move(Flow), std::move(Planned),
                        effectsIn(Function)});
  }
  stable_sort(Subjects, [](auto &A, auto &B) { return A.Share > B.Share; });
  return Subjects;
}

/// Puts \p Function's blocks in the order of \p Layout, but sets no addresses.
static ArrangedFunction arrange(const FunctionProfile &Function,
                                const FlowGraph &Flow, const Plan &Layout,
                                ArrangedFunction::Basis Origin) {
  ArrangedFunction Result;
  Result.Origin = Origin;
  Result.HotCount = Layout.HotCount;
  Result.Taken = takenBranches(Flow, Layout);
  Result.HotBytes = hotBytes(Flow, Layout);
  std::vector<uint32_t> PositionOf(Flow.Nodes.size());
  for (uint32_t Node : Layout.Order) {
    PositionOf[Node] = Result.Blocks.size();
    Result.Blocks.push_back({Function.Blocks[Node].Id, /*Address=*/0,
                             Flow.Nodes[Node].Size, Flow.Nodes[Node].Count});
  }
  for (const Graph::Edge &Jump : Flow.Edges)
    if (Jump.Count)
      Result.Edges.push_back(
          {PositionOf[Jump.From], PositionOf[Jump.To], Jump.Count});
  return Result;
}

static ArrangedFunction arrangeAsProfiled(const Subject &Each,
                                          ArrangedFunction::Basis Origin) {
  return arrange(*Each.Function, Each.Flow, planUnchanged(Each.Flow), Origin);
}

/// Lays \p Blocks end to end from \p Address, and returns where they end.
static uint64_t pack(MutableArrayRef<ArrangedBlock> Blocks, uint64_t Address) {
  for (ArrangedBlock &Block : Blocks) {
    Block.Address = Address;
    Address += std::min(Block.Size, Footprint::LargestBlock);
  }
  return alignTo(Address, FunctionAlignment);
}

/// Takes the order, sizes and addresses from the block map. Fails if the map
/// lacks a block of \p Function. Blocks that only the map has were added by
/// branch relaxation, and are left out.
static std::optional<ArrangedFunction>
arrangeAsPlaced(const FunctionProfile &Function, FlowGraph Flow,
                const PlacedFunction &Placed, ArrangedFunction::Basis Origin) {
  std::map<uint64_t, uint32_t> Unplaced;
  for (auto [Node, Block] : enumerate(Function.Blocks))
    Unplaced.emplace(Block.Id, Node);
  Plan Layout;
  std::vector<uint64_t> Addresses;
  for (auto [Position, Block] : enumerate(Placed.Blocks)) {
    auto Found = Unplaced.extract(Block.Id);
    if (!Found)
      continue;
    Flow.Nodes[Found.mapped()].Size = Block.Size;
    Addresses.push_back(Block.Address);
    Layout.Order.push_back(Found.mapped());
    Layout.HotCount += Position < Placed.EntryPartBlocks;
  }
  if (Layout.Order.size() != Flow.Nodes.size())
    return std::nullopt;
  ArrangedFunction Result = arrange(Function, Flow, Layout, Origin);
  for (auto [Block, Address] : zip_equal(Result.Blocks, Addresses))
    Block.Address = Address;
  return Result;
}

/// Puts the profile's counts on the binary's blocks, as the plugin does.
static std::optional<ArrangedFunction> match(const Subject &Each,
                                             const PlacedFunction &Placed) {
  if (!Placed.Note) {
    if (Placed.Blocks.size() != Each.Function->Blocks.size())
      return std::nullopt;
    return arrangeAsPlaced(*Each.Function, Each.Flow, Placed,
                           ArrangedFunction::Read);
  }
  FunctionProfile Present = Placed.Note->graph();
  Match Found = matchByName(Present, {*Each.Function});
  if (!Found.Flow)
    return std::nullopt;
  return arrangeAsPlaced(Present, std::move(*Found.Flow), Placed,
                         Found.Result == Outcome::Applied
                             ? ArrangedFunction::Read
                             : ArrangedFunction::Rematched);
}

static ArrangedFunction readFunction(const Subject &Each, const BlockMap &Map,
                                     uint64_t Address) {
  std::optional<size_t> Position = Address ? Map.find(Address) : std::nullopt;
  if (!Position)
    return arrangeAsProfiled(Each, ArrangedFunction::Missing);
  if (auto Matched = match(Each, Map.functions()[*Position]))
    return std::move(*Matched);
  ArrangedFunction Result =
      arrangeAsProfiled(Each, ArrangedFunction::Unmatched);
  pack(Result.Blocks, Address);
  return Result;
}

Arrangement arrangementIn(std::unique_ptr<Binary> File, const BlockMap &Map,
                          ArrayRef<Subject> Subjects,
                          ArrayRef<Verdict> Verdicts) {
  Arrangement Result;
  if (ArrayRef<FunctionSymbol> Symbols = File->symbols(); !Symbols.empty()) {
    Result.Begin = alignDown(Symbols.front().Address, Footprint::LineBytes);
    Result.End = SaturatingAdd(Symbols.back().Address, Symbols.back().Size);
  }
  for (auto [Each, Judged] : zip_equal(Subjects, Verdicts))
    Result.Functions.push_back(readFunction(Each, Map, Judged.Address));
  Result.File = std::move(File);
  return Result;
}

Arrangement modelBaseline(ArrayRef<Subject> Subjects, uint64_t TextBytes) {
  Arrangement Result;
  uint64_t Filled = 0;
  for (const Subject &Each : Subjects) {
    Result.Functions.push_back(
        arrangeAsProfiled(Each, ArrangedFunction::Modelled));
    addCount(Filled, Result.Functions.back().HotBytes);
  }
  auto Order = to_vector(seq(Subjects.size()));
  stable_sort(Order, [&](size_t A, size_t B) {
    const FunctionProfile &X = *Subjects[A].Function,
                          &Y = *Subjects[B].Function;
    return std::tie(X.File, X.Name) < std::tie(Y.File, Y.Name);
  });
  uint64_t Gap = (TextBytes - std::min(TextBytes, Filled)) /
                 std::max<size_t>(Subjects.size(), 1);
  for (size_t Position : Order)
    Result.End = alignDown(Gap, FunctionAlignment) +
                 pack(Result.Functions[Position].Blocks, Result.End);
  return Result;
}

/// The subjects' positions in the function order that the linker is given.
/// Subjects that are not in that order come last.
static std::vector<size_t> plannedOrder(const Profile &Bound,
                                        ArrayRef<Subject> Subjects) {
  DenseMap<const FunctionProfile *, size_t> PositionOf;
  for (auto [Position, Each] : enumerate(Subjects))
    PositionOf[Each.Function] = Position;
  SetVector<size_t, std::vector<size_t>> Order;
  for (size_t Function : orderFunctions(Bound))
    if (auto Found = PositionOf.find(&Bound.Functions[Function]);
        Found != PositionOf.end())
      Order.insert(Found->second);
  Order.insert_range(seq(Subjects.size()));
  return Order.takeVector();
}

Arrangement modelOptimized(const Profile &Bound, ArrayRef<Subject> Subjects,
                           uint64_t TextBytes) {
  Arrangement Result;
  for (const Subject &Each : Subjects)
    Result.Functions.push_back(arrange(*Each.Function, Each.Flow, Each.Planned,
                                       ArrangedFunction::Modelled));
  std::vector<size_t> Order = plannedOrder(Bound, Subjects);
  for (size_t Position : Order) {
    ArrangedFunction &Each = Result.Functions[Position];
    Result.End = pack(MutableArrayRef(Each.Blocks).take_front(Each.HotCount),
                      Result.End);
  }
  for (size_t Position : Order) {
    ArrangedFunction &Each = Result.Functions[Position];
    Result.End = pack(MutableArrayRef(Each.Blocks).drop_front(Each.HotCount),
                      Result.End);
  }
  Result.End = std::max(Result.End, TextBytes);
  return Result;
}

} // namespace hotweave
