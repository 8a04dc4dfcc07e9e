// Cuts from a profile the functions that one module's layout may look up.

#ifndef HOTWEAVE_PASSES_DISTRIBUTED_PROFILEPARTS_H
#define HOTWEAVE_PASSES_DISTRIBUTED_PROFILEPARTS_H

#include "profile/Profile.h"
#include "llvm/ADT/StringMap.h"

namespace hotweave {

class ProfileParts {
public:
  explicit ProfileParts(Profile Bound);

  /// Returns a `.hwp` file for a module from \p Source. It generates code for
  /// the functions \p Emitted, and has the bodies of \p Others only to inline
  /// or to clone.
  std::string encode(llvm::StringRef Source,
                     llvm::ArrayRef<llvm::StringRef> Emitted,
                     llvm::ArrayRef<llvm::StringRef> Others) const;

private:
  /// Positions in Whole.Functions.
  using Table = llvm::StringMap<std::vector<size_t>>;

  Profile Whole;
  /// A family is a function and the clones that the optimiser names after it.
  Table ByFamily, ClonesByFamily, ByFile;
};

} // namespace hotweave

#endif
