// What all passes in one process share: the settings and the open profile.

#ifndef HOTWEAVE_PASSES_SESSION_H
#define HOTWEAVE_PASSES_SESSION_H

#include "layout/ProbeCounts.h"
#include "profile/formats/hwp/Hwp.h"
#include <atomic>
#include <mutex>
#include <optional>

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace hotweave {

struct PassSettings {
  /// The linker is given an order file, so hot functions need no section.
  bool HasOrderFile = false;
  bool Split = true;
  bool AlignLoops = true;
  bool Reoptimize = false;
  /// Replaces every layout with a random one.
  std::optional<uint64_t> RandomSeed;
};

class Session {
public:
  /// \p Opened holds null if no profile was given.
  Session(PassSettings Settings,
          llvm::Expected<std::unique_ptr<HwpReader>> Opened,
          std::string Warning);

  /// Null without a usable profile. The first call reports why, or any warning.
  const HwpReader *profile(llvm::LLVMContext &Context) const;
  /// The same, but it is an error if none was given.
  const HwpReader *requireProfile(llvm::LLVMContext &Context) const;
  /// Null without a usable profile. The first call reads all of it.
  const ProbeCounts *probeCounts(llvm::LLVMContext &Context) const;

  const PassSettings Settings;

private:
  std::unique_ptr<HwpReader> Reader;
  std::string Failure, Warning;
  mutable std::atomic<bool> Reported{false};
  mutable std::once_flag CountOnce;
  mutable std::optional<ProbeCounts> Probed;
};

/// Fails the compilation through the host's diagnostics, without aborting it.
void reportError(llvm::LLVMContext &Context, const llvm::Twine &Message);

/// The function metadata that holds a `.hwp` file with its profiles.
constexpr llvm::StringLiteral EmbeddedProfile = "hotweave.profile";

} // namespace hotweave

#endif
