// Decides which of several programs an earlier build is a release of.
//
// A name alone would not do: a program may be installed under another one, and
// two programs of a project may both be called `main`. So the two builds must
// also have functions in common, and the more so, the less their names agree.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_FLEET_SAMEPROGRAM_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_FLEET_SAMEPROGRAM_H

#include "profile/binary/Binary.h"
#include "llvm/ADT/StringSet.h"
#include <optional>

namespace hotweave {

struct ProgramIdentity {
  /// Its path in its project, as a symbol store notes it. May be empty.
  std::string Label;
  /// Any other path by which it is known.
  std::string Path;
  /// From sourceFunctionsOf(). If this is not set, findSameProgram() reads it
  /// from BinaryPath when it is needed.
  std::optional<llvm::StringSet<>> Functions;
  std::string BinaryPath;

  /// Its file's name, less a library's version.
  std::string name() const;
  /// Whether the names agree, except in what installing tends to change.
  bool isNamesakeOf(const ProgramIdentity &Other) const;
};

/// The functions that the plugin compiled, and those that probes show to be
/// inlined into them.
llvm::StringSet<> sourceFunctionsOf(const Binary &File);

/// The position in \p Programs; nothing if none fits, or two fit equally well.
std::optional<size_t>
findSameProgram(ProgramIdentity &Recorded,
                llvm::MutableArrayRef<ProgramIdentity> Programs);

} // namespace hotweave

#endif
