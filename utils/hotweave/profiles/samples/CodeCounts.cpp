// Records are added to graphs recovered by disassembly. Those graphs then go
// through the same inference as a bound profile: gaps in branch records are
// filled, and plain samples become counts that balance.

#include "utils/hotweave/profiles/samples/CodeCounts.h"
#include "layout/counts/Inference.h"
#include "profile/counting/CountFiles.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "utils/hotweave/profiles/samples/RecoveredFunction.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {
namespace {

/// A place in the binary. Without a function it is in another file.
struct Location {
  RecoveredFunction *Function = nullptr;
  uint64_t Address = CodeCounts::Outside;
};

class Recovery {
public:
  Recovery(const Binary &File, const Disassembler &Decoder)
      : File(File), Decoder(Decoder) {}

  void add(const SampleRecord &Record) {
    std::optional<Location> At = locate(Record.At);
    if (!At)
      return noteMisfit(Record.At, Record.Count);
    if (!At->Function || Record.Count == 0)
      return;
    At->Function->addSamples(At->Address, Record.Count);
    Matched += Record.Count;
  }

  void add(const BranchRecord &Record) {
    std::optional<Location> From = locate(Record.From), To = locate(Record.To);
    if (!From || !To)
      return noteMisfit(From ? Record.To : Record.From, Record.Count);
    if ((!From->Function && !To->Function) || Record.Count == 0)
      return;
    if (addTransfer(*From, *To, Record.Count))
      Matched += Record.Count;
    else
      noteMisfit(Record.From, Record.Count);
  }

  /// A function that caught no sample may still be hot, if its caller is.
  void addDirectCallees() {
    std::vector<uint64_t> Targets;
    for (const RecoveredFunction &Caller : make_second_range(Functions))
      for (const DecodedInstruction &Each : Caller.code().instructions())
        if (Each.Target)
          Targets.push_back(directTarget(File, Each));
    for (uint64_t Target : Targets)
      if (ArrayRef<FunctionSymbol> Names = File.symbolsAt(Target);
          !Names.empty() && !Names.front().IsPltStub)
        function(Names.front());
  }

  Error checkFit() const {
    if (Matched + Mismatched == 0)
      return failure("the profile has no counts in " + File.path());
    if (Mismatched == 0)
      return Error::success();
    double Share = Matched / (Matched + Mismatched);
    std::string Loss =
        formatv("{0:f1}% of the counts matched; the code has no such place or "
                "branch as {1}+{2:x}",
                std::floor(1000 * Share) / 10, Example.Name, Example.Offset);
    if (Share < MinShareMatched)
      return failure("the profile does not fit " + File.path() + ": " + Loss +
                     "\nGive the very binary that was recorded, unstripped.");
    reportWarning(File.path() + ": " + Loss);
    return Error::success();
  }

  CodeCounts infer() const;

private:
  RecoveredFunction &function(const FunctionSymbol &Symbol) {
    return Functions.try_emplace(Symbol.Address, File, Decoder, Symbol)
        .first->second;
  }

  /// Nothing if the binary has no instruction there.
  std::optional<Location> locate(const Place &Where) {
    if (!Where.InSymbol || isStubName(Where.Name))
      return Location();
    const FunctionSymbol *Symbol = File.findByProfileName(Where.Name);
    if (!Symbol)
      return std::nullopt;
    Location Found{&function(*Symbol), Symbol->Address + Where.Offset};
    if (!Found.Function->code().instructionAt(Found.Address))
      return std::nullopt;
    return Found;
  }

  /// False if the code has no such branch.
  bool addTransfer(Location From, Location To, uint64_t Count) {
    if (From.Function) {
      const DecodedInstruction &Source =
          *From.Function->code().instructionAt(From.Address);
      if (Source.Flow == DecodedInstruction::Return)
        return true;
      bool IsCall = Source.Flow == DecodedInstruction::Call;
      bool Enters = Functions.count(To.Address);
      if (From.Function == To.Function && !(IsCall && Enters)) {
        if (From.Function->addEdge(From.Address, To.Address, Count))
          return true;
        // Only an exception leads from a call to elsewhere in its function.
        if (IsCall)
          To.Function->addArrival(To.Address, Count);
        return IsCall;
      }
      if (Source.Flow == DecodedInstruction::Plain ||
          (Source.Target && To.Function && *Source.Target != To.Address &&
           directTarget(File, Source) != To.Address))
        return false;
      From.Function->addDeparture(From.Address, To.Address, Count);
    }
    if (To.Function)
      To.Function->addArrival(To.Address, Count);
    return true;
  }

  void noteMisfit(const Place &Where, uint64_t Count) {
    if (Mismatched == 0)
      Example = Where;
    Mismatched += Count;
  }

  const Binary &File;
  const Disassembler &Decoder;
  /// By address.
  std::map<uint64_t, RecoveredFunction> Functions;
  double Matched = 0, Mismatched = 0;
  Place Example;
};

} // namespace

/// llvm-profgen takes a function's entry count from the calls to it. Entries
/// that no known call explains, such as a callback's, therefore become calls
/// from outside.
static void addUnexplainedEntries(std::map<uint64_t, double> Entries,
                                  CodeCounts &Result) {
  for (const auto &[Ends, Count] : Result.Calls)
    if (auto Callee = Entries.find(Ends.second); Callee != Entries.end())
      Callee->second -= Count;
  for (auto [Address, Count] : Entries)
    if (Count > 0)
      Result.Calls[{CodeCounts::Outside, Address}] = Count;
}

/// A counting build calls this before each of its indirect calls.
static bool isCountingRoutine(ArrayRef<FunctionSymbol> Names) {
  return !Names.empty() && Names.front().Name == HOTWEAVE_COUNT_CALL_SYMBOL;
}

CodeCounts Recovery::infer() const {
  std::vector<RecoveredGraph> Graphs;
  Profile Whole;
  for (const RecoveredFunction &Function : make_second_range(Functions)) {
    Graphs.push_back(Function.graph());
    Whole.Functions.push_back(std::move(Graphs.back().Counts));
  }
  estimateCounts(Whole);

  CodeCounts Result;
  std::map<uint64_t, double> Entries;
  for (auto [Recovered, Function] : zip(Graphs, Whole.Functions)) {
    if (!Function.ran())
      continue;
    FlowGraph Flow = flowOf(Function);
    double Unit = Function.EntryEstimate ? 1.0 / EstimatesPerRecord : 1;
    Entries[Recovered.Extents.front().first] = Flow.EntryCount * Unit;
    for (auto [Extent, Node] : zip(Recovered.Extents, Flow.Nodes))
      if (Node.Count != 0)
        Result.Blocks[Extent] = Node.Count * Unit;
    for (const RecoveredCall &Site : Recovered.Calls)
      if (!isCountingRoutine(File.symbolsAt(Site.To)))
        Result.Calls[{Site.From, Site.To}] =
            Site.Count ? *Site.Count : Flow.Nodes[Site.Block].Count * Unit;
  }
  addUnexplainedEntries(std::move(Entries), Result);
  return Result;
}

Expected<CodeCounts> countCode(const RawProfile &Raw, const Binary &File) {
  Expected<std::unique_ptr<Disassembler>> Decoder = Disassembler::create(File);
  if (!Decoder)
    return Decoder.takeError();
  Recovery Work(File, **Decoder);
  Raw.forEachBranch([&](const BranchRecord &Record) { Work.add(Record); });
  Raw.forEachSample([&](const SampleRecord &Record) { Work.add(Record); });
  if (Error Cause = Work.checkFit())
    return Cause;
  if (Raw.hasSamples())
    Work.addDirectCallees();
  return Work.infer();
}

} // namespace hotweave
