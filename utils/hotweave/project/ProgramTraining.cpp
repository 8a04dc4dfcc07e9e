#include "utils/hotweave/project/ProgramTraining.h"
#include "profile/ProfileSum.h"
#include "profile/support/Messages.h"
#include "utils/hotweave/measure/Measure.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

/// A binary is known by its build ID, whichever copy runs and however that is
/// stripped. But exact counts replace one path by an instrumented file.
static bool goesByPath(const BuiltLink &Built, bool IsExact) {
  return IsExact || buildIdOf(Built.Link.binary()).empty();
}

static Expected<Words> filesToRecord(const BuiltLink &Built, bool IsExact) {
  if (!goesByPath(Built, IsExact))
    return Words{Built.Link.binary()};
  Words Files;
  for (const Copy &Each : Built.Copies) {
    if (Each.Type != Copy::Runnable)
      continue;
    if (!Each.Treatment.empty())
      if (Error Cause = copyProgram(Built.Link.binary(), Each.Path))
        return Cause;
    Files.push_back(Each.Path);
  }
  return Files;
}

static Error stripAgain(const BuildState &State, const BuiltLink &Built) {
  for (const Copy &Each : Built.Copies)
    if (Each.Type == Copy::Runnable && !Each.Treatment.empty())
      if (Error Cause = Each.derive(State, Built.Link.binary(), Each.Path))
        return Cause;
  return Error::success();
}

static std::map<std::string, std::string> buildIdsOf(const BuildState &State) {
  std::map<std::string, std::string> ByFolder;
  for (const RememberedLink &Link : RememberedLink::readAll(State))
    ByFolder[Link.folder()] = buildIdOf(Link.binary());
  return ByFolder;
}

/// A training command such as `make check` may link too.
static void takeInNewLinks(const BuildState &State,
                           const std::map<std::string, std::string> &Before,
                           ArrayRef<BuiltProgram *> Programs) {
  Words Unrecorded;
  for (const RememberedLink &Link : RememberedLink::readAll(State)) {
    auto Known = Before.find(Link.folder());
    if (Known == Before.end() || Known->second != buildIdOf(Link.binary()))
      Unrecorded.push_back(relativeTo(State.Root, Link.output()).str());
    for (BuiltProgram *Program : Programs)
      for (BuiltLink &Built : Program->Links)
        if (Built.Link.folder() == Link.folder())
          Built.Link = Link;
  }
  if (!Unrecorded.empty())
    reportNote(formatv(
        "the training command linked {0}{1}; only what the build command links "
        "is recorded",
        Unrecorded.front(),
        Unrecorded.size() > 1
            ? " and " + utostr(Unrecorded.size() - 1) + " more"
            : ""));
}

static double countsIn(const Profile &Bound) {
  double Sum = 0;
  for (const FunctionProfile &Function : Bound.Functions)
    Sum += double(Function.branchCount()) + double(Function.sampleCount());
  return Sum;
}

static Expected<std::vector<ProgramRecording>>
sumByProgram(ArrayRef<Trainee> Trainees, ArrayRef<size_t> Owners,
             size_t Programs) {
  std::vector<ProfileMerger> Sums(Programs);
  for (auto [Each, Owner] : zip_equal(Trainees, Owners)) {
    if (!Each.Ran)
      continue;
    Expected<Profile> Bound = readBoundProfile(Each.Profile);
    if (!Bound)
      return Bound.takeError();
    Sums[Owner].add(std::move(*Bound));
  }
  std::vector<ProgramRecording> Recordings;
  double Total = 0;
  for (ProfileMerger &Sum : Sums) {
    Recordings.push_back({Sum.finish().Sum});
    Total += countsIn(Recordings.back().Counts);
  }
  for (ProgramRecording &Each : Recordings)
    Each.Share = Total > 0 ? countsIn(Each.Counts) / Total : 0;
  return Recordings;
}

Expected<std::vector<ProgramRecording>>
trainPrograms(const BuildState &State, const TrainingSettings &Settings,
              ArrayRef<BuiltProgram *> Programs) {
  std::string Folder = State.Folder + "/recorded";
  if (Error Cause = emptyFolder(Folder))
    return Cause;
  bool IsExact = Settings.Mode == "exact";
  std::vector<Trainee> Trainees;
  std::vector<size_t> Owners;
  for (auto [Number, Program] : enumerate(Programs)) {
    for (const BuiltLink &Built : Program->Links) {
      Expected<Words> Files = filesToRecord(Built, IsExact);
      if (!Files)
        return Files.takeError();
      for (const std::string &File : *Files) {
        Trainees.push_back(
            {File, formatv("{0}/{1}.hwp", Folder, Owners.size())});
        Trainees.back().Title = Program->Title;
        Owners.push_back(Number);
      }
    }
  }

  std::map<std::string, std::string> Before = buildIdsOf(State);
  Error Failed = train(Settings, Trainees);
  takeInNewLinks(State, Before, Programs);
  if (Failed)
    return Failed;
  for (const BuiltProgram *Program : Programs)
    for (const BuiltLink &Built : Program->Links)
      if (goesByPath(Built, IsExact))
        if (Error Cause = stripAgain(State, Built))
          return Cause;
  return sumByProgram(Trainees, Owners, Programs.size());
}

} // namespace hotweave
