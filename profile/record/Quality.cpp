#include "profile/record/Quality.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>
#include <numeric>

using namespace llvm;

namespace hotweave {

static constexpr double EnoughCoverage = 0.99;
static constexpr double EnoughAgreement = 0.9;
static constexpr size_t CountsThatShowWeight = 8;

bool Quality::wouldGainFromMore() const {
  return Coverage < EnoughCoverage || Agreement < EnoughAgreement;
}

std::string Quality::describe() const {
  std::string Basis;
  if (Bursts > 0)
    Basis = formatv(", from {0:F0} independent bursts or samples", Bursts);
  return formatv("{0:P1} of execution (two halves agree on {1:P0}){2}; "
                 "recording longer would {3}",
                 Coverage, Agreement, Basis,
                 wouldGainFromMore() ? "help" : "add little");
}

/// Laplace's rule of succession: however well N bursts agree, the next finds a
/// part of the program that they all missed with a chance of 1 in N + 2.
static Quality limitedByBursts(Quality Judged) {
  Judged.Coverage = std::min(Judged.Coverage, 1 - 1 / (Judged.Bursts + 2));
  return Judged;
}

static std::vector<uint64_t> countsOf(const RawProfile &Raw) {
  std::vector<uint64_t> Counts;
  auto Add = [&](const auto &Record) { Counts.push_back(Record.Count); };
  Raw.forEachBranch(Add);
  Raw.forEachSample(Add);
  return Counts;
}

static std::vector<uint64_t> countsOf(const Profile &Bound) {
  std::vector<uint64_t> Counts;
  auto AddAll = [&](const auto &Records) {
    for (const auto &Record : Records)
      Counts.push_back(Record.Count);
  };
  for (const FunctionProfile &Function : Bound.Functions) {
    for (const BlockProfile &Block : Function.Blocks) {
      AddAll(Block.Successors);
      AddAll(Block.Calls);
      AddAll(Block.Samples);
    }
  }
  return Counts;
}

/// A factor that many counts share is taken for a merge's weight. A few may
/// share one by chance, as when all samples of a library fall in one loop.
static uint64_t weightOf(ArrayRef<uint64_t> Counts) {
  uint64_t Factor = 0;
  size_t Sharing = 0;
  for (uint64_t Count : Counts) {
    Factor = std::gcd(Factor, Count);
    Sharing += Count != 0;
  }
  return Sharing < CountsThatShowWeight ? 1 : Factor;
}

static Quality judgeCounts(ArrayRef<uint64_t> Counts) {
  uint64_t Unit = weightOf(Counts);
  double Total = 0, SeenOnce = 0, Roots = 0, Difference = 0;
  for (uint64_t Count : Counts) {
    uint64_t Times = Count / Unit;
    Total += Times;
    if (Times == 1) {
      ++SeenOnce;
      ++Roots;
      ++Difference;
    } else if (Times > 1) {
      // The square root of a Poisson count varies by 1/2 whatever its mean, so
      // those of two halves differ by 1/sqrt(pi) on average.
      Roots += std::sqrt(2.0 * Times);
      Difference += numbers::inv_sqrtpi;
    }
  }
  if (Total == 0)
    return {0, 0};
  return {1 - SeenOnce / Total, 1 - Difference / Roots};
}

Quality judgeObservations(const RawProfile &Raw) {
  return judgeCounts(countsOf(Raw));
}

Quality judgeObservations(const Profile &Bound) {
  return judgeCounts(countsOf(Bound));
}

Quality judgeHalves(ArrayRef<std::array<double, 2>> Weights, double Bursts) {
  double FirstTotal = 0, SecondTotal = 0;
  for (auto [First, Second] : Weights) {
    FirstTotal += std::sqrt(First);
    SecondTotal += std::sqrt(Second);
  }
  if (FirstTotal == 0 || SecondTotal == 0)
    return {0, 0, Bursts};
  double Total = 0, Shared = 0, Overlap = 0;
  for (auto [First, Second] : Weights) {
    Total += First + Second;
    if (First > 0 && Second > 0)
      Shared += First + Second;
    Overlap += std::min(std::sqrt(First) / FirstTotal,
                        std::sqrt(Second) / SecondTotal);
  }
  return limitedByBursts({Shared / Total, Overlap, Bursts});
}

void keepQuality(RawProfile &Raw, const Quality &Judged) {
  RecordingSummary Summary;
  Summary.Bursts = toCount(Judged.Bursts);
  Summary.Coverage = toCount(Judged.Coverage * RecordingSummary::Whole);
  Summary.Agreement = toCount(Judged.Agreement * RecordingSummary::Whole);
  for (uint64_t Count : countsOf(Raw))
    addCount(Summary.Counts, Count);
  if (Summary.Bursts != 0)
    addRecordings(Raw.Recordings, Summary);
}

static double shortfallOf(uint64_t Fraction) {
  return 1 - std::min(1.0 * Fraction / RecordingSummary::Whole, 1.0);
}

/// Nothing if no recording has any weight.
static std::optional<Quality> judgeSum(ArrayRef<RecordingSummary> Recordings) {
  EffectiveCount Bursts, Parts;
  double Total = 0, Missed = 0, Disagreement = 0;
  for (const RecordingSummary &Next : Recordings) {
    double Mass = 1.0 * Next.Counts * Next.Weight;
    double Own = std::max<uint64_t>(Next.Bursts, 1);
    Bursts.add(Mass / Own, Own);
    Parts.add(Mass);
    Total += Mass;
    Missed += Mass * shortfallOf(Next.Coverage);
    Disagreement += Mass * shortfallOf(Next.Agreement);
  }
  if (Total == 0)
    return std::nullopt;
  // With a fixed set of branches these would fall as 1/N and 1/sqrt(N). They
  // fall more slowly, since each recording also brings new rare ones.
  Missed /= std::sqrt(Parts.value());
  Disagreement /= std::cbrt(Parts.value());
  return limitedByBursts(
      {1 - Missed / Total, 1 - Disagreement / Total, Bursts.value()});
}

Quality judgeProfile(const RawProfile &Raw) {
  std::optional<Quality> Recorded = judgeSum(Raw.Recordings);
  return Recorded ? *Recorded : judgeObservations(Raw);
}

Quality judgeProfile(const Profile &Bound) {
  std::optional<Quality> Recorded = judgeSum(Bound.Recordings);
  return Recorded ? *Recorded : judgeObservations(Bound);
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
  return Text + ", covering " + Judged.describe();
}

} // namespace hotweave
