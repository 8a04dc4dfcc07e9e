#include "utils/hotweave/profiles/Shares.h"
#include <cmath>

using namespace llvm;

namespace hotweave {
namespace {

/// How far rounding a weight to a whole number may move it.
constexpr double Tolerance = 0.001;
/// Leaves room below the largest count for estimates and later merges.
constexpr double MaxTotal = 0x1p62;

struct Totals {
  double Branches = 0, Samples = 0;
};

} // namespace

static Totals totalsOf(const RawProfile &Raw) {
  Totals Sum;
  Raw.forEachBranch(
      [&](const BranchRecord &Next) { Sum.Branches += Next.Count; });
  Raw.forEachSample(
      [&](const SampleRecord &Next) { Sum.Samples += Next.Count; });
  return Sum;
}

static Totals totalsOf(const Profile &Bound) {
  Totals Sum;
  for (const FunctionProfile &Function : Bound.Functions) {
    Sum.Branches += Function.branchCount();
    Sum.Samples += Function.sampleCount();
  }
  return Sum;
}

static Totals totalsOf(const YamlProfile &Yaml) {
  Totals Sum;
  for (const YamlFunction &Function : Yaml.Functions)
    for (const YamlBlock &Block : Function.Blocks) {
      if (Yaml.Header.HasSamples) {
        Sum.Samples += std::max(Block.Events, Block.Executions);
        continue;
      }
      for (const YamlEdge &Edge : Block.Successors)
        Sum.Branches += Edge.Count;
      for (const YamlCall &Site : Block.Calls)
        Sum.Branches += Site.Count;
    }
  return Sum;
}

static Expected<std::vector<double>> sizesOf(ArrayRef<AnyProfile> Parts,
                                             ArrayRef<SharedInput> Inputs) {
  std::vector<double> Sizes;
  const SharedInput *WithBranches = nullptr, *WithSamples = nullptr;
  for (auto [Part, Input] : zip(Parts, Inputs)) {
    Totals Sum =
        std::visit([](const auto &Any) { return totalsOf(Any); }, Part);
    if (Sum.Branches + Sum.Samples == 0)
      return failure("'" + Input.Path + "' holds no count to give a share");
    if (Sum.Branches != 0)
      WithBranches = &Input;
    if (Sum.Samples != 0)
      WithSamples = &Input;
    Sizes.push_back(Sum.Branches + Sum.Samples);
  }
  if (WithBranches && WithSamples)
    return failure("'" + WithBranches->Path + "' has branch records and '" +
                   WithSamples->Path +
                   "' has samples, which share no total; mix each kind by "
                   "itself, then merge the two");
  return Sizes;
}

static bool isNearlyWhole(double Value) {
  return std::abs(std::round(Value) - Value) <= Tolerance * Value;
}

/// The smallest whole numbers that are in the ratios of \p Exact.
static std::vector<double> roundRatios(ArrayRef<double> Exact) {
  double Smallest = *min_element(Exact);
  std::vector<double> Scaled(Exact.size());
  // Every number from 0.5 / Tolerance upwards is within the tolerance of a
  // whole number, so the search ends there at the latest.
  for (unsigned Unit = 1; Unit <= 0.5 / Tolerance; ++Unit) {
    transform(Exact, Scaled.begin(),
              [&](double Ratio) { return Ratio / Smallest * Unit; });
    if (all_of(Scaled, isNearlyWhole))
      break;
  }
  for (double &Weight : Scaled)
    Weight = std::round(Weight);
  return Scaled;
}

Expected<LoadedProfiles> mixByShare(MutableArrayRef<AnyProfile> Parts,
                                    ArrayRef<SharedInput> Inputs) {
  Expected<std::vector<double>> Sizes = sizesOf(Parts, Inputs);
  if (!Sizes)
    return Sizes.takeError();
  std::vector<double> Exact;
  Exact.reserve(Inputs.size());
  for (auto [Input, Size] : zip(Inputs, *Sizes))
    Exact.push_back(Input.Share / Size);
  std::vector<double> Weights = roundRatios(Exact);

  LoadedProfiles Sum;
  for (auto [Part, Input, Size, Whole] : zip(Parts, Inputs, *Sizes, Weights)) {
    if (!(Whole * Size <= MaxTotal))
      return failure("'" + Input.Path +
                     "' would need counts past 2^62 to make up its share");
    auto Weight = static_cast<uint64_t>(Whole);
    if (auto *Raw = std::get_if<RawProfile>(&Part))
      Sum.Raw.add(*Raw, Weight);
    else if (auto *Bound = std::get_if<Profile>(&Part))
      Sum.Bound.add(std::move(*Bound), Weight);
    else
      Sum.Yaml.add(std::move(std::get<YamlProfile>(Part)), Weight, Input.Path);
  }
  return Sum;
}

} // namespace hotweave
