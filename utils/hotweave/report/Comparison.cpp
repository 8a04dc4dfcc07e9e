#include "utils/hotweave/report/Comparison.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/report/SourceLines.h"

using namespace llvm;

namespace hotweave {

namespace {

struct Build {
  Arrangement Code;
  std::vector<Verdict> Verdicts;
};

} // namespace

/// If \p Path is empty, so is the result.
static Expected<Build> readBuild(StringRef Path, const Profile &Bound,
                                 ArrayRef<Subject> Subjects) {
  Build Result;
  if (Path.empty())
    return Result;
  Expected<std::unique_ptr<Binary>> File = Binary::open(Path);
  if (!File)
    return File.takeError();
  if (Error Cause = verifyLayout(Bound, **File).moveInto(Result.Verdicts))
    return Cause;
  if (Error Cause = arrangementIn(std::move(*File), Subjects, Result.Verdicts)
                        .moveInto(Result.Code))
    return Cause;
  if (Error Cause = readSourceLines(Result.Code))
    return Cause;
  return Result;
}

Expected<Comparison> compareBuilds(const Profile &Bound,
                                   const ReportInputs &Inputs) {
  std::vector<Subject> Subjects = subjectsOf(Bound);
  if (Subjects.empty())
    return failure(Inputs.ProfilePath + ": every count is zero");

  Expected<Build> Baseline = readBuild(Inputs.BaselinePath, Bound, Subjects);
  if (!Baseline)
    return Baseline.takeError();
  Arrangement &Before = Baseline->Code;
  if (Before.File &&
      none_of(Baseline->Verdicts, std::mem_fn(&Verdict::Address)))
    return failure(Inputs.BaselinePath +
                   " has none of the profile's functions");
  Expected<Build> Optimized = readBuild(Inputs.OptimizedPath, Bound, Subjects);
  if (!Optimized)
    return Optimized.takeError();
  Arrangement &After = Optimized->Code;

  if (!Before.File)
    Before = modelBaseline(Subjects, After.End - After.Begin);
  if (!After.File)
    After = modelOptimized(Bound, Subjects, Before.End - Before.Begin);
  lendSourceLines(Before, After);
  lendSourceLines(After, Before);
  return Comparison{Inputs.ProfilePath,  Bound,
                    std::move(Subjects), std::move(Optimized->Verdicts),
                    std::move(Before),   std::move(After)};
}

} // namespace hotweave
