// `hotweave report`: one HTML page on what a profile changes.

#include "profile/support/Failure.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/Subcommand.h"
#include "utils/profiles/BoundProfiles.h"
#include "utils/report/Page.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace hotweave;

static int run(ArrayRef<std::string>);
static Subcommand Command("report", "Write an HTML page on a layout", run);

static cl::opt<std::string> OutputPath("o", cl::Required, cl::sub(Command),
                                       cl::value_desc("file"),
                                       cl::desc("The page"));
static cl::opt<std::string> ProfilePath("profile", cl::Required,
                                        cl::sub(Command),
                                        cl::value_desc("file"),
                                        cl::desc("The .hwp profile"));
static cl::opt<std::string>
    BaselinePath("binary", cl::sub(Command), cl::value_desc("file"),
                 cl::desc("The baseline; without it, a model stands in"));
static cl::opt<std::string>
    OptimizedPath("optimized", cl::sub(Command), cl::value_desc("file"),
                  cl::desc("The relinked binary; without it, the plan"));

static Error readBinary(StringRef Path, const Profile &Bound,
                        ArrayRef<Subject> Subjects,
                        std::vector<Verdict> &Verdicts, Arrangement &Code) {
  if (Path.empty())
    return Error::success();
  auto File = Binary::open(Path);
  if (!File)
    return File.takeError();
  if (Error Cause = verifyLayout(Bound, **File).moveInto(Verdicts))
    return Cause;
  return arrangementIn(**File, Subjects, Verdicts).moveInto(Code);
}

static Error report() {
  for (const auto *Input : {&ProfilePath, &BaselinePath, &OptimizedPath})
    if (sys::fs::equivalent(*Input, OutputPath))
      return failure("will not replace '" + OutputPath + "' with a report");
  Expected<Profile> Bound = readBoundProfile(ProfilePath, BaselinePath);
  if (!Bound)
    return Bound.takeError();
  Comparison Facts{ProfilePath, subjectsOf(*Bound)};
  if (Facts.Subjects.empty())
    return failure(ProfilePath + ": every count is zero");

  std::vector<Verdict> InBaseline;
  if (Error Cause = readBinary(BaselinePath, *Bound, Facts.Subjects, InBaseline,
                               Facts.Before))
    return Cause;
  if (!InBaseline.empty() &&
      none_of(InBaseline, std::mem_fn(&Verdict::Address)))
    return failure(BaselinePath + " has none of the profile's functions");
  if (Error Cause = readBinary(OptimizedPath, *Bound, Facts.Subjects,
                               Facts.Verdicts, Facts.After))
    return Cause;
  if (BaselinePath.empty())
    Facts.Before =
        modelBaseline(Facts.Subjects, Facts.After.End - Facts.After.Begin);
  if (OptimizedPath.empty())
    Facts.After = modelOptimized(*Bound, Facts.Subjects,
                                 Facts.Before.End - Facts.Before.Begin);
  return writeOutput(OutputPath, [&](raw_ostream &Out) {
    writePage(Facts, Out);
    return Error::success();
  });
}

static int run(ArrayRef<std::string>) { return exitWith(report()); }
