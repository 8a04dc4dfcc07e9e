#include "utils/relink/Measure.h"
#include "profile/support/Messages.h"
#include "profile/support/Subprocess.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MD5.h"
#include <chrono>
#include <filesystem>
#include <set>

using namespace llvm;

namespace hotweave {
namespace {

struct Contender {
  StringRef Name;
  std::string Binary;
  double LastSeconds = 0;
  std::set<std::pair<uint64_t, uint64_t>> OutputDigests;
};

} // namespace

Error copyProgram(const std::string &From, const std::string &To) {
  std::error_code Cause = sys::fs::remove(To);
  if (!Cause)
    std::filesystem::copy_file(From, To, Cause);
  return Cause ? createFileError(To, Cause) : Error::success();
}

static Error move(const std::string &From, const std::string &To) {
  std::error_code Cause = sys::fs::rename(From, To);
  return Cause ? createFileError(To, Cause) : Error::success();
}

static Error timeOnce(const Contest &Setup, Contender &Build) {
  // Where a file's pages lie in memory moves the clock. With a new copy for
  // each run, that favours neither build.
  std::string Copy = Setup.Folder + "/copy", Output = Setup.Folder + "/output";
  FileRemover Remover(Output);
  if (Error Cause = copyProgram(Build.Binary, Copy))
    return Cause;
  if (Error Cause = move(Copy, Setup.Place))
    return Cause;

  auto Start = std::chrono::steady_clock::now();
  if (Error Cause = runProgram(
          "with the " + Build.Name + " build, --measure",
          throughShell(Setup.Command),
          {/*Directory=*/"", /*Environment=*/{}, "/dev/null", Output}))
    return Cause;
  Build.LastSeconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
          .count();
  ErrorOr<MD5::MD5Result> Digest = sys::fs::md5_contents(Output);
  if (!Digest)
    return createFileError(Output, Digest.getError());
  Build.OutputDigests.insert(Digest->words());
  return Error::success();
}

Expected<Interval> measureSpeedUp(const Contest &Setup) {
  Contender Old{"baseline", Setup.Baseline};
  Contender New{"optimised", Setup.Folder + "/optimized"};
  FileRemover Remover(New.Binary);
  if (Error Cause = copyProgram(Setup.Place, New.Binary))
    return Cause;

  std::vector<double> Ratios;
  // Round 0 only warms the caches. The builds take turns to go first.
  for (unsigned Round = 0; Round <= Setup.Rounds; ++Round) {
    if (errs().is_displayed())
      errs() << formatv("hotweave: round {0} of {1}\r", Round, Setup.Rounds);
    for (bool IsNew : {Round % 2 == 0, Round % 2 == 1})
      if (Error Cause = timeOnce(Setup, IsNew ? New : Old))
        return Cause;
    if (Round != 0)
      Ratios.push_back(Old.LastSeconds / New.LastSeconds);
  }
  if (errs().is_displayed())
    errs() << "\033[K";
  // Only a warning, since a program may print its own time, size or addresses.
  if (Old.OutputDigests.size() == 1 && Old.OutputDigests != New.OutputDigests)
    reportWarning("--measure printed the same on every run of the baseline, "
                  "but something else with the optimised build");
  if (Error Cause = move(New.Binary, Setup.Place))
    return Cause;
  return medianOf(std::move(Ratios));
}

std::string describeSpeedUp(const Interval &Gain, unsigned Rounds) {
  return formatv("{0}: {1:f3}x the baseline's speed (95% interval {2:f3} to "
                 "{3:f3}, {4} paired rounds)",
                 Gain.Low > 1    ? "faster"
                 : Gain.High < 1 ? "no speed-up, but slower"
                                 : "no speed-up beyond the noise",
                 Gain.Median, Gain.Low, Gain.High, Rounds);
}

} // namespace hotweave
