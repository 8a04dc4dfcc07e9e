#include "profile/binding/CountBinder.h"
#include "profile/ProfileSum.h"
#include "profile/binding/BoundProgram.h"
#include "profile/support/Counts.h"
#include "profile/support/Failure.h"

using namespace llvm;

namespace hotweave {
namespace {

struct BlockCounts {
  /// How often the block was entered, and how often it ran to its end.
  uint64_t Starts = 0, Ends = 0;
  /// How often its conditional tail call was taken.
  uint64_t TailCalls = 0;
};

using BlockTotals = DenseMap<uint64_t, BlockCounts>;

class CountBinder {
public:
  CountBinder(const RunCounts &Counts, const Binary &File, const BlockMap &Map,
              const Disassembler &Decoder)
      : Counts(Counts), File(File), Map(Map), Program(File, Map, Decoder) {}

  Expected<CountBinding> bind();

private:
  BlockTotals addEdges(size_t Position, ArrayRef<uint64_t> Counters);
  void addCalls(size_t Position, const BlockTotals &Blocks);
  const RunCounts::Targets *targetsOf(const BoundFunction &Caller,
                                      const DecodedInstruction &Site) const;
  void addCall(BoundFunction &Caller, uint64_t Site,
               std::optional<size_t> Callee, uint64_t Count);

  const RunCounts &Counts;
  const Binary &File;
  const BlockMap &Map;
  BoundProgram Program;
  double Positive = 0, Negative = 0;
};

} // namespace

BlockTotals CountBinder::addEdges(size_t Position,
                                  ArrayRef<uint64_t> Counters) {
  FunctionProfile &Function = Program.function(Position).Counts;
  DenseMap<std::pair<uint64_t, uint64_t>, Successor *> Successors;
  for (BlockProfile &Block : Function.Blocks)
    for (Successor &Each : Block.Successors)
      Successors[{Block.Id, Each.Id}] = &Each;

  BlockTotals Blocks;
  ArrayRef<CountEdge> Edges = Map.functions()[Position].Counting->Edges;
  for (auto [Edge, Solved] : zip_equal(Edges, solveCounts(Edges, Counters))) {
    uint64_t Count = std::max<int64_t>(Solved, 0);
    if (Edge.To != OutsideNode)
      (Solved < 0 ? Negative : Positive) += std::abs(double(Solved));
    if (Edge.From == OutsideNode) {
      Function.EntryCount = Count;
      continue;
    }
    BlockCounts &Source = Blocks[blockOf(Edge.From)];
    if (partOf(Edge.From) == BlockPart::Start)
      Source.Starts = Count;
    if (Edge.To == OutsideNode) {
      if (partOf(Edge.From) == BlockPart::End)
        Source.TailCalls = Count;
    } else if (partOf(Edge.To) == BlockPart::End) {
      Source.Ends = Count;
    } else if (partOf(Edge.To) == BlockPart::Start) {
      if (Successor *Found =
              Successors.lookup({blockOf(Edge.From), blockOf(Edge.To)}))
        addCount(Found->Count, Count);
    }
  }
  return Blocks;
}

/// A site is known by the address to which the counting code's own call
/// returns. That is the indirect call itself, or lies a few instructions before
/// it.
const RunCounts::Targets *
CountBinder::targetsOf(const BoundFunction &Caller,
                       const DecodedInstruction &Site) const {
  auto After = Counts.IndirectCalls.upper_bound(Site.Address);
  if (After == Counts.IndirectCalls.begin())
    return nullptr;
  const auto &[Address, Targets] = *std::prev(After);
  const DecodedInstruction *Next = Caller.instructionAt(Address);
  while (Next && Next->Address < Site.Address &&
         Next->Flow != DecodedInstruction::Call &&
         Next->Flow != DecodedInstruction::Jump)
    Next = Caller.instructionAt(Next->end());
  return Next && Next->Address == Site.Address ? &Targets : nullptr;
}

void CountBinder::addCall(BoundFunction &Caller, uint64_t Site,
                          std::optional<size_t> Callee, uint64_t Count) {
  if (Callee && Count) {
    uint64_t &Entries = Program.function(*Callee).Counts.EntryCount;
    // A function without counters is known only by the calls to it.
    if (Map.functions()[*Callee].Counting)
      Count = std::min(Count, Entries);
    else
      addCount(Entries, Count);
  }
  if (Count)
    Caller.addCall(Site, Program.calleeName(Callee), Count);
}

/// A call has no counter of its own, so it gets its block's count. That is too
/// high only if an earlier call in the same block did not return.
void CountBinder::addCalls(size_t Position, const BlockTotals &Blocks) {
  BoundFunction &Caller = Program.function(Position);
  std::optional<uint64_t> LastBlock;
  for (const DecodedInstruction &Site : Caller.callSites()) {
    uint64_t Id = Caller.blockAt(Site.Address);
    BlockCounts Block = Blocks.lookup(Id);
    // An earlier call may have returned twice.
    uint64_t Count = std::exchange(LastBlock, Id) == Id
                         ? std::max(Block.Starts, Block.Ends)
                         : Block.Starts;
    if (Site.Flow == DecodedInstruction::ConditionalJump)
      Count = Block.TailCalls;
    if (Site.Target) {
      addCall(Caller, Site.Address, Program.calleeAt(*Site.Target), Count);
      continue;
    }
    if (const RunCounts::Targets *Targets = targetsOf(Caller, Site))
      for (auto [Target, Times] : *Targets) {
        addCall(Caller, Site.Address, Program.calleeAt(Target), Times);
        Count -= std::min(Count, Times);
      }
    addCall(Caller, Site.Address, std::nullopt, Count);
  }
}

Expected<CountBinding> CountBinder::bind() {
  std::vector<std::pair<size_t, BlockTotals>> Ran;
  for (auto [Position, Placed] : enumerate(Map.functions())) {
    if (!Placed.Counting)
      continue;
    size_t Size = Placed.Counting->counters();
    uint64_t First =
        (Placed.Counting->CountersAddress - Counts.CountersAddress) /
        sizeof(uint64_t);
    if (First + Size > Counts.Counters.size())
      return failure(File.path() + ": damaged: the counters of '" +
                     Placed.Symbols.front().Name +
                     "' lie outside their section");
    ArrayRef<uint64_t> Own = ArrayRef(Counts.Counters).slice(First, Size);
    if (any_of(Own, [](uint64_t Count) { return Count != 0; }))
      Ran.emplace_back(Position, addEdges(Position, Own));
  }
  for (const auto &[Position, Blocks] : Ran)
    addCalls(Position, Blocks);

  // A few counts are negative whenever a signal ends a thread between calls.
  constexpr double FewCounts = 1000, SmallShare = 0.001;
  CountBinding Result{Program.finish(),
                      Negative > std::max(FewCounts, SmallShare * Positive)};
  canonicalize(Result.Bound);
  return Result;
}

Expected<CountBinding> bindCounts(const RunCounts &Counts, const Binary &File,
                                  const BlockMap &Map) {
  auto Decoder = Disassembler::create(File);
  if (!Decoder)
    return Decoder.takeError();
  return CountBinder(Counts, File, Map, **Decoder).bind();
}

} // namespace hotweave
