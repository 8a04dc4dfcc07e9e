#include "utils/hotweave/pipeline/ProgramVerification.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/verify/EditedShare.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace hotweave {

/// Keeps the verdicts on the functions of \p Own, with their shares of it.
static void narrowTo(const Profile &Own, std::vector<Verdict> &Verdicts) {
  std::map<std::pair<FunctionName, uint64_t>, double> Shares;
  for (auto [Function, Share] : zip_equal(Own.Functions, functionShares(Own)))
    Shares[{Function.Name, Function.graphHash()}] = Share;
  for (Verdict &Each : Verdicts)
    Each.Share = Shares[{Each.Function->Name, Each.Function->graphHash()}];
  erase_if(Verdicts, [](const Verdict &Each) { return Each.Share == 0; });
}

static Error verifyProgram(Maker &Programs, Program &Checked, Purpose Use,
                           double MinShare) {
  Expected<Profile> Own = readBoundProfile(Checked.fileFor(Use));
  if (!Own)
    return Own.takeError();
  bool IsGuide = Use == Purpose::Guiding;
  const std::string &SumPath =
      IsGuide ? Checked.Sums.Guide : Checked.Sums.Profile;
  Profile Sum;
  if (!SumPath.empty())
    if (Error Cause = readBoundProfile(SumPath).moveInto(Sum))
      return Cause;
  const Profile &Followed = SumPath.empty() ? *Own : Sum;

  for (const LinkedFile &Link : Checked.Links) {
    auto File = Binary::open(Link.Binary);
    if (!File)
      return File.takeError();
    Expected<BlockMap> Map = readMap(**File);
    if (!Map)
      return Map.takeError();
    Expected<std::vector<Verdict>> Verdicts =
        IsGuide ? verifyGuide(Followed, *Map) : verifyLayout(Followed, *Map);
    if (!Verdicts)
      return Verdicts.takeError();
    if (!SumPath.empty())
      narrowTo(*Own, *Verdicts);
    Programs.showVerdicts(*Verdicts);
    Checked.Totals = totalsOf(*Verdicts);
    if (IsGuide)
      Checked.GuideTotals = Checked.Totals;
    Checked.EditedShare =
        std::max(editedShare(*Own, *Map), Checked.EditedShare.value_or(0));
    if (Error Cause = requireShare(*Verdicts, MinShare, Checked.Title))
      return Cause;
  }
  return Error::success();
}

Error verifyPrograms(Maker &Programs, Purpose Use, double MinShare) {
  Error Failures = Error::success();
  for (Program *Each : Programs.programs()) {
    if (!Each->Obstacle.empty() || !sys::fs::exists(Each->fileFor(Use)))
      continue;
    Error Cause = verifyProgram(Programs, *Each, Use, MinShare);
    Each->FailedToVerify = bool(Cause);
    Failures = joinErrors(std::move(Failures), std::move(Cause));
  }
  if (!Failures && Use == Purpose::Guiding)
    return Error::success();
  Failures = joinErrors(std::move(Failures), Programs.summarize());
  // The run ends here, and a guide's shares must not pass for a profile's.
  if (Use == Purpose::Guiding)
    for (Program *Each : Programs.programs())
      Each->Totals.reset();
  return Failures;
}

} // namespace hotweave
