// A list of named steps, announced as "[2/5] training" while they run.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_STEPS_H
#define HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_STEPS_H

#include "profile/support/Messages.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"
#include <functional>

namespace hotweave {

class Steps {
public:
  void addIf(bool IsNeeded, std::string Name,
             std::function<llvm::Error()> Work) {
    if (IsNeeded)
      Planned.emplace_back(std::move(Name), std::move(Work));
  }

  /// Stops at the first failure.
  llvm::Error run() const {
    size_t Number = 0;
    for (const auto &[Name, Work] : Planned) {
      llvm::outs().flush();
      reportNote(
          llvm::formatv("[{0}/{1}] {2}", ++Number, Planned.size(), Name));
      if (llvm::Error Failed = Work())
        return Failed;
    }
    return llvm::Error::success();
  }

private:
  std::vector<std::pair<std::string, std::function<llvm::Error()>>> Planned;
};

} // namespace hotweave

#endif
