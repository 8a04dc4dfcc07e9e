// Changing goldenProfile() would mean changing golden.hwp. Don't.

#include "test/unit/hwp/Examples.h"
#include "profile/support/Counts.h"

using namespace llvm;

namespace hotweave::test {

Profile goldenProfile() {
  FunctionProfile Helper;
  Helper.Name = {"helper", "a.c"};
  Helper.Flags = FunctionProfile::SharesName | FunctionProfile::Unmapped;
  Helper.Blocks = {{0, 40, 11, 0, 0, {}, {}, {{3, MaxCount}}}};

  FunctionProfile Main;
  Main.Name = {"main", ""};
  Main.File = "main.c";
  Main.Aliases = {{"start", ""}};
  Main.Symbols = {"main.llvm.42"};
  Main.EntryCount = 1000;
  Main.EntryEstimate = 1001;
  Main.Blocks = {{0, 21, 6, 0x0123456789abcdef, 0},
                 {7, 13, 4, 0xfedcba9876543210, BlockProfile::Returns},
                 {2, 9, 3, 77, BlockProfile::LandingPad}};
  Main.Blocks[0].Successors = {{2, 1, 0, 5},
                               {7, CertainProbability - 1, 998, 996}};
  Main.Blocks[0].Calls = {{10, Helper.Name, 999}, {15, {}, 17}};
  Main.Blocks[1].Samples = {{1, 128}, {8, 127}};
  return {{"00ff", "c0ffee"}, {"cycles:u"}, {Helper, Main}};
}

std::string describe(const Profile &Bound) {
  std::string Text;
  raw_string_ostream Out(Text);
  auto Line = [&](StringRef Kind, const auto &...Fields) {
    Out << Kind;
    ((Out << " <" << Fields << ">"), ...);
    Out << "\n";
  };
  for (const std::string &Id : Bound.BuildIds)
    Line("build", Id);
  for (const std::string &Event : Bound.Events)
    Line("event", Event);
  for (const FunctionProfile &F : Bound.Functions) {
    Line("function", F.Name.Name, F.Name.Source, F.File, F.Flags, F.EntryCount,
         F.EntryEstimate);
    for (const FunctionName &Alias : F.Aliases)
      Line("alias", Alias.Name, Alias.Source);
    for (const std::string &Symbol : F.Symbols)
      Line("symbol", Symbol);
    for (const BlockProfile &B : F.Blocks) {
      Line("block", B.Id, B.Size, B.Instructions, B.Fingerprint, B.Flags);
      for (const Successor &S : B.Successors)
        Line("edge", S.Id, S.Probability, S.Count, S.Estimate);
      for (const Call &C : B.Calls)
        Line("call", C.Offset, C.Callee.Name, C.Callee.Source, C.Count);
      for (const Sample &S : B.Samples)
        Line("sample", S.Offset, S.Count);
      for (const Probe &P : B.Probes)
        Line("probe", P.Function, P.Label);
    }
  }
  return Text;
}

std::string toBytes(const Profile &Bound) {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  writeHwp(Bound, Out);
  return Bytes;
}

Expected<std::unique_ptr<HwpReader>> openBytes(StringRef Bytes,
                                               const HwpLimits &Limits) {
  return HwpReader::open(MemoryBuffer::getMemBufferCopy(Bytes, "p.hwp"),
                         Limits);
}

std::string readBack(StringRef Bytes, const HwpLimits &Limits) {
  Expected<std::unique_ptr<HwpReader>> Reader = openBytes(Bytes, Limits);
  if (!Reader)
    return toString(Reader.takeError());
  Expected<Profile> Bound = (*Reader)->readAll();
  return Bound ? describe(*Bound) : toString(Bound.takeError());
}

} // namespace hotweave::test
