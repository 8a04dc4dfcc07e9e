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
  /// Branches come first, since they reveal block boundaries.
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

/// PLT stubs count as outside: they only pass a call on.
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
  if (!Fits || Branch->Flow == DecodedInstruction::Return)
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
  if (FunctionCode *Code = functionAt(First))
    addCount(addFallThroughs(*Code, First, Last, Count) ? Fit.Matched
                                                        : Fit.Mismatched,
             Count);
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
  if (Count == 0 || (!isCode(From) && !isCode(To)))
    return;
  Outcomes &Total =
      Branches[{isCode(From) || From == OutsideJump ? From : Outside,
                isCode(To) ? To : Outside}];
  addCount(Total.Count, Count);
  addCount(Total.Mispredictions, Mispredictions);
}

void AddressProfile::addRun(uint64_t First, uint64_t Last, uint64_t Count) {
  if (Count != 0 && isCode(First) && isCode(Last))
    addCount(Runs[{First, Last}], Count);
}

void AddressProfile::addReturn(uint64_t From, uint64_t To, uint64_t Count) {
  if (Count != 0 && isCode(To))
    addCount(Returns[{isCode(From) ? From : Outside, To}], Count);
}

void AddressProfile::addSample(uint64_t Address, uint64_t Count) {
  if (Count != 0 && isCode(Address))
    addCount(Samples[Address], Count);
}

Expected<CodeFit> AddressProfile::translate(RawProfile &Sum) const {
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
