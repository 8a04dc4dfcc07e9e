// The part of a profile that can bear on one compiled module.

#ifndef HOTWEAVE_UTILS_RELINK_PROFILESHARES_H
#define HOTWEAVE_UTILS_RELINK_PROFILESHARES_H

#include "profile/Profile.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace hotweave {

/// What the layout pass looks a module up by: its functions' stable names, and
/// its source file's name, for those that were renamed.
struct ModuleKeys {
  static llvm::Expected<ModuleKeys> ofObject(llvm::StringRef Path);

  std::vector<std::string> Functions, Files;
};

class ProfileShares {
public:
  explicit ProfileShares(const Profile &Bound);

  /// Two profiles give \p Module the same code if this is equal for them.
  uint64_t digestFor(const ModuleKeys &Module) const;

private:
  struct Share {
    uint64_t Digest = 0;
    bool Ran = false;

    void add(const Share &Other) {
      Digest += Other.Digest;
      Ran |= Other.Ran;
    }
  };

  llvm::StringMap<Share> ByFunction, ByFile;
};

} // namespace hotweave

#endif
