#include "profile/record/Quality.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;

namespace hotweave {

static constexpr double EnoughCoverage = 0.99;
static constexpr double EnoughAgreement = 0.9;

bool Quality::wouldGainFromMore() const {
  return Coverage < EnoughCoverage || Agreement < EnoughAgreement;
}

std::string Quality::describe() const {
  return formatv("{0:P1} of execution (two halves agree on {1:P0}); recording "
                 "longer would {2}",
                 Coverage, Agreement,
                 wouldGainFromMore() ? "help" : "add little");
}

namespace {

class Observations {
public:
  void add(uint64_t Count) {
    auto Times = static_cast<double>(Count);
    Total += Times;
    SeenOnce += Count == 1;
    // The roots of two random halves differ alike, whatever their size.
    Roots += Count == 1 ? 1 : std::sqrt(2 * Times);
    Difference += Count <= 1 ? Times : numbers::inv_sqrtpi;
  }

  Quality judge() const {
    if (Total == 0)
      return {0, 0};
    return {1 - SeenOnce / Total, 1 - Difference / Roots};
  }

private:
  double Total = 0, SeenOnce = 0, Roots = 0, Difference = 0;
};

} // namespace

Quality judgeObservations(const RawProfile &Raw) {
  Observations Seen;
  auto Add = [&](const auto &Record) { Seen.add(Record.Count); };
  Raw.forEachBranch(Add);
  Raw.forEachSample(Add);
  return Seen.judge();
}

Quality judgeObservations(const Profile &Bound) {
  Observations Seen;
  auto AddAll = [&](const auto &Records) {
    for (const auto &Record : Records)
      Seen.add(Record.Count);
  };
  for (const FunctionProfile &Function : Bound.Functions)
    for (const BlockProfile &Block : Function.Blocks) {
      AddAll(Block.Successors);
      AddAll(Block.Calls);
      AddAll(Block.Samples);
    }
  return Seen.judge();
}

Quality judgeHalves(ArrayRef<std::array<double, 2>> Weights) {
  double FirstTotal = 0, SecondTotal = 0;
  for (auto [First, Second] : Weights) {
    FirstTotal += std::sqrt(First);
    SecondTotal += std::sqrt(Second);
  }
  if (FirstTotal == 0 || SecondTotal == 0)
    return {0, 0};
  double Total = 0, Shared = 0, Overlap = 0;
  for (auto [First, Second] : Weights) {
    Total += First + Second;
    if (First > 0 && Second > 0)
      Shared += First + Second;
    Overlap += std::min(std::sqrt(First) / FirstTotal,
                        std::sqrt(Second) / SecondTotal);
  }
  return {Shared / Total, Overlap};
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
  return Text + (Judged.IsExact ? ", counted exactly"
                                : ", covering " + Judged.describe());
}

} // namespace hotweave
