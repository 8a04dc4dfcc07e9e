// The low 16 bits of a block's hash are its offset. An edge starts at its
// block's last instruction, which only the binary's code can tell.

#include "profile/formats/yaml/YamlToRaw.h"
#include "profile/support/Counts.h"
#include "profile/support/Failure.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {
namespace {

constexpr uint64_t OffsetRange = uint64_t(1) << 16;

/// BOLT 15 wrote `name(*2)` for a function with two names.
StringRef withoutAliasCount(StringRef Name) {
  return Name.ends_with(")") ? Name.rsplit("(*").first : Name;
}

Error checkOffsets(const YamlProfile &Whole) {
  bool HasBlocks = false, HasHashes = false;
  for (const YamlFunction &Function : Whole.Functions)
    for (const YamlBlock &Block : Function.Blocks) {
      HasBlocks = true;
      HasHashes |= Block.Hash != 0;
      if (Block.Id == 0 && Block.Hash % OffsetRange != 0)
        return failure("its block hashes hold no offsets (the first block of "
                       "'" +
                       Function.Name + "' is not at 0)");
    }
  if (HasBlocks && !HasHashes)
    return failure("its blocks have no hashes, and so no offsets");
  return Error::success();
}

class Converter {
public:
  Converter(const YamlProfile &Whole, const Binary &File,
            const Disassembler &Decoder)
      : Whole(Whole), File(File), Decoder(Decoder) {}

  ConvertedYaml run() {
    for (const YamlFunction &Function : Whole.Functions) {
      auto [Callee, IsFree] = Callees.try_emplace(Function.Id, &Function);
      if (!IsFree || Function.Id == 0)
        Callee->second = nullptr;
    }
    for (const YamlFunction &Function : Whole.Functions)
      convert(Function);
    if (Whole.Header.HasSamples)
      for (const std::string &Event : Whole.Header.Events)
        Result.Raw.addEvent(Event);
    else
      addUnexplainedEntries();
    return std::move(Result);
  }

private:
  struct Extent {
    /// Nothing if the block's code cannot be decoded.
    std::optional<DecodedInstruction> Last;
    uint64_t Calls = 0;
  };

  static Place place(const YamlFunction &Function, uint64_t Offset) {
    return {true, withoutAliasCount(Function.Name), Offset};
  }

  /// Offsets wrap at 64 KiB. In address order each wrap shows as a step back;
  /// in depth-first order the blocks of so large a function cannot be placed.
  void locateBlocks(const YamlFunction &Function) {
    Offsets.clear();
    Starts.clear();
    bool Wraps = Symbol && Symbol->Size > OffsetRange;
    std::vector<std::pair<uint32_t, uint64_t>> Hashes;
    for (const YamlBlock &Block : Function.Blocks)
      if (Block.Id == 0 ||
          (Block.Hash != 0 && !(Wraps && Whole.Header.DepthFirstOrder)))
        Hashes.emplace_back(Block.Id, Block.Hash);
    sort(Hashes);
    uint64_t Base = 0;
    for (auto [Id, Hash] : Hashes) {
      if (Wraps && !Starts.empty() && Base + Hash % OffsetRange < Starts.back())
        Base += OffsetRange;
      Starts.push_back(Offsets[Id] = Base + Hash % OffsetRange);
    }
    sort(Starts);
  }

  /// A block runs to its first jump or return, or to the next known block.
  Extent measure(uint64_t Offset) const {
    Extent Code;
    if (!Symbol)
      return Code;
    auto NextStart = upper_bound(Starts, Offset);
    uint64_t End = NextStart != Starts.end() ? *NextStart : Symbol->Size;
    while ((Code.Last = Decoder.decode(Symbol->Address + Offset))) {
      Offset += Code.Last->Size;
      bool IsCall = Code.Last->Flow == DecodedInstruction::Call;
      Code.Calls += IsCall;
      if (Offset >= End ||
          (!IsCall && Code.Last->Flow != DecodedInstruction::Plain))
        break;
    }
    return Code;
  }

  static bool canReach(const DecodedInstruction &Last, uint64_t Address) {
    if (Last.Flow == DecodedInstruction::Jump)
      return !Last.Target || *Last.Target == Address;
    return Last.Flow != DecodedInstruction::Return &&
           (Last.end() == Address || Last.Target == Address);
  }

  void convert(const YamlFunction &Function) {
    Symbol = File.findByProfileName(withoutAliasCount(Function.Name));
    locateBlocks(Function);
    for (const YamlBlock &Block : Function.Blocks) {
      auto Start = Offsets.find(Block.Id);
      if (Start == Offsets.end()) {
        ++Result.Misfits;
        continue;
      }
      Extent Code = measure(Start->second);
      if (Block.Events != 0)
        Result.Raw.add(SampleRecord{place(Function, Start->second),
                                    samplesBehind(Block, Code)});
      for (const YamlCall &Site : Block.Calls)
        addCall(place(Function, Start->second + Site.Offset), Site);
      for (const YamlEdge &Edge : Block.Successors)
        addEdge(Function, Start->second, Code, Edge);
    }
  }

  /// Undoes BOLT's scaling, which depends on the event's name.
  uint64_t samplesBehind(const YamlBlock &Block, const Extent &Code) const {
    auto Uses = [&](StringRef Word) {
      return any_of(Whole.Header.Events,
                    [&](StringRef Event) { return Event.contains(Word); });
    };
    double Divisor = 1;
    if (Uses("cycles") || Uses("instructions"))
      Divisor = std::max(Block.Instructions, 1U);
    else if (Uses("branches"))
      Divisor = Code.Calls + 1;
    return std::max<uint64_t>(toCount(Block.Events * Divisor / 1000), 1);
  }

  void addCall(const Place &From, const YamlCall &Site) {
    if (Site.Count == 0)
      return;
    // The profile does not give the address of a secondary entry point.
    const YamlFunction *Callee =
        Site.Entry == 0 ? Callees.lookup(Site.Callee) : nullptr;
    if (Callee)
      addCount(Explained[Callee], Site.Count);
    Result.Raw.add(BranchRecord{From, Callee ? place(*Callee, 0) : Place(),
                                Site.Mispredictions, Site.Count});
  }

  void addEdge(const YamlFunction &Function, uint64_t From, const Extent &Code,
               const YamlEdge &Edge) {
    if (Edge.Count == 0)
      return;
    auto To = Offsets.find(Edge.Target);
    if (To == Offsets.end() ||
        (Code.Last && !canReach(*Code.Last, Symbol->Address + To->second))) {
      ++Result.Misfits;
      return;
    }
    if (Code.Last)
      From = Code.Last->Address - Symbol->Address;
    Result.Raw.add(BranchRecord{place(Function, From),
                                place(Function, To->second),
                                Edge.Mispredictions, Edge.Count});
  }

  void addUnexplainedEntries() {
    for (const YamlFunction &Function : Whole.Functions)
      if (uint64_t Calls = Explained.lookup(&Function);
          Function.Executions > Calls)
        Result.Raw.add(BranchRecord{Place(), place(Function, 0), 0,
                                    Function.Executions - Calls});
  }

  const YamlProfile &Whole;
  const Binary &File;
  const Disassembler &Decoder;
  ConvertedYaml Result;
  DenseMap<uint64_t, const YamlFunction *> Callees;
  DenseMap<const YamlFunction *, uint64_t> Explained;

  // These describe the function that is being converted.
  const FunctionSymbol *Symbol = nullptr;
  DenseMap<uint64_t, uint64_t> Offsets;
  std::vector<uint64_t> Starts;
};

} // namespace

Expected<ConvertedYaml> convertYaml(const YamlProfile &Whole,
                                    const Binary &File,
                                    const Disassembler &Decoder) {
  if (Error Failed = checkOffsets(Whole))
    return failure("this YAML cannot be bound: " + toString(std::move(Failed)) +
                   "; have a current BOLT write it, or use fdata");
  return Converter(Whole, File, Decoder).run();
}

} // namespace hotweave
