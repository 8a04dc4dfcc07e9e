#include "utils/hotweave/project/ProfileUpdate.h"
#include "layout/guide/GuideCounts.h"
#include "profile/Probes.h"
#include "profile/formats/hwp/ProgramLabel.h"
#include "profile/record/Quality.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

/// Below either of these, a recording is worse than no profile.
static constexpr double LeastCoverage = 0.5, LeastBursts = 10;
/// With both of these it replaces any profile, however complete that is. A
/// minute of one busy server is about that much.
static constexpr double AmpleCoverage = 0.9, AmpleBursts = 50;
/// In between, it must be about as good as the kept one.
static constexpr double CoverageSlack = 0.03, BurstsRatio = 0.5;

/// perf's recordings do not say how many independent samples they have.
static bool reaches(const Quality &Judged, double Coverage, double Bursts) {
  return Judged.Coverage >= Coverage &&
         (Judged.Bursts == 0 || Judged.Bursts >= Bursts);
}

static std::string inBrief(const Quality &Judged) {
  std::string Text = formatv("{0:p1} of execution", Judged.Coverage);
  if (Judged.Bursts > 0)
    Text += formatv(", from {0:f0} bursts or samples", Judged.Bursts);
  return Text;
}

static bool hasBranches(const Profile &Bound) {
  return any_of(Bound.Functions, [](auto &Each) { return Each.branchCount(); });
}

static bool isProbed(const RecordedBuild *Build) {
  return any_of(Build->Bound->Functions,
                [](auto &Each) { return hasProbes(Each.Blocks); });
}

/// Empty if the recording is good enough.
static std::string whyTooThin(const Quality &New,
                              const std::optional<Quality> &Old) {
  std::string Start = "all its recordings together cover only " + inBrief(New);
  if (!reaches(New, LeastCoverage, LeastBursts))
    return Start + "; record for longer, or under more load";
  if (!Old ||
      reaches(New, std::min(AmpleCoverage, Old->Coverage - CoverageSlack),
              std::min(AmpleBursts, Old->Bursts * BurstsRatio)))
    return "";
  return Start + ", and its kept profile " + inBrief(*Old) +
         "; record for longer, or delete that profile";
}

static void addWarnings(ProfileUpdate &Update,
                        const std::optional<Profile> &Old, bool WantsGuide,
                        bool HasProbes) {
  bool IsSampled = !hasBranches(*Update.New);
  if (Old) {
    Quality Before = judgeProfile(*Old), After = judgeProfile(*Update.New);
    if (After.Coverage < Before.Coverage - CoverageSlack)
      Update.Warnings.push_back("its new profile covers " + inBrief(After) +
                                ", and replaces one that covered " +
                                inBrief(Before));
    if (IsSampled && hasBranches(*Old))
      Update.Warnings.emplace_back(
          "plain samples replace a profile that had branches, which are more "
          "exact; hotweave-record records those");
  }
  if (!WantsGuide || Update.IsGuide)
    return;
  std::string Why = "no code with probes ran";
  if (!HasProbes)
    Why = "the recorded build has no probes; ship one from 'hotweave build "
          "--guided --prepare'";
  else if (IsSampled)
    Why = "a guide needs branches, and the recordings have only plain samples";
  Update.Warnings.push_back("it gets no new guide: " + Why);
}

ProfileUpdate ProfileUpdate::decide(ArrayRef<RecordedBuild *> Builds,
                                    const ProfileFiles &Kept, bool WantsGuide) {
  ProfileUpdate Update;
  WantsGuide |= !Kept.Guide.empty();
  // Probes change the blocks, so builds with and without them do not mix.
  bool HasProbes = any_of(Builds, isProbed);
  bool NeedsProbes = HasProbes || !Kept.Guide.empty();
  std::vector<RecordedBuild *> Taken;
  for (RecordedBuild *Each : Builds) {
    bool Fits = isProbed(Each) || !NeedsProbes;
    Update.Problems.emplace_back(
        Fits ? "" : "its build has no probes, and the program now has them");
    if (Fits)
      Taken.push_back(Each);
  }
  if (Taken.empty()) {
    Update.WhyNot = "recorded without probes";
    return Update;
  }

  Profile Sum = sumOf(Taken);
  std::optional<Profile> Old;
  if (!Kept.empty())
    Old = expectedToStdOptional(
        readBoundProfile(Kept.Profile.empty() ? Kept.Guide : Kept.Profile));
  std::string Thin =
      whyTooThin(judgeProfile(Sum),
                 Old ? std::optional(judgeProfile(*Old)) : std::nullopt);
  if (!Thin.empty()) {
    replace(Update.Problems, std::string(), Thin);
    Update.WhyNot = "recording too thin";
    return Update;
  }
  Update.IsGuide = WantsGuide && hasBranches(Sum) &&
                   !errorToBool(GuideCounts::from(Sum).takeError());
  Update.New = std::move(Sum);
  addWarnings(Update, Old, WantsGuide, HasProbes);
  return Update;
}

Error ProfileUpdate::write(const ProfileFiles &To, StringRef Label) const {
  if (Error Cause = makeFolder(sys::path::parent_path(To.Profile).str()))
    return Cause;
  if (Error Cause = writeBoundProfile(To.Profile, *New))
    return Cause;
  auto Bytes = MemoryBuffer::getFile(To.Profile);
  if (!Bytes)
    return createFileError(To.Profile, Bytes.getError());
  std::string Labelled = withProgramLabel((*Bytes)->getBuffer(), Label);
  if (Error Cause = writeFile(To.Profile, Labelled))
    return Cause;
  return IsGuide ? writeFile(To.Guide, Labelled) : Error::success();
}

} // namespace hotweave
