// Gives the functions of a binary the names by which a profile knows them.

#ifndef HOTWEAVE_PROFILE_BINDING_FUNCTIONNAMES_H
#define HOTWEAVE_PROFILE_BINDING_FUNCTIONNAMES_H

#include "profile/SameFunction.h"
#include "profile/binding/BlockMap.h"

namespace hotweave {

class FunctionNames {
public:
  /// One symbol, and the function that bears it.
  struct Bearer {
    /// The position in the block map.
    size_t Function;
    const FunctionSymbol *Symbol;
  };

  explicit FunctionNames(const BlockMap &Map);

  const NameIndex<Bearer> &index() const { return Index; }
  /// Sorted; the first is the function's own name and the rest its aliases.
  std::vector<FunctionName> namesOf(size_t Function) const;
  /// A profile with the function's names, file and SharesName flag set.
  FunctionProfile identify(size_t Function) const;
  /// The end of the path of its source file; empty if that is unknown.
  llvm::StringRef sourceOf(const Bearer &Named) const;

private:
  FunctionName nameOf(const Bearer &Named) const;

  const BlockMap &Map;
  NameIndex<Bearer> Index;
};

} // namespace hotweave

#endif
