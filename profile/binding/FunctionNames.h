// Gives the functions of a binary the names by which a profile knows them.

#ifndef HOTWEAVE_PROFILE_BINDING_FUNCTIONNAMES_H
#define HOTWEAVE_PROFILE_BINDING_FUNCTIONNAMES_H

#include "profile/binding/BlockMap.h"
#include "llvm/ADT/StringMap.h"

namespace hotweave {

class FunctionNames {
public:
  struct Bearer {
    /// The position in the block map.
    size_t Function;
    const FunctionSymbol *Symbol;
  };

  explicit FunctionNames(const BlockMap &Map);

  /// The functions with \p Symbol's name, `.llvm.N` aside.
  llvm::ArrayRef<Bearer> bearersOf(llvm::StringRef Symbol) const;
  /// The functions whose names have a drifting hash and, without it, are the
  /// same as \p Symbol's. See nameWithoutDrift.
  llvm::ArrayRef<Bearer> lookalikesOf(llvm::StringRef Symbol) const;
  /// Sorted; the first is the function's own name and the rest its aliases.
  std::vector<FunctionName> namesOf(size_t Function) const;
  /// A profile with the function's names, file and SharesName flag set.
  FunctionProfile identify(size_t Function) const;

private:
  llvm::StringRef sourceOf(const Bearer &Named) const;
  FunctionName nameOf(const Bearer &Named) const;

  const BlockMap &Map;
  llvm::StringMap<llvm::SmallVector<Bearer, 1>> Bearers, Lookalikes;
};

/// The last \p Count components of \p Path.
llvm::StringRef pathEnd(llvm::StringRef Path, unsigned Count);

/// How much of a source path the plugin records to tell namesakes apart.
constexpr unsigned SourceComponents = 3;

/// How many of those components the paths end in alike. Equal ones have all.
unsigned commonPathEnd(llvm::StringRef A, llvm::StringRef B);

} // namespace hotweave

#endif
