#include "utils/hotweave/train/Training.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/train/Session.h"
#include "utils/hotweave/train/TrainingRun.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {
namespace {

/// If there are several binaries, the training is not repeated for one that
/// takes a smaller share of the time than this.
constexpr double LeastShareToRepeatFor = 0.01;

class Training {
public:
  Training(const TrainingSettings &Settings, MutableArrayRef<Trainee> Trainees)
      : Settings(Settings), Trainees(Trainees), Sums(Trainees.size()) {}

  Error open();
  Error runUntilEnough();
  Error writeProfiles();

private:
  Error runOnce();
  Quality judge(size_t Number) const {
    return judgeProfile(Sums[Number].Counts);
  }
  /// The first binary that would gain from another run.
  std::optional<size_t> findWanting() const;
  Error writeProfile(size_t Number);

  const TrainingSettings &Settings;
  MutableArrayRef<Trainee> Trainees;
  RecorderSettings Recorder;
  std::vector<std::unique_ptr<Binary>> Files;
  /// Over all runs so far.
  std::vector<TrainingResult> Sums;
  unsigned Runs = 0;
};

} // namespace

Error Training::open() {
  if (Error Cause = parseMode(Settings.Mode).moveInto(Recorder.Mode))
    return Cause;
  for (const Trainee &Each : Trainees)
    if (Error Cause = Binary::open(Each.Binary).moveInto(Files.emplace_back()))
      return Cause;
  return Error::success();
}

Error Training::runOnce() {
  std::vector<const Binary *> List;
  append_range(List, make_pointer_range(make_pointee_range(Files)));
  Recorder.Trace = Runs ? TraceSettings::forRepetition() : TraceSettings();
  auto Results = recordTrainingRun(Settings.Command, List, Recorder);
  if (!Results)
    return Results.takeError();
  ++Runs;
  for (auto [Sum, Result] : zip_equal(Sums, *Results)) {
    Sum.Counts.add(Result.Counts);
    Sum.Share += Result.Share;
    // Exact counts leave nothing to gain from a second run.
    Sum.Counted = std::move(Result.Counted);
    Sum.Problem = Result.Problem;
  }
  return Error::success();
}

std::optional<size_t> Training::findWanting() const {
  for (auto [Number, Sum] : enumerate(Sums)) {
    bool Matters =
        Sums.size() == 1 || Sum.Share / Runs >= LeastShareToRepeatFor;
    if (Matters && !Sum.Counts.empty() && judge(Number).wouldGainFromMore())
      return Number;
  }
  return std::nullopt;
}

Error Training::runUntilEnough() {
  auto Deadline = Clock::now() + std::chrono::minutes(Settings.MostMinutes);
  for (;;) {
    if (Error Cause = runOnce())
      return Cause;
    std::optional<size_t> Wanting = findWanting();
    if (!Wanting)
      return Error::success();
    const std::string &Name = Trainees[*Wanting].name();
    std::string &Warning = Trainees[*Wanting].Warning;
    if (!Settings.Repeats)
      Warning = "training was too short for " + Name +
                "; --repeat-training runs it until more would add little";
    else if (Runs == Settings.MostRuns || Clock::now() >= Deadline)
      Warning = formatv("training is still too short for {0} at the limit of "
                        "{1} runs or {2} minutes; give it more work",
                        Name, Settings.MostRuns, Settings.MostMinutes);
    if (!Warning.empty())
      return Error::success();
    Quality SoFar = judge(*Wanting);
    reportNote(formatv("training again, run {0} of at most {1}: {2:P1} of {3} "
                       "is covered, and two halves agree on {4:P0}",
                       Runs + 1, Settings.MostRuns, SoFar.Coverage, Name,
                       SoFar.Agreement));
  }
}

Error Training::writeProfile(size_t Number) {
  Trainee &Each = Trainees[Number];
  Each.Share = Sums[Number].Share / Runs;
  Each.Problem = Sums[Number].Problem;
  if (std::optional<Profile> &Counted = Sums[Number].Counted) {
    Each.Ran = true;
    reportNote(Each.name() + ": " + describeCounted(*Counted));
    return writeBoundProfile(Each.Profile, std::move(*Counted));
  }
  const RawProfile &Counts = Sums[Number].Counts;
  if (Counts.empty())
    return Error::success();
  Expected<Profile> Bound = bindAndReport(Counts, *Files[Number]);
  if (!Bound) {
    Each.Problem = toString(Bound.takeError());
    return Error::success();
  }
  Each.Ran = true;
  reportNote(Each.name() + ": " + describe(Counts, judge(Number)));
  return writeBoundProfile(Each.Profile, std::move(*Bound));
}

Error Training::writeProfiles() {
  for (size_t Number = 0; Number < Trainees.size(); ++Number)
    if (Error Cause = writeProfile(Number))
      return Cause;
  return Error::success();
}

Error train(const TrainingSettings &Settings,
            MutableArrayRef<Trainee> Trainees) {
  // A recorder would take an empty list to mean all binaries.
  if (Trainees.empty())
    return failure("there is no program to train");
  Training Work(Settings, Trainees);
  if (Error Cause = Work.open())
    return Cause;
  if (Error Cause = Work.runUntilEnough())
    return Cause;
  return Work.writeProfiles();
}

} // namespace hotweave
