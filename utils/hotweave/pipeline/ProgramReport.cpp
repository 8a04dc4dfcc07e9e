#include "utils/hotweave/pipeline/ProgramReport.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/link/OutputChecks.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

Error ProgramReport::checkPlace() const {
  if (!Request.reports())
    return Error::success();
  const std::string &Path = Request.ReportPath;
  if (Error Cause = checkPlaceFor({"the report", Path}, Programs.workFolder()))
    return Cause;
  // The next build would take the page for a profile.
  if (StringRef(Path).ends_with(".hwp"))
    return failure("the report cannot have a profile's name, " + Path);
  uint64_t Size = 0;
  if (!sys::fs::file_size(Path, Size) && Size != 0 && !isPage(Path))
    return failure("the report would replace " + Path +
                   ", which is not an earlier report");
  return Error::success();
}

static bool isFollowing(const Program &Each) {
  return Each.isOptimized() && !Each.Links.empty();
}

Error ProgramReport::keepPlainBuild() {
  if (!Request.reports())
    return Error::success();
  if (Error Cause = emptyFolder(plainFolder()))
    return Cause;
  for (auto [Number, Each] : enumerate(Programs.programs())) {
    if (!isFollowing(*Each))
      continue;
    std::string Copy = formatv("{0}/plain-{1}", plainFolder(), Number);
    if (Error Cause = copyProgram(Each->Links.front().Binary, Copy))
      return Cause;
    PlainCopies[Each->Title] = Copy;
  }
  return Error::success();
}

static std::string resultOf(const Program &Each) {
  if (!Each.Obstacle.empty())
    return "left alone: " + Each.Obstacle;
  if (!Each.Totals)
    return "left alone: " +
           (Each.WhyUntrained.empty() ? "hardly ran" : Each.WhyUntrained);
  std::string Result =
      formatv("{0:p1} applied", (*Each.Totals)[Verdict::Applied].Share);
  if (const Total &Stale = (*Each.Totals)[Verdict::Stale]; Stale.Functions)
    Result += formatv(", {0:p1} stale", Stale.Share);
  return Result + (sys::fs::exists(Each.Files.Guide) ? ", with a guide" : "");
}

ReportedProgram ProgramReport::describe(const Program &Each) const {
  ReportedProgram Described;
  Described.Name = Each.Title;
  Described.Result = resultOf(Each);
  if (!isFollowing(Each))
    return Described;

  // A recorded binary that an earlier run left may be of other sources.
  std::string Recorded = Request.trains() ? Each.RecordedBinary : "";
  auto Copy = PlainCopies.find(Each.Title);
  std::string Plain = Copy == PlainCopies.end() ? "" : Copy->second;
  // Only a guide makes the two differ, so without one either serves for both.
  if (!sys::fs::exists(Each.Files.Guide)) {
    Plain = Plain.empty() ? Recorded : Plain;
    Recorded = Recorded.empty() ? Plain : Recorded;
  }
  Described.PlainPath = Plain;
  ReportInputs &Inputs = Described.Inputs;
  if (sys::fs::exists(Each.Files.Profile))
    Inputs.ProfilePath = Each.Files.Profile;
  Inputs.BaselinePath = Recorded;
  Inputs.OptimizedPath = Each.Links.front().Binary;
  Inputs.SumPath = Each.Sums.Profile;
  Inputs.AreWorkFiles = true;
  return Described;
}

Error ProgramReport::write() {
  // The build or the training may have made a file of that name by now.
  if (Error Cause = checkPlace())
    return Cause;
  std::vector<Program *> Listed = Programs.programs();
  // A project may have hundreds of test programs that never ran.
  erase_if(Listed, [](const Program *Each) {
    return !isFollowing(*Each) && Each->RecordedShare.value_or(0) == 0;
  });
  stable_sort(Listed, [](const Program *A, const Program *B) {
    return A->RecordedShare > B->RecordedShare;
  });
  std::vector<ReportedProgram> Described;
  Described.reserve(Listed.size());
  for (const Program *Each : Listed)
    Described.push_back(describe(*Each));
  if (Error Cause = writePage(Request.ReportPath, Described, Speed))
    return Cause;
  outs() << "The report is " << Request.ReportPath << ".\n";
  return errorAt(plainFolder(), sys::fs::remove_directories(plainFolder()));
}

} // namespace hotweave
