// LLVM's descriptions of the processors whose code we decode.

#ifndef HOTWEAVE_PROFILE_BINARY_TARGETS_H
#define HOTWEAVE_PROFILE_BINARY_TARGETS_H

#include "llvm/MC/MCTargetOptions.h"
#include <memory>

namespace llvm {
class MCAsmInfo;
class MCContext;
class MCDisassembler;
class MCInstrAnalysis;
class MCInstrInfo;
class MCRegisterInfo;
class MCSubtargetInfo;
class Target;
class Triple;
} // namespace llvm

namespace hotweave {

/// Registers the target on first use. Null unless it is x86-64 or AArch64.
const llvm::Target *findTarget(const llvm::Triple &Machine);

struct TargetTools {
  /// Null where findTarget gives null.
  static std::unique_ptr<TargetTools> create(const llvm::Triple &Machine);
  ~TargetTools();

  const llvm::Target *Description = nullptr;
  llvm::MCTargetOptions Options;
  std::unique_ptr<llvm::MCRegisterInfo> Registers;
  std::unique_ptr<llvm::MCAsmInfo> Assembly;
  std::unique_ptr<llvm::MCSubtargetInfo> Subtarget;
  std::unique_ptr<llvm::MCInstrInfo> Instructions;
  std::unique_ptr<llvm::MCContext> Context;
  std::unique_ptr<llvm::MCDisassembler> Decoder;
  std::unique_ptr<llvm::MCInstrAnalysis> Analysis;
};

} // namespace hotweave

#endif
