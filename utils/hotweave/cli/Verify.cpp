// `hotweave verify`: says how much of a profile took effect in a binary.

#include "profile/support/Failure.h"
#include "utils/hotweave/cli/Subcommand.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/verify/Verification.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace hotweave;

static int run(ArrayRef<std::string>);
static Subcommand
    Command("verify", "Say how much of a profile took effect in a binary", run);

static cl::opt<std::string> BinaryPath(cl::Positional, cl::Required,
                                       cl::sub(Command), cl::desc("<binary>"));
static cl::opt<std::string> ProfilePath("profile", cl::sub(Command),
                                        cl::value_desc("file"),
                                        cl::desc("The .hwp profile"));
static cl::opt<std::string> GuidePath("guide", cl::sub(Command),
                                      cl::value_desc("file"),
                                      cl::desc("Verify this guide instead"));
static cl::opt<std::string>
    DebugPath("debug-file", cl::sub(Command), cl::value_desc("file"),
              cl::desc("The file with the binary's symbols"));
static cl::opt<double, false, ShareParser>
    MinShare("min-share", cl::sub(Command), cl::init(DefaultMinShare),
             cl::value_desc("share"),
             cl::desc("Fail if less took effect, stale matches included: a "
                      "fraction, or above 1 a percentage (default 0.5)"));
static cl::opt<bool> ListAll("all", cl::sub(Command),
                             cl::desc("List every function, applied or not"));
static cl::opt<bool> AsJson("json", cl::sub(Command), cl::desc("Print JSON"));

static void printText(ArrayRef<Verdict> Verdicts) {
  printTotals(Verdicts, outs());
  for (const Verdict &Each : Verdicts) {
    if (!ListAll && Each.Status == Verdict::Applied)
      continue;
    bool IsMisplaced = Each.Address && !Each.IsOrdered.value_or(true);
    outs() << formatv("{0,8:p2} {1} {2}: {3}{4}\n", Each.Share,
                      StatusNames[Each.Status],
                      displayName(Each.Function->Name), Each.Reason,
                      ListAll && IsMisplaced ? " (out of order)" : "");
  }
}

static json::Object jsonOf(const Total &Sum) {
  return json::Object{{"share", Sum.Share}, {"functions", Sum.Functions}};
}

static json::Object jsonOf(const Verdict &Each) {
  json::Object Entry{{"name", jsonText(Each.Function->Name.Name)},
                     {"source", jsonText(Each.Function->Name.Source)},
                     {"share", Each.Share},
                     {"status", StatusNames[Each.Status]},
                     {"reason", Each.Reason}};
  if (Each.IsOrdered)
    Entry["ordered"] = *Each.IsOrdered;
  return Entry;
}

static void printJson(ArrayRef<Verdict> Verdicts) {
  json::Object Root;
  for (auto [Name, Sum] : zip(StatusNames, totalsOf(Verdicts)))
    Root[Name] = jsonOf(Sum);
  if (std::optional<Total> Ordered = orderedTotal(Verdicts))
    Root["ordered"] = jsonOf(*Ordered);
  for (auto [Name, Calls] :
       zip(std::array{"inlined", "promoted"}, hotCallTotals(Verdicts)))
    if (Calls.All > 0)
      Root[Name] = json::Object{{"share", Calls.share()}};
  json::Array Functions;
  for (const Verdict &Each : Verdicts)
    Functions.push_back(jsonOf(Each));
  Root["functions"] = std::move(Functions);
  outs() << formatv("{0:2}\n", json::Value(std::move(Root)));
}

/// Without this check, stripping would pass for a build without the plugin.
static Error checkHasNotes(const Binary &File) {
  constexpr StringLiteral Advice =
      "; verify it before stripping, or name its debug file with --debug-file";
  if (Error Cause = checkHasSymbols(File))
    return failure(toString(std::move(Cause)) + Advice);
  if (!File.hasBlockMap() && !File.debugFileProblem().empty())
    return failure("'" + File.path() + "' has no block map of its own, and " +
                   File.debugFileProblem() + Advice);
  return Error::success();
}

static Error verify() {
  bool IsGuide = !GuidePath.empty();
  Expected<Profile> Bound =
      IsGuide ? readGuide(GuidePath) : readBoundProfile(ProfilePath);
  if (!Bound)
    return Bound.takeError();
  auto File = Binary::open(BinaryPath, {DebugPath});
  if (!File)
    return File.takeError();
  if (Error Cause = checkHasNotes(**File))
    return Cause;
  Expected<BlockMap> Map = readMap(**File);
  if (!Map)
    return Map.takeError();
  Expected<std::vector<Verdict>> Verdicts =
      IsGuide ? verifyGuide(*Bound, *Map) : verifyLayout(*Bound, *Map);
  if (!Verdicts)
    return Verdicts.takeError();

  (AsJson ? printJson : printText)(*Verdicts);
  outs().flush();
  return requireShare(*Verdicts, MinShare, BinaryPath);
}

static int run(ArrayRef<std::string>) {
  if (ProfilePath.empty() == GuidePath.empty())
    return usageError("verify needs either --profile or --guide");
  return exitWith(verify());
}
