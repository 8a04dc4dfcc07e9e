#include "utils/hotweave/verify/Verification.h"
#include "profile/SameFunction.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/profiles/ReadableNames.h"
#include "utils/hotweave/verify/Judging.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"
#include <map>
#include <set>

using namespace llvm;

namespace hotweave {

Expected<BlockMap> readMap(const Binary &File) {
  if (isCountingBuild(File))
    return failure(File.path() + " is a counting build, which is only for "
                                 "training; build it without --count");
  if (File.isStripped())
    return failure(File.path() + " is stripped; verify it before stripping");
  return BlockMap::read(File);
}

/// A sum of several releases' recordings holds several versions of a function,
/// and the plugin takes the one that fits best. The others were not wasted, so
/// they count as stale.
static void creditOtherVersions(MutableArrayRef<Verdict> Verdicts) {
  std::set<FunctionName> Followed;
  for (const Verdict &Each : Verdicts)
    if (Each.Status != Verdict::Skipped)
      Followed.insert(Each.Function->Name);
  for (Verdict &Each : Verdicts)
    if (Each.Status == Verdict::Skipped &&
        Followed.count(Each.Function->Name)) {
      Each.Status = Verdict::Stale;
      Each.Reason = "the profile has another version of it that fits better";
    }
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
  creditOtherVersions(Verdicts);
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
  bool IsPercentage = Text.consume_back("%");
  if (Text.getAsDouble(Share) || !(Share >= 0 && Share <= 100))
    return Option.error("takes a fraction or a percentage");
  if (IsPercentage || Share > 1)
    Share /= 100;
  return false;
}

/// Rust's standard library comes as machine code, so no user can make a profile
/// take effect in it.
static bool isPrebuiltRust(const Verdict &Each) {
  const FunctionProfile &Function = *Each.Function;
  if (!(Function.Flags & FunctionProfile::Unmapped) ||
      !isRust(Function.Name.Name))
    return false;
  static const Regex Crates("(^|[^[:alnum:]_:])(std|core|alloc|hashbrown|"
                            "compiler_builtins|__rustc)::|^<[a-z0-9]+>::");
  return Crates.match(wholeName(Function.Name.Name));
}

static StringRef likelyCause(ArrayRef<Verdict> Verdicts) {
  std::map<StringRef, double> Shares;
  for (const Verdict &Each : Verdicts)
    if (Each.Status == Verdict::Skipped && !isPrebuiltRust(Each))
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
  double Reachable = 1;
  for (const Verdict &Each : Verdicts)
    if (Each.Status == Verdict::Skipped && isPrebuiltRust(Each))
      Reachable -= Each.Share;
  if (Effective + RoundingSlack >= Required * Reachable)
    return Error::success();
  return failure(formatv("{0:p1} of the profile took effect in {1}, less than "
                         "the {2:p1} required\nlikely cause: {3}",
                         Effective / Reachable, BinaryPath, Required,
                         likelyCause(Verdicts)));
}

} // namespace hotweave
