#include "utils/hotweave/report/Comparison.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/report/SourceLines.h"

using namespace llvm;

namespace hotweave {

namespace {

struct Build {
  Arrangement Code;
  std::vector<Verdict> Verdicts;
};

} // namespace

/// One verdict for each subject, on a binary that was compiled with a sum of
/// profiles. Its notes identify the sum's counts, and not the subjects' own.
static Expected<std::vector<Verdict>>
verifyAgainstSum(StringRef SumPath, const BlockMap &Map,
                 ArrayRef<Subject> Subjects) {
  Expected<Profile> Sum = readBoundProfile(SumPath);
  if (!Sum)
    return Sum.takeError();
  std::map<std::pair<FunctionName, uint64_t>, Verdict> ByFunction;
  for (const Verdict &Each : verifyLayout(*Sum, Map))
    ByFunction[{Each.Function->Name, Each.Function->graphHash()}] = Each;
  std::vector<Verdict> Own;
  for (const Subject &Each : Subjects) {
    Own.push_back(
        ByFunction[{Each.Function->Name, Each.Function->graphHash()}]);
    Own.back().Function = Each.Function;
    Own.back().Share = Each.Share;
  }
  return Own;
}

/// If \p Path is empty, so is the result.
static Expected<Build> readBuild(StringRef Path, const Profile &Bound,
                                 ArrayRef<Subject> Subjects,
                                 StringRef SumPath = "") {
  Build Result;
  if (Path.empty())
    return Result;
  Expected<std::unique_ptr<Binary>> File = Binary::open(Path);
  if (!File)
    return File.takeError();
  Expected<BlockMap> Map = readMap(**File);
  if (!Map)
    return Map.takeError();
  Expected<std::vector<Verdict>> Verdicts =
      SumPath.empty() ? verifyLayout(Bound, *Map)
                      : verifyAgainstSum(SumPath, *Map, Subjects);
  if (Error Cause = std::move(Verdicts).moveInto(Result.Verdicts))
    return Cause;
  Result.Code =
      arrangementIn(std::move(*File), *Map, Subjects, Result.Verdicts);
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
  // This catches a file that the user has mixed up, which a work file never is.
  if (Before.File && !Inputs.AreWorkFiles &&
      none_of(Baseline->Verdicts, std::mem_fn(&Verdict::Address)))
    return failure(Inputs.BaselinePath +
                   " has none of the profile's functions");
  Expected<Build> Optimized =
      readBuild(Inputs.OptimizedPath, Bound, Subjects, Inputs.SumPath);
  if (!Optimized)
    return Optimized.takeError();
  Arrangement &After = Optimized->Code;

  if (!Before.File)
    Before = modelBaseline(Subjects, After.End - After.Begin);
  if (!After.File)
    After = modelOptimized(Bound, Subjects, Before.End - Before.Begin);
  lendSourceLines(Before, After);
  lendSourceLines(After, Before);
  return Comparison{Inputs,
                    Bound,
                    std::move(Subjects),
                    std::move(Optimized->Verdicts),
                    std::move(Before),
                    std::move(After)};
}

} // namespace hotweave
