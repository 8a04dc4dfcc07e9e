#include "utils/hotweave/pipeline/ProgramTraining.h"
#include "layout/guide/GuideCounts.h"
#include "profile/ProfileSum.h"
#include "profile/record/Modes.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "profile/support/Progress.h"
#include "utils/hotweave/link/Transaction.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace hotweave {

/// With a smaller share of the recording, a profile would be mostly noise, and
/// would mark as cold much that the program needs when it does run.
static constexpr double SmallestShare = 0.01;

/// A recording with fewer independent bursts is likely to miss whole parts of
/// its program.
static constexpr double FewestBursts = 20;

/// A binary is normally recognised by its build ID or its counters, whichever
/// copy runs and however that is stripped.
static bool isRecordedByPath(const LinkedFile &Link) {
  if (Link.Output == Link.Binary || !sys::fs::is_regular_file(Link.Output))
    return false;
  auto File = expectedToStdOptional(Binary::open(Link.Binary));
  return File && (*File)->buildId().empty();
}

static bool isForAnotherProcessor(const LinkedFile &Link) {
  auto File = expectedToStdOptional(Binary::open(Link.Binary));
  return File && (*File)->object().getArch() !=
                     Triple(sys::getProcessTriple()).getArch();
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

Error ProgramTraining::recordAll(Run &Result) const {
  std::string Folder = Programs.workFolder() + "/recordings";
  if (Error Cause = emptyFolder(Folder))
    return Cause;
  std::vector<Trainee> Trainees;
  std::vector<size_t> Owners;
  std::vector<LinkedFile> Stripped;
  for (auto [Number, Each] : enumerate(Result.Chosen)) {
    for (const LinkedFile &Link : Each->Links) {
      bool ByPath = !counts() && isRecordedByPath(Link);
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

  std::vector<ProfileMerger> Sums(Result.Chosen.size());
  for (auto [Each, Owner] : zip_equal(Trainees, Owners)) {
    if (!Each.Warning.empty())
      Result.Warnings.push_back(Each.Warning);
    if (!Each.Ran)
      continue;
    Expected<Profile> Bound = readBoundProfile(Each.Profile);
    if (!Bound)
      return Bound.takeError();
    Sums[Owner].add(std::move(*Bound));
  }
  for (ProfileMerger &Sum : Sums)
    Result.Recordings.push_back(Sum.finish().Sum);
  if (none_of(Trainees, [](const Trainee &Each) { return Each.Ran; }))
    Result.Failure = join(map_range(Trainees,
                                    [](const Trainee &Each) {
                                      return "training failed: " + Each.Problem;
                                    }),
                          "\n");
  return Error::success();
}

static double countsIn(const Profile &Bound) {
  double Sum = 0;
  for (const FunctionProfile &Function : Bound.Functions)
    Sum += double(Function.branchCount()) + double(Function.sampleCount());
  return Sum;
}

static std::vector<double> sharesOf(ArrayRef<Profile> Recordings) {
  std::vector<double> Shares;
  append_range(Shares, map_range(Recordings, countsIn));
  double Total = std::max(sum_of(Shares), 1.0);
  for (double &Share : Shares)
    Share /= Total;
  return Shares;
}

/// Empties each recording that saw only code without probes, such as start-up
/// code or assembly. Its program could not be linked with it as a guide.
/// Returns false if none is left.
static bool dropUnusableGuides(MutableArrayRef<Profile> Recordings) {
  for (Profile &Each : Recordings)
    if (errorToBool(GuideCounts::from(Each).takeError()))
      Each = {};
  return any_of(Recordings, [](auto &Each) { return !Each.Functions.empty(); });
}

void ProgramTraining::turnToCounting(const Twine &Reason) {
  reportNote("training a counting build, since " + Reason);
  Settings.Mode = "exact";
}

Error ProgramTraining::makeCounting() {
  if (isCounting(InPlace))
    return Error::success();
  InPlace =
      InPlace == Variant::Guided ? Variant::GuidedCounting : Variant::Counting;
  return Programs.make(InPlace);
}

Error ProgramTraining::prepare(Variant Wanted, bool OnlyForTraining) {
  InPlace = Wanted;
  if (Settings.Command.empty())
    return Programs.make(Wanted);
  // The advice in parentheses is for those who want a trace.
  if (mayTurnToCounting())
    if (Error Cause = checkBranchRecording())
      turnToCounting(StringRef(toString(std::move(Cause))).split(" (").first);
  if (counts() && OnlyForTraining)
    return makeCounting();
  if (Error Cause = Programs.make(Wanted))
    return Cause;
  for (const Program *Each : Programs.programs())
    if (mayTurnToCounting() && any_of(Each->Links, isForAnotherProcessor))
      turnToCounting(Each->Title + " is for another processor");
  return Error::success();
}

Expected<ProgramTraining::Run> ProgramTraining::runOnce(Purpose Use) {
  if (Error Cause = counts() ? makeCounting() : Error::success())
    return Cause;
  Run Result{Programs.programs()};
  erase_if(Result.Chosen, [&](const Program *Each) {
    return !Each->Obstacle.empty() || (FirstSeconds && !Each->IsTrained);
  });
  auto Start = Clock::now();
  if (Error Cause = recordAll(Result))
    return Cause;
  LastSeconds = Seconds(Clock::now() - Start).count();
  if (Result.Failure.empty() && Use == Purpose::Guiding &&
      !dropUnusableGuides(Result.Recordings))
    Result.Failure =
        "the training reached no code that a guide can steer: it was too "
        "short, or that code is not optimised by clang or has a PGO profile. "
        "Give it more work, or leave out --guided";
  return Result;
}

/// Empty if the recordings will do.
std::string ProgramTraining::whyTooThin(const Run &Done) const {
  if (!Done.Failure.empty())
    return "nothing of use was recorded";
  for (auto [Each, Recording, Share] :
       zip_equal(Done.Chosen, Done.Recordings, sharesOf(Done.Recordings))) {
    if (!FirstSeconds && Share < SmallestShare)
      continue;
    if (none_of(Recording.Functions,
                std::mem_fn(&FunctionProfile::branchCount)))
      return "no branch of " + Each->Title + " was recorded";
    if (double Bursts = judgeProfile(Recording).Bursts; Bursts < FewestBursts)
      return formatv("the recording of {0} is too thin, at {1:F0} bursts",
                     Each->Title, Bursts);
  }
  return "";
}

Error ProgramTraining::record(Purpose Use) {
  if (FirstSeconds)
    reportNote("the first training took " + describeDuration(*FirstSeconds));
  Expected<Run> Done = runOnce(Use);
  if (Done && mayTurnToCounting())
    if (std::string Reason = whyTooThin(*Done); !Reason.empty()) {
      std::string TraceFailure = Done->Failure;
      turnToCounting(Reason);
      Done = runOnce(Use);
      // The trace saw where the time went, so its reason says more.
      if (Done && !Done->Failure.empty() && !TraceFailure.empty())
        Done->Failure = TraceFailure + "\n" + Done->Failure;
    }
  if (!Done)
    return Done.takeError();
  if (!Done->Failure.empty())
    return failure(Done->Failure);
  for_each(Done->Warnings, reportWarning);
  return keep(*Done, Use);
}

Error ProgramTraining::keep(Run &Done, Purpose Use) {
  bool IsFirst = !std::exchange(FirstSeconds, LastSeconds);
  for (auto [Each, Recording, Share] :
       zip_equal(Done.Chosen, Done.Recordings, sharesOf(Done.Recordings))) {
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
