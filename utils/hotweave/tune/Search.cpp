#include "utils/hotweave/tune/Search.h"
#include "utils/hotweave/tune/Obstacles.h"
#include "utils/hotweave/tune/UsualOutput.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

/// So many runs show which numbers of the output vary.
static constexpr unsigned UntunedRuns = 3;
/// An allocator's tables and a few huge pages would rule out every remedy for a
/// small program, so this much growth is always allowed.
static constexpr uint64_t FreeMemoryGrowth = 16 << 20;
/// A long run may show few page faults and still miss the TLB often, so huge
/// pages are always tried for a program of this size.
static constexpr uint64_t LargeHeapBytes = 64 << 20;

namespace {

/// A choice of remedies that has passed its trial.
struct Choice {
  Remedies Chosen;
  Observation Seen;
  /// Over the choice that it was compared with.
  double Gain = 1;
};

class Search {
public:
  Search(Trials &Program, const LoadedFiles &Untuned,
         const SearchSettings &Settings)
      : Program(Program), Untuned(Untuned), Settings(Settings) {}

  /// Returns why no remedy can be judged, or else an empty string.
  Expected<std::string> observeUntuned();
  Expected<Remedies> run();

private:
  bool isCandidate(Remedy Which) const;
  std::string objectionTo(const Observation &Seen, Remedy Added) const;
  Expected<std::optional<Choice>> attempt(Remedy Added, const Remedies &Others);

  Trials &Program;
  const LoadedFiles &Untuned;
  const SearchSettings &Settings;
  UsualOutput Usual;
  uint64_t UntunedPeak = 0;
  Choice Best;
};

} // namespace

static std::nullopt_t printVerdict(StringRef Label, const Twine &Verdict) {
  outs() << formatv("  {0,-10}  {1}\n", Label, Verdict.str());
  outs().flush();
  return std::nullopt;
}

static std::string inMebibytes(uint64_t Bytes) {
  return formatv("{0:F0} MiB", double(Bytes) / (1 << 20));
}

Expected<std::string> Search::observeUntuned() {
  Words Printed;
  for (unsigned Run = 0; Run < UntunedRuns; ++Run) {
    if (Error Cause = Program.observe().moveInto(Best.Seen))
      return Cause;
    UntunedPeak = std::max(UntunedPeak, Best.Seen.PeakBytes);
    Printed.push_back(std::move(Best.Seen.Printed));
  }
  if (UntunedPeak == 0)
    return "--measure was not seen to start it";
  if (Error Cause = UsualOutput::of(Printed, Settings.Pattern).moveInto(Usual))
    return "what --measure prints varies in more than numbers, so it cannot be "
           "compared: " +
           toString(std::move(Cause));
  return "";
}

bool Search::isCandidate(Remedy Which) const {
  return Settings.Candidates.count(Which) ||
         (Which == Remedy::HugeHeap && UntunedPeak >= LargeHeapBytes);
}

std::string Search::objectionTo(const Observation &Seen, Remedy Added) const {
  if (std::string Line = Usual.differenceIn(Seen.Printed); !Line.empty())
    return "the output differs: " + Line;
  if (Seen.PeakBytes == 0)
    return "it ended before its memory could be seen";
  if (Seen.PeakBytes > UntunedPeak + FreeMemoryGrowth &&
      double(Seen.PeakBytes) > double(UntunedPeak) * Settings.MostMemoryGrowth)
    return formatv("peak memory grew from {0} to {1}, past "
                   "--max-memory-growth {2}",
                   inMebibytes(UntunedPeak), inMebibytes(Seen.PeakBytes),
                   Settings.MostMemoryGrowth);
  if ((Added == Remedy::HugeHeap &&
       Seen.HugeHeapBytes <= Best.Seen.HugeHeapBytes) ||
      (Added == Remedy::HugeCode &&
       Seen.HugeCodeBytes <= Best.Seen.HugeCodeBytes))
    return "the kernel gave it no more huge pages than before";
  return "";
}

/// Compares \p Others and \p Added together with the best choice so far.
Expected<std::optional<Choice>> Search::attempt(Remedy Added,
                                                const Remedies &Others) {
  Choice Tried{Others};
  Tried.Chosen.insert(Added);
  std::string Label =
      Others == Best.Chosen ? nameOf(Added).str() : namesOf(Tried.Chosen);
  if (std::string Why = obstacleTo(Added, Others, Untuned); !Why.empty())
    return printVerdict(Label, "not tried: " + Why);
  Expected<Remedies> Applied = Program.build(Tried.Chosen);
  if (!Applied)
    return Applied.takeError();
  if (*Applied != Tried.Chosen)
    return printVerdict(Label, "refused: the link could not apply it");

  if (Error Cause = Program.observe().moveInto(Tried.Seen))
    return printVerdict(Label, "refused: " + toString(std::move(Cause)));
  if (std::string Why = objectionTo(Tried.Seen, Added); !Why.empty())
    return printVerdict(Label, "refused: " + Why);
  Expected<Interval> Gain = Program.speedOver(Best.Chosen);
  if (!Gain)
    return printVerdict(Label, "refused: " + toString(Gain.takeError()));

  printVerdict(
      Label,
      formatv("{0}: {1:F3}x ({2:F3} to {3:F3}), peak memory {4} from {5}",
              Gain->Low > 1 ? "faster" : "no gain", Gain->Median, Gain->Low,
              Gain->High, inMebibytes(Tried.Seen.PeakBytes),
              inMebibytes(UntunedPeak)));
  Tried.Gain = Gain->Median;
  return Gain->Low > 1 ? std::optional(std::move(Tried)) : std::nullopt;
}

Expected<Remedies> Search::run() {
  std::optional<Choice> Passed;
  std::vector<Choice> Faster;
  for (Remedy Which : Allocators) {
    if (!isCandidate(Which))
      continue;
    if (Error Cause = attempt(Which, {}).moveInto(Passed))
      return Cause;
    if (Passed)
      Faster.push_back(*Passed);
  }
  stable_sort(Faster, [](auto &A, auto &B) { return A.Gain > B.Gain; });
  if (!Faster.empty())
    Best = Faster.front();

  for (Remedy Which : {Remedy::StaticCxx, Remedy::HugeHeap, Remedy::HugeCode}) {
    if (!isCandidate(Which))
      continue;
    // The best allocator may need the shared C++ library. A slower one that
    // does not can still win together with the static library.
    auto Fitting = find_if(Faster, [&](const Choice &Each) {
      return Which == Remedy::StaticCxx &&
             obstacleTo(Which, Each.Chosen, Untuned).empty();
    });
    Remedies Others = Fitting == Faster.end() ? Best.Chosen : Fitting->Chosen;
    if (Error Cause = attempt(Which, Others).moveInto(Passed))
      return Cause;
    if (Passed)
      Best = *Passed;
  }
  return Best.Chosen;
}

Expected<std::optional<Remedies>>
searchRemedies(Trials &Program, const LoadedFiles &Untuned,
               const SearchSettings &Settings) {
  Search Work(Program, Untuned, Settings);
  Expected<std::string> Obstacle = Work.observeUntuned();
  if (!Obstacle)
    return Obstacle.takeError();
  if (!Obstacle->empty()) {
    outs() << "  left alone: " << *Obstacle << '\n';
    return std::nullopt;
  }
  return Work.run();
}

} // namespace hotweave
