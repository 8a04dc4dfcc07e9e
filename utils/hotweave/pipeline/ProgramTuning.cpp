#include "utils/hotweave/pipeline/ProgramTuning.h"
#include "profile/support/Messages.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/tune/Obstacles.h"
#include "utils/hotweave/tune/RestOfTime.h"
#include "utils/hotweave/tune/Search.h"
#include "utils/hotweave/tune/TunedLink.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

static bool hasProfile(const Program &Each) {
  return Each.Obstacle.empty() && !Each.Links.empty() &&
         sys::fs::exists(Each.Files.Profile);
}

static bool isExecutable(const Program &Each) {
  auto File =
      expectedToStdOptional(LoadedFile::read(Each.Links.front().Binary));
  return File && File->IsExecutable;
}

static TunedLinkRecord recordOf(const Program &Each) {
  return TunedLinkRecord::read(Each.Links.front().Folder);
}

static Expected<LoadedFiles> loadedFilesOf(const Program &Each) {
  return LoadedFiles::read(Each.Links.front().Binary, recordOf(Each).Folders);
}

/// A profile that cannot be read has failed the link already.
static RestOfTime timeOf(const Program &Each) {
  return RestOfTime(expectedToStdOptional(readBoundProfile(Each.Files.Profile))
                        .value_or(Profile()));
}

/// Allocators take options from the environment, where whoever starts such a
/// program could set them.
static bool gainsRights(const LinkedFile &Link) {
  ErrorOr<sys::fs::perms> Mode = sys::fs::getPermissions(Link.Output);
  return Mode && (*Mode & (sys::fs::set_uid_on_exe | sys::fs::set_gid_on_exe));
}

namespace {

/// Remedies by the programs' names in the settings.
using Choices = std::map<std::string, Remedies>;

class Tuning : Trials {
public:
  Tuning(const PipelineRequest &Request, Maker &Programs)
      : Request(Request), Programs(Programs), Earlier(Programs.Remembered),
        Timing(Request.Measuring) {
    Timing.Against.clear();
    // On a shared machine, the usual rounds can miss a gain of a tenth.
    Timing.MostRounds = std::min(4 * Timing.Rounds, MaxRounds);
  }

  Error run(std::optional<Interval> &Gain);

private:
  Expected<Remedies> build(const Remedies &Wanted) override;
  Expected<Observation> observe() override;
  Expected<Interval> speedOver(const Remedies &Baseline) override;

  /// The earlier settings, with \p Changes.
  FolderSettings settingsWith(const Choices &Changes) const;
  Error buildWith(const Choices &Changes);
  Error tuneCurrent();
  Error confirm(std::optional<Interval> &Gain);

  const PipelineRequest &Request;
  Maker &Programs;
  const FolderSettings Earlier;
  MeasureSettings Timing;
  /// For the programs that have been tuned, and the one that is being tuned.
  Choices Chosen;
  Program Current;
};

} // namespace

FolderSettings Tuning::settingsWith(const Choices &Changes) const {
  FolderSettings Settings = Earlier;
  for (const auto &[Name, Wanted] : Changes)
    remember(Settings, Name, Wanted);
  return Settings;
}

Error Tuning::buildWith(const Choices &Changes) {
  Programs.Remembered = settingsWith(Changes);
  return Programs.make(Variant::Optimized);
}

Expected<Remedies> Tuning::build(const Remedies &Wanted) {
  Chosen[Current.NameInSettings] = Wanted;
  if (Error Cause = buildWith(Chosen))
    return Cause;
  return recordOf(Current).Applied;
}

Expected<Observation> Tuning::observe() {
  Words Binaries;
  for (const LinkedFile &Link : Current.Links)
    append_values(Binaries, Link.Binary, Link.Output);
  Observation Seen;
  if (Error Cause = Programs.whileTraining([&] {
        return hotweave::observe(Timing.Command, Binaries,
                                 Programs.workFolder())
            .moveInto(Seen);
      }))
    return Cause;
  return Seen;
}

Expected<Interval> Tuning::speedOver(const Remedies &Baseline) {
  Choices Others = Chosen;
  Others[Current.NameInSettings] = Baseline;
  Measurement Rounds(Timing, Programs.workFolder());
  return Programs.compareWith(settingsWith(Others), Rounds);
}

Error Tuning::tuneCurrent() {
  RestOfTime Time = timeOf(Current);
  outs() << Current.Title << ": "
         << (Time.isKnown() ? Time.describe()
                            : "its recording does not show where the time goes")
         << '\n';
  if (any_of(Current.Links, gainsRights)) {
    Chosen[Current.NameInSettings] = {};
    outs() << "  left alone: it is set-user-ID or set-group-ID\n";
    return Error::success();
  }
  // A recording of a tuned release no longer shows the time that was won back.
  SearchSettings Settings{Time.notRuledOut(), Timing.Pattern,
                          Request.MostMemoryGrowth};
  Settings.Candidates.merge(remediesFor(Earlier, Current.NameInSettings));
  if (Error Cause = build({}).takeError())
    return Cause;
  Expected<LoadedFiles> Untuned = loadedFilesOf(Current);
  if (!Untuned)
    return Untuned.takeError();
  auto Found = searchRemedies(*this, *Untuned, Settings);
  if (!Found)
    return Found.takeError();
  if (*Found)
    Chosen[Current.NameInSettings] = **Found;
  else
    Chosen.erase(Current.NameInSettings);
  return Error::success();
}

/// The winner of several trials has been chosen partly for its luck, so its
/// gain counts only if fresh rounds show it again.
Error Tuning::confirm(std::optional<Interval> &Gain) {
  Choices Untuned;
  for (const std::string &Name : make_first_range(Chosen))
    Untuned[Name] = {};
  if (Chosen == Untuned) {
    outs() << "No remedy is chosen.\n";
    return Error::success();
  }
  if (Error Cause = buildWith(Chosen))
    return Cause;
  Measurement Rounds(Timing, Programs.workFolder());
  Expected<Interval> Fresh =
      Programs.compareWith(settingsWith(Untuned), Rounds);
  bool Holds = Fresh && Fresh->Low > 1;
  outs() << "The remedies alone, in fresh rounds: "
         << (Fresh ? describeSpeedUp(*Fresh, Rounds.roundsRun(),
                                     "the untuned build")
                   : toString(Fresh.takeError()))
         << '\n';
  if (Holds) {
    Gain = *Fresh;
  } else {
    outs() << "So none is kept.\n";
    Chosen = Untuned;
  }
  return Error::success();
}

Error Tuning::run(std::optional<Interval> &Gain) {
  // Only a build shows which programs there are.
  if (Error Cause = buildWith({}))
    return Cause;
  std::vector<Program> Executables;
  for (const Program *Each : Programs.programs())
    if (hasProfile(*Each) && isExecutable(*Each))
      Executables.push_back(*Each);
  if (Executables.empty()) {
    outs() << "Nothing is tuned, since no executable has a profile.\n";
    return Error::success();
  }
  for (const Program &Each : Executables) {
    Current = Each;
    if (Error Cause = tuneCurrent())
      return Cause;
  }
  if (Error Cause = confirm(Gain))
    return Cause;
  Programs.Remembered = settingsWith(Chosen);
  return Error::success();
}

Error tunePrograms(const PipelineRequest &Request, Maker &Programs,
                   std::optional<Interval> &Gain) {
  return Tuning(Request, Programs).run(Gain);
}

/// Those that the recording suggests, and that are safe. An allocator is
/// worth installing.
static Remedies worthTrying(const Program &Each, const RestOfTime &Time) {
  Remedies Suggested = Time.suggested(), Worthwhile;
  if (Suggested.empty() || any_of(Each.Links, gainsRights))
    return {};
  if (auto Untuned = expectedToStdOptional(loadedFilesOf(Each)))
    for (Remedy Which : Suggested)
      if (std::string Why = obstacleTo(Which, {}, *Untuned);
          Why.empty() || Why == AllocatorIsMissing)
        Worthwhile.insert(Which);
  return Worthwhile;
}

void printRemedies(Maker &Programs, bool WasTuned) {
  for (const Program *Each : Programs.programs()) {
    if (!hasProfile(*Each) || !isExecutable(*Each))
      continue;
    RestOfTime Time = timeOf(*Each);
    outs().flush();
    if (!WasTuned && Time.isNotable())
      reportNote(
          formatv("{0}'s recorded time: {1}", Each->Title, Time.describe()));
    if (TunedLinkRecord Record = recordOf(*Each); !Record.Applied.empty())
      outs() << formatv("{0} is tuned with {1}\n", Each->Title,
                        Record.describe());
    else if (Remedies Worthwhile =
                 WasTuned ? Remedies() : worthTrying(*Each, Time);
             !Worthwhile.empty())
      reportNote(formatv("For {0}, --tune can try {1}", Each->Title,
                         describeSuggestions(Worthwhile)));
  }
}

json::Value tuningJson(const Program &Each) {
  if (!hasProfile(Each) || !isExecutable(Each))
    return nullptr;
  RestOfTime Time = timeOf(Each);
  TunedLinkRecord Record = recordOf(Each);
  Remedies Suggested =
      Record.Applied.empty() ? worthTrying(Each, Time) : Remedies();
  return json::Object{
      {"time", Time.toJson()},
      {"suggested", json::Array(map_range(Suggested, nameOf))},
      {"remedies", json::Array(map_range(Record.Applied, nameOf))},
      {"added_libraries",
       json::Array(map_range(Record.AddedLibraries, jsonText))},
      {"dropped_libraries",
       json::Array(map_range(Record.DroppedLibraries, jsonText))}};
}

} // namespace hotweave
