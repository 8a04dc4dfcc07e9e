#include "profile/binary/Targets.h"
#include "llvm/Config/Targets.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include <mutex>

using namespace llvm;

namespace hotweave {

static void registerTargets() {
#if LLVM_HAS_X86_TARGET
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86Disassembler();
#endif
#if LLVM_HAS_AARCH64_TARGET
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64Disassembler();
#endif
}

const Target *findTarget(const Triple &Machine) {
  static std::once_flag Registered;
  std::call_once(Registered, registerTargets);
  if (Machine.getArch() != Triple::x86_64 &&
      Machine.getArch() != Triple::aarch64)
    return nullptr;
  std::string Cause;
  return TargetRegistry::lookupTarget(Machine, Cause);
}

} // namespace hotweave
