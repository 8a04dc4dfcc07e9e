// `hotweave verify`: says how much of a profile took effect in a binary.

#include "profile/Failure.h"
#include "utils/hotweave/Subcommand.h"
#include "utils/hotweave/linking/BoundProfiles.h"
#include "utils/hotweave/linking/Verification.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include <array>
#include <map>

using namespace llvm;
using namespace hotweave;

static int run(ArrayRef<std::string>);
static Subcommand
    Command("verify", "Say how much of a profile took effect in a binary", run);

static cl::opt<std::string> BinaryPath(cl::Positional, cl::Required,
                                       cl::sub(Command), cl::desc("<binary>"));
static cl::opt<std::string> ProfilePath("profile", cl::Required,
                                        cl::sub(Command),
                                        cl::value_desc("file"),
                                        cl::desc("The .hwp profile"));
static cl::opt<double>
    MinShare("min-share", cl::sub(Command), cl::init(0.5),
             cl::value_desc("share"),
             cl::desc("Fail if less took effect, stale matches included: a "
                      "fraction, or above 1 a percentage (default 0.5)"));
static cl::opt<bool> ListAll("all", cl::sub(Command),
                             cl::desc("List every function, applied or not"));
static cl::opt<bool> AsJson("json", cl::sub(Command), cl::desc("Print JSON"));

namespace {

struct Total {
  double Share = 0;
  uint64_t Functions = 0;
};
using Totals = std::array<Total, 3>;

constexpr std::array<StringLiteral, 3> StatusNames = {"applied", "stale",
                                                      "skipped"};
/// Shares are sums of rounded fractions, and all of them must reach 1.
constexpr double RoundingSlack = 1e-9;

} // namespace

static void printText(ArrayRef<Verdict> Verdicts, const Totals &Sums) {
  for (auto [Name, Sum] : zip(StatusNames, Sums))
    outs() << formatv("{0,-8}{1,7:p1} of the profile, {2} function{3}\n", Name,
                      Sum.Share, Sum.Functions, Sum.Functions == 1 ? "" : "s");
  for (const Verdict &Each : Verdicts)
    if (ListAll || Each.Status != Verdict::Applied)
      outs() << formatv("{0,8:p2} {1} {2}: {3}\n", Each.Share,
                        StatusNames[Each.Status],
                        displayName(Each.Function->Name), Each.Reason);
}

static void printJson(ArrayRef<Verdict> Verdicts, const Totals &Sums) {
  json::Object Root;
  for (auto [Name, Sum] : zip(StatusNames, Sums))
    Root[Name] =
        json::Object{{"share", Sum.Share}, {"functions", Sum.Functions}};
  json::Array Functions;
  for (const Verdict &Each : Verdicts)
    Functions.push_back(
        json::Object{{"name", jsonText(Each.Function->Name.Name)},
                     {"source", jsonText(Each.Function->Name.Source)},
                     {"share", Each.Share},
                     {"status", StatusNames[Each.Status]},
                     {"reason", Each.Reason}});
  Root["functions"] = std::move(Functions);
  outs() << formatv("{0:2}\n", json::Value(std::move(Root)));
}

static StringRef likelyCause(ArrayRef<Verdict> Verdicts) {
  std::map<StringRef, double> Shares;
  for (const Verdict &Each : Verdicts)
    if (Each.Status == Verdict::Skipped)
      Shares[Each.LikelyCause] += Each.Share;
  if (Shares.empty())
    return "the profile has no counts";
  return max_element(Shares, less_second())->first;
}

static Error verify(double Required) {
  Expected<Profile> Bound = readBoundProfile(ProfilePath);
  if (!Bound)
    return Bound.takeError();
  auto File = Binary::open(BinaryPath);
  if (!File)
    return File.takeError();
  Expected<std::vector<Verdict>> Verdicts = verifyLayout(*Bound, **File);
  if (!Verdicts)
    return Verdicts.takeError();

  Totals Sums;
  for (const Verdict &Each : *Verdicts) {
    Sums[Each.Status].Share += Each.Share;
    ++Sums[Each.Status].Functions;
  }
  (AsJson ? printJson : printText)(*Verdicts, Sums);
  outs().flush();
  double Effective = Sums[Verdict::Applied].Share + Sums[Verdict::Stale].Share;
  if (Effective + RoundingSlack >= Required)
    return Error::success();
  return failure(formatv("{0:p1} of the profile took effect in {1}, less than "
                         "the {2:p1} required\nlikely cause: {3}",
                         Effective, BinaryPath.getValue(), Required,
                         likelyCause(*Verdicts)));
}

static int run(ArrayRef<std::string>) {
  if (!(MinShare >= 0 && MinShare <= 100))
    return usageError("--min-share takes a fraction or a percentage");
  return exitWith(verify(MinShare > 1 ? MinShare / 100 : MinShare.getValue()));
}
