#include "utils/hotweave/measure/Measure.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "profile/support/Progress.h"
#include "profile/support/Subprocess.h"
#include "utils/hotweave/measure/Metric.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include <filesystem>
#include <set>

using namespace llvm;

namespace hotweave {
namespace {

struct Contender {
  StringRef Name;
  /// Its version of each file.
  Words Files;
  /// Of the last run. More is better.
  double Speed = 0;
  std::set<uint64_t> OutputDigests;
};

class Contest {
public:
  Contest(const MeasureSettings &Settings, ArrayRef<MeasuredFile> Files,
          const std::string &Folder)
      : Settings(Settings), Files(Files), Output(Folder + "/output") {}

  Expected<std::vector<double>> ratiosOf(Contender &New, Contender &Old) const;
  Error putInPlace(const Contender &Build) const;

private:
  Error runOnce(Contender &Build) const;
  Expected<double> speedShownIn(StringRef Printed) const;

  const MeasureSettings &Settings;
  ArrayRef<MeasuredFile> Files;
  std::string Output;
};

} // namespace

Error copyProgram(const std::string &From, const std::string &To) {
  // The name is fixed, so that a later run clears what a kill has left.
  SmallString<128> Copy(sys::path::parent_path(To));
  sys::path::append(Copy, ".hotweave-copy-" +
                              utohexstr(xxh3_64bits(sys::path::filename(To))));
  FileRemover Remover(Copy);
  std::error_code Cause = sys::fs::remove(Copy);
  if (!Cause)
    std::filesystem::copy_file(From, Copy.c_str(), Cause);
  if (!Cause)
    Cause = sys::fs::rename(Copy, To);
  return Cause ? createFileError(To, Cause) : Error::success();
}

Error Contest::putInPlace(const Contender &Build) const {
  for (auto [File, Version] : zip_equal(Files, Build.Files))
    if (Error Cause = copyProgram(Version, File.Place))
      return Cause;
  return Error::success();
}

Expected<double> Contest::speedShownIn(StringRef Printed) const {
  Expected<Metric> Figure = Metric::compile(Settings.Pattern);
  if (!Figure)
    return Figure.takeError();
  Expected<double> Value = Figure->findIn(Printed);
  if (!Value)
    return Value.takeError();
  return Settings.LowerIsBetter ? 1 / *Value : *Value;
}

static Error withEndOf(StringRef Printed, Error Cause) {
  constexpr size_t BytesShown = 600;
  StringRef End = Printed.rtrim().take_back(BytesShown);
  return failure(toString(std::move(Cause)) +
                 (End.empty() ? "" : "; its output ends:\n") + End);
}

Error Contest::runOnce(Contender &Build) const {
  // Where a file's pages lie in memory moves the clock. With a new copy for
  // each run, that favours neither build.
  if (Error Cause = putInPlace(Build))
    return Cause;
  bool HasMetric = !Settings.Pattern.empty();
  // Many benchmarks print their figure among their messages.
  Words Command =
      throughShell((HasMetric ? "exec 2>&1; " : "") + Settings.Command);
  Surroundings Around;
  Around.Input = "/dev/null";
  Around.Output = Output;
  FileRemover Remover(Output);

  auto Start = std::chrono::steady_clock::now();
  Error Failed = runProgram("with the " + Build.Name + " build, --measure",
                            Command, Around);
  std::chrono::duration<double> Time = std::chrono::steady_clock::now() - Start;
  auto Bytes = MemoryBuffer::getFile(Output, /*IsText=*/false,
                                     /*RequiresNullTerminator=*/false);
  if (!Bytes)
    return joinErrors(std::move(Failed),
                      createFileError(Output, Bytes.getError()));
  StringRef Printed = (*Bytes)->getBuffer();
  if (!HasMetric) {
    Build.Speed = 1 / Time.count();
    Build.OutputDigests.insert(xxh3_64bits(Printed));
    return Failed;
  }
  if (!Failed)
    Failed = speedShownIn(Printed).moveInto(Build.Speed);
  return Failed ? withEndOf(Printed, std::move(Failed)) : Error::success();
}

Expected<std::vector<double>> Contest::ratiosOf(Contender &New,
                                                Contender &Old) const {
  std::vector<double> Ratios;
  Progress Runs(2 * (Settings.Rounds + 1));
  // Round 0 only warms the caches. The builds take turns to go first.
  for (unsigned Round = 0; Round <= Settings.Rounds; ++Round) {
    for (bool IsNew : {Round % 2 == 0, Round % 2 == 1}) {
      Runs.begin(formatv("round {0} of {1}", Round, Settings.Rounds));
      if (Error Cause = runOnce(IsNew ? New : Old))
        return Cause;
    }
    if (Round != 0)
      Ratios.push_back(New.Speed / Old.Speed);
  }
  return Ratios;
}

Expected<Interval> measureSpeedUp(const MeasureSettings &Settings,
                                  ArrayRef<MeasuredFile> Files,
                                  const std::string &Folder) {
  Contender Old{"baseline"}, New{"optimised"};
  scope_exit RemoveCopies([&] {
    for (const std::string &Copy : New.Files)
      std::ignore = sys::fs::remove(Copy);
  });
  for (auto [Number, File] : enumerate(Files)) {
    Old.Files.push_back(File.Baseline);
    New.Files.push_back(Folder + "/optimized-" + utostr(Number));
    if (Error Cause = copyProgram(File.Place, New.Files.back()))
      return Cause;
  }

  Contest Both(Settings, Files, Folder);
  Expected<std::vector<double>> Ratios = Both.ratiosOf(New, Old);
  if (!Ratios)
    return Ratios.takeError();
  // Only a warning, since a program may print its own time, size or addresses.
  if (Old.OutputDigests.size() == 1 && Old.OutputDigests != New.OutputDigests)
    reportWarning("--measure printed the same on every run of the baseline, "
                  "but something else with the optimised build");
  if (Error Cause = Both.putInPlace(New))
    return Cause;
  return medianOf(std::move(*Ratios));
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
