// Works out from a linked binary what became of each profiled function.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINKING_VERIFICATION_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINKING_VERIFICATION_H

#include "profile/Profile.h"
#include "profile/binary/Binary.h"

namespace hotweave {

struct Verdict {
  enum Kind { Applied, Stale, Skipped };

  Kind Status = Skipped;
  std::string Reason;
  /// What to check if this is what happened to most of the profile.
  llvm::StringRef LikelyCause;
  const FunctionProfile *Function = nullptr;
  /// Its share of the profile.
  double Share = 0;
};

/// One verdict for each function with counts, largest share first.
llvm::Expected<std::vector<Verdict>> verifyLayout(const Profile &Bound,
                                                  const Binary &File);

} // namespace hotweave

#endif
