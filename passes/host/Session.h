// What all passes in one process share: the settings, profile and guide.

#ifndef HOTWEAVE_PASSES_HOST_SESSION_H
#define HOTWEAVE_PASSES_HOST_SESSION_H

#include "layout/guide/Guide.h"
#include "layout/planning/Decision.h"
#include "profile/formats/hwp/Hwp.h"
#include <atomic>
#include <optional>

namespace llvm {
class LLVMContext;
class Triple;
} // namespace llvm

namespace hotweave {

struct PassSettings : DecisionSettings {
  bool Probes = false;
  /// Replaces every layout with a random one.
  std::optional<uint64_t> RandomSeed;
};

class Session {
public:
  /// Each opened thing holds nothing if no file was given.
  Session(PassSettings Settings,
          llvm::Expected<std::unique_ptr<HwpReader>> Opened,
          llvm::Expected<std::optional<Guide>> OpenedGuide,
          llvm::Error OtherFailure, std::string Warning);

  /// Null without a usable profile. The first call reports why, or any warning.
  const HwpReader *profile(llvm::LLVMContext &Context) const;
  /// The same, but it is an error if none was given.
  const HwpReader *requireProfile(llvm::LLVMContext &Context) const;
  /// Null without a usable guide; reports as profile() does.
  const Guide *guide(llvm::LLVMContext &Context) const;
  /// The profile, for use before any pass runs. Null if none was given.
  llvm::Expected<const HwpReader *> profileOrFailure() const;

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
