// `hotweave show`: explains a profile, or one function of it.

#include "profile/binding/OpenProfile.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/cli/Subcommand.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/profiles/show/FunctionDetail.h"
#include "utils/hotweave/profiles/show/SourceCounts.h"
#include "utils/hotweave/profiles/show/Summary.h"
#include "utils/hotweave/profiles/show/UnboundListing.h"
#include "utils/hotweave/tune/RestOfTime.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace hotweave;

static int run(ArrayRef<std::string>);
static Subcommand Command("show", "Explain a profile", run);

static cl::opt<std::string> ProfilePath(cl::Positional, cl::Required,
                                        cl::sub(Command),
                                        cl::desc("<profile>"));
static cl::opt<std::string>
    BinaryPath("binary", cl::sub(Command), cl::value_desc("file"),
               cl::desc("The recorded binary, if the profile is fdata"));
static cl::opt<std::string>
    Wanted("function", cl::sub(Command), cl::value_desc("name"),
           cl::desc("Show this function's blocks, chains and densities"));
static cl::opt<unsigned>
    Top("top", cl::sub(Command), cl::init(20),
        cl::desc("How many of the hottest functions to list"));
static cl::opt<bool> AsJson("json", cl::sub(Command), cl::desc("Print JSON"));
static cl::opt<bool>
    AsText("text", cl::sub(Command),
           cl::desc("Print a stable list of functions, for git's textconv"));

static void printJson(const json::Value &Root) {
  outs() << formatv("{0:2}\n", Root);
}

static Error showFunctions(const Profile &Bound) {
  std::vector<const FunctionProfile *> Found = functionsNamed(Bound, Wanted);
  if (Found.empty())
    return failure(ProfilePath + " has no function named '" + Wanted + "'");
  if (AsJson)
    printJson(json::Array(map_range(make_pointee_range(Found), functionJson)));
  else
    for (const FunctionProfile *Function : Found)
      printFunction(*Function, outs());
  return Error::success();
}

static void showWhole(const Profile &Bound) {
  RestOfTime Time(Bound);
  if (AsJson) {
    json::Value Root = summaryJson(Bound, Top);
    Root.getAsObject()->try_emplace("time", Time.toJson());
    return printJson(Root);
  }
  printSummary(Bound, Top, outs());
  if (!Time.isKnown())
    return;
  outs() << "\ntime:           " << Time.describe() << '\n';
  if (Remedies Suggested = Time.suggested(); !Suggested.empty())
    outs() << "--tune can try: " << describeSuggestions(Suggested) << '\n';
}

static Error show() {
  Expected<std::optional<UnboundProfile>> Unbound = readIfUnbound(ProfilePath);
  if (!Unbound)
    return Unbound.takeError();
  if (*Unbound) {
    if (!BinaryPath.empty() || !Wanted.empty())
      return failure(ProfilePath + " is unbound; " +
                     bindingAdvice(ProfilePath, BinaryPath));
    listUnbound(**Unbound, AsJson);
    return Error::success();
  }
  Expected<Profile> Bound = readBoundProfile(ProfilePath, BinaryPath);
  if (!Bound)
    return Bound.takeError();
  if (!Wanted.empty())
    return showFunctions(*Bound);
  if (AsText)
    printStableText(*Bound, outs());
  else
    showWhole(*Bound);
  return Error::success();
}

static int run(ArrayRef<std::string>) {
  if (AsText && (AsJson || !Wanted.empty() || Top.getNumOccurrences()))
    return usageError("--text goes with none of --json, --function and --top");
  return exitWith(show());
}
