#include "profile/record/trace/Tally.h"
#include "profile/binary/AddressProfile.h"
#include "profile/support/Counts.h"
#include "profile/support/Failure.h"

using namespace llvm;

namespace hotweave {

Expected<RecordedBinary> Tally::finish(const Binary &File) const {
  // Each edge has one vote, or a few tight loops would set the scale.
  double WeightSum = 0, Seen = 0;
  for (const Entry &Next : Storage) {
    if (Next.Sightings == 0)
      continue;
    WeightSum += (Next.Weights[0] + Next.Weights[1]) / Next.Sightings;
    ++Seen;
  }

  AddressProfile Counts(File);
  std::vector<std::array<double, 2>> Halves;
  for (Kind What : {Jump, Return, Run}) {
    for (const auto &[Ends, Found] : Entries[What]) {
      if (Found->Sightings == 0)
        continue;
      uint64_t From = Ends.first - KeyShift, To = Ends.second - KeyShift;
      double Weight = Found->Weights[0] + Found->Weights[1];
      uint64_t Count =
          std::max<uint64_t>(toCount(Weight * Seen / WeightSum), 1);
      if (What == Jump) {
        Counts.addBranch(From, To, Count);
        Halves.push_back(Found->Weights);
      } else if (What == Return) {
        Counts.addReturn(From, To, Count);
      } else {
        Counts.addRun(From, To, Count);
      }
    }
  }

  RecordedBinary Result;
  if (Error Cause = Counts.translate(Result.Counts).takeError())
    return Cause;
  if (Result.Counts.empty())
    return failure("no burst reached '" + File.path() +
                   "': no process ran this build of it, or only very briefly");
  Result.Judged = judgeHalves(Halves, Bursts.value());
  keepQuality(Result.Counts, Result.Judged);
  return Result;
}

} // namespace hotweave
