#include "utils/hotweave/profiles/fleet/Fleet.h"
#include "profile/ProfileSum.h"
#include "profile/binding/Binder.h"
#include "profile/formats/perf/AddressInput.h"
#include "profile/record/Quality.h"
#include "profile/support/Counts.h"
#include "profile/support/Messages.h"
#include "profile/support/Sorting.h"
#include "utils/hotweave/profiles/Reporter.h"
#include "utils/hotweave/profiles/fleet/RecordingFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/ThreadPool.h"

using namespace llvm;

namespace hotweave {

/// A profile remembers the quality of this many recordings one by one.
static constexpr size_t MostSummaries = 256;

/// One thread adds up all that the others parse, so more would only wait.
static constexpr unsigned MostThreads = 8;

/// Replaces \p Summaries by one that has the quality of their sum.
static void condense(std::vector<RecordingSummary> &Summaries) {
  Profile Holder;
  Holder.Recordings = std::exchange(Summaries, {});
  Quality Judged = judgeProfile(Holder);
  RecordingSummary All = {toCount(Judged.Bursts),
                          toCount(Judged.Coverage * RecordingSummary::Whole),
                          toCount(Judged.Agreement * RecordingSummary::Whole)};
  for (const RecordingSummary &Each : Holder.Recordings)
    addCount(All.Counts, SaturatingMultiply(Each.Counts, Each.Weight));
  Summaries = {All};
}

/// Older releases of perf pad an ID of 8 or 16 bytes with zeros, to 20 bytes.
static StringRef withoutPadding(StringRef Id) {
  for (size_t Digits : {16, 32})
    if (Id.size() == 40 && Id.drop_front(Digits).ltrim('0').empty())
      return Id.take_front(Digits);
  return Id;
}

size_t Fleet::positionOf(const RecordedFile &Ran) {
  bool HasId = Ran.BuildId.size() >= 4 && all_of(Ran.BuildId, isHexDigit);
  StringRef Id = HasId ? withoutPadding(Ran.BuildId) : "";
  auto [Slot, IsNew] =
      Positions.try_emplace(HasId ? Id.str() : "at " + Ran.Path, Builds.size());
  if (IsNew) {
    Builds.push_back({Id.str(), {"", Ran.Path}});
    std::deque<RecordedFile> &Files = Sums.emplace_back().Counts.Files;
    for (bool ByFileOffset : {false, true}) {
      Files.push_back({Ran.Path, Id.str()});
      Files.back().ByFileOffset = ByFileOffset;
    }
  }
  return Slot->second;
}

Error Fleet::add(const UnboundProfile &Recorded, uint64_t Weight,
                 FleetRecording &Entry) {
  std::vector<std::pair<const RecordedFile *, size_t>> Parts;
  for (const RecordedFile &Ran : Recorded.Files)
    if (!Ran.Counts.empty())
      Parts.emplace_back(&Ran, positionOf(Ran));
  Words Events = Recorded.Events;
  sortDistinct(Events);
  for (size_t Position : make_second_range(Parts))
    if (const Words &Earlier = Sums[Position].Counts.Events;
        !Events.empty() && !Earlier.empty() && Events != Earlier &&
        !Builds[Position].Id.empty())
      return failure(Entry.Path + ": it has samples of " + join(Events, ", ") +
                     ", but earlier recordings have " + join(Earlier, ", "));

  std::vector<size_t> List;
  double TotalTime = std::max(Recorded.totalTime(), 1.0);
  for (auto [Ran, Position] : Parts) {
    List.push_back(Position);
    Builds[Position].Time += Ran->Time / TotalTime;
    if (Builds[Position].Id.empty())
      continue;
    Sum &Into = Sums[Position];
    if (!Events.empty())
      Into.Counts.Events = Events;
    RecordingSummary Summary = Ran->Summary;
    for (AddressRecord Record : Ran->Counts.records()) {
      addCount(Summary.Counts, Record.Count);
      Record.Count = SaturatingMultiply(Record.Count, Weight);
      Into.Counts.Files[Ran->ByFileOffset].Counts.add(Record);
    }
    if (Summary.Bursts != 0)
      addRecordings(Into.Summaries, Summary, Weight);
    if (Into.Summaries.size() > MostSummaries)
      condense(Into.Summaries);
  }
  sortDistinct(List);
  Entry.Builds = &*BuildLists.insert(std::move(List)).first;
  return Error::success();
}

namespace {

/// A file that one of the threads is reading.
struct Reading {
  explicit Reading(const MergeInput &Input)
      : Damage(Input.Path, /*MessageLimit=*/3) {}

  DamageLog Damage;
  UnboundProfile Recorded;
  std::string Fault;
  std::shared_future<void> Done;
};

} // namespace

static bool holdsOnlyFolders(const std::string &Path) {
  std::error_code Cause;
  sys::fs::recursive_directory_iterator Entry(Path, Cause,
                                              /*follow_symlinks=*/false),
      End;
  while (!Cause && Entry != End &&
         Entry->type() == sys::fs::file_type::directory_file)
    Entry.increment(Cause);
  return !Cause && Entry == End;
}

/// Having no recording is no error, since a release can do without new ones.
static Expected<std::vector<MergeInput>> filesIn(ArrayRef<MergeInput> Named) {
  std::vector<MergeInput> Filled;
  for (const MergeInput &Input : Named) {
    if (Input.Path != "-" && !sys::fs::exists(Input.Path))
      return failure(Input.Path + ": no such file or folder of recordings");
    if (!holdsOnlyFolders(Input.Path))
      Filled.push_back(Input);
  }
  return Filled.empty() ? Filled : listInputs(Filled);
}

Error Fleet::read(ArrayRef<MergeInput> Named, unsigned Jobs) {
  Expected<std::vector<MergeInput>> Inputs = filesIn(Named);
  if (!Inputs)
    return Inputs.takeError();
  Recordings.reserve(Inputs->size());
  unsigned Threads =
      std::min(hardware_concurrency(Jobs).compute_thread_count(), MostThreads);
  // Files are added in their order, so the result is the same on any schedule.
  std::deque<Reading> Pending;
  DefaultThreadPool Pool(hardware_concurrency(Threads));
  size_t Started = 0;
  for (MergeInput &Input : *Inputs) {
    for (; Started < Inputs->size() && Pending.size() <= Threads; ++Started) {
      const MergeInput &Later = (*Inputs)[Started];
      Reading &Next = Pending.emplace_back(Later);
      Next.Done = Pool.async([&Next, &Later] {
        if (Error Cause = readRecordingFile(Later.Path, Next.Damage)
                              .moveInto(Next.Recorded))
          Next.Fault = toString(std::move(Cause));
      });
    }
    Reading &Oldest = Pending.front();
    Oldest.Done.get();
    FleetRecording &Entry = Recordings.emplace_back(
        FleetRecording{std::move(Input.Path), Oldest.Fault});
    if (Entry.Fault.empty()) {
      for_each(Oldest.Damage.messages(), reportWarning);
      Entry.Fault = toString(add(Oldest.Recorded, Input.Weight, Entry));
    }
    Pending.pop_front();
  }
  return Error::success();
}

Error Fleet::bind(RecordedBuild &Build, const Sum &Recorded,
                  BuildFinder &Finder) {
  if (Build.Id.empty())
    return failure("the recording has no build ID for it");
  Expected<FoundBuild> Found = Finder.find(Build.Id);
  if (!Found)
    return Found.takeError();
  const Binary &File = *Found->File;
  Build.Identity.Label = Found->Label;
  Build.Identity.Functions = sourceFunctionsOf(File);

  RawProfile Raw;
  DamageLog Doubts("build " + Build.Id);
  Expected<CodeFit> Fit = symbolize(Recorded.Counts, File, Raw);
  if (Error Cause = Fit ? checkFit(*Fit, File, Doubts) : Fit.takeError())
    return Cause;
  for_each(Doubts.messages(), reportWarning);
  Raw.Recordings = Recorded.Summaries;
  Expected<Binding> Result = bindProfile(Raw, File);
  if (!Result)
    return Result.takeError();
  if (!Result->Shortfall.empty())
    reportWarning("binding to " + Build.Identity.name() + ": " +
                  Result->Shortfall);
  Build.Bound = std::move(Result->Bound);
  return Error::success();
}

void Fleet::bind(BuildFinder &Finder) {
  for (RecordedBuild &Build : Builds) {
    Build.Problem = toString(bind(Build, Sums.front(), Finder));
    Sums.pop_front();
  }
}

Profile sumOf(ArrayRef<RecordedBuild *> Builds) {
  ProfileMerger Merger;
  for (const RecordedBuild *Each : Builds)
    Merger.add(*Each->Bound);
  return Merger.finish().Sum;
}

} // namespace hotweave
