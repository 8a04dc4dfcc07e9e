#include "profile/record/Quality.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

static constexpr double EnoughCoverage = 0.99;
static constexpr double EnoughAgreement = 0.85;

bool Quality::wouldGainFromMore() const {
  return Coverage < EnoughCoverage || Agreement.value_or(1) < EnoughAgreement;
}

Quality judgeObservations(const RawProfile &Raw) {
  double Total = 0, SeenOnce = 0;
  auto Tally = [&](const auto &Record) {
    Total += static_cast<double>(Record.Count);
    SeenOnce += Record.Count == 1;
  };
  Raw.forEachBranch(Tally);
  Raw.forEachSample(Tally);
  return {Total == 0 ? 0 : 1 - SeenOnce / Total};
}

Quality judgeHalves(ArrayRef<std::array<double, 2>> Weights) {
  double FirstTotal = 0, SecondTotal = 0;
  for (auto [First, Second] : Weights) {
    FirstTotal += First;
    SecondTotal += Second;
  }
  if (FirstTotal == 0 || SecondTotal == 0)
    return {0, 0};
  double Shared = 0, Overlap = 0;
  for (auto [First, Second] : Weights) {
    if (First > 0 && Second > 0)
      Shared += First + Second;
    Overlap += std::min(First / FirstTotal, Second / SecondTotal);
  }
  return {Shared / (FirstTotal + SecondTotal), Overlap};
}

std::string describe(const RawProfile &Raw, const Quality &Judged) {
  StringSet<> Functions;
  uint64_t Samples = 0;
  Raw.forEachBranch([&](const BranchRecord &Record) {
    for (const Place &End : {Record.From, Record.To})
      if (End.InSymbol && !End.Name.ends_with("@PLT"))
        Functions.insert(End.Name);
  });
  Raw.forEachSample([&](const SampleRecord &Record) {
    Functions.insert(Record.At.Name);
    Samples += Record.Count;
  });

  std::string Text =
      formatv("{0} {1} in {2} function{3}", Samples ? Samples : Raw.size(),
              Samples ? "samples" : "edges", Functions.size(),
              Functions.size() == 1 ? "" : "s");
  if (Judged.IsExact)
    return Text + ", counted exactly";
  Text += formatv(", covering {0:P1} of execution", Judged.Coverage);
  if (Judged.Agreement)
    Text += formatv(" (two halves agree on {0:P0})", *Judged.Agreement);
  return Text + (Judged.wouldGainFromMore()
                     ? "; recording longer would help"
                     : "; recording longer would add little");
}

} // namespace hotweave
