#include "profile/binary/AddressProfile.h"
#include "profile/binary/FunctionCode.h"
#include "profile/support/Counts.h"
#include <map>

using namespace llvm;

namespace hotweave {
namespace {

/// Turns addresses into records, decoding each function when it is first met.
class Translator {
public:
  Translator(const Binary &File, const Disassembler &Decoder, RawProfile &Sum)
      : File(File), Decoder(Decoder), Sum(Sum) {}

  void addBranch(uint64_t From, uint64_t To, uint64_t Count,
                 uint64_t Mispredictions);
  /// Call this after adding all branches, whose targets reveal block
  /// boundaries.
  void addRun(uint64_t First, uint64_t Last, uint64_t Count);
  void addReturn(uint64_t From, uint64_t To, uint64_t Count);
  void addSample(uint64_t Address, uint64_t Count);

  CodeFit Fit;

private:
  FunctionCode *functionAt(uint64_t Address);
  void addEntry(uint64_t From, uint64_t To, BranchRecord Record);
  bool addFallThroughs(FunctionCode &Code, uint64_t First, uint64_t Last,
                       uint64_t Count);

  const Binary &File;
  const Disassembler &Decoder;
  RawProfile &Sum;
  std::map<uint64_t, FunctionCode> Functions;
};

} // namespace

static Place placeOf(const Binary &File, uint64_t Address) {
  ArrayRef<FunctionSymbol> Names = File.symbolsAt(Address);
  if (Names.empty())
    return {};
  return {true, Names[0].ProfileName, Address - Names[0].Address};
}

/// Returns null for a PLT stub too, since a stub only passes a call on.
FunctionCode *Translator::functionAt(uint64_t Address) {
  ArrayRef<FunctionSymbol> Names = File.symbolsAt(Address);
  if (Names.empty() || Names[0].IsPltStub)
    return nullptr;
  return &Functions.try_emplace(Names[0].Address, File, Decoder, Names[0])
              .first->second;
}

void Translator::addEntry(uint64_t From, uint64_t To, BranchRecord Record) {
  FunctionCode *Code = functionAt(To);
  if (!Code)
    return;
  bool Fits = Code->instructionAt(To) != nullptr;
  addCount(Fits ? Fit.Matched : Fit.Mismatched, Record.Count);
  if (Fits && (From == AddressProfile::OutsideJump || !Code->followsCall(To)))
    Sum.add(Record);
}

void Translator::addBranch(uint64_t From, uint64_t To, uint64_t Count,
                           uint64_t Mispredictions) {
  BranchRecord Record{{}, placeOf(File, To), Mispredictions, Count};
  FunctionCode *Code = functionAt(From);
  if (!Code)
    return addEntry(From, To, Record);

  const DecodedInstruction *Branch = Code->instructionAt(From);
  bool Fits = Branch && Branch->Flow != DecodedInstruction::Plain &&
              Branch->Target.value_or(To) == To;
  addCount(Fits ? Fit.Matched : Fit.Mismatched, Count);
  if (!Fits)
    return;
  bool IsCall = Branch->Flow == DecodedInstruction::Call;
  addCount(IsCall ? Fit.Calls : Fit.OtherBranches, Count);
  if (Branch->Flow == DecodedInstruction::Return)
    return;
  if (FunctionCode *Destination = functionAt(To))
    Destination->addBlockStart(To);
  Record.From = placeOf(File, From);
  Sum.add(Record);
}

bool Translator::addFallThroughs(FunctionCode &Code, uint64_t First,
                                 uint64_t Last, uint64_t Count) {
  return Code.forEachFallThrough(
      First, Last, [&](const DecodedInstruction &BlockEnd) {
        Sum.add(BranchRecord{placeOf(File, BlockEnd.Address),
                             placeOf(File, BlockEnd.end()), 0, Count});
      });
}

void Translator::addRun(uint64_t First, uint64_t Last, uint64_t Count) {
  FunctionCode *Code = functionAt(First);
  if (!Code || File.codeAt(Last).empty())
    return;
  bool Fits = addFallThroughs(*Code, First, Last, Count);
  addCount(Fits ? Fit.Matched : Fit.Mismatched, Count);
  auto IsCall = [](const DecodedInstruction &Next) {
    return Next.Flow == DecodedInstruction::Call;
  };
  bool IsWhole = Fits && std::none_of(Code->instructionAt(First),
                                      Code->instructionAt(Last), IsCall);
  addCount(IsWhole ? Fit.WholeRuns : Fit.BrokenRuns, Count);
}

void Translator::addReturn(uint64_t From, uint64_t To, uint64_t Count) {
  FunctionCode *Code = functionAt(To);
  if (!Code || !Code->followsCall(To))
    return;
  if (FunctionCode *Source = functionAt(From)) {
    const DecodedInstruction *Branch = Source->instructionAt(From);
    if (!Branch || Branch->Flow != DecodedInstruction::Return)
      return;
  }
  addFallThroughs(*Code, Code->instructionAt(To)[-1].Address, To, Count);
}

void Translator::addSample(uint64_t Address, uint64_t Count) {
  Place At = placeOf(File, Address);
  if (!At.InSymbol)
    return;
  FunctionCode *Code = functionAt(Address);
  addCount(!Code || Code->instructionAt(Address) ? Fit.Matched : Fit.Mismatched,
           Count);
  Sum.add(SampleRecord{At, Count});
}

void AddressProfile::addBranch(uint64_t From, uint64_t To, uint64_t Count,
                               uint64_t Mispredictions) {
  if (Count == 0 || (isOutside(From) && isOutside(To)))
    return;
  BranchCounts &Total = Branches[{From, isOutside(To) ? Outside : To}];
  addCount(Total.Count, Count);
  addCount(Total.Mispredictions, Mispredictions);
}

void AddressProfile::addRun(uint64_t First, uint64_t Last, uint64_t Count) {
  if (Count != 0 && !isOutside(First) && !isOutside(Last))
    addCount(Runs[{First, Last}], Count);
}

void AddressProfile::addReturn(uint64_t From, uint64_t To, uint64_t Count) {
  if (Count != 0 && !isOutside(To))
    addCount(Returns[{isOutside(From) ? Outside : From, To}], Count);
}

void AddressProfile::addSample(uint64_t Address, uint64_t Count) {
  if (Count != 0 && !isOutside(Address))
    addCount(Samples[Address], Count);
}

void AddressProfile::add(const AddressRecord &Record) {
  switch (Record.What) {
  case AddressRecord::Branch:
    return addBranch(Record.From, Record.To, Record.Count,
                     Record.Mispredictions);
  case AddressRecord::Run:
    return addRun(Record.From, Record.To, Record.Count);
  case AddressRecord::Return:
    return addReturn(Record.From, Record.To, Record.Count);
  case AddressRecord::Sample:
    return addSample(Record.From, Record.Count);
  }
}

std::vector<AddressRecord> AddressProfile::records() const {
  std::vector<AddressRecord> All;
  for (const auto &[Ends, Total] : Branches)
    All.push_back({AddressRecord::Branch, Ends.first, Ends.second, Total.Count,
                   Total.Mispredictions});
  for (const auto &[Ends, Count] : Runs)
    All.push_back({AddressRecord::Run, Ends.first, Ends.second, Count});
  for (const auto &[Ends, Count] : Returns)
    All.push_back({AddressRecord::Return, Ends.first, Ends.second, Count});
  for (const auto &[Address, Count] : Samples)
    All.push_back({AddressRecord::Sample, Address, Address, Count});
  sort(All, [](const AddressRecord &A, const AddressRecord &B) {
    return std::tie(A.What, A.From, A.To) < std::tie(B.What, B.From, B.To);
  });
  return All;
}

Expected<CodeFit> AddressProfile::translate(const Binary &File,
                                            RawProfile &Sum) const {
  Expected<std::unique_ptr<Disassembler>> Decoder = Disassembler::create(File);
  if (!Decoder)
    return Decoder.takeError();
  Translator Records(File, **Decoder, Sum);
  for (const auto &[Ends, Total] : Branches)
    Records.addBranch(Ends.first, Ends.second, Total.Count,
                      Total.Mispredictions);
  for (const auto &[Ends, Count] : Runs)
    Records.addRun(Ends.first, Ends.second, Count);
  for (const auto &[Ends, Count] : Returns)
    Records.addReturn(Ends.first, Ends.second, Count);
  for (const auto &[Address, Count] : Samples)
    Records.addSample(Address, Count);
  return Records.Fit;
}

} // namespace hotweave
