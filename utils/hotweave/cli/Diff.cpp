// `hotweave diff`: two profiles' overlap, and the functions that changed most.

#include "profile/merge/Overlap.h"
#include "utils/hotweave/cli/Subcommand.h"
#include "utils/hotweave/profiles/Combine.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Format.h"

using namespace llvm;
using namespace hotweave;

static int runDiff(ArrayRef<std::string>);

namespace {

Subcommand Diff("diff", "Compare two profiles", runDiff);

cl::opt<std::string> FirstPath(cl::Positional, cl::Required, cl::desc("<A>"),
                               cl::sub(Diff));
cl::opt<std::string> SecondPath(cl::Positional, cl::Required, cl::desc("<B>"),
                                cl::sub(Diff));
cl::opt<std::string> BinaryPath("binary", cl::value_desc("file"),
                                cl::desc("Bind raw profiles to this first"),
                                cl::sub(Diff));
cl::opt<std::string> DebugPath("debug-file", cl::value_desc("file"),
                               cl::desc("The file with the binary's symbols"),
                               cl::sub(Diff));
cl::opt<unsigned> Top("top", cl::value_desc("n"), cl::init(10),
                      cl::desc("Functions to list (default: 10)"),
                      cl::sub(Diff));

} // namespace

static Expected<Distribution> loadDistribution(const std::string &Path) {
  CombineRequest Request;
  Request.Inputs = {{Path}};
  Request.BinaryPath = BinaryPath;
  Request.DebugPath = DebugPath;
  Expected<AnyProfile> Sum = combineInputs(Request);
  if (!Sum)
    return Sum.takeError();
  Distribution Counts =
      std::visit([](const auto &Whole) { return Distribution(Whole); }, *Sum);
  if (Counts.total() == 0)
    return failure(Path + ": every count is zero");
  return Counts;
}

static int runDiff(ArrayRef<std::string>) {
  if (BinaryPath.empty() && !DebugPath.empty())
    return usageError("--debug-file needs --binary");
  Expected<Distribution> First = loadDistribution(FirstPath);
  if (!First)
    return exitWith(First.takeError());
  Expected<Distribution> Second = loadDistribution(SecondPath);
  if (!Second)
    return exitWith(Second.takeError());

  Distribution::Comparison Result = First->compare(*Second);
  raw_ostream &Out = outs();
  if (Result.RecordOverlap)
    Out << format("Overlap by record:   %.2f%%\n", 100 * *Result.RecordOverlap);
  else
    reportNote("the profiles are of different kinds, so only their functions "
               "are compared");
  Out << format("Overlap by function: %.2f%%\n", 100 * Result.FunctionOverlap);
  Out << format("Total count:         %.0f in A, %.0f in B\n", First->total(),
                Second->total());

  if (!Result.Changes.empty() && Top != 0)
    Out << "\n  Change     In A     In B  Function\n";
  for (const Distribution::Change &Function :
       ArrayRef(Result.Changes).take_front(Top))
    Out << format("%+7.2f%% %7.2f%% %7.2f%%  ",
                  100 * (Function.After - Function.Before),
                  100 * Function.Before, 100 * Function.After)
        << demangle(Function.Name) << '\n';
  return ExitDone;
}
