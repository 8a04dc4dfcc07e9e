// Tells the user about inputs as they are read: damage, failures and progress.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_REPORTER_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_REPORTER_H

#include "profile/merge/Loader.h"
#include <chrono>

namespace hotweave {

struct ReadTally {
  size_t Inputs = 0;
  size_t DamagedInputs = 0, FailedInputs = 0;
  /// Inputs that are damaged, failed or both.
  size_t BadInputs = 0;
  uint64_t SkippedRecords = 0;
};

class Reporter {
public:
  /// How damage is shown. AsResult prints it on stdout, without a prefix.
  enum Severity { AsWarning, AsError, AsResult };

  Reporter(size_t Expected, Severity Level, bool Quiet = false);
  ~Reporter() { clearProgress(); }

  void report(const InputReport &Report);
  const ReadTally &tally() const { return Tally; }
  void clearProgress();

private:
  void print(Severity How, const llvm::Twine &Message);

  size_t Expected;
  Severity Level;
  bool WantsProgress;
  bool ShowsProgress = false;
  std::chrono::steady_clock::time_point NextProgress;
  ReadTally Tally;
};

/// Searches the folders among \p Named, and warns of what it passes over.
llvm::Expected<std::vector<MergeInput>>
listInputs(llvm::ArrayRef<MergeInput> Named);

/// `1 file`, `2 files`.
std::string countOf(uint64_t Count, llvm::StringRef Noun);

} // namespace hotweave

#endif
