#include "utils/hotweave/pipeline/Optimization.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/link/OutputChecks.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

Optimization::Optimization(Relink &Link, OptimizationSettings Given)
    : Link(Link), Settings(std::move(Given)), Applied(Settings.Profile),
      Guide(Settings.Guide) {
  if (Settings.Training.Command.empty())
    return;
  Applied = Link.folder() + "/recorded.hwp";
  KeptProfile =
      Settings.SaveAs.empty() ? Link.output() + ".hwp" : Settings.SaveAs;
  if (Settings.RecordsGuide) {
    StringRef Stem = KeptProfile;
    Stem.consume_back(".hwp");
    Guide = Link.folder() + "/guide.hwp";
    KeptGuide = (Stem + ".guide.hwp").str();
  }
}

Error Optimization::transact(function_ref<Error()> Work) {
  if (Error Cause = checkOutputs(
          Link.command(), Link.folder(),
          {{"the kept profile", KeptProfile}, {"the kept guide", KeptGuide}},
          {{"the profile", Settings.Profile}, {"the guide", Settings.Guide}}))
    return Cause;
  SmallString<128> Place(Link.output());
  if (std::error_code Cause = sys::fs::make_absolute(Place))
    return createFileError(Link.output(), Cause);
  setenv("HOTWEAVE_BINARY", Place.c_str(), /*overwrite=*/true);
  return Transaction::run(
      {Link.output(), fileReplacedBy(KeptProfile), fileReplacedBy(KeptGuide)},
      [&](Transaction &Begun) {
        Changes = &Begun;
        return Work();
      });
}

Error Optimization::recordTo(const std::string &Path) {
  Trainee Only{Link.output(), Path};
  return train(Settings.Training, Only);
}

Error Optimization::judge(Expected<std::vector<Verdict>> Verdicts) const {
  if (!Verdicts)
    return Verdicts.takeError();
  printTotals(*Verdicts, outs());
  return requireShare(*Verdicts, Settings.MinShare, Link.output());
}

Error Optimization::verifyGuide() {
  Profile Bound;
  return judge(Link.verifyGuide(Guide, Bound));
}

Error Optimization::verifyProfile() {
  Profile Bound;
  return judge(Link.verifyProfile(Applied, Bound));
}

Error Optimization::measure(const MeasureSettings &Measuring) {
  Expected<Interval> Gain = measureSpeedUp(
      Measuring, MeasuredFile{Link.output(), Link.baseline()}, Link.folder());
  if (!Gain)
    return Gain.takeError();
  outs() << describeSpeedUp(*Gain, Measuring.Rounds) << '\n';
  return Error::success();
}

Error Optimization::keepProfile() {
  if (!KeptGuide.empty())
    if (Error Cause = copyToOutput(Guide, KeptGuide))
      return Cause;
  if (Error Cause = copyToOutput(Applied, KeptProfile))
    return Cause;
  const std::string &NextGuide = KeptGuide.empty() ? Guide : KeptGuide;
  outs() << formatv(
      "The profile is {0}. To use it again, add to the link:\n"
      "  $(hotweave flags --profile {0}{3})\n"
      "To see what changed:\n"
      "  hotweave report -o report.html --profile {0} --binary "
      "{1} --optimized {2}\n",
      shellQuoted(KeptProfile),
      shellQuoted(Guide.empty() ? Link.baseline() : Link.guided()),
      shellQuoted(Link.output()),
      NextGuide.empty() ? "" : " --guide " + shellQuoted(NextGuide));
  return Error::success();
}

} // namespace hotweave
