// A raw profile's edges join the blocks that BOLT finds by disassembly, which
// are not quite the compiler's blocks. BOLT cuts a block between `jcc` and
// `jmp`, treats alignment padding as a block, and cannot see an empty block.
// This file maps BOLT's edges to the compiler's.

#include "profile/binding/BoundFunction.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {

using Instruction = DecodedInstruction;

/// How many blocks without code of their own one record may pass through.
static constexpr unsigned MaxHiddenBlocks = 4;

BoundFunction::BoundFunction(const PlacedFunction &Placed,
                             const Disassembler &Decoder, FunctionProfile Named)
    : Counts(std::move(Named)), Placed(Placed) {
  if (!Placed.IsMapped)
    Counts.Flags |= FunctionProfile::Unmapped;
  decode(Decoder);
  buildGraph();
  if (Placed.Counting)
    findCountingCode();
}

void BoundFunction::decode(const Disassembler &Decoder) {
  Spans.reserve(Placed.Blocks.size());
  for (const PlacedBlock &Block : Placed.Blocks) {
    Span &Decoded = Spans.emplace_back(Span{&Block});
    Decoded.DecodedEnd = Block.Address;
    while (Decoded.DecodedEnd < Block.end()) {
      std::optional<Instruction> Next = Decoder.decode(Decoded.DecodedEnd);
      if (!Next)
        break;
      Decoded.Code.push_back(*Next);
      Decoded.DecodedEnd = Next->end();
    }
  }
  stable_sort(Spans, [](const Span &A, const Span &B) {
    return A.Placed->Address < B.Placed->Address;
  });
}

void BoundFunction::buildGraph() {
  if (Placed.Note) {
    FunctionNote Note = Placed.Note->unpack();
    Counts.Blocks = std::move(Note.Blocks);
    Counts.Blocks.shrink_to_fit();
    Counts.Origins = std::move(Note.Origins);
  } else {
    for (const PlacedBlock &Block : Placed.Blocks)
      Counts.Blocks.push_back(
          {Block.Id, 0, 0, 0, Block.Flags, Block.Successors});
  }
  for (auto [Position, Block] : enumerate(Counts.Blocks))
    BlockById[Block.Id] = Position;

  SpanOfBlock.resize(Counts.Blocks.size());
  size_t Owner = 0;
  for (Span &Each : Spans) {
    auto Found = BlockById.find(Each.Placed->Id);
    Each.IsAdded = Found == BlockById.end();
    if (!Each.IsAdded) {
      Owner = Found->second;
      SpanOfBlock[Owner] = &Each;
    }
    Each.Owner = Owner;
    Counts.Blocks[Owner].Size += Each.Placed->Size;
    Counts.Blocks[Owner].Instructions += Each.Code.size();
  }

  if (!Placed.IsMapped) {
    // Without a block map, every branch inside the function is counted on one
    // self-loop, so that the profile still shows how hot the function is.
    Counts.Blocks.front().Successors.emplace_back();
  } else if (!Placed.Note && !Placed.HasSuccessors) {
    for (auto [Position, Each] : enumerate(Spans))
      Counts.Blocks[Each.Owner].Successors = decodedSuccessors(Position);
    linkIndirectJumps();
  }
}

void BoundFunction::findCountingCode() {
  auto LeaveOut = [&](const Span &Around, ArrayRef<Instruction> Code) {
    for (const Instruction &Each : Code)
      if (CountingCode.insert(Each.Address).second) {
        Counts.Blocks[Around.Owner].Size -= Each.Size;
        --Counts.Blocks[Around.Owner].Instructions;
      }
  };
  for (const Span &Each : Spans)
    if (Each.IsAdded)
      LeaveOut(Each, Each.Code);
  for (const Insertion &Each : Placed.Counting->Insertions)
    if (const Span *Around = spanOf(Each.BlockId))
      LeaveOut(*Around, ArrayRef(Around->Code)
                            .drop_while([&](const Instruction &Next) {
                              return Next.Address - Around->Placed->Address <
                                     Each.Offset;
                            })
                            .take_front(Each.Instructions));
}

std::vector<Successor> BoundFunction::decodedSuccessors(size_t Position) const {
  std::vector<Successor> Edges;
  auto Add = [&](const Span &Target) {
    uint64_t Id = Target.Placed->Id;
    if (none_of(Edges, [&](const Successor &Edge) { return Edge.Id == Id; }))
      Edges.push_back({Id});
  };
  bool FallsThrough = !(Spans[Position].Placed->Flags & BlockProfile::Returns);
  for (const Instruction &Each : Spans[Position].Code) {
    if (!Each.isJump())
      continue;
    FallsThrough = Each.Flow == Instruction::ConditionalJump;
    if (Each.Target && spanAt(*Each.Target).Placed->Address == *Each.Target)
      Add(spanAt(*Each.Target));
  }
  if (FallsThrough && Position + 1 < Spans.size())
    Add(Spans[Position + 1]);
  return Edges;
}

/// Jump tables are not decoded, so such a jump may reach any block.
void BoundFunction::linkIndirectJumps() {
  std::vector<Successor> Targets;
  for (size_t I = 1; I < Spans.size(); ++I)
    if (!(Spans[I].Placed->Flags & BlockProfile::LandingPad))
      Targets.push_back({Spans[I].Placed->Id});
  for (const Span &Each : Spans)
    if (!Each.Code.empty() && Each.Code.back().Flow == Instruction::Jump &&
        !Each.Code.back().Target &&
        !(Each.Placed->Flags & BlockProfile::Returns))
      Counts.Blocks[Each.Owner].Successors = Targets;
}

/// The last block that starts at or before \p Address, so padding belongs to
/// the block before it.
const BoundFunction::Span &BoundFunction::spanAt(uint64_t Address) const {
  auto After = partition_point(
      Spans, [&](const Span &Each) { return Each.Placed->Address <= Address; });
  return After == Spans.begin() ? *After : *std::prev(After);
}

const BoundFunction::Span *BoundFunction::spanOf(uint64_t BlockId) const {
  auto Found = BlockById.find(BlockId);
  return Found == BlockById.end() ? nullptr : SpanOfBlock[Found->second];
}

std::optional<uint64_t> BoundFunction::addressOf(uint64_t BlockId) const {
  if (const Span *Found = spanOf(BlockId))
    return Found->Placed->Address;
  return std::nullopt;
}

ArrayRef<Instruction> BoundFunction::codeOf(uint64_t BlockId) const {
  if (const Span *Found = spanOf(BlockId))
    return Found->Code;
  return {};
}

const Instruction *BoundFunction::instructionAt(uint64_t Address) const {
  const Span &Around = spanAt(Address);
  const auto *Found =
      partition_point(Around.Code, [&](const Instruction &Each) {
        return Each.Address < Address;
      });
  return Found != Around.Code.end() && Found->Address == Address ? Found
                                                                 : nullptr;
}

bool BoundFunction::startsInstruction(uint64_t Address) const {
  return !Placed.IsMapped || Address >= spanAt(Address).DecodedEnd ||
         instructionAt(Address);
}

std::vector<Instruction> BoundFunction::callSites() const {
  std::vector<Instruction> Sites;
  for (const Span &Each : Spans)
    for (const Instruction &Site : Each.Code) {
      const PlacedBlock *Target =
          Site.Target ? spanAt(*Site.Target).Placed : nullptr;
      // An empty block can be jumped to as well.
      bool Leaves = Target ? *Site.Target - Target->Address >=
                                 std::max<uint64_t>(Target->Size, 1)
                           : Each.Placed->Flags & BlockProfile::Returns;
      if ((Site.Flow == Instruction::Call || (Site.isJump() && Leaves)) &&
          !CountingCode.contains(Site.Address))
        Sites.push_back(Site);
    }
  return Sites;
}

uint64_t BoundFunction::offsetInOwner(uint64_t Address) const {
  const Span &Around = spanAt(Address);
  const Span *Start = Around.IsAdded ? SpanOfBlock[Around.Owner] : &Around;
  uint64_t Begin = Start ? Start->Placed->Address : Address;
  if (Address <= Begin)
    return 0;
  uint64_t Offset = Address - Begin;
  if (!CountingCode.empty())
    for (const Instruction &Each : Start->Code)
      if (Each.end() <= Address && CountingCode.contains(Each.Address))
        Offset -= Each.Size;
  return Offset;
}

uint64_t BoundFunction::blockAt(uint64_t Address) const {
  return Counts.Blocks[spanAt(Address).Owner].Id;
}

uint64_t BoundFunction::callOffset(uint64_t Address) const {
  const Instruction *Site = instructionAt(Address);
  return offsetInOwner(Address) + (Site ? Site->Size : 0);
}

void BoundFunction::addSamples(uint64_t Address, uint64_t Count) {
  Counts.Blocks[spanAt(Address).Owner].Samples.push_back(
      {offsetInOwner(Address), Count});
}

void BoundFunction::addCall(uint64_t Address, const FunctionName &Callee,
                            uint64_t Count) {
  if (!CountingCode.contains(Address))
    Counts.Blocks[spanAt(Address).Owner].Calls.push_back(
        {callOffset(Address), Callee, Count});
}

ArrayRef<Instruction> BoundFunction::detourAt(uint64_t Address) const {
  const Span &Around = spanAt(Address);
  if (!Around.IsAdded || Around.Code.empty())
    return {};
  const Instruction &Last = Around.Code.back();
  bool LeadsOn = Last.Target || Last.Flow == Instruction::Plain;
  return LeadsOn ? ArrayRef(Around.Code) : ArrayRef<Instruction>();
}

uint64_t BoundFunction::skipDetours(uint64_t Address) const {
  for (unsigned Left = MaxHiddenBlocks; Left; --Left) {
    ArrayRef<Instruction> Detour = detourAt(Address);
    if (Detour.empty())
      break;
    if (Detour.back().Target)
      Address = *Detour.back().Target;
    else if (const Span &Around = spanAt(Address); &Around != &Spans.back())
      Address = (&Around + 1)->Placed->Address;
  }
  return Address;
}

/// Whether a raw profile may skip the block, because it is empty or holds only
/// one jump.
bool BoundFunction::isTransparent(size_t Block) const {
  const Span *Code = SpanOfBlock[Block];
  return Counts.Blocks[Block].Successors.size() == 1 &&
         (!Code || Code->Placed->Size == 0 ||
          (Code->Code.size() == 1 && Code->Code[0].Flow == Instruction::Jump));
}

bool BoundFunction::addPath(size_t From, uint64_t To, uint64_t Count,
                            unsigned Depth) {
  auto Arrives = [&](size_t Block, bool Directly) {
    const Span *Code = SpanOfBlock[Block];
    // An empty block shares its address with the next, unless padding follows.
    if (Directly)
      return Code && Code->Placed->Address == To &&
             (Code == &spanAt(To) || Code->Placed->Size ||
              Counts.Blocks[Block].Successors.empty());
    return Depth < MaxHiddenBlocks && isTransparent(Block) &&
           addPath(Block, To, Count, Depth + 1);
  };
  for (bool Directly : {true, false})
    for (Successor &Edge : Counts.Blocks[From].Successors) {
      auto Target = BlockById.find(Edge.Id);
      if (Target != BlockById.end() && Arrives(Target->second, Directly)) {
        addCount(Edge.Count, Count);
        return true;
      }
    }
  return false;
}

bool BoundFunction::addBranch(uint64_t From, uint64_t To, uint64_t Count) {
  if (!Placed.IsMapped) {
    addCount(Counts.Blocks.front().Successors.front().Count, Count);
    return true;
  }

  const Span &Source = spanAt(From), &Target = spanAt(To);
  bool FromPadding = From >= Source.Placed->end();
  bool EndsInBranch = !Source.Code.empty() &&
                      Source.Code.back().Flow == Instruction::ConditionalJump;
  // The record that led into this padding or added block has already counted
  // the edge.
  if (Source.IsAdded || (FromPadding && EndsInBranch))
    return true;

  if (To != Target.Placed->Address) {
    if (&Source != &Target)
      return false;
    // A step inside one block crosses no edge.
    if (To < Source.Placed->end() || !EndsInBranch)
      return true;
    if (&Target == &Spans.back())
      return false;
    To = (&Target + 1)->Placed->Address;
  }
  return addPath(Source.Owner, skipDetours(To), Count, 0);
}

} // namespace hotweave
