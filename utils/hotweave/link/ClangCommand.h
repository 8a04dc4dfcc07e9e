// What a command line asks of clang, read with clang's own table of options.
// Asking clang itself, with `-###`, would add a process to every compilation.
//
// The words that clang passes on to the linker are read by LinkerArguments.h.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_CLANGCOMMAND_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_CLANGCOMMAND_H

#include "profile/support/Subprocess.h"
#include "llvm/ADT/ArrayRef.h"

namespace hotweave {

struct ClangCommand {
  enum Kind {
    /// Writes no object or program for a machine that Hotweave supports: `-E`,
    /// `--version`, another target, or a command that reads or writes a pipe.
    Other,
    Compile,
    /// Joins objects into one, as `-r` does.
    PartialLink,
    /// Makes an executable or a shared library.
    Link,
  };

  /// \p Given is the words after the program's name.
  static llvm::Expected<ClangCommand> parse(llvm::ArrayRef<std::string> Given);

  /// The file that a compilation makes of \p Source.
  std::string objectFor(llvm::StringRef Source) const;

  Kind Action = Other;
  /// With response files read, and `-Xlinker` in place of `-Wl,`. The choice of
  /// a linker and stripping are taken out.
  Words Arguments;
  /// The files in C, C++ and their kin, and all other input files.
  Words Sources, OtherInputs;
  /// Empty if a compilation names none.
  std::string Output;
  bool Optimizes = false, Strips = false, ChoosesLinker = false;
  /// Whether it has `-flto` or `-fno-lto`, or an option that LTO would defeat.
  bool DecidesOnLto = false;
};

/// Whether the triple is for Linux on x86-64 or AArch64.
bool isSupportedTarget(llvm::StringRef Name);

} // namespace hotweave

#endif
