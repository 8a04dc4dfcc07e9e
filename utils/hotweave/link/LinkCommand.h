// The user's own link command, as clang's driver understands it.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_LINKCOMMAND_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_LINKCOMMAND_H

#include "profile/support/Subprocess.h"

namespace hotweave {

struct LinkCommand {
  /// Runs no link. Fails, naming the cause, unless clang and lld are of the
  /// plugin's LLVM release.
  static llvm::Expected<LinkCommand> inspect(const Words &Given);

  Words Given;
  /// What clang would run, with response files expanded.
  Words LinkerJob;
  std::string Output;
  /// Whether lld takes the place of clang's default linker.
  bool ChangesLinker = false;
};

/// Fails unless \p Banner names the plugin's release after \p Product.
llvm::Error checkRelease(llvm::StringRef Program, llvm::StringRef Banner,
                         llvm::StringRef Product);

constexpr llvm::StringLiteral ClangBanner = "clang version ",
                              LldBanner = "LLD ";

} // namespace hotweave

#endif
