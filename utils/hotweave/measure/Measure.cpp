#include "utils/hotweave/measure/Measure.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "profile/support/Progress.h"
#include "profile/support/Subprocess.h"
#include "utils/hotweave/measure/Metric.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace hotweave {

static constexpr Contender Old = Contender::Baseline,
                           New = Contender::Optimized;

Expected<double> Measurement::speedShownIn(StringRef Printed) const {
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

Expected<double> Measurement::runOnce(Contender Build) {
  bool HasMetric = !Settings.Pattern.empty();
  // Many benchmarks print their figure among their messages.
  bool IsRival = Build == Contender::Rival;
  Words Command = throughShell((HasMetric ? "exec 2>&1; " : "") +
                               (IsRival ? Settings.Against : Settings.Command));
  Surroundings Around;
  Around.Input = "/dev/null";
  Around.Output = Output;
  FileRemover Remover(Output);

  auto Start = std::chrono::steady_clock::now();
  std::string Name = Build == Contender::Baseline ? "baseline" : "optimised";
  Error Failed = runProgram(IsRival ? "--against"
                                    : "with the " + Name + " build, --measure",
                            Command, Around);
  std::chrono::duration<double> Time = std::chrono::steady_clock::now() - Start;
  auto Bytes = MemoryBuffer::getFile(Output, /*IsText=*/false,
                                     /*RequiresNullTerminator=*/false);
  if (!Bytes)
    return joinErrors(std::move(Failed),
                      createFileError(Output, Bytes.getError()));
  StringRef Printed = (*Bytes)->getBuffer();
  if (!HasMetric) {
    OutputDigests[Build].insert(xxh3_64bits(Printed));
    if (Failed)
      return Failed;
    return 1 / Time.count();
  }
  Expected<double> Speed =
      Failed ? Expected<double>(std::move(Failed)) : speedShownIn(Printed);
  if (!Speed)
    return withEndOf(Printed, Speed.takeError());
  return Speed;
}

/// The builds take turns to go first, and the rival takes each place in turn.
/// So six rounds hold every order once.
static SmallVector<Contender, 3> orderOf(unsigned Round, bool HasRival) {
  SmallVector<Contender, 3> Order = {Contender::Baseline, Contender::Optimized};
  if (Round % 2 == 0)
    std::swap(Order[0], Order[1]);
  if (HasRival)
    Order.insert(Order.begin() + Round % 3, Contender::Rival);
  return Order;
}

/// Round 0 warms the caches for the baseline and the rival.
Error Measurement::runRounds(unsigned First, unsigned Last,
                             function_ref<Error(Contender)> PutInPlace) {
  bool HasRival = !Settings.Against.empty();
  Progress Runs((2 + HasRival) * (Last + 1 - First) - (First == 0));
  for (unsigned Round = First; Round <= Last; ++Round) {
    std::map<Contender, double> Speeds;
    for (Contender Build : orderOf(Round, HasRival)) {
      if (Round == 0 && Build == New)
        continue;
      Runs.begin(formatv("round {0} of {1}", Round, Last));
      if (Build != Contender::Rival)
        if (Error Cause = PutInPlace(Build))
          return Cause;
      if (Error Cause = runOnce(Build).moveInto(Speeds[Build]))
        return Cause;
    }
    if (Round == 0)
      continue;
    Ratios.push_back(Speeds[New] / Speeds[Old]);
    if (HasRival)
      RivalRatios.push_back(Speeds[New] / Speeds[Contender::Rival]);
  }
  return Error::success();
}

static bool isPromising(const Interval &Gain) {
  constexpr double LeastGain = 1.02;
  return Gain.Low <= 1 && Gain.Median >= LeastGain;
}

Expected<Interval>
Measurement::compare(function_ref<Error(Contender)> PutInPlace) {
  if (Error Cause = runRounds(0, Settings.Rounds, PutInPlace))
    return Cause;
  while (2 * roundsRun() <= Settings.MostRounds &&
         isPromising(medianOf(Ratios)))
    if (Error Cause = runRounds(roundsRun() + 1, 2 * roundsRun(), PutInPlace))
      return Cause;
  // Only a warning, since a program may print its own time, size or addresses.
  if (OutputDigests[Old].size() == 1 &&
      OutputDigests[Old] != OutputDigests[New])
    reportWarning("--measure printed the same on every run of the baseline, "
                  "but something else with the optimised build");
  return medianOf(Ratios);
}

std::string describeSpeedUp(const Interval &Gain, unsigned Rounds,
                            StringRef Other) {
  return formatv("{0}: {1:f3}x {2}'s speed (95% interval {3:f3} to "
                 "{4:f3}, {5} paired rounds)",
                 Gain.Low > 1    ? "faster"
                 : Gain.High < 1 ? "no speed-up, but slower"
                                 : "no speed-up beyond the noise",
                 Gain.Median, Other, Gain.Low, Gain.High, Rounds);
}

} // namespace hotweave
