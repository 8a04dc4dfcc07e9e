// The one rule for whether a recorded name and a present one mean the same
// function. Binding, layout and the guide all follow it.
//
//  1. The names must be equal once their drifting hashes are removed. Such a
//     hash says how or where a symbol was built, and changes while its code
//     stays the same.
//  2. Where both source files are known, they must have the same file name.
//     Rust is exempt, because it names its files by drifting hashes too.
//  3. Of several functions that pass, prefer the one whose hashes are equal as
//     well, and then the one whose source path agrees furthest from its end.
//
// NameIndex finds the candidates for step 1, and nameFit judges each of them.
// The caller breaks any tie that is left by comparing their graphs.

#ifndef HOTWEAVE_PROFILE_SAMEFUNCTION_H
#define HOTWEAVE_PROFILE_SAMEFUNCTION_H

#include "profile/Profile.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include <optional>

namespace hotweave {

/// \p Symbol without ThinLTO's `.llvm.N`, the `.__uniq.N` of
/// `-funique-internal-linkage-names`, or Rust's hashes in either mangling.
///
/// The result is a key, not a symbol, and several functions may share it:
/// static functions of different files, or instances of one Rust generic.
std::string nameWithoutDrift(llvm::StringRef Symbol);

/// Whether \p Symbol is in one of Rust's two manglings.
bool isRust(llvm::StringRef Symbol);

/// How many components of a source path are recorded to tell namesakes apart.
constexpr unsigned SourceComponents = 3;

/// The last \p Count components of \p Path.
llvm::StringRef pathEnd(llvm::StringRef Path, unsigned Count);

/// Step 2, for two functions called \p Symbol. Returns how many components at
/// the end of the paths agree, or nothing if the files rule a match out. An
/// empty path stands for an unknown file.
std::optional<unsigned> sourceFit(llvm::StringRef Symbol, llvm::StringRef A,
                                  llvm::StringRef B);

/// Whether the hashes are equal too, and then sourceFit. Greater is better.
using NameFit = std::pair<bool, unsigned>;

/// The whole rule. Returns nothing if the names are of different functions.
std::optional<NameFit> nameFit(const FunctionName &A, const FunctionName &B);

/// Finds values by a function's name, with or without its drifting hashes.
template <typename T> class NameIndex {
public:
  void add(llvm::StringRef Symbol, const T &Value) {
    llvm::StringRef Name = stableName(Symbol);
    ByName[Name].push_back(Value);
    if (std::string Key = nameWithoutDrift(Name); Key != Name)
      ByKey[Key].push_back(Value);
  }

  /// The values added under this very name, ignoring `.llvm.N`.
  llvm::ArrayRef<T> named(llvm::StringRef Symbol) const {
    return find(ByName, stableName(Symbol));
  }
  /// The values whose names have a drifting hash, and pass step 1.
  llvm::ArrayRef<T> lookalikes(llvm::StringRef Symbol) const {
    return find(ByKey, nameWithoutDrift(Symbol));
  }
  /// The values with this very name or, if there are none, the lookalikes.
  llvm::ArrayRef<T> candidates(llvm::StringRef Symbol) const {
    llvm::ArrayRef<T> Exact = named(Symbol);
    return Exact.empty() ? lookalikes(Symbol) : Exact;
  }

private:
  using Table = llvm::StringMap<llvm::SmallVector<T, 1>>;

  static llvm::ArrayRef<T> find(const Table &Values, llvm::StringRef Name) {
    auto Found = Values.find(Name);
    return Found == Values.end() ? llvm::ArrayRef<T>() : Found->second;
  }

  Table ByName, ByKey;
};

} // namespace hotweave

#endif
