// Infers counts from plain samples. Each function has a FunctionModel, and all
// are trained together, with a penalty where a function's entries differ from
// the counts of its call sites. So a callee that caught no sample can be hot.

#include "layout/counts/FunctionModel.h"
#include "layout/counts/Inference.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>
#include <map>

using namespace llvm;

namespace hotweave {
namespace {

constexpr unsigned Rounds = 80;
/// The loss is nearly flat for huge counts, so a profile is scaled down until
/// its hottest function has at most this many samples.
constexpr double MostSamples = 1e5;
/// Keeps the estimates below 2^64 when they are scaled back up.
constexpr double LargestScale = 1e8;
/// How firmly a function's entries follow the counts of its call sites.
constexpr double CallTrust = 2.5;
/// An unsampled block is cold only if its count is below ColdCount, and also
/// below ColdShare of its function's entries. So a profile with few samples
/// splits off little code.
constexpr double ColdCount = 0.004, ColdShare = 0.02;
/// An unsampled function is hot if its callers enter it this often.
constexpr double HotEntries = 0.025;

/// The share of its block's runs in which \p Site's target is called. An
/// indirect call has several targets, among which branch records divide it.
double shareOfCalls(const BlockProfile &Block, const Call &Site) {
  double Total = 0;
  for (const Call &Other : make_range(std::equal_range(
           Block.Calls.begin(), Block.Calls.end(), Site,
           [](const Call &A, const Call &B) { return A.Offset < B.Offset; })))
    Total += Other.Count;
  return Total > 0 ? Site.Count / Total : 1;
}

class ProgramModel {
public:
  explicit ProgramModel(Profile &Bound) {
    double Most = MostSamples;
    for (const FunctionProfile &Function : Bound.Functions)
      Most = std::max<double>(Most, Function.sampleCount());
    std::map<FunctionName, size_t> ByName;
    for (FunctionProfile &Function : Bound.Functions)
      if (!Function.Blocks.empty()) {
        ByName.emplace(Function.Name, Members.size());
        Members.push_back(
            {Function, FunctionModel(Function, MostSamples / Most)});
      }
    for (auto [Caller, Each] : enumerate(Members))
      for (auto [Node, Block] : enumerate(Each.Function.Blocks))
        for (const Call &Site : Block.Calls)
          if (auto Callee = ByName.find(Site.Callee); Callee != ByName.end())
            Members[Callee->second].Sites.push_back(
                {Caller, uint32_t(Node), shareOfCalls(Block, Site)});
  }

  void fit() {
    for (Member &Each : Members)
      Each.Model.predict();
    for (unsigned Round = 0; Round < Rounds; ++Round) {
      for (Member &Each : Members)
        tieToCallers(Each);
      // A large program's models do not fit in the processor's caches, so each
      // takes both steps while it is there.
      for (Member &Each : Members) {
        Each.Model.improve();
        Each.Model.predict();
      }
    }
  }

  /// Each sample weighs as much as one recorded branch.
  void store() {
    double Samples = 0, Runs = 1;
    for (const Member &Each : Members) {
      Samples += Each.Function.sampleCount();
      for (size_t Node = 0; Node < Each.Function.Blocks.size(); ++Node)
        Runs += Each.Model.nodeCount(Node);
    }
    for (Member &Each : Members) {
      storeRecords(Each);
      if (!recordsSayAll(Each))
        addModel(Each, EstimatesPerRecord *
                           std::clamp(Samples / Runs, 1.0, LargestScale));
    }
  }

private:
  struct CallSite {
    size_t Caller;
    uint32_t Node;
    double Share;
  };

  struct Member {
    FunctionProfile &Function;
    FunctionModel Model;
    std::vector<CallSite> Sites;
  };

  void tieToCallers(Member &Callee) {
    if (Callee.Sites.empty())
      return;
    constexpr double Tiny = 1e-4;
    double Calls = Tiny;
    for (auto [Caller, Node, Share] : Callee.Sites)
      Calls += Share * Members[Caller].Model.nodeCount(Node);
    double Entries = Callee.Model.entries();
    double Excess = std::log(Calls / (Entries + Tiny));
    // The penalty is quadratic in the log ratio. For too few calls it is a
    // Cauchy loss instead, since calls through a pointer may be the rest.
    double Slope = CallTrust * Excess / (Excess > 0 ? 1 : 1 + Excess * Excess);
    Callee.Model.addSlopeAtEntry(-Slope * Entries / (Entries + Tiny));
    for (auto [Caller, Node, Share] : Callee.Sites)
      Members[Caller].Model.addSlopeAtNode(Node, Share * Slope / Calls);
  }

  static uint64_t &estimateOf(Member &Each, size_t Edge) {
    const FlowGraph &Flow = Each.Model.recorded();
    return Each.Function.Blocks[Flow.Edges[Edge].From]
        .Successors[Flow.SuccessorPosition[Edge]]
        .Estimate;
  }

  static void storeRecords(Member &Each) {
    const FlowGraph &Flow = Each.Model.recorded();
    Each.Function.EntryEstimate = SaturatingMultiply(
        std::max<uint64_t>(Flow.EntryCount, Each.Function.branchCount() != 0),
        EstimatesPerRecord);
    for (auto [Edge, Jump] : enumerate(Flow.Edges))
      estimateOf(Each, Edge) =
          SaturatingMultiply(Jump.Count, EstimatesPerRecord);
  }

  /// Whether branch records account for every sample. A model would then only
  /// add noise.
  static bool recordsSayAll(const Member &Each) {
    for (auto [Node, Block] :
         zip(Each.Model.recorded().Nodes, Each.Function.Blocks))
      if (Node.Count < Block.sampleCount())
        return false;
    return Each.Function.branchCount() != 0;
  }

  static void addModel(Member &Each, double Scale) {
    const FunctionModel &Model = Each.Model;
    FunctionProfile &Function = Each.Function;
    if (!Function.sampleCount() && Model.entries() < HotEntries)
      return;
    double Least = std::min(ColdCount, ColdShare * Model.entries());
    auto Ran = [&](uint32_t Node) {
      return Model.nodeCount(Node) >= Least ||
             !Function.Blocks[Node].Samples.empty();
    };
    addCount(Function.EntryEstimate,
             std::max<uint64_t>(toCount(Model.entries() * Scale), 1));
    for (auto [Edge, Jump] : enumerate(Model.recorded().Edges))
      if (Ran(Jump.From) && Ran(Jump.To))
        addCount(estimateOf(Each, Edge),
                 toCount(Model.edgeCount(Edge) * Scale));
  }

  std::vector<Member> Members;
};

} // namespace

void estimateCounts(Profile &Bound) {
  bool HasSamples = false;
  for (FunctionProfile &Function : Bound.Functions) {
    HasSamples |= Function.sampleCount() != 0;
    Function.EntryEstimate = 0;
    for (BlockProfile &Block : Function.Blocks)
      for (Successor &Edge : Block.Successors)
        Edge.Estimate = 0;
  }
  if (!HasSamples)
    return;
  ProgramModel Program(Bound);
  Program.fit();
  Program.store();
}

} // namespace hotweave
