// What all passes in one process share: the settings, profile and guide.

#ifndef HOTWEAVE_PASSES_HOST_SESSION_H
#define HOTWEAVE_PASSES_HOST_SESSION_H

#include "layout/guide/Guide.h"
#include "profile/formats/hwp/Hwp.h"
#include <atomic>
#include <optional>

namespace llvm {
class LLVMContext;
class Triple;
} // namespace llvm

namespace hotweave {

struct PassSettings {
  /// The linker is given an order file, so hot functions need no section.
  bool HasOrderFile = false;
  bool Split = true;
  bool AlignLoops = true;
  bool Probes = false;
  /// How the paths of kept modules start; empty to keep none.
  std::string ModulePrefix;
  /// Replaces every layout with a random one.
  std::optional<uint64_t> RandomSeed;
};

class Session {
public:
  /// \p Opened and \p OpenedGuide hold nothing if no file was given.
  Session(PassSettings Settings,
          llvm::Expected<std::unique_ptr<HwpReader>> Opened,
          llvm::Expected<std::optional<Guide>> OpenedGuide,
          std::string Warning);

  /// Null without a usable profile. The first call reports why, or any warning.
  const HwpReader *profile(llvm::LLVMContext &Context) const;
  /// The same, but it is an error if none was given.
  const HwpReader *requireProfile(llvm::LLVMContext &Context) const;
  /// Null without a usable guide; reports as profile() does.
  const Guide *guide(llvm::LLVMContext &Context) const;

  const PassSettings Settings;

private:
  std::unique_ptr<HwpReader> Reader;
  std::optional<Guide> Advice;
  std::string Failure, Warning;
  mutable std::atomic<bool> Reported{false};
};

/// Offload and other foreign code may share the process with the host's.
bool isSupported(const llvm::Triple &Target);

/// Fails the compilation through the host's diagnostics, without aborting it.
void reportError(llvm::LLVMContext &Context, const llvm::Twine &Message);

/// The function metadata that holds a `.hwp` file with its profiles.
constexpr llvm::StringLiteral EmbeddedProfile = "hotweave.profile";

} // namespace hotweave

#endif
