// Collects what is wrong in one input. Readers note damage here and go on; the
// caller decides whether it is a warning or an error.

#ifndef HOTWEAVE_PROFILE_FORMATS_DAMAGELOG_H
#define HOTWEAVE_PROFILE_FORMATS_DAMAGELOG_H

#include "profile/support/Failure.h"
#include "llvm/ADT/ArrayRef.h"
#include <string>
#include <vector>

namespace hotweave {

class DamageLog {
public:
  /// Counts all damage, but keeps only the first \p MessageLimit messages.
  explicit DamageLog(llvm::StringRef File, size_t MessageLimit = 100)
      : File(File), MessageLimit(MessageLimit) {}

  /// Notes a record that was left out.
  void skip(uint64_t Line, const llvm::Twine &Cause) {
    ++Skipped;
    warn(Line, Cause);
  }
  /// Notes damage that cost no record. Line 0 stands for the whole file.
  void warn(uint64_t Line, const llvm::Twine &Cause) {
    if (Total++ < MessageLimit)
      Messages.push_back(describe(Line, Cause));
  }
  /// `file:line: cause`.
  std::string describe(uint64_t Line, const llvm::Twine &Cause) const {
    return (File + (Line ? ":" + std::to_string(Line) : "") + ": " + Cause)
        .str();
  }

  llvm::ArrayRef<std::string> messages() const { return Messages; }
  uint64_t total() const { return Total; }
  uint64_t skipped() const { return Skipped; }
  /// For strict readers: the first damage, or success if there is none.
  llvm::Error firstAsError() const {
    return Messages.empty() ? llvm::Error::success() : failure(Messages[0]);
  }

private:
  std::string File;
  size_t MessageLimit;
  std::vector<std::string> Messages;
  uint64_t Total = 0;
  uint64_t Skipped = 0;
};

} // namespace hotweave

#endif
