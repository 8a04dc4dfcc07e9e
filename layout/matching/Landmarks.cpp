#include "layout/matching/Landmarks.h"
#include "profile/Probes.h"
#include "profile/support/StableHash.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include <map>
#include <queue>
#include <set>

using namespace llvm;

namespace hotweave {

/// The optimiser drops other probes in each build, so a way may pass this many
/// before its goal.
static constexpr unsigned MaxPassed = 1;
/// Of two ways that are about as likely, the shorter is taken.
static constexpr double DiscountPerEdge = 0.99;
/// Bounds the search where a long stretch of code has no landmark.
static constexpr size_t MaxSteps = 256;

/// Maps the keys of probes to what they are whether or not the link made their
/// function private, which depends on what other modules import.
using VersionMap = std::map<uint64_t, uint64_t>;

static VersionMap versionsIn(const FunctionProfile &Holder) {
  VersionMap Versions;
  for (const BlockProfile &Block : Holder.Blocks)
    for (const Probe &Each : Block.Probes)
      Versions[Each.Function] = Each.Function;
  for (const ProbeOrigin &Each : Holder.Origins)
    Versions[Each.Key] = sourcelessKey(Each);
  return Versions;
}

static Landmarks probesOf(const FunctionProfile &Function,
                          const VersionMap &Versions, const VersionMap &Other) {
  std::set<uint64_t> Unedited;
  for (auto [Key, Version] : Other)
    Unedited.insert(Version);
  Landmarks Result;
  for (const BlockProfile &Block : Function.Blocks) {
    auto &Marks = Result.emplace_back();
    for (const Probe &Each : Block.Probes) {
      ProbeLabel Label = ProbeLabel::unpack(Each.Label);
      if (Label.Kind != ProbeLabel::Block)
        continue;
      StableHash Key;
      Key.add(nameInProbeKey(Each.Function)).add(Label.Tag);
      // An edit renumbers the blocks, which leaves only their hashes.
      if (Unedited.count(Versions.at(Each.Function)))
        Key.add(Label.Number);
      // DenseMap reserves the largest keys.
      Marks.push_back(Key.value() >> 1);
    }
  }
  return Result;
}

static void keepShared(Landmarks &Own, const Landmarks &Other) {
  DenseSet<Landmark> Keys;
  for (const auto &Marks : Other)
    Keys.insert_range(Marks);
  for (auto &Marks : Own)
    erase_if(Marks, [&](Landmark Each) { return !Keys.contains(Each); });
}

std::array<Landmarks, 2> sharedLandmarks(const FunctionProfile &Old,
                                         const FunctionProfile &New) {
  VersionMap Before = versionsIn(Old), After = versionsIn(New);
  std::array Both = {probesOf(Old, Before, After),
                     probesOf(New, After, Before)};
  keepShared(Both[0], Both[1]);
  keepShared(Both[1], Both[0]);
  return Both;
}

DenseMap<Landmark, Place> uniquePlaces(const Landmarks &Marks) {
  DenseMap<Landmark, Place> Places;
  DenseSet<Landmark> Copied;
  for (auto [Node, InNode] : enumerate(Marks))
    for (auto [Position, Each] : enumerate(InNode))
      if (!Places.try_emplace(Each, Node, Position + 1).second)
        Copied.insert(Each);
  for (Landmark Each : Copied)
    Places.erase(Each);
  return Places;
}

Wayfinder::Wayfinder(const FlowGraph &Flow, const Landmarks &Marks)
    : Flow(Flow), Marks(Marks), Chance(Flow.Probability) {
  for (const auto &Jumps : Flow.Out) {
    double Leaving = 0;
    for (uint32_t Jump : Jumps)
      Leaving += Flow.Edges[Jump].Count;
    if (Leaving > 0)
      for (uint32_t Jump : Jumps)
        Chance[Jump] = (Chance[Jump] + Flow.Edges[Jump].Count / Leaving) / 2;
  }
}

/// Dijkstra's algorithm. It prefers the fewest landmarks passed, and then the
/// highest chance.
Wayfinder::Ways Wayfinder::explore(Place From) const {
  struct Option {
    unsigned MayPass;
    double Chance;
    uint32_t Before, Jump;

    auto key() const { return std::tie(MayPass, Chance, Before, Jump); }
    bool operator<(const Option &O) const { return key() < O.key(); }
  };
  Ways Result;
  std::priority_queue<Option> Waiting;
  auto Enter = [&](Place At, unsigned MayPass, double Likelihood) {
    uint32_t Step = Result.Steps.size() - 1;
    for (Landmark Each : drop_begin(Marks[At.first], At.second)) {
      ++At.second;
      Result.Ends.try_emplace(Each, Step, At);
      if (MayPass-- == 0)
        return;
    }
    for (uint32_t Jump : Flow.Out[At.first])
      Waiting.push(
          {MayPass, Likelihood * Chance[Jump] * DiscountPerEdge, Step, Jump});
  };
  Result.Steps.emplace_back();
  Enter(From, MaxPassed, 1);
  DenseSet<uint32_t> Seen;
  while (!Waiting.empty() && Result.Steps.size() < MaxSteps) {
    Option Best = Waiting.top();
    Waiting.pop();
    uint32_t Node = Flow.Edges[Best.Jump].To;
    if (!Seen.insert(Node).second)
      continue;
    Result.Steps.push_back({Best.Before, Best.Jump});
    Enter({Node, 0}, Best.MayPass, Best.Chance);
  }
  return Result;
}

std::optional<Place> Wayfinder::walk(Place From, Landmark Goal,
                                     function_ref<void(uint32_t)> Cross) {
  auto [Known, IsNew] = Explored.try_emplace(From);
  Ways &Near = Known->second;
  if (IsNew)
    Near = explore(From);
  auto Found = Near.Ends.find(Goal);
  if (Found == Near.Ends.end())
    return std::nullopt;
  auto [Step, End] = Found->second;
  for (; Step != 0; Step = Near.Steps[Step].Before)
    Cross(Near.Steps[Step].Jump);
  return End;
}

} // namespace hotweave
