// What all passes in one process share: the settings, profile and guide.

#ifndef HOTWEAVE_PASSES_HOST_SESSION_H
#define HOTWEAVE_PASSES_HOST_SESSION_H

#include "layout/guide/GuideCounts.h"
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
  /// Inlines no export of a library into its other files.
  bool KeepsPreemption = false;
  /// Makes a counting build.
  bool Counts = false;
  /// Replaces every layout with a random one.
  std::optional<uint64_t> RandomSeed;
};

class Session {
public:
  /// \p Opened holds null, and \p OpenedGuide holds no value, if the user named
  /// no such file. Failures are kept until a pass can report them.
  Session(PassSettings Settings,
          llvm::Expected<std::unique_ptr<HwpReader>> Opened,
          llvm::Expected<std::optional<GuideCounts>> OpenedGuide,
          llvm::Error OtherFailure, std::string Warning);

  /// Null without a usable profile. The first call reports any failure or
  /// warning from the start of the session.
  const HwpReader *profile(llvm::LLVMContext &Context) const;
  /// Like profile(), but reports an error if the user named no profile.
  const HwpReader *requireProfile(llvm::LLVMContext &Context) const;
  /// Null without a usable guide. It reports failures as profile() does.
  const GuideCounts *guide(llvm::LLVMContext &Context) const;
  bool hasGuide() const { return Guide.has_value(); }
  /// Like guide(), but reports nothing.
  const GuideCounts *guideIfUsable() const { return Guide ? &*Guide : nullptr; }
  /// Like profile(), but returns any failure, so it needs no LLVMContext and
  /// can be called before a pass runs.
  llvm::Expected<const HwpReader *> profileOrFailure() const;

  const PassSettings Settings;

private:
  std::unique_ptr<HwpReader> Reader;
  std::optional<GuideCounts> Guide;
  std::string Failure, Warning;
  mutable std::atomic<bool> Reported{false};
};

/// Whether the passes handle code for \p Target. One process may also compile
/// for other targets, such as a GPU, and that code is left alone.
bool isSupported(const llvm::Triple &Target);

/// Fails the compilation through the host's diagnostics, without aborting it.
void reportError(llvm::LLVMContext &Context, const llvm::Twine &Message);

/// The kind of metadata in which `opt` stores a function's profiles, as the
/// bytes of a `.hwp` file.
constexpr llvm::StringLiteral EmbeddedProfile = "hotweave.profile";

} // namespace hotweave

#endif
