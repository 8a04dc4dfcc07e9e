#include "profile/binding/Binder.h"
#include "profile/ProfileSum.h"
#include "profile/binding/BoundProgram.h"
#include "profile/support/Counts.h"
#include "profile/support/Failure.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FormatVariadic.h"
#include <array>

using namespace llvm;

namespace hotweave {
namespace {

enum Fit { Fits, NoMap, NoSymbol, OutOfRange, NoInstruction, NoEdge, FitKinds };

constexpr std::array<StringLiteral, FitKinds> Causes = {
    "",
    "no map: the function was built without a block map, so it can only be "
    "ordered",
    "no symbol of that name",
    "offset out of range",
    "no instruction starts at the offset",
    "the code has no such branch"};

/// A place in the binary. Without a function, it is outside: a PLT stub, a
/// library or the kernel.
struct Spot {
  Fit Status = Fits;
  std::optional<size_t> Function;
  uint64_t Address = 0;
};

class Binder {
public:
  Binder(const Binary &File, const BlockMap &Map, const Disassembler &Decoder)
      : File(File), Map(Map), Program(File, Map, Decoder) {}

  void add(const SampleRecord &Record);
  void add(const BranchRecord &Record);
  Expected<Binding> finish();

private:
  struct Tally {
    double Count = 0;
    /// The place of the record with the largest count.
    Place Example;
    uint64_t ExampleCount = 0;
  };

  const FunctionSymbol *findSymbol(StringRef Name) const;
  Spot locate(const Place &Where);
  Fit addTransfer(const Spot &From, const Spot &To, uint64_t Count);
  void tally(Fit Status, const Place &Where, uint64_t Count);
  std::string listCauses(Fit First, double Total) const;
  std::string describeFit(double Matched, double Total) const;
  std::string describeShortfall(double Matched, double Total) const;

  const Binary &File;
  const BlockMap &Map;
  BoundProgram Program;
  std::array<Tally, FitKinds> Tallies;
};

} // namespace

const FunctionSymbol *Binder::findSymbol(StringRef Name) const {
  if (const FunctionSymbol *Exact = File.findByProfileName(Name))
    return Exact;
  // If only one function has the name, it does not matter that its `.llvm.N`
  // has changed, or whether it is local.
  auto [Bare, Number] = Name.split('/');
  ArrayRef<FunctionNames::Bearer> Bearers = Program.names().index().named(Bare);
  bool IsFirst = Number.empty() || Number == "1";
  return IsFirst && Bearers.size() == 1 ? Bearers.front().Symbol : nullptr;
}

Spot Binder::locate(const Place &Where) {
  if (!Where.InSymbol)
    return {};
  const FunctionSymbol *Symbol = findSymbol(Where.Name);
  if (isStubName(Where.Name))
    return {Fits, std::nullopt, Symbol ? Symbol->Address : 0};
  if (!Symbol)
    return {NoSymbol};
  uint64_t Address = Symbol->Address + Where.Offset;
  std::optional<size_t> Function = Map.find(Symbol->Address);
  if (!Function || Address < Symbol->Address ||
      File.symbolsAt(Address).data() != File.symbolsAt(Symbol->Address).data())
    return {OutOfRange};
  if (!Program.function(*Function).startsInstruction(Address))
    return {NoInstruction};
  return {Fits, Function, Address};
}

void Binder::tally(Fit Status, const Place &Where, uint64_t Count) {
  Tally &Sum = Tallies[Status];
  if (Count > Sum.ExampleCount) {
    Sum.Example = Where;
    Sum.ExampleCount = Count;
  }
  Sum.Count += Count;
}

void Binder::add(const SampleRecord &Record) {
  Spot At = locate(Record.At);
  if (At.Function) {
    Program.function(*At.Function).addSamples(At.Address, Record.Count);
    At.Status = Map.functions()[*At.Function].IsMapped ? Fits : NoMap;
  }
  if (At.Function || At.Status != Fits)
    tally(At.Status, Record.At, Record.Count);
}

Fit Binder::addTransfer(const Spot &From, const Spot &To, uint64_t Count) {
  BoundFunction *Source =
      From.Function ? &Program.function(*From.Function) : nullptr;
  const DecodedInstruction *Branch =
      Source ? Source->instructionAt(From.Address) : nullptr;
  if (Branch && Branch->Flow == DecodedInstruction::Return)
    return Fits;
  bool IsCall = Branch && Branch->Flow == DecodedInstruction::Call;
  bool Enters =
      To.Function && Map.functions()[*To.Function].Address == To.Address;

  if (Source && From.Function == To.Function && !(IsCall && Enters)) {
    if (Source->addBranch(From.Address, To.Address, Count))
      return Fits;
    // An exception may land anywhere, and a function may tail-call itself.
    if (!Enters)
      return IsCall ? Fits : NoEdge;
  }
  if (Enters)
    addCount(Program.function(*To.Function).Counts.EntryCount, Count);
  if (Source && (Enters || !To.Function)) {
    uint64_t Target = Branch && Branch->Target ? *Branch->Target : To.Address;
    Source->addCall(
        From.Address,
        Program.calleeName(Enters ? To.Function : Program.calleeAt(Target)),
        Count);
  }
  return Fits;
}

void Binder::add(const BranchRecord &Record) {
  Spot From = locate(Record.From), To = locate(Record.To);
  if (From.Status != Fits)
    return tally(From.Status, Record.From, Record.Count);
  if (To.Status != Fits)
    return tally(To.Status, Record.To, Record.Count);
  std::optional<size_t> Function = From.Function ? From.Function : To.Function;
  if (!Function)
    return;
  Fit Status = addTransfer(From, To, Record.Count);
  if (!Map.functions()[*Function].IsMapped)
    Status = NoMap;
  tally(Status, From.Function ? Record.From : Record.To, Record.Count);
}

static std::string percent(double Part, double Whole) {
  double Share = 100 * Part / Whole;
  if (Share > 0 && Share < 0.05)
    return "under 0.1%";
  return Share < 100 && Share >= 99.95 ? "over 99.9%"
                                       : formatv("{0:f1}%", Share).str();
}

/// One line for each kind of misfit from \p First on.
std::string Binder::listCauses(Fit First, double Total) const {
  std::string Text;
  for (unsigned Status = First; Status < FitKinds; ++Status)
    if (const Tally &Lost = Tallies[Status]; Lost.Count > 0)
      Text += formatv("\n  {0}: {1} (such as {2}+{3:x})",
                      percent(Lost.Count, Total), Causes[Status],
                      Lost.Example.Name, Lost.Example.Offset);
  return Text;
}

std::string Binder::describeFit(double Matched, double Total) const {
  return percent(Matched, Total) + " of the counts matched" +
         listCauses(NoMap, Total);
}

/// Describes the larger problem first: lost counts, or code without a block
/// map.
std::string Binder::describeShortfall(double Matched, double Total) const {
  if (Total == 0)
    return "it has no counts in this binary's functions";
  double Lost = 0;
  for (const Tally &Each : drop_begin(Tallies, NoSymbol))
    Lost += Each.Count;
  const Tally &Native = Tallies[NoMap];
  // The C runtime's start-up code never has a map, and is worth no warning.
  if (Native.Count > Total / 100 && Native.Count > Lost)
    return formatv("{0} of the counts are in code without a block map (such as "
                   "{1}), whose functions can be ordered but not laid out{2}",
                   percent(Native.Count, Total),
                   Native.Example.Name.split('/').first,
                   listCauses(NoSymbol, Total));
  return Lost > 0 ? describeFit(Matched, Total) : "";
}

Expected<Binding> Binder::finish() {
  double Total = 0;
  for (const Tally &Each : Tallies)
    Total += Each.Count;
  double Matched = Tallies[Fits].Count + Tallies[NoMap].Count;
  if (Total > 0 && Matched < MinShareMatched * Total)
    return failure("the profile does not fit " + File.path() + ": " +
                   describeFit(Matched, Total) +
                   "\nGive the very binary that was recorded, unstripped.");

  Binding Result;
  Result.Shortfall = describeShortfall(Matched, Total);
  Result.Bound = Program.finish();
  return Result;
}

/// Whether no compiler that could have written a block map is named in the
/// `.comment` section. The C runtime puts GCC there in any case.
static bool isBuiltByGccAlone(const Binary &File) {
  for (object::SectionRef Section : File.object().sections())
    if (expectedToOptional(Section.getName()) == ".comment") {
      StringRef Tools = expectedToOptional(Section.getContents()).value_or("");
      return Tools.contains("GCC:") && !Tools.contains("clang") &&
             !Tools.contains("rustc");
    }
  return false;
}

Expected<Binding> bindProfile(const RawProfile &Raw, const Binary &File) {
  auto Misfit = [&](const Twine &Cause) {
    return failure("the profile does not fit " + File.path() +
                   ": 0.0% of the counts matched\n  " + Cause);
  };
  Expected<BlockMap> Map = BlockMap::read(File);
  if (!Map)
    return Map.takeError();
  // A GCC build can still have its functions ordered. Elsewhere, having no map
  // at all is a mistake in the build.
  bool LacksMap = !Map->hasMappedFunctions() &&
                  (File.isStripped() || !isBuiltByGccAlone(File));
  if (LacksMap && !File.debugFileProblem().empty())
    return failure("'" + File.path() + "' has no block map of its own, and " +
                   File.debugFileProblem());
  if (LacksMap)
    return Misfit("no map: the binary has no block map or no symbols. Build it "
                  "with the output of 'hotweave flags' (or 'hotweave flags "
                  "--compile' without LTO), and do not strip it, even of debug "
                  "info alone");
  auto Decoder = Disassembler::create(File);
  if (!Decoder)
    return Decoder.takeError();

  Binder Work(File, *Map, **Decoder);
  std::vector<SampleRecord> Samples = Raw.samples();
  std::vector<BranchRecord> Branches = Raw.branches();
  auto Names = [&](const Place &Where) {
    return Where.InSymbol && !Where.Name.ends_with("@PLT");
  };
  if (none_of(Samples, [&](auto &Each) { return Names(Each.At); }) &&
      none_of(Branches,
              [&](auto &Each) { return Names(Each.From) || Names(Each.To); }))
    return Misfit("no symbol: no record lies in a function");
  for (const SampleRecord &Record : Samples)
    Work.add(Record);
  for (const BranchRecord &Record : Branches)
    Work.add(Record);

  Expected<Binding> Result = Work.finish();
  if (Result) {
    if (!Samples.empty())
      Result->Bound.Events = Raw.Events;
    Result->Bound.Recordings = Raw.Recordings;
    canonicalize(Result->Bound);
  }
  return Result;
}

} // namespace hotweave
