#include "profile/record/trace/Tally.h"
#include "profile/binary/AddressProfile.h"
#include "profile/support/Counts.h"
#include "profile/support/Failure.h"

using namespace llvm;

namespace hotweave {

void Tally::noteTime(const CodeMap &Map, uint64_t Address, double Weight) {
  for (const LoadedCode &Code : Map.Loaded)
    if (Address == 0 || Code.contains(Address)) {
      of(Code.File).Time += Weight;
      Kinds.note(Map.Loaded.front().File, Code.File,
                 Address == 0 ? 0 : Address - Code.Start + Code.FileOffset,
                 Weight);
      return;
    }
  if (Address != 0)
    TimeInNoFile += Weight;
}

void Tally::FileTally::addTo(RecordedFile &Result) const {
  Result.Time = Time;
  keepQuality(Result, judge());

  // The average is taken over edges, not sightings, or a few tight loops would
  // set the scale.
  double WeightSum = 0;
  for (const Entry &Next : make_second_range(Entries))
    WeightSum += (Next.Weights[0] + Next.Weights[1]) / Next.Sightings;

  constexpr AddressRecord::Kind RecordKinds[] = {
      AddressRecord::Branch, AddressRecord::Return, AddressRecord::Run};
  for (const auto &[Which, Found] : Entries) {
    double Weight = Found.Weights[0] + Found.Weights[1];
    uint64_t Count =
        std::max<uint64_t>(toCount(Weight * Entries.size() / WeightSum), 1);
    Result.Counts.add({RecordKinds[Which.What], Which.From, Which.To, Count});
  }
}

Quality Tally::FileTally::judge() const {
  std::vector<std::array<double, 2>> Halves;
  for (const auto &[Which, Found] : Entries)
    if (Which.What == TracedEdge::Jump)
      Halves.push_back(Found.Weights);
  return judgeHalves(Halves, Bursts.value());
}

static constexpr StringLiteral Refusal =
    "the memory of a process may not be read: it belongs to another user, has "
    "made itself non-dumpable or is protected by kernel.yama.ptrace_scope";

/// Explains why a named binary got no counts. Its own entry in the catalog is
/// left out of the comparison, since that exists even if it was never loaded.
static std::string whyNotTraced(const UnboundProfile &Recorded,
                                const FileCatalog &Catalog, size_t Place) {
  const Binary &File = *Catalog.Named[Place];
  if (Catalog.wasLoaded(Place))
    return "it was loaded, but hardly ran; record for longer, or under load";
  UnboundProfile Others;
  for (auto [Index, Ran] : enumerate(Recorded.Files)) {
    if (Index == Place)
      continue;
    if (Index < Catalog.Named.size() && Ran.is(File))
      return "it has the same code as '" + Ran.Path + "', which got its counts";
    if (Ran.is(File))
      return "'" + Ran.Path + "' has its build ID but other code";
    Others.Files.push_back({Ran.Path, Ran.BuildId, Ran.CodeHash, Ran.Time});
  }
  return whyNotRecorded(Others, File).value_or("");
}

Expected<RecordedBinary> Tally::finishNamed(const UnboundProfile &Recorded,
                                            const CodeMapReader &Maps,
                                            size_t Place) const {
  const FileCatalog &Catalog = Maps.Catalog;
  const Binary &File = *Catalog.Named[Place];
  const RecordedFile &Ran = Recorded.Files[Place];
  RecordedBinary Result;
  if (Error Cause = Ran.Counts.translate(File, Result.Counts).takeError())
    return Cause;
  if (Result.Counts.empty()) {
    bool WasRefused = Maps.WasRefused && !Catalog.wasLoaded(Place);
    return failure(
        "no burst reached '" + File.path() + "': " +
        (WasRefused ? Refusal.str() : whyNotTraced(Recorded, Catalog, Place)));
  }
  Result.Judged = Files[Place].judge();
  keepQuality(Result.Counts, Result.Judged);
  Kinds.keep(Recorded, Catalog.Named, File, TimeTally::usageOfChildren(),
             Result.Counts);
  Result.Share = Ran.Time == 0 ? 0 : Ran.Time / Recorded.totalTime();
  return Result;
}

void Tally::separateRuns() {
  for (EdgeCounts &Shard : Shards)
    for (const auto &[Which, Found] : std::exchange(Shard, EdgeCounts())) {
      auto Add = [&, File = Which.File, &Found = Found](
                     TracedEdge::Kind What, uint64_t From, uint64_t To) {
        Entry &Sum = of(File).Entries[{From, To, File, 0, What}];
        for (auto [Half, Weight] : zip_equal(Sum.Weights, Found.Weights))
          Half += Weight;
        Sum.Sightings += Found.Sightings;
      };
      if (Which.RunLength != 0)
        Add(TracedEdge::Run, Which.From - Which.RunLength, Which.From);
      if (Which.What == TracedEdge::Jump)
        Add(TracedEdge::Jump, Which.From, Which.To);
      else if (Which.What == TracedEdge::Return)
        Add(TracedEdge::Return, AddressProfile::Outside, Which.To);
    }
}

Recording Tally::finish(const CodeMapReader &Maps) {
  separateRuns();
  const FileCatalog &Catalog = Maps.Catalog;
  Recording Result;
  Result.Unbound = Catalog.Recorded;
  for (auto [Counts, Ran] : zip(Files, Result.Unbound.Files))
    Counts.addTo(Ran);
  if (TimeInNoFile != 0)
    Result.Unbound.Files.push_back({"[unknown code]", "", 0, TimeInNoFile});
  for (size_t Place = 0; Place < Catalog.Named.size(); ++Place)
    Result.Binaries.push_back(finishNamed(Result.Unbound, Maps, Place));
  if (Maps.WasRefused)
    Result.Warnings.push_back("some processes are left out, since " +
                              Refusal.str());
  return Result;
}

} // namespace hotweave
