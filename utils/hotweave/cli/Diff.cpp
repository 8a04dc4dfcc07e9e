// `hotweave diff`: two profiles' overlap, and the functions that changed most.

#include "layout/counts/Inference.h"
#include "utils/hotweave/cli/Subcommand.h"
#include "utils/hotweave/profiles/Combine.h"
#include "utils/hotweave/profiles/ReadableNames.h"
#include "utils/hotweave/profiles/show/SourceCounts.h"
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

struct Side {
  Distribution BySymbol;
  std::optional<Distribution> BySource;
};

} // namespace

static Expected<Side> loadSide(const std::string &Path) {
  CombineRequest Request;
  Request.Inputs = {{Path}};
  Request.BinaryPath = BinaryPath;
  Request.DebugPath = DebugPath;
  Expected<AnyProfile> Sum = combineInputs(Request);
  if (!Sum)
    return Sum.takeError();
  Side Counts{
      std::visit([](const auto &Whole) { return Distribution(Whole); }, *Sum)};
  if (Counts.BySymbol.total() == 0)
    return failure(Path + ": every count is zero");
  if (auto *Bound = std::get_if<Profile>(&*Sum)) {
    estimateCounts(*Bound);
    Counts.BySource = countsBySource(*Bound);
  }
  return Counts;
}

static void printChanges(StringRef Title, ArrayRef<Distribution::Change> All) {
  if (All.empty() || Top == 0)
    return;
  outs() << "\n  Change     In A     In B  " << Title << '\n';
  for (const Distribution::Change &Function : All.take_front(Top))
    outs() << format("%+7.2f%% %7.2f%% %7.2f%%  ",
                     100 * (Function.After - Function.Before),
                     100 * Function.Before, 100 * Function.After)
           << Function.Name << '\n';
}

static void printComparison(const Distribution &First,
                            const Distribution &Second) {
  Distribution::Comparison Result = First.compare(Second);
  raw_ostream &Out = outs();
  if (Result.RecordOverlap)
    Out << format("Overlap by record:   %.2f%%\n", 100 * *Result.RecordOverlap);
  else
    reportNote("the profiles are of different kinds, so only their functions "
               "are compared");
  Out << format("Overlap by function: %.2f%%\n", 100 * Result.FunctionOverlap);
  Out << format("Total count:         %.0f in A, %.0f in B\n", First.total(),
                Second.total());

  std::vector<Distribution::Change> Hot, Cold;
  for (const Distribution::Change &Each : Result.Changes)
    if (Each.ChangesHeat)
      (Each.After > Each.Before ? Hot : Cold).push_back(Each);
  printChanges("Became hot", Hot);
  printChanges("Became cold", Cold);
  printChanges("Function", Result.Changes);
}

static int runDiff(ArrayRef<std::string>) {
  if (BinaryPath.empty() && !DebugPath.empty())
    return usageError("--debug-file needs --binary");
  Expected<Side> First = loadSide(FirstPath);
  if (!First)
    return exitWith(First.takeError());
  Expected<Side> Second = loadSide(SecondPath);
  if (!Second)
    return exitWith(Second.takeError());

  bool BySource = First->BySource && Second->BySource;
  if (!BySource && (First->BySource || Second->BySource))
    reportNote("only one profile has probes, so a function that is inlined "
               "differently shows as a change");
  Distribution &A = BySource ? *First->BySource : First->BySymbol;
  Distribution &B = BySource ? *Second->BySource : Second->BySymbol;
  A.rename(steadyName);
  B.rename(steadyName);
  printComparison(A, B);
  return ExitDone;
}
