#include "profile/binary/Targets.h"
#include "llvm/Config/Targets.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCSubtargetInfo.h"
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

TargetTools::~TargetTools() = default;

std::unique_ptr<TargetTools> TargetTools::create(const Triple &Machine) {
  const Target *Description = findTarget(Machine);
  if (!Description)
    return nullptr;
  auto Tools = std::make_unique<TargetTools>();
  Tools->Description = Description;
  Tools->Registers.reset(Description->createMCRegInfo(Machine));
  Tools->Assembly.reset(
      Description->createMCAsmInfo(*Tools->Registers, Machine, Tools->Options));
  Tools->Subtarget.reset(Description->createMCSubtargetInfo(
      Machine, "", Machine.isAArch64() ? "+all" : ""));
  Tools->Instructions.reset(Description->createMCInstrInfo());
  Tools->Context = std::make_unique<MCContext>(Machine, Tools->Assembly.get(),
                                               Tools->Registers.get(),
                                               Tools->Subtarget.get());
  Tools->Decoder.reset(
      Description->createMCDisassembler(*Tools->Subtarget, *Tools->Context));
  Tools->Analysis.reset(
      Description->createMCInstrAnalysis(Tools->Instructions.get()));
  return Tools;
}

} // namespace hotweave
