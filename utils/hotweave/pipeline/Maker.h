// The seam between the pipeline's steps and what they work on. SingleLink runs
// one link command, and ProjectBuild runs a project's own build.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_MAKER_H
#define HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_MAKER_H

#include "utils/hotweave/link/Relink.h"
#include "utils/hotweave/measure/Measure.h"
#include "utils/hotweave/measure/ProgramSize.h"
#include "utils/hotweave/profiles/FolderSettings.h"
#include "utils/hotweave/verify/Verification.h"
#include "llvm/Support/FileSystem.h"

namespace llvm::json {
class OStream;
} // namespace llvm::json

namespace hotweave {

/// The builds of a program, in the order in which they are made.
enum class Variant {
  /// Follows nothing. It has probes if a guide is to be recorded on it.
  Recordable,
  /// The same with counters.
  Counting,
  /// Follows its guide, and no profile.
  Guided,
  GuidedCounting,
  /// Follows nothing and has no probes. Speed is measured against this one.
  Plain,
  /// Follows its guide and its profile.
  Optimized,
};

inline bool isCounting(Variant Made) {
  return Made == Variant::Counting || Made == Variant::GuidedCounting;
}

/// What a recording is used for.
enum class Purpose { Guiding, Layout };

/// The result of one link.
struct LinkedFile {
  /// Where the linker wrote it.
  std::string Output;
  /// The same with its symbols, whatever has happened to the output since.
  std::string Binary;
  /// Where the link keeps its own files.
  std::string Folder;
};

/// An executable or a shared library. It has one profile, though a build may
/// link it more than once.
struct Program {
  const std::string &fileFor(Purpose Use) const {
    return Use == Purpose::Guiding ? Files.Guide : Files.Profile;
  }
  bool hasGuide() const { return llvm::sys::fs::exists(Files.Guide); }
  /// Whether it follows a profile or a guide.
  bool isOptimized() const {
    return Obstacle.empty() &&
           (hasGuide() || llvm::sys::fs::exists(Files.Profile));
  }
  /// Its stripped size over the plain build's, if both are known.
  std::optional<double> growth() const {
    if (!Size || !PlainSize)
      return std::nullopt;
    return double(Size->Stripped) / PlainSize->Stripped;
  }

  // The Maker sets these.
  /// What messages call it.
  std::string Title;
  /// What Maker::Remembered calls it, once it follows a profile.
  std::string NameInSettings;
  std::vector<LinkedFile> Links;
  /// Where its recordings are written, and then read. A file that is missing
  /// is not followed.
  ProfileFiles Files;
  /// If its code is compiled with a sum of several programs' files, that sum.
  ProfileFiles Sums;
  /// A copy of the last build that followed no profile and had no counters, if
  /// there was one.
  std::string RecordedBinary;
  /// Why it cannot be optimised, if it cannot.
  std::string Obstacle;

  // The steps set these.
  /// Its share of what was first recorded in all programs.
  std::optional<double> RecordedShare;
  /// Whether this run has enough of a recording of it.
  bool IsTrained = false;
  /// If not: a few words on why, unless it simply ran too little.
  std::string WhyUntrained;
  /// What became of its profile, or else of its guide.
  std::optional<std::array<Total, 3>> Totals;
  std::optional<std::array<Total, 3>> GuideTotals;
  bool FailedToVerify = false;
  /// See editedShare(). The larger of its guide's and its profile's.
  std::optional<double> EditedShare;
  std::optional<ProgramSize> Size, PlainSize;
};

class Maker {
public:
  virtual ~Maker() = default;

  /// Whether there are guides to follow, apart from any that will be recorded.
  virtual bool hasGuides() const = 0;
  /// Whether making Variant::Recordable also provides Variant::Plain.
  virtual bool recordableIsPlain() const { return false; }

  /// Runs \p Steps, so that a failure or a kill leaves the user's files right.
  virtual llvm::Error guard(llvm::function_ref<llvm::Error()> Steps) = 0;

  /// Puts this build of the programs where the user's commands expect them.
  virtual llvm::Error make(Variant Wanted) = 0;
  /// All that make() has found. The pointers stay valid until its next call.
  virtual std::vector<Program *> programs() = 0;
  /// Those that the user is told of.
  virtual std::vector<const Program *> listedPrograms() {
    std::vector<Program *> All = programs();
    return {All.begin(), All.end()};
  }

  /// Binds the recordings that stand in for a training.
  virtual llvm::Error readRecordings() { return llvm::Error::success(); }
  /// Writes what became of each of them, as the elements of an array.
  virtual void listRecordings(llvm::json::OStream &Json) const {}
  /// Copies the programs into the symbol store.
  virtual llvm::Error keepSymbols() { return llvm::Error::success(); }

  /// Runs \p Training, which runs the user's command.
  virtual llvm::Error
  whileTraining(llvm::function_ref<llvm::Error()> Training) {
    return Training();
  }
  /// Is given each verification as it is made.
  virtual void showVerdicts(llvm::ArrayRef<Verdict> Verdicts) {}
  /// Is called once verifying has ended or failed.
  virtual llvm::Error summarize() { return llvm::Error::success(); }

  /// Lets \p Timing alternate between the Plain and the Optimized build. The
  /// latter is in place before and after.
  virtual llvm::Expected<Interval> compare(Measurement &Timing) = 0;
  /// The same for two Optimized builds: the one in place, and as its baseline
  /// one that is made with the settings \p Other.
  virtual llvm::Expected<Interval> compareWith(const FolderSettings &Other,
                                               Measurement &Timing) = 0;
  /// Moves what was recorded to where the user keeps it.
  virtual llvm::Error keepProfiles() = 0;

  /// A folder for the steps' own files.
  virtual std::string workFolder() const = 0;

  /// How the profiles are used. A step may change them, and a project's folder
  /// of profiles remembers them from keepProfiles() on.
  FolderSettings Remembered;
};

} // namespace hotweave

#endif
