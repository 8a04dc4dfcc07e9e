#include "utils/hotweave/profiles/samples/RecoveredFunction.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hotweave {

using Instruction = DecodedInstruction;

/// The compiler's odds are not in the binary, so static prediction stands in:
/// backward taken, forward not taken.
static constexpr double BackwardTaken = 0.8, ForwardTaken = 0.375;

static bool canFallThrough(const Instruction &Each) {
  return Each.Flow != Instruction::Jump && Each.Flow != Instruction::Return;
}

/// Functions are named by their address, so that aliases get one name and
/// namesakes get different ones.
static FunctionName nameAt(uint64_t Address) { return {utohexstr(Address)}; }

uint64_t directTarget(const Binary &File, const Instruction &Call) {
  ArrayRef<FunctionSymbol> Stubs = File.symbolsAt(*Call.Target);
  if (!Stubs.empty() && Stubs.front().IsPltStub)
    if (const FunctionSymbol *Own = File.findByProfileName(Stubs.front().Name))
      return Own->Address;
  return *Call.Target;
}

bool RecoveredFunction::addEdge(uint64_t From, uint64_t To, uint64_t Count) {
  // BOLT may name an earlier instruction of the block, and takes a conditional
  // jump and an unconditional one after it for the end of a single block.
  const Instruction *At = Code.instructionAt(From);
  while (At) {
    bool Jumps = At->isJump() && At->Target.value_or(To) == To;
    if (Jumps || (canFallThrough(*At) && At->end() == To)) {
      addCount(Edges[{At->Address, To}], Count);
      Code.addBlockStart(To);
      return true;
    }
    const Instruction *Next = Code.instructionAt(At->end());
    bool EndsBlock = At->Flow == Instruction::ConditionalJump && Next &&
                     Next->Flow != Instruction::Jump;
    At = canFallThrough(*At) && !EndsBlock ? Next : nullptr;
  }
  return false;
}

void RecoveredFunction::addDeparture(uint64_t From, uint64_t To,
                                     uint64_t Count) {
  addCount(Departures[{From, Code.instructionAt(From)->Target.value_or(To)}],
           Count);
}

void RecoveredFunction::addArrival(uint64_t To, uint64_t Count) {
  addCount(Arrivals[To], Count);
  Code.addBlockStart(To);
}

void RecoveredFunction::addSamples(uint64_t Address, uint64_t Count) {
  addCount(Samples[Address], Count);
}

class RecoveredFunction::GraphBuilder {
public:
  explicit GraphBuilder(const RecoveredFunction &Function)
      : Function(Function), Blocks(Result.Counts.Blocks) {}

  RecoveredGraph run() {
    Result.Counts.Name = nameAt(Function.Symbol.Address);
    splitIntoBlocks();
    for (auto [Block, Extent] : enumerate(Result.Extents))
      addSuccessors(Block, *Function.Code.instructionAt(Extent.second));
    for (const Instruction &Each : Function.Code.instructions())
      if (Each.Flow == Instruction::Call)
        addCalls(blockAt(Each.Address), Each);
    for (auto [Address, Count] : Function.Arrivals)
      addArrival(Address, Count);
    for (auto [Address, Count] : Function.Samples) {
      uint32_t Block = blockAt(Address);
      Blocks[Block].Samples.push_back(
          {Address - Result.Extents[Block].first, Count});
    }
    return std::move(Result);
  }

private:
  uint32_t addBlock() {
    Blocks.push_back({Blocks.size()});
    return Blocks.back().Id;
  }

  void splitIntoBlocks() {
    bool AfterBranch = true;
    for (const Instruction &Each : Function.Code.instructions()) {
      if (AfterBranch || Function.Code.startsBlock(Each)) {
        addBlock();
        Result.Extents.emplace_back(Each.Address, Each.Address);
      }
      Result.Extents.back().second = Each.Address;
      Blocks.back().Size += Each.Size;
      ++Blocks.back().Instructions;
      AfterBranch = Each.isJump() || Each.Flow == Instruction::Return;
    }
  }

  uint32_t blockAt(uint64_t Address) const {
    auto After = partition_point(
        Result.Extents, [&](auto Extent) { return Extent.first <= Address; });
    return After - Result.Extents.begin() - 1;
  }

  /// The entries of \p Counts whose source is \p From.
  static auto leaving(const CountsByEnds &Counts, uint64_t From) {
    return make_range(Counts.lower_bound({From, 0}),
                      Counts.lower_bound({From + 1, 0}));
  }

  void addSuccessors(uint32_t Block, const Instruction &Last) {
    std::map<uint32_t, Successor> Successors;
    auto Expect = [&](uint32_t To, double Odds) {
      Successors[To].Probability += toCount(Odds * CertainProbability);
    };
    for (const auto &[Ends, Count] : leaving(Function.Edges, Last.Address))
      Successors[blockAt(Ends.second)].Count = Count;

    double Taken = Last.Flow == Instruction::Jump ? 1 : 0;
    bool Stays = Last.Target && Function.Code.instructionAt(*Last.Target);
    if (Last.Flow == Instruction::ConditionalJump)
      Taken =
          Stays && *Last.Target <= Last.Address ? BackwardTaken : ForwardTaken;
    auto Departures = leaving(Function.Departures, Last.Address);
    if (Last.isJump() && Stays) {
      Expect(blockAt(*Last.Target), Taken);
    } else if (Last.isJump() && (Last.Target || !Departures.empty())) {
      uint32_t Exit = addBlock();
      Expect(Exit, Taken);
      for (uint64_t Count : make_second_range(Departures))
        addCount(Successors[Exit].Count, Count);
      addCalls(Exit, Last);
    }

    // A call might never return. If the function has branch records, the edge
    // after a call exists only if a record shows it.
    bool IsLeftToRecords =
        Last.Flow == Instruction::Call &&
        !(Function.Edges.empty() && Function.Departures.empty());
    if (canFallThrough(Last) && !IsLeftToRecords &&
        Function.Code.instructionAt(Last.end()))
      Expect(Block + 1, 1 - Taken);

    for (auto [To, Edge] : Successors)
      Blocks[Block].Successors.push_back({To, Edge.Probability, Edge.Count});
  }

  void addCalls(uint32_t Block, const Instruction &Site) {
    uint64_t Offset = Block < Result.Extents.size()
                          ? Site.end() - Result.Extents[Block].first
                          : 0;
    uint64_t Total = 0;
    for (const auto &[Ends, Count] :
         leaving(Function.Departures, Site.Address)) {
      addCount(Total, Count);
      if (!Site.Target)
        Result.Calls.push_back({Block, Site.Address, Ends.second, Count});
    }
    if (Site.Target)
      Result.Calls.push_back(
          {Block, Site.Address, directTarget(Function.File, Site)});
    FunctionName Callee;
    if (Site.Target)
      Callee = nameAt(directTarget(Function.File, Site));
    Blocks[Block].Calls.push_back({Offset, Callee, Total});
  }

  void addArrival(uint64_t Address, uint64_t Count) {
    uint32_t Block = blockAt(Address);
    if (Block == 0) {
      addCount(Result.Counts.EntryCount, Count);
      return;
    }
    // A return from another file may be listed as a fall-through too.
    uint64_t Before = Result.Extents[Block - 1].second;
    if (Function.Code.followsCall(Address) &&
        Function.Edges.count({Before, Address}))
      return;
    uint32_t Source = addBlock();
    Blocks[Source].Successors.push_back({Block, CertainProbability, Count});
  }

  const RecoveredFunction &Function;
  RecoveredGraph Result;
  std::vector<BlockProfile> &Blocks;
};

RecoveredGraph RecoveredFunction::graph() const {
  return GraphBuilder(*this).run();
}

} // namespace hotweave
