// Each edge is replayed as the taken branches and straight runs that a recorder
// would have seen. AddressProfile then cuts those at BOLT's block boundaries.

#include "profile/binding/BoundToRaw.h"
#include "profile/binary/AddressProfile.h"
#include "profile/binding/BoundFunction.h"
#include "profile/binding/FunctionNames.h"
#include "profile/support/Counts.h"
#include "profile/support/Failure.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>

using namespace llvm;

namespace hotweave {
namespace {

using Instruction = DecodedInstruction;

class Replay {
public:
  Replay(const BlockMap &Map, const Disassembler &Decoder)
      : Map(Map), Decoder(Decoder) {
    FunctionNames Names(Map);
    for (size_t Position = 0; Position < Map.functions().size(); ++Position)
      for (FunctionName &Name : Names.namesOf(Position))
        ByName.emplace(std::move(Name), Position);
  }

  /// Both return false if the binary has no function of that name and graph.
  bool addBranches(const FunctionProfile &Function);
  bool addSamples(const FunctionProfile &Function);
  /// Treats the entries that no replayed call explains as calls from outside.
  void addOtherEntries();

  AddressProfile Addresses;

private:
  std::unique_ptr<BoundFunction> find(const FunctionProfile &Function) const;
  void addEdge(const BoundFunction &Code, uint64_t From, const Successor &Edge);
  void addCall(const BoundFunction &Code, uint64_t Block, const Call &Site);

  const BlockMap &Map;
  const Disassembler &Decoder;
  std::multimap<FunctionName, size_t> ByName;
  /// By the function's address.
  std::map<uint64_t, uint64_t> Entries, Calls;
};

} // namespace

static bool isSameCode(const FunctionProfile &Profiled, FunctionProfile Found) {
  // Without a map, size is all there is to compare.
  if ((Profiled.Flags | Found.Flags) & FunctionProfile::Unmapped)
    return Profiled.graphHash() == Found.graphHash() &&
           Profiled.Blocks.size() == 1 &&
           Profiled.Blocks.front().Size == Found.Blocks.front().Size;
  for (BlockProfile &Block : Found.Blocks)
    sort(Block.Successors, [](auto &A, auto &B) { return A.Id < B.Id; });
  return Profiled.graphHash() == Found.graphHash();
}

std::unique_ptr<BoundFunction>
Replay::find(const FunctionProfile &Function) const {
  for (const auto &[Name, Position] :
       make_range(ByName.equal_range(Function.Name))) {
    auto Code = std::make_unique<BoundFunction>(Map.functions()[Position],
                                                Decoder, FunctionProfile());
    if (isSameCode(Function, Code->Counts))
      return Code;
  }
  return nullptr;
}

void Replay::addEdge(const BoundFunction &Code, uint64_t From,
                     const Successor &Edge) {
  std::optional<uint64_t> Start = Code.addressOf(From);
  std::optional<uint64_t> Target = Code.addressOf(Edge.Id);
  if (!Start || !Target)
    return;
  // The run starts at the block's closing jumps, or else its last instruction.
  ArrayRef<Instruction> Block = Code.codeOf(From);
  size_t Jumps =
      find_if_not(reverse(Block), std::mem_fn(&Instruction::isJump)) -
      Block.rbegin();
  ArrayRef<Instruction> End = Block.take_back(std::max<size_t>(Jumps, 1));
  uint64_t First = End.empty() ? *Start : End.front().Address;

  const Instruction *Taken = find_if(End, [&](const Instruction &Each) {
    return Each.isJump() &&
           (!Each.Target || Code.skipDetours(*Each.Target) == *Target);
  });
  if (Taken == End.end())
    return Addresses.addRun(First, *Target, Edge.Count);
  Addresses.addRun(First, Taken->Address, Edge.Count);
  uint64_t Next = Taken->Target.value_or(*Target);
  Addresses.addBranch(Taken->Address, Next, Edge.Count);
  ArrayRef<Instruction> Detour = Code.detourAt(Next);
  if (Detour.empty())
    return;
  Addresses.addRun(Next, Detour.back().Target ? Detour.back().Address : *Target,
                   Edge.Count);
  if (Detour.back().Target)
    Addresses.addBranch(Detour.back().Address, *Detour.back().Target,
                        Edge.Count);
}

void Replay::addCall(const BoundFunction &Code, uint64_t Block,
                     const Call &Site) {
  ArrayRef<Instruction> Candidates = Code.codeOf(Block);
  const Instruction *Caller = find_if(Candidates, [&](const Instruction &Each) {
    return Code.callOffset(Each.Address) == Site.Offset &&
           !Code.isCountingCode(Each.Address);
  });
  if (Caller == Candidates.end())
    return;
  uint64_t Target = AddressProfile::Outside;
  if (Caller->Target)
    Target = *Caller->Target;
  else if (auto Callee = ByName.find(Site.Callee); Callee != ByName.end())
    Target = Map.functions()[Callee->second].Address;
  Addresses.addBranch(Caller->Address, Target, Site.Count);
  addCount(Calls[Target], Site.Count);
}

bool Replay::addBranches(const FunctionProfile &Function) {
  std::unique_ptr<BoundFunction> Code = find(Function);
  if (!Code)
    return false;
  if (auto Entry = Code->addressOf(Code->Counts.Blocks.front().Id))
    addCount(Entries[*Entry], Function.EntryCount);
  // No branch leads to a landing pad.
  DenseSet<uint64_t> Pads;
  for (const BlockProfile &Block : Code->Counts.Blocks)
    if (Block.Flags & BlockProfile::LandingPad)
      Pads.insert(Block.Id);
  for (const BlockProfile &Block : Function.Blocks) {
    // The one edge of a function without a map stands for all its branches.
    if (!(Function.Flags & FunctionProfile::Unmapped))
      for (const Successor &Edge : Block.Successors)
        if (Edge.Count && !Pads.contains(Edge.Id))
          addEdge(*Code, Block.Id, Edge);
    for (const Call &Site : Block.Calls)
      addCall(*Code, Block.Id, Site);
  }
  return true;
}

void Replay::addOtherEntries() {
  for (auto [Address, Count] : Entries)
    if (Count > Calls[Address])
      Addresses.addBranch(AddressProfile::OutsideJump, Address,
                          Count - Calls[Address]);
}

bool Replay::addSamples(const FunctionProfile &Function) {
  std::unique_ptr<BoundFunction> Code = find(Function);
  if (!Code)
    return false;
  for (const BlockProfile &Block : Function.Blocks) {
    ArrayRef<Instruction> Body = Code->codeOf(Block.Id);
    for (const Sample &Site : Block.Samples) {
      // After a relink, the closing jumps may be others, or gone.
      ArrayRef<Instruction> Before = Body.take_while([&](const auto &Each) {
        return Each.Address - Body.front().Address <= Site.Offset;
      });
      if (!Before.empty())
        Addresses.addSample(Before.back().Address, Site.Count);
    }
  }
  return true;
}

Expected<ConvertedProfile> convertToRaw(const Profile &Bound,
                                        const Binary &File) {
  Expected<BlockMap> Map = BlockMap::read(File);
  if (!Map)
    return Map.takeError();
  auto Decoder = Disassembler::create(File);
  if (!Decoder)
    return Decoder.takeError();

  bool HasBranches = any_of(
      Bound.Functions, [](const auto &Each) { return Each.branchCount(); });
  Replay Work(*Map, **Decoder);
  double Total = 0, Lost = 0, Native = 0;
  StringRef Example;
  for (const FunctionProfile &Function : Bound.Functions) {
    double Count =
        HasBranches ? Function.branchCount() : Function.sampleCount();
    if (Count == 0)
      continue;
    Total += Count;
    if (!(HasBranches ? Work.addBranches(Function)
                      : Work.addSamples(Function))) {
      Lost += Count;
      Example = Function.Name.Name;
    } else if (HasBranches && (Function.Flags & FunctionProfile::Unmapped)) {
      Native += Function.Blocks.front().Successors.front().Count;
    }
  }
  Work.addOtherEntries();

  ConvertedProfile Result;
  if (Lost > 0) {
    std::string Text =
        formatv("{0:p1} of the counts are of functions that {1} lacks, or has "
                "with other code (such as {2})",
                Lost / Total, File.path(), Example);
    if (Total - Lost < MinShareMatched * Total)
      return failure("the profile does not fit: " + Text);
    Result.Warnings.push_back(Text + "; they are left out");
  }
  if (Native > Total / 100)
    Result.Warnings.push_back(
        formatv("{0:p1} of the counts are branches in code without a block "
                "map, whose places .hwp does not keep; record as fdata instead",
                Native / Total));
  if (HasBranches && any_of(Bound.Functions, [](const auto &Each) {
        return Each.sampleCount();
      }))
    Result.Warnings.emplace_back(
        "fdata holds either branches or samples; the samples are left out");
  if (!HasBranches)
    Result.Raw.Events = Bound.Events;
  if (Error Cause = Work.Addresses.translate(File, Result.Raw).takeError())
    return Cause;
  return Result;
}

} // namespace hotweave
