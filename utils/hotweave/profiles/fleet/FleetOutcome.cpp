#include "utils/hotweave/profiles/fleet/FleetOutcome.h"
#include "profile/support/Messages.h"
#include "profile/support/Sorting.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/profiles/Reporter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace hotweave {

static constexpr size_t MostUsedShown = 20, MostProblemsShown = 100;

namespace {

struct Usage {
  /// The programs whose profiles have its counts.
  Words Programs;
  /// Each begins with the recording's name.
  Words Problems;
};

} // namespace

static Usage usageOf(const FleetRecording &Entry, const Fleet &Recorded) {
  if (!Entry.Fault.empty())
    return {{}, {Entry.Fault}};
  Usage Result;
  auto AddProblem = [&](const RecordedBuild &Build) {
    Result.Problems.push_back(Entry.Path + ": " + Build.Identity.Path + ": " +
                              Build.Problem);
  };
  const RecordedBuild *Busiest = nullptr;
  for (size_t Position : *Entry.Builds) {
    const RecordedBuild &Build = Recorded.Builds[Position];
    if (!Busiest || Build.Time > Busiest->Time)
      Busiest = &Build;
    // Nobody expects a profile of the system's libraries, so only the user's
    // own programs are mentioned.
    if (Build.Problem.empty())
      Result.Programs.push_back(Build.Program);
    else if (!Build.Program.empty())
      AddProblem(Build);
  }
  sortDistinct(Result.Programs);
  if (!Busiest)
    Result.Problems = {Entry.Path + ": no process was seen running; record for "
                                    "longer, or under load"};
  else if (Result.Programs.empty() && Result.Problems.empty())
    AddProblem(*Busiest);
  return Result;
}

void reportOutcome(const Fleet &Recorded) {
  size_t Used = 0;
  // Files that cannot be read are counted apart, so that a thousand recordings
  // of an unknown build do not hide a damaged one.
  std::array<size_t, 2> Problems = {};
  for (const FleetRecording &Entry : Recorded.Recordings) {
    Usage Result = usageOf(Entry, Recorded);
    bool IsUsed = !Result.Programs.empty();
    if (IsUsed && ++Used <= MostUsedShown)
      reportNote(Entry.Path + ": used for " + join(Result.Programs, ", "));
    for (const std::string &Problem : Result.Problems)
      if (++Problems[Entry.Fault.empty()] <= MostProblemsShown)
        reportWarning(Problem + (IsUsed ? "; that part is passed over"
                                        : "; passed over"));
  }
  for (size_t Count : Problems)
    if (Count > MostProblemsShown)
      reportWarning("and " +
                    countOf(Count - MostProblemsShown, "more such warning"));
  std::string Total = "used " + utostr(Used) + " of " +
                      countOf(Recorded.Recordings.size(), "recording");
  (Used == 0 ? reportWarning : reportNote)(Total);
}

void writeOutcome(const Fleet &Recorded, json::OStream &Json) {
  for (const FleetRecording &Entry : Recorded.Recordings) {
    Usage Result = usageOf(Entry, Recorded);
    Json.value(json::Object{
        {"file", jsonText(Entry.Path)},
        {"used_for", json::Array(map_range(Result.Programs, jsonText))},
        {"problems", json::Array(map_range(Result.Problems, jsonText))}});
  }
}

} // namespace hotweave
