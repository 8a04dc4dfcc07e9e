#include "layout/guide/CallTargets.h"
#include "layout/guide/GuideEffects.h"
#include "profile/Probes.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {

/// The targets of the block's call that has \p Position calls before it.
static ArrayRef<Call> callAt(const BlockProfile &Block, uint32_t Position) {
  ArrayRef<Call> Rest = Block.Calls;
  for (; !Rest.empty(); --Position) {
    ArrayRef<Call> Site = Rest.take_while(
        [&](const Call &Each) { return Each.Offset == Rest.front().Offset; });
    if (Position == 0)
      return Site;
    Rest = Rest.drop_front(Site.size());
  }
  return {};
}

void CallTargets::addCalls(Site From, const FunctionName &Target,
                           double Count) {
  if (Count > 0)
    addCount(Functions.at(From.first).Targets[From.second][Target],
             toCount(Count * Scale));
}

void CallTargets::add(const FunctionProfile &Holder, ArrayRef<double> Counts) {
  struct Tests {
    int Unmarked = 0;
    double Weight = 0;
  };
  std::map<std::pair<Site, FunctionName>, Tests> Tested;
  for (auto [Block, Count] : zip(Holder.Blocks, Counts)) {
    // For each call that is still indirect here, its tests so far.
    std::map<Site, unsigned> Remaining;
    for (const Probe &Each : Block.Probes) {
      ProbeLabel Label = ProbeLabel::unpack(Each.Label);
      if (Label.Kind == ProbeLabel::Block || !Functions.count(Each.Function))
        continue;
      Site From = {Each.Function, {Label.Number, Label.Tag}};
      if (Label.Kind == ProbeLabel::IndirectCall) {
        Remaining.try_emplace(From);
        for (const Call &Target : callAt(Block, Label.Detail))
          addCalls(From, Target.Callee, Target.Count);
      }
      const ProbeOrigin *Promoted = promotedTarget(Holder.Origins, Each);
      if (!Promoted)
        continue;
      FunctionName Target = {Promoted->Name, Promoted->Source};
      Tests &Own = Tested[{From, Target}];
      if (Label.Kind == ProbeLabel::Promotion) {
        addCalls(From, Target, Count);
        Ledgers[From].Seen += Count;
        --Own.Unmarked;
      } else {
        // The earlier guide tested for the commoner targets first. Only that
        // order is known, so the weights follow Zipf's law.
        Own.Weight = 1.0 / ++Remaining[From];
        ++Own.Unmarked;
      }
    }
    for (const Site &From : make_first_range(Remaining))
      Ledgers[From].Seen += Count;
  }
  for (const auto &[Promotion, Own] : Tested)
    if (Own.Unmarked > 0)
      Ledgers[Promotion.first].Lost.emplace(Promotion.second, Own.Weight);
}

void CallTargets::recoverLostPromotions() {
  for (const auto &[From, Calls] : Ledgers) {
    const auto &Blocks = Functions.at(From.first).Blocks;
    auto Around = Blocks.find(From.second.first);
    if (Around == Blocks.end())
      continue;
    // A scaled count is rounded, so less than half a call is none.
    double Unseen = Around->second.Count / Scale - Calls.Seen;
    if (Unseen < 0.5)
      continue;
    double Weights = sum_of(make_second_range(Calls.Lost), 0.0);
    for (const auto &[Target, Weight] : Calls.Lost)
      addCalls(From, Target, Unseen * Weight / Weights);
  }
}

} // namespace hotweave
