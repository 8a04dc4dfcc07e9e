// `hotweave show`: explains a profile, or one function of it.

#include "layout/planning/Planner.h"
#include "profile/record/Quality.h"
#include "profile/support/Counts.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/Subcommand.h"
#include "utils/profiles/BoundProfiles.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace hotweave;

static int run(ArrayRef<std::string>);
static Subcommand Command("show", "Explain a profile", run);

static cl::opt<std::string> ProfilePath(cl::Positional, cl::Required,
                                        cl::sub(Command),
                                        cl::desc("<profile>"));
static cl::opt<std::string>
    BinaryPath("binary", cl::sub(Command), cl::value_desc("file"),
               cl::desc("The recorded binary, if the profile is fdata"));
static cl::opt<std::string>
    Wanted("function", cl::sub(Command), cl::value_desc("name"),
           cl::desc("Show this function's blocks, chains and densities"));
static cl::opt<unsigned>
    Top("top", cl::sub(Command), cl::init(20),
        cl::desc("How many of the hottest functions to list"));
static cl::opt<bool> AsJson("json", cl::sub(Command), cl::desc("Print JSON"));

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

static Summary summarize(const Profile &Bound) {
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
  Sum.Hottest.resize(std::min<size_t>(Sum.Hottest.size(), Top));
  return Sum;
}

static void printSummary(const Profile &Bound, const Summary &Sum) {
  outs() << formatv("build IDs:      {0}\n", join(Bound.BuildIds, " "))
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
    outs() << "                edges are inferred from samples; 'hotweave "
              "record --mode trace' measures them\n";
  outs() << "\n  share       branches    samples  function\n";
  for (auto [Share, Function] : Sum.Hottest)
    outs() << formatv(
        "{0,7:p2} {1,14} {2,10}  {3}\n", Share, Function->branchCount(),
        Function->sampleCount(),
        displayName({demangle(Function->Name.Name), Function->Name.Source}));
}

static json::Object identityJson(const FunctionProfile &Function) {
  return json::Object{{"name", jsonText(Function.Name.Name)},
                      {"source", jsonText(Function.Name.Source)},
                      {"entries", Function.EntryCount},
                      {"branches", Function.branchCount()},
                      {"samples", Function.sampleCount()}};
}

static json::Value summaryJson(const Profile &Bound, const Summary &Sum) {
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

static void printFunction(const FunctionProfile &Function) {
  FlowGraph Flow = flowOf(Function);
  outs() << formatv(
      "function {0}: {1} entries, {2} branch counts, {3} samples\n",
      displayName(Function.Name), Function.EntryCount, Function.branchCount(),
      Function.sampleCount());
  for (const FunctionName &Alias : Function.Aliases)
    outs() << "  alias " << displayName(Alias) << '\n';
  for (auto [Node, Block] : enumerate(Function.Blocks)) {
    outs() << formatv("  block {0}: {1} bytes, count {2}, {3} samples",
                      Block.Id, Block.Size, Flow.Nodes[Node].Count,
                      Block.sampleCount());
    for (uint32_t Jump : Flow.Out[Node])
      outs() << formatv(", to {0} x{1}",
                        Function.Blocks[Flow.Edges[Jump].To].Id,
                        Flow.Edges[Jump].Count);
    for (const Call &Site : Block.Calls)
      if (!Site.Callee.Name.empty())
        outs() << formatv(", calls {0} x{1}", displayName(Site.Callee),
                          Site.Count);
    outs() << '\n';
  }
  printPlan(Function, Flow, planLayout(Flow), outs());
}

static json::Value functionJson(const FunctionProfile &Function) {
  FlowGraph Flow = flowOf(Function);
  Plan Layout = planLayout(Flow);
  auto Ids = [&](ArrayRef<uint32_t> Nodes) {
    return json::Array(map_range(
        Nodes, [&](uint32_t Node) { return Function.Blocks[Node].Id; }));
  };
  json::Array Blocks, Chains;
  for (auto [Node, Block] : enumerate(Function.Blocks)) {
    json::Array Edges, Calls;
    for (uint32_t Jump : Flow.Out[Node]) {
      const Successor &Next = Block.Successors[Flow.SuccessorPosition[Jump]];
      Edges.push_back(json::Object{{"id", Next.Id},
                                   {"recorded", Next.Count},
                                   {"count", Flow.Edges[Jump].Count}});
    }
    for (const Call &Site : Block.Calls)
      Calls.push_back(json::Object{{"callee", jsonText(Site.Callee.Name)},
                                   {"recorded", Site.Count}});
    Blocks.push_back(
        json::Object{{"id", Block.Id},
                     {"size", Block.Size},
                     {"fingerprint", utohexstr(Block.Fingerprint, true)},
                     {"count", Flow.Nodes[Node].Count},
                     {"samples", Block.sampleCount()},
                     {"successors", std::move(Edges)},
                     {"calls", std::move(Calls)}});
  }
  for (const Chain &Each : Layout.Chains)
    Chains.push_back(json::Object{
        {"blocks", Ids(Each.Nodes)},
        {"density", Each.Heat ? json::Value(Each.Heat->value()) : nullptr}});

  json::Object Root = identityJson(Function);
  Root["blocks"] = std::move(Blocks);
  Root["chains"] = std::move(Chains);
  Root["order"] = Ids(ArrayRef(Layout.Order).take_front(Layout.HotCount));
  Root["cold"] = Ids(ArrayRef(Layout.Order).drop_front(Layout.HotCount));
  Root["score_before"] = scoreOrder(Flow, planUnchanged(Flow).Order);
  Root["score_after"] = scoreOrder(Flow, Layout.Order);
  return Root;
}

static bool isWanted(const FunctionName &Name) {
  return Name.Name == stableName(Wanted) || displayName(Name) == Wanted ||
         demangle(Name.Name) == Wanted;
}

static Error showFunctions(const Profile &Bound) {
  json::Array Listed;
  bool Found = false;
  for (const FunctionProfile &Function : Bound.Functions) {
    if (!isWanted(Function.Name) && none_of(Function.Aliases, isWanted))
      continue;
    Found = true;
    if (AsJson)
      Listed.push_back(functionJson(Function));
    else
      printFunction(Function);
  }
  if (!Found)
    return failure(ProfilePath + " has no function named '" + Wanted + "'");
  if (AsJson)
    outs() << formatv("{0:2}\n", json::Value(std::move(Listed)));
  return Error::success();
}

static Error show() {
  Expected<Profile> Bound = readBoundProfile(ProfilePath, BinaryPath);
  if (!Bound)
    return Bound.takeError();
  if (!Wanted.empty())
    return showFunctions(*Bound);
  Summary Sum = summarize(*Bound);
  if (AsJson)
    outs() << formatv("{0:2}\n", summaryJson(*Bound, Sum));
  else
    printSummary(*Bound, Sum);
  return Error::success();
}

static int run(ArrayRef<std::string>) { return exitWith(show()); }
