#include "utils/hotweave/pipeline/ProgramTraining.h"
#include "layout/guide/GuideCounts.h"
#include "profile/ProfileSum.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "profile/support/Progress.h"
#include "utils/hotweave/link/Transaction.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

/// With a smaller share of the recording, a profile would be mostly noise, and
/// would mark as cold much that the program needs when it does run.
static constexpr double SmallestShare = 0.01;

/// A binary is normally recognised by its build ID, whichever copy runs and
/// however that is stripped. Exact counting instruments one path instead.
static bool isRecordedByPath(const LinkedFile &Link,
                             const TrainingSettings &Settings) {
  if (Link.Output == Link.Binary || !sys::fs::is_regular_file(Link.Output))
    return false;
  auto File = expectedToStdOptional(Binary::open(Link.Binary));
  return Settings.Mode == "exact" || (File && (*File)->buildId().empty());
}

static bool isStripped(const std::string &Path) {
  auto File = expectedToStdOptional(Binary::open(Path));
  return File && (*File)->isStripped();
}

/// Trains while each of \p Stripped has its symbols back.
static Error trainWithSymbols(const TrainingSettings &Settings,
                              MutableArrayRef<Trainee> Trainees,
                              ArrayRef<LinkedFile> Stripped) {
  if (Stripped.empty())
    return train(Settings, Trainees);
  Words Outputs;
  for (const LinkedFile &Link : Stripped)
    Outputs.push_back(Link.Output);
  return Transaction::borrow(Outputs, [&](int) {
    for (const LinkedFile &Link : Stripped)
      if (Error Cause = copyProgram(Link.Binary, Link.Output))
        return Cause;
    return train(Settings, Trainees);
  });
}

Expected<std::vector<Profile>>
ProgramTraining::recordAll(ArrayRef<Program *> Chosen) const {
  std::string Folder = Programs.workFolder() + "/recordings";
  if (Error Cause = emptyFolder(Folder))
    return Cause;
  std::vector<Trainee> Trainees;
  std::vector<size_t> Owners;
  std::vector<LinkedFile> Stripped;
  for (auto [Number, Each] : enumerate(Chosen)) {
    for (const LinkedFile &Link : Each->Links) {
      bool ByPath = isRecordedByPath(Link, Settings);
      if (ByPath && isStripped(Link.Output))
        Stripped.push_back(Link);
      Trainees.push_back({ByPath ? Link.Output : Link.Binary,
                          formatv("{0}/{1}.hwp", Folder, Owners.size())});
      Trainees.back().Title = Each->Title;
      Owners.push_back(Number);
    }
  }
  if (Error Cause = Programs.whileTraining(
          [&] { return trainWithSymbols(Settings, Trainees, Stripped); }))
    return Cause;

  std::vector<ProfileMerger> Sums(Chosen.size());
  for (auto [Each, Owner] : zip_equal(Trainees, Owners)) {
    if (!Each.Ran)
      continue;
    Expected<Profile> Bound = readBoundProfile(Each.Profile);
    if (!Bound)
      return Bound.takeError();
    Sums[Owner].add(std::move(*Bound));
  }
  std::vector<Profile> Recordings;
  Recordings.reserve(Sums.size());
  for (ProfileMerger &Sum : Sums)
    Recordings.push_back(Sum.finish().Sum);
  return Recordings;
}

static double countsIn(const Profile &Bound) {
  double Sum = 0;
  for (const FunctionProfile &Function : Bound.Functions)
    Sum += double(Function.branchCount()) + double(Function.sampleCount());
  return Sum;
}

/// Empties each recording that saw only code without probes, such as start-up
/// code or assembly. Its program could not be linked with it as a guide.
static Error dropUnusableGuides(MutableArrayRef<Profile> Recordings) {
  for (Profile &Each : Recordings)
    if (errorToBool(GuideCounts::from(Each).takeError()))
      Each = {};
  if (any_of(Recordings, [](auto &Each) { return !Each.Functions.empty(); }))
    return Error::success();
  return failure("the training reached no code that a guide can steer: it was "
                 "too short, or that code is not optimised by clang or has a "
                 "PGO profile. Give it more work, or leave out --guided");
}

Error ProgramTraining::record(Purpose Use) {
  bool IsFirst = !FirstSeconds;
  if (!IsFirst)
    reportNote("the first training took " + describeDuration(*FirstSeconds));
  std::vector<Program *> Chosen = Programs.programs();
  erase_if(Chosen, [&](const Program *Each) {
    return !Each->Obstacle.empty() || (!IsFirst && !Each->IsTrained);
  });

  auto Start = std::chrono::steady_clock::now();
  Expected<std::vector<Profile>> Recordings = recordAll(Chosen);
  if (!Recordings)
    return Recordings.takeError();
  std::chrono::duration<double> Time = std::chrono::steady_clock::now() - Start;
  FirstSeconds = Time.count();

  if (Use == Purpose::Guiding)
    if (Error Cause = dropUnusableGuides(*Recordings))
      return Cause;

  double Total = 0;
  for (const Profile &Recording : *Recordings)
    Total += countsIn(Recording);
  for (auto [Each, Recording] : zip_equal(Chosen, *Recordings)) {
    double Share = Total > 0 ? countsIn(Recording) / Total : 0;
    if (IsFirst)
      Each->RecordedShare = Share;
    Each->IsTrained = IsFirst ? Share >= SmallestShare : Share > 0;
    if (!Each->IsTrained)
      continue;
    const std::string &Path = Each->fileFor(Use);
    if (Error Cause = makeFolder(sys::path::parent_path(Path).str()))
      return Cause;
    if (Error Cause = writeBoundProfile(Path, std::move(Recording)))
      return Cause;
  }
  return Error::success();
}

} // namespace hotweave
