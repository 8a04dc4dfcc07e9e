#include "utils/hotweave/verify/Verification.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/verify/Judging.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>

using namespace llvm;

namespace hotweave {

Expected<BlockMap> readMap(const Binary &File) {
  if (File.isStripped())
    return failure(File.path() + " is stripped; verify it before stripping");
  return BlockMap::read(File);
}

std::vector<Verdict>
judgeAll(const Profile &Bound,
         function_ref<Verdict(const FunctionProfile &)> Judge) {
  std::vector<Verdict> Verdicts;
  std::vector<double> Shares = functionShares(Bound);
  for (auto [Function, Share] : zip(Bound.Functions, Shares)) {
    if (Share == 0)
      continue;
    Verdict &Next = Verdicts.emplace_back(Judge(Function));
    Next.Function = &Function;
    Next.Share = Share;
  }
  stable_sort(Verdicts, [](auto &A, auto &B) { return A.Share > B.Share; });
  return Verdicts;
}

std::array<Total, 3> totalsOf(ArrayRef<Verdict> Verdicts) {
  std::array<Total, 3> Sums;
  for (const Verdict &Each : Verdicts) {
    Sums[Each.Status].Share += Each.Share;
    ++Sums[Each.Status].Functions;
  }
  return Sums;
}

std::optional<Total> orderedTotal(ArrayRef<Verdict> Verdicts) {
  if (!Verdicts.empty() && !Verdicts.front().IsOrdered.has_value())
    return std::nullopt;
  Total Sum;
  for (const Verdict &Each : Verdicts)
    if (Each.IsOrdered.value_or(false)) {
      Sum.Share += Each.Share;
      ++Sum.Functions;
    }
  return Sum;
}

std::array<HotCalls, 2> hotCallTotals(ArrayRef<Verdict> Verdicts) {
  std::array<HotCalls, 2> Sums;
  for (const Verdict &Each : Verdicts)
    for (auto [Sum, Calls] : zip(Sums, Each.Calls)) {
      Sum.All += Calls.All;
      Sum.Done += Calls.Done;
    }
  return Sums;
}

void printTotals(ArrayRef<Verdict> Verdicts, raw_ostream &Out) {
  auto Print = [&](StringRef Name, const Total &Sum) {
    Out << formatv("{0,-8}{1,7:p1} of the profile, {2} function{3}\n", Name,
                   Sum.Share, Sum.Functions, Sum.Functions == 1 ? "" : "s");
  };
  for (auto [Name, Sum] : zip(StatusNames, totalsOf(Verdicts)))
    Print(Name, Sum);
  if (std::optional<Total> Ordered = orderedTotal(Verdicts))
    Print("ordered", *Ordered);
  auto [Inlined, Promoted] = hotCallTotals(Verdicts);
  if (Inlined.All > 0)
    Out << formatv("inlined {0,7:p1} of the hot calls\n", Inlined.share());
  if (Promoted.All > 0)
    Out << formatv("promoted{0,7:p1} of the hot indirect calls that have a "
                   "usual target\n",
                   Promoted.share());
}

bool ShareParser::parse(cl::Option &Option, StringRef Name, StringRef Text,
                        double &Share) {
  if (Text.getAsDouble(Share) || !(Share >= 0 && Share <= 100))
    return Option.error("takes a fraction or a percentage");
  if (Share > 1)
    Share /= 100;
  return false;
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

Error requireShare(ArrayRef<Verdict> Verdicts, double Required,
                   StringRef BinaryPath) {
  // Shares are sums of rounded fractions, and all of them must reach 1.
  constexpr double RoundingSlack = 1e-9;
  std::array<Total, 3> Sums = totalsOf(Verdicts);
  double Effective = Sums[Verdict::Applied].Share + Sums[Verdict::Stale].Share;
  if (Effective + RoundingSlack >= Required)
    return Error::success();
  return failure(formatv("{0:p1} of the profile took effect in {1}, less than "
                         "the {2:p1} required\nlikely cause: {3}",
                         Effective, BinaryPath, Required,
                         likelyCause(Verdicts)));
}

} // namespace hotweave
