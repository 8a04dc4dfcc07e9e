#include "utils/hotweave/profiles/show/Summary.h"
#include "layout/planning/Planner.h"
#include "profile/record/Quality.h"
#include "profile/support/Counts.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/profiles/ReadableNames.h"
#include "utils/hotweave/profiles/show/FunctionDetail.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {
namespace {

/// Fewer counts than this say little about a function's branches.
constexpr uint64_t ThinCounts = 20;

struct Summary {
  uint64_t Functions = 0, Blocks = 0, BlocksThatRan = 0;
  uint64_t Branches = 0, Samples = 0, Bytes = 0, HotBytes = 0;
  double TakenBefore = 0, TakenAfter = 0, ThinShare = 0, UnmappedShare = 0;
  Quality Judged;
  /// Functions with counts, as (share, function), hottest first.
  std::vector<std::pair<double, const FunctionProfile *>> Hottest;

  double takenRatio() const {
    return TakenBefore > 0 ? TakenAfter / TakenBefore : 1;
  }
};

} // namespace

static Summary summarize(const Profile &Bound, size_t Top) {
  Summary Sum;
  Sum.Judged = judgeProfile(Bound);
  std::vector<double> Shares = functionShares(Bound);
  for (auto [Function, Share] : zip(Bound.Functions, Shares)) {
    if (Share == 0)
      continue;
    ++Sum.Functions;
    Sum.Hottest.emplace_back(Share, &Function);
    addCount(Sum.Branches, Function.branchCount());
    addCount(Sum.Samples, Function.sampleCount());
    if (std::max(Function.branchCount(), Function.sampleCount()) < ThinCounts)
      Sum.ThinShare += Share;
    if (Function.Flags & FunctionProfile::Unmapped) {
      Sum.UnmappedShare += Share;
      continue;
    }
    FlowGraph Flow = flowOf(Function);
    Plan Before = planUnchanged(Flow), After = planLayout(Flow);
    Sum.Blocks += Flow.Nodes.size();
    Sum.BlocksThatRan +=
        count_if(Flow.Nodes, [](auto &Each) { return Each.Count; });
    addCount(Sum.Bytes, hotBytes(Flow, Before));
    addCount(Sum.HotBytes, hotBytes(Flow, After));
    Sum.TakenBefore += takenBranches(Flow, Before);
    Sum.TakenAfter += takenBranches(Flow, After);
  }
  stable_sort(Sum.Hottest, [](auto &A, auto &B) { return A.first > B.first; });
  Sum.Hottest.resize(std::min(Sum.Hottest.size(), Top));
  return Sum;
}

void printSummary(const Profile &Bound, size_t Top, raw_ostream &Out) {
  Summary Sum = summarize(Bound, Top);
  Out << formatv("build IDs:      {0}\n", join(Bound.BuildIds, " "))
      << formatv("functions:      {0}\n", Sum.Functions)
      << formatv("branch counts:  {0}\n", Sum.Branches)
      << formatv("samples:        {0} {1}\n", Sum.Samples,
                 join(Bound.Events, " "))
      << formatv("blocks:         {0} of {1} ran\n", Sum.BlocksThatRan,
                 Sum.Blocks)
      << formatv("hot bytes:      {0} of {1}\n", Sum.HotBytes, Sum.Bytes)
      << formatv("taken branches: {0:p1} remain after layout\n",
                 Sum.takenRatio())
      << formatv("coverage:       {0}\n", Sum.Judged.describe())
      << formatv("quality:        {0:p1} lies in functions with under {1} "
                 "counts, {2:p1} in code without a block map\n",
                 Sum.ThinShare, ThinCounts, Sum.UnmappedShare);
  if (Sum.Samples && !Sum.Branches)
    Out << "                edges are inferred from samples; 'hotweave "
           "record --mode trace' measures them\n";
  Out << "\n  share       branches    samples  function\n";
  for (auto [Share, Function] : Sum.Hottest)
    Out << formatv(
        "{0,7:p2} {1,14} {2,10}  {3}\n", Share, Function->branchCount(),
        Function->sampleCount(),
        displayName({wholeName(Function->Name.Name), Function->Name.Source}));
}

json::Value summaryJson(const Profile &Bound, size_t Top) {
  Summary Sum = summarize(Bound, Top);
  json::Array Hottest;
  for (auto [Share, Function] : Sum.Hottest) {
    json::Object Row = identityJson(*Function);
    Row["share"] = Share;
    Hottest.push_back(std::move(Row));
  }
  return json::Object{
      {"build_ids", json::Array(map_range(Bound.BuildIds, jsonText))},
      {"events", json::Array(map_range(Bound.Events, jsonText))},
      {"functions", Sum.Functions},
      {"branches", Sum.Branches},
      {"samples", Sum.Samples},
      {"blocks", Sum.Blocks},
      {"blocks_that_ran", Sum.BlocksThatRan},
      {"bytes", Sum.Bytes},
      {"hot_bytes", Sum.HotBytes},
      {"taken_branches_remaining", Sum.takenRatio()},
      {"coverage", Sum.Judged.Coverage},
      {"halves_agreement", Sum.Judged.Agreement},
      {"independent_bursts", Sum.Judged.Bursts},
      {"recording_longer_would_help", Sum.Judged.wouldGainFromMore()},
      {"thin_share", Sum.ThinShare},
      {"unmapped_share", Sum.UnmappedShare},
      {"hottest", std::move(Hottest)}};
}

} // namespace hotweave
