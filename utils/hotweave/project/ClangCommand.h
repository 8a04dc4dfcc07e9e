// What a command line asks of clang. Asking clang itself, with `-###`, would
// add a process to every compilation of a build.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_CLANGCOMMAND_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_CLANGCOMMAND_H

#include "profile/support/Subprocess.h"
#include "llvm/ADT/ArrayRef.h"

namespace hotweave {

struct ClangCommand {
  enum Kind {
    /// Makes no machine code for this kind of machine: `-E`, `--version`...
    Other,
    Compile,
    /// `-r`, a question for the linker, or a link that cannot be repeated.
    PlainLink,
    /// Makes an executable or a shared library.
    Link,
  };

  /// An argument that names a file which the command reads.
  struct Input {
    enum Kind { Source, Object, Script };

    Kind Type;
    size_t Position;
    std::string Path;
    /// What precedes the path in the argument, as `--version-script=` does.
    std::string Prefix;
  };

  /// Looks at files, from the working folder.
  static llvm::Expected<ClangCommand> parse(llvm::ArrayRef<std::string> Given);

  bool hasSources() const;
  /// Whether configure, CMake or Meson is trying the compiler out.
  bool isProbe(llvm::StringRef Directory) const;

  Kind Action = Other;
  /// With response files read, and `-Xlinker` in place of `-Wl,`. The output,
  /// the choice of a linker and stripping are taken out.
  Words Arguments;
  /// Shared libraries and the system's archives are left out.
  std::vector<Input> Inputs;
  /// Empty if the command names none.
  std::string Output;
  bool Optimizes = false, Strips = false;
};

/// \p Arguments without those that write a dependency file for Make.
Words withoutDependencyFile(llvm::ArrayRef<std::string> Arguments);

} // namespace hotweave

#endif
